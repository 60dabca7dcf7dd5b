/* A method's access to the problem, counted against the limits. */
#include "problem/functions.h"
#include "problem/jacobian.h"
#include "solvers/driver/method.h"

#include <stdatomic.h>

/* Of the length scale, or of the range: a difference of gradients where the units are not known,
 * and one for which a few digits will do. */
static const double blind_share = 1e-6, rough_share = 1e-4;
/* For a search. A short difference sees a wall where it meets a kink, and nothing elsewhere. */
static const double kinked_share = 0.1;
/* A difference whose gradient changes by this many ranges has overshot, and is retried so much
 * shorter. */
static const double overshoot = 10, retreat = 100;
/* Passes are sums of fractions, so a limit allows for their rounding. */
static const double pass_slack = 1e-9;

static bool has_hessian(const ro_problem *p)
{
    return p->hessian && p->l1 == 0 && !p->constraints.count;
}

/* Near a boundary, only differences of Euclidean gradients give the Hessian. */
static bool converts_hessians(const ro_solver *s)
{
    const ro_problem *p = s->problem;
    const bool plain =
        !s->method->amend && !p->residuals.count && !p->normal && !(p->flags & RO_COST_ONLY);
    return !(p->flags & RO_RIEMANNIAN) && p->manifold->ops.convert_hessian &&
           (has_hessian(p) || plain);
}

ro_iterate ro_solver_new_full_iterate(ro_solver *s)
{
    ro_iterate at = {.point = ro_store_point(&s->store), .grad_norm = NAN};
    at.grad = ro_store_vector(&s->store);
    if (converts_hessians(s))
        at.egrad = ro_store_array(&s->store, ro_ambient_size(s->problem->manifold), sizeof(double));
    return at;
}

ro_iterate ro_solver_new_iterate(ro_solver *s)
{
    if (s->method->kind == RO_SOLVER_DERIVATIVE_FREE)
        return (ro_iterate){.point = ro_store_point(&s->store), .grad_norm = NAN};
    return ro_solver_new_full_iterate(s);
}

static ro_status poll_clock(void *solver)
{
    ro_solver *s = solver;
    const double limit = s->settings.max_seconds;
    if (limit < INFINITY && ro_cluster_any(s->problem->shard.cluster, ro_solver_seconds(s) > limit))
        return ro_solver_halt(s, RO_STOP_SECONDS);
    return RO_OK;
}

/* The start's cost is evaluated under any limit, so that there is a point to return. */
static ro_status charge(void *solver, size_t terms)
{
    ro_solver *s = solver;
    ro_result *r = &s->result;
    const ro_settings *limits = &s->settings;
    const double passes = r->passes + (double)terms / (double)s->problem->terms;
    if (r->evaluations > 0) {
        if (limits->max_evaluations && r->evaluations >= limits->max_evaluations)
            return ro_solver_halt(s, RO_STOP_EVALUATIONS);
        if (passes > limits->max_passes * (1 + pass_slack))
            return ro_solver_halt(s, RO_STOP_PASSES);
        RO_TRY(poll_clock(s));
    }
    r->evaluations++;
    r->passes = passes;
    return RO_OK;
}

void ro_solver_lend(ro_solver *s)
{
    /* Each solve has its own range of stamps, since a callback's data outlives it. */
    static atomic_uint_least32_t solves;
    s->stamps = (uint64_t)atomic_fetch_add(&solves, 1) << 32;
    s->context =
        (ro_solve_context){s, charge, poll_clock, ro_units_spacing, .current = &s->now.stamp};
    s->copy.solve = &s->context;
    const size_t size = ro_jacobian_size(s->problem);
    for (size_t i = 0; size && i < 2; i++)
        s->context.jacobians[i].entries = ro_store_array(&s->store, size, sizeof(double));
    const size_t shared =
        converts_hessians(s) ? ro_ambient_size(s->problem->manifold) : s->problem->residuals.count;
    s->prepared = (ro_kept){0, ro_store_array(&s->store, shared, sizeof(double))};
    s->probe = ro_solver_new_full_iterate(s);
    s->direction = ro_store_vector(&s->store);
    s->product = ro_store_vector(&s->store);
}

/* The callbacks are about to see this point. */
static void announce(ro_solver *s, const ro_iterate *at)
{
    s->w->stamped = at->point;
    s->w->stamp = at->stamp;
}

ro_status ro_solver_evaluate_terms(ro_solver *s, ro_terms terms, ro_iterate *at)
{
    RO_TRY(charge(s, terms.count));
    at->stamp = ++s->stamps;
    announce(s, at);
    RO_TRY(ro_problem_cost(s->problem, terms, at, s->w));
    at->objective = at->cost;
    return s->method->amend ? s->method->amend(s, s->state, at) : RO_OK;
}

ro_status ro_solver_evaluate(ro_solver *s, ro_iterate *at)
{
    RO_TRY(ro_solver_evaluate_terms(s, ro_all_terms(s->problem), at));
    if (!at->grad)
        return RO_OK;
    at->grad_norm = ro_point_norm(at->point, at->grad, s->w);
    return isfinite(at->grad_norm) ? RO_OK : ro_fail(RO_UNDEFINED, "the gradient's norm overflows");
}

void ro_solver_move_to(ro_solver *s, const ro_iterate *to)
{
    ro_iterate *now = &s->now;
    ro_point_copy(to->point, now->point);
    ro_vec_copy(s->size, to->grad, now->grad);
    if (now->egrad)
        ro_vec_copy(ro_ambient_size(s->problem->manifold), to->egrad, now->egrad);
    now->cost = to->cost;
    now->objective = to->objective;
    now->grad_norm = to->grad_norm;
    now->stamp = to->stamp;
}

ro_status ro_solver_reevaluate(ro_solver *s)
{
    ro_point_copy(s->now.point, s->probe.point);
    RO_TRY(ro_solver_evaluate(s, &s->probe));
    ro_solver_move_to(s, &s->probe);
    return RO_OK;
}

/* The fall of a stiff unknown's cost could pay for any move of a soft one. */
ro_status ro_solver_try(ro_solver *s, const double *u, ro_iterate *trial)
{
    RO_TRY(ro_point_retract(s->now.point, u, trial->point, s->w));
    if (ro_solver_uses_units(s) && ro_unknowns_are_thrown(s->now.point, u, trial->point, s->w))
        return ro_fail(RO_UNDEFINED, "the step is too long for one of the factors");
    return ro_solver_evaluate(s, trial);
}

ro_status ro_solver_cost_change(ro_solver *s, const double *u, double t, ro_iterate *trial,
                                double *change)
{
    ro_vec_scale(s->size, t, u, s->product);
    const ro_status status = ro_solver_try(s, s->product, trial);
    *change = trial->cost - s->now.cost;
    return ro_outside_is_infinite(status, change);
}

ro_status ro_solver_gradient(ro_solver *s, ro_terms terms, ro_point *x, double *grad)
{
    return ro_solver_evaluate_terms(s, terms, &(ro_iterate){.point = x, .grad = grad});
}

/* ---- Hessian products. */

/* What is differenced: out = (the gradient at s->probe - `grad`) / t, as a vector at s->now. */
typedef ro_status quotient_fn(ro_solver *s, ro_terms terms, const double *grad, const double *u,
                              double t, double *out);

static ro_status carry_back(ro_solver *s, const double *grad, double t, double *out)
{
    RO_TRY(ro_point_transport(s->probe.point, s->now.point, s->probe.grad, out, s->w));
    ro_vec_add(s->size, 1 / t, out, -1 / t, grad, out);
    return RO_OK;
}

static ro_status riemannian_quotient(ro_solver *s, ro_terms terms, const double *grad,
                                     const double *u, double t, double *out)
{
    (void)u;
    RO_TRY(ro_solver_gradient(s, terms, s->probe.point, s->probe.grad));
    return carry_back(s, grad, t, out);
}

static ro_status convert(ro_solver *s, const double *ehess, const double *u, double *out)
{
    if (s->prepared.stamp != s->now.stamp)
        ro_point_prepare_hessian(s->now.point, s->now.egrad, s->prepared.entries, s->w);
    s->prepared.stamp = s->now.stamp;
    return ro_point_apply_hessian(s->now.point, s->prepared.entries, ehess, u, out, s->w);
}

static ro_status euclidean_quotient(ro_solver *s, ro_terms terms, const double *egrad,
                                    const double *u, double t, double *out)
{
    double *there = s->probe.egrad;
    RO_TRY(
        ro_solver_evaluate_terms(s, terms, &(ro_iterate){.point = s->probe.point, .egrad = there}));
    ro_vec_add(ro_ambient_size(s->problem->manifold), 1 / t, there, -1 / t, egrad, there);
    return convert(s, there, u, out);
}

/* With the residuals held at their values at s->now, which leaves the Hessian less J^T J. */
static ro_status residual_quotient(ro_solver *s, ro_terms terms, const double *grad,
                                   const double *u, double t, double *out)
{
    (void)u;
    const ro_problem *p = s->problem;
    if (s->prepared.stamp != s->now.stamp) {
        RO_TRY(charge(s, terms.count));
        RO_TRY(ro_functions_values(p, &p->residuals, s->now.point, s->prepared.entries, s->w));
        s->prepared.stamp = s->now.stamp;
    }
    RO_TRY(ro_problem_charge(p, p->residuals.adjoint ? terms.count : 0));
    RO_TRY(ro_functions_gradient(p, &p->residuals, s->probe.point, s->prepared.entries,
                                 s->probe.grad, s->w));
    return carry_back(s, grad, t, out);
}

/* Where truncation and the gradient's error weigh the same. */
double ro_solver_spacing(ro_solver *s, const double *u, bool rough)
{
    const ro_units *units = &s->units;
    if (s->problem->traits || !(units->typical > 0 && units->range > 0))
        return blind_share * ro_solver_length_scale(s) / ro_solver_norm(s, u);
    if (rough && ro_method_searches(s->method))
        return ro_units_multiple(s, s->now.point, u, kinked_share * units->range, kinked_share);
    const double best = fmax(sqrt(ro_units_gradient_error(s)) * sqrt(units->range),
                             units->stretch > 1 ? ro_units_central_spacing(s) : 0);
    return ro_units_difference(s, s->now.point, u, fmax(best, rough * rough_share * units->range));
}

/* A step of an unknown's long unit may leave the plateau that made it long. */
static bool overshoots(ro_solver *s, double t, const double *quotient)
{
    const ro_units *units = &s->units;
    return units->unknowns.curved < units->unknowns.count && units->range > 0 &&
           !ro_method_searches(s->method) && units->stretch == 1 &&
           fabs(t) * ro_units_dual_norm(s, quotient) > overshoot * units->range;
}

/* At the edge of the domain it looks the other way. */
static ro_status difference(ro_solver *s, quotient_fn *quotient, ro_terms terms, const double *grad,
                            const double *u, double *out)
{
    if (ro_solver_norm(s, u) == 0) {
        ro_vec_zero(s->size, out);
        return RO_OK;
    }
    enum { MOST_TRIES = 6 };
    ro_status status = RO_OK;
    double t = ro_solver_spacing(s, u, s->rough);
    s->w->stamped = NULL;
    for (int tries = 1; tries <= MOST_TRIES; tries++) {
        ro_vec_scale(s->size, t, u, s->probe.grad);
        status = ro_point_retract(s->now.point, s->probe.grad, s->probe.point, s->w);
        if (status == RO_OK)
            status = quotient(s, terms, grad, u, t, out);
        if (status != RO_UNDEFINED && (status != RO_OK || !overshoots(s, t, out)))
            break;
        t = status == RO_UNDEFINED && t > 0 ? -t : fabs(t) / retreat;
    }
    return status;
}

ro_status ro_solver_hessian_of(ro_solver *s, ro_terms terms, const double *grad, const double *u,
                               double *out)
{
    return difference(s, riemannian_quotient, terms, grad, u, out);
}

static ro_status exact_hessian(ro_solver *s, const double *u, double *out)
{
    RO_ARENA_FRAME(&s->w->arena);
    const ro_problem *p = s->problem;
    double *raw = p->flags & RO_RIEMANNIAN ? out : ro_scratch(s->w, ro_ambient_size(p->manifold));
    RO_TRY(charge(s, p->terms));
    announce(s, &s->now);
    RO_TRY(ro_problem_raw_hessian(p, s->now.point, u, raw, s->w));
    return raw == out ? RO_OK : convert(s, raw, u, out);
}

static bool has_gauss_newton(const ro_solver *s)
{
    return s->problem->residuals.count && !s->method->amend && !(s->problem->flags & RO_COST_ONLY);
}

ro_status ro_solver_hessian(ro_solver *s, const double *u, double *out)
{
    const ro_terms all = ro_all_terms(s->problem);
    if (has_hessian(s->problem))
        return exact_hessian(s, u, out);
    if (s->now.egrad)
        return difference(s, euclidean_quotient, all, s->now.egrad, u, out);
    if (!has_gauss_newton(s))
        return ro_solver_hessian_of(s, all, s->now.grad, u, out);
    RO_TRY(difference(s, residual_quotient, all, s->now.grad, u, out));
    RO_TRY(ro_solver_gauss_newton(s, u, s->probe.grad));
    ro_vec_add(s->size, 1, out, 1, s->probe.grad, out);
    return RO_OK;
}

ro_status ro_solver_gauss_newton(ro_solver *s, const double *u, double *out)
{
    if (!has_gauss_newton(s))
        return ro_solver_hessian(s, u, out);
    announce(s, &s->now);
    return ro_gauss_newton(s->problem, s->now.point, u, out, s->w);
}

bool ro_solver_has_exact_products(const ro_solver *s)
{
    return has_gauss_newton(s) || has_hessian(s->problem);
}

ro_status ro_solver_precondition(ro_solver *s, const double *u, double *out)
{
    if (!s->problem->preconditioner) {
        ro_solver_scale(s, u, out);
        return RO_OK;
    }
    announce(s, &s->now);
    return ro_problem_precondition(s->problem, s->now.point, u, out, s->w);
}

ro_status ro_solver_precondition_with_units(ro_solver *s, const double *u, double *out)
{
    if (s->problem->preconditioner || !s->units.scaled)
        return ro_solver_precondition(s, u, out);
    ro_unknowns_multiply(s->problem->manifold, s->units.compliances, u, out);
    return RO_OK;
}
