/* The loops are short, often 50 microseconds, and alternate with the caller's own code. OpenMP's
 * threads suit neither: they spin for milliseconds, against the threads of the caller's BLAS, and a
 * region ends only when every one of them has arrived, which on a busy machine takes as long.
 * So a loop is offered to workers that soon sleep, and nobody waits for one that has not come. */
#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#ifdef _OPENMP
#include <omp.h>
#else
#define omp_get_max_threads() 1
#define omp_set_num_threads(count) ((void)(count))
#define omp_get_level() 0
#define omp_in_parallel() 0
#endif

enum { MOST_THREADS = 256, STACK_BYTES = 8 << 20 };
static const double seconds_awake = 2e-4; /* a few times what waking a thread costs */

enum { IDLE = 1, OFFERED = 2, WORKING = 4, DISMISSED = 8 };

/* A thread's place in the loop. Seat 0 is the caller's. */
typedef struct {
    _Alignas(64) atomic_size_t next; /* of its run of the items, in a cache line of its own */
    size_t end;
    atomic_int state;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t thread;
} seat;

/* One loop at a time has the workers. A caller that finds them taken does its items itself. */
static atomic_flag taken = ATOMIC_FLAG_INIT;
static seat seats[MOST_THREADS];
static size_t workers;
static struct {
    size_t threads;
    ro_item_fn fn;
    void *context;
} loop;

static bool forked;
static _Thread_local ro_thread_scope scope;

size_t ro_default_threads(void)
{
    return forked || omp_in_parallel() ? 1 : (size_t)omp_get_max_threads();
}

bool ro_works_alone(void)
{
    return scope.alone || forked || omp_get_level() > 0;
}

ro_thread_scope ro_thread_scope_enter(ro_thread_scope inner)
{
    const ro_thread_scope outer = scope;
    scope = inner;
    return outer;
}

void ro_thread_scope_leave(const ro_thread_scope *outer)
{
    scope = *outer;
}

/* This setting of OpenMP's belongs to the calling thread alone. */
int ro_openmp_hold(bool hold)
{
    const int threads = hold ? omp_get_max_threads() : 1;
    if (threads > 1)
        omp_set_num_threads(1);
    return threads;
}

void ro_openmp_release(const int *held)
{
    if (*held > 1)
        omp_set_num_threads(*held);
}

static void post(seat *s, int state)
{
    pthread_mutex_lock(&s->lock);
    s->state = state;
    pthread_mutex_unlock(&s->lock);
    pthread_cond_broadcast(&s->changed);
}

static bool change(seat *s, int from, int to)
{
    return atomic_compare_exchange_strong(&s->state, &from, to);
}

/* Until the seat is in one of the states. An idle worker gives way to any thread with work. */
static void await(seat *s, int states, bool give_way)
{
    for (const double end = ro_clock() + seconds_awake; ro_clock() < end;) {
        if (s->state & states)
            return;
        if (give_way)
            sched_yield();
    }
    pthread_mutex_lock(&s->lock);
    while (!(s->state & states))
        pthread_cond_wait(&s->changed, &s->lock);
    pthread_mutex_unlock(&s->lock);
}

/* A thread begins with its own run, whose data the last loop may have left in its cache, and then
 * helps the others. */
static void work(size_t thread)
{
    RO_FOREIGN_CALL();
    for (size_t i = 0; i < loop.threads; i++) {
        seat *owner = &seats[(thread + i) % loop.threads];
        for (size_t item; (item = atomic_fetch_add(&owner->next, 1)) < owner->end;)
            loop.fn(loop.context, item, thread);
    }
}

static void *serve(void *place)
{
    seat *s = place;
    scope.alone = true;
    while (s->state != DISMISSED) {
        await(s, OFFERED | DISMISSED, true);
        if (change(s, OFFERED, WORKING)) {
            work((size_t)(s - seats));
            post(s, IDLE);
        }
    }
    return NULL;
}

static bool start_worker(seat *s)
{
    *s = (seat){
        .state = IDLE, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    const bool started = pthread_create(&s->thread, &attributes, serve, s) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

static void share_out(size_t count, size_t threads, ro_item_fn fn, void *context)
{
    while (workers + 1 < threads && start_worker(&seats[workers + 1]))
        workers++;
    loop.threads = threads = ro_min(threads, workers + 1);
    loop.fn = fn;
    loop.context = context;
    for (size_t i = 0; i < threads; i++) {
        seats[i].next = count * i / threads;
        seats[i].end = count * (i + 1) / threads;
    }
    for (size_t i = 1; i < threads; i++)
        post(&seats[i], OFFERED);
    work(0);
    for (size_t i = 1; i < threads; i++)
        if (!change(&seats[i], OFFERED, IDLE))
            await(&seats[i], IDLE, false);
}

void ro_parallel_for(size_t count, size_t threads, ro_item_fn fn, void *context)
{
    RO_THREAD_LIMIT(1);
    scope.alone = true;
    threads = ro_min(ro_min(threads, count), MOST_THREADS);
    if (threads > 1 && !forked && !omp_in_parallel() && !atomic_flag_test_and_set(&taken)) {
        share_out(count, threads, fn, context);
        atomic_flag_clear(&taken);
    } else {
        for (size_t item = 0; item < count; item++)
            fn(context, item, 0);
    }
}

size_t ro_split_threads(void)
{
    return ro_works_alone() ? 1 : scope.limit ? scope.limit : ro_default_threads();
}

typedef struct {
    ro_piece_fn fn;
    const void *context;
    size_t count;
} pieces;

static void run_piece(void *context, size_t piece, size_t thread)
{
    (void)thread;
    const pieces *p = context;
    p->fn(p->context, (double)piece / (double)p->count, (double)(piece + 1) / (double)p->count);
}

void ro_split(size_t flops, ro_piece_fn fn, const void *context)
{
    pieces p = {fn, context, ro_max(ro_min(flops / (RO_SPLIT_FLOPS / 2), ro_split_threads()), 1)};
    ro_parallel_for(p.count, p.count, run_piece, &p);
}

static void note_fork(void)
{
    forked = true;
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    pthread_atfork(NULL, NULL, note_fork);
}

/* Before their code is unloaded. */
__attribute__((destructor)) static void dismiss_workers(void)
{
    if (forked || atomic_flag_test_and_set(&taken))
        return;
    for (; workers > 0; workers--) {
        post(&seats[workers], DISMISSED);
        pthread_join(seats[workers].thread, NULL);
    }
}
