/* PCA as a problem on the Grassmannian. */
#ifndef RO_STATISTICS_PCA_PROBLEM_H
#define RO_STATISTICS_PCA_PROBLEM_H

#include "statistics/pca/covariance.h"

typedef struct {
    int start, method;
} ro_pca_choices;

/* `scatter` holds the samples, or else a covariance with a count of 1. */
ro_status ro_pca_problem_of(ro_problem **problem, ro_scatter scatter, size_t rank,
                            ro_pca_choices choices);

/* What the problem was made from, or NULL if it is not a PCA problem. */
const ro_scatter *ro_pca_scatter(const ro_problem *problem);

/* U^T S U at the basis x, in the problem's own memory. */
ro_mat ro_pca_moments(const ro_problem *problem, const double *x, ro_workspace *w);

#endif
