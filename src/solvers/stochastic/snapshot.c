#include "solvers/stochastic/snapshot.h"

void ro_snapshot_allocate(ro_solver *s, void *state)
{
    ro_snapshot *v = state;
    v->schedule = ro_schedule_allocate(s, &v->options, 1);
    v->end = ro_solver_new_iterate(s);
    v->moved = ro_store_point(&s->store);
    v->grad = ro_store_vector(&s->store);
    v->correction = ro_store_vector(&s->store);
    v->carried = ro_store_vector(&s->store);
}

ro_status ro_snapshot_restart(ro_solver *s, void *state)
{
    ro_snapshot *v = state;
    ro_schedule_restart(s, &v->schedule);
    return RO_OK;
}

ro_status ro_snapshot_gradient(ro_solver *s, ro_snapshot *v, ro_point *x)
{
    return ro_snapshot_correct(s, v, x, s->now.point, s->now.grad);
}

ro_status ro_snapshot_sample(ro_solver *s, ro_snapshot *v, ro_point *x, ro_point *anchor,
                             const double *estimate, bool *exact)
{
    *exact = true;
    if (ro_vec_equal(ro_point_size(x->manifold), x->values, s->now.point->values)) {
        ro_vec_copy(s->size, s->now.grad, v->grad);
        return RO_OK;
    }
    const ro_terms batch = ro_schedule_batch(s, &v->schedule);
    RO_TRY(ro_solver_gradient(s, batch, x, v->grad));
    if (v->schedule.batches == 1)
        return RO_OK;
    *exact = false;
    RO_TRY(ro_solver_gradient(s, batch, anchor, v->correction));
    ro_vec_add(s->size, 1, v->correction, -1, estimate, v->correction);
    return RO_OK;
}

ro_status ro_snapshot_correct(ro_solver *s, ro_snapshot *v, ro_point *x, ro_point *anchor,
                              const double *estimate)
{
    bool exact;
    RO_TRY(ro_snapshot_sample(s, v, x, anchor, estimate, &exact));
    if (exact)
        return RO_OK;
    RO_TRY(ro_point_transport(anchor, x, v->correction, v->carried, s->w));
    ro_vec_add(s->size, 1, v->grad, -1, v->carried, v->grad);
    return RO_OK;
}

ro_status ro_snapshot_descend(ro_solver *s, ro_snapshot *v, double step)
{
    ro_schedule_scale(s, &v->schedule, -step, v->grad, v->grad);
    RO_TRY(ro_point_retract(v->end.point, v->grad, v->moved, s->w));
    RO_SWAP(ro_point *, v->end.point, v->moved);
    return RO_OK;
}

static ro_status walk(ro_solver *s, ro_snapshot *v, ro_inner_step inner, double step,
                      double *change)
{
    const size_t steps = (size_t)fmax(1, ceil(v->epoch * (double)v->schedule.batches));
    ro_point_copy(s->now.point, v->end.point);
    for (size_t k = 0; k < steps; k++)
        RO_TRY(inner(s, v, step));
    RO_TRY(ro_solver_evaluate(s, &v->end));
    return v->schedule.adaptive ? ro_solver_change_to(s, &v->end, v->grad, change) : RO_OK;
}

ro_status ro_snapshot_epoch(ro_solver *s, void *state, ro_inner_step inner, bool *kept)
{
    ro_snapshot *v = state;
    double step, change = -INFINITY;
    bool setback;
    RO_TRY(ro_schedule_epoch(s, &v->schedule, &step));
    RO_TRY(ro_schedule_outcome(&v->schedule, walk(s, v, inner, step, &change), &setback));
    *kept = !setback && change <= 0;
    if (*kept) {
        RO_SWAP(ro_iterate, s->now, v->end);
        ro_schedule_faster(&v->schedule);
    } else {
        ro_schedule_slower(&v->schedule);
    }
    return RO_OK;
}
