#include "solvers/line_search/line_search.h"

enum {
    MOST_TRIALS = 60,     /* enough to shrink or leap across the range of doubles */
    MOST_REFINEMENTS = 8, /* of a bracket that already holds a lower point */
    MOST_SECANT_GROWTH = 16
};
/* Armijo's share of the decrease that the slope promises (Nocedal and Wright, 2006, 3.1). */
static const double sufficient = 1e-4;
/* An interpolated trial keeps this share of its bracket from either end, so the bracket shrinks. */
static const double margin = 0.1;
/* The first extrapolation goes this many times as far as the last trial (Moré and Thuente, 1994).
 */
static const double least_leap = 1.1, first_leap = 4;
/* A short secant step under this share of the long one is preferred (Frassoldati and others). */
static const double much_shorter = 0.8;

ro_line ro_line_allocate(ro_solver *s)
{
    return (ro_line){.end = ro_solver_new_iterate(s),
                     .carried = ro_store_vector(&s->store),
                     .trial = ro_solver_new_iterate(s),
                     .trial_carried = ro_store_vector(&s->store)};
}

ro_status ro_line_check(const ro_problem *p, const void *state)
{
    (void)p;
    const ro_line_options *options = state;
    if (options->search == RO_ARMIJO && !isnan(options->flatness))
        return ro_fail(RO_BAD_OPTION, "line_search=armijo would ignore flatness");
    return RO_OK;
}

ro_status ro_line_downhill(ro_solver *s, double *d, double *slope)
{
    RO_TRY(ro_solver_precondition(s, s->now.grad, d));
    ro_vec_scale(s->size, -1, d, d);
    *slope = ro_solver_inner(s, s->now.grad, d);
    if (*slope > 0 && s->problem->preconditioner && !s->problem->traits)
        return ro_fail(RO_BAD_ARGUMENT, "the preconditioner is not positive definite");
    return RO_OK;
}

double ro_line_first_guess(ro_solver *s, const double *d, double slope)
{
    const double length = ro_solver_norm(s, d);
    if (s->problem->traits && s->problem->preconditioner) /* which is a little short of Newton's */
        return fmin(2, ro_solver_long_step(s, d));
    return fmin(-slope / length / s->progress.curvature / length, ro_solver_long_step(s, d));
}

/* phi(t) - phi(0) and phi'(t). Outside the domain they are infinite and NaN. */
typedef struct {
    double t, change, slope;
} sample;

static ro_status take_sample(ro_solver *s, ro_line *line, const double *d, double slope, double t,
                             sample *out)
{
    ro_iterate *trial = &line->trial;
    *out = (sample){t, INFINITY, NAN};
    ro_vec_scale(s->size, t, d, line->trial_carried);
    ro_status status = ro_solver_try(s, line->trial_carried, trial);
    if (status == RO_OK && !line->in_place)
        status = ro_point_transport(s->now.point, trial->point, d, line->trial_carried, s->w);
    if (status != RO_OK)
        return status == RO_UNDEFINED ? RO_OK : status;
    out->slope =
        ro_point_inner(trial->point, trial->grad, line->in_place ? d : line->trial_carried, s->w);
    out->change = ro_solver_change(s, trial, t * slope, t * out->slope);
    return RO_OK;
}

/* The minimizer of the cubic through two samples, as a share of the way from a to b. NaN if it
 * has none. */
static double cubic_share(sample a, sample b)
{
    const double unit = fabs(a.slope * (b.t - a.t));
    const double first = a.slope * (b.t - a.t) / unit, last = b.slope * (b.t - a.t) / unit;
    const double change = (b.change - a.change) / unit;
    const double square = 3 * change - 2 * first - last, cube = first + last - 2 * change;
    const double share = -first / (square + sqrt(square * square - 3 * cube * first));
    return share > 0 ? share : NAN;
}

static double clamp(double x, double low, double high)
{
    return fmin(fmax(x, low), high); /* NaN gives `low` */
}

/* Is a trial this far from the last one lost in rounding, or in what looks like noise? */
static bool is_futile(ro_solver *s, double t, const double *d)
{
    return ro_progress_suspects_noise(s) || ro_solver_is_lost(s, t, d);
}

ro_status ro_line_wolfe(ro_solver *s, ro_line *line, const double *d, double slope, double flatness)
{
    sample best = {0, 0, slope}, before = best, bound = {INFINITY, INFINITY, NAN};
    double t = line->t, leap = first_leap;
    for (int trial = 0, refinements = 0; trial < MOST_TRIALS; trial++) {
        sample at;
        RO_TRY(take_sample(s, line, d, slope, t, &at));
        const bool better = at.change <= sufficient * t * slope && at.change < best.change;
        if (better) {
            RO_SWAP(ro_iterate, line->end, line->trial);
            RO_SWAP(double *, line->carried, line->trial_carried);
            if (at.slope * (bound.t - best.t) > 0)
                bound = best;
            before = best;
            best = at;
            if (fabs(at.slope) <= flatness * -slope)
                break;
        } else {
            bound = at;
        }

        if (isinf(bound.t)) { /* still falling: leap further each time */
            const double share = cubic_share(before, best);
            /* After a long step the transported slope is rough, and the cubic may only creep. */
            const double least = trial == 0 ? least_leap : 2;
            t = before.t + (best.t - before.t) * (isnan(share) ? leap : clamp(share, least, leap));
            leap *= 2;
        } else if (best.t == 0) { /* nothing lower yet: shrink harder each time */
            t = bound.t * clamp(cubic_share(best, bound), margin / (1 + trial * trial), 1 - margin);
        } else {
            t = best.t + (bound.t - best.t) * clamp(cubic_share(best, bound), margin, 1 - margin);
            if (++refinements > MOST_REFINEMENTS)
                break;
        }
        if (isinf(t) || is_futile(s, fabs(t - best.t), d))
            break;
    }
    line->t = best.t;
    line->slope = best.slope;
    line->change = best.change;
    return RO_OK;
}

ro_status ro_line_armijo(ro_solver *s, ro_line *line, const double *d, double slope,
                         double allowance)
{
    double t = line->t;
    line->t = 0;
    for (int trial = 0; trial < MOST_TRIALS && (trial == 0 || !is_futile(s, t, d)); trial++) {
        sample at;
        RO_TRY(take_sample(s, line, d, slope, t, &at));
        if (at.change <= allowance + sufficient * t * slope) {
            RO_SWAP(ro_iterate, line->end, line->trial);
            RO_SWAP(double *, line->carried, line->trial_carried);
            line->t = t;
            line->slope = at.slope;
            line->change = at.change;
            break;
        }
        t *= clamp(cubic_share((sample){0, 0, slope}, at), margin / (1 + trial * trial), 0.5);
    }
    return RO_OK;
}

/* The line keeps the last sample, so that a search which ends on it needs no other. */
ro_status ro_line_sample(ro_line *line, double t, double *change, double *slope)
{
    sample at;
    line->t = 0;
    RO_TRY(take_sample(line->solver, line, line->direction, line->first_slope, t, &at));
    RO_SWAP(ro_iterate, line->end, line->trial);
    RO_SWAP(double *, line->carried, line->trial_carried);
    line->t = at.change < INFINITY ? t : 0;
    *change = line->change = at.change;
    line->slope = at.slope;
    if (slope)
        *slope = at.slope;
    return RO_OK;
}

static ro_status users_search(ro_solver *s, ro_line *line, const double *d, double slope)
{
    double t = line->t, change;
    line->solver = s;
    line->direction = d;
    line->first_slope = slope;
    line->t = 0;
    RO_TRY(s->line_search(line, slope, &t, s->line_search_data));
    if (!(t >= 0 && t < INFINITY))
        return ro_fail(RO_BAD_ARGUMENT, "the line search gave the step %g", t);
    if (t == 0)
        line->t = 0;
    return t == line->t ? RO_OK : ro_line_sample(line, t, &change, &slope);
}

ro_status ro_line_search(ro_solver *s, ro_line *line, const double *d, double slope,
                         const ro_line_options *options)
{
    if (!(slope < 0)) {
        line->t = 0;
        return RO_OK;
    }
    if (s->line_search)
        return users_search(s, line, d, slope);
    return options->search == RO_ARMIJO ? ro_line_armijo(s, line, d, slope, 0)
                                        : ro_line_wolfe(s, line, d, slope, options->flatness);
}

double ro_line_secant(const ro_line *line, double slope)
{
    return line->t / fmax(1 - line->slope / slope, 1.0 / MOST_SECANT_GROWTH);
}

double ro_secant_step(ro_short_steps *steps, double long_step, double short_step)
{
    steps->last[steps->count++ % RO_SHORT_STEPS] = short_step;
    double t = long_step;
    for (size_t i = 0; short_step < much_shorter * long_step && i < RO_SHORT_STEPS; i++)
        if (steps->last[i] > 0)
            t = fmin(t, steps->last[i]);
    return t;
}
