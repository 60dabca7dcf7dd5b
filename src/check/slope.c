#include "check/slope.h"

#include "base/print.h"
#include "linalg/vector.h"

#include <float.h>
#include <gsl/gsl_fit.h>
#include <math.h>
#include <stdlib.h>

enum { PER_DECADE = 5, LENGTHS = 10 * PER_DECADE + 1, WINDOW = PER_DECADE + 1 };
static const double most_defect = 1e-6;

/* Well under the 1 by which a mistake lowers the slope, and over what the next order adds. */
static const double slope_tolerance = 0.3;

/* An error this many times the noise is measured to a percent. */
static const double clear_of_noise = 100;

/* Of the scale: under the shortest step, and no round number, at which sums might be exact. */
static const double noise_step = 1.37e-11;

typedef struct {
    uint64_t seed;
    char plot[RO_TEXT_SIZE];
} settings;

static const ro_option option_table[] = {
    {"seed", RO_OPTION_COUNT, offsetof(settings, seed), "0", 0, INFINITY,
     .help = "for the direction, and the point if none is given"},
    {"plot", RO_OPTION_TEXT, offsetof(settings, plot), "",
     .help = "a file for a gnuplot script that draws the error"},
    {0}};

const ro_option *ro_check_options(void)
{
    return option_table;
}

void ro_probe_note(ro_probe *c, double defect, const char *flaw)
{
    if (!(defect <= c->defect)) {
        c->defect = isnan(defect) ? INFINITY : defect;
        c->flaw = flaw;
    }
}

/* By entries: the metric may be blind to a normal part. */
void ro_probe_equal(ro_probe *c, double *a, const double *b, const char *flaw)
{
    const double size = fmax(ro_vec_norm(c->size, a), ro_vec_norm(c->size, b));
    ro_vec_add(c->size, 1, a, -1, b, a);
    ro_probe_note(c, size == 0 ? 0 : ro_vec_norm(c->size, a) / size, flaw);
}

void ro_probe_tangent(ro_probe *c, const ro_point *at, const double *u)
{
    RO_ARENA_FRAME(&c->w->arena);
    if (c->size != ro_ambient_size(at->manifold))
        return;
    double *part = ro_scratch(c->w, c->size);
    ro_point_project(at, u, part, c->w);
    ro_probe_equal(c, part, u, "is not tangent");
}

/* Logarithms to base 10, of the lengths at which there is an error. */
typedef struct {
    size_t count;
    double lengths[LENGTHS], errors[LENGTHS];
    size_t first; /* of those that are fitted */
} curve;

static ro_status error_at(const ro_slope_check *check, ro_probe *c, double t, double *error)
{
    ro_vec_scale(c->size, t, c->u, c->step);
    const ro_status status = check->error(c, t, error);
    if (status == RO_UNDEFINED)
        *error = NAN;
    return status == RO_UNDEFINED ? RO_OK : status;
}

/* Over very short steps, only rounding has second differences. */
static ro_status measure_noise(const ro_slope_check *check, ro_probe *c, double *noise)
{
    enum { SAMPLES = 10 };
    double e[SAMPLES];
    *noise = DBL_EPSILON * c->magnitude;
    for (int k = 0; k < SAMPLES; k++) {
        RO_TRY(error_at(check, c, (k + 1) * noise_step * c->scale, e + k));
        *noise = k < 2 ? *noise : fmax(*noise, fabs(e[k] - 2 * e[k - 1] + e[k - 2]));
    }
    return RO_OK;
}

/* The slope is that of the first decade clear of rounding, where the lowest order rules. */
static ro_status measure(const ro_slope_check *check, ro_probe *c, curve *out, double *slope)
{
    double noise, error, unused;
    RO_TRY(measure_noise(check, c, &noise));
    size_t clear = 0;
    for (int k = 0; k < LENGTHS; k++) {
        const double t = c->scale * pow(10, (k + 1.0 - LENGTHS) / PER_DECADE);
        RO_TRY(error_at(check, c, t, &error));
        if (isnan(error))
            continue;
        out->lengths[out->count] = log10(t);
        out->errors[out->count++] = log10(fmax(fabs(error), fmax(noise / clear_of_noise, DBL_MIN)));
        if (clear < WINDOW) {
            clear = fabs(error) > clear_of_noise * noise ? clear + 1 : 0;
            out->first = out->count - clear;
        }
    }
    if (out->count < WINDOW)
        return ro_fail(RO_UNDEFINED, "no step from x can be taken: %s", ro_last_error());
    *slope = INFINITY;
    if (clear == WINDOW)
        gsl_fit_linear(out->lengths + out->first, 1, out->errors + out->first, 1, WINDOW, &unused,
                       slope, &unused, &unused, &unused, &unused);
    return RO_OK;
}

static ro_status draw(const char *path, const char *name, const curve *c, const ro_check_report *r)
{
    FILE *file = fopen(path, "we");
    if (!file)
        return ro_cannot_write("plot", path);
    const bool fitted = isfinite(r->slope);
    const size_t anchor = fitted ? c->first : 0;
    bool written = ro_print(file, "$errors << END\n");
    for (size_t i = 0; i < c->count; i++)
        written &= ro_print(file, "%.6g %.6g %d\n", pow(10, c->lengths[i]), pow(10, c->errors[i]),
                            fitted && i >= c->first && i < c->first + WINDOW);
    written &= ro_print(
        file,
        "END\nset terminal svg size 720,480 background 'white'\n"
        "set title 'Check of the %s: slope %.2f (should be %g or more)'\n"
        "set logscale xy\nset format xy '10^{%%T}'\nset grid\nset key top left reverse Left\n"
        "set xlabel 'length of the step'\nset ylabel 'error'\n"
        "plot $errors with linespoints pt 6 title 'measured', \\\n"
        "    $errors using 1:($3 > 0 ? $2 : NaN) pt 7 title 'fitted here', \\\n"
        "    $errors using 1:($1 < %g ? NaN : %g * ($1 / %g)**%g) with lines dt 2 lc 'black' "
        "title 'slope %g'\n",
        name, r->slope, r->expected, pow(10, c->lengths[anchor] - 1), pow(10, c->errors[anchor]),
        pow(10, c->lengths[anchor]), r->expected, r->expected);
    if (fclose(file) != 0 || !written)
        return ro_cannot_write("plot", path);
    return RO_OK;
}

static ro_status verdict(const char *name, const ro_probe *c, const ro_check_report *r)
{
    if (r->defect > most_defect)
        return ro_fail(RO_BAD_ARGUMENT, "the %s %s: it is off by %.2g of its size", name, c->flaw,
                       r->defect);
    if (r->slope < r->expected - slope_tolerance)
        return ro_fail(RO_BAD_ARGUMENT,
                       "the %s is wrong: its error falls with slope %.2f, not %g%s", name, r->slope,
                       r->expected, c->doubt ? c->doubt : "");
    return RO_OK;
}

static ro_status run(const ro_slope_check *check, ro_probe *c, const settings *chosen,
                     ro_check_report *r)
{
    double **const vectors[] = {&c->u, &c->v, &c->step, &c->first, &c->second};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++)
        *vectors[i] = ro_scratch(c->w, c->size);
    c->y = ro_point_scratch(c->problem->manifold, c->w);
    c->scale = ro_point_scale(&c->x, c->w);
    c->scale = c->scale > 0 ? c->scale : 1;
    ro_point_random_tangent(&c->x, c->u, c->w);
    ro_point_random_tangent(&c->x, c->v, c->w);

    curve errors = {0};
    RO_TRY(check->prepare(c));
    RO_TRY(measure(check, c, &errors, &r->slope));
    r->defect = c->defect;
    const ro_cluster *cluster = c->problem->shard.cluster;
    const bool drawn = chosen->plot[0] && (!cluster || cluster->rank == 0);
    RO_TRY(ro_cluster_agree(cluster, drawn ? draw(chosen->plot, check->name, &errors, r) : RO_OK));
    return verdict(check->name, c, r);
}

ro_status ro_check_slope(const ro_slope_check *check, const ro_problem *p, const double *x,
                         const char *options, ro_check_report *report)
{
    ro_check_report own;
    report = report ? report : &own;
    *report = (ro_check_report){NAN, check->expected, NAN, {0}};
    RO_NEED(p);
    const ro_manifold *m = p->manifold;
    RO_NEED(m);
    settings chosen;
    RO_TRY(ro_options_parse(option_table, options, &chosen));
    ro_problem smooth = *p;
    smooth.l1 = 0;
    smooth.scratch += 2 * ro_workspace_size(m) + 8 * ro_tangent_size(m) + p->constraints.count;

    ro_probe c = {&smooth, .size = ro_tangent_size(m)};
    double *random = ro_doubles(ro_point_size(m));
    ro_status status = !random ? ro_no_memory()
                       : x     ? RO_OK
                               : ro_random_point(m, chosen.seed, random);
    status = ro_cluster_agree(p->shard.cluster, status);
    if (status == RO_OK)
        status = ro_problem_visit(&smooth, x ? x : random, ~chosen.seed, &c.x, &c.w);
    if (status == RO_OK)
        status = run(check, &c, &chosen, report);
    ro_workspace_destroy(c.w);
    free(random);
    return status;
}
