/* With the slopes g_i of the cost along the directions d_i, the point moves along -sum g_i d_i
 * until the cost rises. The directions then shrink along the change of g, which is across the kink.
 */
#include "solvers/nonsmooth/dilation.h"

#include <float.h>

enum {
    MOST_ENTRIES = 1 << 20, /* of the directions, all of which each move rewrites */
    STEPS_TO_GROW = 3,
    MOST_STEPS = 500, /* in a line, over which the step grows past any precision */
    LEAST_LAP = 10,   /* moves; and one for each direction, in which all of them shrink */
    MOST_LAPS = 500,  /* each gains a digit of the cost, or along curved kinks a thirtieth */
    MOST_IDLE = 5,    /* laps in a row that neither lower the cost nor shorten the moves */
    LONG_SEARCH = 32  /* iterations, after which, and after each doubling, a kink is looked for */
};
/* Shor's usual values: of a direction in a dilation, and of the step in a long line. */
static const double shrinkage = 1.0 / 3, growth = 1.2;
/* Of the unknowns' units: the first step, well above what a search misses; and the shorter of the
 * two that test for a kink, well above its tolerance. */
static const double first_step = 1e-3, test_step = 1e-5;
/* Of the step. A difference may straddle a kink; one a tenth as long was lost in rounding sooner.
 */
static const double spacing = 0.3;
/* The most error that rounding excuses. A cost in single precision leaves about a tenth of it. */
static const double most_rounding = 3e-2;
/* Along curved kinks the minimizer may be this many laps' lengths away. */
static const double laps_away = 30;

ro_dilation ro_dilation_allocate(ro_solver *s)
{
    const size_t dimension = ro_manifold_dimension(s->problem->manifold);
    const size_t count = dimension <= MOST_ENTRIES / s->size ? dimension : 0;
    ro_dilation d = {.count = count,
                     .cost = NAN,
                     .directions = ro_store_array(&s->store, count * s->size, sizeof(double))};
    double **const vectors[] = {&d.slopes, &d.last_slopes, &d.move, &d.spare};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++)
        *vectors[i] = ro_store_vector(&s->store);
    ro_iterate *const iterates[] = {&d.here, &d.next};
    for (size_t i = 0; i < 2; i++)
        *iterates[i] = ro_problem_is_differenced(s->problem)
                           ? (ro_iterate){.point = ro_store_point(&s->store)}
                           : ro_solver_new_iterate(s);
    return d;
}

/* d->next = R_here(t u), evaluated. */
static ro_status try_step(ro_solver *s, ro_dilation *d, double t, const double *u)
{
    ro_vec_scale(s->size, t, u, d->spare);
    RO_TRY(ro_point_retract(d->here.point, d->spare, d->next.point, s->w));
    return ro_solver_evaluate(s, &d->next);
}

static ro_status straddle(ro_solver *s, ro_dilation *d, double t, const double *u, double costs[2])
{
    for (int side = 0; side < 2; side++) {
        RO_TRY(try_step(s, d, side ? -t : t, u));
        costs[side] = d->next.cost;
    }
    return RO_OK;
}

/* A second difference grows with the square of its length, but at a kink only with the length. */
static ro_status is_smooth(ro_solver *s, ro_dilation *d, bool *smooth)
{
    const double ratio = 10, slack = 0.1;
    double near[2], far[2];
    ro_point_random_tangent(s->now.point, d->move, s->w);
    ro_solver_to_sizes(s, d->move);
    RO_TRY(straddle(s, d, test_step, d->move, near));
    RO_TRY(straddle(s, d, ratio * test_step, d->move, far));
    const double expected = ratio * ratio * (near[0] + near[1] - 2 * s->now.cost);
    *smooth = fabs(far[0] + far[1] - 2 * s->now.cost - expected) < slack * fabs(expected);
    return RO_OK;
}

static double *direction(const ro_solver *s, const ro_dilation *d, size_t i)
{
    return d->directions + i * s->size;
}

static ro_status measure_slopes(ro_solver *s, ro_dilation *d)
{
    for (size_t i = 0; i < d->count; i++) {
        double costs[2];
        if (d->here.grad) {
            d->slopes[i] = ro_point_inner(d->here.point, d->here.grad, direction(s, d, i), s->w);
        } else {
            RO_TRY(straddle(s, d, spacing * d->step, direction(s, d, i), costs));
            d->slopes[i] = (costs[0] - costs[1]) / (2 * spacing * d->step);
        }
    }
    return RO_OK;
}

/* d->move = sum weights_i d_i, for the weights scaled to norm 1. Returns false if they are 0. */
static bool combine(const ro_solver *s, ro_dilation *d, double *weights)
{
    const double norm = ro_vec_norm(d->count, weights);
    if (!(norm > 0 && 1 / norm < INFINITY))
        return false;
    ro_vec_zero(s->size, d->move);
    for (size_t i = 0; i < d->count; i++)
        ro_vec_add(s->size, 1, d->move, weights[i] / norm, direction(s, d, i), d->move);
    return true;
}

static void dilate(const ro_solver *s, ro_dilation *d)
{
    double *change = d->last_slopes;
    ro_vec_add(d->count, 1, d->slopes, -1, change, change);
    if (!combine(s, d, change))
        return;
    ro_vec_scale(d->count, 1 / ro_vec_norm(d->count, change), change, change);
    for (size_t i = 0; i < d->count; i++)
        ro_vec_add(s->size, 1, direction(s, d, i), (shrinkage - 1) * change[i], d->move,
                   direction(s, d, i));
    ro_vec_add(d->count, 1, d->slopes, (shrinkage - 1) * ro_vec_dot(d->count, change, d->slopes),
               change, d->slopes);
}

static ro_status carry(ro_solver *s, ro_dilation *d, double *u)
{
    RO_TRY(ro_point_transport(d->here.point, d->next.point, u, d->spare, s->w));
    ro_vec_copy(s->size, d->spare, u);
    return RO_OK;
}

static void adopt(ro_solver *s, const ro_iterate *at)
{
    ro_point_copy(at->point, s->now.point);
    s->now.cost = s->now.objective = at->cost;
}

/* Steps against d->move until the cost rises, and says by how many of it. s->now keeps the least.
 */
static ro_status walk(ro_solver *s, ro_dilation *d, double *way)
{
    const bool flat = s->problem->manifold->ops.traits & RO_FLAT;
    bool falls = true;
    *way = 0;
    for (int k = 1; falls && k <= MOST_STEPS; k++) {
        RO_TRY(try_step(s, d, -d->step, d->move));
        *way += d->step;
        for (size_t i = 0; !flat && i <= d->count; i++)
            RO_TRY(carry(s, d, i < d->count ? direction(s, d, i) : d->move));
        falls = d->next.grad ? ro_point_inner(d->next.point, d->next.grad, d->move, s->w) > 0
                             : d->next.cost < d->here.cost;
        RO_SWAP(ro_iterate, d->here, d->next);
        if (d->here.cost < s->now.cost)
            adopt(s, &d->here);
        d->step *= k % STEPS_TO_GROW ? 1 : growth;
    }
    return RO_OK;
}

typedef struct {
    double length; /* of all its moves, in the sense of tol */
    double spread; /* of the costs */
    bool level;    /* the slopes have all vanished */
} lap;

static ro_status run_lap(ro_solver *s, ro_dilation *d, lap *r)
{
    *r = (lap){0};
    for (size_t k = 0; k < LEAST_LAP + d->count; k++) {
        double way;
        r->level = !combine(s, d, d->slopes);
        if (r->level)
            break;
        RO_TRY(walk(s, d, &way));
        r->length += way * ro_solver_relative_step(s, d->move);
        r->spread = fmax(r->spread, d->here.cost - s->now.cost);
        RO_SWAP(double *, d->slopes, d->last_slopes);
        RO_TRY(measure_slopes(s, d));
        dilate(s, d);
    }
    return RO_OK;
}

static ro_status begin(ro_solver *s, ro_dilation *d)
{
    d->step = fmax(first_step, sqrt(s->progress.tol));
    ro_point_basis(d->here.point, d->directions, s->w);
    for (size_t i = 0; i < d->count; i++)
        ro_solver_to_sizes(s, direction(s, d, i));
    RO_TRY(ro_solver_evaluate(s, &d->here));
    return measure_slopes(s, d);
}

/* Slopes still lead on where rounding hides the fall. Differences of a noisy cost end in ever
 * shorter moves too, and the error is then that of the last lap which the cost felt. */
static double final_error(ro_solver *s, const ro_dilation *d, lap last, lap felt)
{
    if (d->here.grad && d->here.cost <= s->now.cost + ro_solver_cost_noise(s)) {
        adopt(s, &d->here);
        return last.level ? 0 : last.length;
    }
    return last.level && s->now.cost == 0 ? 0 : felt.length;
}

static ro_status run_laps(ro_solver *s, ro_dilation *d)
{
    const double clearly = 4, end = fmax(s->progress.tol / laps_away, DBL_EPSILON);
    RO_TRY(begin(s, d));
    lap r, felt = {d->step, INFINITY, false};
    double shortest = INFINITY;
    bool crawled = false;
    for (int k = 0, idle = 0; k < MOST_LAPS; k++) {
        const double cost = s->now.cost, lower = cost - ro_units_cost_error(s);
        RO_TRY(run_lap(s, d, &r));
        idle = r.length < shortest / 2 || s->now.cost < lower ? 0 : idle + 1;
        shortest = idle ? shortest : r.length;
        /* Where a crawl along a curved kink jams, its moves shrink at once, and the error does not.
         */
        const bool crawls = cost - s->now.cost > clearly * r.spread;
        const double least = crawled ? felt.spread / laps_away : felt.spread / clearly;
        if (r.spread > 0 && (crawls || r.spread < least || r.length > felt.length)) {
            felt = r;
            crawled = crawls;
        }
        if (r.length <= end || r.level || idle == MOST_IDLE) {
            d->error = final_error(s, d, r, felt);
            break;
        }
        /* Or else the step would overflow, and the directions underflow. */
        ro_vec_scale(d->count * s->size, d->step, d->directions, d->directions);
        ro_vec_scale(d->count, d->step, d->slopes, d->slopes);
        d->step = 1;
    }
    return RO_OK;
}

/* Sets d->error. At the edge of the cost's domain there is no room to look for a kink. */
static ro_status close_in(ro_solver *s, ro_dilation *d, bool *smooth)
{
    *smooth = false;
    d->error = INFINITY;
    ro_point_copy(s->now.point, d->here.point);
    ro_status status = is_smooth(s, d, smooth);
    if (status == RO_OK && !*smooth && d->count)
        status = run_laps(s, d);
    if (*smooth || status == RO_UNDEFINED)
        d->error = NAN;
    RO_TRY(status == RO_UNDEFINED ? RO_OK : status);
    if (s->now.grad && !*smooth)
        RO_TRY(ro_solver_reevaluate(s));
    d->cost = *smooth ? NAN : s->now.cost;
    return RO_OK;
}

static bool applies(const ro_solver *s)
{
    return s->examiner && ro_manifold_dimension(s->problem->manifold) > 0;
}

ro_status ro_dilation_take_over(ro_solver *s, ro_dilation *d, bool when_slow, bool *done)
{
    const size_t k = s->result.iterations;
    const bool near = !d->was_near && s->result.error <= first_step;
    const bool slow = when_slow && k >= LONG_SEARCH && (k & (k - 1)) == 0;
    bool smooth;
    *done = false;
    if (!applies(s) || !d->count || !(near || slow) || s->progress.tol == 0)
        return RO_OK;
    d->was_near = d->was_near || near;
    RO_TRY(close_in(s, d, &smooth));
    *done = !smooth;
    s->restart_due = *done;
    if (d->error <= fmax(test_step, s->progress.tol) || isinf(d->error))
        s->radius = 0; /* a claim, which the driver examines */
    return RO_OK;
}

/* The edge of the cost's domain is a kink with no slope beyond it, and a search jams against it. */
static ro_status refuse_edge(ro_solver *s, ro_dilation *d)
{
    const double beyond = 30; /* tolerances, so that nearly any direction crosses it */
    double costs[2];
    if (ro_manifold_dimension(s->problem->manifold) == 1)
        return RO_OK;
    ro_point_copy(s->now.point, d->here.point);
    ro_point_random_tangent(s->now.point, d->move, s->w);
    ro_solver_to_sizes(s, d->move);
    const ro_status status =
        straddle(s, d, fmin(beyond * s->progress.tol, first_step), d->move, costs);
    if (status != RO_UNDEFINED)
        return status;
    s->result.stop = RO_STOP_STALLED;
    s->result.error = INFINITY;
    s->doubt = "the point is at the edge of the cost's domain: state that edge as a constraint";
    return RO_OK;
}

ro_status ro_dilation_confirm(ro_solver *s, void *state)
{
    ro_dilation *d = state;
    ro_result *r = &s->result;
    if (!applies(s) || (r->stop != RO_STOP_TOLERANCE && r->stop != RO_STOP_ROUNDING))
        return RO_OK;
    if (!(fabs(s->now.cost - d->cost) <= ro_units_cost_error(s)))
        RO_TRY(close_in(s, d, &(bool){false}));
    if (isnan(d->error))
        return refuse_edge(s, d);
    const bool excused = d->error <= most_rounding && !(s->settings.tol > 0);
    r->error = d->error;
    r->stop = d->error <= s->progress.tol ? RO_STOP_TOLERANCE
              : excused                   ? RO_STOP_ROUNDING
                                          : RO_STOP_STALLED;
    if (isinf(d->error))
        s->doubt = d->count
                       ? "the cost goes on falling along a kink: has it a minimum?"
                       : "the cost has a kink here, in too many dimensions to confirm a minimum";
    return RO_OK;
}
