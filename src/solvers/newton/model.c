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

void ro_model_allocate(ro_solver *s, ro_model *m, ro_restraint restraint)
{
    m->trial = ro_solver_new_iterate(s);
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
    m->first_square = 0;
    return RO_OK;
}

/* The share of the gradient that the inner solve may leave. It falls with the gradient,
 * for superlinear convergence (Nocedal and Wright, 2006, 7.1), but no further than the tolerance
 * needs. */
static double forcing(const ro_solver *s, const ro_model *m)
{
    static const double tightest = 1e-8;
    if (ro_keeps_jacobian(s->problem) && m->krylov.hessian == ro_solver_gauss_newton)
        return free_forcing;
    const double share =
        nearly_quadratic(s)
            ? s->now.grad_norm / quadratic_margin
            : pow(fmin(sqrt(m->krylov.square / m->first_square), s->result.error), m->theta);
    return fmin(m->kappa,
                fmax(share, fmax(s->progress.tol / s->result.error / tol_margin, tightest)));
}

static ro_status minimize(ro_solver *s, ro_model *m, ro_product_fn hessian, ro_model_step *out)
{
    ro_krylov *k = &m->krylov;
    const bool regularized = k->restraint != RO_WITHIN_RADIUS;
    bool solved = false;
    RO_TRY(ro_krylov_begin(s, k, hessian, s->now.grad, m->bound));
    m->first_square = fmax(m->first_square, k->square);
    m->forcing = forcing(s, m);
    const double enough = m->forcing * m->forcing * k->square;
    for (uint64_t i = 0; i < m->max_inner && !k->ended && !solved; i++) {
        RO_TRY(ro_krylov_advance(s, k));
        /* The residual that a regularizer leaves makes a much smaller slope pointless. */
        const double pointless = k->shift * k->uu * k->shift / hidden_square;
        solved = k->square <= fmax(enough, pointless);
    }
    const bool restrained =
        regularized ? k->shift * k->uu > k->decrease / restraining_part : k->ended && k->square > 0;
    *out = (ro_model_step){k->decrease, sqrt(k->uu), restrained, solved && !restrained};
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

ro_status ro_model_step_once(ro_solver *s, ro_model *m, ro_product_fn hessian, ro_model_step *step,
                             double *ratio)
{
    RO_TRY(minimize(s, m, hessian, step));
    *ratio = -INFINITY;
    if (m->futile >= 2 || !(step->decrease > 0) || ro_solver_is_lost(s, 1, m->krylov.step))
        return ro_solver_halt(s, RO_STOP_STALLED);
    double change;
    RO_TRY(ro_solver_try_change(s, m->krylov.step, &m->trial, m->krylov.product, &change));
    *ratio = -change / step->decrease;
    s->progress.surprises +=
        *ratio < ro_poor_ratio && step->decrease < pow(s->units.range, 2) / 1e6;
    if (change < INFINITY && step->decrease < ro_solver_cost_noise(s) && step->solved)
        count_futile(s, m);
    if (*ratio > m->least_ratio)
        RO_SWAP(ro_iterate, s->now, m->trial);
    return RO_OK;
}
