/* Singular vectors of a matrix with rows >= cols: from its Gram matrix where that is as accurate,
 * and otherwise from the SVD. False means that the input is not finite. */
#ifndef RO_LINALG_POLAR_H
#define RO_LINALG_POLAR_H

#include "linalg/matrix.h"

/* As ro_mat_svd, within about 1e3 eps. The Gram matrix gives the large values, and an SVD only the
 * small ones, which is several times faster. */
bool ro_mat_quick_svd(ro_mat A, ro_mat U, double *values, ro_mat Vh, ro_arena *a);

/* out = the orthonormal matrix nearest to A. A is destroyed. */
bool ro_mat_polar(ro_mat A, ro_mat out, ro_arena *a);

/* A^H A = V^H diag(values)^2 V, with falling values, of which the first `wanted` are accurate. */
bool ro_mat_right_singular(ro_mat A, size_t wanted, double *values, ro_mat V, ro_arena *a);

#endif
