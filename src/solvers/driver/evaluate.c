/* A method's access to the problem, counted against the limits. */
#include "problem/functions.h"
#include "solvers/driver/method.h"

ro_iterate ro_solver_new_iterate(ro_solver *s)
{
    const ro_problem *p = s->problem;
    ro_iterate at = {.point = ro_store_point(&s->store), .grad_norm = NAN};
    if (s->method->kind == RO_SOLVER_DERIVATIVE_FREE)
        return at;
    at.grad = ro_store_vector(&s->store);
    if (p->hessian && !(p->flags & RO_RIEMANNIAN))
        at.egrad = ro_store_array(&s->store, ro_ambient_size(p->manifold), sizeof(double));
    return at;
}

/* The start is evaluated under any limit, so that there is a point to return. */
static ro_status spend(ro_solver *s, ro_terms terms, size_t calls)
{
    ro_result *r = &s->result;
    const ro_settings *limits = &s->settings;
    const double passes = r->passes + (double)(calls * terms.count) / (double)s->problem->terms;
    if (s->started) {
        if (limits->max_evaluations && r->evaluations + calls > limits->max_evaluations)
            return ro_solver_halt(s, RO_STOP_EVALUATIONS);
        if (passes > limits->max_passes * (1 + 1e-9))
            return ro_solver_halt(s, RO_STOP_PASSES);
        if (limits->max_seconds < INFINITY &&
            ro_cluster_any(s->problem->shard.cluster, ro_solver_seconds(s) > limits->max_seconds))
            return ro_solver_halt(s, RO_STOP_SECONDS);
    }
    r->evaluations += calls;
    r->passes = passes;
    return RO_OK;
}

static ro_status evaluate(ro_solver *s, ro_terms terms, ro_iterate *at)
{
    const ro_problem *p = s->problem;
    const bool differenced = at->grad && p->flags & RO_COST_ONLY;
    RO_TRY(spend(s, terms, differenced ? 2 + 2 * ro_ambient_size(p->manifold) : 1));
    RO_TRY(ro_problem_cost(p, terms, at, s->w));
    return s->method->amend ? s->method->amend(s, s->state, at) : RO_OK;
}

ro_status ro_solver_evaluate(ro_solver *s, ro_iterate *at)
{
    RO_TRY(evaluate(s, ro_all_terms(s->problem), at));
    if (!at->grad)
        return RO_OK;
    at->grad_norm = ro_point_norm(at->point, at->grad, s->w);
    return isfinite(at->grad_norm) ? RO_OK : ro_fail(RO_UNDEFINED, "the gradient's norm overflows");
}

ro_status ro_solver_try(ro_solver *s, const double *u, ro_iterate *trial)
{
    RO_TRY(ro_point_retract(s->now.point, u, trial->point, s->w));
    return ro_solver_evaluate(s, trial);
}

ro_status ro_solver_gradient(ro_solver *s, ro_terms terms, ro_point *x, double *grad)
{
    return evaluate(s, terms, &(ro_iterate){.point = x, .grad = grad});
}

/* out = (transport(grad at R(t u)) - grad) / t */
static ro_status difference(ro_solver *s, ro_terms terms, const double *grad, const double *u,
                            double t, double *out)
{
    ro_iterate *probe = &s->probe;
    ro_vec_scale(s->size, t, u, probe->grad);
    RO_TRY(ro_point_retract(s->now.point, probe->grad, probe->point, s->w));
    RO_TRY(ro_solver_gradient(s, terms, probe->point, probe->grad));
    RO_TRY(ro_point_transport(probe->point, s->now.point, probe->grad, out, s->w));
    ro_vec_add(s->size, 1 / t, out, -1 / t, grad, out);
    return RO_OK;
}

ro_status ro_solver_hessian_of(ro_solver *s, ro_terms terms, const double *grad, const double *u,
                               double *out)
{
    const double length = ro_solver_norm(s, u);
    if (length == 0) {
        ro_vec_zero(s->size, out);
        return RO_OK;
    }
    const double t = 1e-6 * ro_solver_length_scale(s) / length;
    const ro_status status = difference(s, terms, grad, u, t, out);
    /* At the edge of the domain, look the other way. */
    return status == RO_UNDEFINED ? difference(s, terms, grad, u, -t, out) : status;
}

ro_status ro_solver_hessian(ro_solver *s, const double *u, double *out)
{
    const ro_terms all = ro_all_terms(s->problem);
    if (!s->problem->hessian || s->problem->l1 > 0 || s->problem->constraints.count)
        return ro_solver_hessian_of(s, all, s->now.grad, u, out);
    RO_TRY(spend(s, all, 1));
    return ro_problem_hessian(s->problem, &s->now, u, out, s->w);
}

ro_status ro_solver_gauss_newton(ro_solver *s, const double *u, double *out)
{
    if (!s->problem->residuals.count)
        return ro_solver_hessian(s, u, out);
    RO_TRY(spend(s, ro_all_terms(s->problem), 1));
    return ro_gauss_newton(s->problem, s->now.point, u, out, s->w);
}

ro_status ro_solver_precondition(ro_solver *s, const double *u, double *out)
{
    return ro_problem_precondition(s->problem, s->now.point, u, out, s->w);
}
