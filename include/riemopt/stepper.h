/* One update at a time, for a caller that owns the training loop and brings the gradients. */
#ifndef RIEMOPT_STEPPER_H
#define RIEMOPT_STEPPER_H

#include <riemopt/options.h>
#include <riemopt/problem.h>

RO_BEGIN_API

typedef struct ro_stepper ro_stepper;

/* `name` is "sgd", "nag" or "adam", with that solver's own options; `decay` counts steps here. With
 * no `step`, the rate follows the distance travelled and the gradients seen, at any scale of the
 * cost. `flags` is 0 for Euclidean gradients, or RO_RIEMANNIAN. m must outlive the stepper.
 * RO_UNSUPPORTED for another solver; RO_BAD_OPTION for an option that it would ignore, as `batch`.
 */
ro_status ro_stepper_create(ro_stepper **s, const ro_manifold *m, const char *name,
                            const char *options, unsigned flags);
void ro_stepper_destroy(ro_stepper *s);

/* Changes an option, such as "step", from the next update on. RO_BAD_OPTION changes nothing; it is
 * also the answer to an option, such as a first momentum, for which the stepper has no memory. */
ro_status ro_stepper_set_real(ro_stepper *s, const char *name, double value);

/* Moves x, given the gradient at x, to the point where the next gradient is wanted. The gradient
 * has ro_ambient_size doubles, or ro_tangent_size with RO_RIEMANNIAN. A failure leaves x and the
 * stepper as they were: RO_NOT_ON_MANIFOLD for x, or RO_UNDEFINED for a step that is too long. */
ro_status ro_stepper_step(ro_stepper *s, double *x, const double *gradient);

/* One update of the listed factors of a power; `gradients` holds theirs, in that order. A factor
 * that is listed twice gets the sum. The other factors, and their moments, are not touched, so the
 * time does not depend on their number. It serves "sgd" and "adam" with a given `step`; anything
 * else is RO_UNSUPPORTED. It fails as ro_stepper_step does, and with RO_BAD_ARGUMENT for a factor
 * that the power lacks. */
ro_status ro_stepper_step_factors(ro_stepper *s, double *x, size_t count, const size_t *factors,
                                  const double *gradients);

/* The doubles in the stepper's memory, for checkpoints. Options are not part of it. */
size_t ro_stepper_state_size(const ro_stepper *s);

/* `state` has room for ro_stepper_state_size doubles. */
void ro_stepper_save(const ro_stepper *s, double *state);

/* A stepper made with the same arguments as the one that saved goes on with the same bits. `size`
 * is the stored state's own, which for an older version may be less. A state that does not fit the
 * stepper is RO_BAD_ARGUMENT or RO_NOT_ON_MANIFOLD, and changes nothing. */
ro_status ro_stepper_load(ro_stepper *s, size_t size, const double *state);

RO_END_API

#endif
