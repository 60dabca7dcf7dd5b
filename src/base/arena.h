/* Scratch memory as a stack: take what you need, and go back to a mark to free it. */
#ifndef RO_BASE_ARENA_H
#define RO_BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

static inline size_t ro_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t ro_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

typedef struct ro_spill ro_spill;

typedef struct {
    double *base;
    size_t size;
    size_t used;
    ro_spill *spills; /* heap blocks for what did not fit, so that a size too small is only slow */
    size_t most_spilled; /* the most by which `used` has passed `size` */
} ro_arena;

enum { RO_ARENA_ALIGNMENT = 8 }; /* in doubles: a cache line, and any vector */

/* Uninitialized doubles, aligned like an arena's. NULL if there is no memory. Free with free. */
double *ro_doubles(size_t count);

bool ro_arena_init(ro_arena *a, size_t size);
void ro_arena_free(ro_arena *a);

double *ro_arena_spill(ro_arena *a, size_t start, size_t count);
void ro_arena_unspill(ro_arena *a);

static inline double *ro_arena_take(ro_arena *a, size_t count)
{
    const size_t start = a->used;
    a->used += (count + RO_ARENA_ALIGNMENT - 1) / RO_ARENA_ALIGNMENT * RO_ARENA_ALIGNMENT;
    return a->used <= a->size ? a->base + start : ro_arena_spill(a, start, count);
}

/* `mark` is an earlier value of a->used. */
static inline void ro_arena_release(ro_arena *a, size_t mark)
{
    a->used = mark;
    if (a->spills)
        ro_arena_unspill(a);
}

typedef struct {
    ro_arena *arena;
    size_t mark;
} ro_arena_frame;

static inline void ro_arena_leave(const ro_arena_frame *frame)
{
    ro_arena_release(frame->arena, frame->mark);
}

/* Whatever is taken after this line is released when the enclosing block ends, by any path. */
#define RO_ARENA_FRAME(a)                                                                          \
    const ro_arena_frame frame_ __attribute__((cleanup(ro_arena_leave), unused)) = {(a), (a)->used}

#endif
