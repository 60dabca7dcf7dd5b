#include "config.h"

#include "cli/parallel.h"

#include "cli/progress.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef _OPENMP
#include <omp.h>
#else
#define omp_get_max_threads() 1
#define omp_get_thread_num() 0
#define omp_set_num_threads(count) (void)(count)
#endif

#ifdef HAVE_OPENBLAS_SET_NUM_THREADS
void openblas_set_num_threads(int count);
#endif

void threads_start(size_t count)
{
    const int ours = count ? (int)count : omp_get_max_threads();
#ifdef HAVE_OPENBLAS_SET_NUM_THREADS
    openblas_set_num_threads(1); /* which in its OpenMP build sets OpenMP's count too */
#endif
    omp_set_num_threads(ours);
    if (count == 0)
        return;
    /* GraphicsMagick sets the number again when it starts: to this variable, or to the cores. */
    char text[24];
    snprintf(text, sizeof text, "%zu", count);
    setenv("OMP_NUM_THREADS", text, 1);
}

size_t threads_count(void)
{
    return (size_t)omp_get_max_threads();
}

size_t thread_number(void)
{
    return (size_t)omp_get_thread_num();
}

/* Under this many seconds of work, starting threads costs more than they save. */
static const double WORTH_THREADS = 0.005;
enum { RUNS = 256 }; /* threads take the indices in at most so many runs */

typedef struct {
    size_t count;
    task_fn task;
    void *context;
    bool shows_progress;
    atomic_size_t next, failed; /* `failed` is `count` until a task fails */
    ro_status status;           /* of that task */
    char message[RO_TEXT_SIZE];
} loop;

static void keep_failure(loop *l, size_t index, ro_status status)
{
#ifdef _OPENMP
#pragma omp critical(keep_failure)
#endif
    if (index < atomic_load(&l->failed)) {
        atomic_store(&l->failed, index);
        l->status = status;
        snprintf(l->message, sizeof l->message, "%s", ro_last_error());
    }
}

/* Does the next run of tasks. Returns whether there was one. */
static bool work(loop *l)
{
    const size_t length = l->count / RUNS + 1, first = atomic_fetch_add(&l->next, length);
    for (size_t i = first; i < first + length && i < atomic_load(&l->failed); i++) {
        const ro_status status = l->task(i, l->context);
        if (status != RO_OK)
            keep_failure(l, i, status);
    }
    if (l->shows_progress)
        progress_update((double)first / (double)l->count, "%zu of %zu", first, l->count);
    return first < atomic_load(&l->failed);
}

static ro_status finish_on_threads(loop *l)
{
#ifdef _OPENMP
#pragma omp parallel if (atomic_load(&l->next) < atomic_load(&l->failed))
#endif
    while (work(l))
        continue;
    return l->status == RO_OK ? RO_OK : FAIL(l->status, "%s", l->message);
}

ro_status parallel_for(size_t count, task_fn task, void *context)
{
    return finish_on_threads(&(loop){count, task, context, false, 0, count, RO_OK, ""});
}

ro_status for_each_sample(const char *label, size_t count, task_fn task, void *context)
{
    loop l = {count, task, context, true, 0, count, RO_OK, ""};
    progress_begin(label);
    const double began = clock_seconds();
    while (clock_seconds() - began < WORTH_THREADS && work(&l))
        continue;
    const ro_status status = finish_on_threads(&l);
    progress_erase();
    return status;
}
