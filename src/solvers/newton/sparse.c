/* Levenberg and Marquardt's method for a problem that solves its own equations,
 *
 *     (J^T J + damping D) u = -grad.
 *
 * Steps are undamped until one fails: a long chain of poses has eigenvalues down to 1e-19 D, which
 * any fixed damping would freeze. */
#include "problem/blocks/equations.h"
#include "solvers/newton/model.h"

/* The true decrease over the model's that is enough to take a step, as in Ceres. */
static const double least_ratio = 1e-3;

/* Of the curvature along a step: damping that hardly shortens it. */
static const double needless_damping = 0.1;

/* Of the undamped step's largest move: short enough for a failure to be noise, if it is by so many
 * times the slopes that no wrong Jacobian explains it; and so short that any failure may be. */
static const double short_move = 1e-3, noise_ratio = 3, tiny_move = 1e-6;

enum { MOST_FUTILE = 2, MOST_CORRECTIONS = 2, PROBE_STEPS = 4 };

typedef struct {
    ro_iterate trial;
    double change; /* of the cost, from s->now to the trial */
    ro_point *spare;
    double *u, damping;
    ro_normal_step step; /* u, from s->now */
    bool linearized;     /* at s->now, rather than at a trial that failed */
    bool descends;       /* whether `trial` is a lower point that a probe has found */
    double undamped_move, least_decrease, seen_noise;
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

static ro_status linearize(ro_solver *s, sparse_state *m)
{
    if (!m->linearized)
        RO_TRY(ro_solver_evaluate(s, &s->now));
    m->linearized = true;
    return RO_OK;
}

/* Residuals that are off by e change the cost by |r| e, and the blocks' errors add at random. */
static ro_status solve(ro_solver *s, sparse_state *m)
{
    RO_TRY(linearize(s, m));
    RO_TRY(s->problem->normal->solve(s->now.equations, &s->now, m->damping, m->u, &m->step, s->w));
    m->undamped_move = m->damping > 0 ? m->undamped_move : m->step.largest;
    const double rounding = m->step.rounding, each = s->now.cost / (double)s->problem->terms;
    s->progress.cost_noise = rounding + 2 * sqrt(each) * sqrt(rounding) + m->seen_noise;
    return RO_OK;
}

static ro_status undamp(ro_solver *s, sparse_state *m)
{
    if (m->damping == 0)
        return RO_OK;
    m->damping = 0;
    return solve(s, m);
}

/* |J u| / |r|, the relative offset of Bates and Watts (1981), which depends on no origin. */
static double offset_of(const ro_solver *s, const ro_normal_step *step)
{
    const double real = step->decrease - step->rounding;
    return real > 0 ? sqrt(real / s->now.cost) : 0;
}

static double error_of(const ro_solver *s, const ro_normal_step *step)
{
    return fmax(step->largest, offset_of(s, step));
}

/* Along a geodesic where there is one, as the model's curvature is that of geodesics. It uses
 * up m->u. */
static ro_status try_from(ro_solver *s, sparse_state *m, const ro_point *from)
{
    m->linearized = false;
    RO_TRY((from->manifold->ops.exp ? ro_point_exp : ro_point_retract)(from, m->u, m->trial.point,
                                                                       s->w));
    RO_TRY(ro_solver_evaluate(s, &m->trial));
    return ro_solver_change_to(s, &m->trial, m->u, &m->change);
}

static ro_status try_further(ro_solver *s, sparse_state *m)
{
    RO_SWAP(ro_point *, m->spare, m->trial.point);
    return try_from(s, m, m->spare);
}

/* Gauss-Newton steps stay on a saddle that a symmetry holds them to. From a point near it they
 * shrink the directions of positive curvature, and stretch the others. Steps that were shaken
 * and have converged since have done that already. */
static ro_status probe(ro_solver *s, sparse_state *m)
{
    const ro_normal_equations *equations = s->problem->normal;
    const double noise = ro_solver_cost_noise(s);
    if (s->now.cost <= noise || (m->step.shaken && offset_of(s, &m->step) <= s->progress.tol))
        return RO_OK;
    RO_TRY(linearize(s, m));
    equations->perturb(s->now.equations, &s->now, m->u, s->w);
    ro_status status = try_from(s, m, s->now.point);
    for (int k = 1; k < PROBE_STEPS && status == RO_OK && m->trial.cost > s->now.cost + noise;
         k++) {
        status = equations->correct(m->trial.equations, &m->trial, 0, m->u, &(double){0}, s->w);
        if (status == RO_OK)
            status = try_further(s, m);
    }
    /* Under a loose tolerance, the step that is left explains some descent. */
    m->descends = status == RO_OK && m->trial.cost < s->now.cost - 2 * m->step.decrease - noise;
    return status == RO_UNDEFINED ? RO_OK : status;
}

/* Only an undamped step can show convergence. */
static ro_status measure(ro_solver *s, void *state)
{
    sparse_state *m = state;
    if (s->now.cost <= s->settings.target && s->result.iterations > 0)
        return RO_OK;
    RO_TRY(solve(s, m));
    if (error_of(s, &m->step) <= s->progress.tol)
        RO_TRY(undamp(s, m));
    const double error = error_of(s, &m->step);
    if (error <= s->progress.tol)
        RO_TRY(probe(s, m));
    s->result.error = m->descends ? INFINITY : error;
    return RO_OK;
}

/* The callbacks have fewer digits than a double, and the point has about as many. */
static bool is_at_noise(const sparse_state *m)
{
    return m->seen_noise > 0 && m->undamped_move <= tiny_move;
}

/* No step helps, unless the probe finds one. A tolerance that the user set is a promise, which
 * rounding does not excuse. */
static ro_status stall(ro_solver *s, sparse_state *m)
{
    RO_TRY(undamp(s, m));
    s->result.error = error_of(s, &m->step);
    RO_TRY(probe(s, m));
    if (m->descends)
        return RO_OK;
    const bool rounding = m->step.decrease <= ro_solver_cost_noise(s) || is_at_noise(m);
    return ro_solver_halt(s,
                          rounding && !(s->settings.tol > 0) ? RO_STOP_ROUNDING : RO_STOP_STALLED);
}

static bool falls_short(const sparse_state *m)
{
    return -m->change < ro_poor_ratio * m->step.decrease;
}

/* A step that turns a long chain moves its poses along tangents, and so stretches it. The cost may
 * rise though the turn was right. To solve for the translations alone then removes any stretch
 * (variable projection; Golub and Pereyra, 1973), and a whole step removes a small one (a
 * second-order correction; Fletcher, 1982). */
static ro_status correct(ro_solver *s, sparse_state *m)
{
    const ro_normal_equations *equations = s->problem->normal;
    double decrease = 0;
    if (falls_short(m))
        RO_TRY(equations->relax(m->trial.equations, &m->trial, m->u, &decrease, s->w));
    if (decrease > 0)
        RO_TRY(try_further(s, m));
    for (int k = decrease > 0; k < MOST_CORRECTIONS && falls_short(m); k++) {
        RO_TRY(
            equations->correct(m->trial.equations, &m->trial, m->damping, m->u, &decrease, s->w));
        if (m->change - decrease > m->step.decrease)
            break;
        RO_TRY(try_further(s, m));
    }
    return RO_OK;
}

/* Over a short step a smooth cost rises by no more than its slope at the end. Damping alone does
 * not make a step short: J may be nearly 0. */
static ro_status listen_for_noise(ro_solver *s, sparse_state *m)
{
    const double promise = m->step.decrease;
    if (m->undamped_move > short_move || !falls_short(m))
        return RO_OK;
    RO_TRY(ro_point_difference(m->trial.point, s->now.point, m->u, s->w));
    const double slope = -ro_point_inner(m->trial.point, m->trial.grad, m->u, s->w);
    const double smooth =
        m->undamped_move <= tiny_move ? slope : noise_ratio * fmax(fabs(slope), 2 * promise);
    if (m->change <= smooth)
        return RO_OK;
    m->seen_noise = fmax(m->seen_noise, fmax(m->change, promise));
    s->progress.cost_noise += m->seen_noise;
    return ro_solver_change_to(s, &m->trial, m->u, &m->change);
}

static ro_status try_step(ro_solver *s, sparse_state *m)
{
    RO_TRY(try_from(s, m, s->now.point));
    RO_TRY(listen_for_noise(s, m));
    return m->damping < 1 ? correct(s, m) : RO_OK;
}

static void adapt_damping(sparse_state *m, double ratio)
{
    const double felt = m->step.decrease / m->step.square;
    const bool needless = ratio > ro_good_ratio && m->damping <= needless_damping * felt;
    m->damping = needless ? 0 : ro_next_damping(m->damping, ratio, felt);
}

/* Ends with a trial that is good enough. */
static ro_status search(ro_solver *s, sparse_state *m)
{
    const bool hidden = m->step.decrease <= ro_solver_cost_noise(s);
    m->futile = hidden && m->step.decrease >= m->least_decrease ? m->futile + 1 : 0;
    m->least_decrease = hidden ? fmin(m->least_decrease, m->step.decrease) : INFINITY;
    if (m->futile >= MOST_FUTILE)
        return stall(s, m);
    for (;;) {
        if (!(m->step.decrease > m->step.rounding) || is_at_noise(m))
            return stall(s, m);
        RO_TRY(ro_outside_is_infinite(try_step(s, m), &m->change));
        const double ratio = -m->change / m->step.decrease;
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
                                                 .tolerance = 1e-8};
