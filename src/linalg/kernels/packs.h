/* The ro_pack_kernels, written once over lanes. The including file first defines these, on n x n
 * matrices of lanes:
 *
 *   multiply(n, A, B, C, form)     C = A B, as `form` modifies it
 *   symmetrize(n, a)               a = (a + a^T) / 2
 *   mirror(n, a)                   a = the symmetric matrix with a's lower triangle
 *   whiten(n, W, a, arena)         a = W a W^T in the lower triangle, for a lower triangular W
 *   invert_factor(n, a)            a = L^-1 with zeros above, where a = L L^T; the good lanes
 *   eigen(n, a, d, vectors, arena) as textbook_eigen
 */
#ifndef RO_KERNELS_PACKS_H
#define RO_KERNELS_PACKS_H

#include "linalg/kernels/form.h"
#include "linalg/kernels/kernels.h"
#include "linalg/kernels/lane.h"

INLINE lane *take(ro_arena *a, size_t count)
{
    return (lane *)ro_arena_take(a, count * LANES);
}

/* The matrices as they are, one in each lane. */
INLINE void gather(size_t n, const double *const *matrices, lane *a)
{
    const size_t size = n * n;
    for (size_t at = 0; size >= LANES && at < size; at += LANES) {
        const size_t first = ro_min(at, size - LANES);
        lane tile[LANES];
        EACH (l, LANES)
            tile[l] = load(matrices[l] + first);
        transpose_lanes(tile);
        EACH (l, LANES)
            a[first + l] = tile[l];
    }
    for (size_t e = 0; size < LANES && e < size; e++) {
        lane entry = {0};
        EACH (l, LANES)
            LANE(entry, l) = matrices[l][e];
        a[e] = entry;
    }
}

INLINE void pack(size_t n, const double *const *matrices, double *out)
{
    gather(n, matrices, (lane *)out);
    symmetrize(n, (lane *)out);
}

INLINE void spread(size_t entries, const double *values, double *out)
{
    for (size_t e = 0; e < entries; e++)
        ((lane *)out)[e] = splat(values[e]);
}

INLINE void fold(size_t entries, const double *packed, double *out)
{
    size_t e = 0;
    for (; e + LANES <= entries; e += LANES) {
        lane sums[LANES];
        EACH (l, LANES)
            sums[l] = ((const lane *)packed)[e + l];
        store(out + e, load(out + e) + lane_sums(sums));
    }
    for (; e < entries; e++)
        out[e] += lane_sum(((const lane *)packed)[e]);
}

INLINE unsigned survey(size_t n, const double *const *matrices, const double *weights,
                       double asymmetry, double condition, double *sum, double *inverse_sum,
                       ro_arena *arena)
{
    RO_ARENA_FRAME(arena);
    lane *a = take(arena, n * n), *inverse = take(arena, n * n), *diagonal = take(arena, n);
    const lane w = load(weights);
    unsigned good = ALL_LANES;
    gather(n, matrices, a);
    for (size_t i = 0; i < n; i++) {
        diagonal[i] = a[i * n + i];
        for (size_t j = 0; j <= i; j++) {
            const lane lower = a[i * n + j], upper = a[j * n + i];
            good &= bits(lane_abs(lower - upper) <= asymmetry * lane_min(diagonal[i], diagonal[j]));
            a[i * n + j] = 0.5 * lower + 0.5 * upper;
            ((lane *)sum)[i * n + j] += w * a[i * n + j];
        }
    }
    good &= invert_factor(n, a);
    multiply(n, a, a, inverse, A_TRANSPOSED | A_UPPER | C_LOWER);

    lane estimates = {0};
    for (size_t i = 0; i < n; i++) {
        estimates += diagonal[i] * inverse[i * n + i];
        for (size_t j = 0; j <= i; j++)
            ((lane *)inverse_sum)[i * n + j] += w * inverse[i * n + j];
    }
    return ALL_LANES & ~(good & bits(estimates < condition));
}

/* Where A and X are of one size, A - X is whitened instead, and near points keep their digits. */
INLINE unsigned relate(size_t n, const double *packed, const double *packed_x,
                       const double *whitener, double *packed_logs, double *vectors,
                       ro_arena *arena)
{
    RO_ARENA_FRAME(arena);
    const lane *a = (const lane *)packed, *x = (const lane *)packed_x;
    lane *w = vectors ? (lane *)vectors : take(arena, n * n);
    lane *logs = (lane *)packed_logs;

    const lane t = choose(lane_abs(a[0] - x[0]) < x[0] / 2, splat(1), splat(0));
    for (size_t e = 0; e < n * n; e++)
        w[e] = a[e] - t * x[e];
    whiten(n, (const lane *)whitener, w, arena);
    const unsigned converged = eigen(n, w, logs, vectors != NULL, arena);

    lane least = splat(INFINITY), most = t;
    for (size_t i = 0; i < n; i++) {
        const lane value = logs[i] + t, lost = logs[i] - (value - t);
        least = lane_min(value, least);
        most = lane_max(value, most);
        logs[i] = lane_log(lane_abs(value)) + lost / value;
    }
    const unsigned trusted = bits(least * RO_TRUSTED_CONDITION > most) & bits(least > 1e-280);
    return ALL_LANES & ~(converged & trusted);
}

INLINE void add_logs(size_t n, const double *weights, const double *packed_logs,
                     const double *vectors, double *squares, double *sum, ro_arena *arena)
{
    RO_ARENA_FRAME(arena);
    const lane *logs = (const lane *)packed_logs, *v = (const lane *)vectors, w = load(weights);
    lane square = {0};
    for (size_t i = 0; i < n; i++)
        square += logs[i] * logs[i];
    *(lane *)squares += w * square;
    if (!sum)
        return;
    lane *scaled = take(arena, n * n);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            scaled[i * n + j] = w * logs[i] * v[i * n + j];
    multiply(n, v, scaled, (lane *)sum, A_TRANSPOSED | C_LOWER | C_ADD);
}

/* tanh d = (a - b) / (a + b) for the eigenvalues a and b; a series takes over where that cancels.
 */
INLINE void curvatures(size_t n, const double *weights, const double *packed_logs, double *out,
                       ro_arena *arena)
{
    RO_ARENA_FRAME(arena);
    const lane *logs = (const lane *)packed_logs, w = load(weights);
    lane *values = take(arena, n), *k = (lane *)out;
    for (size_t i = 0; i < n; i++) {
        values[i] = i ? lane_exp(logs[i] - logs[0]) : splat(1);
        for (size_t j = 0; j < i; j++) {
            const lane d = (logs[i] - logs[j]) / 2, square = d * d;
            k[j] = w * choose(square < 1e-4, 1 + square * (1.0 / 3 - square * (1.0 / 45)),
                              d * (values[i] + values[j]) / (values[i] - values[j]));
        }
        k += i;
    }
}

INLINE void add_hessian(size_t n, const double *weights, const double *packed_curvatures,
                        const double *vectors, const double *e, double *sum, ro_arena *arena)
{
    RO_ARENA_FRAME(arena);
    const lane *k = (const lane *)packed_curvatures, *v = (const lane *)vectors, w = load(weights);
    lane *half = take(arena, n * n), *b = take(arena, n * n);
    multiply(n, v, (const lane *)e, half, 0);
    multiply(n, half, v, b, B_TRANSPOSED | C_LOWER);
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < i; j++)
            b[i * n + j] *= k[j];
        b[i * n + i] *= w;
        k += i;
    }
    mirror(n, b);
    multiply(n, b, v, half, 0);
    multiply(n, v, half, (lane *)sum, A_TRANSPOSED | C_LOWER | C_ADD);
}

#define PACK_KERNELS                                                                               \
    {                                                                                              \
        LANES, pack, spread, fold, survey, relate, add_logs, curvatures, add_hessian               \
    }

#endif
