/* When to stop. The error of a user's problem is the Newton step, with each unknown in its own
 * unit. A cheap estimate says when that may be within the tolerance, and an examination decides. A
 * ready-made problem has a measure of its own. */
#include "solvers/driver/audit.h"
#include "solvers/driver/examine.h"

#include <float.h>

enum {
    MANY_UNKNOWNS = 1000, /* whose units are renewed only as the gradient changes */
    FIRST_SURVEY = 30,    /* passes before so many are surveyed */
    SURVEY_SPACING = 8,   /* times its own passes, between surveys of a well-scaled problem */
    MOST_FUTILE = 3,      /* examinations in a row that neither end the solve nor help it */
    MOST_SECOND_LOOKS = 6,
    LONG_SOLVE = 200, /* passes, after which an examination is an iteration of its own */
    PATIENCE = 20     /* iterations without a record, and a quarter of all so far */
};
static const double standards[] = {[RO_TIGHT] = 1e-8, [RO_LOOSE] = 1e-4, [RO_ROUNDING] = 1e-6};
static const double search_tol = 1e-7; /* a little above the root of the rounding unit */
/* The factor by which the gradient or the point shrinks before it is looked at again. */
static const double much = 1e3;

static const double stale = 100; /* the same, for the curvature */
/* The relative error of a long sum, and of a ready-made problem's fast paths. */
static const double sum_error = 1e3 * DBL_EPSILON, fast_path_error = 1e6 * DBL_EPSILON;
/* So many deviations bound the noise of a cost, and that of a gradient's norm. */
static const double cost_deviations = 8, gradient_deviations = 4;
/* A change by this factor is clear of the estimates' own errors. Near the floor, a gradient sets a
 * record only under this share of the last. */
static const double clearly = 4, record_share = 0.9;
/* Rounding or noise excuses no larger error than this. */
static const double most_blur = 0.05;
/* An answer at the origin is measured against the start's size over this. */
static const double origin_ratio = 100;

static double standard(ro_solver *s, ro_standard which)
{
    const ro_problem *p = s->problem;
    if (s->method->measure && which == RO_TIGHT)
        return s->method->tolerance;
    if (ro_method_searches(s->method))
        return which == RO_ROUNDING ? standards[which] : search_tol;
    return p->traits ? p->traits->tolerance(p->data, &s->now, which, s->w) : standards[which];
}

/* A long sum loses some digits, and the fast paths of the ready-made problems some more. */
double ro_solver_cost_noise(ro_solver *s)
{
    const ro_progress *p = &s->progress;
    const ro_units *u = &s->units;
    const double hidden = fmin(fabs(p->first_cost), u->size * u->size);
    const double terms = fmax(fmax(fabs(s->now.cost), hidden), s->problem->cost_scale);
    if (s->problem->traits)
        return fast_path_error * terms;
    /* Squares do not cancel: residuals that are off by e change the cost by |r| e. */
    if (s->problem->residuals.count && !s->method->amend) {
        const double e = cost_deviations * DBL_EPSILON * hypot(u->size, u->range);
        return fmax(sum_error * s->now.cost + e * (u->level + e), cost_deviations * p->cost_noise);
    }
    return fmax(sum_error * terms, cost_deviations * ro_units_cost_error(s));
}

double ro_solver_change(ro_solver *s, const ro_iterate *to, double slope_here, double slope_there)
{
    const double change = to->cost - s->now.cost, noise = ro_solver_cost_noise(s);
    const double trapezoid = (slope_here + slope_there) / 2;
    const double promise = fmax(fabs(slope_here), fabs(slope_there)),
                 miss = fabs(change - trapezoid);
    const bool hidden = fabs(change) <= noise && fabs(trapezoid) <= 2 * noise;
    /* Over a short step the two agree, unless there is more noise than was thought. */
    const bool belied = miss > promise / 2 && promise < s->units.range * s->units.range / much &&
                        (!hidden || (!s->progress.noisy && miss > sum_error * fabs(s->now.cost)));
    /* A slope that stands still has fewer digits than the point. */
    const bool still = hidden && fabs(slope_there - slope_here) < fabs(slope_here) / much;
    s->progress.surprises += belied || still;
    return hidden ? trapezoid : change;
}

ro_status ro_solver_slopes_to(ro_solver *s, const ro_iterate *to, double *scratch, double *here,
                              double *there)
{
    RO_TRY(ro_point_difference(s->now.point, to->point, scratch, s->w));
    *here = ro_solver_inner(s, s->now.grad, scratch);
    RO_TRY(ro_point_difference(to->point, s->now.point, scratch, s->w));
    *there = -ro_point_inner(to->point, to->grad, scratch, s->w);
    return RO_OK;
}

ro_status ro_solver_change_to(ro_solver *s, const ro_iterate *to, double *scratch, double *change)
{
    double here, there;
    *change = to->cost - s->now.cost;
    if (fabs(*change) > ro_solver_cost_noise(s))
        return RO_OK;
    RO_TRY(ro_solver_slopes_to(s, to, scratch, &here, &there));
    *change = ro_solver_change(s, to, here, there);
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

bool ro_progress_fell(ro_solver *s)
{
    return s->now.cost < s->progress.examined_cost - ro_solver_cost_noise(s);
}

bool ro_progress_runs_away(const ro_solver *s)
{
    const ro_progress *p = &s->progress;
    const double far = 1 / sqrt(DBL_EPSILON);
    return s->now.cost < p->first_cost - far * fabs(p->first_cost) &&
           ro_point_scale(s->now.point, s->w) > far * p->least_scale &&
           (s->now.grad_norm > p->first_grad_norm / much || s->now.grad_norm == 0);
}

void ro_progress_forget(ro_solver *s)
{
    s->progress.least_cost = s->progress.measured_at = s->progress.updated_at = INFINITY;
    s->progress.futile = 0;
}

void ro_progress_begin(ro_solver *s)
{
    const ro_problem_traits *traits = s->problem->traits;
    s->progress = (ro_progress){.curvature = traits && traits->nearly_quadratic ? 1 : 0,
                                .first_cost = s->now.cost,
                                .starting_cost = s->now.cost,
                                .first_grad_norm = s->now.grad_norm,
                                .least_scale = ro_solver_point_size(s) / origin_ratio,
                                .least_grad_norm = INFINITY,
                                .surveyed_at = -INFINITY,
                                .amplification = 1,
                                .examined_error = INFINITY,
                                .examined_cost = s->now.cost};
    s->units.typical = sqrt(s->progress.curvature);
    ro_progress_forget(s);
}

/* ---- The estimate. */

static bool is_examined(const ro_solver *s)
{
    return s->examiner && ro_manifold_dimension(s->problem->manifold) > 0;
}

/* Does the method descend on the whole of a smooth cost, as the examination does? */
static bool is_plain(const ro_solver *s)
{
    return s->method->kind == RO_SOLVER_EXACT && !s->method->rule && !s->method->amend;
}

/* The examination's Newton step gains two digits, whether they are needed or not. A
 * well-conditioned solve, as a short one is, may leave them to it. */
static double lead(const ro_solver *s)
{
    const double two_digits = 100;
    return is_examined(s) && is_plain(s) && s->method->restart && isnan(s->settings.tol) &&
                   s->result.passes <= LONG_SOLVE && isinf(s->progress.examined_error)
               ? two_digits
               : 1;
}

/* Runs `work` with a gradient at s->now, by differences if the method keeps none. */
static ro_status with_gradient(ro_solver *s, ro_status (*work)(ro_solver *s))
{
    if (s->now.grad)
        return work(s);
    s->now.grad = s->examiner->gradient;
    ro_status status = ro_solver_reevaluate(s);
    if (status == RO_OK)
        status = work(s);
    s->now.grad = NULL;
    s->now.grad_norm = NAN;
    return status == RO_UNDEFINED ? RO_OK : status;
}

/* Surveys come further and further apart, so they take a small share of the passes. */
static bool survey_is_due(const ro_solver *s)
{
    const ro_progress *p = &s->progress;
    const double passes = s->result.passes, since = passes - p->surveyed_at;
    if (s->units.followed)
        return false;
    if (isinf(since))
        return s->units.unknowns.count < MANY_UNKNOWNS || passes >= FIRST_SURVEY;
    if (s->units.scaled)
        return since >= fmax(2 * p->survey_passes, p->surveyed_at / 2);
    return since >= FIRST_SURVEY + SURVEY_SPACING * p->survey_passes + 2 * p->surveyed_at;
}

static ro_status survey(ro_solver *s)
{
    if (isinf(s->progress.measured_at))
        RO_TRY(ro_survey_curvature(s));
    return ro_survey(s, false);
}

static ro_status try_origin(ro_solver *s)
{
    return ro_examine_origin(s, &(ro_finding){0});
}

static ro_status renew_units(ro_solver *s)
{
    ro_progress *p = &s->progress;
    const ro_units *u = &s->units;
    ro_units_update(s);
    const bool outgrown = ro_vec_norm(u->unknowns.count, u->sizes) > stale * p->measured_size;
    if (survey_is_due(s) || (outgrown && u->scaled && !u->followed))
        RO_TRY(with_gradient(s, survey));
    else if (isinf(p->measured_at) ||
             (!u->scaled && (outgrown || s->now.grad_norm < p->measured_at / stale)))
        RO_TRY(with_gradient(s, ro_survey_curvature));
    const double size =
        ro_vec_norm(u->unknowns.count - u->unknowns.curved, u->sizes + u->unknowns.curved);
    p->flat_size = fmax(p->flat_size, size);
    if (size > 0 && size < p->flat_size / much) {
        p->flat_size = size;
        RO_TRY(with_gradient(s, try_origin));
    }
    return RO_OK;
}

/* The error of the step -g_i / d_i, or of a search's longest steps. */
static double plain_error(ro_solver *s)
{
    ro_units *u = &s->units;
    double *lengths = u->numbers;
    if (ro_method_searches(s->method)) {
        ro_solver_shapes(s, lengths);
        ro_vec_scale(u->unknowns.count, s->radius, lengths, lengths);
        /* A cost or a point about to overflow has an edge, not a minimum. */
        const double size = ro_vec_norm(u->unknowns.count, u->sizes);
        if (s->now.cost < -DBL_MAX / 2 || size * size > DBL_MAX * DBL_EPSILON)
            return INFINITY;
    } else if (s->now.grad_norm == 0) {
        return 0;
    } else {
        ro_unknowns_lengths(s->now.point, s->now.grad, lengths, s->w);
        if (u->scaled)
            ro_vec_combine(RO_TIMES, u->unknowns.count, lengths, u->compliances, lengths);
        else
            ro_vec_scale(u->unknowns.count, 1 / u->typical / u->typical, lengths, lengths);
    }
    return ro_units_largest(s, ro_units_gauge(s), lengths);
}

static ro_status estimate_error(ro_solver *s, double *error)
{
    const ro_problem *problem = s->problem;
    ro_progress *p = &s->progress;
    const double norm = s->now.grad_norm;
    const bool search = ro_method_searches(s->method);
    if (s->method->measure)
        return s->method->measure(s, s->state);
    *error = 0;
    if (ro_manifold_dimension(problem->manifold) == 0)
        return RO_OK;
    if (problem->traits) {
        s->units.size = s->units.typical * ro_solver_length_scale(s);
        if (norm != 0)
            *error = search ? s->radius / ro_solver_length_scale(s)
                            : problem->traits->error(problem->data, &s->now, s->w);
        return RO_OK;
    }
    *error = p->plain_error * (norm / p->updated_at);
    if (s->units.unknowns.count < MANY_UNKNOWNS || search || survey_is_due(s) ||
        !(norm > p->updated_at / sqrt(much) && *error * p->amplification > p->tol * lead(s))) {
        RO_TRY(renew_units(s));
        *error = p->plain_error = plain_error(s);
        p->updated_at = s->now.grad_norm;
    }
    if (s->method->error)
        *error = s->method->error(s, s->state);
    *error *= p->amplification;
    return RO_OK;
}

/* ---- The verdict. */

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
    if (norm < (near_floor ? record_share : 1) * p->least_grad_norm || isinf(p->least_grad_norm)) {
        p->least_grad_norm = norm;
        p->last_progress = iterations;
    }
    return iterations - p->last_progress > PATIENCE + iterations / 4 &&
           (!s->method->rule || near_floor);
}

/* Is the gradient no more than its own noise, as far as that has been measured? */
static bool drowns(const ro_solver *s)
{
    const ro_progress *p = &s->progress;
    return p->noisy && s->now.grad &&
           s->units.gradient <= gradient_deviations * ro_units_gradient_error(s);
}

/* A float's noise falls with the cost. */
static bool noise_is_outdated(const ro_solver *s)
{
    const ro_progress *p = &s->progress;
    return p->noisy && p->listened_cost > much * fmax(fabs(s->now.cost), much * p->cost_noise);
}

bool ro_progress_suspects_noise(const ro_solver *s)
{
    const ro_progress *p = &s->progress;
    if (!is_examined(s) || !s->now.grad || ro_method_searches(s->method))
        return false;
    const double wait = p->listened_at > 0 ? fmax(FIRST_SURVEY, p->listened_at / 4) : 0;
    return p->surprises >= RO_MOST_SURPRISES && s->result.passes > p->listened_at + wait;
}

static ro_status listen(ro_solver *s)
{
    ro_progress *p = &s->progress;
    bool found;
    p->listened_at = s->result.passes;
    RO_TRY(ro_survey_noise(s, &found));
    p->listened_cost = fabs(s->now.cost);
    p->surprises = 0;
    p->noisy = p->noisy || found;
    s->restart_due = s->restart_due || found;
    if (found)
        p->futile = 0;
    if (!found || !ro_problem_is_differenced(s->problem))
        return found ? ro_survey_curvature(s) : RO_OK;
    RO_TRY(ro_solver_reevaluate(s));
    return ro_survey_by_costs(s, &(bool){0});
}

/* A tolerance that the user set is a promise, which rounding does not excuse. */
static ro_stop at_rounding(const ro_solver *s)
{
    return s->settings.tol > 0 || s->settings.gradient_tol > 0 ? RO_STOP_STALLED : RO_STOP_ROUNDING;
}

static void judge_search(ro_solver *s, const ro_finding *f)
{
    ro_result *r = &s->result;
    if (f->moved)
        s->radius = r->error = INFINITY;
    else if (f->lower || f->endless)
        r->error = f->error;
    r->stop = f->moved                                                ? RO_STOP_NONE
              : r->error <= s->progress.tol                           ? RO_STOP_TOLERANCE
              : r->error <= standard(s, RO_ROUNDING) || f->unresolved ? at_rounding(s)
                                                                      : RO_STOP_STALLED;
}

/* After a claim, or after a stall if result.stop says so. */
static ro_status examine(ro_solver *s, ro_finding *found)
{
    ro_progress *p = &s->progress;
    ro_result *r = &s->result;
    const bool stalled = r->stop == RO_STOP_STALLED, was_scaled = s->units.scaled;
    const double estimate = r->error / p->amplification;
    ro_finding f;
    if ((ro_problem_is_differenced(s->problem) || noise_is_outdated(s)) &&
        !ro_method_searches(s->method))
        RO_TRY(listen(s));
    RO_TRY(ro_examine(s, estimate, &f));
    *found = f;
    if (ro_method_searches(s->method)) {
        judge_search(s, &f);
        return RO_OK;
    }
    r->error = f.error;
    r->stop = f.error <= p->tol ? RO_STOP_TOLERANCE : RO_STOP_NONE;
    if (r->stop == RO_STOP_TOLERANCE)
        return RO_OK;

    /* The method goes on until the estimate, corrected by what was found, is met. */
    if (isfinite(f.error) && estimate > 0 && was_scaled == s->units.scaled)
        p->amplification =
            fmax(1, fmin(f.error, clearly * fmax(f.step, estimate * p->amplification)) / estimate);
    else if (f.moved && s->examiner->anchored) /* or examinations alone would walk the valley */
        p->amplification *= clearly;
    /* But no further than to its rounding, where only an examination can tell. */
    p->amplification = fmin(p->amplification, fmax(1, p->tol / (much * DBL_EPSILON)));
    const bool helped =
        (!f.endless && ro_progress_fell(s)) || f.error < p->examined_error / clearly;
    p->futile = helped ? 0 : p->futile + 1;
    p->examined_error = f.error;
    p->examined_cost = s->now.cost;
    const bool stuck = !f.moved && (stalled || estimate == 0) &&
                       !(helped && f.step <= p->tol && isfinite(f.error));
    if (f.unresolved && (stuck || p->futile > 0 || drowns(s)))
        r->stop = at_rounding(s);
    else if (stuck || p->futile >= MOST_FUTILE)
        r->stop = RO_STOP_STALLED;
    if (r->stop == RO_STOP_STALLED && !f.unresolved && p->listened_at == 0) {
        RO_TRY(listen(s));
        r->stop = p->noisy ? RO_STOP_NONE : r->stop;
    }
    p->last_progress = r->iterations;
    p->updated_at = INFINITY;
    return RO_OK;
}

static bool claims_minimum(const ro_solver *s)
{
    return s->result.stop == RO_STOP_TOLERANCE || s->result.stop == RO_STOP_ROUNDING;
}

static void refute(ro_solver *s, const char *cause)
{
    s->doubt = cause;
    s->result.error = INFINITY;
    s->result.stop = RO_STOP_STALLED;
}

/* Rounding is no excuse for a gross error where the solve has itself squandered the digits; and
 * differences need more of them than a stop at rounding does. */
static bool has_drifted_out(ro_solver *s)
{
    const double gross = 1e-2, squandered = 1e4 * DBL_EPSILON;
    const bool far_off = s->result.error > gross;
    return (far_off || ro_problem_is_differenced(s->problem)) &&
           ro_unknowns_coarseness(s->now.point, s->w) >
               (far_off ? squandered : standards[RO_ROUNDING]);
}

/* Where the estimate of noise has run wild, any step passes for level. */
static bool has_climbed(const ro_solver *s)
{
    const double start = fabs(s->progress.starting_cost);
    return start > 0 && !s->method->amend && s->now.cost > start / sqrt(DBL_EPSILON);
}

/* Before a verdict that rests on the estimates of rounding, or on differences. Both go by the way
 * that the solve has come, which a far start makes far too long: so it starts anew from here. */
static ro_status reconsider(ro_solver *s, const ro_finding *f)
{
    ro_progress *p = &s->progress;
    const bool differenced = ro_problem_is_differenced(s->problem);
    bool changed = false;
    if (!is_plain(s) || !s->method->restart || f->endless || p->second_looks >= MOST_SECOND_LOOKS ||
        (!differenced && s->result.stop != RO_STOP_ROUNDING))
        return RO_OK;
    bool trusted = p->recentred || p->first_cost <= much * much * fabs(s->now.cost) ||
                   fabs(s->now.cost) <= stale * p->cost_noise;
    if (!trusted && s->result.stop == RO_STOP_TOLERANCE && !s->problem->residuals.count)
        RO_TRY(ro_survey_truncation(s, &trusted));
    if (!trusted) {
        p->first_cost = s->now.cost;
        p->cost_noise = p->gradient_noise = 0;
        p->noisy = false;
        changed = p->recentred = s->restart_due = true;
        s->examiner->anchored = false;
        ro_units_update(s);
        RO_TRY(listen(s));
        RO_TRY(differenced ? ro_solver_reevaluate(s) : RO_OK);
    } else if (differenced) {
        RO_TRY(ro_survey_by_costs(s, &changed));
        if (!changed &&
            (f->ill_conditioned || s->examiner->anchored || s->problem->residuals.count))
            RO_TRY(ro_survey_linearity(s, &changed));
    }
    if (changed) {
        p->second_looks++;
        s->result.stop = RO_STOP_NONE;
        ro_progress_forget(s);
    }
    return RO_OK;
}

/* The examination trusts the gradient and the manifold. What the cost says against them may be
 * noise that has not shown before. */
static ro_status examine_and_audit(ro_solver *s)
{
    ro_progress *p = &s->progress;
    ro_result *r = &s->result;
    bool agrees = true, invariant = true;
    ro_finding found;
    RO_TRY(examine(s, &found));
    if (r->stop != RO_STOP_NONE && !ro_progress_runs_away(s))
        RO_TRY(reconsider(s, &found));
    if (r->stop == RO_STOP_NONE || ro_progress_runs_away(s))
        return RO_OK;
    if (r->stop == RO_STOP_ROUNDING && !ro_method_searches(s->method)) {
        r->error = fmin(r->error, fmax(found.blur, p->tol));
        if (!(found.blur <= most_blur)) {
            r->stop = RO_STOP_STALLED;
            s->doubt = p->noisy ? "noise or rounding in the cost hides its minimum"
                                : "the problem is too ill-conditioned for its minimum to be found";
        }
    }
    RO_TRY(ro_audit_step(s, &agrees));
    RO_TRY(ro_audit_basis(s, &invariant));
    if (!(agrees && invariant) && claims_minimum(s) && !p->noisy &&
        !ro_method_searches(s->method)) {
        RO_TRY(listen(s));
        if (p->noisy) {
            r->stop = RO_STOP_STALLED;
            return examine_and_audit(s);
        }
    }
    double bias = 0;
    if (!agrees)
        RO_TRY(ro_audit_slope(s, &bias));
    if (!invariant) {
        refute(s, "the cost changes when the columns are mixed, which on this manifold is the same "
                  "point: for a matrix itself, use stiefel, oblique or euclidean");
    } else if (bias > fmax(p->tol, standards[RO_ROUNDING])) {
        refute(s, "the cost falls faster than its gradient says: is the gradient right?");
    } else if (claims_minimum(s) && has_climbed(s)) {
        refute(s, "the cost has risen far above its start: has it a minimum?");
    } else if ((claims_minimum(s) || !s->doubt) && has_drifted_out(s)) {
        refute(s, "a factor has drifted so far out that the cost no longer feels it");
    } else if (bias > p->tol && claims_minimum(s)) {
        r->error = bias;
        r->stop = at_rounding(s);
    }
    return RO_OK;
}

/* Where the cost falls for ever, the gradient ends by underflow. */
static bool underflows(const ro_solver *s)
{
    const double norm = s->now.grad_norm, least = sqrt(DBL_MIN);
    return norm > 0 && norm < least && norm < sqrt(least) * s->progress.first_grad_norm;
}

static bool is_feasible(const ro_solver *s, double tol)
{
    return s->infeasibility <= tol;
}

static ro_status decide(ro_solver *s)
{
    ro_result *r = &s->result;
    const double tol = s->progress.tol;
    const bool stalled = r->stop == RO_STOP_STALLED;
    if (!is_feasible(s, stalled ? fmax(tol, standard(s, RO_ROUNDING)) : tol))
        r->stop = stalled ? RO_STOP_STALLED : RO_STOP_NONE;
    else if (is_examined(s))
        RO_TRY(with_gradient(s, examine_and_audit));
    else if (r->error <= tol)
        r->stop = RO_STOP_TOLERANCE;
    else if (r->error <= standard(s, RO_ROUNDING) && !s->method->measure)
        r->stop = at_rounding(s);
    if (r->stop == RO_STOP_TOLERANCE && !is_feasible(s, tol))
        r->stop = at_rounding(s);
    return RO_OK;
}

static double tolerance(ro_solver *s)
{
    const ro_settings *settings = &s->settings;
    return !isnan(settings->tol)        ? settings->tol
           : settings->gradient_tol > 0 ? 0
                                        : standard(s, s->method->rule ? RO_LOOSE : RO_TIGHT);
}

static bool is_long(const ro_solver *s)
{
    return is_examined(s) && is_plain(s) && s->result.passes > LONG_SOLVE;
}

ro_status ro_progress_assess(ro_solver *s, bool stalled)
{
    ro_progress *p = &s->progress;
    ro_result *r = &s->result;
    p->tol = tolerance(s);
    const bool claimed = p->claimed;
    p->claimed = false;
    if (ro_progress_suspects_noise(s)) {
        RO_TRY(listen(s));
        s->restart_due = s->restart_due || stalled;
        stalled = stalled && !s->method->restart;
    }
    RO_TRY(estimate_error(s, &r->error));
    /* Differences turn noise into a false slope, and measuring it costs about one of them. */
    if (ro_problem_is_differenced(s->problem) && is_examined(s) && s->now.grad &&
        !ro_method_searches(s->method) && (p->listened_at == 0 || noise_is_outdated(s))) {
        RO_TRY(listen(s));
        RO_TRY(estimate_error(s, &r->error));
    }
    if (r->stop != RO_STOP_NONE)
        return RO_OK;
    const bool feasible = is_feasible(s, fmax(p->tol, standards[RO_TIGHT]));
    if (feasible && ro_solver_objective(s) <= s->settings.target) {
        r->stop = RO_STOP_TARGET;
    } else if (feasible && s->settings.gradient_tol > 0 &&
               s->now.grad_norm <= s->settings.gradient_tol) {
        r->stop = RO_STOP_GRADIENT;
    } else if (r->error > p->tol && underflows(s)) {
        s->doubt = "the gradient underflows: has the cost a minimum?";
        r->stop = RO_STOP_STALLED;
    } else {
        stalled = stalled || (r->error > p->tol && stagnates(s));
        r->stop = stalled ? RO_STOP_STALLED : RO_STOP_NONE;
        /* A monitor or a stopping test may want no more than this point. */
        p->claimed = !stalled && !claimed && r->error <= p->tol && is_long(s);
        if (!p->claimed && (stalled || claimed || r->error <= p->tol * lead(s) || drowns(s)))
            RO_TRY(decide(s));
    }
    r->error = fmax(r->error, s->infeasibility);
    return RO_OK;
}
