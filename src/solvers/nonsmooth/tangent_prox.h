/* The subproblem of a proximal step: a separable one, restricted to a tangent space. With the
 * multiplier n of that restriction, which is a normal vector, its solution is
 *
 *     u_j = target_j, clamped to within width_j of centre_j + n_j,
 *
 * for the n that makes u tangent. The manifold's metric must be the dot product. */
#ifndef RO_SOLVERS_NONSMOOTH_TANGENT_PROX_H
#define RO_SOLVERS_NONSMOOTH_TANGENT_PROX_H

#include "geometry/manifold.h"

#include <stdbool.h>

typedef struct {
    const double *target, *centre, *width;
    /* The normal part of u may be min(share, |u| / unit) |u|, or else `rounding`. */
    double share, unit, rounding;
    int most_steps;
} ro_tangent_prox;

/* By accelerated ascent on `normal`, from its given value. `unclamped` may be NULL, or is set to
 * whether each u_j is its target. */
void ro_tangent_prox_solve(const ro_tangent_prox *p, const ro_point *x, double *normal, double *u,
                           bool *unclamped, ro_workspace *w);

#endif
