/* Levenberg and Marquardt's method (Adachi, Okuno and Takeda, 2022). A step solves
 *
 *     (J^T J + weight) u = -grad
 *
 * by conjugate gradients, for the Jacobian J of the residuals. On a problem without residuals the
 * Hessian takes the place of J^T J. */
#include "solvers/newton/model.h"

/* The share of a column's norm that its unknown keeps in an iteration. */
static const double memory = 0.8;
/* Of the weight that would stop a step at half the point's size: a bold first step finds plateaus.
 */
static const double first_damping = 10;
/* The same for a Hessian. */
static const double first_newton_damping = 0.5;

static const ro_option options[] = {RO_MODEL_OPTIONS, RO_WEIGHT_OPTIONS, {0}};

static void allocate(ro_solver *s, void *state)
{
    ro_model_allocate(s, state, RO_DAMPED);
}

static ro_status start(ro_solver *s, void *state)
{
    ro_model *p = state;
    double length, slope;
    RO_TRY(ro_survey_columns(s, 0));
    RO_TRY(ro_model_first_step(s, p, &length, &slope));
    p->bound = ro_model_first_bound(
        p, (s->problem->residuals.count ? first_damping : first_newton_damping) * slope / length);
    return RO_OK;
}

static ro_status step(ro_solver *s, void *state)
{
    ro_model *p = state;
    ro_model_step m;
    double ratio;
    RO_TRY(ro_survey_columns(s, memory));
    RO_TRY(ro_model_step_once(s, p, ro_solver_gauss_newton, &m, &ratio));
    p->bound =
        fmax(ro_next_damping(p->bound, ratio, m.decrease / m.length / m.length), p->extreme_bound);
    return RO_OK;
}

const ro_method ro_levenberg_marquardt = {.name = "levenberg-marquardt",
                                          .summary = "damped Gauss-Newton steps, for least squares",
                                          .options = options,
                                          .state_size = sizeof(ro_model),
                                          .allocate = allocate,
                                          .start = start,
                                          .restart = start,
                                          .step = step};
