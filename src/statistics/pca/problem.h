/* PCA as a problem on the Grassmannian. */
#ifndef RO_STATISTICS_PCA_PROBLEM_H
#define RO_STATISTICS_PCA_PROBLEM_H

#include "statistics/pca/operator.h"

/* The values of the option `start`. */
enum { RO_PCA_ESTIMATE, RO_PCA_RANDOM };

typedef struct {
    int start, method;
} ro_pca_choices;

/* S holds only the samples, or a covariance. */
ro_status ro_pca_problem_of(ro_problem **problem, ro_operator S, size_t rank,
                            ro_pca_choices choices);

/* What a solver that stopped at the estimate would report, and ro_pca_axes there. */
ro_result ro_pca_estimate_result(const ro_problem *problem);
ro_status ro_pca_estimate_axes(const ro_problem *problem, double *basis, double *centre,
                               double *variances);

#endif
