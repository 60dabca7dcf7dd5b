/* Large operations in pieces, on threads. OpenMP's pool and OpenBLAS's fight when they take turns,
 * so OpenMP's serves only stretches in which no code of the user's calls BLAS: the ready-made
 * problems. Elsewhere OpenBLAS's does. */
#ifndef RO_BASE_SPLIT_H
#define RO_BASE_SPLIT_H

#include "base/arena.h"
#include "base/parallel.h"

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

/* The most threads of ours that the stretch in force allows. */
size_t ro_split_threads(void);

/* Does the part of some work from one share of it to another, both from 0 to 1. */
typedef void (*ro_piece_fn)(const void *context, double from, double to);

enum {
    RO_SPLIT_FLOPS = 2000000, /* less work is never split */
    RO_FLOPS_AN_ENTRY = 32    /* what a product does while an entry comes from a far cache */
};

/* Does all of the work, in as many pieces as are allowed and worth their while. The first uses
 * only OpenMP's threads; the second, for work that calls no BLAS, uses either pool. */
void ro_split(size_t flops, ro_piece_fn fn, const void *context);
void ro_split_anywhere(size_t flops, ro_piece_fn fn, const void *context);

/* The item at which a share of `count` items ends: a multiple of 8, or the last. */
static inline size_t ro_share(double share, size_t count)
{
    return share >= 1 ? count : ro_min((size_t)(share * (double)count + 4) / 8 * 8, count);
}

#endif
