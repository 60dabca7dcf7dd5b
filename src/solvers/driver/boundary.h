/* Minima on the boundary of a manifold that is an open set. Its metric shrinks the gradient there,
 * so a method crawls, or stops where it should leave. In the closure Newton's method does neither.
 */
#ifndef RO_SOLVERS_DRIVER_BOUNDARY_H
#define RO_SOLVERS_DRIVER_BOUNDARY_H

#include "solvers/driver/method.h"

/* After ro_progress_assess. If s->now is near the boundary, and the method has stopped or is slow,
 * this solves on in the closure. It may move s->now, and revise result.stop. */
ro_status ro_boundary_review(ro_solver *s);

/* Is this failure of a step a stall, which the closure may end? */
bool ro_boundary_blocks(const ro_solver *s, ro_status status);

#endif
