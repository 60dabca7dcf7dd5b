/* The textbook factorizations on one matrix, with the compiler's vectors along its rows. */
#ifndef RO_KERNELS_SMALL_H
#define RO_KERNELS_SMALL_H

#define SCALAR_LANES
#include "linalg/kernels/textbook.h"

static bool cholesky(size_t n, double *a)
{
    return textbook_cholesky(n, 0, n, (entry *)a);
}

static void invert_lower(size_t n, double *l)
{
    textbook_invert_lower(n, 0, n, (entry *)l);
}

static bool eigen(size_t n, double *a, double *values, bool vectors, double *work)
{
    return textbook_eigen(n, 1, (entry *)a, values, vectors, work);
}

#endif
