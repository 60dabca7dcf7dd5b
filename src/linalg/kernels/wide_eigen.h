/* The eigensolver with one matrix in each lane. To rotate the vectors with every QR step takes some
 * 4 n^3 operations. So but for small orders, and values that nearly tie, the values come first,
 * then the tridiagonal matrix's vectors in n^2, and the reflections take them back in n^3. */
#ifndef RO_KERNELS_WIDE_EIGEN_H
#define RO_KERNELS_WIDE_EIGEN_H

#include "linalg/kernels/textbook.h"
#include "linalg/kernels/twist.h"

enum { LEAST_TWISTED = 10, RESTORED_ROWS = 4 / PARTS };

/* Gaps between values, over the largest value. Vectors that are `close` are made orthogonal, which
 * is a correction of first order unless they are `tied`. */
static const double close_gap = 1e-2, tied_gap = 1e-7;

INLINE void sort_values(size_t n, lane *x)
{
    for (size_t i = 1; i < n; i++) {
        lane next = x[i];
        for (size_t j = i; j > 0; j--) {
            x[j] = lane_max(x[j - 1], next);
            next = lane_min(x[j - 1], next);
        }
        x[0] = next;
    }
}

/* z -= (z . y) y. Even and odd terms have sums of their own, to hide their latency. */
INLINE void remove_part(size_t n, const lane *restrict y, lane *restrict z)
{
    lane even = (double)(n % 2) * y[n - 1] * z[n - 1], odd = splat(0);
    for (size_t i = 0; i + 1 < n; i += 2) {
        even += y[i] * z[i];
        odd += y[i + 1] * z[i + 1];
    }
    for (size_t i = 0; i < n; i++)
        z[i] -= (even + odd) * y[i];
}

/* The rows of z = T's eigenvectors for the values x, which it sorts. False if some tie. */
INLINE bool tridiagonal_vectors(size_t n, const lane *d, const lane *e, lane *x, lane *z,
                                lane *work)
{
    sort_values(n, x);
    const lane norm = lane_max(x[n - 1], -x[0]);
    for (size_t k = 1; k < n; k++)
        if (bits(x[k] - x[k - 1] > tied_gap * norm) != ALL_LANES)
            return false;
    for (size_t k = 0; k < n; k += TWISTS_ABREAST) {
        const size_t first = ro_min(k, n - TWISTS_ABREAST);
        twisted_vectors(n, d, e, TWISTS_ABREAST, x + first, z + first * n, work);
    }
    for (size_t k = 1; k < n; k++)
        for (size_t j = k; j-- > 0 && bits(x[k] - x[j] < close_gap * norm);)
            remove_part(n, z + j * n, z + k * n);
    return true;
}

/* Some rows of out = z Q, for the Q of accumulate_reflections. A pass applies one reflection, and
 * takes the inner products for the next. */
INLINE void restore_rows(size_t n, const entry *restrict reflections, const entry *phases,
                         const lane *z, entry *restrict out)
{
    entry along[RESTORED_ROWS], turn = from_real(splat(1));
    EACH (r, RESTORED_ROWS) {
        along[r] = ZERO;
        out[r * n] = from_real(z[r * n]);
    }
    for (size_t i = 1; i < n; i++) {
        const size_t next = ro_min(i + 1, n - 1);
        const entry *now = reflections + i * n, *then = reflections + next * n;
        entry sums[RESTORED_ROWS];
        turn = times(turn, conjugate(phases[i]));
        EACH (r, RESTORED_ROWS) {
            out[r * n + i] = scaled(z[r * n + i], turn);
            sums[r] = times(out[r * n + i], conjugate(then[i]));
        }
        for (size_t j = 0; j < i; j++)
            EACH (r, RESTORED_ROWS) {
                const entry updated = subtract_product(out[r * n + j], along[r], now[j]);
                out[r * n + j] = updated;
                sums[r] = add_product(sums[r], updated, conjugate(then[j]));
            }
        EACH (r, RESTORED_ROWS)
            along[r] = scaled(real_part(then[next]), sums[r]);
    }
}

/* a holds the reflections of the matrix with the diagonals d and e, and becomes its eigenvectors.
 * Returns the lanes that did not converge. */
static unsigned find_vectors(size_t n, entry *a, const lane *d, lane *e, const entry *phases,
                             lane *values, ro_arena *arena)
{
    RO_ARENA_FRAME(arena);
    lane *z = take_lanes(arena, (n + TWISTS_ABREAST) * n);
    if (!tridiagonal_vectors(n, d, e, values, z, z + n * n)) {
        memcpy(values, d, n * sizeof *d);
        accumulate_reflections(n, a, phases);
        return diagonalize(n, 1, values, e, a);
    }
    entry *reflections = take_entries(arena, n * n);
    for (size_t i = 1; i < n; i++)
        memcpy(reflections + i * n, a + i * n, (i + 1) * sizeof *a);
    for (size_t k = 0; k < n; k += RESTORED_ROWS) {
        const size_t first = ro_min(k, n - RESTORED_ROWS);
        restore_rows(n, reflections, phases, z + first * n, a + first * n);
    }
    return 0;
}

static unsigned eigen(size_t n, size_t packs, entry *a, lane *values, bool vectors, ro_arena *arena)
{
    RO_ARENA_FRAME(arena);
    const size_t count = packs * n;
    if (!vectors || n < LEAST_TWISTED)
        return textbook_eigen(n, packs, a, values, vectors, take_lanes(arena, count + PARTS * n));
    lane *d = take_lanes(arena, 3 * count), *e = d + count, *squares = e + count;
    lane scales[RO_PACKS_ABREAST];
    entry *phases = take_entries(arena, count);
    for (size_t p = 0, at = 0; p < packs; p++, at += n) {
        scales[p] = normalize(n, a + at * n);
        tridiagonalize(n, a + at * n, d + at, e + at, phases + at);
    }
    memcpy(values, d, count * sizeof *d);
    memcpy(squares, e, count * sizeof *e);
    unsigned bad = diagonalize(n, packs, values, squares, NULL);
    for (size_t p = 0, at = 0; p < packs; p++, at += n) {
        bad |= find_vectors(n, a + at * n, d + at, e + at, phases + at, values + at, arena)
               << p * LANES;
        bad |= rescale(n, scales[p], values + at) << p * LANES;
    }
    return ((1U << packs * LANES) - 1) & ~bad;
}

#endif
