/* All pairs of affine-invariant distances: each matrix of a against the packs of b. */
#include "manifolds/spd/packs.h"

#include "linalg/vector.h"

#include <stdlib.h>

enum { DISTANCE_CUBES = 4 };

typedef struct {
    ro_cone_set a, b;
    bool square; /* b is a: only the pairs below the diagonal are measured */
    double *packed_b;
    double *d;
    ro_thread_pool *pool;
} table;

static ro_status fill_row(const table *t, size_t i, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_cone_set *b = &t->b;
    const size_t n = b->n, end = t->square ? i : b->count;
    const size_t packed = ro_min((end + b->lanes - 1) / b->lanes * b->lanes, b->count);
    ro_point x;
    RO_TRY(ro_point_wrap(&x, b->manifold, t->a.matrices + i * b->size, w));
    const ro_pack_base base = ro_pack_base_of(b, &x, &w->arena);
    double *logs = ro_scratch(w, n * b->width), *row = t->d + i * b->count;
    for (size_t at = 0; at < end; at += b->width) {
        ro_lane_group g;
        double squares[RO_WIDEST_GROUP];
        ro_cone_set_group(b, NULL, at, packed, &g);
        RO_TRY(ro_pack_generalized_eigen(b, &base, &g, t->packed_b + at * b->size, logs, NULL, w));
        for (size_t l = 0; l < g.count; l += b->lanes)
            b->kernels->dot(n, logs + l * n, logs + l * n, squares + l);
        ro_vec_copy(g.count, squares, row + at);
    }
    ro_vec_map(RO_SQRT, end, row, row);
    return RO_OK;
}

/* The rows of a triangle grow, so the long ones go first. */
static ro_status fill_rows(void *context, size_t begin, size_t end, double *sum, ro_workspace *w)
{
    (void)sum;
    const table *t = context;
    for (size_t i = begin; i < end; i++)
        RO_TRY(fill_row(t, t->square ? t->a.count - 1 - i : i, w));
    return RO_OK;
}

static ro_status fill(table *t, ro_workspace *w)
{
    const ro_cone_set *b = &t->b;
    const size_t threads = ro_workspace_threads(w);
    RO_TRY(ro_cone_set_pool(t->a.lanes > b->lanes ? &t->a : b, threads, &t->pool));
    double *unused_sums = ro_scratch(w, 2 * b->size);
    RO_TRY(ro_cone_set_survey(&t->a, "a, sample", t->pool, threads, unused_sums));
    if (!t->square)
        RO_TRY(ro_cone_set_survey(b, "b, sample", t->pool, threads, unused_sums));

    t->packed_b = ro_doubles((b->count + b->lanes) * b->size);
    if (!t->packed_b)
        return ro_no_memory();
    for (size_t at = 0; at < b->count; at += b->width) {
        ro_lane_group g;
        ro_cone_set_group(b, NULL, at, b->count, &g);
        ro_pack_load(b, &g, t->packed_b + at * b->size);
    }
    const size_t grain = ro_cone_set_grain(b, DISTANCE_CUBES) / (b->count + 1) + 1;
    return ro_thread_pool_run(t->pool, threads,
                              &(ro_job){fill_rows, t, t->a.count, .grain = grain});
}

ro_status ro_affine_pairwise_dist(const ro_manifold *m, size_t count_a, const double *a,
                                  size_t count_b, const double *b, double *d, ro_workspace *w)
{
    table t = {ro_cone_set_of(m, count_a, a, NULL), ro_cone_set_of(m, count_b, b ? b : a, NULL), !b,
               .d = d};
    const ro_status status = fill(&t, w);
    free(t.packed_b);
    ro_thread_pool_destroy(t.pool);
    return status;
}
