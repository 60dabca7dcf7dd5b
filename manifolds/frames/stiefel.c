/* Frames, with X^H U skew for a tangent vector U (Edelman, Arias and Smith, 1998). */
#include "manifolds/frames/frame.h"

/* Z - X sym(X^H Z) */
static void project(const ro_point *x, const double *z, double *u, ro_workspace *w)
{
    const ro_mat X = ro_matrix(x), S = ro_mat_product(&w->arena, ro_adj(X), ro_at(x, z));
    ro_mat_sym(S);
    ro_flat_project(x, z, u, w);
    ro_mat_mul(-1, X, S, 1, ro_at(x, u));
}

/* P(ehess - U sym(X^H egrad)) */
static ro_status convert_hessian(const ro_point *x, const double *egrad, const double *ehess,
                                 const double *u, double *hess, ro_workspace *w)
{
    const ro_mat S = ro_mat_product(&w->arena, ro_adj(ro_matrix(x)), ro_at(x, egrad));
    ro_mat_sym(S);
    ro_flat_project(x, ehess, hess, w);
    ro_mat_mul(-1, ro_at(x, u), S, 1, ro_at(x, hess));
    project(x, hess, hess, w);
    return RO_OK;
}

static ro_status create(ro_manifold **m, const char *name, ro_shape s, const char *options)
{
    RO_TRY(ro_shape_begin(m, &s, NULL, options, NULL));
    RO_TRY(ro_shape_check_tall(&s));
    const ro_manifold_ops ops = {.size = sizeof ops,
                                 .name = name,
                                 .contains = ro_frame_contains,
                                 .random_point = ro_frame_random,
                                 .inner = ro_flat_inner,
                                 .project = project,
                                 .convert_gradient = project,
                                 .retract = ro_frame_retract_qr,
                                 .probe = ro_frame_probe,
                                 .norm = ro_flat_norm,
                                 .convert_hessian = convert_hessian};
    const size_t p = s.cols, constraints = s.field == RO_REAL ? p * (p + 1) / 2 : p * p;
    const ro_manifold_sizes sizes = {ro_shape_size(s) - constraints, ro_shape_size(s),
                                     .scratch_size = ro_frame_scratch(s, 2, 8)};
    return ro_manifold_create(m, &ops, &sizes, &s, sizeof s);
}

ro_status ro_stiefel_create(ro_manifold **m, size_t n, size_t p, const char *options)
{
    return create(m, "stiefel", (ro_shape){RO_REAL, n, p}, options);
}

ro_status ro_complex_stiefel_create(ro_manifold **m, size_t n, size_t p, const char *options)
{
    return create(m, "complex-stiefel", (ro_shape){RO_COMPLEX, n, p}, options);
}
