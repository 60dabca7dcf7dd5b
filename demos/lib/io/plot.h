/* Pictures through gnuplot. Beside PICTURE stay its script, PICTURE.gp, and its data, PICTURE.dat,
 * so that a user can restyle it: `gnuplot PICTURE.gp` in that folder draws it again. */
#ifndef DEMOS_IO_PLOT_H
#define DEMOS_IO_PLOT_H

#include "io/output.h"

enum { PLOT_COLOURS = 14 };

typedef struct {
    output script, data; /* write commands to script.file, and columns to data.file */
    const char *picture;
} plot;

/* Fails now if the picture's ending is not .png, .svg or .pdf, or it cannot be written. */
ro_status plot_check(const char *picture);

/* Starts the script with a terminal of that many pixels and the house style: line types 1 to
 * PLOT_COLOURS, a light grid, no markup in text. The script's variable `data` names the data file:
 *
 *     fputs("plot data using 1:2 with lines\n", p.script.file);
 */
ro_status plot_open(plot *p, const char *picture, int width, int height);

/* Writes any text as a gnuplot string, quotes included. Users' text goes through here only. */
void plot_quote(FILE *script, const char *text);

/* The same for a label in `set xtics (...)`, which gnuplot takes for a format. */
void plot_quote_tic(FILE *script, const char *text);

/* Saves both files and draws the picture. Without gnuplot it prints a note and returns RO_OK. */
ro_status plot_close(plot *p);

#endif
