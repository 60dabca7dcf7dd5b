/* The examination's trials of the cost itself, where the derivatives cannot judge. */
#ifndef RO_SOLVERS_DRIVER_TRIALS_H
#define RO_SOLVERS_DRIVER_TRIALS_H

#include "solvers/driver/examine.h"

enum {
    SMALL_DIMENSION = 12, /* up to which conjugate gradients always run to their end */
    TRIAL_RATIO = 4,
    MOST_TRIALS = 12 /* of a search, each TRIAL_RATIO times as long or short */
};
/* The share of the gradient that a Newton step may leave, where soft directions may hide in it. */
static const double rough = 1e-2;
/* A step within this share of each unit leaves the Hessian as it was, and a point within it is
 * near enough for rounding to excuse the rest. */
static const double near = 1e-4;

/* Tries t u. If that is the lowest so far, *change becomes its cost less that at s->now. */
ro_status ro_examiner_try(ro_solver *s, const double *u, double t, double *change, bool *better);

/* Shortens t until the cost is lower by more than `least`, in at most so many trials. */
ro_status ro_examiner_backtrack(ro_solver *s, const double *u, double t, double least, int trials,
                                double *change);

/* Notes that the lowest trial is lower, and moves there if the method can restart. */
void ro_examiner_move(ro_solver *s, ro_finding *f);

/* Along a direction without positive curvature. Only a fall that the cost itself shows counts,
 * since a symmetry of the cost gives such directions too. */
ro_status ro_examiner_escape(ro_solver *s, const double *d, double curvature, ro_finding *f);

/* A valley's direction is far better known from two points on its floor than from any product. */
ro_status ro_examine_valley(ro_solver *s, const double *d, ro_finding *f);

/* The way back to the origin, which may lie on the plateau too; and then that to the start. Where
 * rounding is to excuse the step, the plateau may also run along several entries at once. */
ro_status ro_examine_plateaus(ro_solver *s, ro_gauge gauge, ro_finding *f);

#endif
