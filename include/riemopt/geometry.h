/* Geometry on plain arrays: x and y are points, u and v tangent vectors.
 *
 * These functions check what is cheap beside their own work: finite entries, the factorization
 * that they need anyway, a probe of the constraints. ro_point_set has the full test. An output
 * may be one of the inputs, which then survives a failure. Threads may share a manifold. */
#ifndef RIEMOPT_GEOMETRY_H
#define RIEMOPT_GEOMETRY_H

#include <riemopt/status.h>

RO_BEGIN_API

typedef struct ro_manifold ro_manifold;

/* The operations that a manifold may lack. Without one, its function returns RO_UNSUPPORTED. */
typedef enum {
    RO_HAS_EXP = 1 << 0,
    RO_HAS_LOG = 1 << 1,
    RO_HAS_DIST = 1 << 2,
    RO_HAS_PARALLEL_TRANSPORT = 1 << 3,
    RO_HAS_INVERSE_RETRACTION = 1 << 4,
    RO_HAS_HESSIAN = 1 << 5
} ro_capability;

void ro_manifold_destroy(ro_manifold *m);

const char *ro_manifold_name(const ro_manifold *m);
unsigned ro_manifold_capabilities(const ro_manifold *m);
size_t ro_manifold_dimension(const ro_manifold *m);

/* The number of doubles in a point, a tangent vector, and an ambient vector such as a Euclidean
 * gradient. They are equal unless the manifold says otherwise. */
size_t ro_point_size(const ro_manifold *m);
size_t ro_tangent_size(const ro_manifold *m);
size_t ro_ambient_size(const ro_manifold *m);

/* One seed gives one result. The tangent vector has length 1. */
ro_status ro_random_point(const ro_manifold *m, uint64_t seed, double *x);
ro_status ro_random_tangent(const ro_manifold *m, uint64_t seed, const double *x, double *u);

/* The metric at x. */
ro_status ro_inner(const ro_manifold *m, const double *x, const double *u, const double *v,
                   double *product);
ro_status ro_norm(const ro_manifold *m, const double *x, const double *u, double *norm);

/* u = the tangent part at x of the ambient vector z. */
ro_status ro_project(const ro_manifold *m, const double *x, const double *z, double *u);

/* The Riemannian gradient, from the Euclidean one. */
ro_status ro_convert_gradient(const ro_manifold *m, const double *x, const double *egrad,
                              double *grad);

/* The Riemannian Hessian applied to u, from the Euclidean gradient and Hessian applied to u. */
ro_status ro_convert_hessian(const ro_manifold *m, const double *x, const double *egrad,
                             const double *ehess, const double *u, double *hess);

/* y = R_x(u), a cheap step along u; and the u for which R_x(u) = y. */
ro_status ro_retract(const ro_manifold *m, const double *x, const double *u, double *y);
ro_status ro_inverse_retract(const ro_manifold *m, const double *x, const double *y, double *u);

/* Geodesics. Where the shortest one is not unique, ro_log is RO_UNDEFINED and ro_dist works. */
ro_status ro_exp(const ro_manifold *m, const double *x, const double *u, double *y);
ro_status ro_log(const ro_manifold *m, const double *x, const double *y, double *u);
ro_status ro_dist(const ro_manifold *m, const double *x, const double *y, double *d);

/* Carries u at x to v at y: cheaply, as the solvers do; or along the geodesic of ro_log. */
ro_status ro_transport(const ro_manifold *m, const double *x, const double *y, const double *u,
                       double *v);
ro_status ro_parallel_transport(const ro_manifold *m, const double *x, const double *y,
                                const double *u, double *v);

/* d[i * count_b + j] = dist(a_i, b_j), over threads. With b NULL, count_b is ignored and d is the
 * whole count_a x count_a square for a. d must not overlap a or b. */
ro_status ro_pairwise_dist(const ro_manifold *m, size_t count_a, const double *a, size_t count_b,
                           const double *b, double *d);

RO_END_API

#endif
