/* Large operations in pieces, on OpenMP's threads. That beats OpenBLAS's own threading on the
 * shapes that we have, but the two pools fight when they take turns. So it is switched on only
 * for stretches in which no code of the user's calls BLAS: the ready-made problems. */
#ifndef RO_LINALG_SPLIT_H
#define RO_LINALG_SPLIT_H

#include "linalg/parallel.h"

#include <stdbool.h>

typedef struct {
    size_t blas_limit, earlier;
} ro_threading;

/* At most `threads` threads, or the default for 0: ours if `split`, and else OpenBLAS's. */
ro_threading ro_threading_begin(size_t threads, bool split);
void ro_threading_end(const ro_threading *threading);

/* The same until the enclosing block ends. */
#define RO_THREADING(threads, split)                                                               \
    const ro_threading threading_ __attribute__((cleanup(ro_threading_end), unused)) =             \
        ro_threading_begin(threads, split)

/* Does the part of some work from one share of it to another, both from 0 to 1. */
typedef void (*ro_piece_fn)(const void *context, double from, double to);

/* Does all of the work, in as many pieces as are allowed and worth their while. */
void ro_split(size_t flops, ro_piece_fn fn, const void *context);

/* The item at which a share of `count` items ends: a multiple of 4, or the last. */
static inline size_t ro_share(double share, size_t count)
{
    return share >= 1 ? count : (size_t)(share * (double)count) / 4 * 4;
}

#endif
