/* Tests of one n x n matrix from a user's file. */
#ifndef DEMOS_IO_MATRIX_H
#define DEMOS_IO_MATRIX_H

#include "cli/report.h"

/* Whether a_ij and a_ji differ by no more than saving them with few digits explains. */
bool is_nearly_symmetric(size_t n, const double *a);

/* Replaces a nearly symmetric A by (A + A^T) / 2, and refuses any other. */
ro_status symmetrize(size_t n, double *a);

/* Refuses a symmetric matrix that is not positive definite, or is singular at the precision
 * `epsilon` that it was stored with. */
ro_status check_definite(size_t n, const double *a, double epsilon);

#endif
