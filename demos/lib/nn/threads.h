/* One level of parallelism: OpenMP threads over samples, with BLAS and oneDNN on one thread each.
 */
#ifndef DEMOS_NN_THREADS_H
#define DEMOS_NN_THREADS_H

#include "cli/report.h"

/* Sets the number of threads; 0 leaves it to OpenMP. Call it before any work. */
void threads_start(size_t count);
size_t threads_count(void);

/* Under `ulimit -v`, has OpenBLAS map each thread's buffer now. Later, with no room left, it would
 * wait for ever. */
ro_status threads_claim_buffers(void);

/* The calling thread's number within parallel_for, below threads_count(). */
size_t thread_number(void);

typedef ro_status (*task_fn)(void *context, size_t index);

/* Runs the tasks 0 to count - 1, in any order. A task starts no threads of its own. After a failure
 * no more tasks begin, and the caller gets its status and its message. */
ro_status parallel_for(size_t count, task_fn task, void *context);

#endif
