/* How fast each constraint changes about s->now, which turns its value into a distance. A few
 * random probes give all of them at once, each to within a factor of about 2. */
#ifndef RO_SOLVERS_CONSTRAINED_SLOPES_H
#define RO_SOLVERS_CONSTRAINED_SLOPES_H

#include "solvers/driver/method.h"

typedef struct {
    const double *values; /* of the constraints at s->now */
    const double *units;  /* of each entry of a tangent vector */
    double length;        /* of a probe, in those units */
    bool central;         /* then a change that is the same on both sides does not count */
} ro_slope_request;

/* slopes_i = |units grad F_i|, by secants, since a gradient may vanish. The slope of a constraint
 * that no probe changes is left as it was. */
ro_status ro_constraint_slopes(ro_solver *s, const ro_slope_request *request, double *slopes);

#endif
