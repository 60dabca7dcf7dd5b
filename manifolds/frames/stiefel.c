/* Frames, with X^H U skew for a tangent vector U (Edelman, Arias and Smith, 1998). The rotations
 * and the unitary group are the square case. */
#include "manifolds/frames/stiefel.h"

/* Z - X sym(X^H Z). `u` may be z. */
static void project(const ro_point *x, const double *z, double *u, ro_workspace *w)
{
    const ro_mat X = ro_matrix(x), S = ro_mat_product(&w->arena, ro_adj(X), ro_at(x, z));
    ro_mat_sym(S);
    if (u != z)
        ro_flat_project(x, z, u, w);
    ro_mat_mul(-1, X, S, 1, ro_at(x, u));
}

/* tr U^H (I - X X^H / 2) V */
static double canonical_inner(const ro_point *x, const double *u, const double *v, ro_workspace *w)
{
    const ro_mat Xh = ro_adj(ro_matrix(x)), A = ro_mat_product(&w->arena, Xh, ro_at(x, u));
    const ro_mat B = u == v ? A : ro_mat_product(&w->arena, Xh, ro_at(x, v));
    return ro_flat_inner(x, u, v, w) - ro_mat_dot(A, B) / 2;
}

/* G - X G^H X. `grad` may be egrad. */
static void canonical_gradient(const ro_point *x, const double *egrad, double *grad,
                               ro_workspace *w)
{
    const ro_mat X = ro_matrix(x), S = ro_mat_product(&w->arena, ro_adj(ro_at(x, egrad)), X);
    ro_flat_project(x, egrad, grad, w);
    ro_mat_mul(-1, X, S, 1, ro_at(x, grad));
}

/* A geodesic accelerates by -X U^H U + N A, with U = X A + N. So for the normal part H of egrad,
 * the Hessian is the gradient of  ehess - U sym(X^H egrad) + (X N^H H - H A) / 2. */
static ro_status canonical_hessian(const ro_point *x, const double *egrad, const double *ehess,
                                   const double *u, double *hess, ro_workspace *w)
{
    ro_arena *a = &w->arena;
    const ro_mat X = ro_matrix(x), U = ro_at(x, u), out = ro_at(x, hess), H = ro_mat_like(a, X);
    const ro_mat S = ro_mat_deflate(X, ro_at(x, egrad), H, a);
    ro_mat_sym(S);
    ro_flat_project(x, ehess, hess, w);
    ro_mat_mul(-1, U, S, 1, out);
    ro_mat_mul(0.5, X, ro_mat_product(a, ro_adj(U), H), 1, out);
    ro_mat_mul(-0.5, H, ro_mat_product(a, ro_adj(X), U), 1, out);
    canonical_gradient(x, hess, hess, w);
    return RO_OK;
}

typedef struct {
    int retraction, canonical;
} settings;

/* The groups have all but the first. */
static const ro_option table[] = {
    {"metric", RO_OPTION_CHOICE, offsetof(settings, canonical), "euclidean",
     .choices = "euclidean|canonical", .help = "tr U'V, or tr U'(I - XX'/2)V"},
    {"retraction", RO_OPTION_CHOICE, offsetof(settings, retraction), "qr",
     .choices = RO_RETRACTION_NAMES,
     .help = "the Q factor of X + U, the frame nearest to it, or the Cayley transform"},
    {0}};

const ro_option *ro_stiefel_options(void)
{
    return table;
}

const ro_option *ro_group_options(void)
{
    return table + 1;
}

static ro_status create(ro_manifold **m, const char *name, ro_shape s, bool group,
                        const char *options)
{
    settings chosen = {0};
    RO_TRY(ro_shape_begin(m, &s, group ? ro_group_options() : table, options, &chosen));
    RO_TRY(ro_shape_check_tall(&s));
    const bool canonical = chosen.canonical, square = s.rows == s.cols;
    ro_manifold_ops ops = {.size = sizeof ops,
                           .name = name,
                           .contains = ro_frame_contains,
                           .random_point = ro_frame_random,
                           .inner = canonical ? canonical_inner : ro_flat_inner,
                           .project = project,
                           .convert_gradient = canonical ? canonical_gradient : project,
                           .retract = ro_frame_retractions[chosen.retraction].retract,
                           .probe = ro_frame_probe,
                           .norm = canonical ? NULL : ro_flat_norm,
                           .exp = ro_stiefel_exp,
                           .log = ro_stiefel_log,
                           .dist = ro_dist_by_log,
                           .parallel_transport = ro_stiefel_parallel_transport,
                           .inverse_retract = ro_frame_retractions[chosen.retraction].invert,
                           .convert_hessian =
                               canonical ? canonical_hessian : ro_frame_convert_hessian,
                           .project_point = ro_frame_project_point,
                           .traits = RO_COMPACT | (canonical ? 0U : RO_DOT_METRIC),
                           .layouts = ro_matrix_layouts,
                           .prepare_hessian = canonical ? NULL : ro_frame_prepare_hessian,
                           .apply_hessian = canonical ? NULL : ro_frame_apply_hessian};
    if (square)
        ro_square_geodesics(&ops);
    const size_t p = s.cols, constraints = s.field == RO_REAL ? p * (p + 1) / 2 : p * p;
    const ro_manifold_sizes sizes = {ro_shape_size(s) - constraints, ro_shape_size(s),
                                     .scratch_size =
                                         ro_frame_scratch(s, 8, square ? 0 : RO_STIEFEL_SQUARES)};
    if (group)
        return ro_matrix_group_create(m, ops, sizes, s, chosen.retraction == 0);
    return ro_frame_create(m, &ops, sizes, s, RO_STIEFEL, chosen.retraction == 0);
}

ro_status ro_stiefel_create(ro_manifold **m, size_t n, size_t p, const char *options)
{
    return create(m, "stiefel", (ro_shape){RO_REAL, n, p}, false, options);
}

ro_status ro_complex_stiefel_create(ro_manifold **m, size_t n, size_t p, const char *options)
{
    return create(m, "complex-stiefel", (ro_shape){RO_COMPLEX, n, p}, false, options);
}

ro_status ro_rotations_create(ro_manifold **m, size_t n, const char *options)
{
    return create(m, "rotations", (ro_shape){RO_REAL, n, n}, true, options);
}

ro_status ro_unitary_create(ro_manifold **m, size_t n, const char *options)
{
    return create(m, "unitary", (ro_shape){RO_COMPLEX, n, n}, true, options);
}
