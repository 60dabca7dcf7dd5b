/* The best of several local minima of a mean or a median. A few of the points stand for the set in
 * descents from many starts, and the whole set decides between the places where those end. */
#include "statistics/mean/points.h"

#include "geometry/point_set.h"
#include "linalg/vector.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_STARTS = 24, MOST_STEPS = 40 };

/* In units of the manifold's size: the step that ends a descent, and the distance within which it
 * has joined an earlier one. */
static const double short_step = 1e-3, same_minimum = 0.05;

typedef struct {
    ro_workspace *w;
    double size;  /* of the manifold */
    size_t count; /* of the minima */
    ro_point minima[MOST_STARTS + 1];
    double costs[MOST_STARTS + 1];
} search;

static ro_batch whole(const ro_weighted_points *set, const ro_point *x, ro_workspace *w)
{
    return (ro_batch){.x = x->values, .count = set->shard.total, .point = x, .workspace = w};
}

static ro_status evaluate(const ro_weighted_points *set, const ro_point *x, double *cost,
                          double *grad, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_batch b = whole(set, x, w);
    return (ro_status)ro_mean_cost(&b, cost, grad, (void *)set);
}

/* The root mean square of the differences from x to random points, which unlike logarithms are
 * cheap and always there. It is about a half of the radius in which a ball is convex. */
static ro_status measure_manifold(search *s, const ro_point *x)
{
    enum { DRAWS = 6 };
    RO_ARENA_FRAME(&s->w->arena);
    ro_point y = ro_point_scratch(x->manifold, s->w);
    double *u = ro_scratch(s->w, ro_tangent_size(x->manifold)), sum = 0;
    for (int i = 0; i < DRAWS; i++) {
        RO_TRY(ro_point_randomize(&y, s->w));
        const ro_status status = ro_point_difference(x, &y, u, s->w);
        if (status != RO_UNDEFINED)
            RO_TRY(status);
        sum += status == RO_OK ? ro_point_inner(x, u, u, s->w) : 0;
    }
    s->size = sqrt(sum / DRAWS);
    return RO_OK;
}

/* In a convex ball the minimum is unique (Afsari, 2011). */
static bool lie_near(const search *s, const ro_weighted_points *few, const ro_point *x)
{
    RO_ARENA_FRAME(&s->w->arena);
    const ro_batch b = whole(few, x, s->w);
    double cost, held, *pull = ro_scratch(s->w, ro_tangent_size(x->manifold));
    return few->ops->median(few->fused, &b, s->size, &cost, &held, pull) == RO_OK &&
           ro_vec_within(ro_tangent_size(x->manifold), pull, 0, 0);
}

static bool is_known(const search *s, const ro_point *x, double cost, double *u)
{
    for (size_t k = 0; k < s->count; k++)
        if (cost >= s->costs[k] && ro_point_log(&s->minima[k], x, u, s->w) == RO_OK &&
            ro_point_norm(&s->minima[k], u, s->w) <= same_minimum * s->size)
            return true;
    return false;
}

/* Descends from the point after the last minimum, which joins them unless it is known. The step is
 * Karcher's for the mean, and about Weiszfeld's for the median. */
static ro_status descend(search *s, const ro_weighted_points *set)
{
    RO_ARENA_FRAME(&s->w->arena);
    const size_t size = ro_tangent_size(set->manifold);
    const double count = (double)set->shard.total;
    ro_point *x = &s->minima[s->count], y = ro_point_scratch(set->manifold, s->w);
    double *cost = &s->costs[s->count], *grad = ro_scratch(s->w, size), *u = ro_scratch(s->w, size);
    RO_TRY(evaluate(set, x, cost, grad, s->w));
    double t = (isnan(set->radius) ? 1 : *cost / count) / count;
    for (int step = 0; step < MOST_STEPS; step++) {
        if (is_known(s, x, *cost, u))
            return RO_OK;
        ro_vec_scale(size, -t, grad, u);
        if (!(ro_point_norm(x, u, s->w) > short_step * s->size))
            break;
        double trial = INFINITY;
        ro_status status =
            (set->manifold->ops.exp ? ro_point_exp : ro_point_retract)(x, u, &y, s->w);
        if (status == RO_OK)
            status = evaluate(set, &y, &trial, u, s->w);
        if (status != RO_UNDEFINED)
            RO_TRY(status);
        if (status == RO_OK && trial < *cost) {
            ro_point_copy(&y, x);
            ro_vec_copy(size, u, grad);
            *cost = trial;
        } else {
            t /= 2;
        }
    }
    s->count++;
    return RO_OK;
}

/* A start from which some point has no logarithm is passed over. */
static ro_status descend_from(search *s, const ro_weighted_points *set, const double *start)
{
    ro_point *x = &s->minima[s->count];
    ro_vec_copy(ro_point_size(set->manifold), start, x->values);
    RO_TRY(ro_point_refresh(x, s->w));
    const ro_status status = descend(s, set);
    return status == RO_UNDEFINED ? RO_OK : status;
}

/* x = the estimate. Unless the points lie near it, s gets their minima. */
static ro_status explore(search *s, const ro_weighted_points *few, double *x)
{
    ro_point estimate;
    RO_TRY(few->ops->estimate(few->fused, x, s->w));
    RO_TRY(ro_point_wrap(&estimate, few->manifold, x, s->w));
    RO_TRY(measure_manifold(s, &estimate));
    if (lie_near(s, few, &estimate))
        return RO_OK;
    RO_TRY(descend_from(s, few, x));
    for (size_t i = 0; i < ro_min(few->shard.count, MOST_STARTS); i++)
        RO_TRY(descend_from(s, few, few->points + i * ro_point_size(few->manifold)));
    return RO_OK;
}

static ro_status decide(search *s, const ro_weighted_points *all, double *x)
{
    const size_t candidates = s->count;
    if (candidates > 1) {
        s->count = 0;
        for (size_t k = 0; k < candidates; k++)
            RO_TRY(descend_from(s, all, s->minima[k].values));
    }
    size_t best = 0;
    for (size_t k = 1; k < s->count; k++)
        best = s->costs[k] < s->costs[best] ? k : best;
    if (s->count > 0)
        ro_vec_copy(ro_point_size(all->manifold), s->minima[best].values, x);
    return RO_OK;
}

ro_status ro_mean_search(const ro_weighted_points *all, size_t count, const double *points,
                         const double *weights, double *x, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_manifold *m = all->manifold;
    const size_t size = m->sizes.point_size, each = size + m->sizes.factors_size;
    const ro_cloud_ops *ops = all->ops->median ? all->ops : &ro_cloud_by_log;
    const ro_weighted_points outline = {
        m, ops, {NULL, 0, count, count}, points, .radius = all->radius};
    double *room = ro_doubles((MOST_STARTS + 1) * each);
    search s = {.w = w};
    for (size_t k = 0; room && k <= MOST_STARTS; k++)
        s.minima[k] = (ro_point){m, room + k * each, room + k * each + size};
    ro_weighted_points *few = NULL;
    ro_status status =
        room ? ro_weighted_points_create(&few, &outline, weights, w->threads) : ro_no_memory();
    if (status == RO_OK)
        status = explore(&s, few, x);
    status = ro_cluster_agree(all->shard.cluster, status);
    if (status == RO_OK)
        status = decide(&s, all, x);
    ro_weighted_points_destroy(few);
    free(room);
    return status;
}
