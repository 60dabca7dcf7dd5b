/* The manifolds that are groups: rotations, unitary matrices, quaternions, rigid motions and vector
 * spaces, and their products and powers, factor by factor.
 *
 * Each function returns RO_UNSUPPORTED for any other manifold, RO_BAD_ARGUMENT for a NULL or an
 * entry that is not finite, and RO_NOT_ON_MANIFOLD for a point that is not one. An output may be
 * one of the inputs. */
#ifndef RIEMOPT_GROUP_H
#define RIEMOPT_GROUP_H

#include <riemopt/geometry.h>

RO_BEGIN_API

ro_status ro_group_identity(const ro_manifold *m, double *x);

/* z = x y, which applies y first: for rigid motions, (R_x R_y, R_x t_y + t_x). */
ro_status ro_group_compose(const ro_manifold *m, const double *x, const double *y, double *z);

/* y = x^-1 */
ro_status ro_group_inverse(const ro_manifold *m, const double *x, double *y);

/* The group's own exponential and logarithm. u is a tangent vector at the identity: a skew matrix;
 * (0, w / 2) for a quaternion that turns by the rotation vector w; or for a rigid motion a skew A
 * and then a velocity v, which stand for the matrix [A v; 0 0]. That moves along a screw, whereas
 * ro_exp turns and shifts independently. The logarithm of half a turn is RO_UNDEFINED. */
ro_status ro_group_exp(const ro_manifold *m, const double *u, double *x);
ro_status ro_group_log(const ro_manifold *m, const double *x, double *u);

/* Between a quaternion (w, x, y, z) and the 3 x 3 matrix of its rotation. q need not have length 1,
 * but must not be 0. The quaternion of a matrix has length 1, and w >= 0. */
void ro_quaternion_to_rotation(const double q[4], double r[9]);
void ro_rotation_to_quaternion(const double r[9], double q[4]);

RO_END_API

#endif
