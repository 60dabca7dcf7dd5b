/* OpenBLAS's threads. Their number is process-wide, so limits are counted: the tightest one in
 * force applies, and the user's own setting returns when the last is lifted. */
#ifndef RO_LINALG_BLAS_H
#define RO_LINALG_BLAS_H

#include <stddef.h>

/* Each call is paired with ro_blas_lift of the same number. 0 means no limit. */
size_t ro_blas_limit(size_t threads);
void ro_blas_lift(const size_t *threads);

/* The number in force. */
size_t ro_blas_threads(void);

/* A limit until the enclosing block ends. */
#define RO_BLAS_LIMIT(threads)                                                                     \
    const size_t limit_ __attribute__((cleanup(ro_blas_lift), unused)) = ro_blas_limit(threads)

#endif
