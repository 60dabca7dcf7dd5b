/* The samples of a PCA, dense or sparse. They are never copied whole: a block of them is centred,
 * and deflated, when it is needed. */
#ifndef RO_STATISTICS_PCA_SAMPLES_H
#define RO_STATISTICS_PCA_SAMPLES_H

#include "geometry/thread_pool.h"
#include "linalg/matrix.h"
#include "problem/problem.h"

#include <riemopt/sparse.h>

typedef struct {
    size_t n;
    ro_shard shard; /* the samples that lie here; the functions below sum over the ranks */
    const double *dense;
    ro_sparse sparse; /* if its row_starts is not NULL */
    const double *centre;
    ro_mat deflated; /* n x d, with orthonormal columns that are projected out; d may be 0 */
} ro_samples;

static inline bool ro_samples_are_sparse(const ro_samples *s)
{
    return s->sparse.row_starts != NULL;
}

/* Names the first of this rank's samples that is not finite. */
ro_status ro_samples_check(const ro_samples *s);

/* Sets the centre, and *trace to the sum of the squares about it. `sums` holds n + 1. */
ro_status ro_samples_centre(ro_samples *s, double *centre, double *trace, double *sums);

/* The rows in a block that goes into a product with k columns, and the scratch for that. */
size_t ro_samples_block(const ro_samples *s, size_t k);
size_t ro_samples_scratch(const ro_samples *s, size_t k);

/* This rank's part of b, in *own; NULL, which stands for all of its samples, if b is. */
const ro_batch *ro_samples_part(const ro_samples *s, const ro_batch *b, ro_batch *own);

/* Projects the deflated axes out of the columns of Z, which may be an adjoint view. */
void ro_samples_deflate(const ro_samples *s, ro_mat Z, ro_arena *a);

/* The samples of such a part from position `at`, as many as `room` holds. Their squared lengths are
 * added to *trace, unless that is NULL. */
ro_mat ro_samples_gather(const ro_samples *s, const ro_batch *part, size_t at, ro_mat room,
                         double *trace, ro_arena *a);

/* With the samples as the rows of A: out = A^T A; the sums of the squares in A's columns; and, for
 * dense samples on one rank with nothing deflated, A A^T's lower triangle and out = A^T V. */
ro_status ro_samples_outer_products(const ro_samples *s, double *out);
ro_status ro_samples_column_squares(const ro_samples *s, double *out);
ro_status ro_samples_inner_products(const ro_samples *s, double *out);
ro_status ro_samples_combine(const ro_samples *s, ro_mat V, ro_mat out);

/* out = A U, over this rank's samples. */
ro_status ro_samples_scores(const ro_samples *s, ro_mat U, double *out);

/* The sum over the batch of |a - U U^T a|^2, free of cancellation. Its Riemannian gradient fills
 * `grad`, which starts at zero, unless grad.v is NULL. */
double ro_samples_residual(const ro_samples *s, const ro_batch *b, ro_mat U, ro_mat grad,
                           ro_arena *a);

/* Sums over the ranks what `count` samples gave here: a number, and a matrix, unless either is
 * absent. A failure leaves NaN. */
void ro_samples_total(const ro_samples *s, size_t count, double *number, ro_mat A);

#endif
