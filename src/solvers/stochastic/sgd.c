/* Riemannian stochastic gradient descent (Bonnabel, 2013), and Polyak's heavy ball:
 *
 *     x = R_x(-step v),    v = grad + momentum transport(v). */
#include "solvers/stochastic/rule.h"

typedef struct {
    ro_epochs epochs;
    double momentum;
} sgd;

static const ro_option options[] = {
    RO_SCHEDULE_OPTIONS,
    {"momentum", RO_OPTION_REAL, offsetof(sgd, momentum), "0", 0, 0.9999,
     .help = "the share of the last step that is repeated, as by a heavy ball"},
    {0}};

static ro_status update(const ro_update *u)
{
    ro_vec_scale(u->size, -u->step, u->grad, u->scratch);
    return ro_rule_move(u, u->scratch);
}

static ro_status update_with_momentum(const ro_update *u)
{
    const sgd *o = u->options;
    double *velocity = u->scratch, *step = u->to->vectors[0];
    ro_vec_add(u->size, o->momentum, u->from->vectors[0], 1, u->grad, velocity);
    ro_vec_scale(u->size, -u->step, velocity, step);
    return ro_rule_move_with(u, step, velocity);
}

/* 1 / L; under noise less, since momentum adds it up. */
static double factor(const void *state, bool noisy)
{
    const sgd *o = state;
    return noisy ? 1 - o->momentum / 2 : 1;
}

static double gain(const void *state)
{
    const sgd *o = state;
    return 1 / (1 - o->momentum);
}

/* Without momentum there is no velocity to keep, and none in a stepper's state. */
static const ro_rule *variant(const void *state);
static const ro_rule rule = {
    .points = 1, .update = update, .factor = factor, .gain = gain, .variant = variant};
static const ro_rule heavy_ball = {
    .points = 1, .vectors = 1, .update = update_with_momentum, .factor = factor, .gain = gain};

static const ro_rule *variant(const void *state)
{
    const sgd *o = state;
    return o->momentum > 0 ? &heavy_ball : &rule;
}

const ro_method ro_sgd = {
    .name = "sgd",
    .summary = "stochastic gradient descent (rSGD), with heavy-ball momentum if asked",
    .options = options,
    .state_size = sizeof(sgd),
    .check = ro_schedule_check,
    .allocate = ro_epochs_allocate,
    .start = ro_epochs_restart,
    .restart = ro_epochs_restart,
    .step = ro_epochs_step,
    .rule = &rule};
