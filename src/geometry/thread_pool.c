#include "geometry/thread_pool.h"

#include "linalg/vector.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    CHUNK_FLOPS = 200000, /* some tens of microseconds, against a few to hand a chunk out */
    MOST_CHUNKS = 256,
    PARTIALS_SIZE = 1 << 17 /* doubles, unless the threads need more */
};

struct ro_thread_pool {
    size_t size;
    double *partials; /* sums of the chunks in one round */
    size_t partials_size;
    ro_workspace *members[];
};

size_t ro_grain(size_t flops)
{
    return CHUNK_FLOPS / (flops + 1) + 1;
}

/* Partial sums lie whole cache lines apart. */
static size_t padded(size_t width)
{
    return (width / RO_ARENA_ALIGNMENT + 1) * RO_ARENA_ALIGNMENT;
}

static ro_status equip(ro_thread_pool *pool, size_t scratch, size_t width)
{
    const size_t affordable = ro_min(PARTIALS_SIZE / padded(width), MOST_CHUNKS);
    pool->partials_size =
        (affordable > 4 * pool->size ? affordable : 4 * pool->size) * padded(width);
    pool->partials = ro_doubles(pool->partials_size);
    if (!pool->partials)
        return ro_no_memory();
    for (size_t i = 0; i < pool->size; i++) {
        RO_TRY(ro_workspace_create_sized(&pool->members[i], scratch, i));
        pool->members[i]->threads = 1;
    }
    return RO_OK;
}

ro_status ro_thread_pool_create(ro_thread_pool **pool, size_t threads, size_t scratch, size_t width)
{
    const size_t size = ro_min(threads, MOST_CHUNKS);
    *pool = calloc(1, sizeof **pool + size * sizeof(ro_workspace *));
    if (!*pool)
        return ro_no_memory();
    (*pool)->size = size;
    const ro_status status = equip(*pool, scratch, width);
    if (status != RO_OK) {
        ro_thread_pool_destroy(*pool);
        *pool = NULL;
    }
    return status;
}

void ro_thread_pool_destroy(ro_thread_pool *pool)
{
    if (!pool)
        return;
    for (size_t i = 0; i < pool->size; i++)
        ro_workspace_destroy(pool->members[i]);
    free(pool->partials);
    free(pool);
}

typedef struct {
    const ro_job *job;
    const ro_thread_pool *pool;
    size_t chunk_size;
    size_t first;          /* chunk of this round */
    _Atomic size_t failed; /* the first chunk that did */
    ro_status status;
    char message[RO_MESSAGE_SIZE]; /* a thread's message is its own, so it is carried over */
} shared_run;

static void run_chunk(shared_run *run, size_t chunk, double *sum, ro_workspace *w)
{
    const ro_job *job = run->job;
    const size_t begin = chunk * run->chunk_size;
    if (chunk > run->failed)
        return;
    RO_ARENA_FRAME(&w->arena);
    if (job->width)
        ro_vec_zero(job->width, sum);
    const ro_status status =
        job->fn(job->context, begin, ro_min(begin + run->chunk_size, job->count), sum, w);
    if (status == RO_OK)
        return;
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (chunk < run->failed) {
        run->failed = chunk;
        run->status = status;
        snprintf(run->message, sizeof run->message, "%s", ro_last_error());
    }
    pthread_mutex_unlock(&lock);
}

static double *partial(const shared_run *run, size_t k)
{
    return run->pool->partials + k * padded(run->job->width);
}

static void run_item(void *context, size_t k, size_t thread)
{
    shared_run *run = context;
    run_chunk(run, run->first + k, partial(run, k), run->pool->members[thread]);
}

/* Some chunks, each into its own partial sum, in any order; then those sums, in theirs. */
static void run_round(shared_run *run, size_t count, size_t threads)
{
    const ro_job *job = run->job;
    ro_parallel_for(count, threads, run_item, run);
    for (size_t k = 0; k < count && run->status == RO_OK; k++)
        ro_vec_add(job->width, 1, job->sum, 1, partial(run, k), job->sum);
}

ro_status ro_thread_pool_run(ro_thread_pool *pool, size_t threads, const ro_job *job)
{
    const size_t grains = (job->count + job->grain - 1) / job->grain;
    const size_t chunk_size = (grains / MOST_CHUNKS + 1) * job->grain;
    const size_t chunks = (job->count + chunk_size - 1) / chunk_size;
    shared_run run = {.job = job, .pool = pool, .chunk_size = chunk_size, .failed = SIZE_MAX};
    if (chunks <= 1) {
        run_chunk(&run, 0, job->sum, pool->members[0]);
        return run.status;
    }

    if (job->width)
        ro_vec_zero(job->width, job->sum);
    const size_t round = pool->partials_size / padded(job->width);
    for (; run.first < chunks && run.status == RO_OK; run.first += round)
        run_round(&run, ro_min(round, chunks - run.first), ro_min(threads, pool->size));
    return run.status == RO_OK ? RO_OK : ro_fail(run.status, "%s", run.message);
}
