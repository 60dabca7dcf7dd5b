#include "statistics/pca/sketch.h"

#include "linalg/decompose.h"

#include <math.h>

enum { PLAIN_STEPS = 2, MOST_SHIFTED_STEPS = 6 };

size_t ro_sketch_columns(size_t n, size_t p)
{
    const size_t extra = 8 + p / 4, room = (n - p) / 2;
    return p + (extra < room ? extra : room);
}

size_t ro_sketch_scratch(const ro_scatter *s, size_t p)
{
    const size_t k = ro_sketch_columns(s->n, p);
    return (2 * s->n + k + 1) * k + ro_scatter_scratch(s, k) + ro_mat_scratch(RO_REAL, s->n, k);
}

/* The variance along column j of Q. Subspace iteration keeps the columns in falling order. */
static double variance(ro_mat Q, ro_mat SQ, size_t j)
{
    return ro_mat_dot(ro_mat_block(Q, 0, j, Q.rows, 1), ro_mat_block(SQ, 0, j, Q.rows, 1));
}

/* Q = qf(S Q - shift Q), and then SQ = S Q. */
static void iterate(const ro_scatter *s, double shift, ro_mat Q, ro_mat SQ, ro_workspace *w)
{
    ro_mat_add(1, SQ, -shift, Q, Q);
    ro_mat_qf(Q, &w->arena);
    ro_scatter_apply(s, NULL, Q, SQ, (ro_mat){0}, w);
}

ro_status ro_sketch(const ro_scatter *s, ro_mat U, ro_mat SU, double *separation, ro_workspace *w)
{
    ro_arena *a = &w->arena;
    RO_ARENA_FRAME(a);
    const size_t p = U.cols, k = ro_sketch_columns(s->n, p);
    if (p == s->n) { /* there is only one subspace */
        ro_mat_identity(U);
        ro_scatter_apply(s, NULL, U, SU, (ro_mat){0}, w);
        return RO_OK;
    }
    const ro_mat Q = ro_mat_take(a, RO_REAL, s->n, k), SQ = ro_mat_like(a, Q);
    for (size_t i = 0; i < s->n * k; i++)
        Q.v[i] = ro_random_uniform(w) - 0.5;
    ro_scatter_apply(s, NULL, Q, SQ, (ro_mat){0}, w);
    for (int step = 0; step < PLAIN_STEPS; step++)
        iterate(s, 0, Q, SQ, w);

    /* Shifts at the zeros of a Chebyshev polynomial damp the variances from 0 to `top` evenly. */
    const double last = fmin(variance(Q, SQ, k - 1), variance(Q, SQ, p - 1)), top = 0.9 * last;
    const double ratio = variance(Q, SQ, p - 1) / top;
    /* The unwanted parts should shrink by about e^-8, and by more when products are cheap. */
    const double wanted = (s->matrix ? 10 : 8) - PLAIN_STEPS * log(ratio);
    const double steps = last > 1e-14 * s->trace
                             ? fmin(round(wanted / acosh(2 * ratio - 1)), MOST_SHIFTED_STEPS)
                             : 0;
    for (int step = 0; step < steps; step++)
        iterate(s, top * (1 + cos(M_PI * (step + 0.5) / steps)) / 2, Q, SQ, w);

    /* The best p directions within Q. */
    const ro_mat V = ro_mat_take(a, RO_REAL, k, k);
    ro_mat_mul_lower(1, ro_adj(Q), SQ, 0, V);
    double *values = ro_arena_take(a, k);
    if (!ro_mat_eigh(V, values, a))
        return ro_fail(RO_UNDEFINED, "the variances overflow");
    ro_mat_mul(1, Q, ro_adj(ro_mat_block(V, k - p, 0, p, k)), 0, U);
    ro_mat_mul(1, SQ, ro_adj(ro_mat_block(V, k - p, 0, p, k)), 0, SU);
    *separation = k > p && values[k - p] > 0 ? 1 - values[k - p - 1] / values[k - p] : 0;
    return RO_OK;
}
