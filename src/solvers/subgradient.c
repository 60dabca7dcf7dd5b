/* Descent along aggregated subgradients (Wolfe, 1975; Grohs and Hosseini, 2016), for a cost with
 * kinks. A step of a set length is tried along -a. If it fails, a becomes the shortest vector
 * between itself and the subgradient found there, and so turns along the kink. When that leaves
 * next to nothing, there is no descent within the length, and it is cut. */
#include "solvers/method.h"

typedef struct {
    uint64_t patience;

    double length;
    ro_iterate trial;
    double *aggregate, *other, *step;
} subgradient;

static const ro_option options[] = {
    {"patience", RO_OPTION_COUNT, offsetof(subgradient, patience), "200", 1, INFINITY,
     .help = "the most subgradients gathered at one point and length"},
    {0}};

static void allocate(ro_solver *s, void *state)
{
    subgradient *g = state;
    g->trial = ro_solver_new_iterate(s);
    g->aggregate = ro_pool_vector(&s->pool);
    g->other = ro_pool_vector(&s->pool);
    g->step = ro_pool_vector(&s->pool);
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
    if (s->problem->l1 == 0)
        return RO_OK;
    RO_ARENA_FRAME(&s->w->arena);
    const size_t size = ro_point_size(s->problem->manifold);
    double *signs = ro_scratch(s->w, size);
    for (size_t j = 0; j < size; j++)
        signs[j] = (at->point->values[j] > 0) - (at->point->values[j] < 0);
    ro_point_convert_gradient(at->point, signs, g->other, s->w);
    ro_vec_add(s->size, 1, at->grad, s->problem->l1, g->other, at->grad);
    return RO_OK;
}

static ro_status start(ro_solver *s, void *state)
{
    subgradient *g = state;
    g->length = ro_solver_reach(s) / 4;
    return RO_OK;
}

/* Takes in the trial's subgradient. It is of no use if it still descends along the step. */
static ro_status gather(ro_solver *s, subgradient *g, double norm, bool *useful)
{
    RO_TRY(ro_point_transport(g->trial.point, s->now.point, g->trial.grad, g->other, s->w));
    ro_vec_add(s->size, 1 / norm, g->aggregate, -1 / norm, g->other, g->other);
    const double drop = ro_solver_inner(s, g->aggregate, g->other) / norm;
    *useful = drop > 0.25;
    const double share = fmin(1, drop / ro_solver_inner(s, g->other, g->other));
    if (*useful)
        ro_vec_add(s->size, 1, g->aggregate, -share * norm, g->other, g->aggregate);
    return RO_OK;
}

static ro_status step(ro_solver *s, void *state)
{
    subgradient *g = state;
    if (ro_solver_negligible(s, g->length))
        return ro_solver_halt(s, RO_STOP_STALLED);
    ro_vec_copy(s->size, s->now.grad, g->aggregate);
    double norm = s->now.grad_norm;
    bool useful = true;
    for (uint64_t k = 0; useful && k < g->patience && norm > 1e-6 * s->now.grad_norm; k++) {
        ro_vec_scale(s->size, -g->length / norm, g->aggregate, g->step);
        double change;
        RO_TRY(ro_solver_try_change(s, g->step, &g->trial, g->other, &change));
        if (change <= -0.1 * g->length * norm) {
            RO_SWAP(ro_iterate, s->now, g->trial);
            s->radius += g->length;
            g->length *= k == 0 ? 2 : 1.2;
            return RO_OK;
        }
        useful = change < INFINITY;
        if (useful)
            RO_TRY(gather(s, g, norm, &useful));
        norm = ro_solver_norm(s, g->aggregate);
    }
    if (useful || norm < 0.1 * s->now.grad_norm)
        s->radius = g->length;
    g->length /= 2;
    return RO_OK;
}

const ro_method ro_subgradient = {.name = "subgradient",
                                  .summary = "descent along subgradients, for a cost with kinks",
                                  .options = options,
                                  .state_size = sizeof(subgradient),
                                  .check = check,
                                  .allocate = allocate,
                                  .start = start,
                                  .step = step,
                                  .kind = RO_SOLVER_NONSMOOTH,
                                  .takes_l1 = true,
                                  .amend = amend};
