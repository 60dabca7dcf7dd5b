/* The Riemannian stochastic recursive gradient (Kasai, Sato and Mishra, 2018). Each estimate
 * corrects the one before, at the last iterate y, and an epoch begins with the full gradient:
 *
 *     g = grad_b(x) - transport(grad_b(y) - g),    x = R_x(-step g). */
#include "solvers/stochastic/snapshot.h"

typedef struct {
    ro_snapshot snapshot;
    double *estimate; /* at snapshot.moved */
} srg;

static const ro_option options[] = {RO_SNAPSHOT_OPTIONS("1"), {0}};

static void allocate(ro_solver *s, void *state)
{
    srg *r = state;
    ro_snapshot_allocate(s, state);
    r->estimate = ro_store_vector(&s->store);
}

static ro_status descend(ro_solver *s, void *state, double step)
{
    srg *r = state;
    ro_snapshot *v = &r->snapshot;
    RO_TRY(ro_snapshot_correct(s, v, v->end.point, v->moved, r->estimate));
    ro_vec_copy(s->size, v->grad, r->estimate);
    return ro_snapshot_descend(s, v, step);
}

static ro_status step(ro_solver *s, void *state)
{
    bool kept;
    return ro_snapshot_epoch(s, state, descend, &kept);
}

const ro_method ro_srg = {.name = "srg",
                          .summary = "stochastic recursive gradient (rSRG)",
                          .options = options,
                          .state_size = sizeof(srg),
                          .check = ro_schedule_check,
                          .allocate = allocate,
                          .start = ro_snapshot_restart,
                          .restart = ro_snapshot_restart,
                          .step = step};
