/* On a busy machine a thread that has lost its core keeps the others waiting for milliseconds, and
 * short loops run a hundred times slower than on one thread. So each caller keeps an account of
 * the time that threads have saved it, and works alone for a while when that is overdrawn. The
 * items are the same either way, and so are the results. */
#include "linalg/parallel.h"

static void run_alone(size_t count, ro_item_fn fn, void *context)
{
    for (size_t item = 0; item < count; item++)
        fn(context, item, 0);
}

#ifdef _OPENMP
#include <math.h>
#include <omp.h>
#include <stdatomic.h>

/* In seconds. */
static const double most_savings = 0.03, pause_per_debt = 16, longest_pause = 1;
static _Thread_local double savings = 0.003, alone_until;

size_t ro_default_threads(void)
{
    return omp_in_parallel() ? 1 : (size_t)omp_get_max_threads();
}

enum { MOST_QUEUES = 64 };

typedef struct {
    _Alignas(64) atomic_size_t next; /* in a cache line of its own */
    size_t end;
} queue;

/* A thread begins with its own run of the items, whose data the last loop may have left in its
 * cache, and then helps the others. Returns the time spent in the items. */
static double run_together(size_t count, size_t threads, ro_item_fn fn, void *context)
{
    queue queues[MOST_QUEUES];
    const size_t runs = threads < MOST_QUEUES ? threads : MOST_QUEUES;
    for (size_t i = 0; i < runs; i++) {
        atomic_init(&queues[i].next, count * i / runs);
        queues[i].end = count * (i + 1) / runs;
    }
    double busy = 0;
#pragma omp parallel num_threads((int)threads) reduction(+ : busy)
    {
        const size_t thread = (size_t)omp_get_thread_num();
        const double begun = omp_get_wtime();
        for (size_t i = 0; i < runs; i++) {
            queue *q = &queues[(thread + i) % runs];
            for (size_t item; (item = atomic_fetch_add(&q->next, 1)) < q->end;)
                fn(context, item, thread);
        }
        busy += omp_get_wtime() - begun;
    }
    return busy;
}

void ro_parallel_for(size_t count, size_t threads, ro_item_fn fn, void *context)
{
    const double begun =
        count > 1 && threads > 1 && !omp_in_parallel() ? omp_get_wtime() : -INFINITY;
    if (begun < alone_until) {
        run_alone(count, fn, context);
        return;
    }
    const double busy = run_together(count, threads < count ? threads : count, fn, context);
    const double ended = omp_get_wtime();
    savings = fmin(savings + busy - (ended - begun), most_savings);
    if (savings < 0) {
        alone_until = ended + fmin(-savings * pause_per_debt, longest_pause);
        savings = 0;
    }
}

#else

size_t ro_default_threads(void)
{
    return 1;
}

void ro_parallel_for(size_t count, size_t threads, ro_item_fn fn, void *context)
{
    (void)threads;
    run_alone(count, fn, context);
}

#endif
