/* Nonlinear conjugate gradients with a preconditioner P:
 *
 *     d = -P g + beta transport(d),    by default beta = min(Hestenes-Stiefel, Dai-Yuan).
 *
 * Under any rule, beta is 0 where it would be negative or d would hardly descend. */
#include "solvers/line_search/line_search.h"

enum {
    HYBRID,
    FLETCHER_REEVES,
    POLAK_RIBIERE,
    HESTENES_STIEFEL,
    DAI_YUAN,
    HAGER_ZHANG,
    LIU_STOREY
};

typedef struct {
    ro_line_options options;
    int rule;

    ro_line line;
    double *direction, *preconditioned, *old_grad;
    double slope, square; /* <g, d> and <g, P g> */
    bool conjugate;       /* the direction has a part of the last one */
    bool arrived;         /* at s->now by the last line search */
} cg;

static const ro_option options[] = {
    RO_LINE_OPTIONS("wolfe", "0.1"),
    {"rule", RO_OPTION_CHOICE, offsetof(cg, rule), "hybrid",
     .choices =
         "hybrid|fletcher-reeves|polak-ribiere|hestenes-stiefel|dai-yuan|hager-zhang|liu-storey",
     .help = "for the share of the last direction that is kept"},
    {0}};

static void allocate(ro_solver *s, void *state)
{
    cg *c = state;
    ro_line_default_flatness(&c->options, 0.1); /* Nocedal and Wright, 2006, 3.1 */
    c->line = ro_line_allocate(s);
    c->direction = ro_store_vector(&s->store);
    c->preconditioned = ro_store_vector(&s->store);
    c->old_grad = ro_store_vector(&s->store);
}

static ro_status restart(ro_solver *s, void *state)
{
    cg *c = state;
    RO_TRY(ro_line_downhill(s, c->direction, &c->slope));
    c->square = -c->slope;
    c->conjugate = c->arrived = false;
    c->line.t = ro_line_first_guess(s, c->direction, c->slope);
    return RO_OK;
}

/* gg = <g, P g> and hg = <h, P g>, for the old gradient h. With y = g - h, yd = <y, d>. */
static double beta_of(const cg *c, double gg, double hg, double yd)
{
    const double hh = c->square, yg = gg - hg, yy = yg - hg + hh, gd = c->line.slope;
    const double rules[] = {
        [HYBRID] = fmin(yg, gg) / yd, [FLETCHER_REEVES] = gg / hh,
        [POLAK_RIBIERE] = yg / hh,    [HESTENES_STIEFEL] = yg / yd,
        [DAI_YUAN] = gg / yd,         [HAGER_ZHANG] = (yg - 2 * yy * (gd / yd)) / yd,
        [LIU_STOREY] = yg / -c->slope};
    /* Two rules do not notice that successive gradients are far from orthogonal (Powell, 1977). */
    const bool jammed = (c->rule == FLETCHER_REEVES || c->rule == DAI_YUAN) && hg > gg / 2;
    return yd > 0 && !jammed ? fmax(0, rules[c->rule]) : 0;
}

/* The direction at s->now, which the last line search reached from line.end. */
static ro_status turn(ro_solver *s, cg *c)
{
    const ro_line *line = &c->line;
    RO_TRY(ro_point_transport(line->end.point, s->now.point, line->end.grad, c->old_grad, s->w));
    RO_TRY(ro_solver_precondition(s, s->now.grad, c->preconditioned));
    const double gg = ro_solver_inner(s, s->now.grad, c->preconditioned);
    const double hg = ro_solver_inner(s, c->old_grad, c->preconditioned);
    double beta = beta_of(c, gg, hg, line->slope - c->slope);
    if (beta * line->slope > gg / 2) /* the direction would hardly descend */
        beta = 0;
    ro_vec_add(s->size, -1, c->preconditioned, beta, line->carried, c->direction);
    if (c->options.search == RO_ARMIJO) /* which never lengthens a step */
        c->line.t = ro_line_secant(line, c->slope);
    c->slope = beta * line->slope - gg;
    c->square = gg;
    c->conjugate = true;
    return RO_OK;
}

static ro_status step(ro_solver *s, void *state)
{
    cg *c = state;
    if (c->arrived)
        RO_TRY(turn(s, c));
    RO_TRY(ro_line_search(s, &c->line, c->direction, c->slope, &c->options));
    if (c->line.t == 0 && c->conjugate) {
        RO_TRY(restart(s, c));
        RO_TRY(ro_line_search(s, &c->line, c->direction, c->slope, &c->options));
    }
    c->arrived = c->line.t > 0;
    if (!c->arrived)
        return ro_solver_halt(s, RO_STOP_STALLED);
    RO_SWAP(ro_iterate, s->now, c->line.end);
    return RO_OK;
}

const ro_method ro_cg = {.name = "cg",
                         .summary = "conjugate gradients, with the problem's preconditioner",
                         .options = options,
                         .state_size = sizeof(cg),
                         .check = ro_line_check,
                         .allocate = allocate,
                         .start = restart,
                         .restart = restart,
                         .step = step};
