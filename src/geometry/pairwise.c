/* All pairs of distances, a row at a time. */
#include "base/parallel.h"
#include "geometry/point_set.h"
#include "linalg/matrix.h"

ro_status ro_distances_from(const ro_checked_points *a, size_t i, const ro_checked_points *b,
                            size_t j, size_t count, double *d, ro_workspace *w)
{
    const ro_point x = ro_point_set_at(a, i), y = ro_point_set_at(b, j);
    const ro_many pairs = {a->manifold, count, ro_point_repeated(&x), ro_points_from(&y),
                           .out = {d, 1}};
    size_t failed = 0;
    const ro_status status = ro_many_run(RO_OP_DIST, &pairs, &failed, w);
    if (status != RO_OK)
        return ro_fail(status, "the pair (%zu, %zu): %s", i, j + failed, ro_last_error());
    return RO_OK;
}

typedef struct {
    ro_checked_points a, b;
    bool square; /* b is a: only the pairs below the diagonal are measured */
    double *d;
} table;

/* The items are the entries of d, so that one long row is shared among the threads too. */
static ro_status fill_entries(void *context, size_t begin, size_t end, double *sum, ro_workspace *w)
{
    (void)sum;
    const table *t = context;
    const ro_checked_points *b = t->square ? &t->a : &t->b;
    for (size_t i = begin / b->count, row = i * b->count; row < end; i++, row += b->count) {
        const size_t first = ro_max(begin, row) - row,
                     last = ro_min(end - row, t->square ? i : b->count);
        if (first < last)
            RO_TRY(ro_distances_from(&t->a, i, b, first, last - first, t->d + row + first, w));
    }
    return RO_OK;
}

ro_status ro_pairwise_by_dist(const ro_manifold *m, size_t count_a, const double *a, size_t count_b,
                              const double *b, double *d, ro_workspace *w)
{
    table t = {.square = !b, .d = d};
    ro_status status = ro_point_set_wrap(&t.a, m, count_a, a, "a, sample", w);
    if (status == RO_OK && b)
        status = ro_point_set_wrap(&t.b, m, count_b, b, "b, sample", w);
    if (status == RO_OK)
        status = ro_run_once(
            m, &(ro_job){fill_entries, &t, count_a * count_b, .grain = ro_block_grain(m)}, w);
    ro_point_set_free(&t.a);
    ro_point_set_free(&t.b);
    return status;
}

enum { BAND = 32 }; /* rows that are mirrored together */

/* Fills a band of rows from the diagonal on. */
static void mirror_band(void *context, size_t band, size_t thread)
{
    (void)thread;
    const ro_mat D = *(const ro_mat *)context;
    const size_t i = band * BAND, rows = ro_min(D.rows - i, BAND);
    for (size_t r = i; r < i + rows; r++)
        *ro_mat_at(D, r, r) = 0;
    ro_mat_mirror(ro_mat_block(D, i, i, rows, rows));
    for (size_t j = i + rows; j < D.rows; j += BAND)
        ro_kernels.rows->transpose(ro_min(D.rows - j, BAND), rows, ro_mat_at(D, j, i), D.stride,
                                   ro_mat_at(D, i, j), D.stride);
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
        ro_mat square = ro_mat_real(d, count_a, count_a);
        const bool large = RO_FLOPS_AN_ENTRY * count_a * count_a > RO_SPLIT_FLOPS;
        ro_parallel_for((count_a - 1) / BAND + 1, large ? ro_default_threads() : 1, mirror_band,
                        &square);
    }
    return status;
}
