/* The pack kernels with one matrix in each lane of a vector. */
#ifndef RO_KERNELS_WIDE_H
#define RO_KERNELS_WIDE_H

#include "linalg/kernels/wide_eigen.h"
#include "linalg/kernels/wide_product.h"

INLINE void symmetrize(size_t n, entry *a)
{
    const lane half = splat(0.5);
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < i; j++) {
            a[i * n + j] = plus(scaled(half, a[i * n + j]), scaled(half, conjugate(a[j * n + i])));
            a[j * n + i] = conjugate(a[i * n + j]);
        }
        a[i * n + i] = from_real(real_part(a[i * n + i]));
    }
}

INLINE void mirror(size_t n, entry *a)
{
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < i; j++)
            a[j * n + i] = conjugate(a[i * n + j]);
        a[i * n + i] = from_real(real_part(a[i * n + i]));
    }
}

static void whiten(size_t n, const entry *whitener, entry *a, ro_arena *arena)
{
    RO_ARENA_FRAME(arena);
    entry *half = take_entries(arena, n * n);
    multiply(n, whitener, a, half, A_LOWER | C_LOWER);
    multiply(n, half, whitener, a, B_TRANSPOSED | B_LOWER | C_LOWER);
}

/* These two go by bands of a tile's width, unless the whole is hardly more. */
INLINE size_t band_width(size_t n)
{
    return n < 4UL * SMALL_TILE ? n : SMALL_TILE;
}

static unsigned cholesky(size_t n, entry *a)
{
    unsigned definite = ALL_LANES;
    for (size_t j = 0; j < n; j += band_width(n)) {
        for (size_t i = j; j > 0 && i < n; i += SMALL_TILE)
            multiply_terms(n, a, a, a, B_TRANSPOSED | C_ADD | C_SUBTRACT, i, j, SMALL_TILE,
                           SMALL_TILE, 0, j);
        definite &= textbook_cholesky(n, j, ro_min(j + band_width(n), n), a);
    }
    for (size_t i = 0; i < n; i++)
        for (size_t j = i + 1; j < n; j++)
            a[i * n + j] = ZERO;
    return definite;
}

/* A tile reads its rows only from its own columns on, so it can go back in place. */
static void invert_lower(size_t n, entry *l)
{
    for (size_t i = 0; i < n; i += band_width(n)) {
        for (size_t j = 0; j < i; j += SMALL_TILE)
            multiply_terms(n, l, l, l, 0, i, j, SMALL_TILE, SMALL_TILE, j, i);
        textbook_invert_lower(n, i, ro_min(i + band_width(n), n), l);
    }
}

#include "linalg/kernels/packs.h"

#endif
