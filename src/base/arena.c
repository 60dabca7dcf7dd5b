#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>

/* The header of a heap block; the doubles follow, one alignment further on. */
struct ro_spill {
    ro_spill *previous;
    size_t start;
};

double *ro_doubles(size_t count)
{
    const size_t line = RO_ARENA_ALIGNMENT * sizeof(double), lines = count / RO_ARENA_ALIGNMENT + 1;
    return lines > PTRDIFF_MAX / line ? NULL : aligned_alloc(line, lines * line);
}

bool ro_arena_init(ro_arena *a, size_t size)
{
    *a = (ro_arena){.base = ro_doubles(size), .size = size};
    return a->base != NULL;
}

void ro_arena_free(ro_arena *a)
{
    ro_arena_release(a, 0);
    free(a->base);
}

double *ro_arena_spill(ro_arena *a, size_t start, size_t count)
{
    if (a->used - a->size > a->most_spilled)
        a->most_spilled = a->used - a->size;
    double *block = ro_doubles(RO_ARENA_ALIGNMENT + count);
    if (!block)
        return NULL;
    ro_spill *spill = (ro_spill *)block;
    *spill = (ro_spill){a->spills, start};
    a->spills = spill;
    return block + RO_ARENA_ALIGNMENT;
}

void ro_arena_unspill(ro_arena *a)
{
    while (a->spills && a->spills->start >= a->used) {
        ro_spill *top = a->spills;
        a->spills = top->previous;
        free(top);
    }
}
