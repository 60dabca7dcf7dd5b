#include "solvers/driver/boundary.h"

#include "solvers/driver/cone_audit.h"
#include "solvers/driver/lift.h"

#include <float.h>
#include <stdlib.h>

enum {
    FIRST_SOUNDING = 6,  /* iterations; each later one comes after twice as many */
    NOISY_SOUNDING = 60, /* the same for a method that is chosen to spare full passes */
    LONG_STAY = 40,      /* iterations, after which a depth that has settled is doubted too */
    CRAWL = 300,         /* the same for a factor whose rank falls: an exact fit is quartic there */
    LEAST_GRADIENTS = 2000, /* that a visit may take; or else twice the passes so far */
    DOUBT_GRADIENTS =
        100 /* the same, to refute a claim: a matrix in raw units only looks shallow */
};
/* Depths under which a stop is doubted; and a rank is lost. */
static const double shallow = 1e-4, very_shallow = 1e-6;
/* A crawl to the boundary halves the depth between two soundings; a minimum inside lets it settle.
 */
static const double still_falling = 0.7, within_sight = 1e-2;

struct ro_boundary {
    ro_lift lift;
    ro_solver *visitor;
    size_t sounded_at; /* iterations until the depth was last looked at */
    double depth;
    bool refuted; /* a visit has gone lower than a claim of the method */
};

/* Newton's method, unless the cost may have kinks or its Hessian would be a second difference. */
static const char *visitor_for(const ro_solver *s, const ro_problem *lifted)
{
    if (lifted->constraints.count)
        return s->method->name;
    if (s->method->kind == RO_SOLVER_NONSMOOTH)
        return "subgradient";
    if (ro_method_searches(s->method) &&
        ro_method_check(ro_method_named("nelder-mead"), lifted, NULL) == RO_OK)
        return "nelder-mead";
    return lifted->flags & RO_COST_ONLY ? "lbfgs" : "trust-regions";
}

ro_status ro_boundary_prepare(ro_solver *s)
{
    ro_boundary_destroy(s->boundary);
    s->boundary = NULL;
    if (!s->problem->manifold->stand_ins || s->problem->traits)
        return RO_OK;
    ro_boundary *b = s->boundary = calloc(1, sizeof *b);
    if (!b)
        return ro_no_memory();
    RO_TRY(ro_lift_create(&b->lift, s));
    if (!b->lift.problem)
        return RO_OK;
    RO_TRY(ro_solver_create(&b->visitor, b->lift.problem, visitor_for(s, b->lift.problem), NULL));
    ro_settings *settings = &b->visitor->next_settings;
    settings->tol = s->settings.tol;
    settings->target = s->settings.target;
    settings->seed = s->settings.seed;
    settings->threads = s->settings.threads;
    if (s->problem->constraints.count)
        memcpy(b->visitor->next_state, s->next_state, s->method->state_size);
    return ro_solver_reserve(b->visitor);
}

void ro_boundary_destroy(ro_boundary *b)
{
    if (!b)
        return;
    ro_solver_destroy(b->visitor);
    ro_lift_free(&b->lift);
    free(b);
}

bool ro_boundary_make_room(ro_solver *s)
{
    const double inward = 1e-12; /* far under any tolerance */
    ro_boundary *b = s->boundary;
    double *y = s->probe.point->values;
    if (!b || !b->visitor || !ro_problem_is_differenced(s->problem) ||
        ro_lift_root(&b->lift, y) != RO_OK || ro_lift_square(&b->lift, y, inward) != RO_OK)
        return false;
    ro_point_copy(b->lift.x, s->now.point);
    return true;
}

static bool claims_minimum(ro_stop stop)
{
    return stop == RO_STOP_TOLERANCE || stop == RO_STOP_ROUNDING;
}

/* So near the boundary, a method's own geometry has next to no digits left. */
static bool has_collapsed(double depth)
{
    return depth > 0 && depth < very_shallow * very_shallow;
}

/* A search's verdict comes only at its end, and so it runs to there. */
static double budget(const ro_solver *s, const ro_solver *visitor, double gradients)
{
    const double each = ro_problem_is_differenced(visitor->problem) ? 2 * (double)s->size : 1;
    return ro_method_searches(s->method) ? INFINITY : fmax(gradients * each, 2 * s->result.passes);
}

static ro_status solve_lifted(ro_solver *s, ro_boundary *b, double gradients)
{
    ro_solver *visitor = b->visitor;
    double *start = s->probe.point->values;
    RO_TRY(ro_lift_root(&b->lift, start));
    RO_TRY(ro_solver_set(visitor, start));
    visitor->progress.first_cost = s->progress.first_cost; /* the way so far is part of the unit */
    if (s->problem->constraints.count && visitor->result.stop == RO_STOP_NONE)
        s->method->inherit(visitor, s);
    const double passes = budget(s, visitor, gradients);
    while (visitor->result.stop == RO_STOP_NONE && visitor->result.passes < passes)
        RO_TRY(ro_solver_iterate(visitor));
    return RO_OK;
}

/* The visitor's point stands even if a limit forbids its gradient. */
static ro_status move_to_visitor(ro_solver *s, ro_boundary *b)
{
    RO_TRY(ro_lift_square(&b->lift, ro_solver_point(b->visitor), 0));
    if (s->problem->constraints.count)
        s->method->inherit(s, b->visitor);
    ro_point_copy(b->lift.x, s->now.point);
    s->now.cost = s->now.objective = b->visitor->result.cost;
    s->now.grad_norm = NAN;
    s->result.error = b->visitor->result.error;
    ro_progress_forget(s);
    s->restart_due = true;
    return s->now.grad ? ro_solver_reevaluate(s) : RO_OK;
}

static const char *doubt_after(ro_solver *s, const ro_solver *visitor)
{
    if (visitor->doubt || ro_progress_runs_away(visitor))
        return visitor->doubt ? visitor->doubt : "is the cost bounded below?";
    const double depth = ro_point_depth(s->now.point, s->w).of_set;
    return depth > 0 && depth < shallow ? "the minimum seems to lie on the boundary of the manifold"
                                        : s->doubt;
}

typedef struct {
    bool lower;  /* than s->now, by enough to refute its claim */
    bool solved; /* at a minimum that is no higher */
} outcome;

/* The squares keep a margin from the boundary, for which their minimum may be a little higher than
 * the point where the method stalled. Under constraints the costs are Lagrangians, and one that has
 * not converged may lie under the minimum. */
static outcome compare(ro_solver *s, ro_solver *visitor)
{
    const ro_result *found = &visitor->result;
    const bool constrained = s->problem->constraints.count;
    const double change = (constrained ? visitor->now.cost : found->cost) - s->now.cost;
    const double noise = ro_solver_cost_noise(visitor), range = visitor->units.range;
    const double margin = fmax(noise, visitor->progress.tol * range * range);
    const bool by_rounding = s->result.stop == RO_STOP_ROUNDING && !constrained;
    return (outcome){change < (by_rounding ? 0 : -fmin(noise, ro_solver_cost_noise(s))),
                     (claims_minimum(found->stop) && (constrained || change <= margin)) ||
                         found->stop == RO_STOP_TARGET};
}

/* The method's tolerance stands unless the visit went lower. Its rounding and its multipliers yield
 * to any minimum of the visitor's, and a method that was once refuted needs that second verdict. */
static ro_status come_back(ro_solver *s, ro_boundary *b)
{
    ro_result *r = &s->result;
    ro_solver *visitor = b->visitor;
    const ro_result *found = &visitor->result;
    const outcome o = compare(s, visitor);
    const bool constrained = s->problem->constraints.count,
               stalled = found->stop == RO_STOP_STALLED;
    const bool ends = o.solved && (s->settings.gradient_tol == 0 || r->stop != RO_STOP_NONE);
    const bool met = r->stop == RO_STOP_TOLERANCE && !constrained;
    const bool refutes = o.lower && claims_minimum(r->stop);
    if (!o.lower && stalled && b->refuted && claims_minimum(r->stop))
        r->stop = RO_STOP_STALLED;
    b->refuted = b->refuted || refutes;
    if ((!o.lower && (met || !ends)) || (constrained && stalled && r->stop == RO_STOP_NONE))
        return RO_OK;
    const bool goes_on = !ends && s->method->restart && !ro_progress_runs_away(visitor);
    if (!ends && !goes_on && r->stop == RO_STOP_NONE)
        return RO_OK;
    r->stop = RO_STOP_NONE;
    const ro_status status = move_to_visitor(s, b); /* differences may not fit there */
    RO_TRY(status == RO_UNDEFINED ? RO_OK : status);
    r->stop = ends ? found->stop : goes_on && status == RO_OK ? RO_STOP_NONE : RO_STOP_STALLED;
    s->doubt = ends ? NULL : doubt_after(s, visitor);
    return RO_OK;
}

static ro_status visit(ro_solver *s, ro_boundary *b, double gradients)
{
    const ro_status status = solve_lifted(s, b, gradients);
    if (b->lift.failure == RO_NOT_CONVERGED && ro_solver_point(b->visitor) &&
        b->visitor->result.cost < ro_solver_objective(s))
        move_to_visitor(s, b); /* at the solver's own limit */
    if (b->lift.failure != RO_OK)
        return ro_lift_status(&b->lift, status);
    if (status == RO_OK || status == RO_NOT_CONVERGED)
        return come_back(s, b);
    return status == RO_UNDEFINED || status == RO_NOT_ON_MANIFOLD ? RO_OK : status;
}

/* The metric hides a run to either end of the set. A cost that falls for ever there stalls at the
 * limits of the doubles, as log x does, or seems to stop where its gradient underflows, as 1 / x
 * does. */
static void doubt_infinity(ro_solver *s)
{
    const double far = sqrt(sqrt(DBL_MAX));
    const ro_stop stop = s->result.stop;
    const double norm = ro_vec_norm(ro_point_size(s->problem->manifold), s->now.point->values);
    const double depth = ro_point_depth(s->now.point, s->w).of_set;
    if (!s->problem->constraints.count && (norm < 1 / far || has_collapsed(depth)))
        s->doubt = "the cost falls toward the boundary of the manifold: is it bounded below?";
    if (norm > far)
        s->doubt = "the point grows without end: is the cost bounded below?";
    if (norm > far && claims_minimum(stop) &&
        fabs(s->now.cost) < fabs(s->progress.first_cost) / far) {
        s->result.stop = RO_STOP_STALLED;
        s->doubt = "the gradient underflows: has the cost a minimum?";
    }
}

static void report_rank(ro_solver *s)
{
    if (!(ro_point_depth(s->now.point, s->w).of_rank < very_shallow))
        return;
    s->doubt = "the point has a lower rank than the manifold: ask for that rank";
    if (claims_minimum(s->result.stop))
        s->result.stop = RO_STOP_LOWER_RANK;
}

/* How many gradients a visit is worth now. A point may also be on its way to 0 as a whole, which
 * its depth does not show, and so every stall is worth one. */
static double sound(ro_solver *s, ro_boundary *b)
{
    const ro_result *r = &s->result;
    const ro_depth both = ro_point_depth(s->now.point, s->w);
    const double depth = fmin(both.of_set, both.of_rank);
    const bool falling = b->sounded_at > 0 && depth <= fmin(still_falling * b->depth, within_sight);
    const bool running = r->stop == RO_STOP_NONE;
    const bool crawls = r->iterations >= CRAWL && both.of_factor < within_sight;
    /* A claim this near the boundary, or one that rests on multipliers, needs a second verdict. */
    const bool dubious = r->stop == RO_STOP_STALLED || r->error > shallow || has_collapsed(depth) ||
                         (depth < shallow && s->problem->constraints.count);
    b->sounded_at = r->iterations;
    b->depth = depth;
    if (running ? falling || crawls : dubious)
        return LEAST_GRADIENTS;
    return depth < shallow && (!running || r->iterations >= LONG_STAY) ? DOUBT_GRADIENTS : 0;
}

bool ro_boundary_blocks(const ro_solver *s, ro_status status)
{
    return status == RO_UNDEFINED && !s->method->rule && s->boundary && s->boundary->visitor;
}

/* With tol=0 a stochastic method runs as published. */
ro_status ro_boundary_review(ro_solver *s)
{
    ro_boundary *b = s->boundary;
    const ro_result *r = &s->result;
    if (!b || !b->visitor)
        return RO_OK;
    const bool stopped = r->stop == RO_STOP_STALLED || claims_minimum(r->stop);
    const size_t first = s->method->rule ? NOISY_SOUNDING : FIRST_SOUNDING;
    const bool slow = r->stop == RO_STOP_NONE && r->iterations >= first + 2 * b->sounded_at &&
                      !(s->method->rule && s->progress.tol == 0);
    const double gradients = stopped || slow ? sound(s, b) : 0;
    if (gradients > 0)
        RO_TRY(visit(s, b, gradients));
    if (stopped || slow)
        doubt_infinity(s);
    if (claims_minimum(r->stop))
        RO_TRY(ro_audit_cones(s));
    if (r->stop != RO_STOP_NONE)
        report_rank(s);
    return RO_OK;
}
