/* Variance reduction. An epoch begins at the snapshot s->now, whose full gradient is known, and
 * its end becomes the next snapshot. */
#ifndef RO_SOLVERS_STOCHASTIC_SNAPSHOT_H
#define RO_SOLVERS_STOCHASTIC_SNAPSHOT_H

#include "solvers/stochastic/schedule.h"

/* The first member of the method's state. */
typedef struct {
    ro_schedule_options options;
    double epoch;

    ro_schedule schedule;
    ro_iterate end; /* end.point is the moving iterate */
    ro_point *moved;
    double *grad, *correction, *carried;
} ro_snapshot;

/* clang-format off */
#define RO_SNAPSHOT_OPTIONS(passes)                                                                \
    RO_SCHEDULE_OPTIONS,                                                                               \
    {"epoch", RO_OPTION_REAL, offsetof(ro_snapshot, epoch), passes, 0, 1e6,                        \
     .help = "passes over the terms between full gradients"}
/* clang-format on */

void ro_snapshot_allocate(ro_solver *s, void *state);
ro_status ro_snapshot_restart(ro_solver *s, void *state);

/* v->grad = grad_b(x) - transport(grad_b(snapshot) - grad(snapshot)), on the next batch b. */
ro_status ro_snapshot_gradient(ro_solver *s, ro_snapshot *v, ro_point *x);

/* The same about any anchor, given an estimate of the full gradient there. */
ro_status ro_snapshot_correct(ro_solver *s, ro_snapshot *v, ro_point *x, ro_point *anchor,
                              const double *estimate);

/* Its two parts, before the transport: v->grad = grad_b(x) and, unless that is *exact,
 * v->correction = grad_b(anchor) - estimate. */
ro_status ro_snapshot_sample(ro_solver *s, ro_snapshot *v, ro_point *x, ro_point *anchor,
                             const double *estimate, bool *exact);

/* Moves v->end.point by -step v->grad, and leaves where it was in v->moved. */
ro_status ro_snapshot_descend(ro_solver *s, ro_snapshot *v, double step);

/* Moves v->end.point once. */
typedef ro_status (*ro_inner_step)(ro_solver *s, void *state, double step);

/* One epoch of inner steps. On the adaptive schedule one that does not lower the cost is dropped,
 * and the step halved: then *kept is false. */
ro_status ro_snapshot_epoch(ro_solver *s, void *state, ro_inner_step inner, bool *kept);

#endif
