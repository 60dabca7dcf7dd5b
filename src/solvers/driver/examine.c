#include "solvers/driver/examine.h"

#include "problem/jacobian.h"

#include <float.h>

enum {
    SMALL_DIMENSION = 12, /* up to which conjugate gradients always run to their end */
    LEAST_PROBE = 8,      /* products; and a share of the passes so far, as those bound the gain */
    PROBE_SHARE = 16,
    FIRST_PROBE = 64, /* at a start, which may well be a saddle */
    LEAST_SOLVE = 40,
    SOLVE_CYCLES = 4, /* dimensions, as rounding delays the end of conjugate gradients */
    TRIAL_RATIO = 4,
    MOST_TRIALS = 12 /* of a search, each TRIAL_RATIO times as long or short */
};
/* The share of the gradient that a Newton step may leave, where soft directions may hide in it. */
static const double rough = 1e-2;
/* A step within this share of each unit leaves the Hessian as it was, and a point within it is
 * near enough for rounding to excuse the rest. */
static const double near = 1e-4;
/* A curvature under this share of the largest is within the error of a difference. */
static const double flat = 1e-6;

/* The factor by which a gradient may be noisier than was measured, or than its rounding suggests.
 */
static double noisier(const ro_solver *s)
{
    const double than_measured = 4, than_rounding = 1e3;
    return s->progress.noisy ? than_measured : than_rounding;
}

ro_examiner *ro_examiner_allocate(ro_solver *s)
{
    const ro_examiner made = {ro_krylov_allocate(s, RO_WITHIN_RADIUS),
                              ro_solver_new_full_iterate(s), ro_solver_new_full_iterate(s),
                              ro_store_vector(&s->store), .gradient = ro_store_vector(&s->store)};
    ro_examiner *e = ro_store_array(&s->store, 1, sizeof *e);
    if (e) {
        *e = made;
        e->anchor = s->units.start_to_origin ? ro_store_vector(&s->store) : NULL;
        e->krylov.with_units = true;
    }
    return e;
}

/* ---- Trying a direction. */

/* Tries t u. If that is the lowest so far, *change becomes its cost less that at s->now. */
static ro_status try_step(ro_solver *s, const double *u, double t, double *change, bool *better)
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

/* Shortens t until the cost is lower by more than `least`, in at most so many trials. */
static ro_status backtrack(ro_solver *s, const double *u, double t, double least, int trials,
                           double *change)
{
    bool better = false;
    *change = -least;
    for (int k = 0; k < trials && !better && !ro_solver_is_lost(s, fabs(t), u);
         k++, t /= TRIAL_RATIO)
        RO_TRY(try_step(s, u, t, change, &better));
    *change = better ? *change : 0;
    return RO_OK;
}

static void move(ro_solver *s, ro_finding *f)
{
    f->lower = f->lower || s->now.cost - s->examiner->lowest.cost > ro_solver_cost_noise(s);
    if (!s->method->restart)
        return;
    ro_solver_move_to(s, &s->examiner->lowest);
    ro_units_update(s);
    f->moved = s->restart_due = true;
}

/* Along a direction without positive curvature. Only a fall that the cost itself shows counts,
 * since a symmetry of the cost gives such directions too. */
static ro_status escape(ro_solver *s, const double *d, double curvature, ro_finding *f)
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
    RO_TRY(backtrack(s, d, t, noise, trials, &change));
    if (change == 0 && -t * slope <= noise / near)
        RO_TRY(backtrack(s, d, -t, noise, 2, &change));
    if (change < 0 && curvature == 0 && s->now.grad_norm + s->examiner->lowest.grad_norm == 0) {
        s->doubt = "the cost changes where the gradient is 0: is the gradient right?";
        *f = (ro_finding){.error = INFINITY, .lower = true};
    } else if (change < 0) {
        *f = (ro_finding){.error = INFINITY, .lower = true};
        move(s, f);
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
        RO_TRY(try_step(s, d, i ? t : -t, change, &better));
        ends[i] = (better ? e->lowest.cost : e->trial.cost) - s->now.cost;
    }
    const double slope = (ends[1] - ends[0]) / 2, curvature = ends[0] + ends[1];
    *felt = fmax(fabs(ends[0]), fabs(ends[1]));
    if (slope * slope > curvature * ro_solver_cost_noise(s) && curvature > 0 &&
        fabs(slope / curvature) * t * ro_solver_relative_step(s, d) > s->progress.tol)
        return try_step(s, d, -t * slope / curvature, change, &better);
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
        move(s, f);
    }
    return RO_OK;
}

/* A valley's direction is far better known from two points on its floor than from any product. */
static ro_status explore_valley(ro_solver *s, const double *d, ro_finding *f)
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

/* Does the cost go on falling against the way `back`, by too little to show? A slope of exactly 0
 * is that of a flat minimum, unless on the way there it underflowed. */
static ro_status is_asymptote(ro_solver *s, const double *back, bool *so)
{
    enum { HALVINGS = 40 };
    const ro_iterate *trial = &s->examiner->trial;
    double change, level = 0, sloped = 1, edge = INFINITY;
    ro_vec_scale(s->size, -1, back, s->product);
    RO_TRY(ro_solver_try_change(s, s->product, &s->examiner->trial, s->product, &change));
    *so = change <= ro_solver_cost_noise(s);
    if (!*so || ro_solver_inner(s, s->now.grad, back) != 0)
        return RO_OK;
    const bool differenced = ro_problem_is_differenced(s->problem);
    if (differenced && s->now.cost != 0)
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
    ro_iterate at = ro_solver_for_cost(s, &s->examiner->trial);
    ro_vec_zero(u->unknowns.count, u->more);
    u->more[i] = -sqrt(0.5);
    ro_unknowns_multiply(s->problem->manifold, u->more, back, s->product);
    RO_TRY(ro_outside_is_infinite(ro_solver_try(s, s->product, &at), &at.cost));
    *so = fabs(at.cost - s->now.cost) <= ro_solver_cost_noise(s) / rough;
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
    RO_TRY(try_step(s, back, 1, &change, &so));
    if (fabs(change) <= expected / rough + slack)
        return RO_OK;
    change = fmin(change, -noise);
    for (int k = 1; k <= MOST_TRIALS; k++)
        RO_TRY(try_step(s, back, 1 - ldexp(1, -k), &change, &so));
    if (change < -noise) {
        *f = (ro_finding){.error = INFINITY, .lower = true};
        move(s, f);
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
    double change = INFINITY;
    bool so;
    RO_TRY(try_step(s, way_to_start(s), 1, &change, &so));
    so = false;
    if (change > ro_solver_cost_noise(s) / near)
        RO_TRY(is_asymptote(s, s->direction, &so));
    return so ? level_off(s, f) : RO_OK;
}

/* The way back to the origin, which may lie on the plateau too; and then that to the start. Where
 * rounding is to excuse the step, the plateau may also run along several entries at once. */
static ro_status check_plateaus(ro_solver *s, ro_gauge gauge, ro_finding *f)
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
    if (!f->lower && !f->endless && gauge.lenient)
        RO_TRY(check_whole_way(s, f));
    return RO_OK;
}

ro_status ro_examine_origin(ro_solver *s, ro_finding *finding)
{
    double change = INFINITY;
    bool better;
    ro_unknowns_to_origin(s->now.point, s->direction);
    RO_TRY(try_step(s, s->direction, 1, &change, &better));
    /* A penalty that is too high for now makes any feasible origin look low. */
    if (change <= 0 &&
        (!s->problem->constraints.count || s->examiner->lowest.objective <= s->now.objective))
        move(s, finding);
    return RO_OK;
}

/* ---- The Hessian, under the preconditioner. */

typedef struct {
    double least, greatest; /* of the positive curvatures that were met */
    bool complete;          /* no direction is likely to be much softer than `least` */
} spectrum;

/* Of a difference of gradients, over the usual stiffness. */
static double product_error(const ro_solver *s)
{
    return sqrt(ro_units_gradient_error(s) / s->units.range);
}

/* One product. A point that a difference cannot leave ends the solve where it is. */
static ro_status advance(ro_solver *s, ro_krylov *k, spectrum *h, bool *unbounded)
{
    const ro_status status = ro_krylov_advance(s, k);
    *unbounded = status == RO_OK && k->ended && k->square > 0;
    if (status == RO_UNDEFINED)
        k->ended = true;
    if (k->ended)
        return status == RO_UNDEFINED ? RO_OK : status;
    h->greatest = fmax(h->greatest, k->curvature / k->dd);
    h->least = fmin(h->least, fmin(k->curvature / k->dd, 2 * k->decrease / k->uu));
    return status;
}

/* Conjugate gradients from a random vector meet negative curvature as soon as Lanczos's method
 * would (Royer, O'Neill and Wright, 2020). If they converge, there is none, and nothing soft. */
static ro_status probe(ro_solver *s, spectrum *h, ro_finding *f)
{
    ro_krylov *k = &s->examiner->krylov;
    const size_t dimension = ro_manifold_dimension(s->problem->manifold);
    const size_t budget = s->result.iterations == 0 || s->now.grad_norm == 0
                              ? FIRST_PROBE
                              : LEAST_PROBE + (size_t)s->result.passes / PROBE_SHARE;
    const size_t limit = dimension <= SMALL_DIMENSION ? dimension + 1 : budget;
    bool unbounded = false;
    *h = (spectrum){INFINITY, 0, false};
    ro_units_draw(s, 1, s->direction);
    RO_TRY(ro_krylov_begin(s, k, ro_solver_hessian, s->direction, INFINITY));
    /* An eigenvector's share of the vector is seldom under a hundredth of the mean. */
    const double enough = k->square * rough * rough / (double)dimension;
    const double end = dimension <= SMALL_DIMENSION ? enough * flat : enough;
    for (size_t i = 0; i < limit && !k->ended && k->square > end; i++) {
        RO_TRY(advance(s, k, h, &unbounded));
        h->complete = k->square <= enough;
    }
    if (unbounded && k->curvature / k->dd <= -flat * h->greatest)
        return escape(s, k->direction, k->curvature, f);
    /* Where the gradient is exactly 0 the units came from this curvature, however small it is. */
    if (s->now.grad_norm == 0 && s->units.size == 0)
        return escape(s, unbounded ? k->direction : k->step, k->curvature, f);
    if ((unbounded || h->least < fmax(flat, fmin(product_error(s) / rough, rough)) * h->greatest) &&
        !ro_progress_runs_away(s))
        return explore_valley(s, unbounded ? k->direction : k->step, f);
    return RO_OK;
}

/* Is the problem merely in bad units, if the probe could not finish, or met a flat direction? */
static ro_status probe_in_good_units(ro_solver *s, spectrum *h, ro_finding *f)
{
    if (!s->units.scaled) {
        if (s->progress.measured_at != s->now.grad_norm)
            RO_TRY(ro_survey_curvature(s));
        RO_TRY(probe(s, h, f));
        if ((h->complete && h->least >= flat * h->greatest) || f->lower)
            return RO_OK;
    }
    RO_TRY(ro_survey(s, true));
    return s->units.scaled ? probe(s, h, f) : RO_OK;
}

/* A bound on the Newton step from the gradient alone. */
static ro_status bound_error(ro_solver *s, const spectrum *h, double *bound)
{
    RO_TRY(ro_solver_precondition_with_units(s, s->now.grad, s->direction));
    *bound = h->least < INFINITY ? ro_solver_relative_step(s, s->direction) / h->least : INFINITY;
    return RO_OK;
}

/* How far the noise that was measured may move the minimizer; or the rounding that has made every
 * difference 0. */
static double noise_error(ro_solver *s, const spectrum *h, ro_gauge gauge)
{
    const ro_units *u = &s->units;
    if (!s->progress.noisy && !(ro_problem_is_differenced(s->problem) && s->now.grad_norm == 0))
        return 0;
    const double softness =
        h->least < INFINITY ? (u->scaled ? 1 : u->typical * u->typical) / h->least : 1;
    ro_units_draw(s, -1, s->direction);
    const double each = ro_units_gradient_error(s) / sqrt((double)u->unknowns.count);
    return ro_units_multiple(s, s->now.point, s->direction, each, INFINITY) *
           ro_units_measure(s, gauge, s->direction) *
           (s->problem->preconditioner ? 1 : fmin(softness, 1 / product_error(s)));
}

/* The share of the gradient that is noise. That of least squares shrinks with the residuals. */
static double noise_share(const ro_solver *s)
{
    const ro_units *u = &s->units;
    const double shrunk = s->problem->residuals.count ? fmin(1, u->level / u->range) : 1;
    return fmax(shrunk * ro_units_gradient_error(s), s->progress.gradient_noise) / u->gradient;
}

/* Near its noise, the residual drives the step along soft directions, or along those of a symmetry.
 * They are real if the cost falls along them as the model says. */
static ro_status is_borne_out(ro_solver *s, bool *so)
{
    const ro_krylov *k = &s->examiner->krylov;
    const double t = fmin(1, ro_solver_long_step(s, k->step)), noise = ro_solver_cost_noise(s);
    double change = INFINITY;
    RO_TRY(try_step(s, k->step, t, &change, so));
    *so = change < -noise || (t == 1 && fabs(change / k->decrease + 1) < sqrt(rough));
    if (!*so && k->decrease > noise) {
        RO_TRY(backtrack(s, k->step, t / TRIAL_RATIO, noise, MOST_TRIALS / 2, &change));
        *so = change < 0;
    }
    return RO_OK;
}

/* Leaves the Newton step in the solver's vector, and the error of what it lacks in *rest. */
static ro_status solve(ro_solver *s, spectrum *h, double *rest, ro_finding *f)
{
    ro_krylov *k = &s->examiner->krylov;
    const size_t dimension = ro_manifold_dimension(s->problem->manifold);
    const size_t passes = (size_t)s->result.passes;
    const size_t most = ro_min(SOLVE_CYCLES * dimension, LEAST_SOLVE + passes);
    /* Soft directions show only as the residual falls, so go on for as long as that is cheap. */
    const size_t cheap = h->complete                    ? 0
                         : dimension <= SMALL_DIMENSION ? most
                                                        : passes / PROBE_SHARE;
    RO_TRY(ro_krylov_begin(s, k, ro_solver_hessian, s->now.grad, INFINITY));
    const double first = k->square, floor = noise_share(s);
    const double plain = ro_solver_relative_step(s, k->preconditioned);
    /* The error of a kept Jacobian is the same in every product, and so does not end the solve. */
    const double deepest = ro_keeps_jacobian(s->problem) ? floor * near : floor;
    bool unbounded = false, solved = floor >= 1;
    double share = 1, settled_decrease = NAN, *settled = s->examiner->settled;
    for (size_t i = 0; i < most && !k->ended && share > deepest && (!solved || i < cheap); i++) {
        if (isnan(settled_decrease) && share <= noisier(s) * floor) {
            ro_vec_copy(s->size, k->step, settled);
            settled_decrease = k->decrease;
        }
        RO_TRY(advance(s, k, h, &unbounded));
        share = sqrt(k->square / first);
        solved = share <= floor || (share <= (h->complete ? sqrt(rough) : rough) &&
                                    share * plain / h->least <= s->progress.tol / 2);
    }
    /* What is left at the noise floor says nothing of where the minimizer is. */
    *rest = share <= floor ? 0 : h->least < INFINITY ? share * plain / h->least : INFINITY;
    if (unbounded)
        RO_TRY(escape(s, k->direction, k->curvature, f));
    else if (!solved && share > rough)
        *rest = fmax(*rest, near);
    if (isnan(settled_decrease) || f->lower)
        return RO_OK;
    bool real = true;
    *rest = 0;
    if (ro_solver_relative_step(s, k->step) > s->progress.tol)
        RO_TRY(is_borne_out(s, &real));
    if (!real) {
        ro_vec_copy(s->size, settled, k->step);
        k->decrease = settled_decrease;
        /* In a curved valley no straight step bears it out, but the method still gets on. */
        *rest = ro_progress_fell(s) ? near : 0;
    }
    return RO_OK;
}

/* The cost cannot show a step under the root of its error. */
static ro_gauge rounding_gauge(const ro_solver *s)
{
    return (ro_gauge){sqrt(ro_units_cost_error(s)) / near, true, false};
}

/* Has a step that was solved in full left a gradient of mere rounding? Another solve would then be
 * long, and follow that along the directions of a symmetry. A curved unknown has many entries. */
static bool is_spent(const ro_solver *s)
{
    const ro_units *u = &s->units;
    const double entries = (double)s->size / (double)u->unknowns.count;
    return entries > SMALL_DIMENSION && !s->progress.noisy &&
           !ro_problem_is_differenced(s->problem) &&
           u->gradient <= noisier(s) * sqrt(entries) * ro_units_gradient_error(s);
}

/* Only a search's claim stands without the Newton step's consent, since the cost may have kinks. */
static ro_status take_newton_step(ro_solver *s, const spectrum *h, double rest, ro_finding *f)
{
    const ro_krylov *k = &s->examiner->krylov;
    const double tol = s->progress.tol;
    const bool search = ro_method_searches(s->method), met = f->error <= tol;
    double change;
    if (!(k->decrease > 0) || (met && (search || !s->method->restart || !isnan(s->settings.tol))))
        return RO_OK;
    RO_TRY(backtrack(s, k->step, fmin(1, ro_solver_long_step(s, k->step)),
                     search ? ro_solver_cost_noise(s) : 0, met ? 1 : MOST_TRIALS, &change));
    if (change == 0 || (met && s->examiner->lowest.grad_norm > s->now.grad_norm))
        return RO_OK;
    move(s, f);
    if (!met && f->moved && f->error <= fmax(near, sqrt(tol)) && rest <= tol) {
        double bound;
        RO_TRY(bound_error(s, h, &bound));
        if (is_spent(s))
            bound = fmin(bound, rest + f->step * f->step);
        bound += noise_error(s, h, ro_units_gauge(s));
        f->error = bound <= tol ? bound : f->error;
    }
    return RO_OK;
}

ro_status ro_examine(ro_solver *s, double estimate, ro_finding *f)
{
    const ro_krylov *k = &s->examiner->krylov;
    const double tol = s->progress.tol;
    spectrum h;
    double rest = 0;
    *f = (ro_finding){0};
    RO_TRY(probe_in_good_units(s, &h, f));
    if (f->lower)
        return RO_OK;
    /* Far enough out, rounding hides any slope, and curvature underflows. */
    const bool overflows =
        s->now.cost < -DBL_MAX * DBL_EPSILON ||
        fmax(ro_point_scale(s->now.point, s->w), s->units.size) > sqrt(DBL_MAX) * DBL_EPSILON;
    if (overflows || (!h.complete && ro_progress_runs_away(s))) {
        s->doubt = "is the cost bounded below?";
        *f = (ro_finding){.error = INFINITY, .endless = true};
        return RO_OK;
    }
    if (s->now.grad_norm > 0)
        RO_TRY(bound_error(s, &h, &f->error));
    /* Where the step is cheap, it is worth taking while it changes the cost's leading digits. */
    const bool polish = ro_manifold_dimension(s->problem->manifold) <= SMALL_DIMENSION &&
                        s->units.gradient > near * s->units.level;
    if (s->now.grad_norm == 0) { /* by luck, where a curved unknown is rounded */
        f->error = noise_error(s, &h, ro_units_gauge(s)) +
                   (s->units.unknowns.curved ? DBL_EPSILON / 2 : 0);
        f->unresolved = true;
        f->blur = noise_error(s, &h, ro_units_coarse_gauge(s));
    }
    if (s->now.grad_norm == 0 || (h.complete && f->error <= tol && !polish && !s->progress.noisy))
        return check_plateaus(s, ro_units_gauge(s), f);

    RO_TRY(solve(s, &h, &rest, f));
    if (f->lower)
        return RO_OK;
    f->step = k->decrease > 0 ? ro_solver_relative_step(s, k->step) : estimate;
    f->error = f->step + rest + noise_error(s, &h, ro_units_gauge(s));
    const ro_gauge lenient = rounding_gauge(s);
    f->unresolved = ro_units_measure(s, lenient, k->step) <= near && rest <= near &&
                    (k->decrease > 0 ? k->decrease <= ro_solver_cost_noise(s)
                                     : noisier(s) * noise_share(s) >= 1);
    const ro_gauge coarse = ro_units_coarse_gauge(s);
    if (f->unresolved)
        f->blur = ro_units_measure(s, coarse, k->step) + noise_error(s, &h, coarse);
    RO_TRY(check_plateaus(s, f->error > tol && f->unresolved ? lenient : ro_units_gauge(s), f));
    if (f->lower)
        return RO_OK;
    return take_newton_step(s, &h, rest, f);
}
