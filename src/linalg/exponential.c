#include "linalg/exponential.h"

#include "linalg/decompose.h"

#include <float.h>
#include <math.h>

enum { MOST_POWERS = 6, MOST_TERMS = MOST_POWERS * MOST_POWERS };

double ro_arc_series(double k)
{
    return 2 * k / (2 * k + 1);
}

/* The degree at which the series is exact for a matrix of this norm; 0 if it is `limit` or more. */
static size_t expand(ro_series *ratio, double norm, size_t limit, double c[MOST_TERMS])
{
    double term = c[0] = 1;
    for (size_t k = 1; k < limit && term < 8; k++) {
        const double r = ratio((double)k);
        c[k] = c[k - 1] * r;
        term *= fabs(r) * norm;
        if (term < DBL_EPSILON / 2)
            return k > 1 ? k - 1 : 1;
    }
    return 0;
}

typedef void multiplier(ro_mat A, ro_mat B, ro_mat out);

static void general_mul(ro_mat A, ro_mat B, ro_mat out)
{
    ro_mat_mul(1, A, B, 0, out);
}

/* Polynomials in a symmetric matrix multiply to symmetric ones, for half the work. */
static multiplier *multiplier_for(ro_mat A)
{
    if (A.field != RO_REAL || A.rows < 32)
        return general_mul;
    for (size_t i = 0; i < A.rows; i++)
        for (size_t j = 0; j < i; j++)
            if (*ro_mat_at(A, i, j) != *ro_mat_at(A, j, i))
                return general_mul;
    return ro_mat_mul_hermitian;
}

/* Paterson and Stockmeyer: Horner's rule in A^s, whose coefficients are polynomials in A. */
static void evaluate(ro_mat A, size_t degree, const double *c, ro_mat out, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    multiplier *const multiply = multiplier_for(A);
    size_t s = 1;
    ro_mat powers[MOST_POWERS + 1] = {[1] = A};
    for (; s * (s + 1) < degree; s++)
        multiply(powers[s], A, powers[s + 1] = ro_mat_like(a, A));

    const size_t blocks = (degree + s - 1) / s;
    const ro_mat sums[2] = {out, ro_mat_like(a, A)};
    for (size_t b = blocks; b-- > 0;) {
        const ro_mat sum = sums[b % 2];
        const size_t last = b + 1 == blocks ? degree - b * s : s - 1;
        if (b + 1 == blocks)
            ro_mat_zero(sum);
        else
            multiply(sums[(b + 1) % 2], powers[s], sum);
        for (size_t k = last; k > 0; k--)
            ro_mat_add(1, sum, c[b * s + k], powers[k], sum);
        ro_mat_shift(sum, c[b * s]);
    }
}

/* Past about two terms a row, an eigensolver is faster. */
bool ro_mat_series(ro_mat A, ro_series *ratio, ro_mat out, ro_arena *a)
{
    double c[MOST_TERMS];
    const size_t limit = 2 * A.rows * A.field + 1;
    const size_t degree = expand(ratio, ro_mat_norm(A), limit < MOST_TERMS ? limit : MOST_TERMS, c);
    if (degree)
        evaluate(A, degree, c, out, a);
    return degree > 0;
}

static double exponential_series(double k)
{
    return 1 / k;
}

/* Scaling and squaring. */
bool ro_mat_expm(double t, ro_mat A, ro_mat out, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const double norm = fabs(t) * ro_mat_norm(A);
    if (!isfinite(norm))
        return false;
    const int squarings = norm < 1 ? 0 : ilogb(norm) + 1;
    const ro_mat scaled = ro_mat_like(a, A), powers[2] = {out, ro_mat_like(a, A)};
    ro_mat_scale(ldexp(t, -squarings), A, scaled);
    double c[MOST_TERMS];
    const size_t degree = expand(exponential_series, ldexp(norm, -squarings), MOST_TERMS, c);
    evaluate(scaled, degree, c, powers[squarings % 2], a);
    for (int i = squarings; i > 0; i--)
        multiplier_for(A)(powers[i % 2], powers[i % 2], powers[(i - 1) % 2]);
    return squarings == 0 || ro_mat_norm(out) < INFINITY;
}

/* The number of rising cosines that count as near -1. They end at a wide gap, across which
 * eigenvectors do not mix. */
static size_t count_obtuse(size_t n, const double *cosines)
{
    const double lowest = -0.9, highest = -0.3;
    size_t count = 0;
    double widest = 0;
    for (size_t k = 1; cosines[0] < lowest && k <= n && cosines[k - 1] < highest; k++) {
        const double next = k < n ? cosines[k] : 1;
        if (next >= lowest && next - cosines[k - 1] > widest) {
            widest = next - cosines[k - 1];
            count = k;
        }
    }
    return count;
}

/* out += the logarithm on the rows of V, where the angles are obtuse. There the cosines say
 * little, and the singular values of the skew part K are the sines. */
static ro_log_kind add_obtuse(ro_mat K, ro_mat V, ro_mat out, ro_arena *a)
{
    if (V.field == RO_REAL && V.rows % 2)
        return RO_LOG_NONE;
    const ro_mat half = ro_mat_product(a, V, K), B = ro_mat_product(a, half, ro_adj(V));
    const ro_mat P = ro_mat_like(a, B), Rh = ro_mat_like(a, B);
    double *angles = ro_arena_take(a, V.rows);
    ro_mat_skew(B);
    if (!ro_mat_svd(B, P, angles, Rh, a))
        return RO_LOG_NONE;
    const bool unique = angles[V.rows - 1] > 8 * (double)V.cols * DBL_EPSILON;
    for (size_t i = 0; i < V.rows; i++)
        angles[i] = M_PI - asin(angles[i]);
    ro_mat_scale_rows(angles, Rh, Rh);
    ro_mat_mul(1, P, Rh, 0, B);
    ro_mat_mul(1, B, V, 0, half);
    ro_mat_mul(1, ro_adj(V), half, 1, out);
    return unique ? RO_LOG_UNIQUE : RO_LOG_HALF_TURN;
}

/* Q = C + K, where the Hermitian part C holds the cosines: log Q = K (t / sin t)(C). */
ro_log_kind ro_mat_unitary_log(ro_mat Q, ro_mat out, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const size_t n = Q.rows;
    const ro_mat K = ro_mat_clone(a, Q), C = ro_mat_like(a, Q), F = ro_mat_like(a, Q);
    ro_mat_skew(K);
    ro_mat_add(-0.5, Q, 0.5, K, C);
    ro_mat_shift(C, 0.5); /* sin^2(t/2) */
    size_t obtuse = 0;
    if (!ro_mat_series(C, ro_arc_series, F, a)) {
        double *f = ro_arena_take(a, n);
        ro_mat_add(1, Q, -1, K, C);
        if (!ro_mat_eigh(C, f, a))
            return RO_LOG_NONE;
        obtuse = count_obtuse(n, f);
        for (size_t i = 0; i < n; i++)
            f[i] = i < obtuse ? 0 : f[i] >= 1 ? 1 : acos(f[i]) / sqrt((1 - f[i]) * (1 + f[i]));
        ro_mat_compose(C, f, F, a);
    }
    ro_mat_mul(1, K, F, 0, out);
    const ro_log_kind kind =
        obtuse ? add_obtuse(K, ro_mat_block(C, 0, 0, obtuse, n), out, a) : RO_LOG_UNIQUE;
    if (kind == RO_LOG_UNIQUE)
        ro_mat_skew(out);
    return kind;
}
