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

enum { CRAWL = 100, MOST_CORRECTIONS = 6 }; /* iterations, after which steps are corrected */
/* A correction leaves at most this share of what the cost exceeds the promise by. */
static const double correction_gain = 0.25;
/* It is damped so much more than the step, lest it go on along the valley and leave it again. */
static const double correction_damping = 1e3;

typedef struct {
    ro_model model;
    ro_iterate origin; /* of a step that is being corrected */
} marquardt;

static void allocate(ro_solver *s, void *state)
{
    marquardt *l = state;
    ro_model_allocate(s, &l->model, RO_DAMPED);
    l->origin = ro_solver_new_iterate(s);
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

/* A long step leaves a curved valley by its square, and further steps from its end lead back.
 * Leaves s->now at their end, and gives the ratio of the whole. */
static ro_status correct(ro_solver *s, ro_model *p, double aim, double promise, double *ratio)
{
    double excess = INFINITY;
    for (int k = 0; k < MOST_CORRECTIONS && *ratio <= ro_good_ratio &&
                    s->now.cost - aim < correction_gain * excess;
         k++) {
        excess = s->now.cost - aim;
        RO_TRY(ro_model_step_once(s, p, ro_solver_gauss_newton, &(ro_model_step){0}, &(double){0}));
        *ratio = 1 - (s->now.cost - aim) / promise;
    }
    return RO_OK;
}

/* The step's end is s->now if it was taken, and else the model's trial. */
static ro_status rescue(ro_solver *s, marquardt *l, const ro_model_step *m, double *ratio)
{
    ro_model *p = &l->model;
    if (*ratio <= p->least_ratio)
        RO_SWAP(ro_iterate, s->now, p->trial);
    RO_SWAP(ro_iterate, l->origin, p->trial);
    const double damping = p->bound;
    p->bound = correction_damping * fmax(damping, m->decrease / m->length / m->length);
    ro_status status = correct(s, p, l->origin.cost - m->decrease, m->decrease, ratio);
    p->bound = damping;
    if (*ratio <= p->least_ratio)
        RO_SWAP(ro_iterate, s->now, l->origin);
    if (status == RO_NOT_CONVERGED && s->result.stop == RO_STOP_STALLED) {
        s->result.stop = RO_STOP_NONE;
        status = RO_OK;
    }
    return status == RO_UNDEFINED ? RO_OK : status;
}

static ro_status step(ro_solver *s, void *state)
{
    ro_model *p = state;
    ro_model_step m;
    double ratio;
    RO_TRY(ro_survey_columns(s, memory));
    RO_TRY(ro_model_step_once(s, p, ro_solver_gauss_newton, &m, &ratio));
    if (ratio <= ro_good_ratio && isfinite(ratio) && s->problem->residuals.count &&
        s->result.iterations >= CRAWL && m.decrease > ro_solver_cost_noise(s))
        RO_TRY(rescue(s, state, &m, &ratio));
    p->bound =
        fmax(ro_next_damping(p->bound, ratio, m.decrease / m.length / m.length), p->extreme_bound);
    return RO_OK;
}

const ro_method ro_levenberg_marquardt = {.name = "levenberg-marquardt",
                                          .summary = "damped Gauss-Newton steps, for least squares",
                                          .options = options,
                                          .state_size = sizeof(marquardt),
                                          .allocate = allocate,
                                          .start = start,
                                          .restart = start,
                                          .step = step};
