#include "solvers/driver/boundary.h"

#include "geometry/leaves.h"

#include <float.h>

enum {
    FIRST_SOUNDING = 6,  /* iterations; each later one comes after twice as many */
    LEAST_PASSES = 2000, /* that a visit may take; or else twice those so far */
    DOUBT_PASSES = 100   /* the same, to refute a claim: a matrix in raw units only looks shallow */
};
/* Depths under which a stop is doubted; and a rank is lost. */
static const double shallow = 1e-4, very_shallow = 1e-6;
/* A crawl to the boundary halves the depth between two soundings; a minimum inside lets it settle.
 */
static const double still_falling = 0.7, within_sight = 1e-2;

static bool claims_minimum(ro_stop stop)
{
    return stop == RO_STOP_TOLERANCE || stop == RO_STOP_ROUNDING;
}

static bool can_visit(const ro_solver *s)
{
    const ro_problem *p = s->problem;
    return !p->traits && !(p->flags & RO_RIEMANNIAN) && p->l1 == 0 && !p->constraints.count &&
           !p->has_fixed && s->now.grad && !ro_method_searches(s->method);
}

/* The visit has what is left of the limits, less an evaluation on its return. */
static void limit(const ro_solver *s, ro_settings *visit)
{
    const ro_result *r = &s->result;
    *visit = s->settings;
    visit->trace[0] = '\0';
    visit->max_iterations = 0;
    visit->gradient_tol = 0;
    const double least = claims_minimum(r->stop) ? DOUBT_PASSES : LEAST_PASSES;
    visit->max_passes = fmin(visit->max_passes - r->passes - 1, fmax(least, 2 * r->passes));
    visit->max_seconds -= ro_solver_seconds(s);
    if (visit->max_evaluations)
        visit->max_evaluations -= r->evaluations + 1;
}

/* Its first and last evaluations, and one to come back. */
static bool has_room(const ro_solver *s)
{
    const ro_settings *limits = &s->settings;
    return s->result.passes + 3 <= limits->max_passes &&
           (!limits->max_evaluations || s->result.evaluations + 3 <= limits->max_evaluations);
}

static ro_status move_to(ro_solver *s, const double *x)
{
    RO_TRY(ro_point_set(s->probe.point, x, s->w));
    RO_TRY(ro_solver_evaluate(s, &s->probe));
    ro_solver_move_to(s, &s->probe);
    ro_progress_forget(s);
    s->restart_due = true;
    return RO_OK;
}

/* A claim stands unless the visit went lower. The closure's points keep a margin from the boundary,
 * for which its minimum may be a little higher than the point where the method stalled. */
static ro_status come_back(ro_solver *s, const ro_solver *visitor)
{
    ro_result *r = &s->result;
    const ro_result *found = &visitor->result;
    const double noise = ro_solver_cost_noise(s), change = found->cost - s->now.cost;
    const double margin =
        fmax(noise, visitor->progress.tol * (s->progress.first_cost - s->now.cost));
    const bool solved =
        (claims_minimum(found->stop) && change <= margin) || found->stop == RO_STOP_TARGET;
    const bool ends = solved && (s->settings.gradient_tol == 0 || r->stop != RO_STOP_NONE);
    if (!(change < -noise) && (claims_minimum(r->stop) || !ends))
        return RO_OK;
    if (ends || s->method->restart) {
        r->stop = RO_STOP_NONE;
        RO_TRY(move_to(s, ro_solver_point(visitor)));
    } else if (r->stop != RO_STOP_NONE) {
        r->stop = RO_STOP_STALLED;
    }
    r->stop = ends ? found->stop : r->stop;
    r->error = found->error;
    s->doubt = ends ? NULL : "the minimum seems to lie on the boundary of the manifold";
    return RO_OK;
}

/* y = the start, which each leaf of a closure may move to where it serves best. */
static ro_status enter(const ro_manifold *closure, const double *x, double *y, ro_workspace *w)
{
    size_t count;
    const ro_run *runs = ro_leaf_runs(closure, &count);
    ro_vec_copy(ro_point_size(closure), x, y);
    for (const ro_run *r = runs; r < runs + count; r++)
        for (size_t i = 0; r->manifold->ops.project_point && i < r->count; i++) {
            RO_ARENA_FRAME(&w->arena);
            const size_t at = ro_run_at(r, i).point;
            RO_TRY(r->manifold->ops.project_point(r->manifold, x + at, y + at, w));
        }
    return RO_OK;
}

static ro_status begin_visit(ro_solver *s, ro_solver *visitor)
{
    double *start = s->probe.point->values;
    const ro_status status =
        enter(visitor->problem->manifold, s->now.point->values, start, visitor->w);
    limit(s, &visitor->next_settings);
    RO_TRY(ro_cluster_agree(s->problem->shard.cluster, status));
    return ro_solver_set(visitor, start);
}

static ro_status solve_on(ro_solver *s, const ro_manifold *closure)
{
    ro_problem p = *s->problem;
    p.manifold = closure;
    p.preconditioner = NULL;
    p.normal = NULL;
    ro_solver *visitor;
    RO_TRY(ro_solver_create(&visitor, &p, "trust-regions", NULL));
    ro_status status = begin_visit(s, visitor);
    if (status == RO_OK)
        status = ro_solver_run(visitor);
    s->result.passes += visitor->result.passes;
    s->result.evaluations += visitor->result.evaluations;
    if (status == RO_OK || status == RO_NOT_CONVERGED)
        status = come_back(s, visitor);
    ro_solver_destroy(visitor);
    return status == RO_UNDEFINED || status == RO_NOT_ON_MANIFOLD ? RO_OK : status;
}

static ro_status visit(ro_solver *s)
{
    ro_stand_in closure;
    ro_status status = ro_stand_in_create(&closure, s->problem->manifold, RO_CLOSURE);
    status = ro_cluster_agree(s->problem->shard.cluster, status);
    if (status == RO_OK && closure.count)
        status = solve_on(s, ro_stand_in_last(&closure));
    ro_stand_in_free(&closure);
    return status;
}

/* A cost that falls for ever, as 1 / x does, seems to stop where its gradient underflows. */
static void doubt_infinity(ro_solver *s)
{
    const double far = sqrt(sqrt(DBL_MAX));
    if (!claims_minimum(s->result.stop) ||
        !(fabs(s->now.cost) < fabs(s->progress.first_cost) / far) ||
        !(ro_vec_norm(ro_point_size(s->problem->manifold), s->now.point->values) > far))
        return;
    s->result.stop = RO_STOP_STALLED;
    s->doubt = "the gradient underflows: has the cost a minimum?";
}

static void report_rank(ro_solver *s)
{
    if (!(ro_point_depth(s->now.point, s->w).of_rank < very_shallow))
        return;
    s->doubt = "the point has a lower rank than the manifold: ask for that rank";
    if (claims_minimum(s->result.stop))
        s->result.stop = RO_STOP_LOWER_RANK;
}

static bool is_near_boundary(ro_solver *s, bool stopped)
{
    ro_progress *p = &s->progress;
    const ro_depth both = ro_point_depth(s->now.point, s->w);
    const double depth = fmin(both.of_set, both.of_rank), earlier = p->depth;
    const bool first = p->sounded_at == 0;
    p->sounded_at = s->result.iterations;
    p->depth = depth;
    if (stopped)
        return depth < shallow;
    /* A depth that has settled may be that of a matrix in raw units, unless it is next to nothing.
     */
    return !first &&
           depth < fmax(very_shallow * very_shallow, fmin(still_falling * earlier, within_sight));
}

bool ro_boundary_blocks(const ro_solver *s, ro_status status)
{
    return status == RO_UNDEFINED && !s->method->rule && can_visit(s) &&
           s->problem->manifold->stand_ins;
}

/* A point may also be on its way to 0 as a whole, which its depth does not show. */
ro_status ro_boundary_review(ro_solver *s)
{
    const ro_result *r = &s->result;
    const bool stalled = r->stop == RO_STOP_STALLED, stopped = stalled || claims_minimum(r->stop);
    const bool slow = r->stop == RO_STOP_NONE && !s->method->rule &&
                      r->iterations >= FIRST_SOUNDING + 2 * s->progress.sounded_at;
    if (!s->problem->manifold->stand_ins || s->problem->traits)
        return RO_OK;
    if ((stopped || slow) && (is_near_boundary(s, stopped) || stalled) && can_visit(s) &&
        has_room(s))
        RO_TRY(visit(s));
    doubt_infinity(s);
    if (r->stop != RO_STOP_NONE)
        report_rank(s);
    return RO_OK;
}
