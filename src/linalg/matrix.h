/* Row-major matrices, real or complex, as views that are passed by value. Code written on them
 * serves both fields: read A^H as the transpose of a real matrix. Scalars are real.
 *
 * An output is never an adjoint view. It may be an input only where that is said. */
#ifndef RO_LINALG_MATRIX_H
#define RO_LINALG_MATRIX_H

#include "base/arena.h"

typedef enum { RO_REAL = 1, RO_COMPLEX = 2 } ro_field; /* the doubles in an entry */

typedef struct {
    double *v;
    size_t rows, cols; /* as stored */
    size_t stride;     /* entries from one row to the next */
    ro_field field;
    bool adjoint;    /* stands for the conjugate transpose of what is stored */
    bool triangular; /* what is stored has zeros above its diagonal, which products may skip */
} ro_mat;

/* A view does not keep `const`: the function that makes it of an input must not write to it. */
static inline ro_mat ro_mat_view(ro_field field, const double *v, size_t rows, size_t cols)
{
    return (ro_mat){(double *)v, rows, cols, cols, field, false, false};
}

static inline ro_mat ro_mat_real(const double *v, size_t rows, size_t cols)
{
    return ro_mat_view(RO_REAL, v, rows, cols);
}

static inline ro_mat ro_mat_take(ro_arena *a, ro_field field, size_t rows, size_t cols)
{
    return ro_mat_view(field, ro_arena_take(a, field * rows * cols), rows, cols);
}

static inline ro_mat ro_adj(ro_mat A)
{
    A.adjoint = !A.adjoint;
    return A;
}

static inline ro_mat ro_triangular(ro_mat L)
{
    L.triangular = true;
    return L;
}

/* The shape that the view stands for. */
static inline size_t ro_mat_rows(ro_mat A)
{
    return A.adjoint ? A.cols : A.rows;
}

static inline size_t ro_mat_cols(ro_mat A)
{
    return A.adjoint ? A.rows : A.cols;
}

static inline ro_mat ro_mat_like(ro_arena *a, ro_mat A)
{
    return ro_mat_take(a, A.field, ro_mat_rows(A), ro_mat_cols(A));
}

/* The stored entry (i, j): its real part, which the imaginary part follows. */
static inline double *ro_mat_at(ro_mat A, size_t i, size_t j)
{
    return A.v + (i * A.stride + j) * A.field;
}

static inline ro_mat ro_mat_block(ro_mat A, size_t i, size_t j, size_t rows, size_t cols)
{
    return (ro_mat){ro_mat_at(A, i, j), rows, cols, A.stride, A.field, A.adjoint, false};
}

/* Behind the most frequent calls below. To copy a new view into an argument costs as much as the
 * work on a 3 x 3 matrix. */
void ro_mat_multiply(double alpha, const ro_mat *A, const ro_mat *B, double beta, const ro_mat *C,
                     bool lower);
void ro_mat_reflect(const ro_mat *A, double *out, double other, double sign);

/* ---- Entry by entry. Only ro_mat_copy and ro_mat_clone take adjoint views. */

void ro_mat_copy(ro_mat A, ro_mat out);
ro_mat ro_mat_clone(ro_arena *a, ro_mat A);
void ro_mat_zero(ro_mat A);
void ro_mat_identity(ro_mat A);

/* out = a A + b B, and out = a A. `out` may be an input. */
void ro_mat_add(double a, ro_mat A, double b, ro_mat B, ro_mat out);
void ro_mat_scale(double a, ro_mat A, ro_mat out);

/* out = diag(d) A, and out = A diag(d). `out` may be A. */
void ro_mat_scale_rows(const double *d, ro_mat A, ro_mat out);
void ro_mat_scale_cols(ro_mat A, const double *d, ro_mat out);

/* A += shift I */
void ro_mat_shift(ro_mat A, double shift);

/* out = (A + A^H)/2, and out = (A - A^H)/2. `out` has A's stride, and may be A. */
static inline void ro_mat_sym_of(ro_mat A, ro_mat out)
{
    ro_mat_reflect(&A, out.v, 0.5, 1);
}

static inline void ro_mat_skew_of(ro_mat A, ro_mat out)
{
    ro_mat_reflect(&A, out.v, -0.5, -1);
}

static inline void ro_mat_sym(ro_mat A)
{
    ro_mat_sym_of(A, A);
}

static inline void ro_mat_skew(ro_mat A)
{
    ro_mat_skew_of(A, A);
}

/* A = the Hermitian matrix with A's lower triangle. */
static inline void ro_mat_mirror(ro_mat A)
{
    ro_mat_reflect(&A, A.v, 0, 1);
}

/* Re tr A, Re tr(A^H B), and the Frobenius norm. */
double ro_mat_trace(ro_mat A);
double ro_mat_dot(ro_mat A, ro_mat B);
double ro_mat_norm(ro_mat A);

/* out_j = Re A_j^H B_j for each column j. `out` has room for a row. */
void ro_mat_column_dots(ro_mat A, ro_mat B, double *out);

/* ---- Products. product.c says which run on our kernel, and which on BLAS. */

/* C = alpha A B + beta C. With beta 0, C is not read. */
static inline void ro_mat_mul(double alpha, ro_mat A, ro_mat B, double beta, ro_mat C)
{
    ro_mat_multiply(alpha, &A, &B, beta, &C, false);
}

/* The same in the lower triangle of a square C. The rest of C is left undefined. */
static inline void ro_mat_mul_lower(double alpha, ro_mat A, ro_mat B, double beta, ro_mat C)
{
    ro_mat_multiply(alpha, &A, &B, beta, &C, true);
}

/* out = A B, which is known to be Hermitian, and comes out exactly so. */
void ro_mat_mul_hermitian(ro_mat A, ro_mat B, ro_mat out);

/* A B, in new scratch. */
static inline ro_mat ro_mat_product(ro_arena *a, ro_mat A, ro_mat B)
{
    const ro_mat C = ro_mat_take(a, A.field, ro_mat_rows(A), ro_mat_cols(B));
    ro_mat_mul(1, A, B, 0, C);
    return C;
}

/* out = Z - X (X^H Z). Returns X^H Z, in new scratch. `out` may be Z. */
ro_mat ro_mat_deflate(ro_mat X, ro_mat Z, ro_mat out, ro_arena *a);

/* G = alpha A^H A + beta G in the lower triangle. The rest of G is left undefined. */
void ro_mat_gram_lower(double alpha, ro_mat A, double beta, ro_mat G);

/* G = A^H A, exactly Hermitian. */
void ro_mat_gram(ro_mat A, ro_mat G);

/* B = L B, and B = B L. L is stored lower triangular, with zeros above, and may be adjoint. */
void ro_mat_lower_left(ro_mat L, ro_mat B, ro_arena *a);
void ro_mat_lower_right(ro_mat B, ro_mat L, ro_arena *a);

/* out = M A M^H for a Hermitian A, exactly Hermitian. `out` may be A. In the second, L is as for
 * ro_mat_lower_left. */
void ro_mat_congruence(ro_mat M, ro_mat A, ro_mat out, ro_arena *a);
void ro_mat_lower_congruence(ro_mat L, ro_mat A, ro_mat out, ro_arena *a);

/* out = V^H diag(d) V, exactly Hermitian. */
void ro_mat_compose(ro_mat V, const double *d, ro_mat out, ro_arena *a);

#endif
