/* Levenberg and Marquardt's method for a problem that solves its own equations,
 *
 *     (J^T J + damping D) u = -grad.
 *
 * Steps are undamped until one fails: a long chain of poses has eigenvalues down to 1e-12 D, which
 * any fixed damping would freeze. */
#include "problem/blocks/equations.h"
#include "solvers/driver/method.h"

#include <float.h>

/* The cost is then within 1e-14 of its least value, which is about its own rounding error. */
#define TOLERANCE 1e-7

/* The true decrease over the model's: enough to take a step, and to trust the model less or more
 * (Nocedal and Wright, 2006, Algorithm 4.1). */
static const double least_ratio = 1e-3, poor_ratio = 0.25, good_ratio = 0.75;
static const double damping_growth = 4, damping_decay = 0.1;

/* Of the curvature along a step: damping that hardly shortens it. */
static const double needless_damping = 0.05;

/* Less is lost in the rounding of a factorization. */
static const double least_damping = 100 * DBL_EPSILON;

/* Steps this damped are so short that what the model misses is noise. */
static const double short_damping = 1e4, most_damping = 1e12;
/* A change this many times the promised one is then taken for that noise. */
static const double noise_ratio = 10;

static const double summation_error = 1e3 * DBL_EPSILON;

enum { MOST_FUTILE = 2, MOST_CORRECTIONS = 2, PROBE_STEPS = 4 };

typedef struct {
    ro_iterate trial;
    ro_point *spare;
    double *u, damping;
    ro_normal_step step; /* u, from s->now */
    bool linearized;     /* at s->now, rather than at a trial that failed */
    bool descends;       /* whether `trial` is a lower point that a probe has found */
    double least_decrease, seen_noise;
    int futile; /* steps in a row, within the noise, that promised no less than an earlier one */
} sparse_state;

static void allocate(ro_solver *s, void *state)
{
    sparse_state *m = state;
    m->trial = ro_solver_new_iterate(s);
    m->spare = ro_store_point(&s->store);
    m->u = ro_store_vector(&s->store);
    s->now.equations = m->trial.equations = ro_store_equations(&s->store, s->problem);
    m->linearized = true;
    m->least_decrease = INFINITY;
}

static ro_status solve(ro_solver *s, sparse_state *m)
{
    if (!m->linearized)
        RO_TRY(ro_solver_evaluate(s, &s->now));
    m->linearized = true;
    return s->problem->normal->solve(s->now.equations, &s->now, m->damping, m->u, &m->step, s->w);
}

/* Residuals that are off by e change the cost by |r| e. */
static double noise(const ro_solver *s, const sparse_state *m)
{
    const double rounding = m->step.rounding;
    return summation_error * s->now.cost + rounding + sqrt(s->now.cost) * sqrt(rounding) +
           m->seen_noise;
}

/* The larger of each unknown's move and of |J u| / |r|, the relative offset of Bates and Watts
 * (1981), which depends on no origin. */
static double error_of(const ro_solver *s, const ro_normal_step *step)
{
    const double real = step->decrease - step->rounding;
    return fmax(step->largest, real > 0 ? sqrt(real / s->now.cost) : 0);
}

/* Along a geodesic where there is one, as the model's curvature is that of geodesics. */
static ro_status try_from(ro_solver *s, sparse_state *m, const ro_point *from)
{
    m->linearized = false;
    RO_TRY((from->manifold->ops.exp ? ro_point_exp : ro_point_retract)(from, m->u, m->trial.point,
                                                                       s->w));
    return ro_solver_evaluate(s, &m->trial);
}

/* Gauss-Newton steps stay on a saddle that a symmetry holds them to. From a point near it they
 * shrink the directions of positive curvature, and stretch the others. */
static ro_status probe(ro_solver *s, sparse_state *m)
{
    const ro_normal_equations *equations = s->problem->normal;
    const double lower = s->now.cost - noise(s, m);
    equations->perturb(s->now.equations, &s->now, m->u, s->w);
    RO_TRY(try_from(s, m, s->now.point));
    for (int k = 1; k < PROBE_STEPS && m->trial.cost >= lower; k++) {
        RO_TRY(equations->correct(m->trial.equations, &m->trial, 0, m->u, &(double){0}, s->w));
        RO_SWAP(ro_point *, m->spare, m->trial.point);
        RO_TRY(try_from(s, m, m->spare));
    }
    m->descends = m->trial.cost < lower;
    return RO_OK;
}

/* Only an undamped step can show convergence. */
static ro_status measure(ro_solver *s, void *state)
{
    sparse_state *m = state;
    if (s->now.cost <= s->settings.target && s->result.iterations > 0)
        return RO_OK;
    RO_TRY(solve(s, m));
    if (m->damping > 0 && error_of(s, &m->step) <= s->progress.tol) {
        m->damping = 0;
        RO_TRY(solve(s, m));
    }
    s->result.error = error_of(s, &m->step);
    const bool stationary =
        s->result.error <= fmin(s->progress.tol, TOLERANCE) || m->step.decrease == 0;
    if (stationary && s->now.cost > noise(s, m) &&
        (m->step.balanced || s->result.iterations == 0)) {
        const ro_status status = probe(s, m);
        RO_TRY(status == RO_UNDEFINED ? RO_OK : status);
        s->result.error = m->descends ? INFINITY : s->result.error;
    }
    return RO_OK;
}

/* No step helps. A tolerance that the user set is a promise, which rounding does not excuse. */
static ro_status stall(ro_solver *s, sparse_state *m)
{
    m->damping = 0;
    RO_TRY(solve(s, m));
    s->result.error = error_of(s, &m->step);
    const bool rounding = m->step.decrease <= noise(s, m) && !(s->settings.tol > 0);
    return ro_solver_halt(s, rounding ? RO_STOP_ROUNDING : RO_STOP_STALLED);
}

/* A step that turns a long chain moves its poses along tangents, and so stretches it. The cost may
 * rise though the step was right, and one more from its end then removes the stretch: a
 * second-order correction (Fletcher, 1982). */
static ro_status correct(ro_solver *s, sparse_state *m)
{
    const double wanted = s->now.cost - poor_ratio * m->step.decrease;
    for (int k = 0; k < MOST_CORRECTIONS && m->trial.cost > wanted; k++) {
        double decrease;
        RO_TRY(s->problem->normal->correct(m->trial.equations, &m->trial, m->damping, m->u,
                                           &decrease, s->w));
        if (m->trial.cost - decrease > s->now.cost + m->step.decrease)
            break;
        RO_SWAP(ro_point *, m->spare, m->trial.point);
        RO_TRY(try_from(s, m, m->spare));
    }
    return RO_OK;
}

/* The change in cost. Within the noise it is the trapezoid rule on the slopes at both ends. */
static ro_status try_step(ro_solver *s, sparse_state *m, double *change)
{
    RO_TRY(try_from(s, m, s->now.point));
    if (m->step.decrease > noise(s, m) && m->damping < 1)
        RO_TRY(correct(s, m));
    *change = m->trial.cost - s->now.cost;
    if (m->damping >= short_damping && fabs(*change) > noise_ratio * m->step.decrease)
        m->seen_noise = fabs(*change);
    if (fabs(*change) > noise(s, m) || m->step.decrease > noise(s, m))
        return RO_OK;
    *change = (ro_solver_inner(s, s->now.grad, m->u) + ro_solver_inner(s, m->trial.grad, m->u)) / 2;
    return RO_OK;
}

static void adapt_damping(sparse_state *m, double ratio)
{
    const double curvature = 2 * m->step.decrease / m->step.square; /* damping that halves u */
    if (!(ratio > poor_ratio))
        m->damping = fmax(damping_growth * m->damping, fmax(curvature, least_damping));
    else if (ratio > good_ratio)
        m->damping *= m->damping > needless_damping * curvature ? damping_decay : 0;
}

/* Ends with a trial that is good enough. */
static ro_status search(ro_solver *s, sparse_state *m)
{
    const bool hidden = m->step.decrease <= noise(s, m);
    m->futile = hidden && m->step.decrease >= m->least_decrease ? m->futile + 1 : 0;
    m->least_decrease = hidden ? fmin(m->least_decrease, m->step.decrease) : INFINITY;
    if (m->futile >= MOST_FUTILE)
        return stall(s, m);
    for (;;) {
        if (!(m->step.decrease > 0) || m->damping > most_damping)
            return stall(s, m);
        double change;
        RO_TRY(ro_outside_is_infinite(try_step(s, m, &change), &change));
        const double ratio = -change / m->step.decrease;
        adapt_damping(m, ratio);
        if (ratio > least_ratio)
            return RO_OK;
        RO_TRY(solve(s, m));
    }
}

static ro_status step(ro_solver *s, void *state)
{
    sparse_state *m = state;
    if (!m->descends)
        RO_TRY(search(s, m));
    m->descends = false;
    RO_SWAP(ro_iterate, s->now, m->trial);
    m->linearized = true;
    return RO_OK;
}

const ro_method ro_sparse_levenberg_marquardt = {.name = "levenberg-marquardt",
                                                 .state_size = sizeof(sparse_state),
                                                 .allocate = allocate,
                                                 .step = step,
                                                 .measure = measure,
                                                 .tolerance = TOLERANCE};
