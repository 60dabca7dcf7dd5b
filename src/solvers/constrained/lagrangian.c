/* The augmented Lagrangian method (Liu and Boumal, 2020). L-BFGS steps lower
 *
 *     f + sum (v_i^2 - lambda_i^2) / (2 rho_i),    v_i = lambda_i + rho_i c_i,
 *
 * with v_i no less than 0 for an inequality. When its gradient is small beside the pull of the
 * constraints, lambda becomes v; and rho_i grows for each that was not met much better than before.
 * c_i is F_i over its slope, a distance, so the constraints' units do not matter. */
#include "solvers/constrained/lagrangian.h"

#include "problem/functions.h"
#include "solvers/driver/examine.h"

#include <float.h>

/* Past this growth of rho, the cost is lost in the penalty's rounding. */
static const double most_growth = 1e20;
/* Beside a rho this many times too high, the examination cannot see the cost's own curvature. */
static const double blinding = 1e5;

enum {
    MOST_IDLE_TURNS = 20,  /* without a step, in which rho may grow by 1e12 */
    MOST_RETREATS = 30,    /* in which rho grows by 1e18 */
    MOST_FRESH_STARTS = 4, /* after a claim; one is usually enough */
    LONG_INNER_SOLVE = 32  /* steps, after which, and after each doubling, rho is questioned */
};

static const ro_option options[] = {
    RO_LBFGS_OPTIONS,
    {"penalty", RO_OPTION_REAL, offsetof(ro_lagrangian, given_rho), "auto", 1e-300, 1e300,
     .help = "the first weight rho in rho F^2 / 2; by default one for each constraint, which makes "
             "it 3 times as stiff as the cost"},
    {"penalty_growth", RO_OPTION_REAL, offsetof(ro_lagrangian, growth), "4", 1, 1e6,
     .help = "the factor on the weight of a constraint that lags"},
    {"infeasibility_ratio", RO_OPTION_REAL, offsetof(ro_lagrangian, ratio), "0.3", 0, 1,
     .help = "a constraint lags if it misses by more than this share of the last worst miss"},
    {"max_multiplier", RO_OPTION_REAL, offsetof(ro_lagrangian, max_multiplier), "inf", 0, INFINITY,
     .help = "the bound on each multiplier; 0 gives the plain penalty method"},
    {0}};

static ro_status check(const ro_problem *p, const void *state)
{
    const ro_lagrangian *l = state;
    ro_lagrangian usual;
    RO_TRY(ro_options_parse(options, NULL, &usual));
    if (!p->constraints.count && (!isnan(l->given_rho) || l->growth != usual.growth ||
                                  l->ratio != usual.ratio || l->max_multiplier < INFINITY))
        return ro_fail(RO_BAD_OPTION, "the options of the penalty need a problem with constraints");
    return ro_line_check(p, state);
}

static void allocate(ro_solver *s, void *state)
{
    ro_lagrangian *l = state;
    ro_lbfgs_allocate(s, state);
    double **const arrays[] = {&l->lambda, &l->rho,         &l->slopes,     &l->relative_slopes,
                               &l->values, &l->last_misses, &l->multipliers};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        *arrays[i] = ro_store_array(&s->store, s->problem->constraints.count, sizeof(double));
    l->units = ro_store_vector(&s->store);
    l->first_sizes = ro_store_array(&s->store, s->units.unknowns.count, sizeof(double));
    l->shapes = ro_store_array(&s->store, s->units.unknowns.count, sizeof(double));
    l->anchor = ro_store_point(&s->store);
    l->pull = ro_store_vector(&s->store);
}

static bool adapts(const ro_solver *s, const ro_lagrangian *l)
{
    return s->problem->constraints.count && isnan(l->given_rho) && s->examiner;
}

static ro_status restart(ro_solver *s, void *state)
{
    ro_lagrangian *l = state;
    l->inner.count = 0;
    l->idle = 0;
    l->moved = l->moved || (l->first_rho > 0 && s->infeasibility == 0);
    const bool waiting = s->problem->constraints.count && l->first_rho == 0;
    return waiting ? ro_weights_set(s, l) : ro_penalty_take_stock(s, l);
}

/* A constraint that lags, or is far from met, is not let off because its slope has grown. */
static ro_status turn(ro_solver *s, ro_lagrangian *l)
{
    RO_ARENA_FRAME(&s->w->arena);
    const ro_problem *p = s->problem;
    const size_t count = p->constraints.count;
    double *misses = ro_scratch(s->w, count), *slopes = ro_scratch(s->w, count);
    const double distance = ro_penalty_distance(p, l);
    double last_distance = 0;
    bool grew = false;
    for (size_t i = 0; i < count; i++) {
        misses[i] = fabs(ro_penalty_miss(p, l, i, l->values[i])) * l->slopes[i];
        slopes[i] = l->slopes[i];
    }
    l->steps = 0;
    RO_TRY(ro_penalty_measure(s, l));
    if (isnan(l->given_rho))
        RO_TRY(ro_weights_renew_slopes(s, l, distance));
    for (size_t i = 0; i < count; i++)
        last_distance = fmax(last_distance, l->last_misses[i] / l->slopes[i]);
    for (size_t i = 0; i < count; i++) {
        const double v = fmin(fmax(l->multipliers[i], -l->max_multiplier), l->max_multiplier);
        l->lambda[i] = v * l->slopes[i];
        l->last_misses[i] = misses[i];
        const bool lags = misses[i] / l->slopes[i] > l->ratio * last_distance &&
                          misses[i] > s->progress.tol * l->relative_slopes[i];
        if (lags || misses[i] > ro_longest_probe * l->relative_slopes[i])
            l->rho[i] *= pow(fmax(1, l->slopes[i] / slopes[i]), 2);
        if (lags) {
            l->rho[i] *= l->growth;
            l->inner.count = 0;
            grew = true;
        }
    }
    l->growths += grew;
    ro_weights_anchor(s, l);
    return ro_penalty_reevaluate(s, l);
}

/* The driver's last Newton step has moved s->now, perhaps across a constraint. And a very stiff
 * penalty hides saddles, and passes for rounding, so a claim under one must be made again. */
static ro_status finish(ro_solver *s, void *state)
{
    ro_lagrangian *l = state;
    const ro_problem *p = s->problem;
    ro_result *r = &s->result;
    if (!p->constraints.count)
        return RO_OK;
    if (l->first_rho == 0) {
        RO_TRY(ro_functions_values(p, &p->constraints, s->now.point, l->values, s->w));
        if (ro_penalty_violation(p, l->values) == 0)
            return RO_OK;
    }
    const double allowed = fmax(s->progress.tol, ro_slope_drift * s->infeasibility);
    RO_TRY(restart(s, state));
    if (s->infeasibility > allowed)
        r->stop = RO_STOP_NONE;
    if ((r->stop != RO_STOP_TOLERANCE && r->stop != RO_STOP_ROUNDING) || !adapts(s, l))
        return RO_OK;
    RO_ARENA_FRAME(&s->w->arena);
    double excess;
    RO_TRY(ro_weights_excess(s, l, ro_scratch(s->w, p->constraints.count), &excess));
    if (excess <= blinding && !l->strayed)
        return RO_OK;
    r->stop = l->fresh_starts < MOST_FRESH_STARTS ? RO_STOP_NONE : RO_STOP_STALLED;
    s->doubt = "the penalty had to grow too stiff to confirm a minimum";
    return r->stop == RO_STOP_NONE ? ro_weights_forget(s, l) : RO_OK;
}

/* The noise of a gradient may exceed a weak pull, and then the driver's estimate decides. */
static bool has_settled(ro_solver *s, ro_lagrangian *l, double pull)
{
    return l->idle > 0 || ro_weights_norm(s, l, s->now.grad) <= ro_inner_accuracy * pull ||
           (l->steps >= LONG_INNER_SOLVE && s->result.error <= s->infeasibility);
}

/* The penalty may bound the cost only nearby, as where the cost is a cubic. An inner solve that
 * leaves that region goes back to where it began, under higher weights. */
static ro_status retreat_if_astray(ro_solver *s, ro_lagrangian *l)
{
    const ro_problem *p = s->problem;
    if (!adapts(s, l) || l->retreats >= MOST_RETREATS || !(ro_penalty_distance(p, l) > l->reach))
        return RO_OK;
    l->retreats++;
    l->strayed = true;
    l->inner.count = 0;
    l->steps = 0;
    ro_vec_scale(p->constraints.count, l->growth, l->rho, l->rho);
    ro_point_copy(l->anchor, s->now.point);
    return ro_penalty_reevaluate(s, l);
}

/* The centre of a sphere that the point must lie on is stationary whatever the multipliers are. The
 * driver examines only feasible points. */
static ro_status leave_saddle(ro_solver *s, ro_lagrangian *l)
{
    ro_finding found = {0};
    if (s->infeasibility > sqrt(s->progress.tol))
        RO_TRY(ro_examine(s, INFINITY, &found));
    l->inner.count = found.moved ? 0 : l->inner.count;
    l->moved = l->moved || found.moved;
    return RO_OK;
}

static ro_status step(ro_solver *s, void *state)
{
    ro_lagrangian *l = state;
    const ro_problem *p = s->problem;
    s->restart_due = p->constraints.count && l->first_rho == 0;
    if (s->restart_due) /* once the driver has learnt the units */
        return RO_OK;
    if (adapts(s, l))
        ro_weights_follow(s, l);
    double pull = 0, largest_rho = 0;
    for (size_t i = 0; i < p->constraints.count; i++) {
        pull = hypot(pull, l->rho[i] * ro_penalty_miss(p, l, i, l->values[i]));
        largest_rho = fmax(largest_rho, l->rho[i]);
    }
    const double rounding = 4 * DBL_EPSILON; /* of a distance to a constraint */
    const bool binding = s->infeasibility > rounding;
    if (l->idle > (binding ? MOST_IDLE_TURNS : 0) || largest_rho > most_growth * l->first_rho)
        return ro_solver_halt(s, RO_STOP_STALLED);
    const bool is_long = l->steps >= LONG_INNER_SOLVE && (l->steps & (l->steps - 1)) == 0;
    if (binding && has_settled(s, l, pull))
        RO_TRY(turn(s, l));
    else if (adapts(s, l) && (is_long || (l->moved && s->infeasibility <= ro_longest_probe)))
        RO_TRY(ro_weights_relax(s, l));
    if (binding && l->idle > 0 && s->examiner)
        RO_TRY(leave_saddle(s, l));
    l->steps++;
    RO_TRY(ro_lbfgs_advance(s, &l->inner));
    l->idle = l->inner.line.t > 0 ? 0 : l->idle + 1;
    RO_TRY(ro_penalty_take_stock(s, l));
    return retreat_if_astray(s, l);
}

/* The penalty is off until the method restarts. */
static void inherit(ro_solver *s, const ro_solver *from)
{
    ro_lagrangian *l = s->state;
    ro_vec_copy(s->problem->constraints.count, ((const ro_lagrangian *)from->state)->multipliers,
                l->multipliers);
    l->first_rho = 0;
    s->result.violation = from->result.violation;
    s->infeasibility = from->infeasibility;
}

const ro_method ro_augmented_lagrangian = {
    .name = "augmented-lagrangian",
    .summary = "L-BFGS with multipliers, for equality and inequality constraints",
    .options = options,
    .state_size = sizeof(ro_lagrangian),
    .check = check,
    .allocate = allocate,
    .start = restart,
    .restart = restart,
    .step = step,
    .takes_constraints = true,
    .amend = ro_penalty_amend,
    .inherit = inherit,
    .finish = finish};

ro_status ro_solver_multipliers(const ro_solver *s, double *multipliers)
{
    RO_NEED(s);
    RO_NEED(multipliers);
    if (!s->started || !s->problem->constraints.count || s->method != &ro_augmented_lagrangian)
        return ro_fail(RO_BAD_ARGUMENT, "the solver has not begun a problem with constraints");
    const ro_lagrangian *l = s->state;
    ro_vec_copy(s->problem->constraints.count, l->multipliers, multipliers);
    return RO_OK;
}
