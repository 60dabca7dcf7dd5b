#include "cli/parallel.h"

#include "cli/progress.h"

#include <stdatomic.h>
#include <stdio.h>

/* Under this many seconds of work, starting threads costs more than they save. */
static const double WORTH_THREADS = 0.005;
enum { RUNS = 256 };

typedef struct {
    size_t count, run_length;
    sample_fn fn;
    void *data;
    atomic_size_t next, failed;
    ro_status status; /* of that sample */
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

/* Does the next run of samples. Returns whether there was one. */
static bool work(loop *l)
{
    const size_t first = atomic_fetch_add(&l->next, l->run_length);
    for (size_t i = first; i < first + l->run_length && i < atomic_load(&l->failed); i++) {
        const ro_status status = l->fn(i, l->data);
        if (status != RO_OK)
            keep_failure(l, i, status);
    }
    progress_update((double)first / (double)l->count, "%zu of %zu", first, l->count);
    return first < atomic_load(&l->failed);
}

ro_status for_each_sample(const char *label, size_t count, sample_fn fn, void *data)
{
    loop l = {count, count / RUNS + 1, fn, data, 0, count, RO_OK, ""};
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
    return l.status == RO_OK ? RO_OK : FAIL(l.status, "%s", l.message);
}
