/* The Jacobian of the residuals as a dense matrix. A solver keeps it where that takes fewer calls
 * than products would: in few dimensions, or without an adjoint. */
#ifndef RO_PROBLEM_JACOBIAN_H
#define RO_PROBLEM_JACOBIAN_H

#include "problem/problem.h"

/* The doubles of one, or 0 if the problem is better served without. */
size_t ro_jacobian_size(const ro_problem *p);

static inline bool ro_keeps_jacobian(const ro_problem *p)
{
    return p->solve && p->solve->jacobians[0].entries;
}

/* out = J u, and grad = J^T v. Each forms the Jacobian at x if it is not at hand. */
ro_status ro_jacobian_apply(const ro_problem *p, const ro_point *x, const double *u, double *out,
                            ro_workspace *w);
ro_status ro_jacobian_adjoint(const ro_problem *p, const ro_point *x, const double *v, double *grad,
                              ro_workspace *w);

#endif
