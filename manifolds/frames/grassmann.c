/* Subspaces of dimension p, each held as any orthonormal basis X. A tangent vector has X^H U = 0,
 * and the metric is Frobenius's (Edelman, Arias and Smith, 1998). Every result turns with the
 * basis at which it stands, and depends on no other basis. */
#include "manifolds/frames/frame.h"

/* Z - X X^H Z */
static void project(const ro_point *x, const double *z, double *u, ro_workspace *w)
{
    ro_frame_split(ro_matrix(x), ro_at(x, z), ro_at(x, u), &w->arena);
}

/* P(ehess - U X^H egrad) */
static ro_status convert_hessian(const ro_point *x, const double *egrad, const double *ehess,
                                 const double *u, double *hess, ro_workspace *w)
{
    const ro_mat X = ro_matrix(x), H = ro_at(x, hess);
    ro_mat_copy(ro_at(x, ehess), H);
    ro_mat_mul(-1, ro_at(x, u), ro_mat_product(&w->arena, ro_adj(X), ro_at(x, egrad)), 1, H);
    project(x, hess, hess, w);
    return RO_OK;
}

/* (I - Y Y^H) U X^H Y */
static ro_status transport(const ro_point *x, const ro_point *y, const double *u, double *v,
                           ro_workspace *w)
{
    const ro_mat M = ro_mat_product(&w->arena, ro_adj(ro_matrix(x)), ro_matrix(y));
    ro_mat_mul(1, ro_at(x, u), M, 0, ro_at(y, v));
    project(y, v, v, w);
    return RO_OK;
}

/* (I - X X^H) Y Y^H X */
static ro_status difference(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    const ro_mat X = ro_matrix(x), W = ro_mat_like(&w->arena, X);
    const ro_mat M = ro_frame_split(X, ro_matrix(y), W, &w->arena);
    ro_mat_mul(1, W, ro_adj(M), 0, ro_at(x, u));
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
                                 .transport = transport,
                                 .difference = difference,
                                 .convert_hessian = convert_hessian};
    const ro_manifold_sizes sizes = {s.field * s.cols * (s.rows - s.cols), ro_shape_size(s),
                                     .scratch_size = ro_frame_scratch(s, 2, 8)};
    return ro_manifold_create(m, &ops, &sizes, &s, sizeof s);
}

ro_status ro_grassmann_create(ro_manifold **m, size_t n, size_t p, const char *options)
{
    return create(m, "grassmann", (ro_shape){RO_REAL, n, p}, options);
}

ro_status ro_complex_grassmann_create(ro_manifold **m, size_t n, size_t p, const char *options)
{
    return create(m, "complex-grassmann", (ro_shape){RO_COMPLEX, n, p}, options);
}
