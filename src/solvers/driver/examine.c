#include "solvers/driver/examine.h"

#include "problem/jacobian.h"
#include "solvers/driver/trials.h"

#include <float.h>

enum {
    LEAST_PROBE = 8, /* products; and a share of the passes so far, as those bound the gain */
    PROBE_SHARE = 16,
    FIRST_PROBE = 64, /* at a start, which may well be a saddle */
    LEAST_SOLVE = 40,
    SOLVE_CYCLES = 4 /* dimensions, as rounding delays the end of conjugate gradients */
};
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
        return ro_examiner_escape(s, k->direction, k->curvature, f);
    /* Where the gradient is exactly 0 the units came from this curvature, however small it is. */
    if (s->now.grad_norm == 0 && s->units.size == 0)
        return ro_examiner_escape(s, unbounded ? k->direction : k->step, k->curvature, f);
    if ((unbounded || h->least < fmax(flat, fmin(product_error(s) / rough, rough)) * h->greatest) &&
        !ro_progress_runs_away(s))
        return ro_examine_valley(s, unbounded ? k->direction : k->step, f);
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

/* How far the error of the gradient may move the minimizer. */
static double uncertainty(ro_solver *s, const spectrum *h, ro_gauge gauge)
{
    const ro_units *u = &s->units;
    const bool known = h->least < INFINITY && !s->problem->preconditioner;
    const double usual = u->scaled ? 1 : u->typical * u->typical;
    const double softness = known ? fmin(usual / h->least, 1 / product_error(s)) : 1;
    ro_units_draw(s, -1, s->direction);
    const double each = ro_units_gradient_error(s) * softness / sqrt((double)u->unknowns.count);
    return ro_units_multiple(s, s->now.point, s->direction, each, INFINITY) *
           ro_units_measure(s, gauge, s->direction);
}

/* That counts against the tolerance under noise, or where rounding has made every difference 0. */
static double noise_error(ro_solver *s, const spectrum *h)
{
    const bool blind = ro_problem_is_differenced(s->problem) && s->now.grad_norm == 0;
    return s->progress.noisy || blind ? uncertainty(s, h, ro_units_gauge(s)) : 0;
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
    RO_TRY(ro_examiner_try(s, k->step, t, &change, so));
    *so = change < -noise || (t == 1 && fabs(change / k->decrease + 1) < sqrt(rough));
    if (!*so && k->decrease > noise) {
        RO_TRY(ro_examiner_backtrack(s, k->step, t / TRIAL_RATIO, noise, MOST_TRIALS / 2, &change));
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
        RO_TRY(ro_examiner_escape(s, k->direction, k->curvature, f));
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
    RO_TRY(ro_examiner_backtrack(s, k->step, fmin(1, ro_solver_long_step(s, k->step)),
                                 search ? ro_solver_cost_noise(s) : 0, met ? 1 : MOST_TRIALS,
                                 &change));
    if (change == 0 || (met && s->examiner->lowest.grad_norm > s->now.grad_norm))
        return RO_OK;
    ro_examiner_move(s, f);
    if (!met && f->moved && f->error <= fmax(near, sqrt(tol)) && rest <= tol) {
        double bound;
        RO_TRY(bound_error(s, h, &bound));
        if (is_spent(s))
            bound = fmin(bound, rest + f->step * f->step);
        bound += noise_error(s, h);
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
        f->error = noise_error(s, &h) + (s->units.unknowns.curved ? DBL_EPSILON / 2 : 0);
        f->unresolved = true;
        f->blur = uncertainty(s, &h, ro_units_coarse_gauge(s));
    }
    if (s->now.grad_norm == 0 || (h.complete && f->error <= tol && !polish && !s->progress.noisy))
        return ro_examine_plateaus(s, ro_units_gauge(s), f);

    RO_TRY(solve(s, &h, &rest, f));
    if (f->lower)
        return RO_OK;
    f->step = k->decrease > 0 ? ro_solver_relative_step(s, k->step) : estimate;
    f->error = f->step + rest + noise_error(s, &h);
    const ro_gauge lenient = rounding_gauge(s);
    f->unresolved = ro_units_measure(s, lenient, k->step) <= near && rest <= near &&
                    (k->decrease > 0 ? k->decrease <= ro_solver_cost_noise(s)
                                     : noisier(s) * noise_share(s) >= 1);
    const ro_gauge coarse = ro_units_coarse_gauge(s);
    if (f->unresolved)
        f->blur = ro_units_measure(s, coarse, k->step) + uncertainty(s, &h, coarse);
    RO_TRY(
        ro_examine_plateaus(s, f->error > tol && f->unresolved ? lenient : ro_units_gauge(s), f));
    if (f->lower)
        return RO_OK;
    return take_newton_step(s, &h, rest, f);
}
