/* Adaptive regularization with cubics (Agarwal, Boumal, Bullins and Cartis, 2021). A step minimizes
 *
 *     <g, u> + <u, H u> / 2 + weight |u|^3 / 3,
 *
 * and the weight falls while the model is good. */
#include "solvers/newton/model.h"

/* Each factor changes the length of a restrained step by its root. */
static const ro_weight_rule rule = {.growth = 4, .decay = 4, .fast_decay = 32};
/* The first weight grows once the curvature's change of the slope over a step exceeds this. */
static const double saddle_ratio = 10;

static const ro_option options[] = {RO_MODEL_OPTIONS, RO_WEIGHT_OPTIONS, {0}};

static void allocate(ro_solver *s, void *state)
{
    ro_model_allocate(s, state, RO_CUBIC);
}

static ro_status start(ro_solver *s, void *state)
{
    ro_model *p = state;
    double length, slope;
    RO_TRY(ro_model_first_step(s, p, &length, &slope));
    /* Near a saddle the slope is small, and the curvature tells how far a step will go. */
    const double length_scale = length * ro_solver_norm(s, p->krylov.direction) / slope;
    const double stiffening =
        fmax(1, s->progress.curvature * length_scale / s->now.grad_norm / saddle_ratio);
    p->bound = ro_model_first_bound(p, stiffening * slope / length / length);
    return RO_OK;
}

static ro_status step(ro_solver *s, void *state)
{
    ro_model *p = state;
    ro_model_step m;
    double ratio;
    RO_TRY(ro_model_step_once(s, p, ro_solver_hessian, &m, &ratio));
    const double felt = rule.growth * m.decrease / m.length / m.length / m.length;
    p->bound = fmax(ro_next_weight(rule, p->bound, ratio, felt), p->extreme_bound);
    return RO_OK;
}

const ro_method ro_arc = {.name = "arc",
                          .summary = "Newton steps with cubic regularization",
                          .options = options,
                          .state_size = sizeof(ro_model),
                          .allocate = allocate,
                          .start = start,
                          .restart = start,
                          .step = step};
