/* Matrix products: which code takes each, and how it is cut into pieces for threads. */
#include "linalg/matrix.h"

#include "base/split.h"
#include "linalg/blas.h"
#include "linalg/vector.h"

#include <math.h>

static size_t flops(ro_mat A, ro_mat B)
{
    return 2 * ro_mat_rows(A) * ro_mat_cols(A) * ro_mat_cols(B) * A.field * A.field;
}

/* The portable kernel is no match for BLAS once the operands leave the first cache. */
static bool suits_kernel(ro_mat A, ro_mat B)
{
    return A.field == RO_REAL &&
           (ro_kernels.wide->lanes >= 4 || A.rows * A.cols + B.rows * B.cols <= 4096);
}

static ro_operand operand(ro_mat A)
{
    if (A.adjoint)
        return (ro_operand){A.v, 1, A.stride, A.triangular ? RO_UPPER : RO_FULL};
    return (ro_operand){A.v, A.stride, 1, A.triangular ? RO_LOWER : RO_FULL};
}

/* The area of a triangle grows as the square of its height. Otherwise each piece reads the whole
 * of one operand: the triangular one, or the smaller. */
static void kernel_piece(const void *context, double from, double to)
{
    ro_product p = *(const ro_product *)context;
    if (p.lower || (p.a.part == RO_FULL && (p.b.part != RO_FULL || p.end_row >= p.end_col))) {
        p.first_row = ro_share(p.lower ? sqrt(from) : from, p.end_row);
        p.end_row = ro_share(p.lower ? sqrt(to) : to, p.end_row);
    } else {
        p.first_col = ro_share(from, p.end_col);
        p.end_col = ro_share(to, p.end_col);
    }
    ro_kernels.multiply(&p);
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

/* C = alpha A B + beta C */
typedef struct {
    double alpha, beta;
    ro_mat A, B, C;
} product;

static void blas_piece(const void *context, double from, double to)
{
    const product *p = context;
    const size_t first = ro_share(from, p->C.rows), end = ro_share(to, p->C.rows);
    ro_blas_gemm(p->alpha, rows_of(p->A, first, end), p->B, p->beta, rows_of(p->C, first, end));
}

/* Some rows of the lower triangle: a rectangle, and a triangle on the diagonal. OpenBLAS has no
 * gemmt, so unless that is a Gram matrix it becomes a staircase. */
static void blas_lower_piece(const void *context, double from, double to)
{
    const product *p = context;
    const size_t first = ro_share(sqrt(from), p->C.rows), end = ro_share(sqrt(to), p->C.rows);
    const bool gram =
        p->A.v == p->B.v && p->A.stride == p->B.stride && p->A.adjoint != p->B.adjoint;
    const size_t stair = gram ? end : 64 * ro_blas_threads();
    for (size_t top = first, bottom = 0; top < end; top = bottom) {
        bottom = ro_min(top + stair, end);
        const size_t width = gram ? top : bottom, height = bottom - top;
        ro_blas_gemm(p->alpha, rows_of(p->A, top, bottom), cols_of(p->B, 0, width), p->beta,
                     ro_mat_block(p->C, top, 0, height, width));
        if (gram)
            ro_blas_syrk(p->alpha, cols_of(p->B, top, bottom), p->beta,
                         ro_mat_block(p->C, top, top, height, height));
    }
}

/* One column has no vectors along its rows: it is a vector itself. */
static bool multiply_column(double alpha, ro_mat A, ro_mat B, double beta, ro_mat C)
{
    const size_t k = ro_mat_cols(A);
    if (A.field != RO_REAL || C.cols != 1 || k * C.rows < 64 || (B.stride != 1 && !B.adjoint))
        return false;
    if (C.rows == 1 && (A.stride == 1 || !A.adjoint))
        *C.v = alpha * ro_vec_dot(k, A.v, B.v) + (beta == 0 ? 0 : beta * *C.v);
    else if (k == 1 && A.stride == 1 && C.stride == 1)
        ro_vec_add(C.rows, alpha * *B.v, A.v, beta, beta == 0 ? A.v : C.v, C.v);
    else
        ro_blas_gemv(alpha, A, B.v, beta, C);
    return true;
}

/* A complex product as a real one, for a B or a C that fits on the stack. */
enum { SMALL_COMPLEX = 1024 };

static ro_mat as_real(ro_mat A)
{
    A.cols *= 2;
    A.stride *= 2;
    A.field = RO_REAL;
    A.triangular = false;
    return A;
}

/* Each entry of B becomes the 2 x 2 matrix that multiplies by it. */
static void multiply_by_small(const product *p)
{
    double room[4 * SMALL_COMPLEX];
    const size_t k = ro_mat_rows(p->B), n = ro_mat_cols(p->B);
    for (size_t l = 0; l < k; l++)
        for (size_t j = 0; j < n; j++) {
            const double *z = p->B.adjoint ? ro_mat_at(p->B, j, l) : ro_mat_at(p->B, l, j);
            double *upper = room + 4 * l * n + 2 * j, *lower = upper + 2 * n;
            upper[0] = lower[1] = z[0];
            upper[1] = p->B.adjoint ? -z[1] : z[1];
            lower[0] = -upper[1];
        }
    ro_mat_mul(p->alpha, as_real(p->A), ro_mat_real(room, 2 * k, 2 * n), p->beta, as_real(p->C));
}

/* Each entry of A^H B comes from the four products of the parts. */
static void multiply_to_small(const product *p)
{
    double room[4 * SMALL_COMPLEX];
    const size_t m = p->C.rows, n = p->C.cols;
    ro_mat_mul(p->alpha, as_real(p->A), as_real(p->B), 0, ro_mat_real(room, 2 * m, 2 * n));
    for (size_t i = 0; i < m; i++)
        for (size_t j = 0; j < n; j++) {
            const double *upper = room + 4 * i * n + 2 * j, *lower = upper + 2 * n;
            double *z = ro_mat_at(p->C, i, j);
            z[0] = upper[0] + lower[1] + (p->beta == 0 ? 0 : p->beta * z[0]);
            z[1] = upper[1] - lower[0] + (p->beta == 0 ? 0 : p->beta * z[1]);
        }
}

static __attribute__((noinline)) void multiply_otherwise(const product *p, size_t work, bool lower)
{
    const bool complex_field = p->C.field == RO_COMPLEX;
    if (complex_field && !p->A.adjoint && p->B.rows * p->B.cols <= SMALL_COMPLEX)
        multiply_by_small(p);
    else if (complex_field && p->A.adjoint && !p->B.adjoint &&
             p->C.rows * p->C.cols <= SMALL_COMPLEX)
        multiply_to_small(p);
    else
        ro_split(work, lower ? blas_lower_piece : blas_piece, p);
}

void ro_mat_multiply(double alpha, const ro_mat *A, const ro_mat *B, double beta, const ro_mat *C,
                     bool lower)
{
    const size_t work = flops(*A, *B) >> (lower + A->triangular + B->triangular);
    if (C->cols == 1 && !A->triangular && !B->triangular &&
        multiply_column(alpha, *A, *B, beta, *C))
        return;
    if (!suits_kernel(*A, *B)) {
        multiply_otherwise(&(const product){alpha, beta, *A, *B, *C}, work, lower);
        return;
    }
    const ro_product p = {.end_row = C->rows,
                          .end_col = C->cols,
                          .k = ro_mat_cols(*A),
                          .alpha = alpha,
                          .beta = beta,
                          .a = operand(*A),
                          .b = operand(*B),
                          .c = C->v,
                          .c_row = C->stride,
                          .lower = lower};
    if (work < RO_SPLIT_FLOPS)
        ro_kernels.multiply(&p);
    else
        ro_split_anywhere(work, kernel_piece, &p);
}

ro_mat ro_mat_deflate(ro_mat X, ro_mat Z, ro_mat out, ro_arena *a)
{
    const ro_mat along = ro_mat_product(a, ro_adj(X), Z);
    if (out.v != Z.v)
        ro_mat_copy(Z, out);
    ro_mat_mul(-1, X, along, 1, out);
    return along;
}

void ro_mat_gram_lower(double alpha, ro_mat A, double beta, ro_mat G)
{
    ro_mat_mul_lower(alpha, ro_adj(A), A, beta, G);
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
    enum { STRIP = 240 }; /* its copy stays in the cache */
    const triangular *t = context;
    ro_mat (*const part)(ro_mat, size_t, size_t) = t->left ? cols_of : rows_of;
    const size_t count = t->left ? t->B.cols : t->B.rows;
    const size_t first = ro_share(from, count), end = ro_share(to, count);
    if (!t->spare.v) {
        ro_blas_trmm(t->left, t->L, part(t->B, first, end));
        return;
    }
    for (size_t at = first; at < end; at += STRIP) {
        const size_t size = ro_min(STRIP, end - at);
        const ro_mat B = part(t->B, at, at + size), copy = part(t->spare, first, first + size);
        ro_mat_copy(B, copy);
        ro_mat_mul(1, t->left ? t->L : copy, t->left ? copy : t->L, 0, B);
    }
}

static void triangular_mul(bool left, ro_mat L, ro_mat B, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const bool by_kernel = suits_kernel(L, B);
    B.triangular = false;
    const triangular t = {left, ro_triangular(L), B, by_kernel ? ro_mat_like(a, B) : (ro_mat){0}};
    (by_kernel ? ro_split_anywhere : ro_split)((left ? flops(L, B) : flops(B, L)) / 2,
                                               triangular_piece, &t);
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

/* The lower triangle of L A L^H needs only that of L A. */
void ro_mat_lower_congruence(ro_mat L, ro_mat A, ro_mat out, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    L = ro_triangular(L);
    if (!suits_kernel(L, A)) {
        ro_mat_copy(A, out);
        ro_mat_lower_left(L, out, a);
        ro_mat_lower_right(out, ro_adj(L), a);
        ro_mat_mirror(out);
    } else if (L.adjoint || L.rows <= 32) {
        ro_mat_congruence(L, A, out, a);
    } else {
        const ro_mat half = ro_mat_like(a, A);
        ro_mat_zero(half); /* the rest meets L's zeros, and must be finite */
        ro_mat_mul_lower(1, L, A, 0, half);
        ro_mat_mul_hermitian(half, ro_adj(L), out);
    }
}

void ro_mat_compose(ro_mat V, const double *d, ro_mat out, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const ro_mat scaled = ro_mat_like(a, V);
    ro_mat_scale_rows(d, V, scaled);
    ro_mat_mul_hermitian(ro_adj(V), scaled, out);
}
