#include "linalg/polar.h"

#include "linalg/decompose.h"
#include "linalg/exponential.h"

#include <math.h>

/* (1 + t)^(-1/2) */
static double inverse_root_series(double k)
{
    return (1 - 2 * k) / (2 * k);
}

/* root = G^(-1/2), if G is well conditioned. G is destroyed. */
static bool inverse_root(ro_mat G, ro_mat root, ro_arena *a)
{
    const double mean = ro_mat_trace(G) / (double)G.rows;
    if (!(mean > 1e-200 && mean < 1e200))
        return false;
    ro_mat_scale(1 / mean, G, G);
    ro_mat_shift(G, -1);
    if (!ro_mat_series(G, inverse_root_series, root, a)) {
        double *values = ro_arena_take(a, G.rows);
        if (!ro_mat_eigh(G, values, a) || 64 * (1 + values[0]) < 1 + values[G.rows - 1])
            return false;
        for (size_t i = 0; i < G.rows; i++)
            values[i] = 1 / sqrt(1 + values[i]);
        ro_mat_compose(G, values, root, a);
    }
    ro_mat_scale(1 / sqrt(mean), root, root);
    return true;
}

bool ro_mat_polar(ro_mat A, ro_mat out, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const ro_mat G = ro_mat_take(a, A.field, A.cols, A.cols), root = ro_mat_like(a, G);
    ro_mat_gram(A, G);
    if (inverse_root(G, root, a)) {
        ro_mat_mul(1, A, root, 0, out);
        return true;
    }
    const ro_mat U = ro_mat_like(a, A);
    if (!ro_mat_svd(A, U, ro_arena_take(a, A.cols), G, a))
        return false;
    ro_mat_mul(1, U, G, 0, out);
    return true;
}

bool ro_mat_right_singular(ro_mat A, size_t wanted, double *values, ro_mat V, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    ro_mat_gram_lower(-1, A, 0, V); /* negated, so that the values fall */
    if (ro_mat_eigh(V, values, a) && -values[0] > 1e-200 && values[wanted - 1] < 1e-4 * values[0]) {
        for (size_t i = 0; i < A.cols; i++)
            values[i] = sqrt(fmax(-values[i], 0));
        return true;
    }
    return ro_mat_svd(ro_mat_clone(a, A), ro_mat_like(a, A), values, V, a);
}
