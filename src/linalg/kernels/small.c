/* The textbook factorizations on one matrix, with the compiler's vectors along its rows. */
#define SCALAR_LANES
#include "linalg/kernels/kernels.h"
#include "linalg/kernels/textbook.h"

static bool cholesky(size_t n, double *a)
{
    return textbook_cholesky(n, a);
}

static bool eigen(size_t n, double *a, double *values, bool vectors, double *work)
{
    return textbook_eigen(n, a, values, vectors, work);
}

const ro_small_kernels RO_KERNEL(ro_small) = {cholesky, textbook_invert_lower, eigen};
