/* PCA as a problem on the Grassmannian. */
#ifndef RO_STATISTICS_PCA_PROBLEM_H
#define RO_STATISTICS_PCA_PROBLEM_H

#include "statistics/pca/operator.h"

typedef struct {
    int start, method;
} ro_pca_choices;

/* S holds only the samples, or a covariance. */
ro_status ro_pca_problem_of(ro_problem **problem, ro_operator S, size_t rank,
                            ro_pca_choices choices);

#endif
