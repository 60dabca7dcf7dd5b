/* The symmetric eigenproblem of one real matrix, whole or in part. */
#ifndef RO_LINALG_EIGEN_H
#define RO_LINALG_EIGEN_H

#include "linalg/matrix.h"

/* The `count` largest eigenvalues of A, falling, each to the rounding of the largest; and the
 * eigenvectors of the first Z.cols, as the columns of Z. Only A's lower triangle is read. Z may lie
 * over A. False if A is not finite. It writes half a matrix of scratch, and two more if wanted
 * values tie. */
bool ro_mat_leading_eigenpairs(ro_mat A, size_t count, double *values, ro_mat Z, ro_arena *a);
size_t ro_eigenpairs_scratch(size_t n);

/* As ro_mat_eigh, or for the values alone. */
bool ro_mat_eigen_by_bisection(ro_mat A, double *values, bool vectors, ro_arena *a);

#endif
