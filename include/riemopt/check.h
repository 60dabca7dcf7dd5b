/* Checks of derivatives and maps, by how fast an error falls with the length t of a random step.
 *
 * Each returns RO_OK if the check passes, and RO_BAD_ARGUMENT with the reason if it does not. x is
 * the point to check at, or NULL for a random one. `report` may be NULL. The option plot=FILE
 * writes a gnuplot script with its data: `gnuplot FILE > picture.svg` draws the error.
 *
 * A check that cannot be made returns RO_NOT_ON_MANIFOLD for x; RO_UNDEFINED if x has no cost, or
 * no step from it can be taken; RO_CANCELLED if a callback stops it; or RO_IO_ERROR for the plot.
 */
#ifndef RIEMOPT_CHECK_H
#define RIEMOPT_CHECK_H

#include <riemopt/options.h>
#include <riemopt/problem.h>

RO_BEGIN_API

typedef struct {
    double slope;    /* of log error on log t; infinite if the error never rises above rounding */
    double expected; /* the least slope of a right answer */
    double defect;   /* the worst relative error in a law that holds exactly, such as tangency */
    double reserved[5];
} ro_check_report;

/* f(R(t u)) - f - t <grad, u> falls as t^2, and grad is tangent. The derivatives of a problem's
 * residuals and constraints are checked too, and the Jacobians of each of its residual blocks. */
ro_status ro_check_gradient(const ro_problem *p, const double *x, const char *options,
                            ro_check_report *report);

/* With t^2 <u, Hess u> / 2 taken off too it falls as t^3, and Hess is tangent and symmetric. On a
 * manifold without exp this needs a retraction of second order, or else a critical point.
 * RO_UNSUPPORTED if the problem has no Hessian, or the manifold cannot convert it. */
ro_status ro_check_hessian(const ro_problem *p, const double *x, const char *options,
                           ro_check_report *report);

/* R(t u) is on the manifold, and leaves Exp(t u) as t^2; as t^3 if it is of second order. Without
 * exp it is compared with the step t u. */
ro_status ro_check_retraction(const ro_manifold *m, const double *x, const char *options,
                              ro_check_report *report);

/* A vector carried to R(t u) and back has changed by at most a multiple of t. The transport is
 * linear, and its result tangent. */
ro_status ro_check_transport(const ro_manifold *m, const double *x, const char *options,
                             ro_check_report *report);

/* seed and plot. */
const ro_option *ro_check_options(void);

RO_END_API

#endif
