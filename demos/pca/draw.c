#include "pca/draw.h"

#include "cli/memory.h"
#include "io/plot.h"

#include <math.h>

enum { PICTURE_WIDTH = 1200, TITLE_HEIGHT = 50, LABEL_HEIGHT = 30 };

/* A block an axis, two blank lines apart, with its largest entry scaled to 1. */
static void write_axis(FILE *data, size_t height, size_t width, size_t stride, const double *axis)
{
    double largest = 0;
    for (size_t i = 0; i < height * width; i++)
        largest = fmax(largest, fabs(axis[i * stride]));
    for (size_t i = 0; i < height * width; i++)
        fprintf(data, "%.3f%c", axis[i * stride] / largest, (i + 1) % width ? ' ' : '\n');
    fputs("\n\n", data);
}

ro_status draw_basis(const char *picture, const char *source, size_t height, size_t width,
                     size_t rank, const double *basis)
{
    const size_t count = size_min(rank, MOST_DRAWN);
    const size_t rows = (size_t)ceil(sqrt((double)count / 2.5)),
                 columns = (count + rows - 1) / rows;
    const double tile = fmin((double)PICTURE_WIDTH / (double)columns, 300);
    const double tile_height = tile * fmin((double)height / (double)width, 2) + LABEL_HEIGHT;
    plot p;
    TRY(plot_open(&p, picture, (int)fmax(tile * (double)columns, 600),
                  (int)(tile_height * (double)rows) + TITLE_HEIGHT));
    for (size_t k = 0; k < count; k++)
        write_axis(p.data.file, height, width, rank, basis + k);

    fprintf(p.script.file, "set multiplot layout %zu,%zu title 'Principal axes of ' . ", rows,
            columns);
    plot_quote(p.script.file, source);
    fprintf(p.script.file,
            " font ',14'\n"
            "unset key; unset tics; unset border; unset grid; unset colorbox\n"
            "set palette gray gamma 1\n"
            "set cbrange [-1:1]\n"
            "set size ratio -1\n"
            "set margins 0.5, 0.5, 0.3, 1.5\n"
            "set xrange [-0.5:%zu.5]\n"
            "set yrange [%zu.5:-0.5]\n"
            "do for [k = 1:%zu] {\n"
            "    set title sprintf('%%d', k) offset 0,-0.9\n"
            "    plot data index k - 1 matrix with image\n"
            "}\n"
            "unset multiplot\n",
            width - 1, height - 1, count);
    return plot_close(&p);
}
