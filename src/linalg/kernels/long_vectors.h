/* The sums, multiples and inner products of vectors, which go to threads if these are long. An
 * output may be one of the inputs. */
#ifndef RO_KERNELS_LONG_VECTORS_H
#define RO_KERNELS_LONG_VECTORS_H

#include "linalg/kernels/kernels.h"

/* From this length on, the work is shared among threads. */
enum { RO_LONG_VECTOR = 1 << 16 };

/* out = a x + b y, where y may be NULL and out is x or y or apart from both; and x . y. */
void ro_long_add(size_t n, double a, const double *x, double b, const double *y, double *out);
double ro_long_dot(size_t n, const double *x, const double *y);

/* out = a x + b y */
static inline void ro_vec_add(size_t n, double a, const double *x, double b, const double *y,
                              double *out)
{
    (n < RO_LONG_VECTOR ? ro_kernels.dense->add : ro_long_add)(n, a, x, b, y, out);
}

/* out = a x */
static inline void ro_vec_scale(size_t n, double a, const double *x, double *out)
{
    if (n < RO_LONG_VECTOR)
        ro_kernels.dense->scale(n, a, x, out);
    else
        ro_long_add(n, a, x, 0, NULL, out);
}

static inline double ro_vec_dot(size_t n, const double *x, const double *y)
{
    return (n < RO_LONG_VECTOR ? ro_kernels.dense->dot : ro_long_dot)(n, x, y);
}

#endif
