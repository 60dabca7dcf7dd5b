/* The augmented Lagrangian method (Liu and Boumal, 2020). L-BFGS steps lower
 *
 *     f + sum (v_i^2 - lambda_i^2) / (2 rho),    v_i = lambda_i + rho c_i,
 *
 * with v_i no less than 0 for an inequality. When its gradient is small beside the pull of the
 * constraints, lambda becomes v; and rho grows if they were not met much better than before.
 * Each c_i is F_i over its slope at the start, so the constraints' units do not matter. */
#include "problem/functions.h"
#include "solvers/line_search/lbfgs.h"

#include <float.h>

enum { PROBES = 8 };

typedef struct {
    ro_quasi_newton inner;

    double rho, first_rho;
    double last_infeasibility; /* at the last change of lambda */
    double *lambda, *slopes;
    double *values, *multipliers, *pull; /* F, v over the slopes, and sum v_i grad c_i */
    double *current;                     /* the multipliers at s->now */
    int idle;                            /* iterations since a step was taken */
} lagrangian;

static const ro_option options[] = {RO_LBFGS_OPTIONS, {0}};

static void allocate(ro_solver *s, void *state)
{
    lagrangian *l = state;
    const size_t count = s->problem->constraints.count;
    ro_lbfgs_allocate(s, state);
    double **const arrays[] = {&l->lambda, &l->slopes, &l->values, &l->multipliers, &l->current};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        *arrays[i] = ro_store_array(&s->store, count, sizeof(double));
    l->pull = ro_store_vector(&s->store);
}

/* The slopes come from steps of some length, because a gradient may vanish at the start. */
static ro_status measure_slopes(ro_solver *s, lagrangian *l, const ro_point *x)
{
    const ro_problem *p = s->problem;
    const size_t count = p->constraints.count;
    const double length = ro_solver_length_scale(s) / 10;
    const double weight = sqrt((double)ro_manifold_dimension(p->manifold) / PROBES) / length;
    ro_vec_zero(count, l->slopes);
    for (int k = 0; k < PROBES; k++) {
        ro_point_random_tangent(x, l->pull, s->w);
        ro_vec_scale(s->size, length, l->pull, l->pull);
        ro_status status = ro_point_retract(x, l->pull, l->inner.line.trial.point, s->w);
        if (status == RO_OK)
            status = ro_functions_values(p, &p->constraints, l->inner.line.trial.point,
                                         l->multipliers, s->w);
        if (status != RO_OK && status != RO_UNDEFINED)
            return status;
        for (size_t i = 0; status == RO_OK && i < count; i++)
            l->slopes[i] = hypot(l->slopes[i], weight * (l->multipliers[i] - l->values[i]));
    }
    for (size_t i = 0; i < count; i++)
        if (l->slopes[i] == 0)
            l->slopes[i] = l->values[i] != 0 ? fabs(l->values[i]) / length : 1;
    return RO_OK;
}

static ro_status calibrate(ro_solver *s, lagrangian *l, const ro_iterate *at)
{
    const double length_scale = ro_solver_length_scale(s),
                 norm = ro_point_norm(at->point, at->grad, s->w);
    const double stiffness = fmax(norm, 1e-3 * fabs(at->cost) / length_scale) / length_scale;
    l->rho = l->first_rho = stiffness > 0 ? 10 * stiffness : 1;
    l->last_infeasibility = INFINITY;
    ro_vec_zero(s->problem->constraints.count, l->lambda);
    return measure_slopes(s, l, at->point);
}

typedef struct {
    double penalty, infeasibility, violation;
} standing;

/* From l->values. An inequality that holds is at fault only as far as its multiplier is not 0. */
static standing weigh(const ro_problem *p, lagrangian *l)
{
    standing sum = {0};
    for (size_t i = 0; i < p->constraints.count; i++) {
        const bool equality = i < p->equalities;
        const double c =
            fmax(l->values[i] / l->slopes[i], equality ? -INFINITY : -l->lambda[i] / l->rho);
        const double v = l->lambda[i] + l->rho * c;
        l->multipliers[i] = (equality || c > -l->lambda[i] / l->rho ? v : 0) / l->slopes[i];
        sum.penalty += c * (l->lambda[i] + l->rho * c / 2);
        sum.infeasibility = fmax(sum.infeasibility, fabs(c));
        sum.violation = fmax(sum.violation, equality ? fabs(l->values[i]) : l->values[i]);
    }
    return sum;
}

/* For the driver: where s->now stands, given l->values there. */
static void report(ro_solver *s, lagrangian *l)
{
    const standing now = weigh(s->problem, l);
    s->penalty = now.penalty;
    s->infeasibility = now.infeasibility;
    s->result.violation = now.violation;
    ro_vec_copy(s->problem->constraints.count, l->multipliers, l->current);
}

static ro_status amend(ro_solver *s, void *state, ro_iterate *at)
{
    lagrangian *l = state;
    const ro_problem *p = s->problem;
    if (!p->constraints.count)
        return RO_OK;
    RO_TRY(ro_functions_values(p, &p->constraints, at->point, l->values, s->w));
    if (!s->started) {
        RO_TRY(calibrate(s, l, at));
        report(s, l);
    }
    at->cost += weigh(p, l).penalty;
    RO_TRY(ro_functions_gradient(p, &p->constraints, at->point, l->multipliers, l->pull, s->w));
    ro_vec_add(s->size, 1, at->grad, 1, l->pull, at->grad);
    return isfinite(at->cost) ? RO_OK : ro_fail(RO_UNDEFINED, "the penalty overflows");
}

static ro_status renew_multipliers(ro_solver *s, lagrangian *l)
{
    for (size_t i = 0; i < s->problem->constraints.count; i++)
        l->lambda[i] = l->current[i] * l->slopes[i];
    if (s->infeasibility > l->last_infeasibility / 3) {
        l->rho *= 4;
        l->inner.count = 0;
    }
    l->last_infeasibility = s->infeasibility;
    s->progress.least_cost = s->progress.measured_at = INFINITY; /* the cost is another now */
    ro_iterate *again = &l->inner.line.trial;
    ro_point_copy(s->now.point, again->point);
    RO_TRY(ro_solver_evaluate(s, again));
    RO_SWAP(ro_iterate, s->now, *again);
    report(s, l);
    return RO_OK;
}

static ro_status step(ro_solver *s, void *state)
{
    lagrangian *l = state;
    const ro_problem *p = s->problem;
    const bool binding = s->infeasibility > 4 * DBL_EPSILON * ro_solver_length_scale(s);
    if ((l->idle > 0 && !binding) || l->idle > 20 || l->rho > 1e20 * l->first_rho)
        return ro_solver_halt(s, RO_STOP_STALLED);
    if (binding && (l->idle > 0 || s->now.grad_norm <= 0.03 * l->rho * s->infeasibility))
        RO_TRY(renew_multipliers(s, l));
    RO_TRY(ro_lbfgs_advance(s, &l->inner));
    l->idle = l->inner.line.t > 0 ? 0 : l->idle + 1;
    if (p->constraints.count) {
        RO_TRY(ro_functions_values(p, &p->constraints, s->now.point, l->values, s->w));
        report(s, l);
    }
    return RO_OK;
}

const ro_method ro_augmented_lagrangian = {
    .name = "augmented-lagrangian",
    .summary = "L-BFGS with multipliers, for equality and inequality constraints",
    .options = options,
    .state_size = sizeof(lagrangian),
    .allocate = allocate,
    .step = step,
    .takes_constraints = true,
    .amend = amend};

ro_status ro_solver_multipliers(const ro_solver *s, double *multipliers)
{
    RO_NEED(s);
    RO_NEED(multipliers);
    if (!s->started || !s->problem->constraints.count || s->method != &ro_augmented_lagrangian)
        return ro_fail(RO_BAD_ARGUMENT, "the solver has not begun a problem with constraints");
    const lagrangian *l = s->state;
    ro_vec_copy(s->problem->constraints.count, l->current, multipliers);
    return RO_OK;
}
