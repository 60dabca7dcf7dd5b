/* A contact sheet: each query in a row with its matches. */
#ifndef DEMOS_RETRIEVAL_SHEET_H
#define DEMOS_RETRIEVAL_SHEET_H

#include "retrieval/regions.h"

enum { SHEET_ROWS = 10, SHEET_COLUMNS = 11 };

typedef struct {
    const char *path; /* NULL for an empty place */
    box box;          /* drawn unless its width is 0 */
    float distance;
} tile;

typedef struct {
    size_t rows, columns;
    tile tiles[SHEET_ROWS][SHEET_COLUMNS];
} sheet;

ro_status plot_sheet(const char *picture, const sheet *s);

#endif
