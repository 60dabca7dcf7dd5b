/* Functions of n x n symmetric matrices. Results are exactly symmetric; `out` may be an input.
 *
 * Each _backward function takes the gradient g of a loss with respect to f(x), and gives the
 * symmetric gradient with respect to x. Repeated eigenvalues are no special case.
 *
 * RO_NOT_ON_MANIFOLD if x is not symmetric, or not definite where it must be; RO_UNDEFINED if the
 * result overflows. */
#ifndef RIEMOPT_SPD_H
#define RIEMOPT_SPD_H

#include <riemopt/status.h>

RO_BEGIN_API

/* x is positive definite. */
ro_status ro_spd_logm(size_t n, const double *x, double *out);
ro_status ro_spd_logm_backward(size_t n, const double *x, const double *g, double *out);
ro_status ro_spd_sqrtm(size_t n, const double *x, double *out);
ro_status ro_spd_powm(size_t n, const double *x, double power, double *out);
ro_status ro_spd_powm_backward(size_t n, const double *x, double power, const double *g,
                               double *out);

/* x is any symmetric matrix. */
ro_status ro_spd_expm(size_t n, const double *x, double *out);
ro_status ro_spd_expm_backward(size_t n, const double *x, const double *g, double *out);

/* x is any symmetric matrix; its eigenvalues below `least` are raised to `least`. */
ro_status ro_spd_rectify(size_t n, const double *x, double least, double *out);
ro_status ro_spd_rectify_backward(size_t n, const double *x, double least, const double *g,
                                  double *out);

/* The logarithm of the rectified matrix, from one eigendecomposition. least > 0. */
ro_status ro_spd_rectified_logm(size_t n, const double *x, double least, double *out);
ro_status ro_spd_rectified_logm_backward(size_t n, const double *x, double least, const double *g,
                                         double *out);

/* Replaces each of `count` covariances by (1 - amount) A + amount (tr A / n) I, with amount from
 * 0 to 1. This makes singular ones, such as those of average-referenced EEG, definite; but
 * see ro_covariance_diagnose for a null space that they share. It has only the common statuses. */
ro_status ro_spd_shrink(size_t n, size_t count, double *matrices, double amount);

RO_END_API

#endif
