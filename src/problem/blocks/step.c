/* The equations, solved. Where the residuals are not small, Gauss-Newton steps converge only
 * linearly, and on a long chain very slowly. So near the answer an undamped step takes in more of
 * the Hessian: exactly, where that is the manifold's curvature, and else by secants. */
#include "problem/blocks/normal.h"

#include "linalg/vector.h"

#include <math.h>

/* Of a step, in the norm of J. */
static const double step_accuracy = 0.03;

/* |J u| / |r|, below which the Hessian is steady enough for secants. */
static const double secant_offset = 0.03;

/* After a failure of the model with curvature, and after each success. */
static const double caution_growth = 10, caution_decay = 0.3;

/* The least share that is held back: rounding in the gradient moves a gauge by eps over it. */
static const double least_offset = 1e-6;

/* Without a factorization no gauge is held, and this keeps the gradient's noise from driving it. */
static const double jacobi_damping = 1e-10;

/* Once |J u| / |r| is between the last two, one step gets a random part of this size. The steps
 * that follow are then a power iteration, which finds negative curvature at no cost. */
static const double shake = 1e-5, least_shaken = 1e-4, most_shaken = 0.03;

/* Of the cost: a gain that its rounding hides. */
static const double negligible_gain = 100 * DBL_EPSILON;

/* A curved leaf has the unit 1. A flat entry has its own size; or, where that is near 0, the move
 * that would double the cost of its blocks. A move that rounding explains does not count. */
static double largest_move(const ro_block_normal *n, const ro_iterate *at)
{
    double largest = 0; /* squared */
    for (size_t i = 0; i < n->blocks->factors.count; i++) {
        const ro_block_factor *f = &n->blocks->factors.list[i];
        for (size_t l = 0; f->node >= 0 && l < f->type->leaf_count; l++) {
            const ro_factor_leaf *leaf = &f->type->leaves[l];
            const size_t row = ro_factor_row(n, f) + leaf->coordinate;
            const double local = n->local_costs[n->system.place[f->node]];
            const double *x = ro_leaf_point(f, leaf, at->point).values;
            for (size_t k = 0; k < leaf->dimension; k++) {
                const double d = n->system.scale[row + k], u = n->solution[row + k];
                const double unit = leaf->flat ? d * x[k] * x[k] + 2 * local : d;
                if (d * u * u > largest * unit && (!leaf->flat || d * u * u > 2 * n->rounding))
                    largest = d * u * u / unit;
            }
        }
    }
    return sqrt(largest);
}

/* Adds to the solution a random step with |J u| about share |r|. An unknown without influence shows
 * no unit, and moves by that share. */
static void add_noise(ro_block_normal *n, double cost, double share, double *room, ro_workspace *w)
{
    const size_t order = n->system.H.order;
    ro_random_normal(w, order, room);
    for (size_t k = 0; k < order; k++) {
        const double length = sqrt(cost / (double)order / n->system.scale[k]);
        n->solution[k] += room[k] * share * (n->system.scale[k] > RO_LEAST_SCALE ? length : 1);
    }
}

/* A gauge is left alone. */
static void shake_once(ro_block_normal *n, double cost, double gain, double *room, ro_workspace *w)
{
    const double offset = sqrt(gain / cost);
    if (offset > most_shaken) {
        n->shaken = false;
    } else if (!n->shaken && offset > least_shaken && !n->system.singular) {
        add_noise(n, cost, shake, room, w);
        n->shaken = true;
    }
}

/* Solves with a share of the curvature, and the secants. Conjugate gradients leave
 * u . (H + damping D) u = -g . u however early they stop, which gives the decrease. */
static ro_status solve(ro_block_normal *n, const ro_iterate *at, double damping, double share,
                       bool may_shake, double *u, ro_normal_step *step, ro_workspace *w)
{
    const size_t order = n->system.H.order;
    if (n->system.jacobi_left > 0)
        damping = fmax(damping, jacobi_damping);
    RO_TRY(ro_curvature_set_share(n, at->point, n->by_rows ? 0 : share, w));
    const ro_block_request request = {ro_secant_begin(&n->secant, n->gradient), damping,
                                      step_accuracy, negligible_gain * at->cost};
    RO_TRY(ro_block_normal_solve(n, at->point, &request, w));
    if (may_shake)
        shake_once(n, at->cost, ro_vec_dot(order, request.b, n->solution) / 2, u, w);
    ro_secant_finish(&n->secant, n->gradient, n->solution);
    step->square = 0;
    for (size_t k = 0; k < order; k++)
        step->square += n->system.scale[k] * n->solution[k] * n->solution[k];
    step->decrease = (damping * step->square - ro_vec_dot(order, n->gradient, n->solution)) / 2;
    ro_block_normal_expand(n, n->solution, u);
    return RO_OK;
}

static ro_status solve_plainly(ro_block_normal *n, const ro_iterate *at, double damping, double *u,
                               ro_normal_step *step, ro_workspace *w)
{
    ro_secant_forget(&n->secant);
    const ro_status status = solve(n, at, damping, 0, false, u, step, w);
    ro_secant_forget(&n->secant);
    return status;
}

/* A share of the curvature is held back, in proportion to the last step. Else a gauge direction
 * would have a little negative curvature everywhere but at the answer. */
static ro_status solve_undamped(ro_block_normal *n, const ro_iterate *at, double *u,
                                ro_normal_step *step, ro_workspace *w)
{
    if (n->offset > secant_offset)
        ro_secant_forget(&n->secant);
    n->caution = fmax(caution_decay * n->caution, 1);
    ro_status status;
    while ((status = solve(n, at, 0, fmax(1 - n->caution * n->offset, 0), true, u, step, w)) ==
               RO_UNDEFINED &&
           n->system.indefinite)
        n->caution *= caution_growth;
    RO_TRY(status);
    n->offset = fmax(sqrt(step->decrease / at->cost), least_offset);
    return RO_OK;
}

/* Were D to follow diag H at once, an unknown that has lost its influence would run away (Moré,
 * 1978). Were it to stay, that unknown would be taken for a gauge. */
static void steady_scale(ro_block_normal *n)
{
    static const double decay = 0.5, most_excess = 1e4;
    for (size_t k = 0; k < n->system.H.order; k++) {
        double *d = &n->system.scale[k];
        *d = n->damped_scale[k] = fmax(*d, fmin(decay * n->damped_scale[k], most_excess * *d));
    }
    ro_system_changed(&n->system);
}

ro_status ro_block_normal_step(void *state, const ro_iterate *at, double damping, double *u,
                               ro_normal_step *step, ro_workspace *w)
{
    ro_block_normal *n = state;
    step->shaken = n->shaken;
    if (damping > 0) {
        n->caution = fmin(caution_growth * n->caution, 1 / n->offset);
        steady_scale(n);
    }
    RO_TRY(damping > 0 ? solve_plainly(n, at, damping, u, step, w)
                       : solve_undamped(n, at, u, step, w));
    step->rounding = n->rounding;
    step->largest = largest_move(n, at);
    return RO_OK;
}

ro_status ro_block_normal_correct(void *state, const ro_iterate *at, double damping, double *u,
                                  double *decrease, ro_workspace *w)
{
    ro_normal_step step = {0};
    RO_TRY(solve_plainly(state, at, damping, u, &step, w));
    *decrease = step.decrease;
    return RO_OK;
}

void ro_block_normal_perturb(void *state, const ro_iterate *at, double *u, ro_workspace *w)
{
    static const double share = 0.01;
    ro_block_normal *n = state;
    ro_vec_zero(n->system.H.order, n->solution);
    add_noise(n, at->cost, share, u, w);
    ro_block_normal_expand(n, n->solution, u);
}
