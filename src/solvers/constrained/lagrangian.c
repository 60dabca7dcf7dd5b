/* The augmented Lagrangian method (Liu and Boumal, 2020). L-BFGS steps lower
 *
 *     f + sum (v_i^2 - lambda_i^2) / (2 rho_i),    v_i = lambda_i + rho_i c_i,
 *
 * with v_i no less than 0 for an inequality. When its gradient is small beside the pull of the
 * constraints, lambda becomes v; and rho_i grows for each that was not met much better than before.
 * c_i is F_i over its slope, a distance, so the constraints' units do not matter. */
#include "solvers/constrained/lagrangian.h"

#include "problem/functions.h"
#include "solvers/constrained/slopes.h"
#include "solvers/line_search/lbfgs.h"

#include <float.h>

/* The first rho, over the cost's curvature: a turn of the multipliers then cuts a miss to a
 * quarter. With 10, the inner solves on hundreds of inequalities took twice the passes. */
static const double first_stiffness = 3;
/* A gradient under this share of the pull moves the next multipliers by as little. */
static const double inner_accuracy = 0.1;
/* Past this growth of rho, the cost is lost in the penalty's rounding. */
static const double most_growth = 1e20;
/* A slope is replaced when it is off by more than the probes' own scatter. */
static const double slope_drift = 4;
/* Probes, over the size of the point: still local, and still well above rounding. */
static const double longest_probe = 0.1, shortest_probe = 1e-10;

/* A rho that is this many times what the cost now calls for is why the inner solve is slow. */
static const double too_stiff = 1e3;

enum {
    MOST_IDLE_TURNS = 20,  /* without a step, in which rho may grow by 1e12 */
    MOST_SECOND_LOOKS = 2, /* at a claim, since some minima need a stiff penalty */
    LONG_INNER_SOLVE = 32  /* steps, after which, and after each doubling, rho is questioned */
};

typedef struct {
    ro_quasi_newton inner;
    double given_rho, growth, ratio, max_multiplier;

    double first_rho; /* 0 until the penalty is switched on */
    int idle;         /* iterations since a step was taken */
    int claims;
    size_t steps;  /* since the last turn */
    double *units; /* of the unknowns at that time, in which the slopes are measured */
    double *pull;  /* sum v_i grad c_i */
    /* For each constraint. The last three are in the user's units. */
    double *lambda, *rho, *slopes;
    double *relative_slopes; /* for a step that is the size of each unknown */
    double *values, *last_misses, *multipliers;
} lagrangian;

static const ro_option options[] = {
    RO_LBFGS_OPTIONS,
    {"penalty", RO_OPTION_REAL, offsetof(lagrangian, given_rho), "auto", 1e-300, 1e300,
     .help = "the first weight rho in rho F^2 / 2; by default one for each constraint, which makes "
             "it 3 times as stiff as the cost"},
    {"penalty_growth", RO_OPTION_REAL, offsetof(lagrangian, growth), "4", 1, 1e6,
     .help = "the factor on the weight of a constraint that lags"},
    {"infeasibility_ratio", RO_OPTION_REAL, offsetof(lagrangian, ratio), "0.3", 0, 1,
     .help = "a constraint lags if it misses by more than this share of the last worst miss"},
    {"max_multiplier", RO_OPTION_REAL, offsetof(lagrangian, max_multiplier), "inf", 0, INFINITY,
     .help = "the bound on each multiplier; 0 gives the plain penalty method"},
    {0}};

static ro_status check(const ro_problem *p, const void *state)
{
    const lagrangian *l = state;
    lagrangian usual;
    RO_TRY(ro_options_parse(options, NULL, &usual));
    if (!p->constraints.count && (!isnan(l->given_rho) || l->growth != usual.growth ||
                                  l->ratio != usual.ratio || l->max_multiplier < INFINITY))
        return ro_fail(RO_BAD_OPTION, "the options of the penalty need a problem with constraints");
    return ro_line_check(p, state);
}

static void allocate(ro_solver *s, void *state)
{
    lagrangian *l = state;
    ro_lbfgs_allocate(s, state);
    double **const arrays[] = {&l->lambda, &l->rho,         &l->slopes,     &l->relative_slopes,
                               &l->values, &l->last_misses, &l->multipliers};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        *arrays[i] = ro_store_array(&s->store, s->problem->constraints.count, sizeof(double));
    l->units = ro_store_vector(&s->store);
    l->pull = ro_store_vector(&s->store);
}

/* c_i, for the value F_i. An inequality that holds misses only as far as its multiplier is not 0.
 */
static double miss(const ro_problem *p, const lagrangian *l, size_t i, double value)
{
    const double c = value / l->slopes[i];
    return i < p->equalities ? c : fmax(c, -l->lambda[i] / l->rho[i]);
}

/* The penalty for these values, and its derivative by each. `multipliers` may be `values`. */
static double weigh(const ro_problem *p, const lagrangian *l, const double *values,
                    double *multipliers)
{
    double penalty = 0;
    for (size_t i = 0; i < p->constraints.count; i++) {
        const double c = miss(p, l, i, values[i]), v = l->lambda[i] + l->rho[i] * c;
        multipliers[i] = c == values[i] / l->slopes[i] ? v / l->slopes[i] : 0;
        penalty += c * (l->lambda[i] + v) / 2;
    }
    return penalty;
}

static double violation(const ro_problem *p, const double *values)
{
    double worst = 0;
    for (size_t i = 0; i < p->constraints.count; i++)
        worst = fmax(worst, i < p->equalities ? fabs(values[i]) : values[i]);
    return worst;
}

/* The penalty is off at first, so that the driver learns the units of the cost alone. */
static ro_status amend(ro_solver *s, void *state, ro_iterate *at)
{
    lagrangian *l = state;
    const ro_problem *p = s->problem;
    if (!p->constraints.count)
        return RO_OK;
    RO_ARENA_FRAME(&s->w->arena);
    double *values = ro_scratch(s->w, p->constraints.count);
    RO_TRY(ro_functions_values(p, &p->constraints, at->point, values, s->w));
    if (!s->started && at == &s->now) {
        s->result.violation = violation(p, values);
        s->infeasibility = s->result.violation > 0 ? INFINITY : 0;
        ro_vec_zero(p->constraints.count, l->multipliers);
    }
    if (l->first_rho == 0)
        return RO_OK;
    at->cost += weigh(p, l, values, values);
    if (at->grad) {
        RO_TRY(ro_functions_gradient(p, &p->constraints, at->point, values, l->pull, s->w));
        ro_vec_add(s->size, 1, at->grad, 1, l->pull, at->grad);
    }
    return isfinite(at->cost) ? RO_OK : ro_fail(RO_UNDEFINED, "the penalty overflows");
}

/* ---- Where s->now stands */

static double relative_miss(const ro_problem *p, const lagrangian *l)
{
    double worst = 0;
    for (size_t i = 0; i < p->constraints.count; i++) {
        const double value = fabs(miss(p, l, i, l->values[i])) * l->slopes[i];
        worst = value > 0 ? fmax(worst, value / l->relative_slopes[i]) : worst;
    }
    return worst;
}

/* Probes as long as the miss show whether a step of that length can mend it. */
static ro_status measure_infeasibility(ro_solver *s, lagrangian *l)
{
    RO_ARENA_FRAME(&s->w->arena);
    double *sizes = ro_scratch(s->w, s->size);
    for (size_t j = 0; j < s->size; j++)
        sizes[j] = 1;
    ro_solver_to_sizes(s, sizes);
    const double length = fmin(fmax(s->infeasibility, shortest_probe), longest_probe);
    ro_vec_zero(s->problem->constraints.count, l->relative_slopes);
    RO_TRY(
        ro_constraint_slopes(s, &(ro_slope_request){l->values, sizes, length}, l->relative_slopes));
    s->infeasibility = relative_miss(s->problem, l);
    return RO_OK;
}

/* A claim that the constraints are met rests on their slopes at this very point. */
static ro_status take_stock(ro_solver *s, lagrangian *l)
{
    const ro_problem *p = s->problem;
    if (!p->constraints.count)
        return RO_OK;
    RO_TRY(ro_functions_values(p, &p->constraints, s->now.point, l->values, s->w));
    weigh(p, l, l->values, l->multipliers);
    s->result.violation = violation(p, l->values);
    s->infeasibility = relative_miss(p, l);
    if (s->infeasibility > 0 && (s->infeasibility <= s->progress.tol || isinf(s->infeasibility)))
        RO_TRY(measure_infeasibility(s, l));
    s->doubt = s->infeasibility > sqrt(DBL_EPSILON) ? "can the constraints all be met?" : NULL;
    return RO_OK;
}

/* ---- The outer loop */

static double norm_in_units(ro_solver *s, lagrangian *l, const double *gradient)
{
    ro_vec_combine(RO_TIMES, s->size, gradient, l->units, l->pull);
    return ro_solver_norm(s, l->pull);
}

/* After a change of lambda or rho. */
static ro_status evaluate_again(ro_solver *s, lagrangian *l)
{
    RO_TRY(ro_solver_reevaluate(s));
    ro_progress_forget(s);
    return take_stock(s, l);
}

/* The cost's curvature in a random direction, or what would stop its slope within a long step. */
static ro_status measure_stiffness(ro_solver *s, lagrangian *l, double *stiffness)
{
    RO_ARENA_FRAME(&s->w->arena);
    double *u = ro_scratch(s->w, s->size), *product = ro_scratch(s->w, s->size);
    ro_point_random_tangent(s->now.point, u, s->w);
    ro_vec_combine(RO_TIMES, s->size, u, l->units, u);
    const ro_status status = ro_solver_hessian(s, u, product);
    *stiffness = fmax(status == RO_OK ? norm_in_units(s, l, product) : 0,
                      norm_in_units(s, l, s->now.grad) / ro_solver_length_scale(s));
    return status == RO_UNDEFINED ? RO_OK : status;
}

static ro_status switch_penalty_on(ro_solver *s, lagrangian *l)
{
    const ro_problem *p = s->problem;
    const double length = longest_probe * ro_solver_length_scale(s);
    for (size_t j = 0; j < s->size; j++)
        l->units[j] = 1;
    ro_solver_shape(s, l->units);
    double stiffness;
    RO_TRY(measure_stiffness(s, l, &stiffness));
    RO_TRY(ro_functions_values(p, &p->constraints, s->now.point, l->values, s->w));
    for (size_t i = 0; i < p->constraints.count; i++)
        l->slopes[i] = l->values[i] != 0 ? fabs(l->values[i]) / length : 1;
    RO_TRY(ro_constraint_slopes(s, &(ro_slope_request){l->values, l->units, length}, l->slopes));
    for (size_t i = 0; i < p->constraints.count; i++) {
        l->rho[i] = !isnan(l->given_rho) ? l->given_rho * l->slopes[i] * l->slopes[i]
                    : stiffness > 0      ? first_stiffness * stiffness
                                         : 1;
        l->first_rho = fmax(l->first_rho, l->rho[i]);
        l->lambda[i] = l->multipliers[i] * l->slopes[i];
        l->relative_slopes[i] = 0;
        l->last_misses[i] = INFINITY;
    }
    s->progress.surveyed_at = -INFINITY; /* a linear cost shows no units without the penalty */
    return evaluate_again(s, l);
}

static ro_status restart(ro_solver *s, void *state)
{
    lagrangian *l = state;
    l->inner.count = 0;
    l->idle = 0;
    const bool waiting = s->problem->constraints.count && l->first_rho == 0;
    return waiting ? switch_penalty_on(s, l) : take_stock(s, l);
}

/* A constraint such as exp(x) <= 1 is far steeper at the start than at the answer. */
static ro_status renew_slopes(ro_solver *s, lagrangian *l, double distance)
{
    RO_ARENA_FRAME(&s->w->arena);
    const size_t count = s->problem->constraints.count;
    const double scale = ro_solver_length_scale(s);
    const double length = scale * fmin(fmax(distance / scale, shortest_probe), longest_probe);
    double *slopes = ro_scratch(s->w, count);
    ro_vec_copy(count, l->slopes, slopes);
    RO_TRY(ro_constraint_slopes(s, &(ro_slope_request){l->values, l->units, length}, slopes));
    for (size_t i = 0; i < count; i++)
        if (fmax(slopes[i] / l->slopes[i], l->slopes[i] / slopes[i]) > slope_drift) {
            l->lambda[i] *= slopes[i] / l->slopes[i];
            l->slopes[i] = slopes[i];
            l->inner.count = 0;
        }
    return RO_OK;
}

/* A constraint that lags is not let off because its slope has grown. */
static ro_status turn(ro_solver *s, lagrangian *l)
{
    RO_ARENA_FRAME(&s->w->arena);
    const ro_problem *p = s->problem;
    const size_t count = p->constraints.count;
    double *misses = ro_scratch(s->w, count), *slopes = ro_scratch(s->w, count);
    double distance = 0, last_distance = 0;
    for (size_t i = 0; i < count; i++) {
        misses[i] = fabs(miss(p, l, i, l->values[i])) * l->slopes[i];
        distance = fmax(distance, misses[i] / l->slopes[i]);
        slopes[i] = l->slopes[i];
    }
    l->steps = 0;
    RO_TRY(measure_infeasibility(s, l));
    if (isnan(l->given_rho))
        RO_TRY(renew_slopes(s, l, distance));
    for (size_t i = 0; i < count; i++)
        last_distance = fmax(last_distance, l->last_misses[i] / l->slopes[i]);
    for (size_t i = 0; i < count; i++) {
        const double v = fmin(fmax(l->multipliers[i], -l->max_multiplier), l->max_multiplier);
        l->lambda[i] = v * l->slopes[i];
        l->last_misses[i] = misses[i];
        if (misses[i] / l->slopes[i] > l->ratio * last_distance &&
            misses[i] > s->progress.tol * l->relative_slopes[i]) {
            const double steeper = fmax(1, l->slopes[i] / slopes[i]);
            l->rho[i] *= l->growth * steeper * steeper;
            l->inner.count = 0;
        }
    }
    return evaluate_again(s, l);
}

/* Lowers each rho that is far above what the cost now calls for. The start may have misled: the
 * origin has no size, and a far point is steep. */
static ro_status relax(ro_solver *s, lagrangian *l, bool *relaxed)
{
    const double first_rho = l->first_rho;
    double stiffness;
    l->first_rho = 0;
    ro_status status = ro_solver_reevaluate(s);
    if (status == RO_OK)
        status = measure_stiffness(s, l, &stiffness);
    l->first_rho = first_rho;
    RO_TRY(status);
    for (size_t i = 0; stiffness > 0 && i < s->problem->constraints.count; i++)
        if (l->rho[i] > too_stiff * first_stiffness * stiffness) {
            l->rho[i] = first_stiffness * stiffness;
            l->inner.count = 0;
            *relaxed = true;
        }
    return evaluate_again(s, l);
}

/* The driver's last Newton step has moved s->now, perhaps across a constraint. And beside a very
 * stiff penalty it cannot see a saddle, so a claim is made again under a mild one. */
static ro_status finish(ro_solver *s, void *state)
{
    lagrangian *l = state;
    const ro_problem *p = s->problem;
    if (!p->constraints.count)
        return RO_OK;
    if (l->first_rho == 0) {
        RO_TRY(ro_functions_values(p, &p->constraints, s->now.point, l->values, s->w));
        if (violation(p, l->values) == 0)
            return RO_OK;
    }
    const double allowed = fmax(s->progress.tol, slope_drift * s->infeasibility);
    bool relaxed = false;
    RO_TRY(restart(s, state));
    if (s->infeasibility <= allowed && isnan(l->given_rho) && l->claims++ < MOST_SECOND_LOOKS)
        RO_TRY(relax(s, l, &relaxed));
    if (relaxed || s->infeasibility > allowed)
        s->result.stop = RO_STOP_NONE;
    return RO_OK;
}

/* The noise of a gradient may exceed a weak pull, and then the driver's estimate decides. */
static bool has_settled(ro_solver *s, lagrangian *l, double pull)
{
    return l->idle > 0 || norm_in_units(s, l, s->now.grad) <= inner_accuracy * pull ||
           (l->steps >= LONG_INNER_SOLVE && s->result.error <= s->infeasibility);
}

static ro_status step(ro_solver *s, void *state)
{
    lagrangian *l = state;
    const ro_problem *p = s->problem;
    double pull = 0, largest_rho = 0;
    for (size_t i = 0; i < p->constraints.count; i++) {
        pull = hypot(pull, l->rho[i] * miss(p, l, i, l->values[i]));
        largest_rho = fmax(largest_rho, l->rho[i]);
    }
    const double rounding = 4 * DBL_EPSILON; /* of a distance to a constraint */
    const bool binding = s->infeasibility > rounding;
    if (l->idle > (binding ? MOST_IDLE_TURNS : 0) || largest_rho > most_growth * l->first_rho)
        return ro_solver_halt(s, RO_STOP_STALLED);
    if (binding && has_settled(s, l, pull)) {
        RO_TRY(turn(s, l));
    } else if (p->constraints.count && isnan(l->given_rho) && l->steps >= LONG_INNER_SOLVE &&
               (l->steps & (l->steps - 1)) == 0) {
        RO_TRY(renew_slopes(s, l, INFINITY));
        RO_TRY(relax(s, l, &(bool){false}));
    }
    l->steps++;
    RO_TRY(ro_lbfgs_advance(s, &l->inner));
    l->idle = l->inner.line.t > 0 ? 0 : l->idle + 1;
    return take_stock(s, l);
}

const ro_method ro_augmented_lagrangian = {
    .name = "augmented-lagrangian",
    .summary = "L-BFGS with multipliers, for equality and inequality constraints",
    .options = options,
    .state_size = sizeof(lagrangian),
    .check = check,
    .allocate = allocate,
    .start = restart,
    .restart = restart,
    .step = step,
    .takes_constraints = true,
    .amend = amend,
    .finish = finish};

void ro_lagrangian_inherit(ro_solver *s, const ro_solver *from)
{
    lagrangian *l = s->state;
    ro_vec_copy(s->problem->constraints.count, ((const lagrangian *)from->state)->multipliers,
                l->multipliers);
    l->first_rho = 0;
    s->result.violation = from->result.violation;
    s->infeasibility = from->infeasibility;
}

ro_status ro_solver_multipliers(const ro_solver *s, double *multipliers)
{
    RO_NEED(s);
    RO_NEED(multipliers);
    if (!s->started || !s->problem->constraints.count || s->method != &ro_augmented_lagrangian)
        return ro_fail(RO_BAD_ARGUMENT, "the solver has not begun a problem with constraints");
    const lagrangian *l = s->state;
    ro_vec_copy(s->problem->constraints.count, l->multipliers, multipliers);
    return RO_OK;
}
