/* BLAS sees a row-major matrix as its transpose, so each call swaps the operands. The Fortran
 * names keep libgslcblas, which captures cblas_dgemm, from taking the calls. */
#include "linalg/blas.h"

#include <cblas.h>
#include <pthread.h>
#include <riemopt/version.h>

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

/* Only in a build of OpenBLAS with a pool of its own. */
__attribute__((weak)) int gotoblas_pthread(int count, void (*fn)(void *), void *records, int size);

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

bool ro_blas_run(size_t count, void (*fn)(void *), void *records, size_t size)
{
    if (gotoblas_pthread)
        gotoblas_pthread((int)count, fn, records, (int)size);
    return gotoblas_pthread != NULL;
}

enum { MOST_THREADS = 256 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static size_t holders[MOST_THREADS]; /* of each limit */
static size_t all_holders;
static int own_setting;

static void apply_tightest(void)
{
    int threads = all_holders ? 1 : own_setting;
    while (threads < own_setting && threads < MOST_THREADS && !holders[threads])
        threads++;
    if (threads != openblas_get_num_threads())
        openblas_set_num_threads(threads);
}

size_t ro_blas_limit(size_t threads)
{
    if (threads == 0 || threads >= MOST_THREADS)
        return 0;
    pthread_mutex_lock(&lock);
    if (all_holders++ == 0)
        own_setting = openblas_get_num_threads();
    holders[threads]++;
    apply_tightest();
    pthread_mutex_unlock(&lock);
    return threads;
}

void ro_blas_lift(const size_t *threads)
{
    if (*threads == 0)
        return;
    pthread_mutex_lock(&lock);
    all_holders--;
    holders[*threads]--;
    apply_tightest();
    pthread_mutex_unlock(&lock);
}

size_t ro_blas_threads(void)
{
    return (size_t)openblas_get_num_threads();
}

const char *ro_blas_name(void)
{
    return openblas_get_corename();
}
