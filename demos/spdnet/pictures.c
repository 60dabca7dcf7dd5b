#include "spdnet/pictures.h"

#include "io/plot.h"

enum { MOST_NAMED = 50, MOST_NUMBERED = 20 }; /* classes, for the picture to stay legible */

static void name_classes(FILE *script, const char *axis, const text_list *classes)
{
    fprintf(script, "set %s font ',%d' (", axis, classes->count > MOST_NUMBERED ? 7 : 10);
    for (size_t k = 0; k < classes->count; k++) {
        plot_quote_tic(script, classes->items[k]);
        fprintf(script, " %zu%s", k, k + 1 < classes->count ? ", " : ")\n");
    }
}

/* The first block of the data: true class, answer, count, and its share of the row. */
static void write_confusion(FILE *data, size_t classes, const size_t *confusion)
{
    for (size_t i = 0; i < classes; i++) {
        const size_t *row = confusion + i * classes;
        size_t total = 0;
        for (size_t j = 0; j < classes; j++)
            total += row[j];
        for (size_t j = 0; j < classes; j++)
            fprintf(data, "%zu %zu %zu %.4f\n", i, j, row[j],
                    total ? (double)row[j] / (double)total : 0);
    }
    fputs("\n\n", data);
}

static void draw_confusion(FILE *script, const text_list *classes)
{
    const double edge = (double)classes->count - 0.5;
    fprintf(script,
            "unset grid\nunset key\nunset colorbox\nset xlabel 'answer'\nset ylabel 'true class'\n"
            "set xrange [-0.5:%g]\nset yrange [%g:-0.5]\nset cbrange [0:1]\n"
            "set palette defined (0 'white', 1 '#5b9bd5')\nset tics scale 0\n",
            edge, edge);
    if (classes->count <= MOST_NAMED) {
        name_classes(script, "xtics rotate by 45 right", classes);
        name_classes(script, "ytics", classes);
    }
    fputs("plot data index 0 using 2:1:(0.5):(0.5):4 with boxxyerror fill solid noborder palette",
          script);
    if (classes->count <= MOST_NUMBERED)
        fputs(", \\\n     data index 0 using 2:1:($3 > 0 ? strcol(3) : '') with labels", script);
    fputc('\n', script);
}

ro_status plot_confusion(const char *picture, const text_list *classes, const size_t *confusion)
{
    plot p;
    TRY(plot_open(&p, picture, 800, 760));
    write_confusion(p.data.file, classes->count, confusion);
    draw_confusion(p.script.file, classes);
    return plot_close(&p);
}

static void draw_curves(FILE *script, const char *what, const char *key, int column, bool held_out)
{
    fprintf(script,
            "set ylabel '%s'\nset key %s right\n"
            "plot data index 1 using 1:%d with linespoints title 'training'",
            what, key, column);
    if (held_out)
        fprintf(script, ", \\\n     data index 1 using 1:%d with linespoints title 'held out'",
                column + 2);
    fputc('\n', script);
}

ro_status plot_training(const char *picture, const trainer *t, const size_t *confusion)
{
    if (t->epochs == 0)
        return plot_confusion(picture, &t->model->classes, confusion);
    const bool held_out = t->training < t->data->count;
    plot p;
    TRY(plot_open(&p, picture, 1500, 500));
    write_confusion(p.data.file, t->model->classes.count, confusion);
    for (size_t e = 0; e < t->epochs; e++) {
        const tally a = t->history[e].training, b = held_out ? t->history[e].validation : a;
        fprintf(p.data.file, "%zu %g %g %g %g\n", e + 1, a.loss / a.count, 100 * a.right / a.count,
                b.loss / b.count, 100 * b.right / b.count);
    }
    fprintf(p.script.file,
            "set multiplot layout 1,3\nset xlabel 'epoch'\nset xrange [0.5:%zu.5]\nset xtics %zu\n"
            "set yrange [0:*]\n",
            t->epochs, t->epochs / 10 + 1);
    draw_curves(p.script.file, "loss", "top", 2, held_out);
    fputs("set yrange [0<*<90:101]\n", p.script.file);
    draw_curves(p.script.file, "right answers (%)", "bottom", 3, held_out);
    fprintf(p.script.file, "set title '%s samples'\n", held_out ? "held-out" : "training");
    draw_confusion(p.script.file, &t->model->classes);
    fputs("unset multiplot\n", p.script.file);
    return plot_close(&p);
}
