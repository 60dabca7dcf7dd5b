/* The kernel add_rough_hessian: two packs at a time, as floats. */
#ifndef RO_KERNELS_ROUGH_H
#define RO_KERNELS_ROUGH_H

#define FLOAT_ENTRIES
#include "linalg/kernels/kernels.h"
#include "linalg/kernels/wide_product.h"

#include "linalg/kernels/weigh.h"

ro_hessian_kernel ROUGH_HESSIAN;

void ROUGH_HESSIAN(size_t n, size_t packs, const double *curvatures, const double *vectors,
                   const double *l, double *sum, ro_arena *arena)
{
    RO_ARENA_FRAME(arena);
    const size_t size = PARTS * n * n, pairs = n * (n - 1) / 2;
    part *total = (part *)take_lanes(arena, 3 * size);
    memset(total, 0, size * sizeof *total);
    for (size_t p = 0; p < packs; p += 2)
        add_weighed(n, (const part *)curvatures + p * pairs, (const entry *)vectors + p * n * n,
                    (const entry *)l, (entry *)total, (entry *)(total + size));
    const float_half *halves = (const float_half *)total;
    for (size_t i = 0; i < size; i++)
        ((lane *)sum)[i] += __builtin_convertvector(halves[2 * i] + halves[2 * i + 1], lane);
}

#endif
