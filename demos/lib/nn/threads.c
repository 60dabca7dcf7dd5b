#include "nn/threads.h"

#include "cli/memory.h"

#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

void openblas_set_num_threads(int count);
void *blas_memory_alloc(int position);
void blas_memory_free(void *buffer); /* which keeps it for the next call */

void threads_start(size_t count)
{
    openblas_set_num_threads(1);
    if (count == 0)
        return;
    omp_set_num_threads((int)count);
    /* GraphicsMagick sets the number again when it starts: to this variable, or to the cores. */
    char text[24];
    snprintf(text, sizeof text, "%zu", count);
    setenv("OMP_NUM_THREADS", text, 1);
}

size_t threads_count(void)
{
    return (size_t)omp_get_max_threads();
}

ro_status threads_claim_buffers(void)
{
    enum { MOST = 64 };
    void *buffers[MOST];
    const size_t wanted = address_space_is_limited() ? size_min(threads_count(), MOST) : 0;
    size_t count = 0;
    ro_status status = RO_OK;
    while (count < wanted && (status = check_room_for_blas()) == RO_OK)
        buffers[count++] = blas_memory_alloc(0);
    while (count)
        blas_memory_free(buffers[--count]);
    return status;
}

size_t thread_number(void)
{
    return (size_t)omp_get_thread_num();
}

ro_status parallel_for(size_t count, task_fn task, void *context)
{
    atomic_size_t next = 0;
    atomic_bool failed = false;
    ro_status failure = RO_OK;
    char message[RO_TEXT_SIZE];
#pragma omp parallel
    for (size_t index = next++; index < count && !failed; index = next++) {
        const ro_status status = task(context, index);
        if (status != RO_OK && !atomic_exchange(&failed, true)) {
            failure = status;
            snprintf(message, sizeof message, "%s", ro_last_error());
        }
    }
    return failure == RO_OK ? RO_OK : FAIL(failure, "%s", message);
}
