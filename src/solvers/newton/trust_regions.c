/* Trust regions (Absil, Baker and Gallivan, 2007). The model <g, u> + <u, H u> / 2 is minimized by
 * truncated conjugate gradients, within a radius in the norm of the inverse preconditioner. */
#include "solvers/newton/model.h"

/* A ratio this near 1 shows that the radius is far too small. */
static const double exact_ratio = 0.01;
/* The radius's change after a poor step and a good one, as in the source; and after an exact one.
 */
static const double shrinkage = 4, growth = 2, fast_growth = 8;

static const ro_option options[] = {
    RO_MODEL_OPTIONS,
    {"radius", RO_OPTION_REAL, offsetof(ro_model, first_bound), "auto", 1e-300, 1e300,
     .help = "the first radius; by default half the point's size"},
    {"max_radius", RO_OPTION_REAL, offsetof(ro_model, extreme_bound), "inf", 1e-300, INFINITY,
     .help = "the largest radius"},
    {0}};

static void allocate(ro_solver *s, void *state)
{
    ro_model_allocate(s, state, RO_WITHIN_RADIUS);
}

static ro_status start(ro_solver *s, void *state)
{
    ro_model *r = state;
    r->trusted = s->problem->hessian != NULL;
    double length;
    RO_TRY(ro_model_first_step(s, r, &length, &(double){0}));
    r->bound = fmin(ro_model_first_bound(r, length), r->extreme_bound);
    return RO_OK;
}

static ro_status step(ro_solver *s, void *state)
{
    ro_model *r = state;
    ro_model_step m;
    double ratio;
    RO_TRY(ro_model_step_once(s, r, ro_solver_hessian, &m, &ratio));
    if (!(ratio > ro_poor_ratio))
        r->bound = m.length / shrinkage;
    else if (ratio > ro_good_ratio && m.restrained)
        r->bound = fmin(r->bound * (fabs(ratio - 1) < exact_ratio ? fast_growth : growth),
                        r->extreme_bound);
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
