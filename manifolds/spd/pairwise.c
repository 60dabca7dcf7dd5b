/* All pairs of affine-invariant distances: each matrix of a against the packs of b. */
#include "manifolds/spd/packs.h"

#include <math.h>
#include <stdlib.h>

enum { DISTANCE_CUBES = 4 };

typedef struct {
    ro_stack a, b;
    bool square; /* b is a: only the pairs below the diagonal are measured */
    double *packed_b;
    double *d;
    ro_thread_pool *pool;
} table;

static ro_status fill_row(const table *t, size_t i, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_stack *b = &t->b;
    const size_t n = b->n, end = t->square ? i : b->count;
    ro_point x;
    RO_TRY(ro_point_wrap(&x, b->manifold, t->a.matrices + i * n * n, w));
    const ro_pack_base base = ro_pack_base_of(b, &x, &w->arena);
    double *logs = ro_scratch(w, n * b->lanes);
    for (size_t at = 0; at < end; at += b->lanes) {
        const ro_pack pack = ro_stack_pack(b, NULL, at, b->count);
        RO_TRY(ro_pack_relate(b, &base, &pack, t->packed_b + at * n * n, logs, NULL, w));
        _Alignas(RO_MOST_LANES * sizeof(double)) double squares[RO_MOST_LANES] = {0};
        b->kernels->add_logs(n, pack.weights, logs, NULL, squares, NULL, &w->arena);
        for (size_t l = 0; l < pack.count; l++)
            t->d[i * b->count + at + l] = sqrt(squares[l]);
    }
    return RO_OK;
}

static ro_status fill_rows(void *context, size_t begin, size_t end, double *sum, ro_workspace *w)
{
    (void)sum;
    for (size_t i = begin; i < end; i++)
        RO_TRY(fill_row(context, i, w));
    return RO_OK;
}

static ro_status fill(table *t, ro_workspace *w)
{
    const ro_stack *b = &t->b;
    const size_t n = b->n, threads = ro_workspace_threads(w);
    RO_TRY(ro_stack_pool(t->a.lanes > b->lanes ? &t->a : b, threads, &t->pool));
    double *unused_sums = ro_scratch(w, 2 * n * n);
    RO_TRY(ro_stack_survey(&t->a, "a, sample", t->pool, threads, unused_sums));
    if (!t->square)
        RO_TRY(ro_stack_survey(b, "b, sample", t->pool, threads, unused_sums));

    t->packed_b = ro_doubles((b->count + b->lanes) * n * n);
    if (!t->packed_b)
        return ro_no_memory();
    for (size_t at = 0; at < b->count; at += b->lanes) {
        const ro_pack pack = ro_stack_pack(b, NULL, at, b->count);
        b->kernels->pack(n, pack.matrices, t->packed_b + at * n * n);
    }
    const size_t grain = ro_stack_grain(b, DISTANCE_CUBES) / (b->count + 1) + 1;
    return ro_thread_pool_run(t->pool, threads,
                              &(ro_job){fill_rows, t, t->a.count, .grain = grain});
}

ro_status ro_affine_pairwise_dist(const ro_manifold *m, size_t count_a, const double *a,
                                  size_t count_b, const double *b, double *d, ro_workspace *w)
{
    table t = {ro_stack_of(m, count_a, a, NULL), ro_stack_of(m, count_b, b ? b : a, NULL), !b,
               .d = d};
    const ro_status status = fill(&t, w);
    free(t.packed_b);
    ro_thread_pool_destroy(t.pool);
    return status;
}
