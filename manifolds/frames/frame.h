/* Frames: n x p matrices X with X^H X = I, real or complex. The Stiefel and Grassmann manifolds
 * and the matrix groups are all made of them. */
#ifndef RO_MANIFOLDS_FRAME_H
#define RO_MANIFOLDS_FRAME_H

#include "manifolds/closed_forms.h"

/* X^H X = I: the full test, and one in O(np) for an X with no gaps. */
ro_status ro_check_orthonormal(ro_mat X, ro_arena *a);
ro_status ro_probe_orthonormal(ro_mat X, ro_arena *a);

ro_status ro_frame_contains(const ro_point *x, ro_workspace *w);
ro_status ro_frame_probe(const ro_point *x, ro_workspace *w);
ro_status ro_frame_random(const ro_manifold *m, double *x, ro_workspace *w);

/* The polar factor of Z. */
ro_status ro_frame_project_point(const ro_manifold *m, const double *z, double *x, ro_workspace *w);

/* P(ehess - U sym(X^H egrad)), where P is the manifold's projection, which works in place. */
ro_status ro_frame_convert_hessian(const ro_point *x, const double *egrad, const double *ehess,
                                   const double *u, double *hess, ro_workspace *w);

/* The same in two steps, of which the first keeps sym(X^H egrad). */
void ro_frame_prepare_hessian(const ro_point *x, const double *egrad, double *prepared,
                              ro_workspace *w);
ro_status ro_frame_apply_hessian(const ro_point *x, const double *prepared, const double *ehess,
                                 const double *u, double *hess, ro_workspace *w);

/* Ends a step: takes the rounding, and any error of the start, out of Y. */
ro_status ro_frame_mend(ro_mat Y, ro_arena *a);

/* The retractions of the Stiefel manifold, in the order of RO_RETRACTION_NAMES. */
#define RO_RETRACTION_NAMES "qr|polar|cayley"

typedef struct {
    ro_status (*retract)(const ro_point *x, const double *u, double *y, ro_workspace *w);
    ro_status (*invert)(const ro_point *x, const ro_point *y, double *u, ro_workspace *w);
} ro_retraction;

extern const ro_retraction ro_frame_retractions[];

/* qf(X + U) */
ro_status ro_frame_retract_qr(const ro_point *x, const double *u, double *y, ro_workspace *w);

/* A new p x p matrix in scratch, for an n x p matrix X. */
static inline ro_mat ro_frame_square(ro_mat X, ro_arena *a)
{
    return ro_mat_take(a, X.field, X.cols, X.cols);
}

/* Makes the manifold, whose data begin with its shape. A small real one under Frobenius's metric
 * gets the batched entries of `geometry`, and its retraction too if that is `qr`. */
ro_status ro_frame_create(ro_manifold **m, const ro_manifold_ops *ops, ro_manifold_sizes sizes,
                          ro_shape s, ro_geometry geometry, bool qr);

/* The scratch of an operation that holds so many n x p and p x p matrices, and calls
 * anything in src/linalg on them. */
size_t ro_frame_scratch(ro_shape s, size_t tall, size_t square);

#endif
