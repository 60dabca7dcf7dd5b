/* Frames: n x p matrices X with X^H X = I, real or complex. The Stiefel and Grassmann manifolds
 * and the matrix groups are all made of them. */
#ifndef RO_MANIFOLDS_FRAME_H
#define RO_MANIFOLDS_FRAME_H

#include "manifolds/shape.h"

ro_status ro_frame_contains(const ro_point *x, ro_workspace *w);
ro_status ro_frame_probe(const ro_point *x, ro_workspace *w);
ro_status ro_frame_random(const ro_manifold *m, double *x, ro_workspace *w);

/* qf(X + U) */
ro_status ro_frame_retract_qr(const ro_point *x, const double *u, double *y, ro_workspace *w);

/* out = Z - X (X^H Z). Returns X^H Z, in new scratch. `out` may be Z. */
ro_mat ro_frame_split(ro_mat X, ro_mat Z, ro_mat out, ro_arena *a);

/* The scratch of an operation that holds so many n x p and p x p matrices and factors one. */
size_t ro_frame_scratch(ro_shape s, size_t tall, size_t square);

#endif
