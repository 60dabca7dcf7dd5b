/* One update at a time, for a caller that owns the training loop and brings the gradients. */
#ifndef RIEMOPT_STEPPER_H
#define RIEMOPT_STEPPER_H

#include <riemopt/options.h>
#include <riemopt/problem.h>

RO_BEGIN_API

typedef struct ro_stepper ro_stepper;

/* `name` is "sgd", "nag" or "adam", with that solver's own options; `decay` counts steps here. With
 * no `step`, the rate follows the distance travelled and the gradients seen, at any scale of the
 * cost. `flags` is 0 for Euclidean gradients, or RO_RIEMANNIAN. */
ro_status ro_stepper_create(ro_stepper **s, const ro_manifold *m, const char *name,
                            const char *options, unsigned flags);
void ro_stepper_destroy(ro_stepper *s);

/* Changes an option, such as "step", from the next update on. */
ro_status ro_stepper_set_real(ro_stepper *s, const char *name, double value);

/* Moves x, given the gradient at x, to the point where the next gradient is wanted. A failure,
 * such as a gradient that is not finite, leaves x and the stepper as they were. */
ro_status ro_stepper_step(ro_stepper *s, double *x, const double *gradient);

/* The stepper's memory as ro_stepper_state_size doubles, for checkpoints. A stepper made with the
 * same arguments goes on from a loaded state with the same bits. Options are not part of it. */
size_t ro_stepper_state_size(const ro_stepper *s);
void ro_stepper_save(const ro_stepper *s, double *state);
ro_status ro_stepper_load(ro_stepper *s, size_t size, const double *state);

RO_END_API

#endif
