/* The entries are an orthonormal basis of the tangent space, and then the derivatives along it. */
#include "problem/jacobian.h"

#include "linalg/vector.h"
#include "problem/functions.h"

enum {
    FEW_DIMENSIONS = 16,   /* conjugate gradients would take about as many products */
    MOST_ENTRIES = 1 << 24 /* 128 MB */
};

size_t ro_jacobian_size(const ro_problem *p)
{
    const size_t dimension = ro_manifold_dimension(p->manifold);
    const size_t row = ro_tangent_size(p->manifold) + p->residuals.count;
    const bool pays = dimension <= FEW_DIMENSIONS || !p->residuals.adjoint;
    return p->residuals.count && pays && dimension <= MOST_ENTRIES / row ? dimension * row : 0;
}

typedef struct {
    size_t dimension, size, count;
    double *basis, *derivatives;
} matrix;

static ro_status find(const ro_problem *p, const ro_point *x, matrix *J, ro_workspace *w)
{
    const uint64_t stamp = ro_stamp_of(x, w);
    ro_kept *kept = p->solve->jacobians;
    const bool known = stamp && (kept[0].stamp == stamp || kept[1].stamp == stamp);
    kept += known ? kept[1].stamp == stamp : kept[0].stamp == *p->solve->current;
    const size_t dimension = ro_manifold_dimension(p->manifold),
                 size = ro_tangent_size(p->manifold);
    *J = (matrix){dimension, size, p->residuals.count, kept->entries,
                  kept->entries + dimension * size};
    if (known)
        return RO_OK;
    kept->stamp = 0;
    ro_point_basis(x, J->basis, w);
    for (size_t i = 0; i < dimension; i++)
        RO_TRY(ro_residual_derivative(p, x, J->basis + i * size, J->derivatives + i * J->count, w));
    kept->stamp = stamp;
    return RO_OK;
}

ro_status ro_jacobian_apply(const ro_problem *p, const ro_point *x, const double *u, double *out,
                            ro_workspace *w)
{
    matrix J;
    RO_TRY(find(p, x, &J, w));
    ro_vec_zero(J.count, out);
    for (size_t i = 0; i < J.dimension; i++)
        ro_vec_add(J.count, 1, out, ro_point_inner(x, J.basis + i * J.size, u, w),
                   J.derivatives + i * J.count, out);
    return RO_OK;
}

ro_status ro_jacobian_adjoint(const ro_problem *p, const ro_point *x, const double *v, double *grad,
                              ro_workspace *w)
{
    matrix J;
    RO_TRY(find(p, x, &J, w));
    ro_vec_zero(J.size, grad);
    for (size_t i = 0; i < J.dimension; i++)
        ro_vec_add(J.size, 1, grad, ro_vec_dot(J.count, J.derivatives + i * J.count, v),
                   J.basis + i * J.size, grad);
    return RO_OK;
}
