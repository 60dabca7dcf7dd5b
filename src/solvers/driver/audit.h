/* Does the cost bear out its gradient and its manifold at s->now? */
#ifndef RO_SOLVERS_DRIVER_AUDIT_H
#define RO_SOLVERS_DRIVER_AUDIT_H

#include "solvers/driver/method.h"

/* For one evaluation: does the cost change as its slopes say over a short random step? Any entry of
 * the gradient that is wrong shows there, in any dimension; but so do noise and kinks. */
ro_status ro_audit_step(ro_solver *s, bool *agrees);

/* The slope, over the range, at which the cost falls in a random direction beyond what the gradient
 * says; or 0 if differences of several lengths agree on none. */
ro_status ro_audit_slope(ro_solver *s, double *bias);

/* On a manifold with RO_ANY_BASIS: is the cost the same in another basis? */
ro_status ro_audit_basis(ro_solver *s, bool *invariant);

#endif
