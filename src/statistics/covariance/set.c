#include "statistics/covariance/set.h"

#include "geometry/thread_pool.h"
#include "linalg/vector.h"

ro_status ro_matrix_set_of(ro_matrix_set *set, bool is_complex, size_t count, size_t rows,
                           size_t cols, const double *values, const char *name)
{
    *set =
        (ro_matrix_set){ro_mat_view(is_complex ? RO_COMPLEX : RO_REAL, values, rows, cols), count};
    RO_TRY(ro_check_shape(rows, cols));
    if (count > RO_MOST_ENTRIES)
        return ro_fail(RO_BAD_ARGUMENT, "count is over the limit of %zu", RO_MOST_ENTRIES);
    return values || count == 0 ? RO_OK : ro_fail(RO_BAD_ARGUMENT, "%s is NULL", name);
}

typedef struct {
    const char *name;
    ro_matrix_fn *fn;
    const void *context;
} loop;

static ro_status run_chunk(void *context, size_t begin, size_t end, double *sum, ro_workspace *w)
{
    (void)sum;
    const loop *l = context;
    for (size_t i = begin; i < end; i++) {
        RO_ARENA_FRAME(&w->arena);
        RO_TRY(ro_blame_at(l->name, i, l->fn(l->context, i, &w->arena)));
    }
    return RO_OK;
}

ro_status ro_matrix_set_each(const ro_matrix_set *set, const char *name, size_t flops,
                             size_t scratch, ro_matrix_fn *fn, const void *context)
{
    enum { CALL_FLOPS = 1000 }; /* what the calls on the smallest matrix cost */
    if (set->count == 0)
        return RO_OK;
    const ro_job job = {run_chunk, &(loop){name, fn, context}, set->count,
                        .grain = ro_grain(CALL_FLOPS + flops)};
    const size_t threads = job.count > job.grain ? ro_default_threads() : 1;
    ro_thread_pool *pool;
    RO_TRY(ro_thread_pool_create(&pool, threads, scratch, 0));
    const ro_status status = ro_thread_pool_run(pool, threads, &job);
    ro_thread_pool_destroy(pool);
    return status;
}

ro_status ro_matrix_set_check_finite(const ro_matrix_set *set)
{
    const size_t size = set->first.field * set->first.rows * set->first.cols;
    if (set->count == 0 || ro_vec_finite(set->count * size, set->first.v))
        return RO_OK;
    for (size_t i = 0; i < set->count; i++)
        RO_TRY(ro_blame_at("sample", i, ro_check_finite(size, ro_matrix_set_at(set, i).v)));
    return RO_OK;
}
