/* The kernel add_rough_hessian: two packs at a time, as floats. */
#ifndef RO_KERNELS_ROUGH_H
#define RO_KERNELS_ROUGH_H

#define FLOAT_ENTRIES
#include "linalg/kernels/kernels.h"
#include "linalg/kernels/wide_product.h"

#include "linalg/kernels/weigh.h"

typedef float half_part __attribute__((vector_size(sizeof(part) / 2), may_alias));

/* One half of each of `size` parts = the lanes of a pack. */
INLINE void set_halves(size_t size, const double *pack, size_t half, part *out)
{
    for (size_t e = 0; e < size; e++)
        ((half_part *)out)[2 * e + half] =
            __builtin_convertvector(((const lane *)pack)[e], half_part);
}

ro_hessian_kernel ROUGH_HESSIAN;

void ROUGH_HESSIAN(size_t n, size_t packs, const double *curvatures, const double *vectors,
                   const double *e, double *sum, ro_arena *arena)
{
    RO_ARENA_FRAME(arena);
    const size_t size = PARTS * n * n, pairs = n * (n - 1) / 2;
    part *work = (part *)take_lanes(arena, 5 * size + pairs), *v = work + 2 * size;
    part *direction = v + size, *total = direction + size, *k = total + size;
    EACH (half, 2)
        set_halves(size, e, half, direction);
    memset(total, 0, size * sizeof *total);
    for (size_t p = 0; p < packs; p += 2) {
        if (p + 1 == packs)
            memset(v, 0, size * sizeof *v);
        EACH (half, 2) {
            const size_t pack = ro_min(p + half, packs - 1);
            set_halves(pairs, curvatures + pack * pairs * LANES, half, k);
            if (pack == p + half)
                set_halves(size, vectors + pack * size * LANES, half, v);
        }
        add_weighed(n, k, (entry *)v, (entry *)direction, (entry *)total, (entry *)work);
    }
    const half_part *halves = (const half_part *)total;
    for (size_t i = 0; i < size; i++)
        ((lane *)sum)[i] += __builtin_convertvector(halves[2 * i] + halves[2 * i + 1], lane);
}

#endif
