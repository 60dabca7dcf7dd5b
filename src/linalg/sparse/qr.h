/* The factor L of J^T J + shift D = L L^T from the rows of J, by orthogonal transformations. The
 * product is never formed, so L resolves eigenvalues down to the square of the rounding unit. */
#ifndef RO_LINALG_SPARSE_QR_H
#define RO_LINALG_SPARSE_QR_H

#include "linalg/sparse/symmetric.h"

typedef struct ro_qr ro_qr;

/* Gives `qr` all the rows of J, in the order of their first nodes. */
typedef ro_status (*ro_rows_fn)(void *data, ro_qr *qr);

/* Fills L, which is laid out, as the kernels' Cholesky factorization does. shift D is positive. */
ro_status ro_qr_factor(ro_block_matrix *L, double shift, const double *D, ro_rows_fn rows,
                       void *data);

/* The rows that follow have this first node. */
ro_status ro_qr_advance(ro_qr *qr, size_t node);

/* A row of zeros, to be filled before the next call; and where a node's entries are in it. */
double *ro_qr_new_row(ro_qr *qr);
size_t ro_qr_column(const ro_qr *qr, size_t node);

#endif
