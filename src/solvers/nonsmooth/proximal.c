/* The proximal gradient method for f + l1 |x|_1 (Chen, Ma, So and Zhang, 2020):  x = R_x(v), where
 *
 *     v minimizes  <g, v> + |v|^2 / (2 t) + l1 |x + v|_1  over the tangent space.
 *
 * The driver sees -v / t as the gradient, which vanishes at a minimizer. t is a Barzilai-Borwein
 * step, cut until the cost falls. */
#include "solvers/line_search/line_search.h"

#include <float.h>

enum { MOST_DUAL_STEPS = 500, MOST_CUTS = 60 };

typedef struct {
    double t;
    ro_short_steps short_steps;
    ro_iterate trial;
    double *smooth, *latest_smooth; /* g at s->now, and at the latest point evaluated */
    double *normal, *ahead;         /* the multiplier that keeps v tangent, and its extrapolation */
    double *step, *spare;
} proximal;

/* The subproblem is one of entries, which must be the coordinates of the metric too. */
static ro_status check(const ro_problem *p, const void *state)
{
    (void)state;
    const ro_manifold *m = p->manifold;
    const size_t size = ro_point_size(m);
    if (p->l1 == 0)
        return RO_OK;
    ro_workspace *w;
    RO_TRY(ro_workspace_create(&w, m, 0));
    ro_point x = ro_point_scratch(m, w);
    double *u = ro_scratch(w, ro_tangent_size(m));
    bool suits = size == ro_tangent_size(m) && size == ro_ambient_size(m) &&
                 ro_point_randomize(&x, w) == RO_OK;
    if (suits && ro_manifold_dimension(m) > 0) {
        ro_point_random_tangent(&x, u, w);
        suits = fabs(ro_vec_norm(size, u) - 1) < 1e-10;
    }
    ro_workspace_destroy(w);
    return suits ? RO_OK
                 : ro_fail(RO_UNSUPPORTED,
                           "the metric of %s is not that of its entries; use subgradient",
                           ro_manifold_name(m));
}

static void allocate(ro_solver *s, void *state)
{
    proximal *p = state;
    p->trial = ro_solver_new_iterate(s);
    double **const vectors[] = {&p->smooth, &p->latest_smooth, &p->normal,
                                &p->ahead,  &p->step,          &p->spare};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++)
        *vectors[i] = ro_store_vector(&s->store);
}

/* out = (x - shrink(x - t (g + n), t l1)) / t, free of cancellation. */
static void shrink(const ro_solver *s, double t, const double *x, const double *g, const double *n,
                   double *out)
{
    const double l1 = s->problem->l1;
    for (size_t j = 0; j < s->size; j++) {
        const double low = g[j] + n[j] - l1, high = g[j] + n[j] + l1, to_zero = x[j] / t;
        out[j] = to_zero < low ? low : to_zero > high ? high : to_zero;
    }
}

/* at->grad = -v / t, by accelerated ascent on the normal multiplier, from its last value. */
static void map_gradient(ro_solver *s, proximal *p, const double *smooth, ro_iterate *at)
{
    const size_t size = s->size;
    const double rounding = 4 * DBL_EPSILON * (ro_vec_norm(size, smooth) + s->problem->l1);
    double *excess = p->spare;
    ro_point_project(at->point, p->normal, excess, s->w);
    ro_vec_add(size, 1, p->normal, -1, excess, p->normal);
    ro_vec_copy(size, p->normal, p->ahead);
    for (int steps = 0, k = 0; steps < MOST_DUAL_STEPS; steps++, k++) {
        shrink(s, p->t, at->point->values, smooth, p->ahead, excess);
        ro_point_project(at->point, excess, at->grad, s->w);
        ro_vec_add(size, 1, excess, -1, at->grad, excess);
        /* The cost feels the excess at first order, and the step only at second. */
        const double norm = ro_vec_norm(size, at->grad);
        const double share = fmin(1e-2, 0.1 * norm / s->problem->l1 / sqrt((double)size));
        if (ro_vec_norm(size, excess) <= fmax(share * norm, rounding))
            break;
        ro_vec_add(size, 1, p->ahead, -1, excess, p->ahead);
        ro_vec_add(size, 1, p->ahead, -1, p->normal, p->normal); /* the move */
        k = ro_vec_dot(size, excess, p->normal) > 0 ? 0 : k;
        ro_vec_add(size, 1, p->ahead, k / (k + 3.0), p->normal, p->normal);
        RO_SWAP(double *, p->normal, p->ahead);
    }
    ro_vec_copy(size, p->ahead, p->normal);
}

static ro_status amend(ro_solver *s, void *state, ro_iterate *at)
{
    proximal *p = state;
    if (!s->started) {
        p->t = ro_solver_length_scale(s) / (ro_solver_norm(s, at->grad) + s->problem->l1);
        ro_vec_zero(s->size, p->normal);
        ro_vec_copy(s->size, at->grad, p->smooth);
    }
    ro_vec_copy(s->size, at->grad, p->latest_smooth);
    if (s->problem->l1 > 0)
        map_gradient(s, p, p->latest_smooth, at);
    return RO_OK;
}

static void set_step(ro_solver *s, proximal *p, double t)
{
    p->t = t;
    if (s->problem->l1 > 0)
        map_gradient(s, p, p->smooth, &s->now);
    s->now.grad_norm = ro_solver_norm(s, s->now.grad);
}

static ro_status accept(ro_solver *s, proximal *p)
{
    RO_TRY(ro_point_transport(p->trial.point, s->now.point, p->trial.grad, p->step, s->w));
    const double norm = s->now.grad_norm;
    const double left = ro_solver_inner(s, p->step, s->now.grad) / norm / norm;
    ro_vec_add(s->size, 1, p->step, -1, s->now.grad, p->step);
    const double change = ro_solver_norm(s, p->step) / norm,
                 long_step = p->t / fmax(1 - left, 1.0 / 16);
    const double t =
        ro_secant_step(&p->short_steps, long_step, p->t * (1 - left) / change / change);
    RO_SWAP(ro_iterate, s->now, p->trial);
    RO_SWAP(double *, p->smooth, p->latest_smooth);
    set_step(s, p, left < 15.0 / 16 ? t : long_step);
    return RO_OK;
}

static ro_status step(ro_solver *s, void *state)
{
    proximal *p = state;
    for (int cut = 0; cut < MOST_CUTS && !ro_solver_negligible(s, p->t * s->now.grad_norm); cut++) {
        double change = INFINITY;
        ro_vec_scale(s->size, -p->t, s->now.grad, p->step);
        RO_TRY(ro_solver_try_change(s, p->step, &p->trial, p->step, &change));
        if (change <= -1e-4 * p->t * s->now.grad_norm * s->now.grad_norm)
            return accept(s, p);
        set_step(s, p, p->t / (3 + cut));
    }
    return ro_solver_halt(s, RO_STOP_STALLED);
}

const ro_method ro_proximal = {.name = "proximal",
                               .summary = "proximal gradient steps, for a cost with an l1 term",
                               .state_size = sizeof(proximal),
                               .check = check,
                               .allocate = allocate,
                               .step = step,
                               .takes_l1 = true,
                               .amend = amend};
