/* A problem's gradient and Hessian against Taylor's formula. */
#include "check/slope.h"
#include "linalg/vector.h"
#include "problem/functions.h"

#include <math.h>

/* Of the size that the cost suggests for a derivative: a smaller one is judged beside this. */
static const double least_share = 1e-3;

/* The cost, plus a combination of the constraints if there are weights for them. */
static ro_status evaluate(ro_probe *c, ro_iterate *at)
{
    const ro_problem *p = c->problem;
    RO_TRY(ro_problem_cost(p, ro_all_terms(p), at, c->w));
    if (!c->weights)
        return RO_OK;
    RO_ARENA_FRAME(&c->w->arena);
    double *values = ro_scratch(c->w, p->constraints.count);
    RO_TRY(ro_functions_values(p, &p->constraints, at->point, values, c->w));
    at->cost += ro_vec_dot(p->constraints.count, c->weights, values);
    if (at->grad) {
        RO_TRY(ro_functions_gradient(p, &p->constraints, at->point, c->weights, c->second, c->w));
        ro_vec_add(c->size, 1, at->grad, 1, c->second, at->grad);
    }
    return RO_OK;
}

static ro_status expand(ro_probe *c, ro_iterate *at)
{
    RO_TRY(ro_blame("at x", evaluate(c, at)));
    at->grad_norm = ro_point_norm(&c->x, at->grad, c->w);
    c->taylor[0] = at->cost;
    c->taylor[1] = ro_point_inner(&c->x, at->grad, c->u, c->w);
    c->magnitude = fmax(fabs(at->cost), c->problem->cost_scale) + at->grad_norm * c->scale;
    return RO_OK;
}

static ro_status remainder_at_y(ro_probe *c, double t, double *error)
{
    ro_iterate at = {.point = &c->y};
    RO_TRY(evaluate(c, &at));
    *error = at.cost - c->taylor[0] - t * (c->taylor[1] + t * c->taylor[2] / 2);
    return RO_OK;
}

/* The residuals' derivative against differences, as Gauss-Newton uses it. */
static ro_status compare_jacobians(ro_probe *c)
{
    ro_problem differenced = *c->problem;
    differenced.residuals.derivative = NULL;
    RO_TRY(ro_gauss_newton(c->problem, &c->x, c->u, c->first, c->w));
    RO_TRY(ro_gauss_newton(&differenced, &c->x, c->u, c->second, c->w));
    ro_probe_equal(c, c->first, c->second, "disagrees with the derivative of the residuals");
    return RO_OK;
}

static ro_status prepare_gradient(ro_probe *c)
{
    const ro_problem *p = c->problem;
    if (p->constraints.count) {
        c->weights = ro_scratch(c->w, p->constraints.count);
        ro_random_normal(c->w, p->constraints.count, c->weights);
    }
    RO_TRY(ro_blame("at x", ro_probe_blocks(c)));
    ro_iterate at = {.point = &c->x, .grad = c->first};
    RO_TRY(expand(c, &at));
    /* At a critical point the gradient is all rounding: judge it beside a vector of fair size. */
    ro_vec_add(c->size, 1, at.grad, least_share * c->magnitude / c->scale, c->v, at.grad);
    if (p->flags & RO_RIEMANNIAN)
        ro_probe_tangent(c, &c->x, at.grad);
    return p->residuals.derivative && p->residuals.adjoint ? compare_jacobians(c) : RO_OK;
}

static ro_status gradient_error(ro_probe *c, double t, double *error)
{
    RO_TRY(ro_point_retract(&c->x, c->step, &c->y, c->w));
    return remainder_at_y(c, t, error);
}

ro_status ro_check_gradient(const ro_problem *p, const double *x, const char *options,
                            ro_check_report *report)
{
    static const ro_slope_check check = {"gradient", 2, prepare_gradient, gradient_error};
    return ro_check_slope(&check, p, x, options, report);
}

static ro_status prepare_hessian(ro_probe *c)
{
    const ro_problem *p = c->problem;
    if (!p->hessian)
        return ro_fail(RO_UNSUPPORTED, "the problem has no Hessian to check");
    ro_iterate at = {&c->x, .grad = c->step,
                     .egrad = ro_scratch(c->w, ro_ambient_size(p->manifold))};
    RO_TRY(expand(c, &at));
    RO_TRY(ro_problem_hessian(p, &at, c->u, c->first, c->w));
    RO_TRY(ro_problem_hessian(p, &at, c->v, c->second, c->w));
    c->taylor[2] = ro_point_inner(&c->x, c->first, c->u, c->w);
    const double size = ro_point_norm(&c->x, c->first, c->w) +
                        ro_point_norm(&c->x, c->second, c->w) +
                        least_share * c->magnitude / c->scale / c->scale;
    const double skew =
        ro_point_inner(&c->x, c->first, c->v, c->w) - ro_point_inner(&c->x, c->second, c->u, c->w);
    ro_probe_note(c, skew == 0 ? 0 : fabs(skew) / size, "is not symmetric");
    ro_vec_add(c->size, 1, c->first, size, c->v, c->first);
    ro_probe_tangent(c, &c->x, c->first);
    c->doubt = p->manifold->ops.exp ? "; check the gradient first"
                                    : "; or else the retraction is of first order, and x must be a "
                                      "critical point";
    return RO_OK;
}

static ro_status hessian_error(ro_probe *c, double t, double *error)
{
    RO_TRY((c->x.manifold->ops.exp ? ro_point_exp : ro_point_retract)(&c->x, c->step, &c->y, c->w));
    return remainder_at_y(c, t, error);
}

ro_status ro_check_hessian(const ro_problem *p, const double *x, const char *options,
                           ro_check_report *report)
{
    static const ro_slope_check check = {"Hessian", 3, prepare_hessian, hessian_error};
    return ro_check_slope(&check, p, x, options, report);
}
