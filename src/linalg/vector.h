/* Arrays of n doubles. An output may be one of the inputs. */
#ifndef RO_LINALG_VECTOR_H
#define RO_LINALG_VECTOR_H

#include "linalg/kernels/long_vectors.h"

#include <riemopt/status.h>

#include <inttypes.h>
#include <string.h>

static inline void ro_vec_zero(size_t n, double *x)
{
    memset(x, 0, n * sizeof *x);
}

/* These two may overlap in any way. */
static inline void ro_vec_copy(size_t n, const double *x, double *out)
{
    if (n >= RO_LONG_VECTOR && (size_t)imaxabs((intptr_t)x - (intptr_t)out) >= n * sizeof *x)
        ro_long_add(n, 1, x, 0, NULL, out);
    else
        memmove(out, x, n * sizeof *x);
}

/* Bit for bit. */
static inline bool ro_vec_equal(size_t n, const double *x, const double *y)
{
    return memcmp((const void *)x, (const void *)y, n * sizeof *x) == 0;
}

/* sums += x o y, entry by entry */
static inline void ro_vec_add_products(size_t n, const double *x, const double *y, double *sums)
{
    ro_kernels.dense->add_products(n, x, y, sums);
}

/* Entry by entry: out = x y; x / y; log(x / y), with all its digits when x is near y; the angle
 * from 0 to pi of the vector (y, x); or that of a vector (y, .) whose squared length is x. */
static inline void ro_vec_combine(ro_map f, size_t n, const double *x, const double *y, double *out)
{
    ro_kernels.dense->map(f, n, x, y, out);
}

/* The other maps, of x alone. */
static inline void ro_vec_map(ro_map f, size_t n, const double *x, double *out)
{
    ro_kernels.dense->map(f, n, x, x, out);
}

/* Whether every entry is from low to high. NaN is not. */
static inline bool ro_vec_within(size_t n, const double *x, double low, double high)
{
    return ro_kernels.dense->within(n, x, low, high);
}

/* On gapless rows of n entries: out_i = x_i . y_i, where y's rows begin y_row apart, which may be
 * 0; and out_i = a_i x_i + b_i y_i. */
static inline void ro_rows_dot(size_t rows, size_t n, const double *x, const double *y,
                               size_t y_row, double *out)
{
    if (rows == 1)
        *out = ro_vec_dot(n, x, y);
    else
        ro_kernels.rows->dots(rows, n, x, y, y_row, out);
}

static inline void ro_rows_add(size_t rows, size_t n, const double *a, const double *x,
                               const double *b, const double *y, double *out)
{
    if (rows == 1)
        ro_vec_add(n, *a, x, *b, y, out);
    else
        ro_kernels.rows->add(rows, n, a, x, b, y, out);
}

/* Neither overflows nor underflows unless the result does. */
double ro_vec_norm(size_t n, const double *x);

bool ro_vec_finite(size_t n, const double *x);

/* Names the first entry that is NaN or infinite. */
ro_status ro_check_finite(size_t count, const double *values);

#endif
