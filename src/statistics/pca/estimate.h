/* The leading eigenpairs of a covariance operator, by the cheapest route for its shape. They are
 * PCA's start, and the yardstick for the error of any other basis. */
#ifndef RO_STATISTICS_PCA_ESTIMATE_H
#define RO_STATISTICS_PCA_ESTIMATE_H

#include "statistics/pca/subspace.h"

/* The values of the option `method`. */
enum { RO_PCA_AUTO, RO_PCA_COVARIANCE, RO_PCA_SAMPLES };

/* The default `tol`. */
#define RO_PCA_TOLERANCE 1e-6

typedef struct {
    ro_ritz pairs;  /* of the operator as it is left */
    size_t rank;    /* the values past this are zero */
    double *lifted; /* the true eigenvalues of the axes that it deflates, which come first */
    double *axes;   /* those, as an n x p matrix; NULL if there are none */
} ro_estimate;

/* Prepares S, forms it if that pays, and deflates the axes that would drown the others in their
 * rounding errors. Free e after a failure too. */
ro_status ro_estimate_find(ro_estimate *e, ro_operator *S, size_t p, int method);
void ro_estimate_free(ro_estimate *e);

#endif
