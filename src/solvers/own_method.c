/* A user's method, as one of the driver's. */
#include "solvers/solver.h"

/* The method's state holds the user's, and then this. */
typedef struct {
    ro_iterate trial;
    bool tried; /* the trial has a cost */
    double *vectors, *spare;
} own;

static size_t aligned(size_t size)
{
    return (size + _Alignof(own) - 1) / _Alignof(own) * _Alignof(own);
}

static own *own_of(const ro_solver *s)
{
    return (own *)(void *)((char *)s->state + aligned(s->own_ops.state_size));
}

static void allocate(ro_solver *s, void *state)
{
    (void)state;
    *own_of(s) =
        (own){.trial = ro_solver_new_iterate(s),
              .vectors = ro_store_array(&s->store, s->own_ops.vectors, s->size * sizeof(double)),
              .spare = ro_store_vector(&s->store)};
}

static ro_status restart(ro_solver *s, void *state)
{
    own_of(s)->tried = false;
    ro_vec_zero(s->own_ops.vectors * s->size, own_of(s)->vectors);
    return s->own_ops.start ? s->own_ops.start(s, state) : RO_OK;
}

static ro_status step(ro_solver *s, void *state)
{
    const ro_status status = s->own_ops.step(s, state);
    const bool gave_up = status == RO_NOT_CONVERGED && s->result.stop == RO_STOP_NONE;
    return gave_up ? ro_solver_halt(s, RO_STOP_STALLED) : status;
}

ro_status ro_method_adopt(ro_solver *s, const ro_method_ops *ops)
{
    if (ops->size != sizeof *ops)
        return ro_fail(RO_BAD_ARGUMENT, "the table's size is %zu, not sizeof(ro_method_ops)",
                       ops->size);
    RO_NEED(ops->name);
    RO_NEED(ops->step);
    if (ops->carried > ops->vectors)
        return ro_fail(RO_BAD_ARGUMENT, "%zu vectors are carried, of %zu", ops->carried,
                       ops->vectors);
    s->own_ops = *ops;
    s->own_method = (ro_method){.name = ops->name,
                                .options = ops->options,
                                .state_size = aligned(ops->state_size) + sizeof(own),
                                .allocate = allocate,
                                .start = restart,
                                .restart = restart,
                                .step = step};
    return RO_OK;
}

const ro_point *ro_method_point(const ro_solver *s)
{
    return s->now.point;
}

const double *ro_method_gradient(const ro_solver *s)
{
    return s->now.grad;
}

double *ro_method_vector(const ro_solver *s, size_t index)
{
    return own_of(s)->vectors + index * s->size;
}

ro_workspace *ro_method_workspace(const ro_solver *s)
{
    return s->w;
}

ro_status ro_method_try(ro_solver *s, const double *u, double *change)
{
    own *o = own_of(s);
    const ro_status status = ro_solver_try_change(s, u, &o->trial, o->spare, change);
    o->tried = status == RO_OK && *change < INFINITY;
    return status;
}

ro_status ro_method_accept(ro_solver *s)
{
    own *o = own_of(s);
    if (!o->tried)
        return ro_fail(RO_UNDEFINED, "%s accepted a step that has no cost", s->method->name);
    for (size_t i = 0; i < s->own_ops.carried; i++) {
        double *v = ro_method_vector(s, i);
        RO_TRY(ro_point_transport(s->now.point, o->trial.point, v, o->spare, s->w));
        ro_vec_copy(s->size, o->spare, v);
    }
    RO_SWAP(ro_iterate, s->now, o->trial);
    o->tried = false;
    return RO_OK;
}

ro_status ro_method_evaluate(ro_solver *s, const ro_point *x, size_t count, const size_t *indices,
                             double *cost, double *grad)
{
    ro_iterate at = {.point = (ro_point *)x, .grad = grad};
    RO_TRY(ro_solver_evaluate_terms(
        s, indices ? (ro_terms){count, indices} : ro_all_terms(s->problem), &at));
    *cost = at.cost;
    return RO_OK;
}

ro_status ro_method_hessian(ro_solver *s, const double *u, double *out)
{
    return ro_solver_hessian(s, u, out);
}

ro_status ro_method_precondition(ro_solver *s, const double *u, double *out)
{
    return ro_solver_precondition(s, u, out);
}
