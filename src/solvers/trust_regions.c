/* Trust regions (Absil, Baker and Gallivan, 2007). The model <g, u> + <u, H u> / 2 is minimized by
 * truncated conjugate gradients, within a radius in the norm of the inverse preconditioner. */
#include "solvers/method.h"

#include <float.h>

typedef struct {
    uint64_t max_inner;

    double radius;
    int futile; /* Newton steps in a row that rounding made useless */
    ro_iterate trial;
    double *step, *residual, *preconditioned, *direction, *product;
} trust_regions;

static const ro_option options[] = {
    {"max_inner", RO_OPTION_COUNT, offsetof(trust_regions, max_inner), "auto", 1, INFINITY,
     .help = "limit on Hessian products in an iteration; by default the dimension"},
    {0}};

static void allocate(ro_solver *s, void *state)
{
    trust_regions *r = state;
    r->trial = ro_solver_new_iterate(s);
    r->step = ro_pool_vector(&s->pool);
    r->residual = ro_pool_vector(&s->pool);
    r->preconditioned = ro_pool_vector(&s->pool);
    r->direction = ro_pool_vector(&s->pool);
    r->product = ro_pool_vector(&s->pool);
    if (!r->max_inner)
        r->max_inner = ro_manifold_dimension(s->problem->manifold) + 1;
}

static bool nearly_quadratic(const ro_solver *s)
{
    return s->problem->traits && s->problem->traits->nearly_quadratic;
}

static ro_status start(ro_solver *s, void *state)
{
    trust_regions *r = state;
    RO_TRY(ro_solver_precondition(s, s->now.grad, r->preconditioned));
    const double square = ro_solver_inner(s, s->now.grad, r->preconditioned);
    if (square <= 0 && s->problem->preconditioner && !s->problem->traits)
        return ro_fail(RO_BAD_ARGUMENT, "the preconditioner is not positive definite");
    const double length = nearly_quadratic(s) ? 4 * s->now.grad_norm : ro_solver_reach(s) / 2;
    r->radius = length * sqrt(square) / ro_solver_norm(s, r->preconditioned);
    return RO_OK;
}

/* The share of the gradient that the inner solve may leave: in proportion to the gradient, for
 * quadratic convergence, and no less than the tolerance needs. */
static double forcing(const ro_solver *s)
{
    const double norm = s->now.grad_norm;
    const double share = nearly_quadratic(s) ? 0.01 * norm : norm / s->progress.first_grad_norm;
    return fmin(0.1, fmax(share, fmax(0.3 * s->progress.tol / s->result.error, 1e-8)));
}

typedef struct {
    double decrease; /* of the model */
    double length;
    bool on_boundary, solved;
} model_step;

/* Steihaug and Toint's method. uu, ud and dd are products of the step u and the direction d in
 * the radius's norm. */
static ro_status minimize_model(ro_solver *s, trust_regions *r, model_step *out)
{
    const size_t size = s->size;
    const double enough = forcing(s) * s->now.grad_norm, limit = r->radius * r->radius;
    /* A small gradient is the difference of large vectors: make it tangent again. */
    RO_TRY(ro_point_transport(s->now.point, s->now.point, s->now.grad, r->residual, s->w));
    ro_vec_zero(size, r->step);
    ro_vec_zero(size, r->direction);
    *out = (model_step){0};
    double uu = 0, ud = 0, dd = 0, old_square = INFINITY;
    for (uint64_t k = 0; k < r->max_inner && !out->on_boundary && !out->solved; k++) {
        RO_TRY(ro_solver_precondition(s, r->residual, r->preconditioned));
        const double square = ro_solver_inner(s, r->residual, r->preconditioned);
        if (!(square > 0))
            break;
        const double beta = square / old_square;
        ro_vec_add(size, -1, r->preconditioned, beta, r->direction, r->direction);
        ud *= beta;
        dd = square + beta * beta * dd;
        old_square = square;

        RO_TRY(ro_solver_hessian(s, r->direction, r->product));
        const double curvature = ro_solver_inner(s, r->direction, r->product);
        const double lead = ud / dd, to_boundary = sqrt(lead * lead + (limit - uu) / dd) - lead;
        out->on_boundary = !(curvature > 0 && square / curvature < to_boundary);
        const double t = out->on_boundary ? to_boundary : square / curvature;
        ro_vec_add(size, 1, r->step, t, r->direction, r->step);
        ro_vec_add(size, 1, r->residual, t, r->product, r->residual);
        out->decrease += t * (square - t * curvature / 2);
        uu += t * (2 * ud + t * dd);
        ud += t * dd;
        out->solved = !out->on_boundary && ro_solver_norm(s, r->residual) <= enough;
    }
    out->length = sqrt(uu);
    return RO_OK;
}

/* The true decrease over the model's; -infinity outside the domain. */
static ro_status judge(ro_solver *s, trust_regions *r, const model_step *m, double *ratio)
{
    double change = INFINITY;
    ro_status status = ro_solver_try(s, r->step, &r->trial);
    if (status == RO_OK)
        status = ro_solver_change_to(s, &r->trial, r->product, &change);
    *ratio = status == RO_OK ? -change / m->decrease : -INFINITY;
    return status == RO_UNDEFINED ? RO_OK : status;
}

/* A Newton step that falls far short of its promise has met the rounding errors of the gradient.
 * Where the promise is not known, it takes two that hardly help. */
static void count_futile(const ro_solver *s, trust_regions *r)
{
    const double before = s->now.grad_norm, after = r->trial.grad_norm;
    if (nearly_quadratic(s) && after > fmin(0.5, 10 * (forcing(s) + before)) * before)
        r->futile = 2;
    else
        r->futile = after > before / 2 ? r->futile + 1 : 0;
}

static ro_status step(ro_solver *s, void *state)
{
    trust_regions *r = state;
    if (r->futile >= 2)
        return ro_solver_halt(s, RO_STOP_STALLED);
    model_step m;
    RO_TRY(minimize_model(s, r, &m));
    const double shortest = DBL_EPSILON / 4 * ro_point_scale(s->now.point, s->w);
    if (!(m.decrease > 0) || !(ro_solver_norm(s, r->step) > shortest))
        return ro_solver_halt(s, RO_STOP_STALLED);

    double ratio;
    RO_TRY(judge(s, r, &m, &ratio));
    if (ratio > -INFINITY && m.solved && m.decrease < ro_solver_cost_noise(s))
        count_futile(s, r);
    if (!(ratio > 0.25))
        r->radius = m.length / 4;
    else if (ratio > 0.75 && m.on_boundary)
        r->radius *= fabs(ratio - 1) < 0.01 ? 8 : 2;
    if (ratio > 0.1)
        RO_SWAP(ro_iterate, s->now, r->trial);
    return RO_OK;
}

const ro_method ro_trust_regions = {
    .name = "trust-regions",
    .summary = "Newton steps in a trust region, on the Hessian or on differences of gradients",
    .options = options,
    .state_size = sizeof(trust_regions),
    .allocate = allocate,
    .start = start,
    .step = step};
