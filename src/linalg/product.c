/* Matrix products: which code takes each, and how it is cut into pieces for threads. */
#include "linalg/matrix.h"

#include "base/parallel.h"
#include "linalg/blas.h"
#include "linalg/vector.h"

#include <math.h>

static size_t flops(ro_mat A, ro_mat B)
{
    return 2 * ro_mat_rows(A) * ro_mat_cols(A) * ro_mat_cols(B) * A.field * A.field;
}

/* A complex matrix of up to TILE^2 entries fits on the stack as a real one. */
enum { TILE = 32, SMALL_COMPLEX = TILE * TILE };
enum { SMALL_FLOPS = 4096 }; /* less work never goes to the BLAS */

static bool is_gram(ro_mat A, ro_mat B)
{
    return A.v == B.v && A.stride == B.stride && A.adjoint != B.adjoint;
}

/* The vector kernels win on real products that are small, thin or triangular, which the BLAS must
 * pack or cannot skip. They also take those of a few milliseconds, after which the BLAS's threads
 * would spin against ours. The portable kernel wins only within the first cache. */
static bool too_large_for_kernel(ro_mat A, ro_mat B, bool lower)
{
    enum { THIN = 96, LARGE_FLOPS = 1 << 30, FIRST_CACHE = 4096 };
    const size_t m = ro_mat_rows(A), k = ro_mat_cols(A), n = ro_mat_cols(B);
    if (A.field == RO_COMPLEX)
        return (A.adjoint && !B.adjoint ? m : k) * n > SMALL_COMPLEX;
    if (ro_kernels.wide->lanes < 4)
        return (m + n) * k > FIRST_CACHE;
    return ro_min(ro_min(m, n), k) > THIN && flops(A, B) >= LARGE_FLOPS && !A.triangular &&
           !B.triangular && (!lower || is_gram(A, B));
}

/* A BLAS that was held to one thread would leave our others idle. */
static bool suits_blas(ro_mat A, ro_mat B, bool lower)
{
    return too_large_for_kernel(A, B, lower) && !ro_works_alone() &&
           (ro_blas_threads() > 1 || ro_default_threads() == 1);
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

/* The BLAS has no gemmt, so a lower triangle that is not a Gram matrix's becomes a staircase. */
static void multiply_by_blas(const product *p, bool lower)
{
    enum { STAIR = 128 };
    if (!lower)
        ro_blas_gemm(p->alpha, p->A, p->B, p->beta, p->C);
    else if (is_gram(p->A, p->B))
        ro_blas_syrk(p->alpha, p->B, p->beta, p->C);
    else
        for (size_t top = 0; top < p->C.rows; top += STAIR) {
            const size_t end = ro_min(top + STAIR, p->C.rows);
            ro_blas_gemm(p->alpha, rows_of(p->A, top, end), cols_of(p->B, 0, end), p->beta,
                         ro_mat_block(p->C, top, 0, end - top, end));
        }
}

/* C = alpha A b + beta C, by inner products with A's rows, or as a sum of its columns. */
static void multiply_vector(const product *p)
{
    enum { STRIP = 512 };
    const ro_mat A = p->A;
    double sums[STRIP];
    for (size_t first = 0; first < p->C.rows; first += STRIP) {
        const size_t count = ro_min(STRIP, p->C.rows - first);
        ro_vec_zero(count, sums);
        for (size_t l = 0; A.adjoint && l < A.rows; l++)
            ro_vec_add(count, 1, sums, p->B.v[l], ro_mat_at(A, l, first), sums);
        for (size_t i = 0; i < count; i++) {
            double *c = ro_mat_at(p->C, first + i, 0);
            const double sum =
                A.adjoint ? sums[i] : ro_vec_dot(A.cols, ro_mat_at(A, first + i, 0), p->B.v);
            *c = p->alpha * sum + (p->beta == 0 ? 0 : p->beta * *c);
        }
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
    else if (ro_works_alone())
        multiply_vector(&(const product){alpha, beta, A, B, C});
    else
        ro_blas_gemv(alpha, A, B.v, beta, C);
    return true;
}

/* ---- A complex product as real ones */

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

/* B is small, and so is each part of an adjoint A that is written out. */
static void multiply_any_by_small(const product *p)
{
    double room[RO_COMPLEX * SMALL_COMPLEX];
    for (size_t i = 0; i < p->C.rows; i += TILE) {
        const size_t end = ro_min(i + TILE, p->C.rows);
        const ro_mat A = ro_mat_view(RO_COMPLEX, room, end - i, p->A.rows);
        ro_mat_copy(rows_of(p->A, i, end), A);
        multiply_by_small(&(const product){p->alpha, p->beta, A, p->B, rows_of(p->C, i, end)});
    }
}

static void multiply_in_tiles(const product *p, bool lower)
{
    const size_t m = p->C.rows, k = ro_mat_cols(p->A);
    for (size_t j = 0; j < p->C.cols; j += TILE) {
        const size_t end = ro_min(j + TILE, p->C.cols), top = lower ? j : 0;
        for (size_t l = 0; l == 0 || l < k; l += TILE) {
            const size_t last = ro_min(l + TILE, k);
            (p->A.adjoint ? multiply_any_by_small : multiply_by_small)(&(const product){
                p->alpha, l ? 1 : p->beta, cols_of(rows_of(p->A, top, m), l, last),
                cols_of(rows_of(p->B, l, last), j, end), cols_of(rows_of(p->C, top, m), j, end)});
        }
    }
}

static void tiles_piece(const void *context, double from, double to)
{
    const product *p = context;
    const size_t first = ro_share(from, p->C.rows), end = ro_share(to, p->C.rows);
    multiply_in_tiles(&(const product){p->alpha, p->beta, rows_of(p->A, first, end), p->B,
                                       rows_of(p->C, first, end)},
                      false);
}

static __attribute__((noinline)) void multiply_complex(const product *p, bool lower)
{
    if (!p->A.adjoint && p->B.rows * p->B.cols <= SMALL_COMPLEX)
        multiply_by_small(p);
    else if (p->A.adjoint && !p->B.adjoint && p->C.rows * p->C.cols <= SMALL_COMPLEX)
        multiply_to_small(p);
    else if (lower)
        multiply_in_tiles(p, true);
    else
        ro_split(flops(p->A, p->B), tiles_piece, p);
}

void ro_mat_multiply(double alpha, const ro_mat *A, const ro_mat *B, double beta, const ro_mat *C,
                     bool lower)
{
    const size_t work = flops(*A, *B) >> (lower + A->triangular + B->triangular);
    if (C->cols == 1 && !A->triangular && !B->triangular &&
        multiply_column(alpha, *A, *B, beta, *C))
        return;
    if (work > SMALL_FLOPS && suits_blas(*A, *B, lower)) {
        multiply_by_blas(&(const product){alpha, beta, *A, *B, *C}, lower);
        return;
    }
    if (C->field == RO_COMPLEX) {
        multiply_complex(&(const product){alpha, beta, *A, *B, *C}, lower);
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
        ro_split(work, kernel_piece, &p);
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
    for (size_t at = first; at < end; at += STRIP) {
        const size_t size = ro_min(STRIP, end - at);
        const ro_mat B = part(t->B, at, at + size), copy = part(t->spare, first, first + size);
        ro_mat_copy(B, copy);
        ro_mat_mul(1, t->left ? t->L : copy, t->left ? copy : t->L, 0, B);
    }
}

static void triangular_mul(bool left, ro_mat L, ro_mat B, ro_arena *a)
{
    L = ro_triangular(L);
    B.triangular = false;
    if (left ? suits_blas(L, B, false) : suits_blas(B, L, false)) {
        ro_blas_trmm(left, L, B);
        return;
    }
    RO_ARENA_FRAME(a);
    ro_split((left ? flops(L, B) : flops(B, L)) / 2, triangular_piece,
             &(const triangular){left, L, B, ro_mat_like(a, B)});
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
    if (suits_blas(L, A, false)) {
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
