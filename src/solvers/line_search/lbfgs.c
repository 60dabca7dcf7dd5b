/* Limited-memory BFGS (Huang, Gallivan and Absil, 2015), on the problem's preconditioner. A pair
 * is kept only if its product is positive, so the model is positive definite under any transport.
 */
#include "solvers/line_search/lbfgs.h"

static const ro_option options[] = {RO_LBFGS_OPTIONS, {0}};

enum { AUTOMATIC, ALWAYS };
/* A long history outgrows the cache, and then takes longer than the evaluations that it saves,
 * unless those are sums or differences. */
enum { USUAL_MEMORY = 10, SHORT_MEMORY = 3, LONG_VECTOR = 8192 };

bool ro_lbfgs_stays_in_place(const ro_manifold *m)
{
    return m->ops.traits & RO_DOT_METRIC && ro_tangent_size(m) == ro_ambient_size(m);
}

void ro_lbfgs_allocate(ro_solver *s, void *state)
{
    ro_quasi_newton *q = state;
    const ro_problem *p = s->problem;
    const bool cheap = s->size > LONG_VECTOR && p->terms == 1 && !ro_problem_is_differenced(p);
    if (!q->memory)
        q->memory = cheap ? SHORT_MEMORY : USUAL_MEMORY;
    ro_line_default_flatness(&q->options, 0.9); /* Nocedal and Wright, 2006, 3.1 */
    q->line = ro_line_allocate(s);
    q->line.in_place = q->transport == AUTOMATIC && ro_lbfgs_stays_in_place(p->manifold);
    q->direction = ro_store_vector(&s->store);
    q->spare = ro_store_vector(&s->store);
    q->pairs = ro_store_array(&s->store, q->memory, sizeof *q->pairs);
    double *vectors = ro_store_array(&s->store, 2 * q->memory, s->size * sizeof(double));
    for (size_t i = 0; vectors && i < q->memory; i++, vectors += 2 * s->size)
        q->pairs[i] = (ro_secant_pair){.step = vectors, .change = vectors + s->size};
}

static double inner(ro_solver *s, const ro_quasi_newton *q, const double *u, const double *v)
{
    return q->line.in_place ? ro_vec_dot(s->size, u, v) : ro_solver_inner(s, u, v);
}

/* Makes *v tangent at s->now, if the history may have left it otherwise. */
static void project(ro_solver *s, ro_quasi_newton *q, double **v)
{
    if (!q->line.in_place || s->problem->manifold->ops.traits & RO_FLAT)
        return;
    ro_point_project(s->now.point, *v, q->spare, s->w);
    RO_SWAP(double *, *v, q->spare);
}

/* *v = P *v */
static ro_status precondition(ro_solver *s, ro_quasi_newton *q, double **v)
{
    if (!s->problem->preconditioner) {
        ro_solver_scale(s, *v, *v);
        return RO_OK;
    }
    project(s, q, v);
    RO_TRY(ro_solver_precondition(s, *v, q->spare));
    RO_SWAP(double *, *v, q->spare);
    return RO_OK;
}

/* direction = -H grad, by the two loops. */
static ro_status aim(ro_solver *s, ro_quasi_newton *q, double *slope)
{
    if (q->count == 0) {
        RO_TRY(ro_line_downhill(s, q->direction, slope));
        q->line.t = ro_line_first_guess(s, q->direction, *slope);
        return RO_OK;
    }
    const double *rest = s->now.grad;
    for (ro_secant_pair *p = q->pairs + q->count; p-- > q->pairs; rest = q->direction) {
        p->weight = inner(s, q, p->step, rest) / p->product;
        ro_vec_add(s->size, 1, rest, -p->weight, p->change, q->direction);
    }
    RO_TRY(precondition(s, q, &q->direction));
    double *d = q->direction, scale = -q->scale;
    for (const ro_secant_pair *p = q->pairs; p < q->pairs + q->count; p++, scale = 1)
        ro_vec_add(s->size, scale, d, -p->weight - scale * inner(s, q, p->change, d) / p->product,
                   p->step, d);
    project(s, q, &q->direction);
    *slope = inner(s, q, s->now.grad, q->direction);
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
    for (size_t i = 0; !line->in_place && i < q->count; i++) {
        RO_TRY(carry(s, q, &q->pairs[i].step));
        RO_TRY(carry(s, q, &q->pairs[i].change));
    }
    ro_secant_pair *p = q->pairs + q->count;
    ro_vec_scale(s->size, line->t, line->in_place ? q->direction : line->carried, p->step);
    if (!line->in_place)
        RO_TRY(ro_point_transport(line->end.point, s->now.point, line->end.grad, p->change, s->w));
    ro_vec_add(s->size, 1, s->now.grad, -1, line->in_place ? line->end.grad : p->change, p->change);
    p->product = inner(s, q, p->step, p->change);
    const double *preconditioned = p->change;
    if (s->problem->preconditioner || ro_solver_uses_units(s)) {
        ro_vec_copy(s->size, p->change, q->direction);
        RO_TRY(precondition(s, q, &q->direction));
        preconditioned = q->direction;
    }
    const double scale = p->product / inner(s, q, p->change, preconditioned);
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
                            .check = ro_line_check,
                            .allocate = ro_lbfgs_allocate,
                            .restart = ro_lbfgs_restart,
                            .step = step};
