#include "geometry/many.h"

#include "linalg/vector.h"

ro_status ro_many_item(ro_operation op, const ro_many *b, size_t index, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_manifold *m = b->manifold;
    const ro_manifold_ops *ops = &m->ops;
    const ro_point x = ro_item_point(m, b->x, index), y = ro_item_point(m, b->y, index);
    const double *u = ro_item(b->in[0], index), *v = ro_item(b->in[1], index);
    double *out = ro_item(b->out, index);
    switch (op) {
    case RO_OP_FACTOR:
        return ops->factor ? ops->factor(m, x.values, x.factors, w) : RO_OK;
    case RO_OP_CONTAINS:
        return ops->contains(&x, w);
    case RO_OP_PROBE:
        return ops->probe(&x, w);
    case RO_OP_RANDOM_POINT:
        return ops->random_point(m, out, w);
    case RO_OP_PROJECT_POINT:
        return ops->project_point(m, u, out, w);
    case RO_OP_RANDOM_TANGENT:
        ops->random_tangent(&x, out, w);
        return RO_OK;
    case RO_OP_BASIS:
        ops->basis(&x, out, w);
        return RO_OK;
    case RO_OP_SCALE:
        *out = ro_point_scale(&x, w);
        return RO_OK;
    case RO_OP_RESOLUTION:
        *out = ops->resolution(&x, w);
        return RO_OK;
    case RO_OP_INNER:
        *out = ops->inner(&x, u, v, w);
        return RO_OK;
    case RO_OP_PROJECT:
        ops->project(&x, u, out, w);
        return RO_OK;
    case RO_OP_CONVERT_GRADIENT:
        ops->convert_gradient(&x, u, out, w);
        return RO_OK;
    case RO_OP_PREPARE_HESSIAN:
        ops->prepare_hessian(&x, u, out, w);
        return RO_OK;
    case RO_OP_CONVERT_HESSIAN:
        return ops->convert_hessian(&x, u, v, ro_item(b->in[2], index), out, w);
    case RO_OP_APPLY_HESSIAN:
        return ops->apply_hessian(&x, u, v, ro_item(b->in[2], index), out, w);
    case RO_OP_RETRACT:
        return ops->retract(&x, u, out, w);
    case RO_OP_EXP:
        return ops->exp(&x, u, out, w);
    case RO_OP_DIFFERENCE:
        return ops->difference(&x, &y, out, w);
    case RO_OP_INVERSE_RETRACT:
        return ops->inverse_retract(&x, &y, out, w);
    case RO_OP_LOG:
        return ops->log(&x, &y, out, w);
    case RO_OP_DIST:
        return ops->dist(&x, &y, out, w);
    case RO_OP_TRANSPORT:
        return ops->transport(&x, &y, u, out, w);
    case RO_OP_PARALLEL_TRANSPORT:
        return ops->parallel_transport(&x, &y, u, out, w);
    default:
        return ro_fail(RO_BAD_ARGUMENT, "%d is not an operation", (int)op);
    }
}

ro_status ro_many_run(ro_operation op, const ro_many *b, size_t *failed, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_manifold_ops *ops = &b->manifold->ops;
    if (op == RO_OP_FACTOR && !ops->factor)
        return RO_OK;
    if (b->count > 1 && ops->many[op] && ops->many[op](op, b, w) == RO_OK)
        return RO_OK;
    for (*failed = 0; *failed < b->count; ++*failed)
        RO_TRY(ro_many_item(op, b, *failed, w));
    return RO_OK;
}

ro_status ro_many_run_named(ro_operation op, const ro_many *b, const char *name, size_t first,
                            ro_workspace *w)
{
    size_t failed = 0;
    const ro_status status = ro_many_run(op, b, &failed, w);
    return ro_blame_at(name, first + failed, status);
}

ro_many ro_many_slice(const ro_many *b, size_t first, size_t count)
{
    ro_many s = *b;
    s.count = count;
    ro_strided *const arrays[] = {&s.x.values, &s.x.factors, &s.y.values, &s.y.factors, &s.in[0],
                                  &s.in[1],    &s.in[2],     &s.out,      NULL};
    for (ro_strided *const *array = arrays; *array; array++)
        (*array)->values = ro_item(**array, first);
    return s;
}

static bool all_finite(const ro_many *b)
{
    const size_t size = b->manifold->sizes.point_size;
    if (b->x.values.stride == size)
        return ro_vec_finite(b->count * size, b->x.values.values);
    for (size_t i = 0; i < b->count; i++)
        if (!ro_vec_finite(size, ro_item(b->x.values, i)))
            return false;
    return true;
}

ro_status ro_many_prepare(const ro_many *b, const char *name, size_t first, ro_workspace *w)
{
    size_t failed;
    if (all_finite(b) && ro_many_run(RO_OP_FACTOR, b, &failed, w) == RO_OK &&
        ro_many_run(RO_OP_PROBE, b, &failed, w) == RO_OK)
        return RO_OK;
    for (size_t i = 0; i < b->count; i++) { /* the first point that fails any of the checks */
        RO_ARENA_FRAME(&w->arena);
        ro_point x;
        RO_TRY(ro_blame_at(name, first + i,
                           ro_point_wrap(&x, b->manifold, ro_item(b->x.values, i), w)));
        RO_TRY(ro_many_item(RO_OP_FACTOR, b, i, w));
    }
    return RO_OK;
}

size_t ro_geodesic_flops(const ro_manifold *m)
{
    return 500 + 50 * m->sizes.point_size;
}

size_t ro_operation_flops(const ro_manifold *m, ro_operation op)
{
    enum { CALL_FLOPS = 800 }; /* what the calls on one point cost, however small it is */
    const size_t light = (m->ops.many[op] ? 0 : CALL_FLOPS) + 12 * m->sizes.point_size;
    const bool heavy = op == RO_OP_FACTOR || op >= RO_OP_CONVERT_HESSIAN;
    return heavy ? ro_max(ro_geodesic_flops(m), light) : light;
}

size_t ro_block_count(const ro_manifold *m)
{
    enum { BLOCK_SIZE = 1024, LARGEST_IN_LANES = 1 << 14 }; /* doubles: of a block; of a point */
    const size_t size = m->sizes.point_size;
    return size > LARGEST_IN_LANES ? 1
                                   : RO_MOST_LANES * ro_max(BLOCK_SIZE / RO_MOST_LANES / size, 1);
}

size_t ro_block_grain(const ro_manifold *m)
{
    const size_t lanes = m->ops.many[RO_OP_LOG] ? RO_MOST_LANES : 1;
    const size_t grain = lanes * ro_grain(lanes * ro_geodesic_flops(m)), block = ro_block_count(m);
    return grain < block ? grain : grain / block * block;
}

size_t ro_block_scratch(const ro_manifold *m)
{
    const ro_manifold_sizes *s = &m->sizes;
    return ro_workspace_size(m) +
           ro_block_count(m) * (s->point_size + 3 * s->factors_size + s->tangent_size + 2);
}

ro_status ro_run_once(const ro_manifold *m, const ro_job *job, ro_workspace *w)
{
    const size_t threads = job->count > job->grain ? ro_workspace_threads(w) : 1;
    ro_thread_pool *pool;
    RO_TRY(ro_thread_pool_create(&pool, threads, ro_block_scratch(m), job->width));
    const ro_status status = ro_thread_pool_run(pool, threads, job);
    ro_thread_pool_destroy(pool);
    return status;
}

typedef struct {
    ro_sample_block_fn *fn;
    void *context;
    size_t block;
} block_work;

static ro_status run_chunk(void *context, size_t begin, size_t end, double *sum, ro_workspace *w)
{
    (void)sum;
    const block_work *work = context;
    for (size_t first = begin; first < end; first += work->block) {
        RO_ARENA_FRAME(&w->arena);
        RO_TRY(work->fn(work->context, first, ro_min(end - first, work->block), w));
    }
    return RO_OK;
}

ro_status ro_run_blocks(const ro_manifold *m, size_t count, ro_sample_block_fn *fn, void *context,
                        ro_workspace *w)
{
    if (count > RO_MOST_ENTRIES)
        return ro_fail(RO_BAD_ARGUMENT, "count is over the limit of %zu", RO_MOST_ENTRIES);
    block_work work = {fn, context, ro_block_count(m)};
    return ro_run_once(m, &(ro_job){run_chunk, &work, count, .grain = ro_block_grain(m)}, w);
}

ro_status ro_block_wrap(ro_strided_points *x, const ro_manifold *m, const double *points,
                        size_t first, size_t count, const char *name, ro_workspace *w)
{
    *x = ro_points_from(&(ro_point){m, (double *)points + first * m->sizes.point_size,
                                    ro_scratch(w, count * m->sizes.factors_size)});
    return ro_many_prepare(&(ro_many){m, count, .x = *x}, name, first, w);
}

ro_status ro_block_exp(const ro_many *b, size_t first, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_manifold *m = b->manifold;
    const size_t size = m->sizes.factors_size;
    const ro_many ends = {m, b->count, .x = {b->out, {ro_scratch(w, b->count * size), size}}};
    size_t failed;
    if (ro_many_run(RO_OP_EXP, b, &failed, w) == RO_OK && all_finite(&ends) &&
        ro_many_run(RO_OP_FACTOR, &ends, &failed, w) == RO_OK)
        return RO_OK;
    for (size_t i = 0; i < b->count; i++) {
        const ro_point x = ro_item_point(m, b->x, i);
        ro_point end = ro_item_point(m, ends.x, i);
        RO_TRY(ro_blame_at("sample", first + i, ro_point_exp(&x, ro_item(b->in[0], i), &end, w)));
    }
    return RO_OK;
}
