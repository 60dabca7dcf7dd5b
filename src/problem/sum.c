#include "problem/sum.h"

#include "geometry/stand_in.h"
#include "geometry/thread_pool.h"
#include "linalg/vector.h"
#include "problem/functions.h"

enum { MOST_PARTS = 64 };
static const double worth_threads = 3e-5; /* seconds: several times what waking them costs */

void ro_forget_error(const ro_problem *p)
{
    if (!p->traits)
        ro_clear_error();
}

/* A ready-made problem returns a status, and has set the whole message itself. */
ro_status ro_verdict(const ro_problem *p, const char *callback, int returned)
{
    if (returned == 0)
        return RO_OK;
    const char *own = ro_last_error(), *colon = *own ? ": " : "";
    if (returned < 0)
        return ro_fail(RO_CANCELLED, "the %s callback returned %d%s%s", callback, returned, colon,
                       own);
    return p->traits ? (ro_status)returned
                     : ro_fail(RO_UNDEFINED, "the %s callback rejected the point%s%s", callback,
                               colon, own);
}

size_t ro_raw_size(const ro_problem *p)
{
    return (p->flags & RO_RIEMANNIAN ? ro_tangent_size : ro_ambient_size)(p->manifold);
}

ro_batch ro_batch_of(ro_terms terms, const ro_point *x, ro_workspace *w)
{
    return (ro_batch){.x = x->values,
                      .count = terms.count,
                      .indices = terms.indices,
                      .point = ro_point_original(x, w),
                      .workspace = w};
}

/* Adds into the outputs. */
static ro_status call(const ro_problem *p, const ro_batch *b, const double *u, double *cost,
                      double *out)
{
    if (u)
        return RO_CALL(p, "Hessian", p->hessian(b, u, out, p->data));
    if (p->residuals.count)
        return ro_residual_cost(p, b->point, cost, out, b->workspace);
    return RO_CALL(p, "cost", p->cost(b, cost, out, p->data));
}

/* ---- Threads. The parts depend on sizes alone, so the bits do too. The clock decides only
 * whether one thread or many work through them. */

/* By default, enough of the cheapest terms to outweigh clearing and adding a gradient. */
static size_t grain_of(const ro_problem *p, size_t count)
{
    const size_t least = p->grain ? p->grain : 32 + 8192 / (8 + ro_raw_size(p));
    const size_t parts = count / least < MOST_PARTS ? count / least : MOST_PARTS;
    return parts > 1 ? (count - 1) / parts + 1 : count;
}

ro_status ro_problem_reserve_threads(const ro_problem *p, ro_workspace *w)
{
    ro_thread_pool_destroy(w->pool);
    w->pool = NULL;
    w->term_seconds = worth_threads / (p->grain ? 1 : 4096); /* until one has been timed */
    if (p->thread_scratch)
        return ro_thread_pool_create(&w->pool, ro_workspace_threads(w), p->thread_scratch, 1);
    if (!(p->flags & RO_REENTRANT) || grain_of(p, p->shard.count) == p->shard.count)
        return RO_OK;
    return ro_thread_pool_create(&w->pool, ro_workspace_threads(w), ro_workspace_size(p->manifold),
                                 ro_raw_size(p) + 1);
}

typedef struct {
    const ro_problem *problem;
    const ro_batch *batch;
    const double *u;
    size_t size; /* of the vector, which the cost follows in a sum */
} parts;

static ro_status sum_part(void *context, size_t begin, size_t end, double *sum, ro_workspace *w)
{
    const parts *job = context;
    ro_workspace *owner = job->batch->workspace;
    ro_batch b = *job->batch;
    b.count = end - begin;
    b.workspace = w;
    if (b.indices)
        b.indices += begin;
    else
        b.first += begin;
    w->stamped = owner->stamped;
    w->stamp = owner->stamp;
    ro_workspace_seed(w, owner->rng_state + begin);
    const double began = begin == 0 ? ro_clock() : 0;
    RO_TRY(call(job->problem, &b, job->u, sum + job->size, job->size ? sum : NULL));
    if (begin == 0)
        owner->term_seconds = (ro_clock() - began) / (double)b.count;
    return RO_OK;
}

static void unpack(size_t size, const double *total, double *cost, double *out)
{
    *cost = total[size];
    if (size)
        ro_vec_copy(size, total, out);
}

static ro_status sum_here(const ro_problem *p, const ro_batch *b, const double *u, double *cost,
                          size_t size, double *out)
{
    ro_workspace *w = b->workspace;
    const size_t grain = w->pool && !p->thread_scratch ? grain_of(p, b->count) : b->count;
    if (grain == b->count) {
        *cost = 0;
        if (size)
            ro_vec_zero(size, out);
        return b->count ? call(p, b, u, cost, size ? out : NULL) : RO_OK;
    }
    const ro_job job = {sum_part, &(parts){p, b, u, size}, b->count, grain,
                        size + 1, ro_scratch(w, size + 1)};
    const bool long_enough = w->term_seconds * (double)b->count > worth_threads;
    RO_TRY(ro_thread_pool_run(w->pool, long_enough ? ro_workspace_threads(w) : 1, &job));
    ro_random_uniform(w); /* the next sum's parts get other streams */
    unpack(size, job.sum, cost, out);
    return RO_OK;
}

ro_status ro_sum_terms(const ro_problem *p, const ro_batch *b, const double *u, double *cost,
                       double *out)
{
    ro_workspace *w = b->workspace;
    RO_ARENA_FRAME(&w->arena);
    const size_t size = out ? ro_raw_size(p) : 0;
    if (!p->shard.cluster || p->traits) /* a ready-made problem sums over the ranks itself */
        return sum_here(p, b, u, cost, size, out);
    const ro_batch own = ro_shard_batch(&p->shard, b);
    double *total = ro_scratch(w, size + 2);
    /* Whatever the callback draws, the solver's stream must stay the same on every rank. */
    const uint64_t stream = w->rng_state;
    const ro_status status = sum_here(p, &own, u, total + size, size, total);
    w->rng_state = stream;
    RO_TRY(ro_cluster_total(p->shard.cluster, size + 1, total, status));
    unpack(size, total, cost, out);
    return RO_OK;
}
