/* Limited-memory BFGS (Huang, Gallivan and Absil, 2015), on the problem's preconditioner. A pair
 * is kept only if its product is positive, so the model is positive definite under any transport.
 */
#include "solvers/line_search/lbfgs.h"

static const ro_option options[] = {RO_LBFGS_OPTIONS, {0}};

void ro_lbfgs_allocate(ro_solver *s, void *state)
{
    ro_quasi_newton *q = state;
    q->line = ro_line_allocate(s);
    q->direction = ro_store_vector(&s->store);
    q->spare = ro_store_vector(&s->store);
    q->pairs = ro_store_array(&s->store, q->memory, sizeof *q->pairs);
    double *vectors = ro_store_array(&s->store, 2 * q->memory, s->size * sizeof(double));
    for (size_t i = 0; vectors && i < q->memory; i++, vectors += 2 * s->size)
        q->pairs[i] = (ro_secant_pair){.step = vectors, .change = vectors + s->size};
}

/* direction = -H grad, by the two loops. */
static ro_status aim(ro_solver *s, ro_quasi_newton *q, double *slope)
{
    double *d = q->direction;
    if (q->count == 0) {
        RO_TRY(ro_line_downhill(s, d, slope));
        q->line.t = ro_line_first_guess(s, d, *slope);
        return RO_OK;
    }
    ro_vec_scale(s->size, -1, s->now.grad, q->spare);
    for (ro_secant_pair *p = q->pairs + q->count; p-- > q->pairs;) {
        p->weight = ro_solver_inner(s, p->step, q->spare) / p->product;
        ro_vec_add(s->size, 1, q->spare, -p->weight, p->change, q->spare);
    }
    RO_TRY(ro_solver_precondition(s, q->spare, d));
    ro_vec_scale(s->size, q->scale, d, d);
    for (const ro_secant_pair *p = q->pairs; p < q->pairs + q->count; p++)
        ro_vec_add(s->size, 1, d, p->weight - ro_solver_inner(s, p->change, d) / p->product,
                   p->step, d);
    *slope = ro_solver_inner(s, s->now.grad, d);
    q->line.t = 1;
    return RO_OK;
}

static ro_status carry(ro_solver *s, ro_quasi_newton *q, double **v)
{
    RO_TRY(ro_point_transport(q->line.end.point, s->now.point, *v, q->spare, s->w));
    RO_SWAP(double *, *v, q->spare);
    return RO_OK;
}

/* Takes in the step that reached s->now from line.end. */
static ro_status learn(ro_solver *s, ro_quasi_newton *q)
{
    const ro_line *line = &q->line;
    if (q->count == q->memory) {
        const ro_secant_pair oldest = q->pairs[0];
        memmove(q->pairs, q->pairs + 1, --q->count * sizeof *q->pairs);
        q->pairs[q->count] = oldest;
    }
    ro_secant_pair *p = q->pairs;
    for (; p < q->pairs + q->count; p++) {
        RO_TRY(carry(s, q, &p->step));
        RO_TRY(carry(s, q, &p->change));
    }
    ro_vec_scale(s->size, line->t, line->carried, p->step);
    RO_TRY(ro_point_transport(line->end.point, s->now.point, line->end.grad, p->change, s->w));
    ro_vec_add(s->size, 1, s->now.grad, -1, p->change, p->change);
    p->product = ro_solver_inner(s, p->step, p->change);
    RO_TRY(ro_solver_precondition(s, p->change, q->spare));
    const double scale = p->product / ro_solver_inner(s, p->change, q->spare);
    if (p->product > 0 && scale > 0 && scale < INFINITY) {
        q->scale = scale;
        q->count++;
    } else if (q->options.search == RO_ARMIJO) { /* or it would repeat the same short step */
        q->count = 0;
    }
    return RO_OK;
}

static ro_status search(ro_solver *s, ro_quasi_newton *q)
{
    double slope;
    RO_TRY(aim(s, q, &slope));
    return ro_line_search(s, &q->line, q->direction, slope, &q->options);
}

ro_status ro_lbfgs_advance(ro_solver *s, ro_quasi_newton *q)
{
    RO_TRY(search(s, q));
    if (q->line.t == 0 && q->count > 0) {
        q->count = 0;
        RO_TRY(search(s, q));
    }
    if (q->line.t == 0)
        return RO_OK;
    RO_SWAP(ro_iterate, s->now, q->line.end);
    return learn(s, q);
}

ro_status ro_lbfgs_restart(ro_solver *s, void *state)
{
    (void)s;
    ((ro_quasi_newton *)state)->count = 0;
    return RO_OK;
}

static ro_status step(ro_solver *s, void *state)
{
    ro_quasi_newton *q = state;
    RO_TRY(ro_lbfgs_advance(s, q));
    return q->line.t > 0 ? RO_OK : ro_solver_halt(s, RO_STOP_STALLED);
}

const ro_method ro_lbfgs = {.name = "lbfgs",
                            .summary = "limited-memory BFGS, with the problem's preconditioner",
                            .options = options,
                            .state_size = sizeof(ro_quasi_newton),
                            .allocate = ro_lbfgs_allocate,
                            .restart = ro_lbfgs_restart,
                            .step = step};
