#include "compare/runs.h"

#include "cli/interrupt.h"
#include "cli/memory.h"
#include "compare/ranks.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* For the progress bar only, where no `tol` is set: the usual fall of the error in a solve. */
static const double USUAL_FALL = 1e-8;
enum { REFERENCE_PATIENCE = 10 };

typedef struct {
    run *run;
    double first_error, least_error, goal;
} watcher;

static void record(run *r, const ro_result *now)
{
    if (r->rows == r->capacity) {
        void *trace = r->trace;
        if (resize_block(&trace, 2 * r->rows + 64, sizeof *r->trace) != RO_OK)
            return; /* the curve ends early, and the solve goes on */
        r->trace = trace;
        r->capacity = 2 * r->rows + 64;
    }
    r->trace[r->rows++] =
        (trace_row){now->passes, now->seconds, now->cost, now->gradient_norm, now->evaluations};
}

static int watch(const ro_result *now, const double *x, void *data)
{
    (void)x;
    watcher *w = data;
    record(w->run, now);
    if (!(w->first_error > 0 && isfinite(w->first_error)))
        w->first_error = w->least_error = now->error;
    w->least_error = fmin(w->least_error, now->error);
    const double fall = w->goal > 0 ? w->goal / w->first_error : USUAL_FALL;
    progress_update(log(w->least_error / w->first_error) / log(fall), "%.0f passes, error %.1e",
                    now->passes, now->error);
    return interrupted();
}

static bool has_point(const run *r)
{
    return r->status == RO_OK || r->status == RO_NOT_CONVERGED || r->status == RO_CANCELLED;
}

static void run_solver(ro_solver *solver, const planned_solver *planned, const double *start,
                       run *r)
{
    watcher w = {.run = r, .goal = planned->tolerance};
    ro_solver_set_monitor(solver, watch, &w);
    progress_begin(planned->name);
    r->status = ro_solver_set(solver, start);
    if (r->status == RO_OK)
        r->status = ro_solver_run(solver);
    snprintf(r->reason, sizeof r->reason, "%s", r->status == RO_OK ? "" : ro_last_error());
    progress_erase();
    ro_solver_set_monitor(solver, NULL, NULL);
    r->result = *ro_solver_result(solver);
    const char *method = ro_solver_name(solver);
    snprintf(r->label, sizeof r->label, strcmp(method, planned->name) ? "%s (%s)" : "%s",
             planned->name, method);
}

/* Near the optimum the costs agree to rounding, and only the gradients tell the points apart. */
static bool is_better(const ro_result *a, const ro_result *b)
{
    if (fabs(a->cost - b->cost) <= 1e3 * DBL_EPSILON * fabs(b->cost))
        return a->gradient_norm < b->gradient_norm;
    return a->cost < b->cost;
}

static ro_status run_all(const plan *p, const ro_problem *problem, const double *start,
                         run_set *set)
{
    const run *best = NULL;
    for (size_t i = 0; i < p->count && !(best && set->cut_short); i++) {
        const planned_solver *planned = &p->solvers[i];
        ro_solver *solver;
        TRY(blame(planned->name,
                  ro_solver_create(&solver, problem, planned->name, planned->options)));
        run *r = &set->runs[set->count++];
        run_solver(solver, planned, start, r);
        if (!has_point(r) && p->count > 1)
            note("%s failed: %s", r->label, ro_last_error());
        if (has_point(r) && (!best || is_better(&r->result, &best->result))) {
            best = r;
            memcpy(set->best, ro_solver_point(solver),
                   ro_point_size(ro_problem_manifold(problem)) * sizeof *set->best);
        }
        ro_solver_destroy(solver);
        set->cut_short = r->status == RO_CANCELLED || (interrupted() && i + 1 < p->count);
        TRY(ranks_any(&set->cut_short));
    }
    if (!best)
        return blame(set->runs[set->count - 1].label, set->runs[set->count - 1].status);
    set->least_cost = best->result.cost;
    return RO_OK;
}

typedef struct {
    double *least_cost;
    size_t idle; /* iterations since the cost last fell by more than rounding */
} reference;

/* Only the cost is wanted, and it settles long before the gradient does. */
static int watch_reference(const ro_result *now, const double *x, void *data)
{
    (void)x;
    reference *r = data;
    r->idle = *r->least_cost - now->cost > 4 * DBL_EPSILON * fabs(now->cost) ? 0 : r->idle + 1;
    *r->least_cost = fmin(*r->least_cost, now->cost);
    progress_update(0, "%.0f passes", now->passes);
    return r->idle >= REFERENCE_PATIENCE || interrupted();
}

static ro_status find_least_cost(const ro_problem *problem, run_set *set)
{
    ro_solver *solver;
    TRY(ro_solver_create(&solver, problem, "auto", "tol=0"));
    reference r = {.least_cost = &set->least_cost};
    ro_solver_set_monitor(solver, watch_reference, &r);
    progress_begin("reference");
    const bool converged =
        ro_solver_set(solver, set->best) == RO_OK && ro_solver_run(solver) == RO_OK;
    progress_erase();
    ro_solver_destroy(solver);
    if (!converged && r.idle < REFERENCE_PATIENCE)
        note("the gaps are measured from the least cost seen, which may not be the optimum");
    set->has_gaps = true;
    return RO_OK;
}

ro_status run_plan(const plan *p, const ro_problem *problem, double began, bool want_gaps,
                   run_set *set)
{
    *set = (run_set){0};
    const size_t size = ro_point_size(ro_problem_manifold(problem));
    TRY(resize_numbers(&set->best, size_product(2, size)));
    double *start = set->best + size;
    if (p->random_start)
        note("the start is random, to show the convergence; --set start=estimate is quicker");
    TRY(ranks_meet());
    if (p->start)
        memcpy(start, p->start, size * sizeof *start);
    else
        TRY(ro_problem_start(problem, p->seed, start));
    double cost; /* The first evaluation wakes threads and fills caches, at no solver's expense. */
    if (p->count > 1)
        TRY(ro_problem_evaluate(problem, start, &cost, NULL));
    set->setup_seconds = clock_seconds() - began;
    catch_interrupts();
    TRY(run_all(p, problem, start, set));
    return want_gaps || p->count > 1 ? find_least_cost(problem, set) : RO_OK;
}

void runs_free(run_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        free(set->runs[i].trace);
    free(set->best);
}

ro_status runs_verdict(const run_set *set)
{
    if (set->cut_short)
        return FAIL(RO_CANCELLED, "interrupted; the result is the best point so far");
    for (size_t i = 0; i < set->count; i++)
        if (set->runs[i].status == RO_OK)
            return RO_OK;
    return FAIL(RO_NOT_CONVERGED, "the result is only the best point found: %s",
                set->runs[0].reason);
}

double runs_gap(const run_set *set, double cost)
{
    /* An exact fit has a least cost of 0 or of noise, and is measured against the first cost. */
    const double first = set->runs[0].rows ? set->runs[0].trace[0].cost : cost;
    const double least = fabs(set->least_cost), fall = first - set->least_cost;
    const double scale = least > 1e3 * DBL_EPSILON * fall ? least : fall;
    return cost > set->least_cost && scale > 0 ? (cost - set->least_cost) / scale : 0;
}

void print_runs(const run_set *set)
{
    printf("# %-20s %17s %9s %10s %8s %9s %s stopped by\n", "solver", "cost", "gradient",
           "iterations", "passes", "seconds", set->has_gaps ? "      gap " : "");
    printf("# %-68s %9.4f\n", "(set-up and start)", set->setup_seconds);
    for (const run *r = set->runs; r < set->runs + set->count; r++) {
        printf("# %-20s %17.11g %9.2e %10zu %8.1f %9.4f ", r->label, r->result.cost,
               r->result.gradient_norm, r->result.iterations, r->result.passes, r->result.seconds);
        if (set->has_gaps)
            printf("%9.2e ", runs_gap(set, r->result.cost));
        printf(" %s\n", ro_stop_name(r->result.stop));
    }
}
