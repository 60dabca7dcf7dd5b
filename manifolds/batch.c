#include "manifolds/batch.h"

#include "geometry/cloud.h"
#include "linalg/vector.h"

#include <math.h>
#include <riemopt/geodesic.h>

typedef struct {
    ro_group_fn *fn;
    void *context;
} group_work;

static ro_status run_chunk(void *context, size_t begin, size_t end, double *sum, ro_workspace *w)
{
    (void)sum;
    const group_work *work = context;
    for (size_t first = begin; first < end; first += RO_GROUP) {
        RO_ARENA_FRAME(&w->arena);
        RO_TRY(work->fn(work->context, first, end - first < RO_GROUP ? end - first : RO_GROUP, w));
    }
    return RO_OK;
}

ro_status ro_run_groups(const ro_manifold *m, size_t count, ro_group_fn *fn, void *context,
                        ro_workspace *w)
{
    if (count > RO_MOST_ENTRIES)
        return ro_fail(RO_BAD_ARGUMENT, "count is over the limit of %zu", RO_MOST_ENTRIES);
    const size_t grain = RO_GROUP * ro_grain(RO_GROUP * ro_geodesic_flops(m));
    return ro_run_once(m, &(ro_job){run_chunk, &(group_work){fn, context}, count, .grain = grain},
                       w);
}

ro_status ro_group_wrap(ro_point *x, const ro_manifold *m, const double *points, size_t first,
                        size_t count, const char *name, ro_workspace *w)
{
    *x = (ro_point){m, (double *)points + first * m->sizes.point_size,
                    ro_scratch(w, count * m->sizes.factors_size)};
    for (size_t i = 0; i < count; i++) {
        RO_ARENA_FRAME(&w->arena);
        const ro_point kept = ro_point_after(x, i);
        ro_point checked;
        RO_TRY(ro_blame_at(name, first + i, ro_point_wrap(&checked, m, kept.values, w)));
        ro_vec_copy(m->sizes.factors_size, checked.factors, kept.factors);
    }
    return RO_OK;
}

ro_status ro_group_log(const ro_pairs *pairs, size_t first, double **u, ro_workspace *w)
{
    const ro_manifold *m = pairs->x.manifold;
    *u = ro_scratch(w, pairs->count * m->sizes.tangent_size);
    if (m->log_many && m->log_many(pairs, *u, w) == RO_OK)
        return RO_OK;
    for (size_t i = 0; i < pairs->count; i++) {
        const ro_point x = ro_point_after(&pairs->x, pairs->one_x ? 0 : i);
        const ro_point y = ro_point_after(&pairs->y, i);
        RO_TRY(ro_blame_at("sample", first + i,
                           ro_point_log(&x, &y, *u + i * m->sizes.tangent_size, w)));
    }
    return RO_OK;
}

ro_status ro_group_exp(const ro_point *x, const double *u, size_t index, double *points,
                       ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_manifold_sizes *sizes = &x->manifold->sizes;
    ro_point end = {x->manifold, points + index * sizes->point_size,
                    ro_scratch(w, sizes->factors_size)};
    return ro_blame_at("sample", index, ro_point_exp(x, u, &end, w));
}
