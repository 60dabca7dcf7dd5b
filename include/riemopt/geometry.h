/* Geometry on plain arrays: x and y are points, u and v tangent vectors.
 *
 * These functions check what is cheap beside their own work: finite entries, the factorization
 * that they need anyway, a probe of the constraints. ro_point_set has the full test. An output
 * may be one of the inputs, which then survives a failure. Threads may share a manifold.
 *
 * Each that returns a status returns RO_NOT_ON_MANIFOLD for a point that is not one, and
 * RO_UNDEFINED for a result that overflows. A failure of a user's manifold keeps its status. */
#ifndef RIEMOPT_GEOMETRY_H
#define RIEMOPT_GEOMETRY_H

#include <riemopt/status.h>

#include <stdbool.h>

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

/* What an algorithm may assume. A product has the traits that all its factors have, but weights
 * take away the first two. */
typedef enum {
    RO_FLAT = 1 << 0,       /* R^n itself: each entry is a free coordinate, and R_x(u) = x + u */
    RO_DOT_METRIC = 1 << 1, /* the metric is the dot product of the arrays */
    RO_COMPACT = 1 << 2,
    RO_ANY_BASIS = 1 << 3 /* a point is a matrix X, and X Q is the same one for any orthogonal Q */
} ro_trait;

void ro_manifold_destroy(ro_manifold *m);

/* Its name; the ro_capability and ro_trait flags that hold; the dimension of its tangent spaces. */
const char *ro_manifold_name(const ro_manifold *m);
unsigned ro_manifold_capabilities(const ro_manifold *m);
unsigned ro_manifold_traits(const ro_manifold *m);
size_t ro_manifold_dimension(const ro_manifold *m);

/* The number of doubles in a point, a tangent vector, and an ambient vector such as a Euclidean
 * gradient. They are equal unless the manifold says otherwise. */
size_t ro_point_size(const ro_manifold *m);
size_t ro_tangent_size(const ro_manifold *m);
size_t ro_ambient_size(const ro_manifold *m);

enum { RO_MOST_LAYOUT_AXES = 8, RO_MOST_LAYOUTS = 4 };

/* A point, or a named part of one, as an array with axes. Offsets and strides count doubles. */
typedef struct {
    const char *name; /* NULL for the whole point */
    size_t offset, axes;
    size_t shape[RO_MOST_LAYOUT_AXES], strides[RO_MOST_LAYOUT_AXES];
    bool is_complex;
    size_t reserved[2];
} ro_layout;

/* Writes the layout of the whole point, which has no gaps, and then those of its named parts: R
 * and t of a rigid motion, L and V of a matrix of fixed rank. Returns their number. A power adds a
 * first axis to each; any other product has one real axis. */
size_t ro_manifold_layouts(const ro_manifold *m, ro_layout layouts[RO_MOST_LAYOUTS]);

/* x = the point at or near z, which has a point's size and may miss the constraints, as a rotation
 * that was printed with four decimals does. RO_NOT_ON_MANIFOLD if z suggests no one point, as the
 * origin does for a sphere; RO_UNSUPPORTED if a user's manifold has no such map. */
ro_status ro_project_point(const ro_manifold *m, const double *z, double *x);

/* One seed gives one result. The tangent vector has length 1. */
ro_status ro_random_point(const ro_manifold *m, uint64_t seed, double *x);
ro_status ro_random_tangent(const ro_manifold *m, uint64_t seed, const double *x, double *u);

/* The metric at x. */
ro_status ro_inner(const ro_manifold *m, const double *x, const double *u, const double *v,
                   double *product);
ro_status ro_norm(const ro_manifold *m, const double *x, const double *u, double *norm);

/* ro_manifold_dimension(m) tangent vectors at x, one after another, orthonormal in the metric. One
 * x gives one basis. The coordinates of u are its inner products with them. */
ro_status ro_tangent_basis(const ro_manifold *m, const double *x, double *basis);

/* u = the tangent part at x of the ambient vector z. */
ro_status ro_project(const ro_manifold *m, const double *x, const double *z, double *u);

/* The Riemannian gradient, from the Euclidean one. */
ro_status ro_convert_gradient(const ro_manifold *m, const double *x, const double *egrad,
                              double *grad);

/* The Riemannian Hessian applied to u, from the Euclidean gradient and Hessian applied to u.
 * RO_UNSUPPORTED without RO_HAS_HESSIAN. */
ro_status ro_convert_hessian(const ro_manifold *m, const double *x, const double *egrad,
                             const double *ehess, const double *u, double *hess);

/* y = R_x(u), a cheap step along u. RO_UNDEFINED if the step is too long to end on the manifold. */
ro_status ro_retract(const ro_manifold *m, const double *x, const double *u, double *y);

/* The u for which R_x(u) = y. RO_UNDEFINED if there is none; RO_UNSUPPORTED without
 * RO_HAS_INVERSE_RETRACTION. */
ro_status ro_inverse_retract(const ro_manifold *m, const double *x, const double *y, double *u);

/* Geodesics: y = Exp_x(u), its inverse, and the distance. Each is RO_UNSUPPORTED without its
 * capability. ro_exp is RO_UNDEFINED as ro_retract is. Where the shortest geodesic is not unique,
 * ro_log is RO_UNDEFINED and ro_dist works. */
ro_status ro_exp(const ro_manifold *m, const double *x, const double *u, double *y);
ro_status ro_log(const ro_manifold *m, const double *x, const double *y, double *u);
ro_status ro_dist(const ro_manifold *m, const double *x, const double *y, double *d);

/* Carries u at x to v at y: cheaply, as the solvers do; or along the geodesic of ro_log. The
 * latter is RO_UNDEFINED where ro_log is, and RO_UNSUPPORTED without RO_HAS_PARALLEL_TRANSPORT. */
ro_status ro_transport(const ro_manifold *m, const double *x, const double *y, const double *u,
                       double *v);
ro_status ro_parallel_transport(const ro_manifold *m, const double *x, const double *y,
                                const double *u, double *v);

/* d[i * count_b + j] = dist(a_i, b_j), over threads. With b NULL, count_b is ignored and d is the
 * whole count_a x count_a square for a. d must not overlap a or b. The statuses are those of
 * ro_dist, and the message names the sample. */
ro_status ro_pairwise_dist(const ro_manifold *m, size_t count_a, const double *a, size_t count_b,
                           const double *b, double *d);

RO_END_API

#endif
