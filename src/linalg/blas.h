/* The BLAS's products. It runs them on as many threads as the user has set. */
#ifndef RO_LINALG_BLAS_H
#define RO_LINALG_BLAS_H

#include "linalg/matrix.h"

/* As ro_mat_mul; the same for a real B that is one gapless column; as ro_mat_gram_lower; and
 * B = L B or B = B L. */
void ro_blas_gemm(double alpha, ro_mat A, ro_mat B, double beta, ro_mat C);
void ro_blas_gemv(double alpha, ro_mat A, const double *b, double beta, ro_mat C);
void ro_blas_syrk(double alpha, ro_mat A, double beta, ro_mat G);
void ro_blas_trmm(bool left, ro_mat L, ro_mat B);

/* Its number of threads, or SIZE_MAX if it does not say. */
size_t ro_blas_threads(void);

#endif
