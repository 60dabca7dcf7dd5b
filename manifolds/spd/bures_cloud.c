/* The start of the Bures-Wasserstein mean, by the fixed-point iteration of Álvarez-Esteban, del
 * Barrio, Cuesta-Albertos and Matrán (2016):
 *
 *     X = W^-1 S^2 W^-T,    S = the mean of (W A W^T)^(1/2),    where W^T W is the last X.
 *
 * It runs on the pack kernels, but squares the condition number. So the solver, whose sums go by
 * the logarithm and do not, has the last word. */
#include "manifolds/spd/metrics.h"
#include "manifolds/spd/packs.h"

#include "geometry/cloud.h"
#include "linalg/vector.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_STEPS = 30, PASS_CUBES = 8 };

typedef struct {
    void *by_log;
    ro_stack stack;
    ro_thread_pool *pool;
    ro_arena shared;             /* for the packs that every thread reads */
    const double *zeros, *roots; /* packs: of 0, and of W */
} cloud;

static ro_status create(void **created, const ro_manifold *m, size_t count, const double *points,
                        const double *weights, ro_workspace *w)
{
    cloud *c = *created = calloc(1, sizeof *c);
    if (!c)
        return ro_no_memory();
    RO_TRY(ro_cloud_by_log.create(&c->by_log, m, count, points, weights, w));
    c->stack = ro_stack_of(m, count, points, weights);
    if (!ro_arena_init(&c->shared, 2 * c->stack.lanes * (m->sizes.point_size + RO_ARENA_ALIGNMENT)))
        return ro_no_memory();
    return ro_stack_pool(&c->stack, ro_workspace_threads(w), &c->pool);
}

static void destroy(void *created)
{
    cloud *c = created;
    if (c->by_log)
        ro_cloud_by_log.destroy(c->by_log);
    ro_thread_pool_destroy(c->pool);
    ro_arena_free(&c->shared);
    free(c);
}

/* `relate` gives logarithms, of which exp(l / 2) are the roots that `add_logs` then composes. Lanes
 * that it doubts are good enough for a start. */
static ro_status root_chunk(void *context, size_t begin, size_t end, double *sum, ro_workspace *w)
{
    const cloud *c = context;
    const ro_stack *s = &c->stack;
    const size_t n = s->n;
    double *packed = ro_scratch(w, n * n * s->lanes), *vectors = ro_scratch(w, n * n * s->lanes);
    double *values = ro_scratch(w, n * s->lanes), *total = ro_pack_zeros(s, n * n + 1, w);
    for (size_t at = begin; at < end; at += s->lanes) {
        const ro_pack pack = ro_stack_pack(s, NULL, at, end);
        s->kernels->pack(n, pack.matrices, packed);
        s->kernels->relate(n, packed, c->zeros, c->roots, values, vectors, &w->arena);
        ro_vec_scale(n * s->lanes, 0.5, values, values);
        ro_vec_map(RO_EXP, n * s->lanes, values, values);
        s->kernels->add_logs(n, pack.weights, values, vectors, total + n * n * s->lanes, total,
                             &w->arena);
    }
    s->kernels->fold(n * n, total, sum);
    return RO_OK;
}

/* `next` is the iterate after X. The lower triangular W is the inverse factor of X^-1. */
static ro_status iterate(cloud *c, ro_mat X, ro_mat next, ro_workspace *w)
{
    ro_arena *a = &w->arena;
    RO_ARENA_FRAME(a);
    const ro_stack *s = &c->stack;
    const ro_mat inverse = ro_mat_like(a, X), W = ro_mat_like(a, X), S = ro_mat_like(a, X);
    RO_TRY(ro_cone_factorize(X, inverse, W));
    ro_mat_gram(W, S);
    RO_TRY(ro_cone_factorize(S, inverse, W));
    ro_arena_release(&c->shared, 0);
    ro_mat_zero(S);
    c->zeros = ro_pack_spread(s, S.v, &c->shared);
    c->roots = ro_pack_spread(s, W.v, &c->shared);
    const ro_job job = {root_chunk, c, s->count, ro_stack_grain(s, PASS_CUBES), s->n * s->n, S.v};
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
    cloud *c = created;
    RO_ARENA_FRAME(&w->arena);
    const ro_stack *s = &c->stack;
    if (s->count <= 2)
        return ro_cloud_by_log.estimate(c->by_log, x, w);
    const ro_mat X = ro_mat_real(x, s->n, s->n), next = ro_mat_like(&w->arena, X);
    ro_mat_zero(X);
    for (size_t i = 0; i < s->count; i++)
        ro_vec_add(s->n * s->n, 1, x, s->weights[i] / (double)s->count,
                   s->matrices + i * s->n * s->n, x);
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
    return ro_cloud_by_log.sum(((cloud *)created)->by_log, b, cost, grad);
}

const ro_cloud_ops ro_bures_cloud = {create, destroy, estimate, sum, NULL, NULL};
