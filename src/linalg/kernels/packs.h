/* The ro_pack_kernels, written once over lanes and entries. The including file first defines
 * these, on n x n matrices of entries:
 *
 *   multiply(n, A, B, C, form)            C = A B, as `form` modifies it; a transpose is conjugate
 *   symmetrize(n, a)                      a = (a + a^H) / 2
 *   mirror(n, a)                          a = the Hermitian matrix with a's lower triangle
 *   whiten(n, W, a, arena)                a = W a W^H in the lower triangle, for a lower W
 *   cholesky(n, a)                        a = L with zeros above, where a = L L^H; the good lanes
 *   invert_lower(n, l)                    l = l^-1
 *   eigen(n, packs, a, d, vectors, arena) as textbook_eigen
 */
#ifndef RO_KERNELS_PACKS_H
#define RO_KERNELS_PACKS_H

#include "linalg/kernels/entry.h"
#include "linalg/kernels/factorials.h"
#include "linalg/kernels/kernels.h"
#include "linalg/kernels/weigh.h"

/* The last tile moves back over its neighbour. */
INLINE void gather(size_t size, const double *const *arrays, double *pack)
{
    lane *a = (lane *)pack;
    if (LANES == 1) {
        memcpy(pack, *arrays, size * sizeof *pack);
        return;
    }
    for (size_t at = 0; size >= LANES && at < size; at += LANES) {
        const size_t first = ro_min(at, size - LANES);
        lane tile[LANES];
        EACH (l, LANES)
            tile[l] = load(arrays[l] + first);
        transpose_lanes(tile);
        EACH (l, LANES)
            a[first + l] = tile[l];
    }
    for (size_t e = 0; size < LANES && e < size; e++)
        EACH (l, LANES)
            pack[e * LANES + l] = arrays[l][e];
}

INLINE void scatter(size_t size, const double *pack, double *const *arrays)
{
    for (size_t at = 0; size >= LANES && at < size; at += LANES) {
        const size_t first = ro_min(at, size - LANES);
        lane tile[LANES];
        EACH (l, LANES)
            tile[l] = ((const lane *)pack)[first + l];
        transpose_lanes(tile);
        EACH (l, LANES)
            store(arrays[l] + first, tile[l]);
    }
    for (size_t e = 0; size < LANES && e < size; e++)
        EACH (l, LANES)
            arrays[l][e] = pack[e * LANES + l];
}

INLINE void spread(size_t size, const double *values, double *out)
{
    for (size_t e = 0; e < size; e++)
        ((lane *)out)[e] = splat(values[e]);
}

INLINE void fold(size_t size, const double *packed, double *out)
{
    size_t e = 0;
    for (; e + LANES <= size; e += LANES) {
        lane sums[LANES];
        EACH (l, LANES)
            sums[l] = ((const lane *)packed)[e + l];
        store(out + e, load(out + e) + lane_sums(sums));
    }
    for (; e < size; e++)
        out[e] += lane_sum(((const lane *)packed)[e]);
}

INLINE void dot(size_t size, const double *x, const double *y, double *out)
{
    lane sum = splat(0);
    for (size_t e = 0; e < size; e++)
        sum += ((const lane *)x)[e] * ((const lane *)y)[e];
    store(out, sum);
}

INLINE void add_moments(size_t size, const double *weights, const double *x, const double *origin,
                        double *sums, double *squares)
{
    const lane w = load(weights);
    lane sum = splat(0);
    SUM_IN_ANY_ORDER
    for (size_t e = 0; e < size; e++) {
        const lane d = ((const lane *)x)[e] - origin[e];
        ((lane *)sums)[e] += w * d;
        sum += d * d;
    }
    *(lane *)squares += w * sum;
}

INLINE void symmetrize_pack(size_t n, double *a)
{
    symmetrize(n, (entry *)a);
}

/* Exactly, in every lane, as most inputs are. */
INLINE bool is_hermitian(size_t n, const entry *a)
{
    for (size_t i = 0; i < n; i++) {
        lane sum = splat(0);
        SUM_IN_ANY_ORDER
        for (size_t j = 0; j <= i; j++)
            sum += sum_of_sizes(minus(a[i * n + j], conjugate(a[j * n + i])));
        if (bits(sum == 0) != ALL_LANES)
            return false;
    }
    return true;
}

INLINE unsigned check_and_symmetrize(size_t n, double *pack, double asymmetry)
{
    entry *a = (entry *)pack;
    unsigned good = ALL_LANES;
    if (is_hermitian(n, a))
        return 0;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++) {
            const lane gap = sum_of_sizes(minus(a[i * n + j], conjugate(a[j * n + i])));
            good &=
                bits(gap <= asymmetry * lane_min(real_part(a[i * n + i]), real_part(a[j * n + j])));
        }
    symmetrize(n, a);
    return ALL_LANES & ~good;
}

INLINE void mirror_pack(size_t n, double *a)
{
    mirror(n, (entry *)a);
}

static void multiply_packs(size_t n, const double *a, const double *b, double *c)
{
    multiply(n, (const entry *)a, (const entry *)b, (entry *)c, 0);
}

/* sum += A^H B in the lower triangle. */
static void add_cross_product(size_t n, const entry *a, const entry *b, entry *sum)
{
    multiply(n, a, b, sum, A_TRANSPOSED | C_LOWER | C_ADD);
}

INLINE void congruence(size_t n, const double *l, double *a, ro_arena *arena)
{
    whiten(n, (const entry *)l, (entry *)a, arena);
    mirror(n, (entry *)a);
}

/* The sum of A_jj (A^-1)_jj, given the roots of A_jj and L^-1. */
INLINE lane condition_estimate(size_t n, const lane *roots, const entry *inverse)
{
    lane total = splat(0);
    for (size_t i = 0; i < n; i++) {
        lane sum = splat(0);
        SUM_IN_ANY_ORDER
        for (size_t j = 0; j <= i; j++) {
            const entry term = scaled(roots[j], inverse[i * n + j]);
            sum += real_part(times(term, conjugate(term)));
        }
        total += sum;
    }
    return total;
}

/* A bound on it from L alone: substitution in which nothing cancels. */
INLINE lane condition_bound(size_t n, const lane *roots, const entry *l, lane *x)
{
    lane total = splat(0);
    for (size_t i = 0; i < n; i++) {
        lane sum = roots[i];
        SUM_IN_ANY_ORDER
        for (size_t j = 0; j < i; j++)
            sum += sum_of_sizes(l[i * n + j]) * x[j];
        x[i] = sum / real_part(l[i * n + i]);
        total += x[i] * x[i];
    }
    return total;
}

/* `inverse` may be `pack`. */
static unsigned factor(size_t n, double *pack, double *inverse, double condition, ro_arena *arena)
{
    RO_ARENA_FRAME(arena);
    entry *a = (entry *)pack;
    lane *roots = take_lanes(arena, n);
    for (size_t i = 0; i < n; i++)
        roots[i] = lane_sqrt(real_part(a[i * n + i]));
    const unsigned definite = cholesky(n, a);
    if (!definite)
        return ALL_LANES;
    if (!inverse &&
        bits(condition_bound(n, roots, a, take_lanes(arena, n)) < condition) == ALL_LANES)
        return ALL_LANES & ~definite;
    inverse = inverse ? inverse : (double *)take_entries(arena, n * n);
    if (inverse != pack)
        memcpy(inverse, a, n * n * sizeof *a);
    invert_lower(n, (entry *)inverse);
    return ALL_LANES &
           ~(definite & bits(condition_estimate(n, roots, (entry *)inverse) < condition));
}

INLINE void weigh(size_t n, const double *vectors, const double *weights, bool divide, double *pack,
                  ro_arena *arena)
{
    RO_ARENA_FRAME(arena);
    const entry *v = (const entry *)vectors, *k = (const entry *)weights;
    entry *a = (entry *)pack, *half = take_entries(arena, n * n);
    multiply(n, v, a, half, 0);
    multiply(n, half, v, a, B_TRANSPOSED | C_LOWER);
    for (size_t i = 0; i < n; i++)
        for (size_t e = i * n; e <= i * n + i; e++) {
            const lane weight = real_part(k[e]), inverse = 1 / weight;
            a[e] = scaled(divide ? inverse : weight, a[e]);
        }
    mirror(n, a);
    multiply(n, a, v, half, 0);
    multiply(n, v, half, a, A_TRANSPOSED | C_LOWER);
    mirror(n, a);
}

/* Keeps the lower triangle of A: `below` times the entries under the diagonal, and the diagonal
 * times that of D, if there is one, or else halved. */
INLINE void keep_lower(size_t n, double below, const entry *d, entry *a)
{
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < i; j++) {
            a[i * n + j] = scaled(splat(below), a[i * n + j]);
            a[j * n + i] = from_real(splat(0));
        }
        const size_t e = i * n + i;
        a[e] = from_real(real_part(a[e]) * (d ? real_part(d[e]) : splat(0.5)));
    }
}

INLINE void log_cholesky_slope(size_t n, const double *factor, const double *inverse, double *pack,
                               ro_arena *arena)
{
    RO_ARENA_FRAME(arena);
    const entry *l = (const entry *)factor;
    entry *a = (entry *)pack, *product = take_entries(arena, n * n);
    if (inverse) {
        whiten(n, (const entry *)inverse, a, arena);
        keep_lower(n, 1, NULL, a);
        multiply(n, l, a, product, A_LOWER | C_LOWER);
        keep_lower(n, M_SQRT1_2, (const entry *)inverse, product);
        mirror(n, product);
    } else {
        keep_lower(n, M_SQRT2, l, a);
        multiply(n, a, l, product, B_TRANSPOSED | B_LOWER);
        symmetrize(n, product);
    }
    for (size_t e = 0; e < n * n; e++)
        a[e] = scaled(splat(inverse ? 1 : 2), product[e]);
}

INLINE void log_cholesky(size_t n, double *pack)
{
    entry *l = (entry *)pack;
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < i; j++)
            l[i * n + j] = scaled(splat(M_SQRT1_2), l[i * n + j]);
        l[i * n + i] = from_real(lane_log(real_part(l[i * n + i])));
    }
    mirror(n, l);
}

INLINE void add_lower(size_t n, lane w, const entry *a, entry *sum)
{
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++)
            sum[i * n + j] = plus(sum[i * n + j], scaled(w, a[i * n + j]));
}

INLINE unsigned survey(size_t n, double *pack, const double *weights, double condition, double *sum,
                       double *inverse_sum, ro_arena *arena)
{
    RO_ARENA_FRAME(arena);
    entry *a = (entry *)pack, *inverse = take_entries(arena, n * n);
    add_lower(n, load(weights), a, (entry *)sum);
    const unsigned doubtful = factor(n, pack, pack, condition, arena);
    multiply(n, a, a, inverse, A_TRANSPOSED | A_UPPER | C_LOWER);
    add_lower(n, load(weights), inverse, (entry *)inverse_sum);
    return doubtful;
}

/* Eigenvalues, less `shift`, become their logarithms. Returns the lanes to be trusted. */
INLINE unsigned take_logarithms(size_t n, lane shift, double condition, lane *values)
{
    lane least = splat(INFINITY), most = shift;
    for (size_t i = 0; i < n; i++) {
        const lane value = values[i] + shift, lost = values[i] - (value - shift);
        least = lane_min(value, least);
        most = lane_max(value, most);
        values[i] = lane_log(lane_abs(value)) + lost / value;
    }
    return bits(least * condition > most) & bits(least > 1e-280);
}

/* Where A and X are of one size, A - X is whitened instead, and near points keep their digits. */
INLINE unsigned generalized_eigen(const ro_pencils *p, ro_arena *arena)
{
    RO_ARENA_FRAME(arena);
    const size_t n = p->n, size = PARTS * n * n;
    const lane *x = (const lane *)(p->x ? p->x : p->a);
    lane *all = p->vectors ? (lane *)p->vectors : take_lanes(arena, p->packs * size);
    lane *logs = (lane *)p->logs, shifts[RO_PACKS_ABREAST];
    for (size_t k = 0; k < p->packs; k++) {
        const lane *a = (const lane *)p->a + k * size;
        const lane t = choose(lane_abs(a[0] - x[0]) < x[0] / 2, splat(p->x ? 1 : 0), splat(0));
        lane *w = all + k * size;
        for (size_t e = 0; e < size; e++)
            w[e] = a[e] - t * x[e];
        if (p->whitener)
            whiten(n, (const entry *)p->whitener, (entry *)w, arena);
        shifts[k] = t;
    }
    const unsigned converged = eigen(n, p->packs, (entry *)all, logs, p->vectors != NULL, arena);
    unsigned trusted = 0;
    for (size_t k = 0; k < p->packs; k++)
        trusted |= take_logarithms(n, shifts[k], p->condition, logs + k * n) << k * LANES;
    return ((1U << p->packs * LANES) - 1) & ~(converged & trusted);
}

/* out = c_0 + c_1 A + c_2 A^2 + out, given A^2. */
INLINE void add_quadratic(size_t n, const double *c, const entry *a, const entry *square,
                          entry *out)
{
    for (size_t e = 0; e < n * n; e++)
        out[e] = plus(plus(out[e], scaled(splat(c[1]), a[e])), scaled(splat(c[2]), square[e]));
    for (size_t i = 0; i < n; i++)
        out[i * n + i] = plus(out[i * n + i], from_real(splat(c[0])));
}

/* F^H F, with F = expm(A / 2) L^H. Taylor's series is exact to rounding up to a norm of 1/2, and is
 * summed three terms at a time (Paterson and Stockmeyer). Squarings do the rest. */
INLINE unsigned exponential(size_t n, const double *l, double *pack, ro_arena *arena)
{
    enum { TERMS = 15, MOST_SQUARINGS = 5 };
    const double *c = inverse_factorials;
    RO_ARENA_FRAME(arena);
    const size_t size = n * n;
    entry *a = (entry *)pack, *square = take_entries(arena, 4 * size), *cube = square + size;
    entry *const sums[] = {cube + size, cube + 2 * size};
    lane norm_squared;
    dot(PARTS * size, pack, pack, (double *)&norm_squared);
    const unsigned good = bits(norm_squared <= 1 << 2 * MOST_SQUARINGS);
    unsigned squarings = 0, at = 0;
    while (good & bits(norm_squared > (double)(1U << 2 * squarings)))
        squarings++;
    for (size_t e = 0; e < size; e++) {
        a[e] = scaled(splat(0.5 / (double)(1U << squarings)), a[e]);
        sums[at][e] = ZERO;
    }
    multiply_packs(n, pack, pack, (double *)square);
    multiply_packs(n, pack, (double *)square, (double *)cube);
    add_quadratic(n, c + TERMS - 3, a, square, sums[at]);
    for (size_t k = TERMS - 3; k > 0; k -= 3, at ^= 1) {
        multiply_packs(n, (double *)sums[at], (double *)cube, (double *)sums[at ^ 1]);
        add_quadratic(n, c + k - 3, a, square, sums[at ^ 1]);
    }
    for (; squarings > 0; squarings--, at ^= 1)
        multiply_packs(n, (double *)sums[at], (double *)sums[at], (double *)sums[at ^ 1]);
    multiply(n, sums[at], (const entry *)l, square, B_TRANSPOSED | B_LOWER);
    for (size_t e = 0; e < size; e++)
        a[e] = ZERO;
    add_cross_product(n, square, square, a);
    mirror(n, a);
    return ALL_LANES & ~good;
}

INLINE void add_composed(size_t n, const double *weights, const double *packed_values,
                         const double *vectors, double *squares, double *sum, ro_arena *arena)
{
    RO_ARENA_FRAME(arena);
    const lane *values = (const lane *)packed_values, w = weights ? load(weights) : splat(1);
    const entry *v = (const entry *)vectors;
    lane square = {0};
    for (size_t i = 0; i < n; i++)
        square += values[i] * values[i];
    store(squares, load(squares) + w * square);
    if (!sum)
        return;
    entry *weighed = take_entries(arena, n * n);
    for (size_t i = 0; i < n; i++) {
        const lane weight = w * values[i];
        for (size_t j = 0; j < n; j++)
            weighed[i * n + j] = scaled(weight, v[i * n + j]);
    }
    add_cross_product(n, v, weighed, (entry *)sum);
}

/* tanh d = (a - b) / (a + b) for the eigenvalues a and b; a series takes over where that cancels.
 */
INLINE void curvatures(size_t n, const double *weights, const double *packed_logs, double *out,
                       ro_arena *arena)
{
    RO_ARENA_FRAME(arena);
    const lane *logs = (const lane *)packed_logs, w = load(weights);
    lane *values = take_lanes(arena, n), *k = (lane *)out;
    for (size_t i = 0; i < n; i++) {
        values[i] = i ? lane_exp(logs[i] - logs[0]) : splat(1);
        for (size_t j = 0; j < i; j++) {
            const lane d = (logs[i] - logs[j]) / 2, square = d * d;
            k[j] = w * choose(square < 1e-4, square * (1.0 / 3 - square * (1.0 / 45)),
                              d * (values[i] + values[j]) / (values[i] - values[j]) - 1);
        }
        k += i;
    }
}

static void add_hessian(size_t n, size_t packs, const double *curvatures, const double *vectors,
                        const double *l, double *sum, ro_arena *arena)
{
    RO_ARENA_FRAME(arena);
    entry *work = take_entries(arena, 2 * n * n);
    for (size_t p = 0; p < packs; p++)
        add_weighed(n, (const lane *)curvatures + p * (n * (n - 1) / 2),
                    (const entry *)vectors + p * n * n, (const entry *)l, (entry *)sum, work);
}

#if LANES == 1
#define ROUGH_KERNELS NULL, NULL
#else
ro_hessian_kernel ROUGH_HESSIAN;

static void narrow(size_t size, size_t packs, double *pack)
{
    for (size_t p = 0; p < packs; p += 2) {
        const lane *a = (const lane *)pack + p * size, *next = p + 1 < packs ? a + size : NULL;
        float_half *halves = (float_half *)(pack + p * size * LANES);
        for (size_t e = 0; e < size; e++) {
            halves[2 * e] = __builtin_convertvector(a[e], float_half);
            halves[2 * e + 1] = (float_half){0};
            if (next)
                halves[2 * e + 1] = __builtin_convertvector(next[e], float_half);
        }
    }
}

#define ROUGH_KERNELS ROUGH_HESSIAN, narrow
#endif

#define PACK_KERNELS                                                                               \
    {                                                                                              \
        LANES, gather, scatter, spread, fold, dot, add_moments, symmetrize_pack,                   \
            check_and_symmetrize, mirror_pack, multiply_packs, congruence, factor, weigh,          \
            log_cholesky, log_cholesky_slope, survey, generalized_eigen, exponential,              \
            add_composed, curvatures, add_hessian, ROUGH_KERNELS                                   \
    }

#endif
