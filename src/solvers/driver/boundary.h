/* Minima on the boundary of a manifold that is an open set. Its metric shrinks the gradient there,
 * so a method crawls, or stops where it should leave. A second solver then visits the closure,
 * where it does neither. */
#ifndef RO_SOLVERS_DRIVER_BOUNDARY_H
#define RO_SOLVERS_DRIVER_BOUNDARY_H

#include "solvers/driver/method.h"

/* At a start: renews s->boundary, with all the memory that a visit needs. */
ro_status ro_boundary_prepare(ro_solver *s);
void ro_boundary_destroy(ro_boundary *b);

/* A start on the boundary, such as an earlier answer, leaves no room for differences. This moves it
 * a little inside, or returns false. */
bool ro_boundary_make_room(ro_solver *s);

/* Once the method's stop is decided. If s->now is near the boundary, and the method has stopped or
 * is slow, this solves on in the closure. It may move s->now, and revise result.stop. */
ro_status ro_boundary_review(ro_solver *s);

/* Is this failure of a step a stall, which the closure may end? */
bool ro_boundary_blocks(const ro_solver *s, ro_status status);

#endif
