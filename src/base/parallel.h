/* The library's one parallel loop. OpenMP's settings say how many threads it may take; the BLAS
 * keeps its own threads, and its own count. */
#ifndef RO_BASE_PARALLEL_H
#define RO_BASE_PARALLEL_H

#include "base/arena.h"
#include "base/clock.h"

/* OpenMP's setting; but 1 inside a parallel region, and in a child of fork. */
size_t ro_default_threads(void);

/* `thread` is below the number asked for, and no two calls at one time have the same. */
typedef void (*ro_item_fn)(void *context, size_t item, size_t thread);

/* Calls fn on each of `count` items, on at most `threads` threads. Each item works alone, even on
 * one thread, so that its bits do not depend on their number. */
void ro_parallel_for(size_t count, size_t threads, ro_item_fn fn, void *context);

/* Whether this thread should start no others, the BLAS's included, and so keep to our kernels:
 * in an item, in a parallel region of the caller's, and in a child of fork. */
bool ro_works_alone(void);

/* ---- One large operation, in pieces */

/* Does the part of some work from one share of it to another, both from 0 to 1. */
typedef void (*ro_piece_fn)(const void *context, double from, double to);

enum {
    RO_SPLIT_FLOPS = 2000000, /* less work is never split */
    RO_FLOPS_AN_ENTRY = 32    /* what a product does while an entry comes from a far cache */
};

/* Does all of the work, in as many pieces as are worth their while, up to ro_split_threads. */
void ro_split(size_t flops, ro_piece_fn fn, const void *context);
size_t ro_split_threads(void);

/* The item at which a share of `count` items ends: a multiple of 8, or the last. */
static inline size_t ro_share(double share, size_t count)
{
    return share >= 1 ? count : ro_min((size_t)(share * (double)count + 4) / 8 * 8, count);
}

/* ---- Scopes. Each lasts until the enclosing block ends, and concerns this thread only. */

typedef struct {
    size_t limit;
    bool alone;
} ro_thread_scope;

ro_thread_scope ro_thread_scope_enter(ro_thread_scope inner);
void ro_thread_scope_leave(const ro_thread_scope *outer);

/* ro_split takes at most `threads`, or the default for 0. Nothing is inherited, so a solve that was
 * left by longjmp does not bind the next. */
#define RO_THREAD_LIMIT(threads)                                                                   \
    const ro_thread_scope outer_scope_ __attribute__((cleanup(ro_thread_scope_leave), unused)) =   \
        ro_thread_scope_enter((ro_thread_scope){(threads), false})

int ro_openmp_hold(bool hold);
void ro_openmp_release(const int *held);

/* Goes before a call of the BLAS or LAPACK. One that is built on OpenMP then runs on this thread
 * if it works alone. In a child of fork it would wait for ever for the parent's threads. */
#define RO_FOREIGN_CALL()                                                                          \
    const int held_ __attribute__((cleanup(ro_openmp_release), unused)) =                          \
        ro_openmp_hold(ro_works_alone())

#endif
