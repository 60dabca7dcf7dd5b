/* The covariance operator S = A^T A of centred samples A, which is `count` times their covariance:
 * formed, or applied straight from the samples.
 *
 * Doubles cannot hold a variance beside one that is 1e16 times as large, as a timestamp's may be.
 * So dominant axes D can be deflated from the samples, and then S is A^T A + lift D D^T. It has the
 * same eigenvectors in the same order, within a narrower range of eigenvalues. */
#ifndef RO_STATISTICS_PCA_OPERATOR_H
#define RO_STATISTICS_PCA_OPERATOR_H

#include "statistics/pca/sparse.h"

typedef struct {
    ro_samples samples;
    const double *given;  /* a covariance in place of the samples, whose count is then 1 */
    const double *matrix; /* A^T A, or NULL */
    double trace;         /* of A^T A */
    double lift;
    double entries; /* that the samples store, on all ranks */

    bool near_origin; /* products may skip the centring, and lose no digit to it */
    ro_sparse_centre sparse_centre;
    double *centre, *formed; /* these, and the pool, are the operator's own */
    ro_thread_pool *pool;
} ro_operator;

/* Finds the centre and the trace, and readies products with at most k columns. Free the operator
 * after a failure too. */
ro_status ro_operator_prepare(ro_operator *S, size_t k);
void ro_operator_free(ro_operator *S);

/* Sets S->matrix, for the axes that are now deflated. */
ro_status ro_operator_form(ro_operator *S);

static inline double ro_operator_trace(const ro_operator *S)
{
    return S->trace + S->lift * (double)S->samples.deflated.cols;
}

/* The time of a product with k columns, as flops of a large dense one; and its scratch. */
double ro_operator_flops(const ro_operator *S, size_t k);
size_t ro_operator_scratch(const ro_operator *S, size_t k);

/* out = S U over the batch, or over all samples if it is NULL, and M = U^T S U unless M.v is
 * NULL. Returns the trace of that S. */
double ro_operator_apply(const ro_operator *S, const ro_batch *b, ro_mat U, ro_mat out, ro_mat M,
                         ro_workspace *w);

#endif
