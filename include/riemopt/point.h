/* Geometry on prepared points, for loops: nothing here checks an argument or allocates, except
 * the create functions and ro_point_set.
 *
 * A point keeps its factors (the Cholesky factor of an SPD matrix) beside its values. Writing a
 * point renews them and reading never does, so threads can share one. A workspace holds scratch
 * memory and random state, and belongs to one thread at a time. No output may be an input. The
 * operations are those of <riemopt/geometry.h>, with the same RO_UNSUPPORTED and RO_UNDEFINED. The
 * points and the workspace of a call belong to one manifold, which outlives them. */
#ifndef RIEMOPT_POINT_H
#define RIEMOPT_POINT_H

#include <riemopt/geometry.h>

RO_BEGIN_API

typedef struct ro_point ro_point;
typedef struct ro_workspace ro_workspace;

/* `seed` starts its stream of random numbers. */
ro_status ro_workspace_create(ro_workspace **w, const ro_manifold *m, uint64_t seed);
void ro_workspace_destroy(ro_workspace *w);

/* A new point has no value until something writes it; nor has one whose write failed. */
ro_status ro_point_create(ro_point **x, const ro_manifold *m);
void ro_point_destroy(ro_point *x);

/* Copies `values` in, after the full test of membership, whose refusal is RO_NOT_ON_MANIFOLD. */
ro_status ro_point_set(ro_point *x, const double *values, ro_workspace *w);

/* A random point from the workspace's stream. Only a user's manifold can fail, with its own status.
 */
ro_status ro_point_randomize(ro_point *x, ro_workspace *w);

void ro_point_copy(const ro_point *from, ro_point *to);

/* Its ro_point_size doubles, which the point owns. */
const double *ro_point_values(const ro_point *x);

/* As ro_inner and ro_norm. */
double ro_point_inner(const ro_point *x, const double *u, const double *v, ro_workspace *w);
double ro_point_norm(const ro_point *x, const double *u, ro_workspace *w);

/* The length against which a step from x is large or small: |x| in a vector space, else 1. */
double ro_point_scale(const ro_point *x, ro_workspace *w);

/* About how far the rounding of its entries moves x. */
double ro_point_resolution(const ro_point *x, ro_workspace *w);

/* As ro_random_tangent, ro_tangent_basis, ro_project, ro_convert_gradient and ro_convert_hessian.
 */
void ro_point_random_tangent(const ro_point *x, double *u, ro_workspace *w);
void ro_point_basis(const ro_point *x, double *basis, ro_workspace *w);
void ro_point_project(const ro_point *x, const double *z, double *u, ro_workspace *w);
void ro_point_convert_gradient(const ro_point *x, const double *egrad, double *grad,
                               ro_workspace *w);
ro_status ro_point_convert_hessian(const ro_point *x, const double *egrad, const double *ehess,
                                   const double *u, double *hess, ro_workspace *w);

/* The same in two steps, for many products at one point. `prepared` has the ambient size. */
void ro_point_prepare_hessian(const ro_point *x, const double *egrad, double *prepared,
                              ro_workspace *w);
ro_status ro_point_apply_hessian(const ro_point *x, const double *prepared, const double *ehess,
                                 const double *u, double *hess, ro_workspace *w);

/* As ro_retract and ro_inverse_retract. */
ro_status ro_point_retract(const ro_point *x, const double *u, ro_point *y, ro_workspace *w);
ro_status ro_point_inverse_retract(const ro_point *x, const ro_point *y, double *u,
                                   ro_workspace *w);

/* u = "y - x" at x: the inverse retraction to first order, cheap, and on every manifold.
 * RO_UNDEFINED where it rests on a map that has no answer. */
ro_status ro_point_difference(const ro_point *x, const ro_point *y, double *u, ro_workspace *w);

/* As ro_exp, ro_log and ro_dist. */
ro_status ro_point_exp(const ro_point *x, const double *u, ro_point *y, ro_workspace *w);
ro_status ro_point_log(const ro_point *x, const ro_point *y, double *u, ro_workspace *w);
ro_status ro_point_dist(const ro_point *x, const ro_point *y, double *d, ro_workspace *w);

/* As ro_transport and ro_parallel_transport. */
ro_status ro_point_transport(const ro_point *x, const ro_point *y, const double *u, double *v,
                             ro_workspace *w);
ro_status ro_point_parallel_transport(const ro_point *x, const ro_point *y, const double *u,
                                      double *v, ro_workspace *w);

RO_END_API

#endif
