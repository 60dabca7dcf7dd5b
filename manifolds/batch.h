/* What the functions on batches of points share. */
#ifndef RO_MANIFOLDS_BATCH_H
#define RO_MANIFOLDS_BATCH_H

#include "geometry/many.h"

/* Samples are prepared this many at a time, which fills the vector lanes. */
enum { RO_GROUP = 8 };

/* Calls fn on each group of `count` samples, over threads. Its scratch is freed after each. */
typedef ro_status ro_group_fn(void *context, size_t first, size_t count, ro_workspace *w);
ro_status ro_run_groups(const ro_manifold *m, size_t count, ro_group_fn *fn, void *context,
                        ro_workspace *w);

/* *x = the first of a group of the points, checked, with their factors in scratch. */
ro_status ro_group_wrap(ro_point *x, const ro_manifold *m, const double *points, size_t first,
                        size_t count, const char *name, ro_workspace *w);

/* *u = the logarithms of a group of pairs, in new scratch. */
ro_status ro_group_log(const ro_pairs *pairs, size_t first, double **u, ro_workspace *w);

/* Sample `index` of `points` = Exp_x(u). */
ro_status ro_group_exp(const ro_point *x, const double *u, size_t index, double *points,
                       ro_workspace *w);

#endif
