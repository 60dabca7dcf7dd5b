/* The operations on one square matrix. */
#include "formula/program.h"

#include "linalg/decompose.h"
#include "linalg/matrix_function.h"
#include "linalg/solve.h"
#include "linalg/vector.h"

#include <math.h>

size_t ro_matrix_scratch(ptrdiff_t order)
{
    enum { MATRICES = 10, LAPACK_BLOCK = 66 };
    const size_t n = (size_t)order;
    return MATRICES * (n * n + RO_ARENA_ALIGNMENT) + LAPACK_BLOCK * n +
           ro_mat_scratch(RO_REAL, n, n);
}

/* A copy of operand k, which is at any strides. */
static ro_mat operand(const ro_instruction *ins, double *const *at, size_t k, ro_mat copy)
{
    const ptrdiff_t row = ins->loops[0].strides[k], col = ins->loops[1].strides[k];
    for (size_t i = 0; i < copy.rows; i++)
        for (size_t j = 0; j < copy.cols; j++)
            *ro_mat_at(copy, i, j) =
                ins->scales[k - 1] * at[k][(ptrdiff_t)i * row + (ptrdiff_t)j * col];
    return copy;
}

/* ---- Functions of a symmetric matrix */

static ro_scalar_function scalar_function(ro_spectral f)
{
    return f == RO_LOGM   ? ro_scalar_logarithm()
           : f == RO_EXPM ? ro_scalar_exponential()
                          : ro_scalar_power(0.5);
}

/* The second divided difference, from the slopes between a and the two others. Where all three are
 * close it is f''/2 at their mean, and both ways err by about eps^(2/3) where they meet. */
static double second_slope(ro_spectral f, const double *values, ro_mat slopes, size_t i, size_t k,
                           size_t j)
{
    const double close = 2e-5;
    /* The values are in order, so the indices give the two that are farthest apart. */
    const size_t low = ro_min(i, ro_min(k, j)), high = ro_max(i, ro_max(k, j));
    const size_t middle = i + k + j - low - high;
    const double gap = values[high] - values[low], mean = (values[i] + values[k] + values[j]) / 3;
    if (fabs(gap) > close * (f == RO_EXPM ? 1 : mean))
        return (*ro_mat_at(slopes, high, middle) - *ro_mat_at(slopes, middle, low)) / gap;
    return f == RO_LOGM   ? -0.5 / (mean * mean)
           : f == RO_EXPM ? exp(mean) / 2
                          : -0.125 / (mean * sqrt(mean));
}

/* In the eigenvectors' basis, D^2 f[A, B]_ij = sum over k of f[x_i, x_k, x_j] (A_ik B_kj + B_ik
 * A_kj). */
static void second_derivative(ro_spectral f, ro_mat V, const double *values, ro_mat A, ro_mat B,
                              ro_mat out, ro_arena *a)
{
    const size_t n = V.rows;
    const ro_scalar_function scalar = scalar_function(f);
    const ro_mat slopes = ro_mat_like(a, V);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++)
            *ro_mat_at(slopes, i, j) = ro_scalar_slope(&scalar, values[i], values[j]);
    ro_mat_sym(A);
    ro_mat_sym(B);
    ro_mat_congruence(V, A, A, a);
    ro_mat_congruence(V, B, B, a);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++) {
            double sum = 0;
            for (size_t k = 0; k < n; k++)
                sum += second_slope(f, values, slopes, i, k, j) *
                       (A.v[i * n + k] * B.v[j * n + k] + B.v[i * n + k] * A.v[j * n + k]);
            *ro_mat_at(out, i, j) = sum;
        }
    ro_mat_mirror(out);
    ro_mat_congruence(ro_adj(V), out, out, a);
}

static void spectral(const ro_instruction *ins, double *const *at, ro_mat out, ro_arena *a)
{
    const size_t n = out.rows;
    const ro_spectral f = (ro_spectral)ins->operation->function;
    const ro_scalar_function scalar = scalar_function(f);
    const ro_mat V = ro_mat_real(at[1], n, n);
    const double *values = at[1] + n * n;
    if (ins->operation->count == 1) {
        ro_mat_function(&scalar, V, values, out, a);
        return;
    }
    const ro_mat A = operand(ins, at, 2, ro_mat_like(a, out));
    if (ins->operation->count == 2)
        ro_mat_function_derivative(&scalar, V, values, A, out, a);
    else
        second_derivative(f, V, values, A, operand(ins, at, 3, ro_mat_like(a, out)), out, a);
}

static const char *decompose(ro_mat X, bool definite, ro_mat V, ro_arena *a)
{
    const double most_asymmetry = 1e-6; /* as of data in single precision */
    const double norm = ro_mat_norm(X);
    ro_mat_skew_of(X, V);
    if (!isfinite(norm))
        return "a matrix in logm, expm or sqrtm is not finite";
    if (ro_mat_norm(V) > most_asymmetry * norm)
        return "a matrix in logm, expm or sqrtm is not symmetric";
    if (!ro_mat_spectrum(X, definite, V, V.v + V.rows * V.cols, a))
        return definite ? "a matrix in logm or sqrtm is not positive definite" : "expm overflows";
    return NULL;
}

const char *ro_matrix_run(const ro_instruction *ins, double *const at[RO_OPERANDS], ro_arena *a)
{
    const size_t n = (size_t)ins->loops[1].length;
    const ro_mat out = ro_mat_real(at[0], n, n);
    switch (ins->operation->op) {
    case RO_NODE_INVERSE:
        return ro_mat_invert(operand(ins, at, 1, out), a) ? NULL : "a matrix is singular";
    case RO_NODE_LOGDET:
        *at[0] = ro_mat_log_determinant(operand(ins, at, 1, ro_mat_like(a, out)), a);
        return *at[0] == -INFINITY ? "a matrix in logdet is singular" : NULL;
    case RO_NODE_EIGEN:
        return decompose(operand(ins, at, 1, ro_mat_like(a, out)), ins->operation->function, out,
                         a);
    default:
        spectral(ins, at, out, a);
        return NULL;
    }
}
