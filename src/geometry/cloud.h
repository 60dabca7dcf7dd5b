/* Work on many points, for any manifold: the defaults of the vtable's batched operations. */
#ifndef RO_GEOMETRY_CLOUD_H
#define RO_GEOMETRY_CLOUD_H

#include "geometry/many.h"

/* `count` points over the caller's array, with their factors. */
typedef struct {
    const ro_manifold *manifold;
    const double *values;
    double *factors;
} ro_points;

/* Makes the cheap checks; a failure is blamed on "name index". Free the points in either case. */
ro_status ro_points_wrap(ro_points *points, const ro_manifold *m, size_t count,
                         const double *values, const char *name, ro_workspace *w);
void ro_points_free(ro_points *points);
ro_point ro_points_at(const ro_points *points, size_t index);

extern const ro_cloud_ops ro_cloud_by_log;

ro_status ro_pairwise_by_dist(const ro_manifold *m, size_t count_a, const double *a, size_t count_b,
                              const double *b, double *d, ro_workspace *w);

#endif
