/* A solver's problem as one of the roots of its points (see RO_CLOSURE). Its callbacks evaluate the
 * solver's own, in that solver's workspace and against its limits. */
#ifndef RO_SOLVERS_DRIVER_LIFT_H
#define RO_SOLVERS_DRIVER_LIFT_H

#include "solvers/driver/method.h"

typedef struct {
    ro_solver *solver;
    ro_stand_in closure;
    ro_problem *problem;  /* NULL if the manifold has no closure */
    ro_point *x;          /* the square of the last root */
    double *gradients[2]; /* scratch, for Riemannian callbacks */
    ro_status failure;    /* for which a callback stopped the solve */
    char message[RO_MESSAGE_SIZE];
} ro_lift;

/* Free the lift whatever the status. */
ro_status ro_lift_create(ro_lift *lift, ro_solver *s);
void ro_lift_free(ro_lift *lift);

/* y = a root of the solver's point. */
ro_status ro_lift_root(const ro_lift *lift, double *y);

/* lift->x = the square of y, moved by a share toward the inside. */
ro_status ro_lift_square(ro_lift *lift, const double *y, double inward);

/* The status of a solve of the lifted problem, as the solver's own callbacks would have given it.
 */
ro_status ro_lift_status(ro_lift *lift, ro_status status);

#endif
