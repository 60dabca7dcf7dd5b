#include "retrieval/sheet.h"

#include "io/plot.h"

#include <math.h>

/* In pixels. The y axis points down, as in an image. */
enum { THUMBNAIL = 150, CELL_WIDTH = 160, CELL_HEIGHT = 195 };

static void write_pixels(FILE *data, const image *small, size_t left, size_t top)
{
    const float *pixel = small->pixels;
    for (size_t y = 0; y < small->height; y++)
        for (size_t x = 0; x < small->width; x++, pixel += IMAGE_RGB)
            fprintf(data, "%zu %zu %ld %ld %ld\n", left + x, top + y, lroundf(255 * pixel[0]),
                    lroundf(255 * pixel[1]), lroundf(255 * pixel[2]));
    fputs("\n\n", data);
}

/* Puts the image at the bottom of its square, over the caption. */
static ro_status write_thumbnail(const plot *p, const tile *t, size_t left, size_t top)
{
    image whole, small;
    TRY(image_read(t->path, IMAGE_RGB, &whole));
    const double scale = THUMBNAIL / fmax((double)whole.width, (double)whole.height);
    const ro_status status = image_resize(&whole, (size_t)fmax(2, scale * (double)whole.width),
                                          (size_t)fmax(2, scale * (double)whole.height), &small);
    image_free(&whole);
    TRY(status);
    left += (THUMBNAIL - small.width) / 2;
    top += THUMBNAIL - small.height;
    write_pixels(p->data.file, &small, left, top);
    image_free(&small);
    if (t->box.width > 0)
        fprintf(p->script.file,
                "set object rectangle from %g,%g rto %g,%g front fillstyle empty border "
                "linecolor '#ffd000' linewidth 2\n",
                (double)left + scale * t->box.x, (double)top + scale * t->box.y,
                scale * t->box.width, scale * t->box.height);
    return RO_OK;
}

static void write_caption(FILE *script, const tile *t, size_t rank, size_t left, size_t top)
{
    char text[64];
    if (rank)
        snprintf(text, sizeof text, "%.24s\n%zu: %.3f", path_name(t->path), rank, t->distance);
    else
        snprintf(text, sizeof text, "%.24s\nquery", path_name(t->path));
    fputs("set label ", script);
    plot_quote(script, text);
    fprintf(script, " at %zu,%zu center font ',8'\n", left + THUMBNAIL / 2, top + THUMBNAIL + 10);
}

ro_status plot_sheet(const char *picture, const sheet *s)
{
    const int width = (int)s->columns * CELL_WIDTH, height = (int)s->rows * CELL_HEIGHT;
    plot p;
    TRY(plot_open(&p, picture, width, height));
    size_t drawn = 0;
    for (size_t i = 0; i < s->rows; i++)
        for (size_t j = 0; j < s->columns && s->tiles[i][j].path; j++) {
            const size_t left = j * CELL_WIDTH + 5, top = i * CELL_HEIGHT + 5;
            write_caption(p.script.file, &s->tiles[i][j], j, left, top);
            if (write_thumbnail(&p, &s->tiles[i][j], left, top) == RO_OK)
                drawn++;
            else
                note("%s; its place on the sheet is blank", ro_last_error());
        }
    fprintf(p.script.file,
            "unset border\nunset tics\nunset grid\nunset key\nset margins 0,0,0,0\n"
            "plot [0:%d][%d:0] for [i=1:%zu] data index i-1 with rgbimage\n",
            width, height, drawn);
    return plot_close(&p);
}
