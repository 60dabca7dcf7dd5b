/* Arrays of n doubles. An output may be one of the inputs. */
#ifndef RO_LINALG_VECTOR_H
#define RO_LINALG_VECTOR_H

#include "linalg/kernels/kernels.h"

#include <string.h>

static inline void ro_vec_zero(size_t n, double *x)
{
    memset(x, 0, n * sizeof *x);
}

static inline void ro_vec_copy(size_t n, const double *x, double *out)
{
    memmove(out, x, n * sizeof *x);
}

/* Bit for bit. */
static inline bool ro_vec_equal(size_t n, const double *x, const double *y)
{
    return memcmp((const void *)x, (const void *)y, n * sizeof *x) == 0;
}

/* out = a x + b y */
static inline void ro_vec_add(size_t n, double a, const double *x, double b, const double *y,
                              double *out)
{
    ro_kernels.dense->add(n, a, x, b, y, out);
}

/* sums += x o y, entry by entry */
static inline void ro_vec_add_products(size_t n, const double *x, const double *y, double *sums)
{
    ro_kernels.dense->add_products(n, x, y, sums);
}

/* out = a x */
static inline void ro_vec_scale(size_t n, double a, const double *x, double *out)
{
    ro_kernels.dense->scale(n, a, x, out);
}

static inline double ro_vec_dot(size_t n, const double *x, const double *y)
{
    return ro_kernels.dense->dot(n, x, y);
}

/* Entry by entry: out = x y, x / y, exp x, and log(x / y) with all its digits when x is near y. */
static inline void ro_vec_times(size_t n, const double *x, const double *y, double *out)
{
    ro_kernels.dense->times(n, x, y, out);
}

static inline void ro_vec_over(size_t n, const double *x, const double *y, double *out)
{
    ro_kernels.dense->over(n, x, y, out);
}

static inline void ro_vec_exp(size_t n, const double *x, double *out)
{
    ro_kernels.dense->exp(n, x, out);
}

static inline void ro_vec_log_ratio(size_t n, const double *x, const double *y, double *out)
{
    ro_kernels.dense->log_ratio(n, x, y, out);
}

/* Neither overflows nor underflows unless the result does. */
double ro_vec_norm(size_t n, const double *x);

bool ro_vec_finite(size_t n, const double *x);

#endif
