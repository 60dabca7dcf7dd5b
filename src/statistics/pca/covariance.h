/* The scatter of centred samples a, S = sum a a^T, as an operator: formed, or applied straight
 * from the samples, a block of them at a time. The samples are never copied whole. */
#ifndef RO_STATISTICS_PCA_COVARIANCE_H
#define RO_STATISTICS_PCA_COVARIANCE_H

#include "geometry/thread_pool.h"
#include "linalg/matrix.h"
#include "problem/problem.h"

typedef struct {
    size_t count, n;
    const double *samples; /* unused if only the matrix is known */
    const double *centre;
    const double *matrix; /* S, or NULL */
    double trace;
    bool near_origin;     /* products may skip the centring, and lose no digit to it */
    ro_thread_pool *pool; /* may be NULL; whoever creates it destroys it */
    ro_shard shard;       /* `samples` holds only these; the functions below sum over the ranks */
} ro_scatter;

/* Finds the centre and the trace, and checks that the samples are finite. `sums` holds n + 1. */
ro_status ro_scatter_centre(ro_scatter *s, double *centre, double *sums);

/* matrix = S. */
ro_status ro_scatter_form(ro_scatter *s, double *matrix);

/* Makes a pool, if that speeds up products with at most k columns. */
ro_status ro_scatter_reserve_threads(ro_scatter *s, size_t k);

/* The scratch that follows needs for k columns. */
size_t ro_scatter_scratch(const ro_scatter *s, size_t k);

/* out = S U over the batch, or over all samples if it is NULL, and M = U^T S U unless M.v is
 * NULL. Returns the trace of that S. */
double ro_scatter_apply(const ro_scatter *s, const ro_batch *b, ro_mat U, ro_mat out, ro_mat M,
                        ro_workspace *w);

/* The sum of |a - U U^T a|^2, free of cancellation. Its Riemannian gradient fills `grad`,
 * which starts at zero, unless grad.v is NULL. */
double ro_scatter_residual(const ro_scatter *s, const ro_batch *b, ro_mat U, ro_mat grad,
                           ro_arena *a);

#endif
