/* Riemannian stochastic gradient descent (Bonnabel, 2013):  x = R_x(-step grad). */
#include "solvers/rule.h"

static const ro_option options[] = {RO_PACE_OPTIONS, {0}};

static ro_status update(const ro_update *u)
{
    ro_vec_scale(u->size, -u->step, u->grad, u->scratch);
    return ro_point_retract(u->from->points[0], u->scratch, u->to->points[0], u->w);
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

static const ro_rule rule = {.points = 1, .update = update, .factor = factor, .gain = gain};

const ro_method ro_sgd = {.name = "sgd",
                          .summary = "stochastic gradient descent (rSGD)",
                          .options = options,
                          .state_size = sizeof(ro_epochs),
                          .allocate = ro_epochs_allocate,
                          .start = ro_epochs_start,
                          .step = ro_epochs_step,
                          .rule = &rule};
