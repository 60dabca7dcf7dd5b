/* The built-in manifolds. Free each with ro_manifold_destroy. On failure *m is NULL. */
#ifndef RIEMOPT_MANIFOLDS_H
#define RIEMOPT_MANIFOLDS_H

#include <riemopt/geometry.h>

RO_BEGIN_API

/* R^n. No options. */
ro_status ro_euclidean_create(ro_manifold **m, size_t n, const char *options);

/* Unit vectors in R^n. No options. */
ro_status ro_sphere_create(ro_manifold **m, size_t n, const char *options);

/* n x p matrices with orthonormal columns. Options: metric=euclidean, retraction=qr|polar. */
ro_status ro_stiefel_create(ro_manifold **m, size_t n, size_t p, const char *options);

/* Subspaces of dimension p in R^n, each held as any n x p orthonormal basis. */
ro_status ro_grassmann_create(ro_manifold **m, size_t n, size_t p, const char *options);

/* n x n symmetric positive definite matrices. Options: metric=affine. */
ro_status ro_spd_create(ro_manifold **m, size_t n, const char *options);

RO_END_API

#endif
