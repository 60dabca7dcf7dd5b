/* The costs and their gradients, for d_i = dist(x, a_i):
 *
 *     mean:    sum w_i d_i^2 / 2,   -sum w_i Log_x(a_i)
 *     median:  sum w_i d_i,         -sum w_i Log_x(a_i) / d_i
 *
 * The median is often one of the points, where its cost has a kink. There the gradient is the
 * shortest subgradient (Vardi and Zhang, 2000): the pull of the others, less the weight that holds
 * x. On the cut locus of a point there is a ridge, and the gradient is that of its steeper side. */
#include "statistics/mean/points.h"

#include "linalg/vector.h"

#include <math.h>

enum { COST, HELD, PULL };

static void add_term(const ro_weighted_points *s, size_t i, double distance, double length,
                     const double *direction, double *sums)
{
    const bool median = !isnan(s->radius);
    const double weight = s->weights[i], slope = median ? 1 : distance;
    sums[COST] += weight * distance * (median ? 1 : distance / 2);
    if (distance <= s->radius)
        sums[HELD] += weight;
    else if (length > 0)
        ro_vec_add(ro_tangent_size(s->manifold), 1, sums + PULL, -weight * slope / length,
                   direction, sums + PULL);
}

/* Without `beside`, adds term i if it has a logarithm. With it, adds the term if it has none,
 * taking the direction from there. */
static ro_status add_point(const ro_weighted_points *s, const ro_point *x, const ro_point *beside,
                           size_t i, double *sums, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_manifold *m = s->manifold;
    double *u = ro_scratch(w, ro_tangent_size(m)), *v = ro_scratch(w, ro_tangent_size(m)), distance;
    ro_point a;
    RO_TRY(ro_point_wrap(&a, m, s->points + i * ro_point_size(m), w));
    const ro_status status = ro_point_log(x, &a, u, w);
    if (status != RO_OK && status != RO_UNDEFINED)
        return status;
    if (status == RO_OK && !beside) {
        distance = ro_point_norm(x, u, w);
        add_term(s, i, distance, distance, u, sums);
    } else if (status != RO_OK && beside) {
        RO_TRY(ro_point_dist(x, &a, &distance, w));
        RO_TRY(ro_point_log(beside, &a, v, w));
        RO_TRY(ro_point_transport(beside, x, v, u, w));
        add_term(s, i, distance, ro_point_norm(x, u, w), u, sums);
    }
    return RO_OK;
}

static ro_status add_points(const ro_weighted_points *s, const ro_batch *b, const ro_point *beside,
                            double *sums)
{
    for (size_t k = 0; k < b->count; k++) {
        const size_t i = ro_batch_index(b, k);
        if (s->weights[i] > 0)
            RO_TRY(ro_blame_at("sample", i, add_point(s, b->point, beside, i, sums, b->workspace)));
    }
    return RO_OK;
}

/* The side is the one to which the other points pull, askew so as not to run along the ridge. */
static ro_status sum_on_cut_locus(const ro_weighted_points *s, const ro_batch *b, double *sums)
{
    static const double step = 1e-5, askew = 1e-2; /* their product is far above rounding */
    ro_workspace *w = b->workspace;
    const size_t size = ro_tangent_size(s->manifold);
    ro_vec_zero(PULL + size, sums);
    RO_TRY(add_points(s, b, NULL, sums));
    ro_point beside = ro_point_scratch(s->manifold, w);
    double *u = ro_scratch(w, size);
    ro_point_random_tangent(b->point, u, w);
    const double pull = ro_point_norm(b->point, sums + PULL, w);
    const double length = step * ro_point_scale(b->point, w);
    ro_vec_add(size, askew * length, u, pull > 0 ? -length / pull : 0, sums + PULL, u);
    RO_TRY(ro_point_retract(b->point, u, &beside, w));
    return add_points(s, b, &beside, sums);
}

static ro_status sum_here(const ro_weighted_points *s, const ro_batch *b, bool gradient,
                          double *sums)
{
    const ro_status status =
        isnan(s->radius)
            ? s->ops->sum(s->fused, b, sums + COST, gradient ? sums + PULL : NULL)
            : s->ops->median(s->fused, b, s->radius, sums + COST, sums + HELD, sums + PULL);
    return status == RO_UNDEFINED && s->manifold->ops.dist && s->manifold->ops.log
               ? sum_on_cut_locus(s, b, sums)
               : status;
}

/* `sums` has room for one more. `status` is this rank's. */
static ro_status sum_over_ranks(const ro_weighted_points *s, size_t count, double *sums,
                                ro_status status)
{
    if (s->share != 1)
        ro_vec_scale(count, s->share, sums, sums);
    return ro_cluster_total(s->shard.cluster, count, sums, status);
}

int ro_mean_cost(const ro_batch *b, double *cost, double *grad, void *points)
{
    const ro_weighted_points *s = points;
    const ro_batch own = ro_shard_batch(&s->shard, b);
    const size_t size = ro_tangent_size(s->manifold);
    double *sums = ro_scratch(b->workspace, PULL + size + 1);
    ro_vec_zero(PULL + size, sums);
    const ro_status status = s->fused && own.count ? sum_here(s, &own, grad, sums) : RO_OK;
    const ro_status summed = sum_over_ranks(s, grad ? PULL + size : 1, sums, status);
    if (summed != RO_OK)
        return (int)summed;
    *cost = sums[COST];
    if (grad) {
        const double pull = sums[HELD] > 0 ? ro_point_norm(b->point, sums + PULL, b->workspace) : 1;
        ro_vec_scale(size, pull > sums[HELD] ? 1 - sums[HELD] / pull : 0, sums + PULL, grad);
    }
    return RO_OK;
}

int ro_mean_hessian(const ro_batch *b, const double *u, double *out, void *points)
{
    const ro_weighted_points *s = points;
    const ro_batch own = ro_shard_batch(&s->shard, b);
    const size_t size = ro_tangent_size(s->manifold);
    double *sums = ro_scratch(b->workspace, size + 1);
    ro_vec_zero(size, sums);
    const ro_status status =
        s->fused && own.count ? s->ops->hessian(s->fused, &own, u, sums) : RO_OK;
    const ro_status summed = sum_over_ranks(s, size, sums, status);
    ro_vec_copy(size, sums, out);
    return (int)summed;
}
