/* Sparse matrices, as compressed sparse rows. */
#ifndef RIEMOPT_SPARSE_H
#define RIEMOPT_SPARSE_H

#include <riemopt/api.h>
#include <stddef.h>

/* Row i has the entries from row_starts[i] to before row_starts[i + 1]. Their columns count from 0,
 * and rise within a row. These are SciPy's indptr, indices and data after sum_duplicates(). */
typedef struct {
    size_t rows, cols;
    const size_t *row_starts, *columns;
    const double *values;
    size_t reserved[3]; /* zero */
} ro_sparse;

#endif
