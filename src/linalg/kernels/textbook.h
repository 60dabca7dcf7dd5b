/* Factorizations of n x n matrices of lanes, without branches on the data of any one lane.
 * Symmetric matrices are read from their lower triangles. */
#ifndef RO_KERNELS_TEXTBOOK_H
#define RO_KERNELS_TEXTBOOK_H

#include "linalg/kernels/lane.h"

#include <float.h>

/* With one lane, the loop that follows is vectorized, adding into `sum` in any order. */
#if LANES == 1
#define SUM_IN_ANY_ORDER _Pragma("omp simd reduction(+ : sum)")
#else
#define SUM_IN_ANY_ORDER
#endif

INLINE lane lane_dot(size_t n, const lane *x, const lane *y)
{
    lane sum = {0};
    SUM_IN_ANY_ORDER
    for (size_t k = 0; k < n; k++)
        sum += x[k] * y[k];
    return sum;
}

/* a = L L^T, in place. Returns the lanes that are positive definite. */
INLINE unsigned textbook_cholesky(size_t n, lane *a)
{
    unsigned definite = ALL_LANES;
    for (size_t j = 0; j < n; j++) {
        lane *row = a + j * n;
        const lane pivot = row[j] - lane_dot(j, row, row);
        definite &= bits(pivot > 0) & bits(pivot < INFINITY);
        row[j] = lane_sqrt(pivot);
        const lane inverse = 1 / row[j];
        for (size_t i = j + 1; i < n; i++)
            a[i * n + j] = (a[i * n + j] - lane_dot(j, a + i * n, row)) * inverse;
    }
    return definite;
}

/* l = l^-1, in place: row i becomes -(row i) L^-1 / l_ii, on the rows above it. */
INLINE void textbook_invert_lower(size_t n, lane *l)
{
    for (size_t i = 0; i < n; i++) {
        lane *restrict row = l + i * n;
        const lane inverse = 1 / row[i];
        for (size_t k = 0; k < i; k++) {
            const lane *above = l + k * n;
            const lane factor = -row[k] * inverse;
            for (size_t j = 0; j < k; j++)
                row[j] += factor * above[j];
            row[k] = factor * above[k];
        }
        row[i] = inverse;
    }
}

/* Scales each lane to a largest entry of 1, so that no square overflows. Returns the divisor. */
INLINE lane normalize(size_t n, lane *a)
{
    lane largest = splat(DBL_MIN);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++)
            largest = lane_max(lane_abs(a[i * n + j]), largest);
    const lane inverse = 1 / largest;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++)
            a[i * n + j] *= inverse;
    return largest;
}

/* The leading m x m block becomes H a H, with H = I - tau v v^T. p is scratch. */
INLINE void reflect_block(size_t n, size_t m, lane *restrict a, const lane *restrict v, lane tau,
                          lane *restrict p)
{
    for (size_t i = 0; i < m; i++) {
        const lane *row = a + i * n;
        lane sum = row[i] * v[i];
        SUM_IN_ANY_ORDER
        for (size_t j = 0; j < i; j++) {
            sum += row[j] * v[j];
            p[j] += row[j] * v[i];
        }
        p[i] = sum;
    }
    const lane along = tau * tau / 2 * lane_dot(m, p, v);
    for (size_t i = 0; i < m; i++)
        p[i] = tau * p[i] - along * v[i];
    for (size_t i = 0; i < m; i++)
        for (size_t j = 0; j <= i; j++)
            a[i * n + j] = a[i * n + j] - v[i] * p[j] - p[i] * v[j];
}

/* Householder's Q a Q^T, with diagonal d and subdiagonal e. Row i of a keeps the vector of the
 * reflection that cleared it, and a_ii keeps its tau. */
INLINE void tridiagonalize(size_t n, lane *a, lane *d, lane *e, lane *work)
{
    for (size_t i = n - 1; i > 1; i--) {
        lane *v = a + i * n;
        const lane square = lane_dot(i, v, v), length = with_sign(lane_sqrt(square), v[i - 1]);
        d[i] = v[i];
        e[i - 1] = -length;
        v[i - 1] += length;
        v[i] = choose(square > 1e-100, 1 / (length * v[i - 1]), splat(0));
        reflect_block(n, i, a, v, v[i], work);
    }
    d[0] = a[0];
    if (n > 1) {
        e[0] = a[n];
        d[1] = a[n + 1];
    }
}

/* a = Q, the product of the reflections that a holds. It grows from the top left corner. */
INLINE void accumulate_reflections(size_t n, lane *a)
{
    for (size_t i = 0; i < n; i++) {
        lane *restrict v = a + i * n;
        for (size_t r = 0; i > 1 && r < i; r++) {
            lane *restrict row = a + r * n;
            const lane along = v[i] * lane_dot(i, row, v);
            for (size_t j = 0; j < i; j++)
                row[j] -= along * v[j];
        }
        for (size_t j = 0; j < i; j++)
            v[j] = a[j * n + i] = splat(0);
        v[i] = splat(1);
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

/* One QR step on rows 0 to m of the tridiagonal matrix, with Wilkinson's shift. The shift is
 * explicit, so it passes a negligible e_k: a lane deflates there without help. */
INLINE void qr_sweep(size_t n, size_t m, lane *d, lane *e, lane *vectors)
{
    const lane half_gap = (d[m - 1] - d[m]) / 2, last = e[m - 1] * e[m - 1];
    const lane root = lane_sqrt(half_gap * half_gap + last + 1e-100);
    const lane shift = d[m] - last / (half_gap + with_sign(root, half_gap));

    lane pivot = d[0] - shift, c = splat(1), s = splat(0);
    for (size_t k = 0; k < m; k++) {
        const mask split = lane_abs(e[k]) < DBL_EPSILON / 2;
        const lane below = choose(split, splat(0), e[k]), top = choose(split, splat(1), pivot);
        const lane next = d[k + 1] - shift, g = c * below, h = c * pivot;
        /* 1/r as r / r^2, so that the root and the division run side by side. */
        const lane square = top * top + below * below, r = lane_sqrt(square), inverse = 1 / square;
        if (k > 0)
            e[k - 1] = s * choose(split, pivot, r);
        c = top * inverse * r;
        s = below * inverse * r;
        pivot = (top * next - below * g) * inverse * r;
        d[k] = h + s * (c * g + s * next) + shift;
        if (vectors)
            rotate_rows(n, vectors + k * n, vectors + (k + 1) * n, c, s);
    }
    e[m - 1] = s * pivot;
    d[m] = c * pivot + shift;
}

/* a = V^T diag(d) V, and a becomes V if `vectors`. `work` has 2n lanes. Returns the lanes that
 * converged to finite values. */
INLINE unsigned textbook_eigen(size_t n, lane *a, lane *d, bool vectors, lane *work)
{
    enum { MOST_SWEEPS = 40 }; /* for one eigenvalue; two or three are usual */
    lane *e = work;
    const lane scale = normalize(n, a);
    tridiagonalize(n, a, d, e, work + n);
    if (vectors)
        accumulate_reflections(n, a);

    unsigned good = ALL_LANES;
    for (size_t m = n - 1; m > 0; m--) {
        for (int sweep = 0; sweep < MOST_SWEEPS && bits(lane_abs(e[m - 1]) > DBL_EPSILON); sweep++)
            qr_sweep(n, m, d, e, vectors ? a : NULL);
        good &= bits(lane_abs(e[m - 1]) <= DBL_EPSILON);
    }
    for (size_t i = 0; i < n; i++) {
        d[i] *= scale;
        good &= bits(lane_abs(d[i]) < INFINITY);
    }
    return good;
}

#endif
