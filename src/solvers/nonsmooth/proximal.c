/* The proximal gradient method for f + l1 |x|_1 (Chen, Ma, So and Zhang, 2020):  x = R_x(v), where
 *
 *     v minimizes  <g, v> + <v, P^-1 v> / (2 t) + l1 |x + v|_1  over the tangent space,
 *
 * and the diagonal P holds the units of the unknowns. The driver sees G = -P^-1 v / t as the
 * gradient, which vanishes at a minimizer. t is a Barzilai-Borwein step, cut until the cost falls.
 *
 * The retraction disturbs the zeros of x + v at second order, so they are restored at the end. */
#include "solvers/line_search/line_search.h"
#include "solvers/nonsmooth/tangent_prox.h"

#include <float.h>

enum {
    MOST_DUAL_STEPS = 500, /* a subproblem usually takes under 20 */
    MOST_CUTS = 60,        /* of t, which by then has shrunk past any precision */
    MOST_CORRECTIONS = 8   /* each gains up to 4 digits of the zeros */
};

static const double sufficient = 1e-4;      /* Armijo's share of the promised decrease */
static const double most_growth = 16;       /* of t in a step, as in the line searches */
static const double step_accuracy = 1e-2;   /* of a subproblem, far from the minimizer */
static const double zeros_accuracy = 1e-4;  /* of a correction */
static const double small_share = 0.1;      /* of a step, for what should be of second order */
static const double ulps = 4 * DBL_EPSILON; /* the rounding of a few operations */

typedef struct {
    double t;
    ro_short_steps short_steps;
    ro_iterate trial;
    ro_point *corrected;
    double *smooth, *latest_smooth; /* g at s->now, and at the latest point evaluated */
    double *normal;                 /* the last subproblem's multiplier, to start the next */
    double *units, *weights;        /* the diagonal of P, and l1 for each entry */
    double *step;
    bool *zeros; /* of x + v at s->now */
} proximal;

/* The subproblem is one of entries, which must be the coordinates of the metric too. A user's
 * manifold may not say so, and is tried. */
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
        suits = fabs(ro_vec_norm(size, u) - 1) < sqrt(DBL_EPSILON);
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
    p->corrected = ro_store_point(&s->store);
    double **const vectors[] = {&p->smooth, &p->latest_smooth, &p->normal,
                                &p->units,  &p->weights,       &p->step};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++)
        *vectors[i] = ro_store_vector(&s->store);
    p->zeros = ro_store_array(&s->store, s->size, sizeof(bool));
}

/* at->grad = G, whose entries are x_j / (t P_j), clamped to within l1 of g_j + n_j. */
static void map_gradient(ro_solver *s, proximal *p, const double *smooth, ro_iterate *at,
                         bool *zeros)
{
    const double l1 = s->problem->l1;
    if (l1 == 0)
        return;
    RO_ARENA_FRAME(&s->w->arena);
    double *to_zero = ro_scratch(s->w, s->size);
    for (size_t j = 0; j < s->size; j++)
        to_zero[j] = at->point->values[j] / (p->t * p->units[j]);
    /* The cost feels the normal part at first order, and the step only at second. */
    const ro_tangent_prox subproblem = {to_zero,
                                        smooth,
                                        p->weights,
                                        .share = step_accuracy,
                                        .unit = l1 * sqrt((double)s->size) / small_share,
                                        .rounding = ulps * (ro_vec_norm(s->size, smooth) + l1),
                                        .most_steps = MOST_DUAL_STEPS};
    ro_tangent_prox_solve(&subproblem, at->point, p->normal, at->grad, zeros, s->w);
}

/* A step about as long as the point. */
static double first_step(ro_solver *s, proximal *p, const double *smooth)
{
    ro_vec_copy(s->size, smooth, p->step);
    ro_solver_shape(s, p->step);
    return ro_solver_length_scale(s) / (ro_solver_norm(s, p->step) + s->problem->l1);
}

static ro_status amend(ro_solver *s, void *state, ro_iterate *at)
{
    proximal *p = state;
    if (!at->grad)
        return RO_OK;
    if (p->t == 0) {
        for (size_t j = 0; j < s->size; j++) {
            p->units[j] = 1;
            p->weights[j] = s->problem->l1;
            p->normal[j] = 0;
        }
        p->t = first_step(s, p, at->grad);
    }
    ro_vec_copy(s->size, at->grad, p->latest_smooth);
    map_gradient(s, p, p->latest_smooth, at, NULL);
    return RO_OK;
}

static void set_step(ro_solver *s, proximal *p, double t)
{
    p->t = t;
    map_gradient(s, p, p->smooth, &s->now, p->zeros);
    s->now.grad_norm = ro_solver_norm(s, s->now.grad);
}

/* The driver has evaluated other points since s->now. */
static ro_status recall_gradient(ro_solver *s, proximal *p)
{
    RO_TRY(ro_solver_reevaluate(s));
    RO_SWAP(double *, p->smooth, p->latest_smooth);
    return RO_OK;
}

static ro_status restart(ro_solver *s, void *state)
{
    proximal *p = state;
    RO_TRY(recall_gradient(s, p));
    for (size_t j = 0; j < s->size; j++)
        p->units[j] = 1;
    ro_solver_scale(s, p->units, p->units);
    p->short_steps = (ro_short_steps){0};
    set_step(s, p, first_step(s, p, p->smooth));
    return RO_OK;
}

/* The norm of the entries of y that should be 0. */
static double residue(size_t size, const bool *zeros, const double *y)
{
    double square = 0;
    for (size_t j = 0; j < size; j++)
        square += zeros[j] ? y[j] * y[j] : 0;
    return sqrt(square);
}

/* Moves the trial point by the shortest tangent vector that cancels those entries. */
static ro_status correct(ro_solver *s, proximal *p)
{
    RO_ARENA_FRAME(&s->w->arena);
    double *centre = ro_scratch(s->w, s->size), *width = ro_scratch(s->w, s->size);
    double *normal = ro_scratch(s->w, s->size), *u = ro_scratch(s->w, s->size);
    for (size_t j = 0; j < s->size; j++) {
        centre[j] = normal[j] = 0;
        width[j] = p->zeros[j] ? INFINITY : 0;
    }
    ro_point *y = p->trial.point;
    const ro_tangent_prox subproblem = {y->values,       centre,
                                        width,           .share = zeros_accuracy,
                                        .unit = DBL_MIN, .most_steps = MOST_DUAL_STEPS};
    ro_tangent_prox_solve(&subproblem, y, normal, u, NULL, s->w);
    ro_vec_scale(s->size, -1, u, u);
    RO_TRY(ro_point_retract(y, u, p->corrected, s->w));
    RO_SWAP(ro_point *, p->trial.point, p->corrected);
    return RO_OK;
}

/* Entries are set to 0 only when that leaves the manifold by no more than rounding. */
static ro_status restore_zeros(ro_solver *s, proximal *p, int corrections)
{
    const double negligible =
        ulps * sqrt((double)s->size) * fmin(1, ro_point_scale(s->now.point, s->w));
    for (; residue(s->size, p->zeros, p->trial.point->values) > negligible; corrections--) {
        if (corrections == 0)
            return RO_OK;
        RO_TRY(correct(s, p));
    }
    for (size_t j = 0; j < s->size; j++)
        if (p->zeros[j])
            p->trial.point->values[j] = 0;
    return ro_point_refresh(p->trial.point, s->w);
}

static ro_status finish(ro_solver *s, void *state)
{
    proximal *p = state;
    if (s->problem->l1 == 0)
        return RO_OK;
    RO_TRY(recall_gradient(s, p));
    set_step(s, p, p->t);
    if (residue(s->size, p->zeros, s->now.point->values) == 0)
        return RO_OK;
    ro_point_copy(s->now.point, p->trial.point);
    ro_status status = restore_zeros(s, p, MOST_CORRECTIONS);
    if (status == RO_OK)
        status = ro_solver_evaluate(s, &p->trial);
    if (status == RO_OK)
        RO_SWAP(ro_iterate, s->now, p->trial);
    return status == RO_UNDEFINED ? RO_OK : status;
}

static ro_status try_step(ro_solver *s, proximal *p, double *change)
{
    RO_TRY(ro_point_retract(s->now.point, p->step, p->trial.point, s->w));
    if (s->problem->l1 > 0)
        RO_TRY(restore_zeros(s, p, 0));
    RO_TRY(ro_solver_evaluate(s, &p->trial));
    return ro_solver_change_to(s, &p->trial, p->step, change);
}

/* With the step -t P G and the change y of G:  gg = <G, P G>, yg = -<y, P G> and yy = <y, P y>. */
static ro_status accept(ro_solver *s, proximal *p, double gg)
{
    RO_ARENA_FRAME(&s->w->arena);
    double *y = p->step, *scaled = ro_scratch(s->w, s->size);
    RO_TRY(ro_point_transport(p->trial.point, s->now.point, p->trial.grad, y, s->w));
    ro_vec_add(s->size, 1, y, -1, s->now.grad, y);
    ro_solver_scale(s, y, scaled);
    const double yg = -ro_solver_inner(s, scaled, s->now.grad), yy = ro_solver_inner(s, scaled, y);
    const bool curved = yg > gg / most_growth;
    const double t = curved ? ro_secant_step(&p->short_steps, p->t * (gg / yg), p->t * (yg / yy))
                            : p->t * most_growth;
    RO_SWAP(ro_iterate, s->now, p->trial);
    RO_SWAP(double *, p->smooth, p->latest_smooth);
    set_step(s, p, t);
    return RO_OK;
}

static ro_status step(ro_solver *s, void *state)
{
    proximal *p = state;
    for (int cut = 0; cut < MOST_CUTS; cut++) {
        ro_solver_scale(s, s->now.grad, p->step);
        const double gg = ro_solver_inner(s, s->now.grad, p->step);
        ro_vec_scale(s->size, -p->t, p->step, p->step);
        if (ro_solver_is_lost(s, 1, p->step))
            break;
        double change;
        RO_TRY(ro_outside_is_infinite(try_step(s, p, &change), &change));
        if (change <= -sufficient * p->t * gg)
            return accept(s, p, gg);
        set_step(s, p, p->t / (3 + cut)); /* harder each time, as t may be off by many orders */
    }
    return ro_solver_halt(s, RO_STOP_STALLED);
}

const ro_method ro_proximal = {.name = "proximal",
                               .summary = "proximal gradient steps, for a cost with an l1 term",
                               .state_size = sizeof(proximal),
                               .check = check,
                               .allocate = allocate,
                               .start = restart,
                               .restart = restart,
                               .step = step,
                               .takes_l1 = true,
                               .amend = amend,
                               .finish = finish};
