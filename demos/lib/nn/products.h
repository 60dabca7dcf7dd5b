/* Products of row-major float32 matrices, by BLAS. A symmetric matrix is its upper triangle: the
 * lower one is never read, and may be overwritten. */
#ifndef DEMOS_NN_PRODUCTS_H
#define DEMOS_NN_PRODUCTS_H

#include "cli/report.h"

/* A factor: its entries, the distance between its rows, and whether to transpose it. */
typedef struct {
    const float *entries;
    size_t stride;
    bool transposed;
} factor;

static inline factor as_is(const float *entries, size_t stride)
{
    return (factor){entries, stride, false};
}

static inline factor transposed(const float *entries, size_t stride)
{
    return (factor){entries, stride, true};
}

/* C = A B + keep C, where A is m x k and B is k x n. */
void multiply(size_t m, size_t n, size_t k, factor a, factor b, float keep, float *c,
              size_t stride);

/* The symmetric n x n C = A B. */
void multiply_symmetric(size_t n, size_t k, factor a, factor b, float *c);

/* The symmetric C = scale A A^T, where A is n x k. */
void gram(size_t n, size_t k, float scale, const float *a, float *c);

/* C = scale S B, and C = scale A S + keep C, where S is symmetric and C is m x n. */
void symmetric_times(size_t m, size_t n, float scale, const float *s, const float *b, float *c);
void times_symmetric(size_t m, size_t n, float scale, const float *a, const float *s, float keep,
                     float *c);

float squared_distance(size_t length, const float *a, const float *b);

/* Scales a vector to length 1, unless it is 0. Returns the length that it had. */
float normalize(size_t length, float *vector);

/* Under `ulimit -v`, has OpenBLAS map each thread's buffer now. Later, with no room left, it would
 * wait for ever. */
ro_status claim_blas_buffers(void);

/* For a function with a hot elementwise loop: compiled for AVX2 too, and chosen at run time. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) &&                            \
    !defined(__SANITIZE_THREAD__)
#define VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORIZED
#endif

#endif
