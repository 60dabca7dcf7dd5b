/* OpenBLAS's products, and its threads. Their number is process-wide, so limits are counted: the
 * tightest one in force applies, and the user's own setting returns when the last is lifted. */
#ifndef RO_LINALG_BLAS_H
#define RO_LINALG_BLAS_H

#include "linalg/matrix.h"

/* As ro_mat_mul; the same for a real B that is one gapless column; as ro_mat_gram_lower; and
 * B = L B or B = B L. */
void ro_blas_gemm(double alpha, ro_mat A, ro_mat B, double beta, ro_mat C);
void ro_blas_gemv(double alpha, ro_mat A, const double *b, double beta, ro_mat C);
void ro_blas_syrk(double alpha, ro_mat A, double beta, ro_mat G);
void ro_blas_trmm(bool left, ro_mat L, ro_mat B);

/* Calls fn on each of `count` records of `size` bytes, all at once on OpenBLAS's threads. fn calls
 * no BLAS. False, with nothing done, if this build of OpenBLAS does not lend its threads. */
bool ro_blas_run(size_t count, void (*fn)(void *), void *records, size_t size);

/* Each call is paired with ro_blas_lift of the same number. 0 means no limit. */
size_t ro_blas_limit(size_t threads);
void ro_blas_lift(const size_t *threads);

/* The number in force. */
size_t ro_blas_threads(void);

/* A limit until the enclosing block ends. */
#define RO_BLAS_LIMIT(threads)                                                                     \
    const size_t limit_ __attribute__((cleanup(ro_blas_lift), unused)) = ro_blas_limit(threads)

#endif
