/* The stages of eigen.c. The reduction has its vectors along the rows; after it, each lane holds
 * one eigenvalue or one eigenvector. */
#include "linalg/kernels/kernels.h"
#include "linalg/kernels/lane.h"

#include <float.h>

enum { ABREAST = REGISTERS == 32 ? 4 : 3 }; /* vectors whose chains of operations overlap */

INLINE size_t vectors_in(size_t n)
{
    return (n + LANES - 1) / LANES;
}

INLINE lane counting_from(size_t first)
{
    lane x = {0};
    EACH (l, LANES)
        x[l] = (double)l;
    return x + (double)first;
}

/* Zeros from entry m to the end of its vector. */
INLINE void cut_at(size_t m, lane *x)
{
    x[m / LANES] = choose(counting_from(0) < (double)(m % LANES), x[m / LANES], splat(0));
}

INLINE double dot(size_t m, const lane *x, const lane *y)
{
    lane sum = {0};
    for (size_t j = 0; j < vectors_in(m); j++)
        sum += x[j] * y[j];
    return lane_sum(sum);
}

/* A -= u w^T + w u^T and then p = A v, in one pass over the tiles up to the diagonal. */
static void update_and_multiply(size_t m, double *a, size_t row, const lane *restrict u,
                                const lane *restrict w, const lane *restrict v, lane *restrict p)
{
    for (size_t i = 0; i < vectors_in(m); i++, a += LANES * row) {
        lane sums[LANES], ui[LANES], wi[LANES], vi[LANES];
        EACH (r, LANES) {
            ui[r] = splat(u[i][r]);
            wi[r] = splat(w[i][r]);
            vi[r] = splat(v[i][r]);
            sums[r] = splat(0);
        }
        for (size_t j = 0; j <= i; j++) {
            const lane uj = u[j], wj = w[j], vj = v[j];
            lane across[2] = {p[j]};
            EACH (r, LANES) {
                lane *entry = (lane *)(a + r * row) + j;
                const lane updated = *entry = *entry - ui[r] * wj - wi[r] * uj;
                sums[r] += updated * vj;
                across[r % 2] += updated * vi[r];
            }
            p[j] = across[0] + across[1];
        }
        p[i] = lane_sums(sums); /* a diagonal tile is whole, and counts once */
    }
}

/* Each step leaves its update pending, for the pass of the next. */
static void tridiagonalize(const ro_tridiagonal *t, double *work)
{
    const size_t n = t->n, row = t->row;
    lane *u = (lane *)work, *w = u + row / LANES, *p = w + row / LANES;
    memset(work, 0, 3 * row * sizeof *work);
    for (size_t i = n; i-- > 0;) {
        double *entries = t->reflections + i * row;
        lane *v = (lane *)entries;
        const double ui = work[i], wi = work[row + i];
        for (size_t j = 0; j <= i / LANES; j++)
            v[j] -= ui * w[j] + wi * u[j];
        t->d[i] = entries[i];
        if (i == 0)
            break;
        cut_at(i, v);
        cut_at(i, u);
        cut_at(i, w);
        const double square = dot(i, v, v), length = copysign(sqrt(square), entries[i - 1]);
        const double lead = entries[i - 1] + length,
                     tau = square > 1e-100 ? 1 / (length * lead) : 0;
        v[(i - 1) / LANES] =
            choose(counting_from(0) == (double)((i - 1) % LANES), splat(lead), v[(i - 1) / LANES]);
        t->e[i - 1] = -length;
        t->taus[i] = tau;

        lane *copy = p + row / LANES; /* the pass writes the rows around v */
        for (size_t j = 0; j < vectors_in(i); j++)
            copy[j] = v[j];
        update_and_multiply(i, t->reflections, row, u, w, copy, p);
        const double along = tau * tau / 2 * dot(i, p, copy);
        for (size_t j = 0; j < vectors_in(i); j++) {
            u[j] = copy[j];
            w[j] = tau * p[j] - along * u[j];
        }
    }
}

typedef uint64_t counter __attribute__((vector_size(sizeof(lane))));

/* The power of 2 that brings x near 1. */
INLINE lane rescaler(lane x)
{
    const uint64_t exponent = (uint64_t)0x7ff << 52;
    return (lane)(exponent - ((uint64_t)1 << 52) - ((counter)x & exponent));
}

/* The eigenvalues below x are as many as the changes of sign among the leading minors of T - x
 * (Sturm). Their recurrence needs no division, but a new scale now and then. */
INLINE void count_below(const ro_tridiagonal *t, size_t vectors, const lane *x, counter *counts)
{
    lane minor[ABREAST], earlier[ABREAST];
    EACH (v, vectors) {
        minor[v] = splat(1);
        earlier[v] = splat(0);
        counts[v] = (counter){0};
    }
    for (size_t first = 0; first < t->n; first += 8) {
        for (size_t i = first; i < ro_min(first + 8, t->n); i++)
            EACH (v, vectors) {
                const lane known = t->couplings[i] * earlier[v];
                earlier[v] = minor[v];
                minor[v] = (t->d[i] - x[v]) * minor[v] + known;
                counts[v] += ((counter)minor[v] ^ (counter)earlier[v]) >> 63;
            }
        EACH (v, vectors) {
            const lane scale = rescaler(lane_abs(minor[v]) + lane_abs(earlier[v]));
            minor[v] *= scale;
            earlier[v] *= scale;
        }
    }
}

INLINE void bisect_some(const ro_tridiagonal *t, size_t first, size_t vectors, double *values)
{
    lane x[ABREAST];
    counter counts[ABREAST], ranks[ABREAST];
    EACH (v, vectors) {
        x[v] = splat(0);
        ranks[v] = __builtin_convertvector(counting_from(first + v * LANES), counter);
    }
    double step = 1;
    for (int bit = 0; bit <= DBL_MANT_DIG; bit++) {
        step /= 2;
        count_below(t, vectors, x, counts);
        EACH (v, vectors)
            x[v] += choose((mask)counts[v] > (mask)ranks[v], splat(-step), splat(step));
    }
    EACH (v, vectors)
        store(values + first + v * LANES, x[v]);
}

/* Makes the call on each strip of the columns from `first` to `end`, with a constant width. */
#define EACH_STRIP(first, end, vectors, call)                                                      \
    for (size_t left = vectors_in((end) - (first)); left > 0;) {                                   \
        const size_t wanted = left <= ABREAST ? left : left == ABREAST + 1 ? left / 2 : ABREAST;   \
        EACH (vectors, ABREAST + 1)                                                                \
            if ((vectors) > 0 && (vectors) == wanted)                                              \
                (call);                                                                            \
        (first) += wanted * LANES;                                                                 \
        left -= wanted;                                                                            \
    }

static void bisect(const ro_tridiagonal *t, size_t first, size_t end, double *values)
{
    EACH_STRIP(first, end, vectors, bisect_some(t, first, vectors, values));
}

INLINE lane as_pivot(lane x)
{
    return choose(lane_abs(x) < 1e-20, splat(1e-20), x);
}

/* Products of entries then stay clear of the subnormal numbers, which are slow. */
INLINE lane flushed(lane x)
{
    return choose(lane_abs(x) < 1e-100, splat(0), x);
}

/* T - x is factored from both ends. Where the two meet with the least pivot, the eigenvector is
 * large: it is set to 1 there, and the factors give the rest (Parlett and Dhillon, 1997). */
static void twist_some(const ro_tridiagonal *t, lane x, lane *z, lane *up)
{
    const size_t last = t->n - 1, row = t->row / LANES;
    const double *d = t->d, *e = t->e;
    lane *down = z; /* until the vector takes its place */
    lane top = d[0] - x, bottom = d[last] - x;
    for (size_t i = 0, k = last - 1; i < last; i++, k--) {
        const lane lower = down[i * row] = e[i] / as_pivot(top);
        const lane upper = up[k * row] = e[k] / as_pivot(bottom);
        top = d[i + 1] - x - e[i] * lower;
        bottom = d[k] - x - e[k] * upper;
    }
    lane least = lane_abs(top), meeting = splat((double)last), from_above = splat(0);
    for (size_t i = 0; i < last; i++) {
        const lane pivot = lane_abs(d[i] - x - e[i] * up[i * row] - from_above);
        from_above = e[i] * down[i * row];
        meeting = choose(pivot < least, splat((double)i), meeting);
        least = lane_min(pivot, least);
    }
    lane entry = z[last * row] = splat(1);
    for (size_t i = last; i-- > 0;)
        z[i * row] = entry = choose((double)i < meeting, flushed(-down[i * row] * entry), splat(1));
    lane square = entry * entry;
    for (size_t i = 1; i <= last; i++) {
        entry = choose((double)i > meeting, flushed(-up[(i - 1) * row] * entry), z[i * row]);
        z[i * row] = entry;
        square += entry * entry;
    }
    const lane scale = 1 / lane_sqrt(square);
    for (size_t i = 0; i <= last; i++)
        z[i * row] *= scale;
}

static void twist(const ro_tridiagonal *t, size_t first, size_t end, const double *values,
                  double *z, double *work)
{
    for (size_t j = first; j < end; j += LANES)
        twist_some(t, load(values + j), (lane *)(z + j), (lane *)(work + j));
}

/* A pass applies one reflection, and takes the inner products for the next. */
INLINE void restore_some(const ro_tridiagonal *t, size_t vectors, double *z)
{
    const size_t n = t->n, row = t->row;
    lane along[ABREAST];
    EACH (v, vectors)
        along[v] = splat(0);
    for (size_t i = 0; i < n; i++) {
        const size_t next = ro_min(i + 1, n - 1);
        const double *now = t->reflections + i * row, *then = t->reflections + next * row;
        lane sums[ABREAST];
        EACH (v, vectors)
            sums[v] = splat(0);
        for (size_t r = 0; r <= i; r++) {
            lane *entries = (lane *)(z + r * row);
            const double from_now = now[r], from_then = then[r];
            EACH (v, vectors)
                sums[v] += from_then * (entries[v] -= from_now * along[v]);
        }
        EACH (v, vectors)
            along[v] = t->taus[next] * sums[v];
    }
}

static void restore(const ro_tridiagonal *t, size_t first, size_t end, double *z)
{
    EACH_STRIP(first, end, vectors, restore_some(t, vectors, z + first));
}

const ro_spectral_kernels RO_KERNEL(ro_spectral) = {tridiagonalize, bisect, twist, restore};
