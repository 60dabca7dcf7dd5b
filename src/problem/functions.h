/* A problem's residuals and constraints, with differences for the derivatives that they lack. */
#ifndef RO_PROBLEM_FUNCTIONS_H
#define RO_PROBLEM_FUNCTIONS_H

#include "problem/problem.h"

ro_status ro_functions_values(const ro_problem *p, const ro_functions *f, const ro_point *x,
                              double *out, ro_workspace *w);

/* raw = sum v_i grad F_i, Euclidean or Riemannian as the problem's flags say. */
ro_status ro_functions_adjoint(const ro_problem *p, const ro_functions *f, const ro_point *x,
                               const double *v, double *raw, ro_workspace *w);

/* grad = the same, Riemannian. */
ro_status ro_functions_gradient(const ro_problem *p, const ro_functions *f, const ro_point *x,
                                const double *v, double *grad, ro_workspace *w);

/* As a cost callback: |r|^2 / 2, and its gradient unless `raw` is NULL. */
ro_status ro_residual_cost(const ro_problem *p, const ro_point *x, double *cost, double *raw,
                           ro_workspace *w);

/* The same with the Riemannian gradient. */
ro_status ro_residual_gradient(const ro_problem *p, const ro_point *x, double *cost, double *grad,
                               ro_workspace *w);

/* out = J u, from the callback or from differences. */
ro_status ro_residual_derivative(const ro_problem *p, const ro_point *x, const double *u,
                                 double *out, ro_workspace *w);

/* out = J^T J u, for the Jacobian J of the residuals. */
ro_status ro_gauss_newton(const ro_problem *p, const ro_point *x, const double *u, double *out,
                          ro_workspace *w);

#endif
