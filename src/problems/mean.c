/* The Fréchet mean as a problem. The manifold's cloud does the sums. */
#include "core/options.h"
#include "linalg/split.h"
#include "solvers/solver.h"

#include <float.h>
#include <riemopt/mean.h>
#include <stdlib.h>

enum { ESTIMATE, RANDOM };

typedef struct {
    int start;
} mean_options;

static const ro_option option_table[] = {
    {"start", RO_OPTION_CHOICE, offsetof(mean_options, start), "estimate",
     .choices = "estimate|random", .help = "a cheap estimate of the mean, or a random sample"},
    {0}};

const ro_option *ro_mean_options(void)
{
    return option_table;
}

typedef struct {
    mean_options options;
    const ro_manifold *manifold;
    size_t count;
    const double *points;
    double *weights; /* with mean 1 */
    void *cloud;
} mean_problem;

static int cost(const ro_batch *b, double *sum, double *grad, void *data)
{
    const mean_problem *m = data;
    return m->manifold->ops.cloud->sum(m->cloud, b, sum, grad) != RO_OK;
}

static int hessian(const ro_batch *b, const double *u, double *out, void *data)
{
    const mean_problem *m = data;
    return m->manifold->ops.cloud->hessian(m->cloud, b, u, out) != RO_OK;
}

static ro_status start(void *data, double *x, ro_workspace *w)
{
    const mean_problem *m = data;
    if (m->options.start == ESTIMATE)
        return m->manifold->ops.cloud->estimate(m->cloud, x, w);
    const size_t size = ro_point_size(m->manifold);
    ro_vec_copy(size, m->points + gsl_rng_uniform_int(&w->rng, m->count) * size, x);
    return RO_OK;
}

static double error(void *data, const ro_iterate *at, ro_workspace *w)
{
    (void)data, (void)w;
    return at->grad_norm;
}

/* How far x moves when each of its entries changes in the last place. */
static double resolution(const ro_point *x, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_manifold_sizes *sizes = &x->manifold->sizes;
    if (sizes->point_size != sizes->ambient_size)
        return DBL_EPSILON * ro_point_scale(x, w);
    double *change = ro_scratch(w, sizes->point_size), *u = ro_scratch(w, sizes->tangent_size);
    for (size_t i = 0; i < sizes->point_size; i++) /* signs with no period */
        change[i] = (__builtin_parityl(i) ? -DBL_EPSILON : DBL_EPSILON) * x->values[i];
    ro_point_project(x, change, u, w);
    return fmax(ro_point_norm(x, u, w), DBL_EPSILON * ro_point_scale(x, w));
}

static double tolerance(void *data, const ro_iterate *at, ro_standard standard, ro_workspace *w)
{
    (void)data;
    static const double of_resolution[] = {[RO_TIGHT] = 2, [RO_LOOSE] = 1e3, [RO_ROUNDING] = 1e3};
    static const double of_spread[] = {
        [RO_TIGHT] = 16 * DBL_EPSILON, [RO_LOOSE] = 1e-3, [RO_ROUNDING] = 1e-6};
    return of_resolution[standard] * resolution(at->point, w) +
           of_spread[standard] * sqrt(2 * at->cost);
}

static void destroy(void *data)
{
    mean_problem *m = data;
    if (m->cloud)
        m->manifold->ops.cloud->destroy(m->cloud);
    free(m->weights);
    free(m);
}

static const ro_problem_traits traits = {start, error, tolerance, destroy,
                                         .nearly_quadratic = true};

static ro_status normalize_weights(size_t count, const double *weights, double *out)
{
    double largest = 0, sum = 0;
    for (size_t i = 0; i < count; i++) {
        out[i] = weights ? weights[i] : 1;
        if (!(out[i] >= 0 && out[i] < INFINITY))
            return ro_fail(RO_BAD_ARGUMENT, "weight %zu is %g: weights are finite and not negative",
                           i, out[i]);
        largest = out[i] > largest ? out[i] : largest;
    }
    if (largest == 0)
        return ro_fail(RO_BAD_ARGUMENT, "every weight is 0");
    for (size_t i = 0; weights && i < count; i++)
        sum += out[i] /= largest;
    if (weights)
        ro_vec_scale(count, (double)count / sum, out, out);
    return RO_OK;
}

static ro_status fill(mean_problem *m, const double *weights, size_t threads)
{
    m->weights = ro_doubles(m->count);
    if (!m->weights)
        return ro_no_memory();
    RO_TRY(normalize_weights(m->count, weights, m->weights));
    ro_workspace *w;
    RO_TRY(ro_workspace_borrow(&w, m->manifold));
    w->threads = threads;
    const ro_status status =
        m->manifold->ops.cloud->create(&m->cloud, m->manifold, m->count, m->points, m->weights, w);
    ro_workspace_return(w, m->manifold);
    return status;
}

static ro_status create(ro_problem **p, const ro_manifold *manifold, size_t count,
                        const double *points, const double *weights, mean_options options,
                        size_t threads)
{
    RO_NEED(manifold);
    if (count == 0 || count > RO_MOST_ENTRIES)
        return ro_fail(RO_BAD_ARGUMENT, "count is %zu, and must be from 1 to %zu", count,
                       RO_MOST_ENTRIES);
    RO_NEED(points);
    mean_problem *m = malloc(sizeof *m);
    if (!m)
        return ro_no_memory();
    *m = (mean_problem){.options = options, .manifold = manifold, .count = count, .points = points};
    ro_status status = fill(m, weights, threads);
    if (status == RO_OK)
        status = ro_problem_create(p, manifold, count, cost, m, RO_RIEMANNIAN);
    if (status != RO_OK) {
        destroy(m);
        return status;
    }
    (*p)->traits = &traits;
    (*p)->hessian = manifold->ops.cloud->hessian ? hessian : NULL;
    (*p)->scratch = 4 * ro_point_size(manifold);
    return RO_OK;
}

ro_status ro_mean_problem_create(ro_problem **p, const ro_manifold *m, size_t count,
                                 const double *points, const double *weights, const char *options)
{
    RO_NEED(p);
    *p = NULL;
    mean_options chosen;
    RO_TRY(ro_options_parse(option_table, options, &chosen));
    return create(p, m, count, points, weights, chosen, 0);
}

ro_status ro_frechet_mean(const ro_manifold *m, size_t count, const double *points,
                          const double *weights, const char *options, double *mean,
                          ro_result *result)
{
    ro_result_clear(result);
    RO_NEED(mean);
    ro_settings settings;
    mean_options chosen;
    RO_TRY(ro_settings_read(options, option_table, &settings));
    RO_TRY(ro_options_pick(option_table, options, &chosen));
    RO_THREADING(settings.threads, true);
    ro_problem *p = NULL;
    RO_TRY(create(&p, m, count, points, weights, chosen, settings.threads));
    const ro_status status = ro_solve_from_start(p, options, option_table, mean, result);
    ro_problem_destroy(p);
    return status;
}
