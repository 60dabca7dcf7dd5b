/* Barzilai and Borwein's gradient method (Iannazzo and Porcelli, 2018):  x = R_x(-t P grad).
 *
 * t is a secant step in the preconditioner's norm. The cost may rise, but only halfway to the
 * highest of its last few values. */
#include "solvers/line_search/line_search.h"

enum { MOST_REMEMBERED = 100 };
static const double most_growth = 1e4; /* of a step: beyond it the secant saw no curvature */

typedef struct {
    uint64_t memory;

    ro_line line;
    double *direction, *change, *preconditioned;
    double heights[MOST_REMEMBERED]; /* of the last costs above the current one */
    ro_short_steps short_steps;
    bool begun; /* line.t comes from an earlier step */
} bb;

static const ro_option options[] = {
    {"memory", RO_OPTION_COUNT, offsetof(bb, memory), "10", 1, MOST_REMEMBERED,
     .help = "the number of last costs whose highest bounds the next; 1 is monotone"},
    {0}};

static void allocate(ro_solver *s, void *state)
{
    bb *b = state;
    b->line = ro_line_allocate(s);
    b->direction = ro_store_vector(&s->store);
    b->change = ro_store_vector(&s->store);
    b->preconditioned = ro_store_vector(&s->store);
}

/* At s->now, which the last search reached from line.end, starting down `slope`. */
static ro_status choose_step(ro_solver *s, bb *b, double slope)
{
    ro_line *line = &b->line;
    RO_TRY(ro_point_transport(line->end.point, s->now.point, line->end.grad, b->change, s->w));
    ro_vec_add(s->size, 1, s->now.grad, -1, b->change, b->change);
    RO_TRY(ro_solver_precondition(s, b->change, b->preconditioned));
    const double yd = line->slope - slope, taken = line->t;
    const double long_step = taken * (-slope / yd);
    const double short_step = taken * (yd / ro_solver_inner(s, b->change, b->preconditioned));
    const double t = ro_secant_step(&b->short_steps, long_step, short_step);
    const bool curved = long_step > 0 && long_step < most_growth * taken;
    line->t = curved ? t : ro_line_secant(line, slope);
    return RO_OK;
}

static ro_status restart(ro_solver *s, void *state)
{
    (void)s;
    bb *b = state;
    b->begun = false;
    b->short_steps = (ro_short_steps){0};
    ro_vec_zero(MOST_REMEMBERED, b->heights);
    return RO_OK;
}

static ro_status step(ro_solver *s, void *state)
{
    bb *b = state;
    double slope, allowance = 0;
    RO_TRY(ro_line_downhill(s, b->direction, &slope));
    if (!b->begun)
        b->line.t = ro_line_first_guess(s, b->direction, slope);
    b->begun = true;
    b->heights[s->result.iterations % b->memory] = 0;
    for (size_t i = 0; i < b->memory; i++)
        allowance = fmax(allowance, b->heights[i]);
    /* With all of the allowance, two points could take turns for ever. */
    RO_TRY(ro_line_armijo(s, &b->line, b->direction, slope, allowance / 2));
    if (b->line.t == 0)
        return ro_solver_halt(s, RO_STOP_STALLED);
    for (size_t i = 0; i < b->memory; i++)
        b->heights[i] -= b->line.change;
    RO_SWAP(ro_iterate, s->now, b->line.end);
    return choose_step(s, b, slope);
}

const ro_method ro_bb = {.name = "bb",
                         .summary = "Barzilai-Borwein gradient steps, not monotone",
                         .options = options,
                         .state_size = sizeof(bb),
                         .allocate = allocate,
                         .restart = restart,
                         .step = step};
