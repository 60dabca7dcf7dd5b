/* Linear equations in square matrices, on the views of matrix.h. None takes an adjoint view. */
#ifndef RO_LINALG_SOLVE_H
#define RO_LINALG_SOLVE_H

#include "linalg/matrix.h"

/* A = A^-1. False if A is singular. */
bool ro_mat_invert(ro_mat A, ro_arena *a);

/* log |det A|, which is -INFINITY for a singular A. A is destroyed. */
double ro_mat_log_determinant(ro_mat A, ro_arena *a);

/* Whether the determinant of a real A is positive. */
bool ro_mat_keeps_orientation(ro_mat A, ro_arena *a);

/* B = the Z for which A Z + Z A = B, where A = V^H diag(values) V is positive semidefinite. The
 * part of B on which two values sum to `negligible` or less is dropped. */
void ro_mat_lyapunov(ro_mat V, const double *values, double negligible, ro_mat B, ro_arena *a);

/* S = the Hermitian, and R = the upper triangular matrix with a real diagonal, for which
 * sym(M S) = I and sym(M R) = I. False unless it is definite, or has a positive diagonal. */
bool ro_mat_solve_sym_hermitian(ro_mat M, ro_mat S, ro_arena *a);
bool ro_mat_solve_sym_upper(ro_mat M, ro_mat R, ro_arena *a);

#endif
