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

/* In seconds. */
static const double most_savings = 0.03, pause_per_debt = 16, longest_pause = 1;
static _Thread_local double savings = 0.003, alone_until;

size_t ro_default_threads(void)
{
    return omp_in_parallel() ? 1 : (size_t)omp_get_max_threads();
}

/* Returns the time spent in the items. */
static double run_together(size_t count, int threads, ro_item_fn fn, void *context)
{
    double busy = 0;
#pragma omp parallel for schedule(dynamic) num_threads(threads) reduction(+ : busy)
    for (size_t item = 0; item < count; item++) {
        const double begun = omp_get_wtime();
        fn(context, item, (size_t)omp_get_thread_num());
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
    const double busy = run_together(count, (int)(threads < count ? threads : count), fn, context);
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
