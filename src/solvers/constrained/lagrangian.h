/* What the driver needs of the augmented Lagrangian method, beyond its table. */
#ifndef RO_SOLVERS_CONSTRAINED_LAGRANGIAN_H
#define RO_SOLVERS_CONSTRAINED_LAGRANGIAN_H

#include "solvers/driver/method.h"

/* s goes on with the multipliers that `from` found for the same constraints at the same point. Its
 * penalty is off until it restarts. */
void ro_lagrangian_inherit(ro_solver *s, const ro_solver *from);

#endif
