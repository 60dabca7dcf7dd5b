/* A = L L^T for a sparse matrix of blocks. */
#ifndef RO_LINALG_SPARSE_CHOLESKY_H
#define RO_LINALG_SPARSE_CHOLESKY_H

#include "linalg/sparse/qr.h"
#include "linalg/sparse/suitesparse.h"

typedef struct {
    const ro_block_matrix *A;
    ro_supernodal *supernodal; /* NULL for a thin factor */
    ro_block_matrix L;
    bool in_panels; /* whether the last factor is in L, and not in `supernodal` */
    ro_factor_work work;
} ro_cholesky;

/* The time of a factorization, in that of one entry in a product with a vector. */
double ro_cholesky_time(ro_fill fill);

/* For the matrix of that graph and ordering, which it borrows. Free c whatever the status. */
ro_status ro_cholesky_init(ro_cholesky *c, const ro_block_matrix *A, const ro_graph *g,
                           const int *place, ro_fill fill);
void ro_cholesky_free(ro_cholesky *c);

/* Factors the matrix's present values. RO_UNDEFINED if they are not positive definite. */
ro_status ro_cholesky_factor(ro_cholesky *c);

/* Factors J^T J + shift D in its place, as ro_qr_factor does. J^T J has the matrix's pattern. */
ro_status ro_cholesky_factor_rows(ro_cholesky *c, double shift, const double *D, ro_rows_fn rows,
                                  void *data);

/* y = L^-1 x, or y = L^-T x. They must not overlap. */
ro_status ro_cholesky_solve(ro_cholesky *c, bool transposed, const double *x, double *y);

#endif
