/* The one loop that every method runs in. */
#include "base/clock.h"
#include "solvers/driver/boundary.h"
#include "solvers/driver/examine.h"
#include "solvers/driver/trace.h"

enum { DEFAULT_ITERATIONS = 10000 };

const char *ro_stop_name(ro_stop stop)
{
    static const char *const names[] = {
        [RO_STOP_NONE] = "running",
        [RO_STOP_TOLERANCE] = "tolerance met",
        [RO_STOP_ROUNDING] = "rounding level",
        [RO_STOP_TARGET] = "target cost",
        [RO_STOP_ITERATIONS] = "iteration limit",
        [RO_STOP_EVALUATIONS] = "evaluation limit",
        [RO_STOP_PASSES] = "pass limit",
        [RO_STOP_SECONDS] = "time limit",
        [RO_STOP_STALLED] = "stalled",
        [RO_STOP_CANCELLED] = "cancelled",
        [RO_STOP_FAILED] = "failed",
        [RO_STOP_GRADIENT] = "gradient norm met",
        [RO_STOP_CALLBACK] = "stopping test met",
        [RO_STOP_LOWER_RANK] = "met at a lower rank",
    };
    return (size_t)stop < sizeof names / sizeof *names ? names[stop] : "unknown";
}

double ro_solver_seconds(const ro_solver *s)
{
    return ro_clock() - s->clock_origin;
}

/* The clock runs only while the solver does. */
static void resume_clock(ro_solver *s)
{
    s->clock_origin = ro_clock() - s->result.seconds;
}

ro_status ro_solver_halt(ro_solver *s, ro_stop reason)
{
    s->result.stop = reason;
    return RO_NOT_CONVERGED;
}

static bool is_success(ro_stop stop)
{
    return stop == RO_STOP_TOLERANCE || stop == RO_STOP_ROUNDING || stop == RO_STOP_TARGET ||
           stop == RO_STOP_GRADIENT || stop == RO_STOP_CALLBACK || stop == RO_STOP_LOWER_RANK;
}

/* Between costs that rounding cannot tell apart, the smaller gradient is better. Under
 * constraints a lower cost is no merit, and the latest point is the best; so it is in a search. */
static void keep_best(ro_solver *s)
{
    const double change = s->now.cost - s->best_result.cost;
    const double magnitude = fabs(s->best_result.cost) + fabs(s->progress.first_cost);
    const bool tie = fabs(change) <= fmin(ro_solver_cost_noise(s), magnitude);
    if (s->problem->constraints.count || ro_method_searches(s->method) ||
        (tie ? s->now.grad_norm < s->best_result.gradient_norm : change < 0)) {
        ro_point_copy(s->now.point, s->best);
        s->best_result = s->result;
    }
}

static ro_status report(ro_solver *s)
{
    if (s->stopping_test && !is_success(s->result.stop) &&
        ro_cluster_any(s->problem->shard.cluster,
                       s->stopping_test(&s->result, s->now.point->values, s->stopping_data) != 0))
        s->result.stop = RO_STOP_CALLBACK;
    if (s->trace)
        RO_TRY(ro_trace_write(s->trace, s->settings.trace, &s->result));
    if (s->monitor && s->monitor(&s->result, s->now.point->values, s->monitor_data) != 0 &&
        s->result.stop == RO_STOP_NONE)
        return ro_fail(RO_CANCELLED, "the monitor cancelled the solve");
    return RO_OK;
}

/* Once it is known whether the method stops. */
static ro_status settle(ro_solver *s, ro_status status)
{
    if (ro_boundary_blocks(s, status)) { /* no difference fits */
        s->result.stop = RO_STOP_STALLED;
        status = RO_OK;
    }
    if (status == RO_OK && s->method->finish && is_success(s->result.stop) &&
        s->result.stop != RO_STOP_TARGET)
        status = s->method->finish(s, s->state);
    if (status == RO_OK)
        status = ro_boundary_review(s);
    s->result.cost = ro_solver_objective(s);
    s->result.gradient_norm = s->now.grad_norm;
    keep_best(s);
    return status;
}

/* Takes stock at s->now, after the start or an iteration. */
static ro_status assess(ro_solver *s, bool stalled)
{
    return settle(s, ro_progress_assess(s, stalled));
}

/* Ends the start or an iteration. */
static ro_status review(ro_solver *s)
{
    ro_result *r = &s->result;
    const size_t limit =
        s->settings.max_iterations ? s->settings.max_iterations : s->default_iterations;
    if (r->stop == RO_STOP_NONE && r->iterations >= limit)
        r->stop = RO_STOP_ITERATIONS;
    r->seconds = ro_solver_seconds(s);
    const ro_status reported =
        ro_cluster_compare(s->problem->shard.cluster, "the iterate",
                           ro_point_size(s->problem->manifold), s->now.point->values, report(s));
    resume_clock(s);
    return reported;
}

static const char *likely_cause(const ro_solver *s)
{
    const ro_result *r = &s->result;
    const double near = 1e-6;
    if (s->doubt || s->problem->traits)
        return s->doubt;
    if (ro_progress_runs_away(s))
        return "is the cost bounded below?";
    if (r->stop != RO_STOP_STALLED && r->stop != RO_STOP_ITERATIONS)
        return NULL;
    if (s->infeasibility > near)
        return "can the constraints all be met?";
    if (s->progress.noisy)
        return "the cost or its gradient is noisy";
    if (r->stop == RO_STOP_STALLED && r->error <= near)
        return "rounding allows no more";
    if (s->progress.amplification * sqrt(near) > 1)
        return "the problem is ill-conditioned, or has no minimum";
    return r->stop == RO_STOP_STALLED ? "is the gradient right? If the cost has kinks, use "
                                        "subgradient, or ro_problem_set_l1 for an l1 term"
                                      : NULL;
}

static ro_status explain_stop(const ro_solver *s)
{
    const ro_result *r = &s->result;
    const char *cause = likely_cause(s);
    return ro_fail(RO_NOT_CONVERGED,
                   "%s did not converge (%s): after %zu iterations the error is %.3g, and the "
                   "tolerance %.3g%s%s",
                   s->method->name, ro_stop_name(r->stop), r->iterations, r->error, s->progress.tol,
                   cause ? "; " : "", cause ? cause : "");
}

static void close_trace(ro_solver *s)
{
    if (s->trace)
        fclose(s->trace);
    s->trace = NULL;
}

/* Ends a call of the driver. If the solver stops, the best point becomes the current one. */
static ro_status conclude(ro_solver *s, ro_status status)
{
    ro_result *r = &s->result;
    if (status == RO_UNDEFINED && s->started && ro_progress_runs_away(s)) /* into an overflow */
        status = ro_solver_halt(s, RO_STOP_STALLED);
    if (status != RO_OK && (status != RO_NOT_CONVERGED || r->stop == RO_STOP_NONE))
        r->stop = status == RO_CANCELLED ? RO_STOP_CANCELLED : RO_STOP_FAILED;
    r->seconds = ro_solver_seconds(s);
    if (r->stop == RO_STOP_NONE)
        return RO_OK;

    if (s->started && (!is_success(r->stop) || (r->stop == RO_STOP_ROUNDING && !s->examiner)) &&
        !ro_vec_equal(ro_point_size(s->problem->manifold), s->best->values, s->now.point->values)) {
        ro_point_copy(s->best, s->now.point);
        r->cost = s->best_result.cost;
        r->gradient_norm = s->best_result.gradient_norm;
        r->error = s->best_result.error;
    }
    if (is_success(r->stop))
        status = RO_OK;
    else if (r->stop != RO_STOP_CANCELLED && r->stop != RO_STOP_FAILED)
        status = explain_stop(s);
    close_trace(s);
    snprintf(s->message, sizeof s->message, "%s", status == RO_OK ? "" : ro_last_error());
    return s->status = status;
}

static ro_status allocate(ro_solver *s)
{
    ro_solver_lend(s);
    s->now = ro_solver_new_iterate(s);
    s->units = ro_units_allocate(s);
    s->examiner = s->problem->traits || s->method->measure ? NULL : ro_examiner_allocate(s);
    s->best = ro_store_point(&s->store);
    s->method->allocate(s, s->state);
    return s->store.failed ? ro_no_memory() : RO_OK;
}

static ro_status prepare(ro_solver *s, const double *x)
{
    RO_NEED(x);
    RO_TRY(ro_method_check(s->method, s->problem, s->state));
    if (s->settings.gradient_tol > 0 && s->method->kind == RO_SOLVER_DERIVATIVE_FREE)
        return ro_fail(RO_BAD_OPTION, "%s has no gradient for gradient_tol", s->method->name);
    RO_TRY(allocate(s));
    RO_TRY(ro_boundary_prepare(s));
    RO_TRY(ro_problem_reserve_threads(s->problem, s->w));
    return ro_blame("the start", ro_point_set(s->now.point, x, s->w));
}

/* In a cluster, the first rank writes it. */
static ro_status open_trace(ro_solver *s)
{
    const ro_cluster *c = s->problem->shard.cluster;
    const bool wanted = s->settings.trace[0] && (!c || c->rank == 0);
    return ro_cluster_agree(c, wanted ? ro_trace_open(&s->trace, s->settings.trace, s->method->name)
                                      : RO_OK);
}

static ro_status begin(ro_solver *s, const double *x)
{
    const ro_problem *p = s->problem;
    RO_TRY(ro_cluster_compare(p->shard.cluster, "the start", ro_point_size(p->manifold), x,
                              prepare(s, x)));
    ro_units_begin(s);
    ro_status status = ro_solver_evaluate(s, &s->now);
    if (status == RO_UNDEFINED && ro_boundary_make_room(s))
        status = ro_solver_evaluate(s, &s->now);
    if (status == RO_NOT_CONVERGED && s->result.stop != RO_STOP_NONE) { /* within a difference */
        ro_point_copy(s->now.point, s->best);
        s->result.cost = s->now.cost;
        s->started = true;
    }
    RO_TRY(ro_blame("at the start", status));
    RO_TRY(open_trace(s));
    s->started = true;
    s->best_result.cost = INFINITY;
    ro_progress_begin(s);
    RO_TRY(assess(s, false));
    return review(s);
}

/* A method that takes no derivatives gets none, even for its examination. */
static void copy_problem(ro_solver *s)
{
    s->copy = *s->original;
    s->copy.manifold = s->store.manifold;
    if (s->method->kind == RO_SOLVER_DERIVATIVE_FREE && !s->copy.traits) {
        s->copy.flags |= RO_COST_ONLY;
        s->copy.hessian = NULL;
        s->copy.residuals.adjoint = NULL;
        s->copy.residuals.derivative = NULL;
    }
}

ro_status ro_solver_reserve(ro_solver *s)
{
    copy_problem(s);
    memcpy(s->state, s->next_state, s->method->state_size);
    RO_TRY(allocate(s));
    const size_t size = s->store.blocks.used;
    ro_store_empty(&s->store);
    return ro_arena_init(&s->store.blocks, size) ? RO_OK : ro_no_memory();
}

ro_status ro_solver_set(ro_solver *s, const double *x)
{
    RO_NEED(s);
    copy_problem(s);
    ro_store earlier = s->store; /* x may be the solver's own point */
    s->store = (ro_store){.manifold = earlier.manifold,
                          .blocks = {.base = earlier.blocks.base, .size = earlier.blocks.size}};
    close_trace(s);
    s->started = false;
    s->settings = s->next_settings;
    memcpy(s->state, s->next_state, s->method->state_size);
    s->default_iterations = DEFAULT_ITERATIONS;
    s->progress = (ro_progress){0};
    s->radius = INFINITY;
    s->infeasibility = 0;
    s->doubt = NULL;
    s->restart_due = false;
    ro_result_clear(&s->result);
    s->result.stop = RO_STOP_NONE;
    s->w->threads = s->settings.threads;
    ro_workspace_seed(s->w, ~s->settings.seed); /* not the stream that drew the start */

    RO_THREAD_LIMIT(s->settings.threads);
    resume_clock(s);
    const ro_status status = conclude(s, begin(s, x));
    ro_store_empty(&earlier);
    return status;
}

static ro_status advance(ro_solver *s)
{
    if (s->result.iterations == 0 && s->method->start)
        RO_TRY(s->method->start(s, s->state));
    else if (s->result.iterations > 0 && s->restart_due && s->method->restart)
        RO_TRY(s->method->restart(s, s->state));
    s->restart_due = false;
    const ro_status status = s->progress.claimed ? RO_OK : s->method->step(s, s->state);
    if (status == RO_NOT_CONVERGED && s->result.stop == RO_STOP_ROUNDING && s->boundary)
        return settle(s, RO_OK); /* the method's own claim, which the closure may refute */
    const bool stalled = (status == RO_NOT_CONVERGED && s->result.stop == RO_STOP_STALLED) ||
                         ro_boundary_blocks(s, status);
    if (!stalled)
        RO_TRY(status);
    s->result.stop = RO_STOP_NONE;
    s->result.iterations += !stalled;
    RO_TRY(assess(s, stalled));
    if (stalled && s->result.stop != RO_STOP_NONE)
        return RO_OK;
    s->result.iterations += stalled; /* the examination's step */
    return review(s);
}

ro_status ro_solver_iterate(ro_solver *s)
{
    RO_NEED(s);
    if (!s->started && s->status == RO_OK)
        return ro_fail(RO_BAD_ARGUMENT, "the solver has no start: call ro_solver_set first");
    if (s->result.stop != RO_STOP_NONE)
        return s->status == RO_OK ? RO_OK : ro_fail(s->status, "%s", s->message);
    if (s->copy.revision != s->original->revision) /* it is another problem now */
        return ro_solver_set(s, s->now.point->values);
    RO_THREAD_LIMIT(s->settings.threads);
    resume_clock(s);
    return conclude(s, advance(s));
}

ro_status ro_solver_run(ro_solver *s)
{
    RO_NEED(s);
    RO_THREAD_LIMIT(s->settings.threads);
    do
        RO_TRY(ro_solver_iterate(s));
    while (s->result.stop == RO_STOP_NONE);
    return RO_OK;
}
