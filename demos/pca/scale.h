/* Giving every variable the same spread. The samples may be sparse. */
#ifndef PCA_SCALE_H
#define PCA_SCALE_H

#include "io/array.h"

/* Allocates the standard deviation of each variable over all the ranks' samples, with the divisor
 * count, as scikit-learn's StandardScaler has it. That of a constant variable is 1. */
ro_status find_scales(const array *a, double **scales);

void divide_by_scales(array *a, const double *scales);

#endif
