/* When to stop. The error of a user's problem is the length of the best step along the gradient,
 * |g| / curvature, over the size of the point. It depends neither on the scale of the cost nor on
 * where the solve began. A ready-made problem has a measure of its own, and so has a search. */
#include "solvers/driver/method.h"

#include <float.h>

static const double standards[] = {[RO_TIGHT] = 1e-10, [RO_LOOSE] = 1e-4, [RO_ROUNDING] = 1e-6};

static double standard(ro_solver *s, ro_standard which)
{
    const ro_problem *p = s->problem;
    if (ro_method_searches(s->method))
        return which == RO_ROUNDING ? 1e-6 : 1e-7;
    if (which == RO_TIGHT &&
        p->flags & RO_COST_ONLY) /* differences keep two thirds of the digits */
        return 1e-8;
    return p->traits ? p->traits->tolerance(p->data, &s->now, which, s->w) : standards[which];
}

/* The start counts too, or a minimizer at the origin would never be near. */
static double size_of_point(ro_solver *s)
{
    return fmax(ro_point_scale(s->now.point, s->w), s->w->least_scale);
}

double ro_solver_length_scale(ro_solver *s)
{
    const double size = size_of_point(s);
    return size > 0 ? size : 1;
}

bool ro_solver_negligible(ro_solver *s, double length)
{
    return !(length > DBL_EPSILON / 4 * ro_point_scale(s->now.point, s->w));
}

/* A cost near 0 may be the difference of large numbers, which its curvature betrays. */
double ro_solver_cost_noise(ro_solver *s)
{
    const ro_progress *p = &s->progress;
    const double length_scale = ro_solver_length_scale(s);
    const double hidden = fmin(fabs(p->first_cost), p->curvature * length_scale * length_scale);
    /* The fast paths of the ready-made problems may lose some more digits of the cost. */
    const double accuracy = (s->problem->traits ? 1e6 : 1e3) * DBL_EPSILON;
    return accuracy * fmax(fmax(fabs(s->now.cost), hidden), s->problem->cost_scale);
}

double ro_solver_change(ro_solver *s, const ro_iterate *to, double slope_here, double slope_there)
{
    const double change = to->cost - s->now.cost, noise = ro_solver_cost_noise(s);
    const double trapezoid = (slope_here + slope_there) / 2;
    return fabs(change) <= noise && fabs(trapezoid) <= 2 * noise ? trapezoid : change;
}

ro_status ro_solver_change_to(ro_solver *s, const ro_iterate *to, double *scratch, double *change)
{
    *change = to->cost - s->now.cost;
    if (fabs(*change) > ro_solver_cost_noise(s))
        return RO_OK;
    RO_TRY(ro_point_difference(s->now.point, to->point, scratch, s->w));
    const double slope_here = ro_solver_inner(s, s->now.grad, scratch);
    RO_TRY(ro_point_difference(to->point, s->now.point, scratch, s->w));
    *change =
        ro_solver_change(s, to, slope_here, -ro_point_inner(to->point, to->grad, scratch, s->w));
    return RO_OK;
}

ro_status ro_solver_try_change(ro_solver *s, const double *u, ro_iterate *trial, double *scratch,
                               double *change)
{
    ro_status status = ro_solver_try(s, u, trial);
    if (status == RO_OK)
        status = ro_solver_change_to(s, trial, scratch, change);
    return ro_outside_is_infinite(status, change);
}

void ro_progress_begin(ro_solver *s)
{
    const ro_problem_traits *traits = s->problem->traits;
    s->progress = (ro_progress){.curvature = traits && traits->nearly_quadratic ? 1 : 0,
                                .measured_at = INFINITY,
                                .first_cost = s->now.cost,
                                .first_grad_norm = s->now.grad_norm,
                                .least_cost = INFINITY,
                                .least_grad_norm = INFINITY};
    s->w->least_scale = 1e-2 * ro_point_scale(s->now.point, s->w);
}

/* |<g, H g>| / <g, g>, for one evaluation. */
static ro_status measure_curvature(ro_solver *s)
{
    const double norm = s->now.grad_norm;
    const ro_status status = ro_solver_hessian(s, s->now.grad, s->product);
    if (status != RO_OK && status != RO_UNDEFINED)
        return status;
    ro_vec_scale(s->size, 1 / norm, s->product, s->product);
    const double curvature = fabs(ro_solver_inner(s, s->now.grad, s->product)) / norm;
    s->progress.curvature = status == RO_OK && isfinite(curvature) ? curvature : 0;
    s->progress.measured_at = norm;
    return RO_OK;
}

static double relative_step(ro_solver *s)
{
    return s->now.grad_norm / s->progress.curvature / size_of_point(s);
}

/* The curvature is measured again when the gradient has changed a hundredfold, and before any
 * claim of convergence. */
static ro_status measure_error(ro_solver *s, bool afresh)
{
    const ro_problem *p = s->problem;
    const double norm = s->now.grad_norm;
    if (norm == 0 || ro_manifold_dimension(p->manifold) == 0) {
        s->result.error = 0;
    } else if (ro_method_searches(s->method)) {
        /* The origin has no size; and a cost about to overflow has an edge, not a minimum. */
        const double size = size_of_point(s) > 0 ? size_of_point(s) : 1e-20;
        s->result.error = s->now.cost < -DBL_MAX / 2 ? INFINITY : s->radius / size;
    } else if (p->traits) {
        s->result.error = p->traits->error(p->data, &s->now, s->w);
    } else {
        if (norm != s->progress.measured_at &&
            (afresh || norm < s->progress.measured_at / 100 || relative_step(s) <= s->progress.tol))
            RO_TRY(measure_curvature(s));
        s->result.error = relative_step(s);
    }
    if (s->infeasibility > 0)
        s->result.error = fmax(s->result.error, s->infeasibility / ro_solver_length_scale(s));
    return RO_OK;
}

/* Has neither the cost nor the gradient set a record for a long time? */
static bool stagnates(ro_solver *s)
{
    ro_progress *p = &s->progress;
    const size_t iterations = s->result.iterations;
    if (s->now.cost < p->least_cost - ro_solver_cost_noise(s)) {
        p->least_cost = s->now.cost;
        p->least_grad_norm = INFINITY;
    }
    /* Near the floor, noise sets small records for ever. */
    const bool near_floor = s->result.error <= standard(s, RO_ROUNDING);
    const double norm = ro_method_searches(s->method) ? s->radius : s->now.grad_norm;
    if (norm < (near_floor ? 0.9 : 1) * p->least_grad_norm || isinf(p->least_grad_norm)) {
        p->least_grad_norm = norm;
        p->last_progress = iterations;
    }
    return iterations - p->last_progress > 20 + iterations / 4 && (!s->method->rule || near_floor);
}

ro_status ro_progress_assess(ro_solver *s)
{
    const double tol = s->settings.tol;
    s->progress.tol = isnan(tol) ? standard(s, s->method->rule ? RO_LOOSE : RO_TIGHT) : tol;
    RO_TRY(measure_error(s, false));
    if (s->result.error <= s->progress.tol)
        s->result.stop = RO_STOP_TOLERANCE;
    else if (s->result.cost <= s->settings.target &&
             s->infeasibility <= s->progress.tol * ro_solver_length_scale(s))
        s->result.stop = RO_STOP_TARGET;
    else if (stagnates(s))
        s->result.stop = RO_STOP_STALLED;
    return RO_OK;
}

/* A tolerance that the user set is a promise, which rounding does not excuse. */
ro_status ro_progress_explain_stall(ro_solver *s)
{
    RO_TRY(measure_error(s, true));
    const double gain = s->now.grad_norm / s->progress.curvature * s->now.grad_norm;
    const bool rounding =
        s->result.error <= standard(s, RO_ROUNDING) ||
        (!s->problem->traits && s->infeasibility == 0 && gain <= DBL_EPSILON * fabs(s->now.cost));
    if (s->result.error <= s->progress.tol)
        s->result.stop = RO_STOP_TOLERANCE;
    else if (rounding && !(s->settings.tol > 0))
        s->result.stop = RO_STOP_ROUNDING;
    return RO_OK;
}
