/* The metrics other than the affine-invariant one. A point's factors begin with the cone's. */
#ifndef RO_SPD_METRICS_H
#define RO_SPD_METRICS_H

#include "geometry/stand_in.h"
#include "linalg/matrix_function.h"
#include "manifolds/spd/cone.h"

ro_status ro_log_euclidean_create(ro_manifold **m, ro_cone cone);
ro_status ro_log_cholesky_create(ro_manifold **m, ro_cone cone);
ro_status ro_bures_create(ro_manifold **m, ro_cone cone);

/* The n x n matrix at this place among the factors; the cone's are 0 and 1. */
static inline ro_mat ro_cone_extra(const ro_point *x, size_t place)
{
    return ro_cone_matrix(x, x->factors + place * x->manifold->sizes.point_size);
}

/* X = V^H diag(roots)^2 V from the Cholesky factor, with falling roots that are all accurate. */
ro_status ro_cone_spectrum(const ro_point *x, ro_mat V, double *roots, ro_arena *a);

/* An isometry from the tangent space to the Hermitian matrices under Frobenius's metric, and its
 * inverse, both in place. */
void ro_bures_flatten(const ro_point *x, ro_mat U, ro_arena *a);
void ro_bures_unflatten(const ro_point *x, ro_mat W, ro_arena *a);

/* Adds the batched entries, where they pay. */
void ro_cone_add_lanes(ro_cone cone, ro_manifold_ops *ops, ro_manifold_sizes *sizes);

extern const ro_cloud_ops ro_bures_mean;
extern const ro_stand_ins ro_cone_stand_ins;

#endif
