/* The start of the Bures-Wasserstein mean, by the fixed-point iteration of Álvarez-Esteban, del
 * Barrio, Cuesta-Albertos and Matrán (2016):
 *
 *     X = W^-1 S^2 W^-H,    S = the mean of (W A W^H)^(1/2),    where W^H W is the last X.
 *
 * It runs on the pack kernels, but squares the condition number. So the solver, whose sums go by
 * the logarithm and do not, has the last word. */
#include "manifolds/spd/metrics.h"
#include "manifolds/spd/packs.h"

#include "geometry/point_set.h"
#include "linalg/vector.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_STEPS = 30, PASS_CUBES = 8 };

typedef struct {
    void *by_log;
    ro_cone_set set;
    ro_thread_pool *pool;
    ro_arena shared;    /* for the pack that every thread reads */
    const double *root; /* W, in every lane */
} point_set;

static ro_status create(void **created, const ro_manifold *m, size_t count, const double *points,
                        const double *weights, ro_workspace *w)
{
    point_set *c = *created = calloc(1, sizeof *c);
    if (!c)
        return ro_no_memory();
    RO_TRY(ro_cloud_by_log.create(&c->by_log, m, count, points, weights, w));
    c->set = ro_cone_set_of(m, count, points, weights);
    if (!ro_arena_init(&c->shared, c->set.lanes * (m->sizes.point_size + RO_ARENA_ALIGNMENT)))
        return ro_no_memory();
    return ro_cone_set_pool(&c->set, ro_workspace_threads(w), &c->pool);
}

static void destroy(void *created)
{
    point_set *c = created;
    if (c->by_log)
        ro_cloud_by_log.destroy(c->by_log);
    ro_thread_pool_destroy(c->pool);
    ro_arena_free(&c->shared);
    free(c);
}

/* The eigensolver gives logarithms l, and the roots are exp(l / 2). Lanes that it doubts are good
 * enough for a start. */
static ro_status root_chunk(void *context, size_t begin, size_t end, double *sum, ro_workspace *w)
{
    const point_set *c = context;
    const ro_cone_set *s = &c->set;
    double *packs = ro_scratch(w, s->size * s->width), *values = ro_scratch(w, s->n * s->width);
    double *total = ro_pack_zeros(s, s->size, w), unused_squares[RO_MOST_LANES] = {0};
    for (size_t at = begin; at < end; at += s->width) {
        ro_lane_group g;
        ro_cone_set_group(s, NULL, at, end, &g);
        ro_pack_load(s, &g, packs);
        const ro_pencils e = {s->n, g.packs, packs, NULL, c->root, INFINITY, values, packs};
        s->kernels->generalized_eigen(&e, &w->arena);
        ro_vec_scale(s->n * g.packs * s->lanes, 0.5, values, values);
        ro_vec_map(RO_EXP, s->n * g.packs * s->lanes, values, values);
        for (size_t l = 0; l < g.count; l += s->lanes)
            s->kernels->add_composed(s->n, g.weights + l, values + l * s->n, packs + l * s->size,
                                     unused_squares, total, &w->arena);
    }
    s->kernels->fold(s->size, total, sum);
    return RO_OK;
}

/* `next` is the iterate after X. The lower triangular W is the inverse factor of X^-1. */
static ro_status iterate(point_set *c, ro_mat X, ro_mat next, ro_workspace *w)
{
    ro_arena *a = &w->arena;
    RO_ARENA_FRAME(a);
    const ro_cone_set *s = &c->set;
    const ro_mat inverse = ro_mat_like(a, X), W = ro_mat_like(a, X), S = ro_mat_like(a, X);
    RO_TRY(ro_cone_factorize(X, inverse, W));
    ro_mat_gram(W, S);
    RO_TRY(ro_cone_factorize(S, inverse, W));
    ro_arena_release(&c->shared, 0);
    c->root = ro_pack_spread(s, W.v, &c->shared);
    const ro_job job = {root_chunk, c, s->count, ro_cone_set_grain(s, PASS_CUBES), s->size, S.v};
    RO_TRY(ro_thread_pool_run(c->pool, ro_workspace_threads(w), &job));
    ro_mat_mirror(S);
    ro_mat_mul(1 / (double)s->count, inverse, S, 0, W);
    ro_mat_gram(ro_adj(W), next);
    return ro_cone_factorize(next, inverse, W);
}

/* From the arithmetic mean, while the steps shrink and the next would be above rounding. For two
 * samples a point on their geodesic is exact. */
static ro_status estimate(void *created, double *x, ro_workspace *w)
{
    point_set *c = created;
    RO_ARENA_FRAME(&w->arena);
    const ro_cone_set *s = &c->set;
    if (s->count <= 2)
        return ro_cloud_by_log.estimate(c->by_log, x, w);
    const ro_mat X = ro_cone_set_matrix(s, x), next = ro_mat_like(&w->arena, X);
    ro_mat_zero(X);
    for (size_t i = 0; i < s->count; i++)
        ro_vec_add(s->size, 1, x, s->weights[i] / (double)s->count, s->matrices + i * s->size, x);
    ro_mat_sym(X);
    double last = INFINITY;
    for (int step = 0; step < MOST_STEPS && iterate(c, X, next, w) == RO_OK; step++) {
        ro_mat_add(1, next, -1, X, X);
        const double change = ro_mat_norm(X) / ro_mat_norm(next);
        ro_mat_copy(next, X);
        if (change > 0.9 * last || (step > 0 && change * change / last < 1e-14))
            break;
        last = change;
    }
    return RO_OK;
}

static ro_status sum(void *created, const ro_batch *b, double *cost, double *grad)
{
    return ro_cloud_by_log.sum(((point_set *)created)->by_log, b, cost, grad);
}

const ro_cloud_ops ro_bures_mean = {create, destroy, estimate, sum, NULL, NULL};
