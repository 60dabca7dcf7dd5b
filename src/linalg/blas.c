/* BLAS sees a row-major matrix as its transpose, so each call swaps the operands. The Fortran
 * names keep libgslcblas, which captures cblas_dgemm, from taking the calls. */
#include "config.h"

#include "linalg/blas.h"

#include <riemopt/version.h>
#include <stdint.h>

/* A real routine and its complex twin have one signature; a scalar is (real, imaginary). */
typedef void gemm_fn(const char *transa, const char *transb, const int *m, const int *n,
                     const int *k, const double *alpha, const double *a, const int *lda,
                     const double *b, const int *ldb, const double *beta, double *c,
                     const int *ldc);
typedef void syrk_fn(const char *uplo, const char *trans, const int *n, const int *k,
                     const double *alpha, const double *a, const int *lda, const double *beta,
                     double *c, const int *ldc);
typedef void trmm_fn(const char *side, const char *uplo, const char *trans, const char *diag,
                     const int *m, const int *n, const double *alpha, const double *a,
                     const int *lda, double *b, const int *ldb);
gemm_fn dgemm_, zgemm_;
syrk_fn dsyrk_, zherk_;
trmm_fn dtrmm_, ztrmm_;
void dgemv_(const char *trans, const int *m, const int *n, const double *alpha, const double *a,
            const int *lda, const double *x, const int *incx, const double *beta, double *y,
            const int *incy);

#define INT(size) (&(const int){(int)(size)})
#define SCALAR(real) ((const double[2]){real, 0})
#define LEADING(A) INT(ro_max((A).stride, 1))

static const char *transposition(ro_mat A)
{
    return A.adjoint ? "C" : "N";
}

void ro_blas_gemm(double alpha, ro_mat A, ro_mat B, double beta, ro_mat C)
{
    if (C.rows > 0 && C.cols > 0)
        (C.field == RO_REAL ? dgemm_ : zgemm_)(
            transposition(B), transposition(A), INT(C.cols), INT(C.rows), INT(ro_mat_cols(A)),
            SCALAR(alpha), B.v, LEADING(B), A.v, LEADING(A), SCALAR(beta), C.v, LEADING(C));
}

void ro_blas_gemv(double alpha, ro_mat A, const double *b, double beta, ro_mat C)
{
    if (beta == 0) /* OpenBLAS would keep a NaN */
        ro_mat_zero(C);
    dgemv_(transposition(ro_adj(A)), INT(A.cols), INT(A.rows), &alpha, A.v, LEADING(A), b, INT(1),
           &beta, C.v, LEADING(C));
}

void ro_blas_syrk(double alpha, ro_mat A, double beta, ro_mat G)
{
    (G.field == RO_REAL ? dsyrk_ : zherk_)("U", transposition(A), INT(G.rows), INT(ro_mat_rows(A)),
                                           &alpha, A.v, LEADING(A), &beta, G.v, LEADING(G));
}

void ro_blas_trmm(bool left, ro_mat L, ro_mat B)
{
    (B.field == RO_REAL ? dtrmm_ : ztrmm_)(left ? "R" : "L", "U", transposition(L), "N",
                                           INT(B.cols), INT(B.rows), SCALAR(1), L.v, LEADING(L),
                                           B.v, LEADING(B));
}

#ifdef HAVE_OPENBLAS_GET_CORENAME
char *openblas_get_corename(void);
int openblas_get_num_threads(void);
#else
#define openblas_get_corename() "not OpenBLAS"
#define openblas_get_num_threads() SIZE_MAX
#endif

size_t ro_blas_threads(void)
{
    return (size_t)openblas_get_num_threads();
}

const char *ro_blas_name(void)
{
    return openblas_get_corename();
}
