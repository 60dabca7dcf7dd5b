/* The library's one parallel loop. */
#ifndef RO_LINALG_PARALLEL_H
#define RO_LINALG_PARALLEL_H

#include <stddef.h>

/* OpenMP's setting, or 1 inside a parallel region. */
size_t ro_default_threads(void);

/* `thread` is below the number asked for, and no two calls at one time have the same. */
typedef void (*ro_item_fn)(void *context, size_t item, size_t thread);

/* Calls fn on each of `count` items of about equal work, on at most `threads` threads. */
void ro_parallel_for(size_t count, size_t threads, ro_item_fn fn, void *context);

#endif
