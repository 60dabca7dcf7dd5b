/* Products of n x n matrices of entries, with one matrix in each lane. */
#ifndef RO_KERNELS_WIDE_PRODUCT_H
#define RO_KERNELS_WIDE_PRODUCT_H

#include "linalg/kernels/entry.h"
#include "linalg/kernels/form.h"

enum {
    SMALL_TILE = PARTS == 1 ? 3 : 2,
    LARGEST_TILE = SMALL_TILE + (REGISTERS == 32) /* its sums and operands stay in registers */
};

/* sum + A_ik B_kj, for the operands as `form` has them, given those of their stored entries. */
INLINE entry add_term(entry sum, entry a, entry b, unsigned form)
{
    if (form & A_TRANSPOSED)
        a = conjugate(a);
    if (form & B_TRANSPOSED)
        b = conjugate(b);
    if (form & C_SUBTRACT)
        return subtract_product(sum, a, b);
    return add_product(sum, a, b);
}

/* For a constant n, with no loop and no term that is zero. */
INLINE void multiply_unrolled(size_t n, const entry *restrict a, const entry *restrict b,
                              entry *restrict c, unsigned form)
{
    EACH (i, n)
        EACH (j, n) {
            if (form & C_LOWER && j > i)
                continue;
            entry sum = form & C_ADD ? c[i * n + j] : ZERO;
            EACH (k, n)
                if (!(form & A_LOWER && k > i) && !(form & B_LOWER && k > j) &&
                    !(form & A_UPPER && k < i))
                    sum = add_term(sum, a[form & A_TRANSPOSED ? k * n + i : i * n + k],
                                   b[form & B_TRANSPOSED ? j * n + k : k * n + j], form);
            c[i * n + j] = sum;
        }
}

/* The tile of C at (i, j), over the inner terms from `first` to `depth`. At an edge it repeats the
 * last row or column. */
INLINE void multiply_terms(size_t n, const entry *a, const entry *b, entry *c, unsigned form,
                           size_t i, size_t j, size_t height, size_t width, size_t first,
                           size_t depth)
{
    const size_t a_row = form & A_TRANSPOSED ? 1 : n, a_step = form & A_TRANSPOSED ? n : 1;
    const size_t b_col = form & B_TRANSPOSED ? n : 1, b_step = form & B_TRANSPOSED ? 1 : n;
    size_t rows[LARGEST_TILE], cols[LARGEST_TILE];
    entry sums[LARGEST_TILE][LARGEST_TILE];
    EACH (r, height)
        rows[r] = ro_min(i + r, n - 1);
    EACH (s, width)
        cols[s] = ro_min(j + s, n - 1);
    EACH (r, height)
        EACH (s, width)
            sums[r][s] = form & C_ADD ? c[rows[r] * n + cols[s]] : ZERO;
    a += first * a_step;
    b += first * b_step;
    for (size_t k = first; k < depth; k++, a += a_step, b += b_step)
        EACH (r, height)
            EACH (s, width)
                sums[r][s] = add_term(sums[r][s], a[rows[r] * a_row], b[cols[s] * b_col], form);
    EACH (r, height)
        EACH (s, width)
            c[rows[r] * n + cols[s]] = sums[r][s];
}

INLINE void multiply_tile(size_t n, const entry *a, const entry *b, entry *c, unsigned form,
                          size_t i, size_t j, size_t height, size_t width)
{
    const size_t depth = ro_min(form & A_LOWER ? i + height : form & B_LOWER ? j + width : n, n);
    multiply_terms(n, a, b, c, form, i, j, height, width, form & A_UPPER ? i : 0, depth);
}

INLINE void multiply_tiles(size_t n, const entry *a, const entry *b, entry *c, unsigned form,
                           size_t tile)
{
    for (size_t i = 0; i < n; i += tile)
        for (size_t j = 0; j < (form & C_LOWER ? i + 1 : n); j += tile)
            if (i + 1 == n)
                multiply_tile(n, a, b, c, form, i, j, 1, tile);
            else if (j + 1 == n)
                multiply_tile(n, a, b, c, form, i, j, tile, 1);
            else
                multiply_tile(n, a, b, c, form, i, j, tile, tile);
}

/* A large tile reads less, which counts once the packs have left the first cache. */
INLINE void multiply(size_t n, const entry *a, const entry *b, entry *c, unsigned form)
{
    if (n == 3)
        multiply_unrolled(3, a, b, c, form);
    else if (n == 4 && PARTS == 1)
        multiply_unrolled(4, a, b, c, form);
    else if (n == 5 && PARTS == 1)
        multiply_unrolled(5, a, b, c, form);
    else if (LARGEST_TILE > SMALL_TILE && n > 6)
        multiply_tiles(n, a, b, c, form, LARGEST_TILE);
    else
        multiply_tiles(n, a, b, c, form, SMALL_TILE);
}

#endif
