/* Geodesics for a batch of points, stored one after another. The work is spread over threads, and
 * a failure names the sample. No output may overlap an input.
 *
 * Each function returns RO_NOT_ON_MANIFOLD for a point that is not one, and RO_UNDEFINED where
 * there is no one shortest geodesic, or a result overflows. */
#ifndef RIEMOPT_GEODESIC_H
#define RIEMOPT_GEODESIC_H

#include <riemopt/geometry.h>

RO_BEGIN_API

/* out_i = the point at time t on the shortest geodesic from a_i, at 0, to b_i, at 1. Any other t
 * extrapolates. RO_UNSUPPORTED unless the manifold has exp and log. */
ro_status ro_interpolate(const ro_manifold *m, size_t count, const double *a, const double *b,
                         double t, double *out);

/* For positive definite matrices under any of their metrics: ro_manifold_dimension(m) coordinates
 * of each Log_reference(A), in an orthonormal basis. Their norm is the distance to the reference,
 * so they are features for any Euclidean method.
 *
 * They are the upper triangle, by rows, of a Hermitian matrix, with the entries off the diagonal
 * times sqrt 2, and as two numbers if complex. Under the affine-invariant metric that matrix is
 * logm(C^-1/2 A C^-1/2), and under the log-Euclidean one logm A - logm C, for the reference C.
 * RO_UNSUPPORTED for any other manifold. */
ro_status ro_spd_to_coordinates(const ro_manifold *m, const double *reference, size_t count,
                                const double *points, double *coordinates);
ro_status ro_spd_from_coordinates(const ro_manifold *m, const double *reference, size_t count,
                                  const double *coordinates, double *points);

RO_END_API

#endif
