/* The penalty that is added to the cost, and how far the point is from the constraints. */
#include "solvers/constrained/lagrangian.h"

#include "problem/functions.h"
#include "solvers/constrained/slopes.h"
#include "solvers/driver/examine.h"

#include <float.h>

enum { MANY_GROWTHS = 6 }; /* of rho, by 4000 in all: few regular problems need more */
/* Of its size, in one step. In hyperbolic space the cost's slope then falls 50 times at most. */
static const double longest_move = 4;

/* c_i, for the value F_i. An inequality that holds misses only as far as its multiplier is not 0.
 */
double ro_penalty_miss(const ro_problem *p, const ro_lagrangian *l, size_t i, double value)
{
    const double c = value / l->slopes[i];
    return i < p->equalities ? c : fmax(c, -l->lambda[i] / l->rho[i]);
}

/* The penalty for these values, and its derivative by each. `multipliers` may be `values`. */
static double weigh(const ro_problem *p, const ro_lagrangian *l, const double *values,
                    double *multipliers)
{
    double penalty = 0;
    for (size_t i = 0; i < p->constraints.count; i++) {
        const double c = ro_penalty_miss(p, l, i, values[i]), v = l->lambda[i] + l->rho[i] * c;
        multipliers[i] = c == values[i] / l->slopes[i] ? v / l->slopes[i] : 0;
        penalty += c * (l->lambda[i] + v) / 2;
    }
    return penalty;
}

double ro_penalty_violation(const ro_problem *p, const double *values)
{
    double worst = 0;
    for (size_t i = 0; i < p->constraints.count; i++)
        worst = fmax(worst, i < p->equalities ? fabs(values[i]) : values[i]);
    return worst;
}

/* The driver's way off a saddle has no length but the one that the constraints give it. */
static ro_status keep_inside(const ro_solver *s, ro_lagrangian *l, const ro_iterate *at,
                             const double *values)
{
    const ro_problem *p = s->problem;
    const bool inside =
        !p->equalities && ro_vec_within(p->constraints.count, values, -INFINITY, -DBL_MIN);
    if (ro_vec_equal(ro_point_size(p->manifold), at->point->values, s->now.point->values))
        l->inside = inside;
    return l->inside && !inside && s->examiner && at == &s->examiner->trial ? RO_UNDEFINED : RO_OK;
}

/* The few factors that miss their constraints have nearly all of the gradient, and a step that
 * suits the others would throw them out to where the cost is flat. */
static ro_status keep_near(ro_solver *s, const ro_iterate *at)
{
    const ro_units *u = &s->units;
    if (u->unknowns.curved < 2 || s->problem->manifold->ops.traits & RO_COMPACT)
        return RO_OK;
    RO_ARENA_FRAME(&s->w->arena);
    double *step = ro_scratch(s->w, s->size), *lengths = ro_scratch(s->w, u->unknowns.count);
    RO_TRY(ro_point_difference(s->now.point, at->point, step, s->w));
    ro_unknowns_lengths(s->now.point, step, lengths, s->w);
    for (size_t i = 0; i < u->unknowns.curved; i++)
        if (lengths[i] > longest_move * fmax(u->sizes[i], s->progress.least_scale))
            return RO_UNDEFINED;
    return RO_OK;
}

ro_status ro_penalty_amend(ro_solver *s, void *state, ro_iterate *at)
{
    ro_lagrangian *l = state;
    const ro_problem *p = s->problem;
    if (!p->constraints.count)
        return RO_OK;
    RO_ARENA_FRAME(&s->w->arena);
    double *values = ro_scratch(s->w, p->constraints.count);
    RO_TRY(ro_functions_values(p, &p->constraints, at->point, values, s->w));
    if (!s->started && at == &s->now) {
        s->result.violation = ro_penalty_violation(p, values);
        s->infeasibility = s->result.violation > 0 ? INFINITY : 0;
        ro_vec_zero(p->constraints.count, l->multipliers);
    }
    if (l->first_rho == 0)
        return keep_inside(s, l, at, values);
    if (at == &l->inner.line.trial)
        RO_TRY(keep_near(s, at));
    at->cost += weigh(p, l, values, values);
    if (at->grad) {
        RO_TRY(ro_functions_gradient(p, &p->constraints, at->point, values, l->pull, s->w));
        ro_vec_add(s->size, 1, at->grad, 1, l->pull, at->grad);
    }
    return isfinite(at->cost) ? RO_OK : ro_fail(RO_UNDEFINED, "the penalty overflows");
}

/* ---- Where s->now stands. */

double ro_penalty_distance(const ro_problem *p, const ro_lagrangian *l)
{
    double distance = 0;
    for (size_t i = 0; i < p->constraints.count; i++)
        distance = fmax(distance, fabs(ro_penalty_miss(p, l, i, l->values[i])));
    return distance;
}

/* Far from the origin the unknowns' units are long, and a miss that is small in them may still be a
 * large share of the cost. It is then held to a tighter standard, as rounding leaves room for. */
static double relative_miss(const ro_solver *s, const ro_lagrangian *l)
{
    const double room = 100;
    const ro_problem *p = s->problem;
    double worst = 0;
    for (size_t i = 0; i < p->constraints.count; i++) {
        const double value = fabs(ro_penalty_miss(p, l, i, l->values[i])) * l->slopes[i];
        const double relative = value / l->relative_slopes[i];
        const double share = fabs(l->multipliers[i] * value / s->now.objective);
        if (value > 0)
            worst = fmax(worst, share > room * room * relative ? room * relative : relative);
    }
    return worst;
}

/* Probes as long as the miss show whether a step of that length can mend it. */
ro_status ro_penalty_measure(ro_solver *s, ro_lagrangian *l)
{
    RO_ARENA_FRAME(&s->w->arena);
    double *sizes = ro_scratch(s->w, s->size);
    for (size_t j = 0; j < s->size; j++)
        sizes[j] = 1;
    ro_solver_to_sizes(s, sizes);
    const double length = fmin(fmax(s->infeasibility, ro_shortest_probe), ro_longest_probe);
    ro_vec_zero(s->problem->constraints.count, l->relative_slopes);
    RO_TRY(ro_constraint_slopes(s, &(ro_slope_request){l->values, sizes, length, true},
                                l->relative_slopes));
    s->infeasibility = relative_miss(s, l);
    return RO_OK;
}

/* Under a growing penalty a miss settles if the constraints conflict, and falls if they only lack
 * multipliers. */
static const char *diagnose(const ro_solver *s, ro_lagrangian *l)
{
    const double much_less = 1e-3;
    if (l->growths < MANY_GROWTHS)
        l->earlier_violation = s->result.violation;
    if (s->infeasibility <= s->progress.tol || l->growths < MANY_GROWTHS)
        return NULL;
    return s->result.violation < much_less * l->earlier_violation
               ? "the constraints are nearly met, but their multipliers grow without end: do their "
                 "gradients vanish or cancel there?"
               : "can the constraints all be met?";
}

/* A claim that the constraints are met rests on their slopes at this very point. */
ro_status ro_penalty_take_stock(ro_solver *s, ro_lagrangian *l)
{
    const ro_problem *p = s->problem;
    if (!p->constraints.count)
        return RO_OK;
    RO_TRY(ro_functions_values(p, &p->constraints, s->now.point, l->values, s->w));
    weigh(p, l, l->values, l->multipliers);
    s->result.violation = ro_penalty_violation(p, l->values);
    s->infeasibility = relative_miss(s, l);
    if (s->infeasibility > 0 && (s->infeasibility <= s->progress.tol || isinf(s->infeasibility)))
        RO_TRY(ro_penalty_measure(s, l));
    s->doubt = diagnose(s, l);
    return RO_OK;
}

ro_status ro_penalty_reevaluate(ro_solver *s, ro_lagrangian *l)
{
    RO_TRY(ro_solver_reevaluate(s));
    ro_progress_forget(s);
    return ro_penalty_take_stock(s, l);
}
