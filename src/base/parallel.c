/* On a busy machine a thread that has lost its core keeps the others waiting for milliseconds, and
 * short loops run a hundred times slower than on one thread. So each caller keeps an account of
 * the time that each pool has saved it, and works alone for a while when that is overdrawn. The
 * items are the same either way, and so are the results. */
#include "base/parallel.h"

#include "linalg/blas.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

#ifdef _OPENMP
#include <omp.h>
#endif

enum { MOST_THREADS = 256 };

/* In seconds. */
static const double most_savings = 0.03, pause_per_debt = 16, longest_pause = 1;
static const double openmp_spins_for = 0.02;

typedef struct {
    double savings, alone_until;
} account;

static _Thread_local account openmp = {0.003, 0}, blas = {0.003, 0};
static _Thread_local double openmp_needed_at = -INFINITY;

/* OpenMP's threads do not survive a fork, and a child that called on them would wait for ever. */
static void leave_openmp(void)
{
    if (openmp_needed_at > -INFINITY)
        openmp.alone_until = INFINITY;
    openmp_needed_at = -INFINITY;
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    pthread_atfork(NULL, NULL, leave_openmp);
}

double ro_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

size_t ro_default_threads(void)
{
#ifdef _OPENMP
    return omp_in_parallel() ? 1 : (size_t)omp_get_max_threads();
#else
    return 1;
#endif
}

typedef struct {
    size_t count, threads;
    ro_item_fn fn;
    void *context;
} loop;

/* A thread, and its run of the items. */
typedef struct {
    _Alignas(64) atomic_size_t next; /* in a cache line of its own */
    size_t end, thread;
    const loop *loop;
    double busy;
} worker;

/* A thread begins with its own run, whose data the last loop may have left in its cache, and then
 * helps the others. */
static void work(void *record)
{
    worker *self = record, *all = self - self->thread;
    const loop l = *self->loop;
    const double begun = ro_clock();
    for (size_t i = 0; i < l.threads; i++) {
        worker *owner = &all[(self->thread + i) % l.threads];
        for (size_t item; (item = atomic_fetch_add(&owner->next, 1)) < owner->end;)
            l.fn(l.context, item, self->thread);
    }
    self->busy = ro_clock() - begun;
}

static void work_on_openmp(size_t threads, worker *workers)
{
#ifdef _OPENMP
#pragma omp parallel num_threads((int)threads)
    work(&workers[omp_get_thread_num()]);
#else
    (void)threads;
    work(workers);
#endif
}

static void run(const loop *l, account *pool)
{
    const double begun = l->threads > 1 ? ro_clock() : -INFINITY;
    if (begun < pool->alone_until) {
        for (size_t item = 0; item < l->count; item++)
            l->fn(l->context, item, 0);
        return;
    }
    worker workers[MOST_THREADS];
    for (size_t i = 0; i < l->threads; i++)
        workers[i] = (worker){l->count * i / l->threads, l->count * (i + 1) / l->threads, i, l, 0};
    if (pool == &openmp || !ro_blas_run(l->threads, work, workers, sizeof *workers))
        work_on_openmp(l->threads, workers);

    const double ended = ro_clock();
    double saved = begun - ended;
    for (size_t i = 0; i < l->threads; i++)
        saved += workers[i].busy;
    pool->savings = fmin(pool->savings + saved, most_savings);
    if (pool->savings < 0)
        *pool = (account){0, ended + fmin(-pool->savings * pause_per_debt, longest_pause)};
}

static loop loop_of(size_t count, size_t threads, ro_item_fn fn, void *context)
{
#ifdef _OPENMP
    threads = omp_in_parallel() ? 1 : threads;
#endif
    return (loop){count, ro_min(ro_min(threads, count), MOST_THREADS), fn, context};
}

void ro_parallel_for(size_t count, size_t threads, ro_item_fn fn, void *context)
{
    const loop l = loop_of(count, threads, fn, context);
    run(&l, &openmp);
    if (l.threads > 1 && openmp.alone_until < INFINITY)
        openmp_needed_at = ro_clock();
}

void ro_parallel_anywhere(size_t count, ro_item_fn fn, void *context)
{
    const loop l = loop_of(count, count, fn, context);
    run(&l, ro_clock() < openmp_needed_at + openmp_spins_for ? &openmp : &blas);
}
