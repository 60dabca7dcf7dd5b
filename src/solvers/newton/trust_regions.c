/* Trust regions (Absil, Baker and Gallivan, 2007). The model <g, u> + <u, H u> / 2 is minimized by
 * truncated conjugate gradients, within a radius in the norm of the inverse preconditioner. */
#include "solvers/newton/model.h"

typedef struct {
    ro_model model;
    double radius;
} trust_regions;

static const ro_option options[] = {RO_MODEL_OPTIONS, {0}};

static ro_status start(ro_solver *s, void *state)
{
    trust_regions *r = state;
    r->model.trusted = s->problem->hessian != NULL;
    return ro_model_first_step(s, &r->model, &r->radius, &(double){0});
}

/* Steihaug and Toint's method. uu, ud and dd are products of the step u and the direction d in
 * the radius's norm. */
static ro_status minimize_model(ro_solver *s, ro_model *m, double radius, ro_model_step *out)
{
    const size_t size = s->size;
    const double limit = radius * radius;
    double enough, uu = 0, ud = 0, dd = 0, old_square = INFINITY;
    RO_TRY(ro_model_begin(s, m, &enough));
    *out = (ro_model_step){0};
    for (uint64_t k = 0; k < m->max_inner && !out->restrained && !out->solved; k++) {
        RO_TRY(ro_solver_precondition(s, m->residual, m->preconditioned));
        const double square = ro_solver_inner(s, m->residual, m->preconditioned);
        if (!(square > 0))
            break;
        const double beta = square / old_square;
        ro_vec_add(size, -1, m->preconditioned, beta, m->direction, m->direction);
        ud *= beta;
        dd = square + beta * beta * dd;
        old_square = square;

        RO_TRY(ro_solver_hessian(s, m->direction, m->product));
        const double curvature = ro_solver_inner(s, m->direction, m->product);
        const double lead = ud / dd, to_boundary = sqrt(lead * lead + (limit - uu) / dd) - lead;
        out->restrained = !(curvature > 0 && square / curvature < to_boundary);
        const double t = out->restrained ? to_boundary : square / curvature;
        ro_vec_add(size, 1, m->step, t, m->direction, m->step);
        ro_vec_add(size, 1, m->residual, t, m->product, m->residual);
        out->decrease += t * (square - t * curvature / 2);
        uu += t * (2 * ud + t * dd);
        ud += t * dd;
        out->solved = !out->restrained && ro_solver_norm(s, m->residual) <= enough;
    }
    out->length = sqrt(uu);
    return RO_OK;
}

static ro_status step(ro_solver *s, void *state)
{
    trust_regions *r = state;
    ro_model_step m;
    double ratio;
    RO_TRY(minimize_model(s, &r->model, r->radius, &m));
    RO_TRY(ro_model_judge(s, &r->model, &m, &ratio));
    if (!(ratio > 0.25))
        r->radius = m.length / 4;
    else if (ratio > 0.75 && m.restrained)
        r->radius *= fabs(ratio - 1) < 0.01 ? 8 : 2;
    return RO_OK;
}

const ro_method ro_trust_regions = {
    .name = "trust-regions",
    .summary = "Newton steps in a trust region, on the Hessian or on differences of gradients",
    .options = options,
    .state_size = sizeof(trust_regions),
    .allocate = ro_model_allocate,
    .start = start,
    .step = step};
