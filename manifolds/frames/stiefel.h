/* The Stiefel manifold has a family of metrics (Hüper, Markina and Silva Leite, 2021). A tangent
 * vector X A + N, with A skew and X^H N = 0, has the squared length alpha |A|^2 + |N|^2. Alpha is
 * 1 for the Euclidean metric and 1/2 for the canonical one. */
#ifndef RO_MANIFOLDS_STIEFEL_H
#define RO_MANIFOLDS_STIEFEL_H

#include "manifolds/frames/frame.h"

static inline double ro_stiefel_alpha(const ro_point *x)
{
    return x->manifold->ops.traits & RO_DOT_METRIC ? 1 : 0.5;
}

/* Geodesics for p < n. */
ro_status ro_stiefel_exp(const ro_point *x, const double *u, double *y, ro_workspace *w);
ro_status ro_stiefel_log(const ro_point *x, const ro_point *y, double *u, ro_workspace *w);
ro_status ro_stiefel_parallel_transport(const ro_point *x, const ro_point *y, const double *u,
                                        double *v, ro_workspace *w);

/* A geodesic stays in the span of X and of k <= p more columns Q. In that basis its velocity
 * V = [A; R] is (p + k) x p, and it ends at the first p columns of exp(K), times
 * exp((1 - 2 alpha) A). This sets K = [2 alpha A, -R^H; R, 0]. */
void ro_stiefel_generator(double alpha, ro_mat V, ro_mat K);

/* V = the velocity, in that basis, of a geodesic from [I; 0] to `target`. */
ro_status ro_stiefel_shoot(double alpha, ro_mat target, ro_mat V, ro_arena *a);

/* The p x p matrices that any of the above holds at once. */
enum { RO_STIEFEL_SQUARES = 100 };

/* Geodesics for p = n, where the frames are a group and all the metrics have the same ones. */
void ro_square_geodesics(ro_manifold_ops *ops);

/* SO(n) or U(n), from the table of St(n, n), whose retraction may be `qr`. It adds the group's law
 * and cheap transport, and the rotations' test of orientation and closed forms. */
ro_status ro_matrix_group_create(ro_manifold **m, ro_manifold_ops ops, ro_manifold_sizes sizes,
                                 ro_shape s, bool qr);

#endif
