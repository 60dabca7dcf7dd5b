/* What the built-in manifolds share: a point is a matrix, often with the Frobenius metric. */
#ifndef RO_MANIFOLDS_SHAPE_H
#define RO_MANIFOLDS_SHAPE_H

#include "geometry/manifold.h"
#include "linalg/decompose.h"
#include "linalg/vector.h"

#include <float.h>
#include <math.h>
#include <riemopt/manifolds.h>

/* By how much a point may miss a constraint of size 1. Single precision passes. */
#define RO_SLACK 1e-5

/* The data of a manifold begin with its shape. */
typedef struct {
    ro_field field;
    size_t rows, cols;
} ro_shape;

static inline ro_mat ro_shaped(const ro_manifold *m, const double *v)
{
    const ro_shape *s = m->data;
    return ro_mat_view(s->field, v, s->rows, s->cols);
}

/* The point x as a matrix, and a vector at x. */
static inline ro_mat ro_matrix(const ro_point *x)
{
    return ro_shaped(x->manifold, x->values);
}

static inline ro_mat ro_at(const ro_point *x, const double *v)
{
    return ro_shaped(x->manifold, v);
}

static inline size_t ro_shape_size(ro_shape s)
{
    return s.field * s.rows * s.cols;
}

/* The start of every create function: clears *m, reads the options and checks the shape. */
ro_status ro_shape_begin(ro_manifold **m, const ro_shape *s, const ro_option *table,
                         const char *options, void *values);

/* Entries `layouts` for a point that is its shape's matrix, or a vector of its entries. */
size_t ro_matrix_layouts(const ro_manifold *m, ro_layout *layouts);
size_t ro_vector_layouts(const ro_manifold *m, ro_layout *layouts);

/* Refuses more columns than rows, calling them p and n. */
ro_status ro_shape_check_tall(const ro_shape *s);

/* Refuses a real A unless A^T = sign A. */
ro_status ro_check_reflection(ro_mat A, int sign);

/* For the result of a factorization that fails only when its input has overflowed. */
ro_status ro_factored(bool success);

/* Operations of a manifold whose tangent vectors have the Frobenius metric. */
double ro_flat_inner(const ro_point *x, const double *u, const double *v, ro_workspace *w);
double ro_flat_norm(const ro_point *x, const double *u, ro_workspace *w);

/* Operations of a manifold that is open in a vector space, or has its tangents in one. */
ro_status ro_flat_contains(const ro_point *x, ro_workspace *w);
void ro_flat_project(const ro_point *x, const double *z, double *u, ro_workspace *w);
double ro_flat_scale(const ro_point *x, ro_workspace *w);
ro_status ro_flat_step(const ro_point *x, const double *u, double *y, ro_workspace *w);
ro_status ro_flat_transport(const ro_point *x, const ro_point *y, const double *u, double *v,
                            ro_workspace *w);

/* The batched entry of R^n, for its tests and for each map that gives a vector or a point. */
ro_many_fn ro_flat_many;

/* The distance as the length of the logarithm. It takes a tangent vector of scratch. */
ro_status ro_dist_by_log(const ro_point *x, const ro_point *y, double *d, ro_workspace *w);

static inline double ro_sinc(double t)
{
    return t == 0 ? 1 : sin(t) / t;
}

#endif
