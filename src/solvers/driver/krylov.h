/* Conjugate gradients on a quadratic model of the cost at s->now,
 *
 *     m(u) = <g, u> + <u, H u> / 2,
 *
 * with the solver's preconditioner P. Lengths are in the norm of P^-1. */
#ifndef RO_SOLVERS_DRIVER_KRYLOV_H
#define RO_SOLVERS_DRIVER_KRYLOV_H

#include "solvers/driver/method.h"

typedef ro_status (*ro_product_fn)(ro_solver *s, const double *u, double *out);

/* What keeps the step short. */
typedef enum {
    RO_WITHIN_RADIUS, /* |u| <= bound (Steihaug, 1983; Toint, 1981) */
    RO_DAMPED,        /* m(u) + bound |u|^2 / 2 */
    RO_CUBIC          /* m(u) + bound |u|^3 / 3 */
} ro_restraint;

typedef struct {
    ro_restraint restraint;
    bool with_units;         /* even under scaling=none */
    double *step, *residual; /* u, and g + H u */
    double *direction, *product, *preconditioned;
    /* The gradient of the model with its regularizer; without one, `residual` itself. */
    double *slope;
    double *old_slope, *dual_step, *dual_direction; /* the last two are P^-1 u and P^-1 d */

    ro_product_fn hessian;
    double bound;
    double square;     /* <slope, P slope> */
    double beta;       /* the share of the last direction that the next one keeps */
    double uu, ud, dd; /* of the step u and the direction d */
    double curvature;  /* <d, H d>, for the last direction */
    double decrease;   /* -m(u) */
    double shift;      /* the regularizer's gradient is this times P^-1 u */
    bool ended;        /* at the radius, or at a direction without a minimum */
} ro_krylov;

ro_krylov ro_krylov_allocate(ro_solver *s, ro_restraint restraint);

/* Starts from u = 0. */
ro_status ro_krylov_begin(ro_solver *s, ro_krylov *k, ro_product_fn hessian, const double *g,
                          double bound);

/* One product with H. The caller decides when the slope is small enough. */
ro_status ro_krylov_advance(ro_solver *s, ro_krylov *k);

#endif
