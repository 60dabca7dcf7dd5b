/* The positive definite matrices as a set, real or complex: what every metric on them shares. */
#ifndef RO_SPD_CONE_H
#define RO_SPD_CONE_H

#include "geometry/manifold.h"
#include "linalg/matrix.h"

typedef enum { RO_AFFINE, RO_LOG_EUCLIDEAN, RO_LOG_CHOLESKY, RO_BURES } ro_cone_metric;

/* The manifold's data. A point's factors are L and L^-1, where X = L L^H. */
typedef struct {
    size_t n;
    ro_field field;
    ro_cone_metric metric;
} ro_cone;

/* Its address marks the manifolds with that data. */
extern const char ro_cone_family;

/* A_ij and A_ji may differ by this share of sqrt(A_ii A_jj), as after a trip through float32. */
#define RO_CONE_ASYMMETRY 1e-5

/* From this condition estimate (see decompose.h) on, a matrix is singular within its rounding
 * errors. */
double ro_cone_singular_condition(size_t n);

/* The sizes for a metric whose operations take up to `matrices` n x n matrices of scratch. */
ro_manifold_sizes ro_cone_sizes(ro_cone cone, size_t matrices);

/* An array as a matrix of the shape of x. */
static inline ro_mat ro_cone_matrix(const ro_point *x, const double *values)
{
    const ro_cone *cone = x->manifold->data;
    return ro_mat_view(cone->field, values, cone->n, cone->n);
}

static inline ro_mat ro_cone_factor_of(const ro_point *x)
{
    return ro_cone_matrix(x, x->factors);
}

static inline ro_mat ro_cone_inverse_factor_of(const ro_point *x)
{
    return ro_cone_matrix(x, x->factors + x->manifold->sizes.point_size);
}

/* The Hermitian part of an array, in scratch. */
ro_mat ro_cone_hermitian(const ro_point *x, const double *values, ro_workspace *w);

ro_status ro_cone_check_symmetry(ro_mat A);

/* L and L^-1 of the Hermitian part of A, or the reason that there are none. */
ro_status ro_cone_factorize(ro_mat A, ro_mat L, ro_mat inverse);

/* A^(1/2) and A^(-1/2) in new scratch, from those factors. */
ro_status ro_cone_roots(ro_mat L, ro_mat inverse, ro_mat *root, ro_mat *inverse_root, ro_arena *a);

/* Entries for a vtable. */
size_t ro_cone_layouts(const ro_manifold *m, ro_layout *layouts);
ro_status ro_cone_factor(const ro_manifold *m, const double *x, double *factors, ro_workspace *w);
ro_status ro_cone_contains(const ro_point *x, ro_workspace *w);
ro_status ro_cone_random_point(const ro_manifold *m, double *x, ro_workspace *w);
ro_status ro_cone_project_point(const ro_manifold *m, const double *z, double *x, ro_workspace *w);
void ro_cone_project(const ro_point *x, const double *z, double *u, ro_workspace *w);

#endif
