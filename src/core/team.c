#include "core/team.h"

#include "linalg/blas.h"
#include "linalg/openmp.h"
#include "linalg/vector.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    CHUNK_FLOPS = 200000, /* some tens of microseconds, against a few to hand a chunk out */
    MOST_CHUNKS = 256
};

struct ro_team {
    size_t size;
    ro_workspace *members[];
};

size_t ro_grain(size_t flops)
{
    return CHUNK_FLOPS / (flops + 1) + 1;
}

static size_t at_most(size_t a, size_t b)
{
    return a < b ? a : b;
}

ro_status ro_team_create(ro_team **team, size_t threads, size_t scratch, size_t width)
{
    const size_t size = at_most(threads, MOST_CHUNKS);
    *team = calloc(1, sizeof **team + size * sizeof(ro_workspace *));
    if (!*team)
        return ro_no_memory();
    (*team)->size = size;
    for (size_t i = 0; i < size; i++) {
        ro_workspace **member = &(*team)->members[i];
        if (ro_workspace_create_sized(member, scratch + width + RO_ARENA_ALIGNMENT, i) != RO_OK) {
            ro_team_destroy(*team);
            *team = NULL;
            return RO_NO_MEMORY;
        }
        (*member)->threads = 1;
    }
    return RO_OK;
}

void ro_team_destroy(ro_team *team)
{
    for (size_t i = 0; team && i < team->size; i++)
        ro_workspace_destroy(team->members[i]);
    free(team);
}

typedef struct {
    const ro_job *job;
    size_t chunk_size;
    _Atomic(ro_status) status;
    char message[RO_MESSAGE_SIZE]; /* a thread's message is its own, so it is carried over */
} shared_run;

static ro_status run_chunk(const shared_run *run, size_t chunk, double *sum, ro_workspace *w)
{
    const ro_job *job = run->job;
    const size_t begin = chunk * run->chunk_size;
    if (job->width)
        ro_vec_zero(job->width, sum);
    if (run->status != RO_OK)
        return RO_OK;
    RO_ARENA_FRAME(&w->arena);
    return job->fn(job->context, begin, at_most(begin + run->chunk_size, job->count), sum, w);
}

/* Called for the chunks in their order. */
static void merge_chunk(shared_run *run, ro_status status, const double *partial)
{
    const ro_job *job = run->job;
    if (status != RO_OK && run->status == RO_OK) {
        snprintf(run->message, sizeof run->message, "%s", ro_last_error());
        run->status = status;
    }
    ro_vec_add(job->width, 1, job->sum, 1, partial, job->sum);
}

/* One thread's share of the chunks. */
static void work(shared_run *run, size_t chunks, ro_workspace *w, bool alone)
{
    RO_ARENA_FRAME(&w->arena);
    double *partial = ro_scratch(w, run->job->width);
    if (alone) {
        for (size_t chunk = 0; chunk < chunks; chunk++)
            merge_chunk(run, run_chunk(run, chunk, partial, w), partial);
        return;
    }
    OMP(omp for ordered schedule(dynamic) nowait)
    for (size_t chunk = 0; chunk < chunks; chunk++) {
        const ro_status status = run_chunk(run, chunk, partial, w);
        OMP(omp ordered)
        merge_chunk(run, status, partial);
    }
}

ro_status ro_team_run(ro_team *team, size_t threads, const ro_job *job)
{
    const size_t grains = (job->count + job->grain - 1) / job->grain;
    shared_run run = {.job = job, .chunk_size = (grains / MOST_CHUNKS + 1) * job->grain};
    const size_t chunks = (job->count + run.chunk_size - 1) / run.chunk_size;
    if (chunks <= 1)
        return run_chunk(&run, 0, job->sum, team->members[0]);

    RO_BLAS_LIMIT(1);
    if (job->width)
        ro_vec_zero(job->width, job->sum);
    const int used = (int)at_most(at_most(threads, team->size), chunks);
    if (used == 1) {
        work(&run, chunks, team->members[0], true);
    } else {
        OMP(omp parallel num_threads(used))
        work(&run, chunks, team->members[omp_get_thread_num()], false);
    }
    return run.status == RO_OK ? RO_OK : ro_fail(run.status, "%s", run.message);
}
