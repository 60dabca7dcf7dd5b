#include "manifolds/product/parts.h"

#include "geometry/cloud.h"
#include "manifolds/batch.h"

#include <stdlib.h>

/* Waking threads pays from about this many chunks. */
enum { LEAST_CHUNKS = 4 };

/* What the calls on one copy cost, however small it is. */
enum { CALL_FLOPS = 800 };

static size_t grain(const ro_part *part, ro_effort effort)
{
    const size_t group = part->manifold->log_many ? RO_GROUP : 1; /* whole packs of lanes */
    const size_t light = CALL_FLOPS + 6 * part->size[RO_POINTS];
    return group *
           ro_grain(group * (effort == RO_HEAVY ? ro_max(ro_geodesic_flops(part->manifold), light)
                                                : light));
}

static bool worth_threads(const ro_part *part, ro_effort effort)
{
    return effort != RO_RANDOM && part->copies >= LEAST_CHUNKS * grain(part, effort);
}

ro_status ro_parts_add(ro_parts *p, const ro_manifold *m, size_t copies)
{
    const ro_manifold_sizes *s = &m->sizes;
    ro_part *part = &p->parts[p->count++];
    *part = (ro_part){
        m, copies, .size = {s->point_size, s->factors_size, s->tangent_size, s->ambient_size, 1}};
    RO_TRY(ro_check_shape(copies, s->point_size));
    for (size_t kind = 0; kind < RO_KINDS; kind++) {
        part->start[kind] = p->total[kind];
        p->total[kind] += copies * part->size[kind];
    }
    const size_t threads = ro_default_threads();
    if (threads == 1 || !worth_threads(part, RO_HEAVY))
        return RO_OK;
    return ro_thread_pool_create(&part->pool, threads, ro_workspace_size(m), 0);
}

void ro_parts_destroy(void *parts)
{
    ro_parts *p = parts;
    for (size_t i = 0; i < p->count; i++) {
        ro_thread_pool_destroy(p->parts[i].pool);
        if (p->owns)
            ro_manifold_destroy((ro_manifold *)p->parts[i].manifold);
    }
    free(p->parts);
}

static double *slice_of(const ro_part *part, size_t copy, ro_array array)
{
    if (!array.values)
        return NULL;
    return (double *)array.values + part->start[array.kind] + copy * part->size[array.kind];
}

static ro_point point_of(const ro_part *part, size_t copy, const ro_point *x)
{
    if (!x)
        return (ro_point){0};
    return (ro_point){part->manifold, slice_of(part, copy, (ro_array){x->values, RO_POINTS}),
                      slice_of(part, copy, (ro_array){x->factors, RO_FACTORS})};
}

static inline double *next(const double *slice, size_t size)
{
    return slice ? (double *)slice + size : NULL;
}

/* From one copy's operands to the next's. */
static void advance(const ro_task *task, const size_t size[RO_KINDS], ro_slice *s)
{
    s->x.values = next(s->x.values, size[RO_POINTS]);
    s->y.values = next(s->y.values, size[RO_POINTS]);
    s->x.factors = next(s->x.factors, size[RO_FACTORS]);
    s->y.factors = next(s->y.factors, size[RO_FACTORS]);
    s->out = next(s->out, size[task->out.kind]);
    for (size_t i = 0; i < RO_MOST_INPUTS && s->in[i]; i++)
        s->in[i] = next(s->in[i], size[task->in[i].kind]);
}

typedef struct {
    const ro_task *task;
    const ro_part *part;
} assignment;

static ro_status run_copies(void *context, size_t begin, size_t end, double *sum, ro_workspace *w)
{
    (void)sum;
    const ro_task *task = ((const assignment *)context)->task;
    const ro_part *part = ((const assignment *)context)->part;
    ro_many_fn *many = task->many && end - begin > 1 ? task->many(part->manifold) : NULL;
    if (many) { /* after a failure, the loop finds the copy to blame */
        const ro_pairs pairs = {end - begin, point_of(part, begin, task->x),
                                .y = point_of(part, begin, task->y)};
        if (many(&pairs, slice_of(part, begin, task->out), w) == RO_OK)
            return RO_OK;
    }
    ro_slice s = {point_of(part, begin, task->x), point_of(part, begin, task->y),
                  .out = slice_of(part, begin, task->out)};
    for (size_t i = 0; i < RO_MOST_INPUTS; i++)
        s.in[i] = slice_of(part, begin, task->in[i]);
    for (size_t copy = begin; copy < end; copy++) {
        RO_ARENA_FRAME(&w->arena);
        const ro_status status = task->run(&s, w);
        if (status != RO_OK)
            return ro_blame_at("factor", part->start[RO_NUMBERS] + copy, status);
        advance(task, part->size, &s);
    }
    return RO_OK;
}

static ro_status run_part(const ro_task *task, ro_part *part, ro_workspace *w)
{
    assignment job = {task, part};
    if (!part->pool || !worth_threads(part, task->effort) || ro_workspace_threads(w) == 1 ||
        atomic_exchange(&part->busy, true))
        return run_copies(&job, 0, part->copies, NULL, w);
    const ro_status status = ro_thread_pool_run(
        part->pool, ro_workspace_threads(w),
        &(ro_job){run_copies, &job, part->copies, .grain = grain(part, task->effort)});
    atomic_store(&part->busy, false);
    return status;
}

ro_status ro_parts_run(const ro_task *task, ro_workspace *w)
{
    const ro_parts *p = ro_point_data(task->x);
    for (size_t i = 0; i < p->count; i++)
        RO_TRY(run_part(task, &p->parts[i], w));
    return RO_OK;
}
