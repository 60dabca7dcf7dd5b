/* The Hessian of a squared distance, on entries. The including file first defines `multiply`. */
#ifndef RO_KERNELS_WEIGH_H
#define RO_KERNELS_WEIGH_H

#include "linalg/kernels/entry.h"
#include "linalg/kernels/form.h"

/* sum += V^H (K o V L L^H V^H) V in the lower triangle. k holds K's entries below its diagonal, row
 * after row, and that is zero. `work` has two matrices. */
static void add_weighed(size_t n, const part *k, const entry *v, const entry *l, entry *sum,
                        entry *work)
{
    entry *half = work, *b = work + n * n;
    multiply(n, l, v, half, A_TRANSPOSED | A_UPPER | B_TRANSPOSED);
    multiply(n, half, half, b, A_TRANSPOSED | C_LOWER);
    for (size_t i = 0; i < n; k += i++) {
        for (size_t j = 0; j < i; j++) {
            b[i * n + j] = scaled(k[j], b[i * n + j]);
            b[j * n + i] = conjugate(b[i * n + j]);
        }
        b[i * n + i] = ZERO;
    }
    multiply(n, b, v, half, 0);
    multiply(n, v, half, sum, A_TRANSPOSED | C_LOWER | C_ADD);
}

#endif
