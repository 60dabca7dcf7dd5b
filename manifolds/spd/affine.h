/* The affine-invariant metric, and what its batched operations share with it. */
#ifndef RO_SPD_AFFINE_H
#define RO_SPD_AFFINE_H

#include "manifolds/spd/cone.h"

ro_status ro_affine_create(ro_manifold **m, ro_cone cone);

/* L^-1 U L^-H in scratch, and out = L W L^H: to and from the frame in which x is the identity. */
ro_mat ro_affine_whiten(const ro_point *x, const double *u, ro_workspace *w);
void ro_affine_colour(const ro_point *x, ro_mat W, double *out, ro_workspace *w);

/* The generalized eigenproblem L^-1 Y L^-H = V^H diag(exp(logs)) V, accurately at any condition.
 * V.v may be NULL. */
ro_status ro_affine_eigen_by_svd(const ro_point *x, const ro_point *y, ro_mat V, double *logs,
                                 ro_workspace *w);

/* On the pack kernels. */
extern const ro_cloud_ops ro_affine_mean;
ro_status ro_affine_pairwise_dist(const ro_manifold *m, size_t count_a, const double *a,
                                  size_t count_b, const double *b, double *d, ro_workspace *w);

#endif
