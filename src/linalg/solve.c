#include "linalg/solve.h"

#include "base/parallel.h"
#include "linalg/vector.h"

#include <complex.h>
#include <lapacke.h>
#include <math.h>

/* LAPACK factors the transpose, which has the same determinant and the transposed inverse. */
static bool factor_lu(ro_mat A, lapack_int *pivots)
{
    const lapack_int n = (lapack_int)A.rows, ld = (lapack_int)A.stride;
    if (A.field == RO_REAL)
        return LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, n, n, A.v, ld, pivots) == 0;
    return LAPACKE_zgetrf_work(LAPACK_COL_MAJOR, n, n, (double complex *)A.v, ld, pivots) == 0;
}

bool ro_mat_invert(ro_mat A, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    RO_FOREIGN_CALL();
    const lapack_int n = (lapack_int)A.rows, ld = (lapack_int)A.stride, size = 64 * n;
    lapack_int *pivots = (lapack_int *)ro_arena_take(a, A.rows);
    double *work = ro_arena_take(a, A.field * (size_t)size);
    if (!factor_lu(A, pivots))
        return false;
    if (A.field == RO_REAL)
        LAPACKE_dgetri_work(LAPACK_COL_MAJOR, n, A.v, ld, pivots, work, size);
    else
        LAPACKE_zgetri_work(LAPACK_COL_MAJOR, n, (double complex *)A.v, ld, pivots,
                            (double complex *)work, size);
    return ro_mat_norm(A) < INFINITY;
}

double ro_mat_log_determinant(ro_mat A, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    RO_FOREIGN_CALL();
    if (!factor_lu(A, (lapack_int *)ro_arena_take(a, A.rows)))
        return -INFINITY;
    double sum = 0;
    for (size_t i = 0; i < A.rows; i++)
        sum += log(ro_vec_norm(A.field, ro_mat_at(A, i, i)));
    return sum;
}

bool ro_mat_keeps_orientation(ro_mat A, ro_arena *a)
{
    if (A.rows == 3) {
        const double *x = A.v, *y = x + A.stride, *z = y + A.stride;
        return x[0] * (y[1] * z[2] - y[2] * z[1]) + x[1] * (y[2] * z[0] - y[0] * z[2]) >
               x[2] * (y[1] * z[0] - y[0] * z[1]);
    }
    RO_ARENA_FRAME(a);
    RO_FOREIGN_CALL();
    const ro_mat LU = ro_mat_clone(a, A);
    lapack_int *pivots = (lapack_int *)ro_arena_take(a, A.rows);
    if (!factor_lu(LU, pivots))
        return false;
    bool positive = true;
    for (size_t i = 0; i < A.rows; i++)
        positive ^= (*ro_mat_at(LU, i, i) < 0) != ((size_t)pivots[i] != i + 1);
    return positive;
}

void ro_mat_lyapunov(ro_mat V, const double *values, double negligible, ro_mat B, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const ro_mat half = ro_mat_product(a, V, B);
    ro_mat_mul(1, half, ro_adj(V), 0, B);
    for (size_t i = 0; i < B.rows; i++)
        for (size_t j = 0; j < B.cols; j++) {
            const double sum = values[i] + values[j];
            double *entry = ro_mat_at(B, i, j);
            for (size_t part = 0; part < B.field; part++)
                entry[part] = sum > negligible ? entry[part] / sum : 0;
        }
    ro_mat_mul(1, B, V, 0, half);
    ro_mat_mul(1, ro_adj(V), half, 0, B);
}

/* Roberts's iteration: Newton's method takes M to its sign, which is I when S is definite. */
bool ro_mat_solve_sym_hermitian(ro_mat M, ro_mat S, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const ro_mat sign = ro_mat_clone(a, M), inverse = ro_mat_like(a, M), T = ro_mat_like(a, M);
    ro_mat_identity(S);
    for (int step = 0; step < 80; step++) {
        ro_mat_copy(sign, inverse);
        if (!ro_mat_invert(inverse, a))
            return false;
        ro_mat_congruence(inverse, S, T, a);
        ro_mat_add(0.5, S, 0.5, T, S);
        ro_mat_add(1, sign, -1, inverse, T);
        ro_mat_add(0.5, sign, 0.5, inverse, sign);
        if (ro_mat_norm(T) < 1e-8)
            return ro_mat_trace(sign) > (double)M.rows - 1;
    }
    return false;
}

static double complex get(ro_mat A, size_t i, size_t j)
{
    const double *entry = ro_mat_at(A, i, j);
    return A.field == RO_REAL ? entry[0] : entry[0] + entry[1] * I;
}

static void set(ro_mat A, size_t i, size_t j, double complex z)
{
    double *entry = ro_mat_at(A, i, j);
    entry[0] = creal(z);
    if (A.field == RO_COMPLEX)
        entry[1] = cimag(z);
}

/* The sum of A_ik B_kj over k from `begin` to before `end`. */
static double complex partial(ro_mat A, size_t i, ro_mat B, size_t j, size_t begin, size_t end)
{
    double complex sum = 0;
    for (size_t k = begin; k < end; k++)
        sum += get(A, i, k) * get(B, k, j);
    return sum;
}

/* With M = L U, unpivoted, and T = U R, the equation is sym(L T) = I. It gives T a column at a
 * time, in O(p^3) in all. */
bool ro_mat_solve_sym_upper(ro_mat M, ro_mat R, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const ro_mat LU = ro_mat_clone(a, M), T = R;
    const size_t p = M.rows;
    ro_mat_zero(T);
    for (size_t j = 0; j < p; j++) {
        for (size_t i = 0; i < p; i++) {
            const double complex rest = get(LU, i, j) - partial(LU, i, LU, j, 0, i < j ? i : j);
            set(LU, i, j, i <= j ? rest : rest / get(LU, j, j));
        }
        for (size_t i = 0; i < j; i++)
            set(T, i, j, -conj(partial(LU, j, T, i, 0, i + 1)) - partial(LU, i, T, j, 0, i));
        const double diagonal = (1 - creal(partial(LU, j, T, j, 0, j))) / creal(get(LU, j, j));
        if (!(diagonal > 0 && diagonal < INFINITY))
            return false;
        set(T, j, j, diagonal * get(LU, j, j));
    }
    for (size_t j = 0; j < p; j++)
        for (size_t i = j + 1; i-- > 0;)
            set(R, i, j, (get(T, i, j) - partial(LU, i, R, j, i + 1, j + 1)) / get(LU, i, i));
    return true;
}
