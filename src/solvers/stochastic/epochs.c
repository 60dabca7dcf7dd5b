/* Runs an update rule a pass at a time.
 *
 * On a fixed schedule the rule runs as published. On the adaptive one, an epoch's result is the
 * mean of its iterates, which cancels most of the noise. When three results in a row turn back on
 * themselves, or gain nothing, noise has overtaken progress, and is halved. An epoch that diverges
 * is undone. */
#include "solvers/stochastic/rule.h"

enum { MOST_AVERAGED = 16 }; /* iterates in a mean: neighbours add little to it */

/* The cosine of the angle between an epoch's two neighbours, under which the path counts as
 * straight. Pure noise gives 1/2, and a random walk 0. */
static const double straight = -0.5;

void ro_epochs_allocate(ro_solver *s, void *state)
{
    ro_epochs *e = state;
    const ro_rule *rule = s->method->rule;
    e->schedule = ro_schedule_allocate(s, &e->options, 0);
    e->schedule.factor = rule->factor(state, e->schedule.batches > 1);
    e->walker = ro_walker_allocate(&s->store, rule, state);
    e->trial = ro_solver_new_iterate(s);
    e->moved = ro_store_point(&s->store);
    e->earlier = ro_store_point(&s->store);
    e->grad = ro_store_vector(&s->store);
    e->back = ro_store_vector(&s->store);
}

/* Goes back to s->now, and forgets the momentum. */
static void undo(ro_solver *s, ro_epochs *e)
{
    ro_walker_reset(&e->walker, s->now.point);
    e->history = 0;
}

ro_status ro_epochs_restart(ro_solver *s, void *state)
{
    ro_epochs *e = state;
    ro_schedule_restart(s, &e->schedule);
    e->walker.units = e->schedule.scaled ? e->schedule.units : NULL;
    undo(s, e);
    return RO_OK;
}

/* The running mean in e->trial takes in its j-th iterate. */
static ro_status average(ro_solver *s, ro_epochs *e, size_t j)
{
    const ro_point *x = e->walker.now.points[e->walker.rule->points - 1];
    if (j == 1) {
        ro_point_copy(x, e->trial.point);
        return RO_OK;
    }
    RO_TRY(ro_point_difference(e->trial.point, x, e->grad, s->w));
    ro_vec_scale(s->size, 1 / (double)j, e->grad, e->grad);
    RO_TRY(ro_point_retract(e->trial.point, e->grad, e->moved, s->w));
    RO_SWAP(ro_point *, e->trial.point, e->moved);
    return RO_OK;
}

/* One pass, ending in an evaluated e->trial. */
static ro_status walk(ro_solver *s, ro_epochs *e, double step)
{
    const size_t batches = e->schedule.batches;
    /* When a whole pass moves as little as one full step, its last iterate is the better guess:
     * every term has then pulled once, from nearly one place. */
    const bool averaging =
        e->schedule.adaptive &&
        step * (double)batches * e->walker.rule->gain(e) > 2 * e->schedule.ceiling;
    const size_t stride = averaging ? (batches - 1) / MOST_AVERAGED + 1 : batches;
    const bool gradient_known = batches == 1 && e->walker.rule->points == 1;
    e->schedule.next_batch = 0;
    for (size_t left = batches, averaged = 0; left-- > 0;) {
        if (gradient_known)
            ro_vec_copy(s->size, s->now.grad, e->grad);
        else
            RO_TRY(ro_solver_gradient(s, ro_schedule_batch(s, &e->schedule),
                                      e->walker.now.points[0], e->grad));
        if (e->walker.units)
            ro_vec_combine(RO_TIMES, s->size, e->grad, e->walker.units, e->grad);
        RO_TRY(ro_walker_step(&e->walker, e->grad, step, s->w));
        if (left % stride == 0)
            RO_TRY(average(s, e, ++averaged));
    }
    return ro_solver_evaluate(s, &e->trial);
}

/* With exact gradients a rise is the momentum's fault, or else the step's. */
static ro_status steer_exact(ro_solver *s, ro_epochs *e, bool *keep)
{
    double change;
    RO_TRY(ro_solver_change_to(s, &e->trial, e->grad, &change));
    *keep = change <= 0; /* a step that rounding swallows must grow */
    if (*keep)
        ro_schedule_faster(&e->schedule);
    else if (e->walker.now.steps <= 2 || (e->walker.rule->gain(e) == 1 && !e->walker.rule->vectors))
        ro_schedule_slower(&e->schedule);
    return RO_OK;
}

static ro_status steer_noisy(ro_solver *s, ro_epochs *e, bool *keep)
{
    *keep = e->trial.cost <= s->progress.first_cost + ro_solver_cost_noise(s);
    double turn = 0; /* the cosine of the angle at s->now: -1 on a straight path */
    if (*keep && e->history >= 2) {
        RO_TRY(ro_point_difference(s->now.point, e->earlier, e->back, s->w));
        RO_TRY(ro_point_difference(s->now.point, e->trial.point, e->grad, s->w));
        ro_solver_unshape(s, e->back);
        ro_solver_unshape(s, e->grad);
        turn = ro_solver_inner(s, e->back, e->grad) / ro_solver_norm(s, e->back) /
               ro_solver_norm(s, e->grad);
    }
    if (!*keep) {
        ro_schedule_slower(&e->schedule);
    } else if (turn > 0 || (e->history >= 2 && e->trial.cost >= e->earlier_cost)) {
        ro_schedule_quieter(&e->schedule);
        e->schedule.factor = e->walker.rule->factor(e, e->schedule.batches > 1);
        e->history = 0;
    } else if (turn < straight) {
        ro_schedule_faster(&e->schedule);
    }
    ro_point_copy(s->now.point, e->earlier);
    e->earlier_cost = s->now.cost;
    e->history++;
    return RO_OK;
}

ro_status ro_epochs_step(ro_solver *s, void *state)
{
    ro_epochs *e = state;
    double step;
    bool setback, keep = true;
    RO_TRY(ro_schedule_epoch(s, &e->schedule, &step));
    RO_TRY(ro_schedule_outcome(&e->schedule, walk(s, e, step), &setback));
    if (setback)
        ro_schedule_slower(&e->schedule);
    else if (e->schedule.adaptive)
        RO_TRY((e->schedule.batches == 1 ? steer_exact : steer_noisy)(s, e, &keep));
    if (keep && !setback)
        RO_SWAP(ro_iterate, s->now, e->trial);
    else
        undo(s, e);
    return RO_OK;
}
