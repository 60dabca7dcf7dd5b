/* What CHOLMOD does for us (Chen, Davis, Hager and Rajamanickam, 2008): it orders every graph, and
 * factors the matrices that fill in so far that the BLAS pays. */
#ifndef RO_LINALG_SPARSE_SUITESPARSE_H
#define RO_LINALG_SPARSE_SUITESPARSE_H

#include "linalg/sparse/symmetric.h"

/* Of a Cholesky factor, and of finding it. Both are infinite if it is out of reach. */
typedef struct {
    double entries, flops;
} ro_fill;

/* place[i] = the turn at which to eliminate node i, so that the factor stays sparse. */
ro_status ro_suitesparse_order(const ro_graph *g, int *place, ro_fill *fill);

/* As in cholesky.h. */
typedef struct ro_supernodal ro_supernodal;
ro_status ro_supernodal_create(ro_supernodal **c, const ro_block_matrix *A);
void ro_supernodal_destroy(ro_supernodal *c);
ro_status ro_supernodal_factor(ro_supernodal *c);
ro_status ro_supernodal_solve(ro_supernodal *c, bool transposed, const double *x, double *y);

#endif
