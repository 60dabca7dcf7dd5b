/* Matrices with unit rows, for the manifolds that are built on them. */
#ifndef RO_MANIFOLDS_SPHERE_H
#define RO_MANIFOLDS_SPHERE_H

#include "manifolds/shape.h"

/* The operations read the shape that begins a manifold's data. */
extern const ro_manifold_ops ro_sphere_ops;

/* For the embedding of one sphere in its own space. */
void ro_sphere_lift(const ro_point *x, const double *image, double *v, double *u, ro_workspace *w);

#endif
