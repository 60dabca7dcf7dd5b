/* The geometric median as a problem. sums.c has its cost. */
#include "linalg/vector.h"
#include "statistics/mean/points.h"

#include <float.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* The radius, in units of the last place of a point. Where that is coarse, as far out in hyperbolic
 * space, the radius is a share of the manifold's scale, or at least a few places. */
static const double places = 1e4, share_of_scale = 1e-8, few_places = 4;

static double error(void *data, const ro_iterate *at, ro_workspace *w)
{
    (void)data, (void)w;
    return at->grad_norm;
}

/* Rounding turns the direction to a point just outside the radius by 1 / places. That to a typical
 * point turns by the resolution over the distance or, under negative curvature, over the scale. */
static double tolerance(void *data, const ro_iterate *at, ro_standard standard, ro_workspace *w)
{
    (void)data;
    const double resolution = ro_point_resolution(at->point, w);
    const double turn =
        resolution > 0 ? resolution / fmin(at->cost, ro_point_scale(at->point, w)) : 0;
    return fmax(turn / 2, standard == RO_TIGHT ? 1e-12 : standard == RO_LOOSE ? 1e-3 : 3 / places);
}

static double radius_at(const ro_point *a, ro_workspace *w)
{
    const double resolution = ro_point_resolution(a, w);
    return fmin(places * resolution,
                fmax(few_places * resolution, share_of_scale * ro_point_scale(a, w)));
}

static const ro_problem_traits traits = {ro_mean_start, error, tolerance,
                                         ro_weighted_points_destroy, false};

/* The median over a few points, which an outlier does not move. */
static ro_status typical_radius(const ro_weighted_points *s, double *radius)
{
    enum { MOST_POINTS = 15 };
    double found[MOST_POINTS];
    size_t count = 0;
    ro_workspace *w;
    RO_TRY(ro_workspace_borrow(&w, s->manifold));
    for (size_t i = 0; i < s->shard.count && count < MOST_POINTS; i++) {
        RO_ARENA_FRAME(&w->arena);
        const double *values = s->points + i * ro_point_size(s->manifold);
        ro_point a;
        if (s->weights[i] == 0 || ro_point_wrap(&a, s->manifold, values, w) != RO_OK)
            continue;
        found[count] = radius_at(&a, w);
        if (found[count] > 0) {
            count++;
            i += s->shard.count / MOST_POINTS;
        }
    }
    ro_workspace_return(w, s->manifold);
    *radius = count ? gsl_stats_select(found, 1, count, (count - 1) / 2) : 0;
    return RO_OK;
}

ro_status ro_median_pose(ro_problem *p)
{
    ro_weighted_points *s = p->data;
    p->traits = &traits;
    double logs[3] = {0}; /* of the ranks' radii, and their count */
    double radius = 0;
    const ro_status status = typical_radius(s, &radius);
    if (radius > 0)
        ro_vec_copy(2, (double[]){log(radius), 1}, logs);
    RO_TRY(ro_cluster_total(s->shard.cluster, 2, logs, status));
    s->radius = logs[1] > 0 ? exp(logs[0] / logs[1]) : 0;
    p->cost_scale = s->radius / places / DBL_EPSILON / 100;
    return RO_OK;
}
