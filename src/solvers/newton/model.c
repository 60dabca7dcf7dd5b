#include "solvers/newton/model.h"

#include "solvers/line_search/line_search.h"

void ro_model_allocate(ro_solver *s, void *state)
{
    ro_model *m = state;
    m->trial = ro_solver_new_iterate(s);
    m->step = ro_store_vector(&s->store);
    m->residual = ro_store_vector(&s->store);
    m->preconditioned = ro_store_vector(&s->store);
    m->direction = ro_store_vector(&s->store);
    m->product = ro_store_vector(&s->store);
    if (!m->max_inner)
        m->max_inner = ro_manifold_dimension(s->problem->manifold) + 1;
}

static bool nearly_quadratic(const ro_solver *s)
{
    return s->problem->traits && s->problem->traits->nearly_quadratic;
}

ro_status ro_model_first_step(ro_solver *s, ro_model *m, double *length, double *slope)
{
    RO_TRY(ro_line_downhill(s, m->direction, slope));
    *slope = sqrt(-*slope);
    const double length_scale =
        nearly_quadratic(s) ? 4 * s->now.grad_norm : ro_solver_length_scale(s) / 2;
    *length = length_scale * *slope / ro_solver_norm(s, m->direction);
    return RO_OK;
}

/* The share of the gradient that the inner solve may leave: in proportion to the gradient, for
 * quadratic convergence, and no less than the tolerance needs. */
static double forcing(const ro_solver *s)
{
    const double norm = s->now.grad_norm;
    const double share = nearly_quadratic(s) ? 0.01 * norm : norm / s->progress.first_grad_norm;
    return fmin(0.1, fmax(share, fmax(0.3 * s->progress.tol / s->result.error, 1e-8)));
}

ro_status ro_model_begin(ro_solver *s, ro_model *m, double *enough)
{
    *enough = forcing(s) * s->now.grad_norm;
    ro_vec_zero(s->size, m->step);
    ro_vec_zero(s->size, m->direction);
    /* A small gradient is the difference of large vectors: make it tangent again. */
    return ro_point_transport(s->now.point, s->now.point, s->now.grad, m->residual, s->w);
}

/* A Newton step that falls far short of its promise has met the rounding errors of the gradient.
 * Where the promise is not known, it takes two that hardly help. */
static void count_futile(const ro_solver *s, ro_model *m)
{
    const double before = s->now.grad_norm, after = m->trial.grad_norm;
    if (m->trusted && nearly_quadratic(s) && after > fmin(0.5, 10 * (forcing(s) + before)) * before)
        m->futile = 2;
    else
        m->futile = after > before / 2 ? m->futile + 1 : 0;
}

ro_status ro_model_judge(ro_solver *s, ro_model *m, const ro_model_step *step, double *ratio)
{
    *ratio = -INFINITY;
    if (m->futile >= 2 || !(step->decrease > 0) ||
        ro_solver_negligible(s, ro_solver_norm(s, m->step)))
        return ro_solver_halt(s, RO_STOP_STALLED);
    double change;
    RO_TRY(ro_solver_try_change(s, m->step, &m->trial, m->product, &change));
    *ratio = -change / step->decrease;
    if (change < INFINITY && step->decrease < ro_solver_cost_noise(s) && step->solved)
        count_futile(s, m);
    if (*ratio > 0.1)
        RO_SWAP(ro_iterate, s->now, m->trial);
    return RO_OK;
}
