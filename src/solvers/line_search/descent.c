/* Steepest descent with a line search:  x = R_x(-t P grad), for the preconditioner P. */
#include "solvers/line_search/line_search.h"

typedef struct {
    ro_line_options options;

    ro_line line;
    double *direction;
    bool begun; /* line.t comes from an earlier step */
} descent;

static const ro_option options[] = {RO_LINE_OPTIONS("armijo", "0.5"), {0}};

static void allocate(ro_solver *s, void *state)
{
    descent *d = state;
    ro_line_default_flatness(&d->options, 0.5);
    d->line = ro_line_allocate(s);
    d->direction = ro_store_vector(&s->store);
}

static ro_status restart(ro_solver *s, void *state)
{
    (void)s;
    ((descent *)state)->begun = false;
    return RO_OK;
}

static ro_status step(ro_solver *s, void *state)
{
    descent *d = state;
    double slope;
    RO_TRY(ro_line_downhill(s, d->direction, &slope));
    if (!d->begun)
        d->line.t = ro_line_first_guess(s, d->direction, slope);
    d->begun = true;
    RO_TRY(ro_line_search(s, &d->line, d->direction, slope, &d->options));
    if (d->line.t == 0)
        return ro_solver_halt(s, RO_STOP_STALLED);
    RO_SWAP(ro_iterate, s->now, d->line.end);
    d->line.t = ro_line_secant(&d->line, slope);
    return RO_OK;
}

const ro_method ro_descent = {.name = "descent",
                              .summary = "steepest descent with a line search",
                              .options = options,
                              .state_size = sizeof(descent),
                              .check = ro_line_check,
                              .allocate = allocate,
                              .restart = restart,
                              .step = step};
