/* The pack kernels with one matrix in each lane of a vector. */
#include "linalg/kernels/form.h"
#include "linalg/kernels/kernels.h"
#include "linalg/kernels/textbook.h"

enum { LARGEST_TILE = REGISTERS == 32 ? 4 : 3 }; /* its sums and operands stay in registers */

/* The tile of C at (i, j). At an edge it repeats the last row or column. */
INLINE void multiply_tile(size_t n, const lane *a, const lane *b, lane *c, unsigned form, size_t i,
                          size_t j, size_t tile)
{
    const size_t a_row = form & A_TRANSPOSED ? 1 : n, a_step = form & A_TRANSPOSED ? n : 1;
    const size_t b_col = form & B_TRANSPOSED ? n : 1, b_step = form & B_TRANSPOSED ? 1 : n;
    const size_t depth = ro_min(form & A_LOWER ? i + tile : form & B_LOWER ? j + tile : n, n);
    const size_t first = form & A_UPPER ? i : 0;
    size_t rows[LARGEST_TILE], cols[LARGEST_TILE];
    lane sums[LARGEST_TILE][LARGEST_TILE];
    EACH (r, tile) {
        rows[r] = ro_min(i + r, n - 1);
        cols[r] = ro_min(j + r, n - 1);
    }
    EACH (r, tile)
        EACH (s, tile)
            sums[r][s] = form & C_ADD ? c[rows[r] * n + cols[s]] : splat(0);
    a += first * a_step;
    b += first * b_step;
    for (size_t k = first; k < depth; k++, a += a_step, b += b_step)
        EACH (r, tile)
            EACH (s, tile)
                sums[r][s] += a[rows[r] * a_row] * b[cols[s] * b_col];
    EACH (r, tile)
        EACH (s, tile)
            c[rows[r] * n + cols[s]] = sums[r][s];
}

INLINE void multiply_tiles(size_t n, const lane *a, const lane *b, lane *c, unsigned form,
                           size_t tile)
{
    for (size_t i = 0; i < n; i += tile)
        for (size_t j = 0; j < (form & C_LOWER ? i + 1 : n); j += tile)
            multiply_tile(n, a, b, c, form, i, j, tile);
}

/* A large tile reads less, which counts once the packs have left the first cache. */
INLINE void multiply(size_t n, const lane *a, const lane *b, lane *c, unsigned form)
{
    if (LARGEST_TILE > 3 && n > 6)
        multiply_tiles(n, a, b, c, form, LARGEST_TILE);
    else
        multiply_tiles(n, a, b, c, form, 3);
}

INLINE void symmetrize(size_t n, lane *a)
{
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < i; j++)
            a[i * n + j] = a[j * n + i] = 0.5 * a[i * n + j] + 0.5 * a[j * n + i];
}

INLINE void mirror(size_t n, lane *a)
{
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < i; j++)
            a[j * n + i] = a[i * n + j];
}

INLINE void whiten(size_t n, const lane *whitener, lane *a, ro_arena *arena)
{
    RO_ARENA_FRAME(arena);
    lane *half = (lane *)ro_arena_take(arena, n * n * LANES);
    multiply(n, whitener, a, half, A_LOWER | C_LOWER);
    multiply(n, half, whitener, a, B_TRANSPOSED | B_LOWER | C_LOWER);
}

INLINE unsigned invert_factor(size_t n, lane *a)
{
    const unsigned definite = textbook_cholesky(n, a);
    textbook_invert_lower(n, a);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < i; j++)
            a[j * n + i] = splat(0);
    return definite;
}

INLINE unsigned eigen(size_t n, lane *a, lane *values, bool vectors, ro_arena *arena)
{
    return textbook_eigen(n, a, values, vectors, (lane *)ro_arena_take(arena, 2 * n * LANES));
}

#include "linalg/kernels/packs.h"

const ro_pack_kernels RO_KERNEL(ro_wide) = PACK_KERNELS;
