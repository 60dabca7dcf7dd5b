#include "solvers/newton/model.h"

#include "problem/jacobian.h"
#include "solvers/line_search/line_search.h"

#include <float.h>

/* Where products are free, the inner solve runs to about its rounding. Where the cost is nearly
 * quadratic, it leaves the gradient's square over this; and never under a third of `tol`. */
static const double free_forcing = 1e3 * DBL_EPSILON, quadratic_margin = 100, tol_margin = 3;
/* A regularizer's residual hides a slope whose square is this much less, and it restrains a step
 * once it takes this part of the decrease. */
static const double hidden_square = 100, restraining_part = 4;
/* A Newton step has fallen short if it leaves over half the gradient, or this times its promise. */
static const double shortfall = 10;
/* A step on its way to the radius is tried each time it has grown by this factor, once it is this
 * share of the last one; but with so many products between two trials. */
static const double trial_growth = 1.4, untried_share = 0.25;
enum { TRIAL_SPACING = 5 };
/* A ratio this near 1 shows that a regularizer is far too strong. */
static const double close_ratio = 0.05;
/* Over this share of the range, a smooth cost follows its model. */
static const double short_share = 1e-3;
/* Where a cubic term makes the model miss, the trapezoid rule misses by half as much, not this. */
static const double quadratic_share = 0.05;

void ro_model_allocate(ro_solver *s, ro_model *m, ro_restraint restraint)
{
    m->trial = ro_solver_new_iterate(s);
    m->further = ro_solver_new_iterate(s);
    m->krylov = ro_krylov_allocate(s, restraint);
    /* Rounding delays the end of conjugate gradients, and products with a kept Jacobian are free.
     */
    if (!m->max_inner)
        m->max_inner =
            (ro_keeps_jacobian(s->problem) ? 4 : 2) * ro_manifold_dimension(s->problem->manifold);
}

static bool nearly_quadratic(const ro_solver *s)
{
    return s->problem->traits && s->problem->traits->nearly_quadratic;
}

ro_status ro_model_first_step(ro_solver *s, ro_model *m, double *length, double *slope)
{
    RO_TRY(ro_line_downhill(s, m->krylov.direction, slope));
    *slope = sqrt(-*slope);
    const double *d = m->krylov.direction;
    *length = *slope * (nearly_quadratic(s) ? 4 * s->now.grad_norm / ro_solver_norm(s, d)
                                            : ro_solver_long_step(s, d) / 2);
    m->futile = 0;
    m->first_square = m->last_length = 0;
    return RO_OK;
}

/* The share of the gradient that the inner solve may leave. It falls with the gradient,
 * for superlinear convergence (Nocedal and Wright, 2006, 7.1), but no further than the tolerance
 * needs, nor than the gradient's noise allows. */
static double forcing(const ro_solver *s, const ro_model *m)
{
    static const double tightest = 1e-8;
    if (ro_keeps_jacobian(s->problem) && m->krylov.hessian == ro_solver_gauss_newton)
        return free_forcing;
    const double share =
        nearly_quadratic(s)
            ? s->now.grad_norm / quadratic_margin
            : pow(fmin(sqrt(m->krylov.square / m->first_square), s->result.error), m->theta);
    const double needed = fmax(s->progress.tol / s->result.error / tol_margin, tightest);
    const double noise = s->progress.noisy ? s->progress.gradient_noise / s->units.gradient : 0;
    return fmax(fmin(m->kappa, fmax(share, needed)), fmin(noise, 0.5));
}

/* Tries the inner solver's present step, and keeps it in m->trial if it is the lowest so far. *pays
 * says whether the way from the last one kept a fair share of its promise. */
static ro_status try_step(ro_solver *s, ro_model *m, ro_model_step *best, bool *pays)
{
    const ro_krylov *k = &m->krylov;
    double change;
    RO_TRY(ro_solver_try_change(s, k->step, &m->further, k->product, &change));
    *pays = best->change - change > ro_poor_ratio * (k->decrease - best->decrease);
    if (best->decrease == 0 || change < best->change) {
        RO_SWAP(ro_iterate, m->trial, m->further);
        *best = (ro_model_step){.decrease = k->decrease, .change = change, .length = sqrt(k->uu)};
    }
    return RO_OK;
}

/* Along soft directions the step outgrows the model long before the inner solve ends, and one
 * evaluation then saves all the products that a refused step would waste. */
static bool is_worth_trying(ro_solver *s, const ro_model *m, const ro_model_step *best)
{
    const ro_krylov *k = &m->krylov;
    return k->restraint == RO_WITHIN_RADIUS && !s->problem->traits &&
           sqrt(k->uu) > fmax(trial_growth * best->length, untried_share * m->last_length) &&
           k->decrease - best->decrease > ro_solver_cost_noise(s);
}

/* Leaves the best step that was tried in *best, and its end in m->trial. */
static ro_status minimize(ro_solver *s, ro_model *m, ro_product_fn hessian, ro_model_step *best)
{
    ro_krylov *k = &m->krylov;
    bool solved = false, pays = true;
    RO_TRY(ro_krylov_begin(s, k, hessian, s->now.grad, m->bound));
    m->first_square = fmax(m->first_square, k->square);
    m->forcing = forcing(s, m);
    const double enough = m->forcing * m->forcing * k->square;
    for (uint64_t i = 0, tried = 0; i < m->max_inner && !k->ended && !solved; i++) {
        if (i >= tried + TRIAL_SPACING && is_worth_trying(s, m, best)) {
            tried = i;
            RO_TRY(try_step(s, m, best, &pays));
            if (!pays)
                return RO_OK;
        }
        RO_TRY(ro_krylov_advance(s, k));
        /* The residual that a regularizer leaves makes a much smaller slope pointless. */
        const double pointless = k->shift * k->uu * k->shift / hidden_square;
        solved = k->square <= fmax(enough, pointless);
    }
    if (!(k->decrease > 0) || ro_solver_is_lost(s, 1, k->step))
        return RO_OK;
    RO_TRY(try_step(s, m, best, &pays));
    if (best->decrease == k->decrease) {
        best->restrained = k->restraint == RO_WITHIN_RADIUS
                               ? k->ended && k->square > 0
                               : k->shift * k->uu > k->decrease / restraining_part;
        best->solved = solved && !best->restrained;
    }
    return RO_OK;
}

/* A Newton step that falls far short of its promise has met the rounding errors of the gradient.
 * Where the promise is not known, it takes two that hardly help. */
static void count_futile(const ro_solver *s, ro_model *m)
{
    const double before = s->now.grad_norm, after = m->trial.grad_norm;
    if (m->trusted && nearly_quadratic(s) &&
        after > fmin(0.5, shortfall * (m->forcing + before)) * before)
        m->futile = 2;
    else
        m->futile = after > before / 2 ? m->futile + 1 : 0;
}

/* Noise hides a small decrease, and makes nonsense of a difference of gradients: then the model is
 * far off although the cost is quadratic along the step. */
static ro_status watch_for_noise(ro_solver *s, ro_model *m, const ro_model_step *step)
{
    const double small = short_share * s->units.range, miss = fabs(step->change + step->decrease);
    if (-step->change < ro_poor_ratio * step->decrease && step->decrease < small * small)
        s->progress.surprises++;
    if (miss < ro_poor_ratio * step->decrease || isinf(miss) || s->progress.noisy ||
        ro_solver_has_exact_products(s))
        return RO_OK;
    double here, there;
    const ro_status status = ro_solver_slopes_to(s, &m->trial, m->krylov.product, &here, &there);
    if (status == RO_OK && fabs(step->change - (here + there) / 2) < quadratic_share * miss)
        s->progress.surprises += RO_MOST_SURPRISES;
    return status == RO_UNDEFINED ? RO_OK : status;
}

ro_status ro_model_step_once(ro_solver *s, ro_model *m, ro_product_fn hessian, ro_model_step *step,
                             double *ratio)
{
    *step = (ro_model_step){0};
    *ratio = -INFINITY;
    if (m->futile < 2)
        RO_TRY(minimize(s, m, hessian, step));
    if (step->decrease == 0)
        return ro_solver_halt(s, RO_STOP_STALLED);
    *ratio = -step->change / step->decrease;
    m->last_length = step->length;
    RO_TRY(watch_for_noise(s, m, step));
    if (step->change < INFINITY && step->decrease < ro_solver_cost_noise(s) && step->solved)
        count_futile(s, m);
    if (*ratio > m->least_ratio)
        RO_SWAP(ro_iterate, s->now, m->trial);
    return RO_OK;
}

double ro_next_weight(ro_weight_rule rule, double weight, double ratio, double felt)
{
    if (!(ratio > ro_poor_ratio))
        return fmax(rule.growth * weight, felt);
    if (ratio > ro_good_ratio)
        return weight / (fabs(ratio - 1) < close_ratio ? rule.fast_decay : rule.decay);
    return weight;
}
