#include "compare/runs.h"
#include "io/plot.h"

#include <math.h>

static const double FLOOR = 1e-14;

/* A block a solver, two blank lines apart, which gnuplot's `index` counts. */
static void write_traces(const run_set *set, FILE *data)
{
    for (const run *r = set->runs; r < set->runs + set->count; r++) {
        fprintf(data, "# %s\n# iteration passes seconds cost gradient_norm gap\n", r->label);
        for (size_t i = 0; i < r->rows; i++) {
            const trace_row *t = &r->trace[i];
            fprintf(data, "%zu %.9g %.9g %.17g %.9g %.9g\n", i, t->passes, t->seconds, t->cost,
                    t->gradient_norm, runs_gap(set, t->cost));
        }
        fputs("\n\n", data);
    }
}

/* Whole decades, with room below for the points at the floor. */
static void write_gap_range(const run_set *set, FILE *script)
{
    double least = INFINITY, most = FLOOR;
    for (const run *r = set->runs; r < set->runs + set->count; r++)
        for (size_t i = 0; i < r->rows; i++) {
            least = fmin(least, runs_gap(set, r->trace[i].cost));
            most = fmax(most, runs_gap(set, r->trace[i].cost));
        }
    fprintf(script,
            "# A gap under the rounding of the cost is drawn at that level.\n"
            "shown(gap) = gap > %g ? gap : %g\n"
            "set yrange [1e%.0f:1e%.0f]\n",
            FLOOR, FLOOR, floor(log10(fmax(fmin(least, most), FLOOR) / 2)), ceil(log10(2 * most)));
}

/* The row after which each evaluation is a whole pass; 0 if that holds throughout, or never. */
static size_t last_minibatch_row(const run *r)
{
    for (size_t i = r->rows; i-- > 1;) {
        const trace_row *now = r->trace + i, *before = now - 1;
        if ((double)(now->evaluations - before->evaluations) > now->passes - before->passes + 0.5)
            return i + 1 < r->rows ? i : 0;
    }
    return 0;
}

static void write_panel(const run_set *set, int column, FILE *script)
{
    fputs("plot", script);
    size_t block = 0;
    for (size_t i = 0; i < set->count; i++) {
        if (!set->runs[i].rows)
            continue;
        fprintf(script,
                "%s \\\n    data index %zu using %d:(shown($6)) with linespoints linetype %zu "
                "pointtype 7 pointsize %g title ",
                block ? "," : "", block, column, i + 1, set->runs[i].rows > 40 ? 0 : 0.6);
        plot_quote(script, set->runs[i].label);
        const size_t row = last_minibatch_row(set->runs + i);
        if (row)
            fprintf(script,
                    ", \\\n    data index %zu every ::%zu::%zu using %d:(shown($6)) with points "
                    "linetype %zu pointtype 6 pointsize 2.2 notitle",
                    block, row, row, column, i + 1);
        block++;
    }
    fputs("\n\n", script);
}

ro_status plot_runs(const run_set *set, const char *title, const char *picture)
{
    plot p;
    TRY(plot_open(&p, picture, 1200, 520));
    write_traces(set, p.data.file);
    FILE *script = p.script.file;
    fputs("set multiplot layout 1,2 margins 0.08,0.975,0.12,0.83 spacing 0.07 title ", script);
    plot_quote(script, title);
    fprintf(script,
            " font ',14'\n"
            "set key at screen 0.5,0.92 center top maxrows %d reverse Left samplen 2 width 1\n",
            set->count > 6 ? 2 : 1);
    write_gap_range(set, script);
    fputs("set logscale y\n"
          "set format y '1e%T'\n"
          "unset mytics\n"
          "set xrange [0:*]\n\n"
          "set ylabel 'gap: cost / least cost - 1'\n",
          script);
    bool ringed = false;
    for (size_t i = 0; i < set->count; i++)
        ringed = ringed || last_minibatch_row(set->runs + i);
    fprintf(script, "set xlabel 'passes over the data%s'\n",
            ringed ? " (after a ring, each batch is all of them)" : "");
    write_panel(set, 2, script);
    fprintf(script, "unset key\nunset ylabel\nset xlabel 'seconds, after %.2g s of set-up'\n",
            set->setup_seconds);
    write_panel(set, 3, script);
    fputs("unset multiplot\n", script);
    return plot_close(&p);
}
