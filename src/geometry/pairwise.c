/* All pairs of distances, one at a time. */
#include "geometry/cloud.h"
#include "geometry/thread_pool.h"
#include "linalg/matrix.h"

typedef struct {
    ro_points a, b;
    size_t count_b;
    bool square; /* b is a: only the pairs below the diagonal are measured */
    double *d;
} table;

static ro_status fill_rows(void *context, size_t begin, size_t end, double *sum, ro_workspace *w)
{
    (void)sum;
    const table *t = context;
    for (size_t i = begin; i < end; i++) {
        const ro_point x = ro_points_at(&t->a, i);
        for (size_t j = 0; j < (t->square ? i : t->count_b); j++) {
            const ro_point y = ro_points_at(t->square ? &t->a : &t->b, j);
            const ro_status status = ro_point_dist(&x, &y, &t->d[i * t->count_b + j], w);
            if (status != RO_OK)
                return ro_fail(status, "the pair (%zu, %zu): %s", i, j, ro_last_error());
        }
    }
    return RO_OK;
}

static ro_status fill(table *t, const ro_manifold *m, size_t count_a, const double *a,
                      const double *b, ro_workspace *w)
{
    RO_TRY(ro_points_wrap(&t->a, m, count_a, a, "a, sample", w));
    if (b)
        RO_TRY(ro_points_wrap(&t->b, m, t->count_b, b, "b, sample", w));
    ro_thread_pool *pool;
    RO_TRY(ro_thread_pool_create(&pool, ro_workspace_threads(w), ro_workspace_size(m), 0));
    const ro_job job = {fill_rows, t, count_a,
                        .grain = ro_grain(t->count_b * ro_geodesic_flops(m))};
    const ro_status status = ro_thread_pool_run(pool, ro_workspace_threads(w), &job);
    ro_thread_pool_destroy(pool);
    return status;
}

ro_status ro_pairwise_by_dist(const ro_manifold *m, size_t count_a, const double *a, size_t count_b,
                              const double *b, double *d, ro_workspace *w)
{
    table t = {.count_b = count_b, .square = !b, .d = d};
    const ro_status status = fill(&t, m, count_a, a, b, w);
    ro_points_free(&t.a);
    ro_points_free(&t.b);
    return status;
}

ro_status ro_pairwise_dist(const ro_manifold *m, size_t count_a, const double *a, size_t count_b,
                           const double *b, double *d)
{
    RO_NEED(m);
    RO_TRY(ro_manifold_require(m, RO_HAS_DIST));
    if (!b)
        count_b = count_a;
    if (count_a == 0 || count_b == 0)
        return RO_OK;
    RO_NEED(a);
    RO_NEED(d);
    if (count_a > RO_MOST_ENTRIES || count_b > RO_MOST_ENTRIES)
        return ro_fail(RO_BAD_ARGUMENT, "a count is over the limit of %zu", RO_MOST_ENTRIES);

    ro_workspace *w;
    RO_TRY(ro_workspace_borrow(&w, m));
    const ro_status status = m->ops.pairwise_dist(m, count_a, a, count_b, b, d, w);
    ro_workspace_return(w, m);
    if (status == RO_OK && !b) {
        const ro_mat square = ro_mat_real(d, count_a, count_a);
        for (size_t i = 0; i < count_a; i++)
            *ro_mat_at(square, i, i) = 0;
        ro_mat_mirror(square);
    }
    return status;
}
