/* What is fitted to a data set in closed form: principal axes, and the centre of covariances. */
#ifndef DEMOS_NN_DATA_WHITENING_H
#define DEMOS_NN_DATA_WHITENING_H

#include "nn/data/dataset.h"

/* The first `rank` principal axes of `count` rows, as the columns of `axes`, and the rows' mean,
 * unless `centre` is NULL. */
ro_status principal_axes(size_t count, size_t length, const double *rows, size_t rank, float *axes,
                         float *centre);

/* The same for the local features of the chosen samples, or of the first if `chosen` is NULL. It
 * sees an evenly spread sample of bounded size. */
ro_status local_axes(dataset *d, size_t count, const size_t *chosen, size_t rank, float *axes,
                     float *centre);

/* G^(-1/2), where G is the mean of the chosen matrices, which may be singular. */
ro_status whitening_matrix(const dataset *d, size_t count, const size_t *chosen, float *out);

/* The number of directions that the matrices spread in: (tr S)^2 / tr(S^2), for the covariance S
 * of their whitened logarithms. It is NaN if they are all the same. */
ro_status effective_dimension(const dataset *d, double *dimension);

/* Whitens the matrices of each group, such as a day of recording, by their own mean. Sample i is in
 * the group groups[i], which `names` names. With NULL for both, all are one group. */
ro_status recentre_groups(dataset *d, const size_t *groups, const text_list *names);

#endif
