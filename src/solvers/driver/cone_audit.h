/* A second look at a claimed minimum whose eigenvalues, or entries, lie far apart. There only the
 * affine-invariant metric keeps the digits of a step, so the cost is asked at points that are made
 * without one. */
#ifndef RO_SOLVERS_DRIVER_CONE_AUDIT_H
#define RO_SOLVERS_DRIVER_CONE_AUDIT_H

#include "solvers/driver/method.h"

/* Turns the claim into a stall if a multiple of the point is lower. */
ro_status ro_audit_cones(ro_solver *s);

#endif
