#include "linalg/polar.h"

#include "linalg/decompose.h"
#include "linalg/exponential.h"

#include <math.h>

/* A value s errs by eps s_0^2 / s. */
static bool from_gram(ro_mat A, double *values, ro_mat Vh, ro_arena *a)
{
    ro_mat_gram_lower(-1, A, 0, Vh); /* negated, so that the values fall */
    if (!ro_mat_eigh(Vh, values, a) || !(-values[0] > 1e-200))
        return false;
    for (size_t i = 0; i < A.cols; i++)
        values[i] = sqrt(fmax(-values[i], 0));
    return true;
}

/* The columns of A V are nearly orthogonal, and in falling order QR takes out of each what the
 * larger ones have left in it. What remains is the block of the small values. */
bool ro_mat_quick_svd(ro_mat A, ro_mat U, double *values, ro_mat Vh, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    if (!from_gram(A, values, Vh, a))
        return ro_mat_svd(A, U, values, Vh, a);
    size_t large = 1;
    while (large < A.cols && values[large] > 0.03 * values[0])
        large++;
    const size_t k = A.cols - large;
    ro_mat_mul(1, A, ro_adj(Vh), 0, U);
    ro_mat_copy(U, A);
    if (!ro_mat_qf(U, a))
        return false;
    if (k == 0)
        return true;
    const ro_mat left = ro_mat_block(U, 0, large, U.rows, k);
    const ro_mat right = ro_mat_block(Vh, large, 0, k, Vh.cols);
    const ro_mat C = ro_mat_product(a, ro_adj(left), ro_mat_block(A, 0, large, A.rows, k));
    const ro_mat P = ro_mat_like(a, C), Rh = ro_mat_like(a, C);
    if (!ro_mat_svd(C, P, values + large, Rh, a))
        return false;
    ro_mat_copy(ro_mat_product(a, left, P), left);
    ro_mat_copy(ro_mat_product(a, Rh, right), right);
    return true;
}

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
    if (!ro_mat_quick_svd(A, U, ro_arena_take(a, A.cols), G, a))
        return false;
    ro_mat_mul(1, U, G, 0, out);
    return true;
}

bool ro_mat_right_singular(ro_mat A, size_t wanted, double *values, ro_mat V, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    if (from_gram(A, values, V, a) && values[wanted - 1] > 1e-2 * values[0])
        return true;
    return ro_mat_svd(ro_mat_clone(a, A), ro_mat_like(a, A), values, V, a);
}
