/* Riemannian stochastic variance-reduced gradient (Zhang, Reddi and Sra, 2016), with a retraction
 * and a vector transport:  x = R_x(-step g), for the variance-reduced gradient g. */
#include "solvers/stochastic/snapshot.h"

static const ro_option options[] = {RO_SNAPSHOT_OPTIONS("1"), {0}};

static ro_status descend(ro_solver *s, void *state, double step)
{
    ro_snapshot *v = state;
    bool exact;
    RO_TRY(ro_snapshot_sample(s, v, v->end.point, s->now.point, s->now.grad, &exact));
    if (exact)
        return ro_snapshot_descend(s, v, step);
    ro_schedule_scale(s, &v->schedule, -step, v->grad, v->grad);
    ro_schedule_scale(s, &v->schedule, step, v->correction, v->correction);
    RO_TRY(ro_point_retract_carried(v->end.point, v->grad, s->now.point, v->correction, v->moved,
                                    s->w));
    RO_SWAP(ro_point *, v->end.point, v->moved);
    return RO_OK;
}

static ro_status step(ro_solver *s, void *state)
{
    bool kept;
    return ro_snapshot_epoch(s, state, descend, &kept);
}

const ro_method ro_svrg = {.name = "svrg",
                           .summary = "stochastic variance-reduced gradient (rSVRG)",
                           .options = options,
                           .state_size = sizeof(ro_snapshot),
                           .check = ro_schedule_check,
                           .allocate = ro_snapshot_allocate,
                           .start = ro_snapshot_restart,
                           .restart = ro_snapshot_restart,
                           .step = step};
