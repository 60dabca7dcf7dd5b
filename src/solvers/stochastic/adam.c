/* Riemannian Adam and AMSGrad (Bécigneul and Ganea, 2019):
 *
 *     m = beta1 transport(m) + (1 - beta1) grad,    v = beta2 v + (1 - beta2) |grad|^2,
 *     x = R_x(-step m / sqrt(v)),
 *
 * with both means corrected for their start at 0. AMSGrad divides by the largest v so far. A
 * manifold has no coordinates, so v is one number. There is no epsilon, which would fix a scale. */
#include "solvers/stochastic/rule.h"

enum { ROOT, LARGEST_ROOT, LARGEST_NORM }; /* of v, of v, and of the gradients */

typedef struct {
    ro_epochs epochs;
    double beta1, beta2;
    int amsgrad;
} adam;

static const ro_option options[] = {RO_SCHEDULE_OPTIONS,
                                    {"beta1", RO_OPTION_REAL, offsetof(adam, beta1), "0.9", 0,
                                     0.9999, .help = "the memory of the mean gradient"},
                                    {"beta2", RO_OPTION_REAL, offsetof(adam, beta2), "0.999", 0,
                                     0.999999, .help = "the memory of the mean squared norm"},
                                    {"amsgrad", RO_OPTION_CHOICE, offsetof(adam, amsgrad), "yes",
                                     .choices = "no|yes",
                                     .help = "never let the mean squared norm fall"},
                                    {0}};

static ro_status update(const ro_update *u)
{
    const adam *o = u->options;
    const double *old = u->from->numbers, k = u->from->steps + 1;
    const double norm = ro_point_norm(u->from->points[0], u->grad, u->w);
    double *kept = u->to->numbers;
    kept[ROOT] = hypot(sqrt(o->beta2) * old[ROOT], sqrt(1 - o->beta2) * norm);
    kept[LARGEST_ROOT] = fmax(old[LARGEST_ROOT], kept[ROOT]);
    kept[LARGEST_NORM] = fmax(old[LARGEST_NORM], norm);

    /* A given step is a length. An automatic one is a rate, which a gradient makes a length. */
    const double length = u->step * (isnan(o->epochs.options.step) ? kept[LARGEST_NORM] : 1);
    const double root = kept[o->amsgrad ? LARGEST_ROOT : ROOT] / sqrt(1 - pow(o->beta2, k));
    return ro_rule_roll(u, o->beta1, 1 - o->beta1,
                        root > 0 ? length / root / (1 - pow(o->beta1, k)) : 0);
}

static double factor(const void *state, bool noisy)
{
    (void)state, (void)noisy;
    return 1;
}

static double gain(const void *state)
{
    (void)state;
    return 1;
}

static const ro_rule rule = {
    .points = 1, .vectors = 1, .update = update, .factor = factor, .gain = gain};

const ro_method ro_adam = {.name = "adam",
                           .summary = "Adam and AMSGrad; a given step is a length",
                           .options = options,
                           .state_size = sizeof(adam),
                           .allocate = ro_epochs_allocate,
                           .start = ro_epochs_start,
                           .step = ro_epochs_step,
                           .rule = &rule};
