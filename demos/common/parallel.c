#include "common/parallel.h"

#include "common/progress.h"

#include <stdatomic.h>

/* Under this many seconds of work, starting threads costs more than they save. */
static const double WORTH_THREADS = 0.005;
enum { RUNS = 256 };

typedef struct {
    size_t count, run_length;
    sample_fn fn;
    void *data;
    atomic_size_t next, failed;
} loop;

/* Does the next run of samples. Returns whether there was one. */
static bool work(loop *l)
{
    const size_t first = atomic_fetch_add(&l->next, l->run_length);
    size_t failed = atomic_load(&l->failed);
    for (size_t i = first; i < first + l->run_length && i < failed; i++)
        if (l->fn(i, l->data) != RO_OK)
            while (i < failed && !atomic_compare_exchange_weak(&l->failed, &failed, i))
                continue;
    progress_update((double)first / (double)l->count, "%zu of %zu", first, l->count);
    return first < failed;
}

ro_status for_each_sample(const char *label, size_t count, sample_fn fn, void *data)
{
    loop l = {count, count / RUNS + 1, fn, data, 0, count};
    progress_begin(label);
    const double began = clock_seconds();
    bool more = true;
    while (more && clock_seconds() - began < WORTH_THREADS)
        more = work(&l);
#ifdef _OPENMP
#pragma omp parallel if (more)
#endif
    while (work(&l))
        continue;
    progress_erase();
    /* The message belongs to the thread that failed, so this one makes it again. */
    const size_t failed = atomic_load(&l.failed);
    if (failed == count)
        return RO_OK;
    const ro_status status = fn(failed, data);
    return status != RO_OK ? status
                           : FAIL(RO_IO_ERROR, "sample %zu failed, though not twice", failed);
}
