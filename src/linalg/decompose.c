/* LAPACK sees a row-major matrix as its transpose: our lower triangle is its upper one. */
#include "linalg/decompose.h"

#include "base/parallel.h"
#include "linalg/eigen.h"
#include "linalg/vector.h"

#include <lapacke.h>
#include <math.h>

enum {
    LARGEST_SPECTRAL = 23000, /* beyond this order even the least work array outgrows an int */
    SMALL_FACTOR = 32,        /* up to these orders our kernels are faster than LAPACK */
    SMALL_EIGEN = 96,
    BANDED_FACTOR = 512,
    LONE_EIGEN = 400, /* on a thread that works alone, as LAPACK would start the BLAS's threads */
    BAND = 16,
    STRIP = 48,
    PANEL = 64 /* at least LAPACK's block size */
};

/* Only the size of a work array can be too large, and LAPACK needs less than we give it. */
static lapack_int as_int(size_t size)
{
    return (lapack_int)ro_min(size, INT32_MAX);
}

static lapack_complex_double *as_complex(double *v)
{
    return (lapack_complex_double *)v;
}

static bool fits_kernel(ro_mat A, size_t order)
{
    return A.stride == A.cols && A.cols <= order;
}

static const ro_small_kernels *kernels_for(ro_mat A)
{
    return A.field == RO_REAL ? ro_kernels.small : ro_kernels.complex_small;
}

static bool is_finite(ro_mat A)
{
    return ro_mat_norm(A) < INFINITY;
}

/* Enough of each of LAPACK's work arrays for any routine here, in entries. */
static size_t work_size(size_t rows, size_t cols)
{
    const size_t k = ro_min(rows, cols);
    return 5 * k * k + 8 * k + PANEL * (2 * k + PANEL + 2) + 3 * (rows + cols);
}

size_t ro_mat_scratch(ro_field field, size_t rows, size_t cols)
{
    const size_t k = ro_min(rows, cols);
    return field * (5 * rows * cols + 3 * k * k + field * work_size(rows, cols)) + 16 * k + 128;
}

static lapack_int *take_integers(ro_arena *a, size_t count)
{
    return (lapack_int *)ro_arena_take(a, count);
}

/* OpenBLAS's zgemv (0.3.21) reads a stride past the end of a vector, which can leave the memory of
 * a matrix. So complex reductions work on scratch with a row to spare. */
static ro_mat with_spare_row(ro_arena *a, ro_mat A)
{
    ro_mat roomy = ro_mat_take(a, A.field, A.rows + 1, A.cols);
    roomy.rows = A.rows;
    return roomy;
}

static void zero_above_diagonal(ro_mat A)
{
    for (size_t i = 0; i + 1 < A.rows; i++)
        ro_vec_zero((A.cols - i - 1) * A.field, ro_mat_at(A, i, i + 1));
}

/* B = B L^-H, given W = L^-1. A step of refinement makes it as stable as substitution. */
static void divide_by_band(ro_mat B, ro_mat L, ro_mat W)
{
    double quotient[RO_COMPLEX * STRIP * BAND], residual[RO_COMPLEX * STRIP * BAND];
    for (size_t i = 0; i < B.rows; i += STRIP) {
        const ro_mat part = ro_mat_block(B, i, 0, ro_min(STRIP, B.rows - i), B.cols);
        const ro_mat X = ro_mat_view(B.field, quotient, part.rows, B.cols);
        const ro_mat R = ro_mat_view(B.field, residual, part.rows, B.cols);
        ro_mat_copy(part, R);
        ro_mat_mul(1, R, ro_adj(W), 0, X);
        ro_mat_mul(-1, X, ro_adj(L), 1, R);
        ro_mat_mul(1, R, ro_adj(W), 1, X);
        ro_mat_copy(X, part);
    }
}

/* A band of columns at a time, less its products with those that are done. */
static bool cholesky_in_bands(ro_mat A)
{
    double factor[RO_COMPLEX * BAND * BAND], inverse[RO_COMPLEX * BAND * BAND];
    for (size_t j = 0; j < A.rows; j += BAND) {
        const size_t width = ro_min(BAND, A.rows - j), height = A.rows - j;
        const ro_mat L = ro_mat_view(A.field, factor, width, width);
        const ro_mat W = ro_mat_view(A.field, inverse, width, width);
        if (j > 0)
            ro_mat_mul(-1, ro_mat_block(A, j, 0, height, j),
                       ro_adj(ro_mat_block(A, j, 0, width, j)), 1,
                       ro_mat_block(A, j, j, height, width));
        ro_mat_copy(ro_mat_block(A, j, j, width, width), L);
        zero_above_diagonal(L);
        if (!kernels_for(A)->cholesky(width, factor))
            return false;
        ro_mat_copy(L, ro_mat_block(A, j, j, width, width));
        if (height == width)
            break;
        ro_mat_copy(L, W);
        kernels_for(A)->invert_lower(width, inverse);
        divide_by_band(ro_mat_block(A, j + width, j, height - width, width), L, W);
    }
    return true;
}

bool ro_mat_cholesky(ro_mat A)
{
    zero_above_diagonal(A);
    if (fits_kernel(A, SMALL_FACTOR))
        return kernels_for(A)->cholesky(A.rows, A.v);
    if (A.rows <= BANDED_FACTOR || ro_works_alone())
        return cholesky_in_bands(A);
    const lapack_int n = as_int(A.rows), ld = as_int(A.stride);
    const lapack_int info =
        A.field == RO_REAL ? LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', n, A.v, ld)
                           : LAPACKE_zpotrf_work(LAPACK_COL_MAJOR, 'U', n, as_complex(A.v), ld);
    return info == 0 && isfinite(ro_mat_trace(A)); /* potrf passes NaN */
}

/* [A 0; B D]^-1 = [A^-1 0; -D^-1 B A^-1  D^-1], a band of rows at a time. A strip of B A^-1 reads
 * only B's columns from its own on, so it can go back in place. OpenBLAS's trtri is half as fast.
 */
static void invert_in_bands(ro_mat L)
{
    double diagonal[RO_COMPLEX * BAND * BAND], strip[RO_COMPLEX * BAND * STRIP];
    for (size_t i = 0; i < L.rows; i += BAND) {
        const size_t rows = ro_min(BAND, L.rows - i);
        const ro_mat D = ro_mat_view(L.field, diagonal, rows, rows);
        ro_mat_copy(ro_mat_block(L, i, i, rows, rows), D);
        kernels_for(L)->invert_lower(rows, diagonal);
        ro_mat_copy(D, ro_mat_block(L, i, i, rows, rows));
        for (size_t j = 0; j < i; j += STRIP) {
            const ro_mat T = ro_mat_view(L.field, strip, rows, ro_min(STRIP, i - j));
            ro_mat_mul(1, ro_mat_block(L, i, j, rows, i - j),
                       ro_triangular(ro_mat_block(L, j, j, i - j, T.cols)), 0, T);
            ro_mat_mul(-1, D, T, 0, ro_mat_block(L, i, j, rows, T.cols));
        }
    }
}

void ro_mat_invert_lower(ro_mat L)
{
    if (fits_kernel(L, 20))
        kernels_for(L)->invert_lower(L.rows, L.v);
    else
        invert_in_bands(L);
}

/* (A^-1)_jj is the squared length of column j of the inverse factor, which alone may overflow. */
double ro_mat_condition_estimate(ro_mat A, ro_mat inverse_factor)
{
    const size_t halve = A.field == RO_COMPLEX;
    double sum = 0, diagonal[RO_COMPLEX * STRIP], weighed[RO_COMPLEX * STRIP];
    if (A.field == RO_REAL && A.rows <= RO_MOST_LANES) {
        for (size_t i = 0; i < A.rows; i++)
            for (size_t j = 0; j <= i; j++) {
                const double entry = *ro_mat_at(inverse_factor, i, j);
                sum += entry * *ro_mat_at(A, j, j) * entry;
            }
        return sum;
    }
    for (size_t first = 0; first < A.cols; first += STRIP) {
        const size_t width = A.field * ro_min(A.cols - first, STRIP);
        for (size_t j = 0; j < width; j++)
            diagonal[j] = *ro_mat_at(A, first + (j >> halve), first + (j >> halve));
        for (size_t i = first; i < A.rows; i++) {
            const double *row = ro_mat_at(inverse_factor, i, first);
            ro_vec_combine(RO_TIMES, width, row, diagonal, weighed);
            sum += ro_vec_dot(width, weighed, row);
        }
    }
    return sum;
}

/* A selection sort, which swaps the fewest rows. */
static void sort_eigenpairs(ro_mat V, double *values, bool vectors)
{
    for (size_t i = 0; i + 1 < V.rows; i++) {
        size_t lowest = i;
        for (size_t j = i + 1; j < V.rows; j++)
            lowest = values[j] < values[lowest] ? j : lowest;
        const double value = values[lowest];
        values[lowest] = values[i];
        values[i] = value;
        for (size_t j = 0; vectors && lowest != i && j < V.field * V.cols; j++) {
            const double entry = ro_mat_at(V, lowest, 0)[j];
            ro_mat_at(V, lowest, 0)[j] = ro_mat_at(V, i, 0)[j];
            ro_mat_at(V, i, 0)[j] = entry;
        }
    }
}

/* With few lanes it pays only at high orders. And it finds every value to eps times the largest,
 * where the other methods keep more of the small ones if the diagonal is graded. */
static bool suits_bisection(ro_mat A)
{
    enum { LEAST_ORDER_ON_8_LANES = 12, LARGEST_ORDER = 768 };
    const size_t narrowing = RO_MOST_LANES / ro_kernels.wide->lanes;
    if (A.field != RO_REAL || A.rows < LEAST_ORDER_ON_8_LANES * narrowing * narrowing ||
        A.rows > LARGEST_ORDER)
        return false;
    double least = INFINITY, most = 0;
    for (size_t i = 0; i < A.rows; i++) {
        const double size = fabs(*ro_mat_at(A, i, i));
        least = size < least ? size : least;
        most = size > most ? size : most;
    }
    return most < 1e5 * least;
}

static bool eigen(ro_mat A, double *values, bool vectors, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    if (suits_bisection(A))
        return ro_mat_eigen_by_bisection(A, values, vectors, a);
    if (fits_kernel(A, ro_works_alone() ? LONE_EIGEN : SMALL_EIGEN)) {
        if (!kernels_for(A)->eigen(A.rows, A.v, values, vectors, ro_arena_take(a, 3 * A.rows)))
            return false;
        sort_eigenpairs(A, values, vectors);
        return true;
    }
    RO_FOREIGN_CALL();
    zero_above_diagonal(A);
    if (A.rows > LARGEST_SPECTRAL || !is_finite(A))
        return false;
    const char job = vectors ? 'V' : 'N';
    const size_t size = work_size(A.rows, A.rows), integers = 5 * A.rows + 3;
    const lapack_int n = as_int(A.rows), ld = as_int(A.stride);
    double *work = ro_arena_take(a, A.field * size);
    lapack_int *iwork = take_integers(a, integers);
    if (A.field == RO_REAL)
        return LAPACKE_dsyevd_work(LAPACK_COL_MAJOR, job, 'U', n, A.v, ld, values, work,
                                   as_int(size), iwork, as_int(integers)) == 0;
    const ro_mat V = with_spare_row(a, A);
    ro_mat_copy(A, V);
    const lapack_int info = LAPACKE_zheevd_work(
        LAPACK_COL_MAJOR, job, 'U', n, as_complex(V.v), n, values, as_complex(work), as_int(size),
        ro_arena_take(a, size), as_int(size), iwork, as_int(integers));
    ro_mat_copy(V, A);
    return info == 0;
}

bool ro_mat_eigh(ro_mat A, double *values, ro_arena *a)
{
    return eigen(A, values, true, a);
}

bool ro_mat_eigenvalues(ro_mat A, double *values, ro_arena *a)
{
    return eigen(A, values, false, a);
}

/* A^T = Vh^T S U^T, so LAPACK's left vectors are our Vh, and its right ones our U. */
static bool singular(char job, ro_mat A, ro_mat U, double *values, ro_mat Vh, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    RO_FOREIGN_CALL();
    if (ro_min(A.rows, A.cols) > LARGEST_SPECTRAL || !is_finite(A))
        return false;
    const size_t size = work_size(A.rows, A.cols);
    const lapack_int m = as_int(A.cols), n = as_int(A.rows), ld = as_int(A.stride);
    double *work = ro_arena_take(a, A.field * size);
    lapack_int *iwork = take_integers(a, 8 * ro_min(A.rows, A.cols));
    if (A.field == RO_REAL)
        return LAPACKE_dgesdd_work(LAPACK_COL_MAJOR, job, m, n, A.v, ld, values, Vh.v,
                                   as_int(Vh.stride), U.v, as_int(U.stride), work, as_int(size),
                                   iwork) == 0;
    const ro_mat B = with_spare_row(a, A), left = with_spare_row(a, U),
                 right = with_spare_row(a, Vh);
    ro_mat_copy(A, B);
    if (LAPACKE_zgesdd_work(LAPACK_COL_MAJOR, job, m, n, as_complex(B.v), m, values,
                            as_complex(right.v), as_int(right.stride), as_complex(left.v),
                            as_int(left.stride), as_complex(work), as_int(size),
                            ro_arena_take(a, size + 2 * A.rows * A.cols), iwork) != 0)
        return false;
    if (U.v) {
        ro_mat_copy(left, U);
        ro_mat_copy(right, Vh);
    }
    return true;
}

bool ro_mat_svd(ro_mat A, ro_mat U, double *values, ro_mat Vh, ro_arena *a)
{
    return singular('S', A, U, values, Vh, a);
}

bool ro_mat_singular_values(ro_mat A, double *values, ro_arena *a)
{
    const ro_mat none = ro_mat_view(A.field, NULL, 1, 1);
    return singular('N', A, none, values, none, a);
}

/* T = A^H is conj(A) to LAPACK, whose factors it then holds as Q^H and R^H. */
void ro_mat_qr(ro_mat A, ro_mat R, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    RO_FOREIGN_CALL();
    const ro_mat T = ro_mat_clone(a, ro_adj(A));
    const size_t size = work_size(A.rows, A.cols);
    const lapack_int m = as_int(A.rows), n = as_int(A.cols), lwork = as_int(size);
    double *tau = ro_arena_take(a, A.field * A.cols), *work = ro_arena_take(a, A.field * size);
    if (A.field == RO_REAL)
        LAPACKE_dgeqrf_work(LAPACK_COL_MAJOR, m, n, T.v, m, tau, work, lwork);
    else
        LAPACKE_zgeqrf_work(LAPACK_COL_MAJOR, m, n, as_complex(T.v), m, as_complex(tau),
                            as_complex(work), lwork);

    double *signs = ro_arena_take(a, A.cols);
    for (size_t j = 0; j < A.cols; j++)
        signs[j] = *ro_mat_at(T, j, j) < 0 ? -1 : 1;
    if (R.v) {
        const ro_mat adjoint_r = ro_mat_clone(a, ro_mat_block(T, 0, 0, A.cols, A.cols));
        zero_above_diagonal(adjoint_r);
        ro_mat_copy(ro_adj(adjoint_r), R);
        ro_mat_scale_rows(signs, R, R);
    }

    if (A.field == RO_REAL)
        LAPACKE_dorgqr_work(LAPACK_COL_MAJOR, m, n, n, T.v, m, tau, work, lwork);
    else
        LAPACKE_zungqr_work(LAPACK_COL_MAJOR, m, n, n, as_complex(T.v), m, as_complex(tau),
                            as_complex(work), lwork);
    ro_mat_scale_rows(signs, T, T);
    ro_mat_copy(ro_adj(T), A);
}

/* A^H A = L L^H gives Q = A L^-H, orthonormal to about eps times the condition estimate. A second
 * pass mends a moderate loss. */
bool ro_mat_qf(ro_mat A, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const double harmless = 8 * (double)A.cols, mendable = 1e8;
    const ro_mat G = ro_mat_take(a, A.field, A.cols, A.cols), L = ro_mat_like(a, G);
    for (int pass = 0; pass < 2; pass++) {
        ro_mat_gram_lower(1, A, 0, G);
        ro_mat_copy(G, L);
        if (!(ro_mat_trace(G) > 1e-200) || !ro_mat_cholesky(L))
            break;
        ro_mat_invert_lower(L);
        const double condition = ro_mat_condition_estimate(G, L);
        if (!(condition < mendable))
            break;
        ro_mat_lower_right(A, ro_adj(L), a);
        if (condition <= harmless)
            return true;
    }
    if (!is_finite(A))
        return false;
    ro_mat_qr(A, (ro_mat){0}, a);
    return true;
}
