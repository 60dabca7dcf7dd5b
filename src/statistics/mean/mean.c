/* The Fréchet mean as a problem, and the public functions for it and for the median. */
#include "base/options.h"
#include "base/parallel.h"
#include "geometry/point_set.h"
#include "solvers/solver.h"
#include "statistics/mean/points.h"

#include <float.h>
#include <riemopt/mean.h>

enum { ESTIMATE, RANDOM };
enum { MEAN, MEDIAN };

typedef struct {
    int kind, start;
} mean_options;

static const ro_option option_table[] = {
    {"kind", RO_OPTION_CHOICE, offsetof(mean_options, kind), "mean", .choices = "mean|median",
     .help = "minimize the squared distances, or the distances, which resists outliers"},
    {"start", RO_OPTION_CHOICE, offsetof(mean_options, start), "estimate",
     .choices = "estimate|random", .help = "a cheap estimate of the mean, or a random sample"},
    {0}};

const ro_option *ro_mean_options(void)
{
    return option_table;
}

static double error(void *data, const ro_iterate *at, ro_workspace *w)
{
    (void)data, (void)w;
    return at->grad_norm;
}

static double tolerance(void *data, const ro_iterate *at, ro_standard standard, ro_workspace *w)
{
    (void)data;
    static const double of_resolution[] = {[RO_TIGHT] = 2, [RO_LOOSE] = 1e3, [RO_ROUNDING] = 1e3};
    static const double of_spread[] = {
        [RO_TIGHT] = 16 * DBL_EPSILON, [RO_LOOSE] = 1e-3, [RO_ROUNDING] = 1e-6};
    return of_resolution[standard] * ro_point_resolution(at->point, w) +
           of_spread[standard] * sqrt(2 * at->cost);
}

static const ro_problem_traits traits = {ro_mean_start, error, tolerance,
                                         ro_weighted_points_destroy, .nearly_quadratic = true};

/* The arguments of a public function. */
typedef struct {
    const ro_cluster *cluster;
    const ro_manifold *manifold;
    size_t count;
    const double *points, *weights;
} input;

static ro_status check_input(input in)
{
    const ro_manifold *manifold = in.manifold;
    const double *points = in.points;
    RO_NEED(manifold);
    if (in.count > RO_MOST_ENTRIES)
        return ro_fail(RO_BAD_ARGUMENT, "count is %zu, and must be from 1 to %zu", in.count,
                       RO_MOST_ENTRIES);
    if (in.count > 0)
        RO_NEED(points);
    return RO_OK;
}

static ro_status pose(ro_problem *p, int kind)
{
    const ro_weighted_points *s = p->data;
    p->scratch = 8 * ro_point_size(p->manifold) + 4 * p->manifold->sizes.factors_size;
    p->cost = ro_mean_cost;
    if (kind == MEDIAN)
        return ro_median_pose(p);
    p->hessian = s->ops->hessian ? ro_mean_hessian : NULL;
    p->traits = &traits;
    return RO_OK;
}

/* `status` is this rank's so far. */
static ro_status create(ro_problem **p, input in, mean_options options, size_t threads,
                        ro_status status)
{
    const ro_manifold *m = in.manifold;
    ro_weighted_points *s,
        outline = {m, .points = in.points, .random_start = options.start == RANDOM, .radius = NAN};
    status = status == RO_OK ? check_input(in) : status;
    RO_TRY(ro_shard_find(&outline.shard, in.cluster, in.count, m ? ro_point_size(m) : 0, status));
    RO_NEED(m);
    if (outline.shard.total == 0)
        return ro_fail(RO_BAD_ARGUMENT, "count is 0, and must be from 1 to %zu", RO_MOST_ENTRIES);
    outline.ops = options.kind == MEAN || m->ops.cloud->median ? m->ops.cloud : &ro_cloud_by_log;
    status = ro_weighted_points_create(&s, &outline, in.weights, threads);
    if (status == RO_OK)
        status = ro_problem_make(p, in.cluster, m, in.count, s, RO_RIEMANNIAN, RO_OK);
    if (status != RO_OK) {
        ro_weighted_points_destroy(s);
        return status;
    }
    status = pose(*p, options.kind);
    if (status != RO_OK) {
        ro_problem_destroy(*p);
        *p = NULL;
    }
    return status;
}

ro_status ro_sharded_mean_problem_create(ro_problem **p, const ro_cluster *c, const ro_manifold *m,
                                         size_t count, const double *points, const double *weights,
                                         const char *options)
{
    RO_NEED(p);
    *p = NULL;
    mean_options chosen = {0};
    const ro_status status = ro_options_parse(option_table, options, &chosen);
    return create(p, (input){c, m, count, points, weights}, chosen, 0, status);
}

ro_status ro_mean_problem_create(ro_problem **p, const ro_manifold *m, size_t count,
                                 const double *points, const double *weights, const char *options)
{
    return ro_sharded_mean_problem_create(p, NULL, m, count, points, weights, options);
}

static ro_status read_options(const char *options, const double *mean, ro_settings *settings,
                              mean_options *chosen)
{
    RO_NEED(mean);
    RO_TRY(ro_settings_read(options, option_table, settings));
    return ro_options_pick(option_table, options, chosen);
}

static ro_status solve(input in, bool median, const char *options, double *mean, ro_result *result)
{
    ro_result_clear(result);
    ro_settings settings = {0};
    mean_options chosen = {0};
    RO_TRY(ro_cluster_agree(in.cluster, read_options(options, mean, &settings, &chosen)));
    chosen.kind = median ? MEDIAN : chosen.kind;
    RO_THREAD_LIMIT(settings.threads);
    ro_problem *p = NULL;
    RO_TRY(create(&p, in, chosen, settings.threads, RO_OK));
    const ro_status status = ro_solve_from_start(p, options, option_table, mean, result);
    ro_problem_destroy(p);
    return status;
}

ro_status ro_frechet_mean(const ro_manifold *m, size_t count, const double *points,
                          const double *weights, const char *options, double *mean,
                          ro_result *result)
{
    return solve((input){NULL, m, count, points, weights}, false, options, mean, result);
}

ro_status ro_geometric_median(const ro_manifold *m, size_t count, const double *points,
                              const double *weights, const char *options, double *median,
                              ro_result *result)
{
    return solve((input){NULL, m, count, points, weights}, true, options, median, result);
}

ro_status ro_sharded_frechet_mean(const ro_cluster *c, const ro_manifold *m, size_t count,
                                  const double *points, const double *weights, const char *options,
                                  double *mean, ro_result *result)
{
    return solve((input){c, m, count, points, weights}, false, options, mean, result);
}
