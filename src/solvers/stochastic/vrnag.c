/* rNAG on variance-reduced gradients g, with restarts:
 *
 *     y = R_m(-step g),    d = -(x - y at y),    m = R_y(min(momentum, (k - 1) / (k + 2)) d),
 *
 * where k counts the steps since d last pointed uphill. Momentum pays once the noise is gone. */
#include "solvers/stochastic/snapshot.h"

typedef struct {
    ro_snapshot snapshot;
    double momentum;

    ro_point *lookahead;
    double *velocity;
    double k;
} vrnag;

static const ro_option options[] = {RO_SNAPSHOT_OPTIONS("0.5"),
                                    {"momentum", RO_OPTION_REAL, offsetof(vrnag, momentum), "0.9",
                                     0, 1,
                                     .help = "the largest share of the last step that is repeated"},
                                    {0}};

static void allocate(ro_solver *s, void *state)
{
    vrnag *a = state;
    ro_snapshot_allocate(s, state);
    a->lookahead = ro_store_point(&s->store);
    a->velocity = ro_store_vector(&s->store);
}

static ro_status restart(ro_solver *s, void *state)
{
    vrnag *a = state;
    ro_point_copy(s->now.point, a->lookahead);
    a->k = 0;
    return ro_snapshot_restart(s, state);
}

static ro_status accelerate(ro_solver *s, void *state, double step)
{
    vrnag *a = state;
    ro_snapshot *v = &a->snapshot;
    RO_TRY(ro_snapshot_gradient(s, v, a->lookahead));
    ro_schedule_scale(s, &v->schedule, -step, v->grad, a->velocity);
    RO_TRY(ro_point_retract(a->lookahead, a->velocity, v->moved, s->w));
    RO_SWAP(ro_point *, v->end.point, v->moved);

    const ro_point *y = v->end.point;
    RO_TRY(ro_point_difference(y, v->moved, a->velocity, s->w));
    RO_TRY(ro_point_transport(a->lookahead, y, v->grad, v->carried, s->w));
    a->k = ro_point_inner(y, v->carried, a->velocity, s->w) < 0 ? 1 : a->k + 1;
    ro_vec_scale(s->size, -fmin(a->momentum, (a->k - 1) / (a->k + 2)), a->velocity, a->velocity);
    return ro_point_retract(y, a->velocity, a->lookahead, s->w);
}

static ro_status step(ro_solver *s, void *state)
{
    bool kept;
    RO_TRY(ro_snapshot_epoch(s, state, accelerate, &kept));
    return kept ? RO_OK : restart(s, state);
}

const ro_method ro_vrnag = {.name = "vrnag",
                            .summary = "variance-reduced rNAG with restarts",
                            .options = options,
                            .state_size = sizeof(vrnag),
                            .check = ro_schedule_check,
                            .allocate = allocate,
                            .start = restart,
                            .restart = restart,
                            .step = step};
