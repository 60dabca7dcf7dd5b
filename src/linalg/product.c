/* Matrix products. BLAS sees a row-major matrix as its transpose, so each call swaps the operands.
 * The Fortran names keep libgslcblas, which captures cblas_dgemm, from taking the calls. */
#include "linalg/matrix.h"

#include "linalg/blas.h"
#include "linalg/kernels/kernels.h"
#include "linalg/split.h"

#include <math.h>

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
enum { SMALL_OPERAND = 64 * 64, CACHED_OPERAND = 120 * 120, THIN = 48, THREADED_FLOPS = 1 << 22 };

static const char *transposition(ro_mat A)
{
    return A.adjoint ? "C" : "N";
}

static size_t leading(ro_mat A)
{
    return A.stride ? A.stride : 1;
}

static size_t flops(ro_mat A, ro_mat B)
{
    return 2 * ro_mat_rows(A) * ro_mat_cols(A) * ro_mat_cols(B) * A.field * A.field;
}

/* On a large thin product our kernel beats one thread of BLAS, but not all of them. */
static bool kernel_is_faster(ro_mat A, ro_mat B)
{
    const size_t m = ro_mat_rows(A), k = ro_mat_cols(A), n = ro_mat_cols(B);
    if (A.field != RO_REAL || (B.adjoint && k * n > SMALL_OPERAND))
        return false;
    if (m * k <= CACHED_OPERAND && k * n <= CACHED_OPERAND)
        return true;
    return n <= THIN && (n >= 4 || m * k <= SMALL_OPERAND * 16UL) &&
           (flops(A, B) < THREADED_FLOPS || ro_blas_threads() == 1);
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

/* Some rows of the matrix that a view stands for, and some columns. */
static ro_mat rows_of(ro_mat A, size_t first, size_t end)
{
    return A.adjoint ? ro_mat_block(A, 0, first, A.rows, end - first)
                     : ro_mat_block(A, first, 0, end - first, A.cols);
}

static ro_mat cols_of(ro_mat A, size_t first, size_t end)
{
    return ro_adj(rows_of(ro_adj(A), first, end));
}

static void serial_mul(double alpha, ro_mat A, ro_mat B, double beta, ro_mat C)
{
    if (C.rows == 0 || C.cols == 0)
        return;
    if (kernel_is_faster(A, B))
        kernel_mul(alpha, A, B, beta, C, false);
    else
        (C.field == RO_REAL ? dgemm_ : zgemm_)(transposition(B), transposition(A), INT(C.cols),
                                               INT(C.rows), INT(ro_mat_cols(A)), SCALAR(alpha), B.v,
                                               INT(leading(B)), A.v, INT(leading(A)), SCALAR(beta),
                                               C.v, INT(leading(C)));
}

/* C = alpha A B + beta C */
typedef struct {
    double alpha, beta;
    ro_mat A, B, C;
    bool gram; /* A is B^H */
} product;

/* Each piece reads the whole of one operand, the smaller one. */
static void mul_piece(const void *context, double from, double to)
{
    const product *p = context;
    const bool by_rows = p->C.rows >= p->C.cols;
    const size_t count = by_rows ? p->C.rows : p->C.cols;
    const size_t first = ro_share(from, count), end = ro_share(to, count);
    if (by_rows)
        serial_mul(p->alpha, rows_of(p->A, first, end), p->B, p->beta, rows_of(p->C, first, end));
    else
        serial_mul(p->alpha, p->A, cols_of(p->B, first, end), p->beta, cols_of(p->C, first, end));
}

void ro_mat_mul(double alpha, ro_mat A, ro_mat B, double beta, ro_mat C)
{
    ro_split(flops(A, B), mul_piece, &(const product){alpha, beta, A, B, C, false});
}

ro_mat ro_mat_product(ro_arena *a, ro_mat A, ro_mat B)
{
    const ro_mat C = ro_mat_take(a, A.field, ro_mat_rows(A), ro_mat_cols(B));
    ro_mat_mul(1, A, B, 0, C);
    return C;
}

/* Rows `first` to `end` of the lower triangle: a rectangle, and a triangle on the diagonal.
 * OpenBLAS has no gemmt, so unless that is a Gram matrix it becomes a staircase. */
static void lower_rows(const product *p, size_t first, size_t end)
{
    const size_t size = end - first, stair = 64 * ro_blas_threads();
    const ro_mat A = rows_of(p->A, first, end), B = cols_of(p->B, first, end);
    const ro_mat D = ro_mat_block(p->C, first, first, size, size);
    if (size == 0)
        return;
    serial_mul(p->alpha, A, cols_of(p->B, 0, first), p->beta,
               ro_mat_block(p->C, first, 0, size, first));
    if (kernel_is_faster(A, B))
        kernel_mul(p->alpha, A, B, p->beta, D, true);
    else if (p->gram)
        (D.field == RO_REAL ? dsyrk_ : zherk_)("U", transposition(B), INT(size),
                                               INT(ro_mat_rows(B)), &p->alpha, B.v, INT(leading(B)),
                                               &p->beta, D.v, INT(leading(D)));
    else
        for (size_t top = 0, bottom = 0; top < size; top = bottom) {
            bottom = top + stair < size ? top + stair : size;
            serial_mul(p->alpha, rows_of(A, top, bottom), cols_of(B, 0, bottom), p->beta,
                       ro_mat_block(D, top, 0, bottom - top, bottom));
        }
}

/* The area of a triangle grows as the square of its height. */
static void lower_piece(const void *context, double from, double to)
{
    const product *p = context;
    lower_rows(p, ro_share(sqrt(from), p->C.rows), ro_share(sqrt(to), p->C.rows));
}

void ro_mat_mul_lower(double alpha, ro_mat A, ro_mat B, double beta, ro_mat C)
{
    ro_split(flops(A, B) / 2, lower_piece, &(const product){alpha, beta, A, B, C, false});
}

void ro_mat_gram_lower(double alpha, ro_mat A, double beta, ro_mat G)
{
    ro_split(flops(ro_adj(A), A) / 2, lower_piece,
             &(const product){alpha, beta, ro_adj(A), A, G, true});
}

void ro_mat_gram(ro_mat A, ro_mat G)
{
    ro_mat_gram_lower(1, A, 0, G);
    ro_mat_mirror(G);
}

/* B = L B or B = B L */
typedef struct {
    bool left;
    ro_mat L, B;
    ro_mat spare; /* the shape of B, for our kernel, which cannot work in place */
} triangular;

static void triangular_piece(const void *context, double from, double to)
{
    const triangular *t = context;
    const size_t count = t->left ? t->B.cols : t->B.rows;
    const size_t first = ro_share(from, count), end = ro_share(to, count);
    const ro_mat L = t->L, B = (t->left ? cols_of : rows_of)(t->B, first, end);
    if (!t->spare.v) {
        (B.field == RO_REAL ? dtrmm_ : ztrmm_)(t->left ? "R" : "L", "U", transposition(L), "N",
                                               INT(B.cols), INT(B.rows), SCALAR(1), L.v,
                                               INT(leading(L)), B.v, INT(leading(B)));
        return;
    }
    const ro_mat copy = (t->left ? cols_of : rows_of)(t->spare, first, end);
    ro_mat_copy(B, copy);
    serial_mul(1, t->left ? L : copy, t->left ? copy : L, 0, B);
}

static void triangular_mul(bool left, ro_mat L, ro_mat B, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const ro_mat first = left ? L : B, second = left ? B : L;
    const bool by_kernel = L.rows <= 64 && kernel_is_faster(first, second);
    ro_split(flops(first, second), triangular_piece,
             &(const triangular){left, L, B, by_kernel ? ro_mat_like(a, B) : (ro_mat){0}});
}

void ro_mat_lower_left(ro_mat L, ro_mat B, ro_arena *a)
{
    triangular_mul(true, L, B, a);
}

void ro_mat_lower_right(ro_mat B, ro_mat L, ro_arena *a)
{
    triangular_mul(false, L, B, a);
}

void ro_mat_mul_hermitian(ro_mat A, ro_mat B, ro_mat out)
{
    ro_mat_mul_lower(1, A, B, 0, out);
    ro_mat_mirror(out);
}

void ro_mat_congruence(ro_mat M, ro_mat A, ro_mat out, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    ro_mat_mul_hermitian(ro_mat_product(a, M, A), ro_adj(M), out);
}

void ro_mat_lower_congruence(ro_mat L, ro_mat A, ro_mat out, ro_arena *a)
{
    if (kernel_is_faster(L, A)) {
        ro_mat_congruence(L, A, out, a);
        return;
    }
    ro_mat_copy(A, out);
    ro_mat_lower_left(L, out, a);
    ro_mat_lower_right(out, ro_adj(L), a);
    ro_mat_mirror(out);
}

void ro_mat_compose(ro_mat V, const double *d, ro_mat out, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const ro_mat scaled = ro_mat_like(a, V);
    ro_mat_scale_rows(d, V, scaled);
    ro_mat_mul_hermitian(ro_adj(V), scaled, out);
}
