/* The built-in manifolds. Free each with ro_manifold_destroy.
 *
 * Matrices are row-major. A complex entry is two doubles, as in an array of `double complex`, and
 * a Euclidean gradient holds df/dRe + i df/dIm. The metric is Re tr U^H V unless another is named.
 * A manifold takes no options unless a table of them is named.
 *
 * Each function returns RO_BAD_ARGUMENT for a size of 0, for p > n or a rank over rows or cols, and
 * for a point of 2^31 entries or more; and RO_BAD_OPTION for an option that it does not take. */
#ifndef RIEMOPT_MANIFOLDS_H
#define RIEMOPT_MANIFOLDS_H

#include <riemopt/combinators.h>
#include <riemopt/conformance.h>
#include <riemopt/geodesic.h>
#include <riemopt/geometry.h>
#include <riemopt/group.h>
#include <riemopt/options.h>

RO_BEGIN_API

/* ---- Vector spaces */

/* R^n and C^n. */
ro_status ro_euclidean_create(ro_manifold **m, size_t n, const char *options);
ro_status ro_complex_euclidean_create(ro_manifold **m, size_t n, const char *options);

/* n x n matrices with A^T = A, and with A^T = -A. */
ro_status ro_symmetric_create(ro_manifold **m, size_t n, const char *options);
ro_status ro_skew_create(ro_manifold **m, size_t n, const char *options);

/* ---- Spheres */

/* Unit vectors in R^n and in C^n. */
ro_status ro_sphere_create(ro_manifold **m, size_t n, const char *options);
ro_status ro_complex_sphere_create(ro_manifold **m, size_t n, const char *options);

/* Matrices whose rows have length 1. */
ro_status ro_oblique_create(ro_manifold **m, size_t rows, size_t cols, const char *options);

/* n complex numbers of modulus 1. */
ro_status ro_circle_create(ro_manifold **m, size_t n, const char *options);

/* ---- Frames and groups */

/* n x p matrices with orthonormal columns. For p < n the logarithm is found by iteration, and is
 * RO_UNDEFINED if that fails; so are the distance and the parallel transport that rest on it.
 * A geodesic longer than about 3 may not be the shortest.
 * Options: metric=euclidean|canonical, retraction=qr|polar|cayley. */
ro_status ro_stiefel_create(ro_manifold **m, size_t n, size_t p, const char *options);
ro_status ro_complex_stiefel_create(ro_manifold **m, size_t n, size_t p, const char *options);
const ro_option *ro_stiefel_options(void);

/* Subspaces of dimension p in R^n and in C^n, each held as any n x p orthonormal basis. */
ro_status ro_grassmann_create(ro_manifold **m, size_t n, size_t p, const char *options);
ro_status ro_complex_grassmann_create(ro_manifold **m, size_t n, size_t p, const char *options);

/* The same with X^T B X = I and the metric tr U^T B V, for an n x n symmetric positive definite B,
 * which is copied. The first takes the options of the Stiefel manifold. RO_NOT_ON_MANIFOLD if B is
 * not symmetric, and RO_BAD_ARGUMENT if it is not definite. */
ro_status ro_generalized_stiefel_create(ro_manifold **m, size_t n, size_t p, const double *b,
                                        const char *options);
ro_status ro_generalized_grassmann_create(ro_manifold **m, size_t n, size_t p, const double *b,
                                          const char *options);

/* SO(n) and U(n), as n x n matrices. A tangent vector at X is X A for a skew A.
 * Options: retraction=qr|polar|cayley. */
ro_status ro_rotations_create(ro_manifold **m, size_t n, const char *options);
ro_status ro_unitary_create(ro_manifold **m, size_t n, const char *options);
const ro_option *ro_group_options(void);

/* SO(3) as unit quaternions (w, x, y, z), where q and -q are one point, so a cost must not tell
 * them apart. Under the metric of R^4, a distance is half the angle of the turn. */
ro_status ro_quaternions_create(ro_manifold **m, const char *options);

/* SE(n), as the product of the rotations and R^n: the n x n rotation, and then the translation.
 * It takes the options of the rotations. */
ro_status ro_rigid_motions_create(ro_manifold **m, size_t n, const char *options);

/* ---- Positive definite matrices */

/* n x n symmetric, and Hermitian, positive definite matrices.
 * Options: metric=affine|log-euclidean|log-cholesky|bures-wasserstein. */
ro_status ro_spd_create(ro_manifold **m, size_t n, const char *options);
ro_status ro_hpd_create(ro_manifold **m, size_t n, const char *options);
const ro_option *ro_spd_options(void);

/* ---- Low rank */

/* rows x cols matrices X = L V^T of the given rank, under the Frobenius metric of X, which is
 * never formed. An array holds the rows x rank matrix L, and then the cols x rank matrix V, whose
 * columns are orthonormal; from an SVD, L is U S.
 *
 * Euclidean derivatives are the ordinary ones with respect to that array: if G is the gradient
 * with respect to X, give G V and then G^T L. A tangent vector (dL, dV) has V^T dV = 0, and stands
 * for dL V^T + L dV^T. */
ro_status ro_fixed_rank_create(ro_manifold **m, size_t rows, size_t cols, size_t rank,
                               const char *options);

/* n x n positive semidefinite matrices Y Y^T of rank p, each held as any n x p factor Y. The cost
 * must depend on Y Y^T alone. In the elliptope the diagonal is 1, so the rows of Y have length 1;
 * in the spectrahedron the trace is 1, so Y has norm 1. */
ro_status ro_psd_create(ro_manifold **m, size_t n, size_t p, const char *options);
ro_status ro_elliptope_create(ro_manifold **m, size_t n, size_t p, const char *options);
ro_status ro_spectrahedron_create(ro_manifold **m, size_t n, size_t p, const char *options);

/* ---- Hyperbolic space of dimension n. Options: curvature=-c, which is -1 by default. */

/* n + 1 numbers with x_0 = sqrt(1 / c + x_1^2 + ... + x_n^2), under Minkowski's metric. */
ro_status ro_hyperboloid_create(ro_manifold **m, size_t n, const char *options);

/* n numbers with c |x|^2 < 1, under the metric 4 u.v / (1 - c |x|^2)^2. */
ro_status ro_poincare_create(ro_manifold **m, size_t n, const char *options);
const ro_option *ro_hyperbolic_options(void);

/* ---- Positive entries */

/* n positive numbers, a vector or a matrix, under the metric sum u v / x^2. */
ro_status ro_positive_create(ro_manifold **m, size_t n, const char *options);

/* n positive numbers that sum to 1, and n x n positive matrices whose rows and columns do, under
 * Fisher's metric, sum u v / x. */
ro_status ro_simplex_create(ro_manifold **m, size_t n, const char *options);
ro_status ro_doubly_stochastic_create(ro_manifold **m, size_t n, const char *options);

RO_END_API

#endif
