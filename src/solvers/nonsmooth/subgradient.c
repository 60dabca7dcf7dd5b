/* Descent along aggregated subgradients (Wolfe, 1975; Grohs and Hosseini, 2016), for a cost with
 * kinks. A step of a set length is tried along -a. If it fails, a becomes the shortest vector
 * between itself and the subgradient found there, and so turns along the kink. When that leaves
 * next to nothing, there is no descent within the length, and it is cut.
 *
 * Showing that takes many subgradients, and how many is a matter of rounding. So a line search goes
 * first, for as long as it finds flat ground: the same aggregate is then the conjugate gradient.
 *
 * The aggregate and all lengths are in the unknowns' units. */
#include "solvers/line_search/line_search.h"
#include "solvers/nonsmooth/dilation.h"
#include "solvers/nonsmooth/directions.h"

/* A smooth step leaves at most the first share of the slope, as in conjugate gradients. One that is
 * under the second share of its expected length has run into a kink. */
static const double flat = 0.1, blocked = 1e-4;
/* The next smooth step is about |grad| / curvature, which falls short of the minimizer by up to the
 * condition number: this one is allowed for. A gradient that drops to under the second share may
 * only be at the foot of a wall. */
static const double allowed_condition = 1e3, sheer = 1e-5;
/* A step of the set length must gain this share of what the aggregate promises. If it does not, the
 * subgradient there has lost the second share of its slope, or the cost is not convex enough. */
static const double sufficient = 0.1, least_drop = 0.25;
/* Shares of the gradient: an aggregate under the first is nothing, and one under the second still
 * shows a kink within the length. */
static const double nothing = 1e-6, little = 0.1;
/* Of the length: after a step at the first try, and after one that needed an aggregate. */
static const double quick_growth = 2, slow_growth = 1.2;

typedef struct {
    ro_dilation dilation;
    uint64_t patience;

    double length;
    bool conjugate;           /* the last step was smooth, and left its aggregate at s->now */
    size_t wait, next_search; /* iterations; each line search that fails doubles the wait */
    ro_line line;
    double *aggregate, *other, *step;
} subgradient;

static const ro_option options[] = {
    {"patience", RO_OPTION_COUNT, offsetof(subgradient, patience), "200", 1, INFINITY,
     .help = "the most subgradients gathered at one point and length"},
    {0}};

static void allocate(ro_solver *s, void *state)
{
    subgradient *g = state;
    g->dilation = ro_dilation_allocate(s);
    g->line = ro_line_allocate(s);
    g->aggregate = ro_store_vector(&s->store);
    g->other = ro_store_vector(&s->store);
    g->step = ro_store_vector(&s->store);
}

static ro_status check(const ro_problem *p, const void *state)
{
    (void)state;
    if (p->l1 > 0 && ro_point_size(p->manifold) != ro_ambient_size(p->manifold))
        return ro_fail(RO_UNSUPPORTED,
                       "the l1 term has no gradient on %s, whose points and "
                       "gradients differ in size",
                       ro_manifold_name(p->manifold));
    return RO_OK;
}

/* Adds a subgradient of the l1 term. */
static ro_status amend(ro_solver *s, void *state, ro_iterate *at)
{
    subgradient *g = state;
    if (s->problem->l1 == 0 || !at->grad)
        return RO_OK;
    RO_ARENA_FRAME(&s->w->arena);
    double *slopes = ro_scratch(s->w, ro_point_size(s->problem->manifold));
    ro_l1_slopes(s->problem, at->point->values, slopes);
    ro_point_convert_gradient(at->point, slopes, g->other, s->w);
    ro_vec_add(s->size, 1, at->grad, 1, g->other, at->grad);
    return RO_OK;
}

/* Sets the aggregate to the gradient, and returns its norm. */
static double begin_aggregate(ro_solver *s, subgradient *g)
{
    ro_vec_copy(s->size, s->now.grad, g->aggregate);
    ro_solver_shape(s, g->aggregate);
    return ro_solver_norm(s, g->aggregate);
}

/* g->step = the way against the aggregate, of this length. */
static void aim(ro_solver *s, subgradient *g, double length)
{
    ro_vec_scale(s->size, -length / ro_solver_norm(s, g->aggregate), g->aggregate, g->step);
    ro_solver_shape(s, g->step);
}

static double long_step(ro_solver *s, subgradient *g)
{
    aim(s, g, 1);
    return ro_solver_long_step(s, g->step);
}

static ro_status restart(ro_solver *s, void *state)
{
    subgradient *g = state;
    const double first_share = 0.25; /* of the longest step, so that the length has room to grow */
    g->length = begin_aggregate(s, g) > 0 ? first_share * long_step(s, g) : 0;
    g->conjugate = false;
    g->wait = g->next_search = 0;
    s->radius = INFINITY;
    return RO_OK;
}

/* Makes the aggregate, of this norm, the shortest vector between itself and the subgradient
 * `v`, which may be g->other. Returns false, and leaves it, if `v` still descends along it. */
static bool gather(ro_solver *s, subgradient *g, double norm, const double *v)
{
    ro_vec_copy(s->size, v, g->other);
    ro_solver_shape(s, g->other);
    ro_vec_add(s->size, 1 / norm, g->aggregate, -1 / norm, g->other, g->other);
    const double drop = ro_solver_inner(s, g->aggregate, g->other) / norm;
    if (!(drop > least_drop))
        return false;
    const double share = fmin(1, drop / ro_solver_inner(s, g->other, g->other));
    ro_vec_add(s->size, 1, g->aggregate, -share * norm, g->other, g->aggregate);
    return true;
}

/* Takes the step if the search ends where the slope vanishes. At a kink it does not, or only after
 * next to no way. */
static ro_status smooth_step(ro_solver *s, subgradient *g)
{
    const double norm = g->conjugate ? ro_solver_norm(s, g->aggregate) : begin_aggregate(s, g);
    aim(s, g, 1);
    const double slope = ro_solver_inner(s, s->now.grad, g->step);
    g->line.t = g->length;
    RO_TRY(ro_line_wolfe(s, &g->line, g->step, slope, flat));
    g->conjugate = g->line.t > blocked * g->length && fabs(g->line.slope) <= flat * -slope;
    if (!g->conjugate)
        return RO_OK;
    RO_SWAP(ro_iterate, s->now, g->line.end);
    const double fall = fmax(begin_aggregate(s, g) / -slope, sheer);
    s->radius = allowed_condition * fall * (g->length + g->line.t); /* one short step is no proof */
    g->length = fmin(fall * g->line.t, long_step(s, g));
    if (s->result.iterations % ro_manifold_dimension(s->problem->manifold) == 0)
        return RO_OK;
    ro_vec_scale(s->size, -norm, g->line.carried, g->aggregate);
    ro_solver_unshape(s, g->aggregate);
    if (!gather(s, g, ro_solver_norm(s, g->aggregate), s->now.grad))
        begin_aggregate(s, g);
    return RO_OK;
}

static ro_status kinked_step(ro_solver *s, subgradient *g)
{
    ro_iterate *trial = &g->line.trial;
    const double first_norm = begin_aggregate(s, g);
    double norm = first_norm;
    bool useful = true;
    for (uint64_t k = 0; useful && k < g->patience && norm > nothing * first_norm; k++) {
        aim(s, g, g->length);
        double change;
        RO_TRY(ro_solver_try_change(s, g->step, trial, g->other, &change));
        if (change <= -sufficient * g->length * norm) {
            RO_SWAP(ro_iterate, s->now, *trial);
            s->radius += g->length;
            g->length *= k == 0 ? quick_growth : slow_growth;
            return RO_OK;
        }
        if (change < INFINITY)
            RO_TRY(ro_point_transport(trial->point, s->now.point, trial->grad, g->other, s->w));
        useful = change < INFINITY && gather(s, g, norm, g->other);
        norm = ro_solver_norm(s, g->aggregate);
    }
    if (useful || norm < little * first_norm)
        s->radius = g->length;
    g->length /= 2;
    return RO_OK;
}

static ro_status step(ro_solver *s, void *state)
{
    subgradient *g = state;
    if (s->now.grad_norm == 0)
        s->radius = 0;
    if (s->now.grad_norm == 0 || ro_search_is_lost(s, g->length, g->step))
        return ro_solver_halt(s, RO_STOP_STALLED);
    bool done;
    RO_TRY(ro_dilation_take_over(s, &g->dilation, true, &done));
    if (done)
        return RO_OK;
    if (s->result.iterations >= g->next_search) {
        if (g->conjugate)
            RO_TRY(smooth_step(s, g));
        if (!g->conjugate) /* afresh, since a long step's slope is rough even on a smooth cost */
            RO_TRY(smooth_step(s, g));
        g->wait = g->conjugate ? 0 : 2 * g->wait + 1;
        g->next_search = s->result.iterations + g->wait;
        if (g->conjugate)
            return RO_OK;
    }
    return kinked_step(s, g);
}

const ro_method ro_subgradient = {.name = "subgradient",
                                  .summary = "descent along subgradients, for a cost with kinks",
                                  .options = options,
                                  .state_size = sizeof(subgradient),
                                  .check = check,
                                  .allocate = allocate,
                                  .start = restart,
                                  .restart = restart,
                                  .step = step,
                                  .kind = RO_SOLVER_NONSMOOTH,
                                  .takes_l1 = true,
                                  .amend = amend,
                                  .finish = ro_dilation_confirm};
