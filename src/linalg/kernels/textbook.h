/* Factorizations of n x n matrices of entries, without branches on the data of any one lane.
 * Hermitian matrices are read from their lower triangles. */
#ifndef RO_KERNELS_TEXTBOOK_H
#define RO_KERNELS_TEXTBOOK_H

#include "linalg/kernels/entry.h"
#include "linalg/kernels/kernels.h"

#include <float.h>

/* x y^H */
INLINE entry lane_dot(size_t n, const entry *x, const entry *y)
{
    entry sum = ZERO;
    SUM_IN_ANY_ORDER
    for (size_t k = 0; k < n; k++)
        sum = add_product(sum, x[k], conjugate(y[k]));
    return sum;
}

/* a = L L^H, in place, in the columns from `first` to `end`, which have lost their products with
 * the earlier ones. Returns the lanes that are positive definite. */
INLINE unsigned textbook_cholesky(size_t n, size_t first, size_t end, entry *a)
{
    unsigned definite = ALL_LANES;
    for (size_t j = first; j < end; j++) {
        entry *row = a + j * n;
        const lane pivot = real_part(minus(row[j], lane_dot(j - first, row + first, row + first)));
        definite &= bits(pivot > 0) & bits(pivot < INFINITY);
        row[j] = from_real(lane_sqrt(pivot));
        const lane inverse = 1 / real_part(row[j]);
        for (entry *below = row + n; below < a + n * n; below += n)
            below[j] =
                scaled(inverse, minus(below[j], lane_dot(j - first, below + first, row + first)));
    }
    return definite;
}

/* l = l^-1, in place: row i becomes -(row i) L^-1 / l_ii, on the rows above it. It does the rows
 * from `first` to `end`, whose earlier columns have been multiplied by their part of L^-1. */
INLINE void textbook_invert_lower(size_t n, size_t first, size_t end, entry *l)
{
    for (size_t i = first; i < end; i++) {
        entry *restrict row = l + i * n;
        const lane inverse = 1 / real_part(row[i]);
        for (size_t j = 0; j < first; j++)
            row[j] = scaled(-inverse, row[j]);
        for (size_t k = first; k < i; k++) {
            const entry *above = l + k * n;
            const entry factor = scaled(-inverse, row[k]);
            for (size_t j = 0; j < k; j++)
                row[j] = add_product(row[j], factor, above[j]);
            row[k] = times(factor, above[k]);
        }
        row[i] = from_real(inverse);
    }
}

/* Scales each lane to a largest entry near 1, so that no square overflows. Returns the divisor. */
INLINE lane normalize(size_t n, entry *a)
{
    lane largest = splat(DBL_MIN);
    for (size_t i = 0; i < n; i++) {
        lane in_row = splat(0);
        for (size_t j = 0; j <= i; j++)
            in_row = lane_max(sum_of_sizes(a[i * n + j]), in_row);
        largest = lane_max(in_row, largest);
    }
    const lane inverse = 1 / largest;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++)
            a[i * n + j] = scaled(inverse, a[i * n + j]);
    return largest;
}

/* With several lanes, loops take this many rows together, which share their loads. */
enum { ROWS_TOGETHER = LANES == 1 || PARTS == 2 ? 1 : 3 };

/* Adds to p = v a what `rows` rows of the lower triangle give, from row i. */
INLINE void add_rows(size_t n, size_t i, size_t rows, const entry *restrict a,
                     const entry *restrict v, entry *restrict p)
{
    entry sum = ZERO, others[ROWS_TOGETHER];
    EACH (r, rows)
        others[r] = ZERO;
    SUM_IN_ANY_ORDER
    for (size_t j = 0; j < i; j++) {
        entry total = add_product(p[j], v[i], a[i * n + j]);
        sum = add_product(sum, v[j], conjugate(a[i * n + j]));
#pragma GCC unroll 2
        for (size_t r = 1; r < rows; r++) {
            total = add_product(total, v[i + r], a[(i + r) * n + j]);
            others[r] = add_product(others[r], v[j], conjugate(a[(i + r) * n + j]));
        }
        p[j] = total;
    }
    others[0] = sum;
    EACH (r, rows) {
        const entry *row = a + (i + r) * n;
        p[i + r] = plus(others[r], scaled(real_part(row[i + r]), v[i + r]));
        EACH (s, r) {
            p[i + r] = add_product(p[i + r], v[i + s], conjugate(row[i + s]));
            p[i + s] = add_product(p[i + s], v[i + r], row[i + s]);
        }
    }
}

/* a -= v^H p + p^H v in those rows, as far as the last one's diagonal. */
INLINE void update_rows(size_t n, size_t i, size_t rows, entry *restrict a, const entry *restrict v,
                        const entry *restrict p)
{
    for (size_t j = 0; j < i + rows; j++)
        EACH (r, rows) {
            entry *at = a + (i + r) * n + j;
            *at = subtract_product(subtract_product(*at, conjugate(v[i + r]), p[j]),
                                   conjugate(p[i + r]), v[j]);
        }
}

/* The leading m x m block becomes H a H, with H = I - tau v^H v. p is scratch. */
INLINE void reflect_block(size_t n, size_t m, entry *restrict a, const entry *restrict v, lane tau,
                          entry *restrict p)
{
    const size_t alone = m % ROWS_TOGETHER;
    for (size_t i = 0; i < alone; i++)
        add_rows(n, i, 1, a, v, p);
    for (size_t i = alone; i < m; i += ROWS_TOGETHER)
        add_rows(n, i, ROWS_TOGETHER, a, v, p);
    const lane along = tau * tau / 2 * real_part(lane_dot(m, p, v));
    for (size_t i = 0; i < m; i++)
        p[i] = minus(scaled(tau, p[i]), scaled(along, v[i]));
    for (size_t i = 0; i < alone; i++)
        update_rows(n, i, 1, a, v, p);
    for (size_t i = alone; i < m; i += ROWS_TOGETHER)
        update_rows(n, i, ROWS_TOGETHER, a, v, p);
}

/* Householder's Q a Q^H, with the diagonal d and the subdiagonal e times `phases`. Row i of a keeps
 * the vector of the reflection that cleared it, and a_ii keeps its tau. */
INLINE void tridiagonalize(size_t n, entry *a, lane *d, lane *e, entry *phases)
{
    for (size_t i = n - 1; i > 1; i--) {
        entry *v = a + i * n;
        const lane square = real_part(lane_dot(i, v, v)), length = lane_sqrt(square);
        const lane tau =
            choose(square > 1e-100, 1 / (length * (length + modulus(v[i - 1]))), splat(0));
        const entry direction = phase(v[i - 1]);
        d[i] = real_part(v[i]);
        e[i - 1] = -length;
        v[i - 1] = plus(v[i - 1], scaled(length, direction));
        v[i] = from_real(tau);
        reflect_block(n, i, a, v, tau, phases);
        phases[i] = direction;
    }
    d[0] = real_part(a[0]);
    if (n > 1) {
        e[0] = modulus(a[n]);
        phases[1] = phase(a[n]);
        d[1] = real_part(a[n + 1]);
    }
}

/* `rows` rows of m entries, from `first`, become themselves times I - tau v^H v. */
INLINE void reflect_rows(size_t n, size_t m, size_t rows, entry *restrict first,
                         const entry *restrict v, lane tau)
{
    entry along[ROWS_TOGETHER];
    EACH (r, rows)
        along[r] = rows == 1 ? lane_dot(m, first, v) : ZERO;
    for (size_t j = 0; rows > 1 && j < m; j++)
        EACH (r, rows)
            along[r] = add_product(along[r], first[r * n + j], conjugate(v[j]));
    EACH (r, rows)
        along[r] = scaled(tau, along[r]);
    for (size_t j = 0; j < m; j++)
        EACH (r, rows)
            first[r * n + j] = subtract_product(first[r * n + j], along[r], v[j]);
}

/* a = the Q that makes the subdiagonal e: the product of the reflections that a holds, which grows
 * from the top left corner, with its rows turned against the phases. */
INLINE void accumulate_reflections(size_t n, entry *a, const entry *phases)
{
    entry turn = from_real(splat(1));
    for (size_t i = 0; i < n; i++) {
        entry *v = a + i * n;
        const size_t m = i > 1 ? i : 0, alone = m % ROWS_TOGETHER;
        for (size_t r = 0; r < alone; r++)
            reflect_rows(n, m, 1, a + r * n, v, real_part(v[i]));
        for (size_t r = alone; r < m; r += ROWS_TOGETHER)
            reflect_rows(n, m, ROWS_TOGETHER, a + r * n, v, real_part(v[i]));
        for (size_t j = 0; j < i; j++)
            v[j] = a[j * n + i] = ZERO;
        if (i > 0)
            turn = times(turn, conjugate(phases[i]));
        v[i] = turn;
    }
}

INLINE void rotate_rows(size_t n, lane *restrict x, lane *restrict y, lane c, lane s)
{
    for (size_t j = 0; j < n; j++) {
        const lane first = x[j], second = y[j];
        x[j] = c * first + s * second;
        y[j] = c * second - s * first;
    }
}

/* Of the eigenvalues of the block at rows m - 1 and m, with e^2 = `square`, the nearer to d_m. */
INLINE lane wilkinson_shift(size_t m, const lane *d, lane square)
{
    const lane half_gap = (d[m - 1] - d[m]) / 2;
    const lane root = lane_sqrt(half_gap * half_gap + square + 1e-100);
    return d[m] - square / (half_gap + with_sign(root, half_gap));
}

/* One QR step on rows 0 to m of the tridiagonal matrix, with Wilkinson's shift. The shift is
 * explicit, so it passes a negligible e_k: a lane deflates there without help. Each rotation waits
 * for the last one's root, so `packs` matrices, which lie one after another, take turns. */
INLINE void qr_sweep(size_t n, size_t m, size_t packs, lane *diagonals, lane *subdiagonals,
                     entry *vectors)
{
    lane shift[RO_PACKS_ABREAST], pivot[RO_PACKS_ABREAST], c[RO_PACKS_ABREAST], s[RO_PACKS_ABREAST];
    EACH (p, packs) {
        const lane *d = diagonals + p * n, *e = subdiagonals + p * n;
        shift[p] = wilkinson_shift(m, d, e[m - 1] * e[m - 1]);
        pivot[p] = d[0] - shift[p];
        c[p] = splat(1);
        s[p] = splat(0);
    }
    for (size_t k = 0; k < m; k++) {
        EACH (p, packs) {
            lane *d = diagonals + p * n, *e = subdiagonals + p * n;
            const mask split = lane_abs(e[k]) < DBL_EPSILON / 2;
            const lane below = choose(split, splat(0), e[k]),
                       top = choose(split, splat(1), pivot[p]);
            const lane next = d[k + 1] - shift[p], g = c[p] * below, h = c[p] * pivot[p];
            /* 1/r as r / r^2, so that the root and the division run side by side. */
            const lane square = top * top + below * below, r = lane_sqrt(square),
                       inverse = 1 / square;
            if (k > 0)
                e[k - 1] = s[p] * choose(split, pivot[p], r);
            c[p] = top * inverse * r;
            s[p] = below * inverse * r;
            pivot[p] = (top * next - below * g) * inverse * r;
            d[k] = h + s[p] * (c[p] * g + s[p] * next) + shift[p];
        }
        EACH (p, packs) {
            entry *row = vectors + (p * n + k) * n;
            rotate_rows(PARTS * n, (lane *)row, (lane *)(row + n), c[p], s[p]);
        }
    }
    EACH (p, packs) {
        subdiagonals[p * n + m - 1] = s[p] * pivot[p];
        diagonals[p * n + m] = c[p] * pivot[p] + shift[p];
    }
}

/* The same step for the values alone, on the squares of the e_k, with no root and one division a
 * row (Pal, Walker and Kahan; see Parlett, The Symmetric Eigenvalue Problem, chapter 8). Entries
 * move by `nudge`, far below their rounding, so that no divisor is 0. */
INLINE void rational_sweep(size_t n, size_t m, size_t packs, lane *diagonals, lane *squares)
{
    const double nudge = 1e-30;
    lane shift[RO_PACKS_ABREAST], gamma[RO_PACKS_ABREAST];
    lane pivot2[RO_PACKS_ABREAST], sine2[RO_PACKS_ABREAST];
    EACH (p, packs) {
        shift[p] = wilkinson_shift(m, diagonals + p * n, squares[p * n + m - 1]);
        gamma[p] = diagonals[p * n] - shift[p] + nudge;
        pivot2[p] = gamma[p] * gamma[p];
        sine2[p] = splat(0);
    }
    for (size_t k = 0; k < m; k++)
        EACH (p, packs) {
            lane *d = diagonals + p * n, *e2 = squares + p * n;
            const lane below2 = e2[k] + nudge * nudge, r2 = pivot2[p] + below2;
            const lane inverse = 1 / (r2 * pivot2[p]), over_r2 = inverse * pivot2[p];
            const lane top =
                (pivot2[p] * (d[k + 1] - shift[p]) - below2 * gamma[p]) + nudge * pivot2[p];
            if (k > 0)
                e2[k - 1] = sine2[p] * r2;
            sine2[p] = below2 * over_r2;
            pivot2[p] = top * top * inverse;
            d[k] = gamma[p] + (d[k + 1] - top * over_r2);
            gamma[p] = top * over_r2;
        }
    EACH (p, packs) {
        squares[p * n + m - 1] = sine2[p] * pivot2[p];
        diagonals[p * n + m] = gamma[p] + shift[p];
    }
}

/* The lanes, of all the packs, in which |x| is over `bound` or NaN. */
INLINE unsigned lanes_over(size_t n, size_t packs, const lane *x, double bound)
{
    unsigned over = 0;
    for (size_t p = 0; p < packs; p++)
        over |= (ALL_LANES & ~bits(lane_abs(x[p * n]) <= bound)) << p * LANES;
    return over;
}

/* The last two rows take one rotation, Jacobi's. */
INLINE void finish_pair(size_t n, lane *d, lane e, entry *vectors)
{
    const lane half_gap = (d[0] - d[1]) / 2;
    const lane root = lane_sqrt(half_gap * half_gap + e * e + 1e-100);
    const lane tangent = e / (half_gap + with_sign(root, half_gap));
    d[0] += tangent * e;
    d[1] -= tangent * e;
    if (vectors) {
        const lane square = 1 + tangent * tangent, c = lane_sqrt(square) * (1 / square);
        rotate_rows(PARTS * n, (lane *)vectors, (lane *)(vectors + n), c, c * tangent);
    }
}

/* d = the eigenvalues of `packs` tridiagonal matrices, whose rotations go to the rows of `vectors`
 * unless that is NULL. e is destroyed. Returns the lanes that did not converge. */
INLINE unsigned diagonalize(size_t n, size_t packs, lane *d, lane *e, entry *vectors)
{
    enum { MOST_SWEEPS = 40 }; /* for one eigenvalue; two or three are usual */
    const double negligible = vectors ? DBL_EPSILON : DBL_EPSILON * DBL_EPSILON;
    for (size_t p = 0; !vectors && p < packs; p++)
        for (size_t k = 0; k + 1 < n; k++)
            e[p * n + k] *= e[p * n + k];
    unsigned bad = 0;
    for (size_t m = n - 1; m > 1; m--) {
        unsigned left;
        for (int sweep = 0;
             (left = lanes_over(n, packs, e + m - 1, negligible) & ~bad) && sweep < MOST_SWEEPS;
             sweep++)
            EACH (others, RO_PACKS_ABREAST)
                if (others + 1 == packs && vectors)
                    qr_sweep(n, m, others + 1, d, e, vectors);
                else if (others + 1 == packs)
                    rational_sweep(n, m, others + 1, d, e);
        bad |= left;
    }
    for (size_t p = 0; n > 1 && p < packs; p++)
        finish_pair(n, d + p * n, vectors ? e[p * n] : lane_sqrt(e[p * n]),
                    vectors ? vectors + p * n * n : NULL);
    return bad;
}

/* Takes the values back to their matrix's scale. Returns the lanes where they are not finite. */
INLINE unsigned rescale(size_t n, lane scale, lane *d)
{
    unsigned finite = ALL_LANES;
    for (size_t i = 0; i < n; i++) {
        d[i] *= scale;
        finite &= bits(lane_abs(d[i]) < INFINITY);
    }
    return ALL_LANES & ~finite;
}

/* a = V^H diag(d) V, and a becomes V if `vectors`, for `packs` matrices one after another. `work`
 * has (packs + PARTS) n lanes. Returns the lanes that converged to finite values. */
INLINE unsigned textbook_eigen(size_t n, size_t packs, entry *a, lane *d, bool vectors, lane *work)
{
    lane *e = work, scales[RO_PACKS_ABREAST];
    entry *phases = (entry *)(work + packs * n);
    for (size_t p = 0; p < packs; p++) {
        scales[p] = normalize(n, a + p * n * n);
        tridiagonalize(n, a + p * n * n, d + p * n, e + p * n, phases);
        if (vectors)
            accumulate_reflections(n, a + p * n * n, phases);
    }
    unsigned bad = diagonalize(n, packs, d, e, vectors ? a : NULL);
    for (size_t p = 0; p < packs; p++)
        bad |= rescale(n, scales[p], d + p * n) << p * LANES;
    return ((1U << packs * LANES) - 1) & ~bad;
}

#endif
