/* Trust regions (Absil, Baker and Gallivan, 2007). The model <g, u> + <u, H u> / 2 is minimized by
 * truncated conjugate gradients, within a radius in the norm of the inverse preconditioner. */
#include "solvers/newton/model.h"

static const ro_option options[] = {RO_MODEL_OPTIONS, {0}};

static void allocate(ro_solver *s, void *state)
{
    ro_model_allocate(s, state, RO_WITHIN_RADIUS);
}

static ro_status start(ro_solver *s, void *state)
{
    ro_model *r = state;
    r->trusted = s->problem->hessian != NULL;
    return ro_model_first_step(s, r, &r->bound, &(double){0});
}

static ro_status step(ro_solver *s, void *state)
{
    ro_model *r = state;
    ro_model_step m;
    double ratio;
    RO_TRY(ro_model_step_once(s, r, ro_solver_hessian, &m, &ratio));
    if (!(ratio > ro_poor_ratio))
        r->bound = m.length / 4;
    else if (ratio > ro_good_ratio && m.restrained)
        r->bound *= fabs(ratio - 1) < 0.01 ? 8 : 2;
    return RO_OK;
}

const ro_method ro_trust_regions = {
    .name = "trust-regions",
    .summary = "Newton steps in a trust region, on the Hessian or on differences of gradients",
    .options = options,
    .state_size = sizeof(ro_model),
    .allocate = allocate,
    .start = start,
    .restart = start,
    .step = step};
