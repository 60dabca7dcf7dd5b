#include "pca/draw.h"

#include "cli/memory.h"
#include "io/plot.h"

#include <math.h>
#include <stdlib.h>

enum { PICTURE_WIDTH = 1200, TITLE_HEIGHT = 50, LABEL_HEIGHT = 30 };
enum { MOST_POINTS = 20000, MOST_NAMED = PLOT_COLOURS };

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

/* Block 0 has a class and two scores for each sample that is drawn; with one axis, the second is
 * the sample's number. Block 1 has the percentages. */
static void write_scores(FILE *data, const array *scores, const label_set *labels,
                         const double *percentages)
{
    const size_t count = scores->shape[0], rank = scores->shape[1];
    unsigned short state[3] = {1, 2, 3};
    fputs("# class first second\n", data);
    for (size_t i = 0; i < count; i++)
        if (erand48(state) * (double)count < MOST_POINTS)
            fprintf(data, "%zu %.6g %.6g\n", labels->count ? labels->of[i] : 0,
                    scores->values[i * rank], rank > 1 ? scores->values[i * rank + 1] : (double)i);
    fputs("\n\n# axis percentage cumulative\n", data);
    double sum = 0;
    for (size_t k = 0; k < rank; k++)
        fprintf(data, "%zu %.6g %.6g\n", k + 1, percentages[k], sum += percentages[k]);
}

static void draw_points(FILE *script, const array *scores, const text_list *classes,
                        const double *percentages)
{
    const bool keyed = classes->count && classes->count <= MOST_NAMED;
    const size_t count = scores->shape[0];
    const double size = count > 3000 ? 0.25 : count > 300 ? 0.5 : 0.8;
    fprintf(script,
            "set lmargin at screen 0.08\nset rmargin at screen %g\nset xlabel 'PC1 (%.3g%%)'\n",
            keyed ? 0.53 : 0.64, percentages[0]);
    if (scores->shape[1] > 1)
        fprintf(script, "set ylabel 'PC2 (%.3g%%)'\n", percentages[1]);
    else
        fputs("set ylabel 'sample'\n", script);
    fputs(keyed ? "set key at screen 0.535,0.88 left top Left reverse samplen 1\nplot"
                : "unset key\nplot",
          script);
    fprintf(script,
            " data index 0 using 2:3:(int($1) %% %d + 1) with points pointtype 7 pointsize %g "
            "linecolor variable notitle",
            PLOT_COLOURS, size);
    for (size_t k = 0; keyed && k < classes->count; k++) {
        fprintf(script, ", \\\n    keyentry with points linetype %zu pointtype 7 title ", k + 1);
        plot_quote(script, classes->items[k]);
    }
    fputs("\n\n", script);
}

ro_status draw_scores(const char *picture, const char *source, const array *scores,
                      const label_set *labels, const double *percentages)
{
    const size_t rank = scores->shape[1];
    plot p;
    TRY(plot_open(&p, picture, 1300, 600));
    write_scores(p.data.file, scores, labels, percentages);
    FILE *script = p.script.file;
    fputs("set multiplot title 'Principal components of ' . ", script);
    plot_quote(script, source);
    fputs(" font ',14'\nset tmargin at screen 0.88\nset bmargin at screen 0.12\n"
          "set offsets graph 0.03, graph 0.03, graph 0.03, graph 0.03\nset autoscale noextend\n",
          script);
    draw_points(script, scores, &labels->classes, percentages);
    fprintf(script,
            "unset offsets\nset lmargin at screen 0.73\nset rmargin at screen 0.98\n"
            "set key at graph 0.5,1.02 center bottom maxrows 1 Left reverse samplen 2\n"
            "set xlabel 'axis'\nset ylabel 'variance explained (%%)'\n"
            "set xrange [0.4:%zu.6]\nset yrange [0:102]\nset xtics %zu\n"
            "plot data index 1 using 1:2:(0.7) with boxes linetype 5 fill solid noborder title "
            "'each', \\\n"
            "    data index 1 using 1:3 with linespoints linetype 7 pointtype 7 pointsize 0.5 "
            "title 'together'\n"
            "unset multiplot\n",
            rank, (rank + 9) / 10);
    return plot_close(&p);
}
