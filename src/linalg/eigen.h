/* The symmetric eigenproblem of one real matrix that the second cache can hold. */
#ifndef RO_LINALG_EIGEN_H
#define RO_LINALG_EIGEN_H

#include "linalg/matrix.h"

/* As ro_mat_eigh_largest, or for the values alone, for an order of 2 or more. */
bool ro_mat_eigen_in_lanes(ro_mat A, size_t count, double *values, bool vectors, ro_arena *a);

#endif
