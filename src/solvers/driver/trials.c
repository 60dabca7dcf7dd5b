#include "solvers/driver/trials.h"

#include <float.h>

ro_status ro_examiner_try(ro_solver *s, const double *u, double t, double *change, bool *better)
{
    ro_examiner *e = s->examiner;
    double own;
    ro_vec_scale(s->size, t, u, s->product);
    RO_TRY(ro_solver_try_change(s, s->product, &e->trial, s->product, &own));
    *better = own < *change;
    if (*better) {
        *change = own;
        RO_SWAP(ro_iterate, e->trial, e->lowest);
    }
    return RO_OK;
}

ro_status ro_examiner_backtrack(ro_solver *s, const double *u, double t, double least, int trials,
                                double *change)
{
    bool better = false;
    *change = -least;
    for (int k = 0; k < trials && !better && !ro_solver_is_lost(s, fabs(t), u);
         k++, t /= TRIAL_RATIO)
        RO_TRY(ro_examiner_try(s, u, t, change, &better));
    *change = better ? *change : 0;
    return RO_OK;
}

void ro_examiner_move(ro_solver *s, ro_finding *f)
{
    f->lower = f->lower || s->now.cost - s->examiner->lowest.cost > ro_solver_cost_noise(s);
    if (!s->method->restart)
        return;
    ro_solver_move_to(s, &s->examiner->lowest);
    ro_units_update(s);
    f->moved = s->restart_due = true;
}

ro_status ro_examiner_escape(ro_solver *s, const double *d, double curvature, ro_finding *f)
{
    const double noise = ro_solver_cost_noise(s);
    const double slope = ro_solver_inner(s, s->now.grad, d);
    /* The manifold's scale may be far off, so the trials span the lengths at which a fall shows. */
    const double visible = curvature < 0 ? sqrt(noise / -curvature) : 0;
    const double length = fmax(ro_solver_long_step(s, d), visible / rough);
    const double t = slope > 0 ? -length : length;
    const double needed = curvature < 0 ? fmin(log2(length / visible) / 2, 2 * MOST_TRIALS) : 0;
    const int trials = (int)fmax(needed, MOST_TRIALS / 2.0);
    double change;
    RO_TRY(ro_examiner_backtrack(s, d, t, noise, trials, &change));
    if (change == 0 && -t * slope <= noise / near)
        RO_TRY(ro_examiner_backtrack(s, d, -t, noise, 2, &change));
    if (change < 0 && curvature == 0 && s->now.grad_norm + s->examiner->lowest.grad_norm == 0) {
        s->doubt = "the cost changes where the gradient is 0: is the gradient right?";
        *f = (ro_finding){.error = INFINITY, .lower = true};
    } else if (change < 0) {
        *f = (ro_finding){.error = INFINITY, .lower = true};
        ro_examiner_move(s, f);
        s->doubt = f->moved ? s->doubt : "the point is not a minimum: is the cost bounded below?";
    }
    return RO_OK;
}

/* Tries t d, -t d, and the vertex of the parabola through them. *felt is the larger change. */
static ro_status try_parabola(ro_solver *s, const double *d, double t, double *change, double *felt)
{
    const ro_examiner *e = s->examiner;
    double ends[2];
    bool better;
    for (int i = 0; i < 2; i++) {
        s->examiner->trial.cost = INFINITY;
        RO_TRY(ro_examiner_try(s, d, i ? t : -t, change, &better));
        ends[i] = (better ? e->lowest.cost : e->trial.cost) - s->now.cost;
    }
    const double slope = (ends[1] - ends[0]) / 2, curvature = ends[0] + ends[1];
    *felt = fmax(fabs(ends[0]), fabs(ends[1]));
    if (slope * slope > curvature * ro_solver_cost_noise(s) && curvature > 0 &&
        fabs(slope / curvature) * t * ro_solver_relative_step(s, d) > s->progress.tol)
        return ro_examiner_try(s, d, -t * slope / curvature, change, &better);
    return RO_OK;
}

/* Along a direction whose curvature is lost in the error of the products, only the cost can tell a
 * symmetry from a long valley or a shallow saddle. */
static ro_status follow_valley(ro_solver *s, const double *d, ro_finding *f)
{
    const double noise = ro_solver_cost_noise(s), relative = ro_solver_relative_step(s, d);
    double t = ro_solver_long_step(s, d), change = -noise, felt = INFINITY;
    for (int k = 0;
         k < MOST_TRIALS / 2 && change == -noise && felt > noise && t * relative > s->progress.tol;
         k++, t /= TRIAL_RATIO * TRIAL_RATIO)
        RO_TRY(try_parabola(s, d, t, &change, &felt));
    if (change < -noise && s->now.cost - s->examiner->lowest.cost > noise) {
        *f = (ro_finding){.error = INFINITY, .lower = true};
        ro_examiner_move(s, f);
    }
    return RO_OK;
}

ro_status ro_examine_valley(ro_solver *s, const double *d, ro_finding *f)
{
    ro_examiner *e = s->examiner;
    const bool small = ro_manifold_dimension(s->problem->manifold) <= SMALL_DIMENSION;
    f->ill_conditioned = small || ro_problem_is_differenced(s->problem);
    if (f->ill_conditioned && e->anchor) {
        ro_unknowns_to_origin(s->now.point, s->direction);
        if (!e->anchored)
            ro_vec_copy(s->size, s->direction, e->anchor);
        e->anchored = true;
        ro_vec_add(s->size, 1, e->anchor, -1, s->direction, s->direction);
        if (ro_solver_norm(s, s->direction) > 0)
            RO_TRY(follow_valley(s, s->direction, f));
    }
    return f->lower ? RO_OK : follow_valley(s, d, f);
}

/* By the costs alone, as on a plateau the slopes of differences may span a distant cliff. */
static ro_status plain_change(ro_solver *s, const double *u, double t, double *change)
{
    ro_iterate at = ro_solver_for_cost(s, &s->examiner->trial);
    return ro_solver_cost_change(s, u, t, &at, change);
}

/* Does the cost go on falling against the way `back`, by too little to show? A slope of exactly 0
 * is that of a flat minimum, unless on the way there it underflowed. */
static ro_status is_asymptote(ro_solver *s, const double *back, bool *so)
{
    enum { HALVINGS = 40 };
    const ro_iterate *trial = &s->examiner->trial;
    double change, level = 0, sloped = 1, edge = INFINITY;
    const bool differenced = ro_problem_is_differenced(s->problem);
    ro_vec_scale(s->size, -1, back, s->product);
    RO_TRY(differenced
               ? plain_change(s, back, -1, &change)
               : ro_solver_try_change(s, s->product, &s->examiner->trial, s->product, &change));
    *so = change <= ro_solver_cost_noise(s);
    if (!*so || (differenced ? s->now.cost : ro_solver_inner(s, s->now.grad, back)) != 0)
        return RO_OK;
    for (int k = 0; k < HALVINGS; k++) {
        const double t = (level + sloped) / 2;
        ro_iterate at = ro_solver_for_cost(s, trial);
        ro_vec_scale(s->size, t, back, s->product);
        const ro_status status = ro_solver_try(s, s->product, &at);
        if (status != RO_OK && status != RO_UNDEFINED)
            return status;
        const double sign = status ? 1 : differenced ? at.cost : ro_solver_inner(s, at.grad, back);
        *(sign == 0 ? &level : &sloped) = t;
        edge = sign == 0 ? edge : fabs(sign);
    }
    /* Or the entry has gone so far that the edge cannot be found. */
    *so = edge < sqrt(DBL_MIN) || 1 - sloped < sqrt(DBL_EPSILON);
    return RO_OK;
}

/* Differences can overrate the stiffness on a plateau, so ask the cost itself whether it feels
 * entry i go on. The share is irrational, lest the entry land on another minimum. */
static ro_status is_unfelt(ro_solver *s, const double *back, size_t i, bool *so)
{
    ro_units *u = &s->units;
    double change;
    ro_vec_zero(u->unknowns.count, u->more);
    u->more[i] = -sqrt(0.5);
    ro_unknowns_multiply(s->problem->manifold, u->more, back, s->product);
    RO_TRY(plain_change(s, s->product, 1, &change));
    *so = fabs(change) <= ro_solver_cost_noise(s) / rough;
    return RO_OK;
}

/* Keeps of `back` the flat entries whose way is under the gauge's floor, and gives the change in
 * cost that their stiffness explains; or NaN if there is none. */
static ro_status keep_idle(ro_solver *s, ro_gauge gauge, double *back, double *expected)
{
    ro_units *u = &s->units;
    const bool few = u->scaled && u->unknowns.count <= SMALL_DIMENSION;
    const bool asks =
        (few || ro_problem_is_differenced(s->problem)) && !s->problem->constraints.count;
    *expected = NAN;
    ro_unknowns_lengths(s->now.point, back, u->numbers, s->w);
    for (size_t i = 0; i < u->unknowns.count; i++) {
        const double way = ro_units_root(u, i) * u->numbers[i];
        const bool entry = i >= u->unknowns.curved && u->numbers[i] > 0;
        bool idle = entry && way <= gauge.floor;
        const double own = idle ? way * (way + u->gradient) : 0;
        if (entry && !idle && asks)
            RO_TRY(is_unfelt(s, back, i, &idle));
        u->numbers[i] = idle;
        *expected = idle ? fmax(*expected, 0) + own : *expected;
    }
    ro_unknowns_multiply(s->problem->manifold, u->numbers, back, back);
    return RO_OK;
}

static ro_status level_off(ro_solver *s, ro_finding *f)
{
    s->doubt = "the cost levels off as an unknown grows: has it a minimum?";
    *f = (ro_finding){.error = INFINITY, .endless = true};
    return RO_OK;
}

/* By their stiffness, some entries could go all the way `back` and change the cost by no more than
 * `slack`. If that is not so, they are on a plateau: there may be a way down between, or no minimum
 * at all. */
static ro_status check_way(ro_solver *s, ro_gauge gauge, double *back, double slack, ro_finding *f)
{
    double expected, change = INFINITY;
    bool so;
    RO_TRY(keep_idle(s, gauge, back, &expected));
    if (isnan(expected))
        return RO_OK;
    const double noise = ro_solver_cost_noise(s);
    RO_TRY(ro_examiner_try(s, back, 1, &change, &so));
    if (fabs(change) <= expected / rough + slack)
        return RO_OK;
    change = fmin(change, -noise);
    for (int k = 1; k <= MOST_TRIALS; k++)
        RO_TRY(ro_examiner_try(s, back, 1 - ldexp(1, -k), &change, &so));
    if (change < -noise) {
        *f = (ro_finding){.error = INFINITY, .lower = true};
        ro_examiner_move(s, f);
        /* The plateau's units spaced the differences there. */
        if (f->moved && ro_problem_is_differenced(s->problem))
            RO_TRY(ro_solver_reevaluate(s));
        return f->moved ? ro_survey(s, false) : RO_OK;
    }
    RO_TRY(is_asymptote(s, back, &so));
    return so ? level_off(s, f) : RO_OK;
}

static double *way_to_start(ro_solver *s)
{
    ro_unknowns_to_origin(s->now.point, s->direction);
    ro_vec_add(s->size, 1, s->direction, -1, s->units.start_to_origin, s->direction);
    return s->direction;
}

/* Does the whole way from the start, which was well worth going, go on at no cost? */
static ro_status check_whole_way(ro_solver *s, ro_finding *f)
{
    double change;
    bool so = false;
    RO_TRY(plain_change(s, way_to_start(s), 1, &change));
    /* On a plateau the units, and with them the estimate of noise, may be far too large. */
    if (change > fmin(ro_solver_cost_noise(s), fabs(s->now.cost)) / near)
        RO_TRY(is_asymptote(s, s->direction, &so));
    return so ? level_off(s, f) : RO_OK;
}

/* Has the cost all but vanished, and a good while ago? A power of the distance would rise at once
 * on the way back, and an exponential tail does not. */
static ro_status has_faded(ro_solver *s, bool *so)
{
    const double last_stretch = 0.1, faint = sqrt(DBL_EPSILON) * fabs(s->progress.starting_cost);
    double change;
    *so = false;
    if (!(fabs(s->now.cost) < faint))
        return RO_OK;
    RO_TRY(plain_change(s, way_to_start(s), last_stretch, &change));
    *so = change < faint;
    return RO_OK;
}

ro_status ro_examine_plateaus(ro_solver *s, ro_gauge gauge, ro_finding *f)
{
    const double *start = s->units.start_to_origin;
    double *back = s->direction;
    if (!start)
        return RO_OK;
    ro_unknowns_to_origin(s->now.point, back);
    RO_TRY(check_way(s, gauge, back, ro_solver_cost_noise(s), f));
    for (size_t j = 0; j < s->size && !f->lower; j++) /* no step can find the start from so far */
        if (start[j] != 0 && fabs(start[j]) < DBL_EPSILON * fabs(back[j]))
            return level_off(s, f);
    if (!f->lower && !f->endless && ro_vec_norm(s->size, start) > 0)
        RO_TRY(check_way(s, gauge, way_to_start(s), ro_solver_cost_noise(s) / near, f));
    if (f->lower || f->endless)
        return RO_OK;
    bool doubtful = gauge.lenient;
    if (!doubtful)
        RO_TRY(has_faded(s, &doubtful));
    return doubtful ? check_whole_way(s, f) : RO_OK;
}

ro_status ro_examine_origin(ro_solver *s, ro_finding *finding)
{
    double change = INFINITY;
    bool better;
    ro_unknowns_to_origin(s->now.point, s->direction);
    RO_TRY(ro_examiner_try(s, s->direction, 1, &change, &better));
    /* A penalty that is too high for now makes any feasible origin look low. */
    if (change <= 0 &&
        (!s->problem->constraints.count || s->examiner->lowest.objective <= s->now.objective))
        ro_examiner_move(s, finding);
    return RO_OK;
}
