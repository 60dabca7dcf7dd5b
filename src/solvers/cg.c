/* Nonlinear conjugate gradients with a preconditioner P:
 *
 *     d = -P g + beta transport(d),    beta = max(0, min(Hestenes-Stiefel, Dai-Yuan)). */
#include "solvers/line_search.h"

typedef struct {
    double flatness;

    ro_line line;
    double *direction, *preconditioned, *old_grad;
    double slope;
    bool conjugate; /* the direction has a part of the last one */
} cg;

static const ro_option options[] = {{"flatness", RO_OPTION_REAL, offsetof(cg, flatness), "0.1",
                                     1e-3, 0.99,
                                     .help = "the share of the slope that a line search may leave"},
                                    {0}};

static void allocate(ro_solver *s, void *state)
{
    cg *c = state;
    c->line = ro_line_allocate(s);
    c->direction = ro_pool_vector(&s->pool);
    c->preconditioned = ro_pool_vector(&s->pool);
    c->old_grad = ro_pool_vector(&s->pool);
}

static ro_status restart(ro_solver *s, void *state)
{
    cg *c = state;
    RO_TRY(ro_solver_precondition(s, s->now.grad, c->preconditioned));
    ro_vec_scale(s->size, -1, c->preconditioned, c->direction);
    c->slope = ro_solver_inner(s, s->now.grad, c->direction);
    c->conjugate = false;
    if (c->slope >= 0 && s->problem->preconditioner && !s->problem->traits)
        return ro_fail(RO_BAD_ARGUMENT, "the preconditioner is not positive definite");
    c->line.t = ro_line_first_guess(s, c->direction, c->slope);
    return RO_OK;
}

/* The direction at s->now, which the last line search reached from line.end. */
static ro_status turn(ro_solver *s, cg *c)
{
    const ro_line *line = &c->line;
    RO_TRY(ro_point_transport(line->end.point, s->now.point, line->end.grad, c->old_grad, s->w));
    RO_TRY(ro_solver_precondition(s, s->now.grad, c->preconditioned));
    const double square = ro_solver_inner(s, s->now.grad, c->preconditioned);
    const double overlap = ro_solver_inner(s, c->old_grad, c->preconditioned);
    const double rise = line->slope - c->slope;
    double beta = rise > 0 ? fmax(0, fmin(square - overlap, square) / rise) : 0;
    if (beta * line->slope > square / 2) /* the direction would hardly descend */
        beta = 0;
    ro_vec_add(s->size, -1, c->preconditioned, beta, line->carried, c->direction);
    c->slope = beta * line->slope - square;
    c->conjugate = true;
    return RO_OK;
}

static ro_status search(ro_solver *s, cg *c)
{
    if (c->slope < 0)
        return ro_line_wolfe(s, &c->line, c->direction, c->slope, c->flatness);
    c->line.t = 0;
    return RO_OK;
}

static ro_status step(ro_solver *s, void *state)
{
    cg *c = state;
    if (s->result.iterations > 0)
        RO_TRY(turn(s, c));
    RO_TRY(search(s, c));
    if (c->line.t == 0 && c->conjugate) {
        RO_TRY(restart(s, c));
        RO_TRY(search(s, c));
    }
    if (c->line.t == 0)
        return ro_solver_halt(s, RO_STOP_STALLED);
    RO_SWAP(ro_iterate, s->now, c->line.end);
    return RO_OK;
}

const ro_method ro_cg = {.name = "cg",
                         .summary = "conjugate gradients, with the problem's preconditioner",
                         .options = options,
                         .state_size = sizeof(cg),
                         .allocate = allocate,
                         .start = restart,
                         .step = step};
