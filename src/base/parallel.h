/* The library's one parallel loop, and its clock. */
#ifndef RO_BASE_PARALLEL_H
#define RO_BASE_PARALLEL_H

#include <stddef.h>

/* Monotonic seconds. */
double ro_clock(void);

/* OpenMP's setting, or 1 inside a parallel region. */
size_t ro_default_threads(void);

/* `thread` is below the number asked for, and no two calls at one time have the same. */
typedef void (*ro_item_fn)(void *context, size_t item, size_t thread);

/* Calls fn on each of `count` items of about equal work, on at most `threads` of OpenMP's. */
void ro_parallel_for(size_t count, size_t threads, ro_item_fn fn, void *context);

/* The same with a thread for each item, where fn calls no BLAS. It takes OpenMP's threads if a loop
 * has just needed them, and else OpenBLAS's, which the user's code is more likely to keep awake. */
void ro_parallel_anywhere(size_t count, ro_item_fn fn, void *context);

#endif
