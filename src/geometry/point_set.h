/* Sets of points, and the defaults of the vtable's fused entries, which run on the batched ones. */
#ifndef RO_GEOMETRY_POINT_SET_H
#define RO_GEOMETRY_POINT_SET_H

#include "geometry/many.h"

/* `count` points over the caller's array, with their factors. */
typedef struct {
    const ro_manifold *manifold;
    size_t count;
    ro_strided_points points;
} ro_checked_points;

/* Makes the cheap checks; a failure is blamed on "name index". Free the set in either case. */
ro_status ro_point_set_wrap(ro_checked_points *set, const ro_manifold *m, size_t count,
                            const double *values, const char *name, ro_workspace *w);
void ro_point_set_free(ro_checked_points *set);

static inline ro_point ro_point_set_at(const ro_checked_points *set, size_t index)
{
    return ro_item_point(set->manifold, set->points, index);
}

/* d = the distances from point i of a to `count` points of b, from j. A failure names the pair. */
ro_status ro_distances_from(const ro_checked_points *a, size_t i, const ro_checked_points *b,
                            size_t j, size_t count, double *d, ro_workspace *w);

/* What ro_cloud_by_log creates. Its pool has room for a tangent vector and three numbers. */
typedef struct {
    ro_checked_points set;
    const double *weights;
    ro_thread_pool *pool;
    const ro_batch *batch; /* of the sum in progress */
    double radius;         /* of the median; NaN for the mean */
} ro_log_sums;

extern const ro_cloud_ops ro_cloud_by_log;

ro_status ro_pairwise_by_dist(const ro_manifold *m, size_t count_a, const double *a, size_t count_b,
                              const double *b, double *d, ro_workspace *w);

#endif
