/* Subspace iteration on a few more columns than are wanted (Halko, Martinsson and Tropp, 2011),
 * with Chebyshev shifts. The extra columns settle near ties at the boundary, which slow every
 * solver on the Grassmannian. */
#ifndef RO_STATISTICS_PCA_SUBSPACE_H
#define RO_STATISTICS_PCA_SUBSPACE_H

#include "statistics/pca/operator.h"

/* Approximate leading eigenpairs of a covariance operator. */
typedef struct {
    ro_mat U;        /* n x p */
    double *values;  /* falling */
    double *errors;  /* the most by which each may lie below its eigenvalue */
    double next;     /* about eigenvalue p + 1 */
    double residual; /* the norm of S U - U diag(values); 0 if they are exact to rounding */
} ro_ritz;

/* How far a Ritz value may lie below its eigenvalue, given the square of its residual, if no
 * eigenvalue outside the subspace is above `outside`. */
double ro_ritz_error(double value, double square, double outside);

/* The measure that `tol` bounds: the gap, or the relative error of one of the first `rank` values
 * if that is more. */
double ro_ritz_measure(size_t rank, const double *values, const double *errors, double cost,
                       double trace);

size_t ro_subspace_columns(size_t n, size_t p);
size_t ro_subspace_scratch(const ro_operator *S, size_t p);

/* The time of a step, as in ro_operator_flops. */
double ro_subspace_flops(const ro_operator *S, size_t p);

typedef struct {
    double tol;
    size_t rank;  /* values past this are zero */
    double range; /* values under this share of the first are not waited for */
    double most_steps;
} ro_subspace_goal;

/* Fills the pairs, and says whether they meet the goal. It gives up as soon as that is seen to take
 * too many steps. */
ro_status ro_subspace_iterate(const ro_operator *S, ro_subspace_goal goal, ro_ritz *pairs,
                              bool *met, ro_workspace *w);

#endif
