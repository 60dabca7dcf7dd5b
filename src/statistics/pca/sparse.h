/* Sparse samples, centred without filling in their zeros. */
#ifndef RO_STATISTICS_PCA_SPARSE_H
#define RO_STATISTICS_PCA_SPARSE_H

#include "statistics/pca/samples.h"

/* The arrays and the columns; and the values of one row. */
ro_status ro_sparse_check(const ro_sparse *m);
ro_status ro_sparse_check_row(const ro_sparse *m, size_t i);

/* Chooses an origin, and gives the n sums of the samples about it, then that of their squares. */
ro_status ro_sparse_sums(const ro_samples *s, double *origin, double *sums);

/* row = sample i, less the centre. */
void ro_sparse_expand(const ro_samples *s, size_t i, double *row);

/* The centre, in two parts. A column that is stored in every row may lie far from 0, as a timestamp
 * does, so each of its entries is centred. The other columns have a mean of at most sqrt(count)
 * deviations, which is taken off the products. */
typedef struct {
    double *stored, *implicit; /* n each */
    bool any_stored;
} ro_sparse_centre;

ro_status ro_sparse_split_centre(const ro_samples *s, ro_sparse_centre *c);

/* out = A^T A U for the centred samples A of this rank's part, with nothing deflated. */
void ro_sparse_apply(const ro_samples *s, const ro_sparse_centre *c, const ro_batch *part, ro_mat U,
                     ro_mat out, ro_arena *a);

/* The sum of their squares. */
double ro_sparse_trace(const ro_samples *s, const ro_sparse_centre *c, const ro_batch *part);

/* out = A U over this rank's samples, and the sum of their squares. */
ro_status ro_sparse_scores(const ro_samples *s, ro_mat U, double *out, double *trace);

#endif
