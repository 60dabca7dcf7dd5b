/* The built-in manifolds. Free each with ro_manifold_destroy. On failure *m is NULL. */
#ifndef RIEMOPT_MANIFOLDS_H
#define RIEMOPT_MANIFOLDS_H

#include <riemopt/geometry.h>

RO_BEGIN_API

/* R^n and C^n. */
ro_status ro_euclidean_create(ro_manifold **m, size_t n, const char *options);
ro_status ro_complex_euclidean_create(ro_manifold **m, size_t n, const char *options);

/* n x n matrices with A^T = A, and with A^T = -A. */
ro_status ro_symmetric_create(ro_manifold **m, size_t n, const char *options);
ro_status ro_skew_create(ro_manifold **m, size_t n, const char *options);

/* Unit vectors in R^n and in C^n. */
ro_status ro_sphere_create(ro_manifold **m, size_t n, const char *options);
ro_status ro_complex_sphere_create(ro_manifold **m, size_t n, const char *options);

/* Matrices whose rows have length 1. */
ro_status ro_oblique_create(ro_manifold **m, size_t rows, size_t cols, const char *options);

/* n complex numbers of modulus 1. */
ro_status ro_circle_create(ro_manifold **m, size_t n, const char *options);

/* n x p matrices with orthonormal columns. Options: metric=euclidean, retraction=qr|polar. */
ro_status ro_stiefel_create(ro_manifold **m, size_t n, size_t p, const char *options);
ro_status ro_complex_stiefel_create(ro_manifold **m, size_t n, size_t p, const char *options);

/* Subspaces of dimension p in R^n, each held as any n x p orthonormal basis. */
ro_status ro_grassmann_create(ro_manifold **m, size_t n, size_t p, const char *options);
ro_status ro_complex_grassmann_create(ro_manifold **m, size_t n, size_t p, const char *options);

/* n x n symmetric positive definite matrices. Options: metric=affine. */
ro_status ro_spd_create(ro_manifold **m, size_t n, const char *options);

RO_END_API

#endif
