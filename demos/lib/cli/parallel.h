/* The programs' threads, and their one parallel loop. There is one level of parallelism: OpenMP's
 * threads share the samples, and the BLAS runs on whichever thread calls it. */
#ifndef DEMOS_CLI_PARALLEL_H
#define DEMOS_CLI_PARALLEL_H

#include "cli/report.h"

/* Holds this process's OpenBLAS to one thread, and sets the number of ours; 0 leaves that to
 * OpenMP. A program calls it once, before any work. */
void threads_start(size_t count);
size_t threads_count(void);

/* The calling thread's number within a loop, below threads_count(). */
size_t thread_number(void);

typedef ro_status (*task_fn)(size_t index, void *context);

/* Calls `task` on each index below `count`, in any order. A task starts no threads of its own.
 * Returns the failure of the lowest index that has one, with its message. */
ro_status parallel_for(size_t count, task_fn task, void *context);

/* The same under a progress bar, for a pass over the input: one that proves short starts no
 * threads. */
ro_status for_each_sample(const char *label, size_t count, task_fn task, void *context);

#endif
