/* Matrix products. BLAS sees a row-major matrix as its transpose, so each call swaps the operands.
 * The Fortran names keep libgslcblas, which captures cblas_dgemm, from taking the calls. */
#include "linalg/matrix.h"

#include "linalg/kernels/kernels.h"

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

#define INT(size) (&(const int){(int)(size)})
#define SCALAR(real) ((const double[2]){real, 0})

/* BLAS packs its operands, which pays only when each is used many times. */
enum { SMALL_OPERAND = 64 * 64, THIN = 16, THIN_OPERAND = 1 << 16 };

static const char *transposition(ro_mat A)
{
    return A.adjoint ? "C" : "N";
}

static size_t leading(ro_mat A)
{
    return A.stride ? A.stride : 1;
}

static bool kernel_is_faster(ro_mat A, ro_mat B)
{
    const size_t m = ro_mat_rows(A), k = ro_mat_cols(A), n = ro_mat_cols(B);
    if (A.field != RO_REAL || (B.adjoint && k * n > SMALL_OPERAND))
        return false;
    if (m * k <= SMALL_OPERAND && k * n <= SMALL_OPERAND)
        return true;
    return n <= THIN && (m <= THIN || k <= THIN) && m * k <= THIN_OPERAND;
}

static void kernel_mul(double alpha, ro_mat A, ro_mat B, double beta, ro_mat C, bool lower)
{
    double transposed[SMALL_OPERAND];
    if (B.adjoint) {
        const ro_mat plain = ro_mat_real(transposed, B.cols, B.rows);
        ro_mat_copy(B, plain);
        B = plain;
    }
    ro_kernels.dense->multiply(&(const ro_product){.m = C.rows,
                                                   .n = C.cols,
                                                   .k = B.rows,
                                                   .alpha = alpha,
                                                   .beta = beta,
                                                   .a = A.v,
                                                   .a_row = A.adjoint ? 1 : A.stride,
                                                   .a_col = A.adjoint ? A.stride : 1,
                                                   .b = B.v,
                                                   .b_row = B.stride,
                                                   .c = C.v,
                                                   .c_row = C.stride,
                                                   .lower = lower});
}

void ro_mat_mul(double alpha, ro_mat A, ro_mat B, double beta, ro_mat C)
{
    if (kernel_is_faster(A, B))
        kernel_mul(alpha, A, B, beta, C, false);
    else
        (C.field == RO_REAL ? dgemm_ : zgemm_)(transposition(B), transposition(A), INT(C.cols),
                                               INT(C.rows), INT(ro_mat_cols(A)), SCALAR(alpha), B.v,
                                               INT(leading(B)), A.v, INT(leading(A)), SCALAR(beta),
                                               C.v, INT(leading(C)));
}

/* Rows `first` and on of the matrix that the view stands for. */
static ro_mat rows_of(ro_mat A, size_t first, size_t count)
{
    return A.adjoint ? ro_mat_block(A, 0, first, A.rows, count)
                     : ro_mat_block(A, first, 0, count, A.cols);
}

/* OpenBLAS has no gemmt, so a large triangle is a staircase of products. */
void ro_mat_mul_lower(double alpha, ro_mat A, ro_mat B, double beta, ro_mat C)
{
    if (kernel_is_faster(A, B)) {
        kernel_mul(alpha, A, B, beta, C, true);
        return;
    }
    const size_t stair = C.rows / 4 > 48 ? (C.rows + 3) / 4 : 48;
    for (size_t i = 0; i < C.rows; i += stair) {
        const size_t rows = i + stair < C.rows ? stair : C.rows - i;
        ro_mat_mul(alpha, rows_of(A, i, rows), ro_adj(rows_of(ro_adj(B), 0, i + rows)), beta,
                   ro_mat_block(C, i, 0, rows, i + rows));
    }
}

ro_mat ro_mat_product(ro_arena *a, ro_mat A, ro_mat B)
{
    const ro_mat C = ro_mat_take(a, A.field, ro_mat_rows(A), ro_mat_cols(B));
    ro_mat_mul(1, A, B, 0, C);
    return C;
}

void ro_mat_gram_lower(double alpha, ro_mat A, double beta, ro_mat G)
{
    if (kernel_is_faster(ro_adj(A), A))
        kernel_mul(alpha, ro_adj(A), A, beta, G, true);
    else
        (G.field == RO_REAL ? dsyrk_ : zherk_)("U", transposition(A), INT(G.rows),
                                               INT(ro_mat_rows(A)), &alpha, A.v, INT(leading(A)),
                                               &beta, G.v, INT(leading(G)));
}

void ro_mat_gram(ro_mat A, ro_mat G)
{
    ro_mat_gram_lower(1, A, 0, G);
    ro_mat_mirror(G);
}

static void triangular_mul(const char *side, ro_mat L, ro_mat B)
{
    (B.field == RO_REAL ? dtrmm_ : ztrmm_)(side, "U", transposition(L), "N", INT(B.cols),
                                           INT(B.rows), SCALAR(1), L.v, INT(leading(L)), B.v,
                                           INT(leading(B)));
}

void ro_mat_lower_left(ro_mat L, ro_mat B, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    if (kernel_is_faster(L, B))
        kernel_mul(1, L, ro_mat_clone(a, B), 0, B, false);
    else
        triangular_mul("R", L, B);
}

void ro_mat_lower_right(ro_mat B, ro_mat L, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    if (kernel_is_faster(B, L))
        kernel_mul(1, ro_mat_clone(a, B), L, 0, B, false);
    else
        triangular_mul("L", L, B);
}

/* out = A B, which is known to be Hermitian. */
static void hermitian_mul(ro_mat A, ro_mat B, ro_mat out)
{
    ro_mat_mul_lower(1, A, B, 0, out);
    ro_mat_mirror(out);
}

void ro_mat_congruence(ro_mat M, ro_mat A, ro_mat out, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    hermitian_mul(ro_mat_product(a, M, A), ro_adj(M), out);
}

void ro_mat_lower_congruence(ro_mat L, ro_mat A, ro_mat out, ro_arena *a)
{
    if (kernel_is_faster(L, A)) {
        ro_mat_congruence(L, A, out, a);
        return;
    }
    ro_mat_copy(A, out);
    triangular_mul("R", L, out);
    triangular_mul("L", ro_adj(L), out);
    ro_mat_mirror(out);
}

void ro_mat_compose(ro_mat V, const double *d, ro_mat out, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const ro_mat scaled = ro_mat_like(a, V);
    ro_mat_scale_rows(d, V, scaled);
    hermitian_mul(ro_adj(V), scaled, out);
}
