/* Factorizations, on the views of matrix.h. None takes an adjoint view. A `false` means that the
 * input was not finite, not of the kind required or too large for LAPACK, and leaves the outputs
 * undefined. */
#ifndef RO_LINALG_DECOMPOSE_H
#define RO_LINALG_DECOMPOSE_H

#include "linalg/matrix.h"

/* The most scratch that one call here or in matrix.h takes, on matrices up to rows x cols. */
size_t ro_mat_scratch(ro_field field, size_t rows, size_t cols);

/* A = L L^H: the lower triangle of A is read, and A becomes L, with zeros above. */
bool ro_mat_cholesky(ro_mat A);

/* L = L^-1 for a lower triangular L with zeros above. */
void ro_mat_invert_lower(ro_mat L);

/* The sum over j of A_jj (A^-1)_jj, given A and the inverse of its Cholesky factor. It is within
 * a factor n of the condition number of A scaled to a unit diagonal, and n at best. */
double ro_mat_condition_estimate(ro_mat A, ro_mat inverse_factor);

/* A = V^H diag(values) V for a Hermitian A, whose lower triangle is read. The values rise, and A
 * becomes V, whose rows are the eigenvectors. The second form destroys A. */
bool ro_mat_eigh(ro_mat A, double *values, ro_arena *a);
bool ro_mat_eigenvalues(ro_mat A, double *values, ro_arena *a);

/* The thin SVD, A = U diag(values) Vh, with falling values. Both forms destroy A. */
bool ro_mat_svd(ro_mat A, ro_mat U, double *values, ro_mat Vh, ro_arena *a);
bool ro_mat_singular_values(ro_mat A, double *values, ro_arena *a);

/* A = Q R by Householder reflections, for rows >= cols and any rank. A becomes Q, and R has a
 * diagonal that is not negative. R.v may be NULL. */
void ro_mat_qr(ro_mat A, ro_mat R, ro_arena *a);

/* A = that Q, by Cholesky QR where it is as accurate. */
bool ro_mat_qf(ro_mat A, ro_arena *a);

#endif
