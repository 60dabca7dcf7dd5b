/* Is s->now a minimizer? The examination probes for negative curvature, estimates the Newton step,
 * and tries what it finds. If that leads lower and the method can restart, it moves s->now. */
#ifndef RO_SOLVERS_DRIVER_EXAMINE_H
#define RO_SOLVERS_DRIVER_EXAMINE_H

#include "solvers/driver/krylov.h"

struct ro_examiner {
    ro_krylov krylov;
    ro_iterate trial, lowest;
    double *settled;  /* the Newton step before its residual reached the noise */
    double *gradient; /* of s->now, for a method that keeps none */
    double *anchor;   /* ro_unknowns_to_origin where a valley was first seen, if `anchored` */
    bool anchored;
};

typedef struct {
    double error; /* the Newton step, in the sense of `tol`; infinite at a saddle or a plateau */
    double step;  /* the part of it that was found, rather than bounded */
    double blur;  /* if `unresolved`, how far off the minimizer may be, by the coarse gauge */
    bool ill_conditioned; /* some curvature is lost in the error of the products */
    bool lower;           /* a point is lower by more than the cost's noise */
    bool moved;           /* to that point, or to one that the slopes say is lower */
    bool endless;         /* the cost seems to have no minimum this way */
    bool unresolved;      /* the step, or the gradient, is lost in rounding or noise */
} ro_finding;

ro_examiner *ro_examiner_allocate(ro_solver *s);

/* `estimate` is the error of a step by the units alone. */
ro_status ro_examine(ro_solver *s, double estimate, ro_finding *finding);

/* Moves to where all flat entries are 0, if that is no higher. No relative test could end a solve
 * that only approaches such an answer. */
ro_status ro_examine_origin(ro_solver *s, ro_finding *finding);

#endif
