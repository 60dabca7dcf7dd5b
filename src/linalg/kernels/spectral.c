/* The stages of eigen.c. The reduction has its vectors along the rows; after it, each lane holds
 * one eigenvalue or one eigenvector. */
#include "base/parallel.h"
#include "linalg/kernels/kernels.h"
#include "linalg/kernels/twist.h"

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

/* A -= u w^T + w u^T and then p = A v, in one pass over the leading m x m block. */
typedef struct {
    double *a;
    size_t m;
    lane *u, *w, *v, *p; /* p is followed by one like it for each further piece */
    size_t p_step, pieces;
} pass;

/* The pieces have equal areas. They depend on m alone, so the bits do not on the threads. */
enum { PIECE_ORDER = 128, MOST_PIECES = 16 };

INLINE size_t first_tile(const pass *s, size_t piece)
{
    return (size_t)((double)vectors_in(s->m) * sqrt((double)piece / (double)s->pieces));
}

/* Some rows of tiles, up to the diagonal. */
static void update_and_multiply(void *context, size_t piece, size_t thread)
{
    (void)thread;
    const pass *s = context;
    const lane *restrict u = s->u, *restrict w = s->w, *restrict v = s->v;
    lane *restrict p = s->p + piece * s->p_step;
    const size_t first = first_tile(s, piece), end = first_tile(s, piece + 1);
    for (size_t j = 0; j < first; j++)
        p[j] = splat(0);
    for (size_t i = first; i < end; i++) {
        double *a = s->a + ro_packed_row(i * LANES);
        const size_t row = ro_packed_row(i * LANES + 1) - ro_packed_row(i * LANES);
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

INLINE void run_pass(pass *s)
{
    for (s->pieces = 1; s->pieces < MOST_PIECES && 2 * s->pieces * PIECE_ORDER <= s->m;)
        s->pieces *= 2;
    if (s->pieces == 1)
        update_and_multiply(s, 0, 0);
    else
        ro_parallel_for(s->pieces, ro_split_threads(), update_and_multiply, s);
    for (size_t j = first_tile(s, 1); j < vectors_in(s->m); j++)
        s->p[j] = splat(0);
    for (size_t piece = 1; piece < s->pieces; piece++)
        for (size_t j = 0, end = first_tile(s, piece + 1); j < end; j++)
            s->p[j] += s->p[piece * s->p_step + j];
}

/* Each step leaves its update pending, for the pass of the next. */
static void tridiagonalize(const ro_tridiagonal *t, double *work)
{
    const size_t n = t->n, row = t->padded, step = row / LANES;
    lane *u = (lane *)work, *w = u + step, *copy = w + step, *p = copy + step;
    memset(work, 0, 2 * row * sizeof *work);
    for (size_t i = n; i-- > 0;) {
        double *entries = t->reflections + ro_packed_row(i);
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

        for (size_t j = 0; j < vectors_in(i); j++) /* the pass writes the rows around v */
            copy[j] = v[j];
        run_pass(&(pass){t->reflections, i, u, w, copy, p, .p_step = step});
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

INLINE void store_some(double *to, lane x, size_t count)
{
    if (count < LANES)
        store_part(to, x, count);
    else
        store(to, x);
}

static void twist(const ro_tridiagonal *t, size_t first, size_t end, const double *values,
                  double *z, size_t z_row, double *work)
{
    const size_t n = t->n;
    lane *d = (lane *)work, *e = d + n, *vector = e + n;
    for (size_t i = 0; i < n; i++) {
        d[i] = splat(t->d[i]);
        e[i] = splat(t->e[i]);
    }
    for (size_t j = first; j < end; j += LANES) {
        twisted_vectors(n, d, e, 1, (const lane *)(values + j), vector, vector + n);
        for (size_t i = 0; i < n; i++)
            store_some(z + i * z_row + j, vector[i], end - j);
    }
}

/* A pass applies one reflection, and takes the inner products for the next. It works on a gapless
 * copy of the strip, which takes in each row when the reflections reach it. */
INLINE void restore_some(const ro_tridiagonal *t, size_t vectors, size_t left, double *z,
                         size_t z_row, lane *strip)
{
    const size_t n = t->n;
    lane along[ABREAST];
    EACH (v, vectors)
        along[v] = splat(0);
    for (size_t i = 0; i < n; i++) {
        const size_t next = ro_min(i + 1, n - 1);
        const double *now = t->reflections + ro_packed_row(i);
        const double *then = t->reflections + ro_packed_row(next);
        lane sums[ABREAST];
        EACH (v, vectors) {
            sums[v] = splat(0);
            strip[i * vectors + v] =
                load_part(z + i * z_row + v * LANES, ro_min(left - v * LANES, LANES));
        }
        for (size_t r = 0; r <= i; r++) {
            const double from_now = now[r], from_then = then[r];
            EACH (v, vectors)
                sums[v] += from_then * (strip[r * vectors + v] -= from_now * along[v]);
        }
        EACH (v, vectors)
            along[v] = t->taus[next] * sums[v];
    }
    for (size_t i = 0; i < n; i++)
        EACH (v, vectors)
            store_some(z + i * z_row + v * LANES, strip[i * vectors + v], left - v * LANES);
}

static void restore(const ro_tridiagonal *t, size_t first, size_t end, double *z, size_t z_row,
                    double *work)
{
    EACH_STRIP(first, end, vectors,
               restore_some(t, vectors, end - first, z + first, z_row, (lane *)work));
}

const ro_spectral_kernels RO_KERNEL(ro_spectral) = {tridiagonalize, bisect, twist, restore};
