/* A start for PCA: a few steps of subspace iteration on a few more columns than are wanted
 * (Halko, Martinsson and Tropp, 2011). The extra columns settle near ties at the boundary, which
 * slow every solver on the Grassmannian. */
#ifndef RO_STATISTICS_PCA_SKETCH_H
#define RO_STATISTICS_PCA_SKETCH_H

#include "statistics/pca/covariance.h"

size_t ro_sketch_columns(size_t n, size_t p);
size_t ro_sketch_scratch(const ro_scatter *s, size_t p);

/* Fills the n x p basis U, and SU = S U. *separation estimates 1 - lambda_(p+1) / lambda_p; 0 if
 * unknown. */
ro_status ro_sketch(const ro_scatter *s, ro_mat U, ro_mat SU, double *separation, ro_workspace *w);

#endif
