/* Positive definite matrices with the affine-invariant metric, <U, V> = tr(X^-1 U X^-1 V).
 *
 * With X = L L^H, the map U -> L^-1 U L^-H takes X to the identity and keeps the metric, so
 *
 *     Exp_X(U) = L expm(L^-1 U L^-H) L^H,    Log_X(Y) = L logm(L^-1 Y L^-H) L^H.
 *
 * The retraction is Exp: X + U can leave the cone, and its second-order mend can step backwards. */
#include "manifolds/spd/affine.h"

#include "linalg/decompose.h"
#include "linalg/exponential.h"
#include "linalg/matrix_function.h"
#include "linalg/packs/choose.h"
#include "linalg/vector.h"
#include "manifolds/spd/metrics.h"

#include <float.h>
#include <math.h>

ro_mat ro_affine_whiten(const ro_point *x, const double *u, ro_workspace *w)
{
    const ro_mat W = ro_cone_hermitian(x, u, w);
    ro_mat_lower_congruence(ro_cone_inverse_factor_of(x), W, W, &w->arena);
    return W;
}

void ro_affine_colour(const ro_point *x, ro_mat W, double *out, ro_workspace *w)
{
    ro_mat_lower_congruence(ro_cone_factor_of(x), W, ro_cone_matrix(x, out), &w->arena);
}

/* With Y = M M^H, the singular values of L^-1 M have the root of the condition number. */
ro_status ro_affine_eigen_by_svd(const ro_point *x, const ro_point *y, ro_mat V, double *logs,
                                 ro_workspace *w)
{
    ro_arena *a = &w->arena;
    RO_ARENA_FRAME(a);
    const ro_mat F =
        ro_mat_product(a, ro_adj(ro_cone_factor_of(y)), ro_adj(ro_cone_inverse_factor_of(x)));
    if (!(V.v ? ro_mat_svd(F, ro_mat_like(a, F), logs, V, a)
              : ro_mat_singular_values(F, logs, a)) ||
        !(logs[F.rows - 1] > 0))
        return ro_fail(RO_UNDEFINED, "the ratio of the matrices is beyond the range of a double");
    for (size_t i = 0; i < F.rows; i++)
        logs[i] = 2 * log(logs[i]);
    return RO_OK;
}

/* The same by an eigensolver, where that is accurate. */
static ro_status generalized_eigen(const ro_point *x, const ro_point *y, ro_mat V, double *logs,
                                   ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_mat inverse = ro_cone_inverse_factor_of(x), Y = ro_cone_hermitian(y, y->values, w);
    const ro_pencils pencil = {
        Y.rows, 1,  Y.v, ro_cone_hermitian(x, x->values, w).v, inverse.v, RO_EIGENSOLVER_CONDITION,
        logs,   V.v};
    if (ro_pack_kernels_for(Y.field, Y.rows, 1)->generalized_eigen(&pencil, &w->arena))
        return ro_affine_eigen_by_svd(x, y, V, logs, w);
    return RO_OK;
}

static double inner(const ro_point *x, const double *u, const double *v, ro_workspace *w)
{
    const ro_mat U = ro_affine_whiten(x, u, w);
    return ro_mat_dot(U, u == v ? U : ro_affine_whiten(x, v, w));
}

/* Uniform in direction under the metric. */
static void random_tangent(const ro_point *x, double *u, ro_workspace *w)
{
    ro_random_normal(w, x->manifold->sizes.point_size, u);
    ro_affine_colour(x, ro_cone_hermitian(x, u, w), u, w);
}

/* X sym(G) X */
static void convert_gradient(const ro_point *x, const double *egrad, double *grad, ro_workspace *w)
{
    ro_mat_congruence(ro_cone_matrix(x, x->values), ro_cone_hermitian(x, egrad, w),
                      ro_cone_matrix(x, grad), &w->arena);
}

/* X sym(H) X + sym(U sym(G) X) */
static ro_status convert_hessian(const ro_point *x, const double *egrad, const double *ehess,
                                 const double *u, double *hess, ro_workspace *w)
{
    const ro_mat X = ro_cone_matrix(x, x->values), H = ro_cone_matrix(x, hess);
    const ro_mat left = ro_mat_product(&w->arena, X, ro_cone_hermitian(x, ehess, w));
    ro_mat_mul(1, ro_cone_matrix(x, u), ro_cone_hermitian(x, egrad, w), 1, left);
    ro_mat_mul(1, left, X, 0, H);
    ro_mat_sym(H);
    return RO_OK;
}

/* F F^H with F = L expm(W / 2), which is definite by its form. A step whose square is lost to
 * rounding is simply added, so that the last steps of a solve round only once. */
static ro_status exponential(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    const ro_mat W = ro_affine_whiten(x, u, w), F = ro_mat_like(&w->arena, W);
    if (ro_mat_dot(W, W) < DBL_EPSILON) {
        ro_mat_add(1, ro_cone_matrix(x, x->values), 1, ro_cone_matrix(x, u), F);
        ro_mat_sym_of(F, ro_cone_matrix(x, y));
        return RO_OK;
    }
    if (!ro_mat_expm(0.5, W, F, &w->arena))
        return ro_fail(RO_UNDEFINED, "the step is too long: its end overflows");
    ro_mat_lower_left(ro_cone_factor_of(x), F, &w->arena);
    ro_mat_gram(ro_adj(F), ro_cone_matrix(x, y));
    return RO_OK;
}

static ro_status logarithm(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    const ro_mat U = ro_cone_matrix(x, u), V = ro_mat_like(&w->arena, U);
    double *logs = ro_scratch(w, V.rows);
    RO_TRY(generalized_eigen(x, y, V, logs, w));
    ro_mat_lower_right(V, ro_adj(ro_cone_factor_of(x)), &w->arena);
    ro_mat_compose(V, logs, U, &w->arena);
    return RO_OK;
}

static ro_status distance(const ro_point *x, const ro_point *y, double *d, ro_workspace *w)
{
    const size_t n = ro_cone_factor_of(x).rows;
    double *logs = ro_scratch(w, n);
    RO_TRY(generalized_eigen(x, y, (ro_mat){0}, logs, w));
    *d = ro_vec_norm(n, logs);
    return RO_OK;
}

/* The same coordinates in the Cholesky frame of y. It keeps inner products. */
static ro_status transport(const ro_point *x, const ro_point *y, const double *u, double *v,
                           ro_workspace *w)
{
    ro_affine_colour(y, ro_affine_whiten(x, u, w), v, w);
    return RO_OK;
}

/* The frame L becomes L (L^-1 Y L^-H)^(1/2). */
static ro_status parallel_transport(const ro_point *x, const ro_point *y, const double *u,
                                    double *v, ro_workspace *w)
{
    const ro_mat W = ro_affine_whiten(x, u, w), V = ro_mat_like(&w->arena, W);
    const ro_mat frame = ro_mat_like(&w->arena, W);
    double *roots = ro_scratch(w, V.rows);
    RO_TRY(generalized_eigen(x, y, V, roots, w));
    for (size_t i = 0; i < V.rows; i++)
        roots[i] = exp(roots[i] / 2);
    ro_mat_compose(V, roots, frame, &w->arena);
    ro_mat_lower_left(ro_cone_factor_of(x), frame, &w->arena);
    ro_mat_congruence(frame, W, ro_cone_matrix(y, v), &w->arena);
    return RO_OK;
}

static const ro_manifold_ops operations = {
    .size = sizeof(ro_manifold_ops),
    .contains = ro_cone_contains,
    .random_point = ro_cone_random_point,
    .inner = inner,
    .project = ro_cone_project,
    .convert_gradient = convert_gradient,
    .retract = exponential,
    .factor = ro_cone_factor,
    .random_tangent = random_tangent,
    .transport = transport,
    .difference = logarithm,
    .pairwise_dist = ro_affine_pairwise_dist,
    .cloud = &ro_affine_mean,
    .exp = exponential,
    .log = logarithm,
    .dist = distance,
    .parallel_transport = parallel_transport,
    .inverse_retract = logarithm,
    .convert_hessian = convert_hessian,
};

ro_status ro_affine_create(ro_manifold **m, ro_cone cone)
{
    ro_manifold_ops ops = operations;
    ops.name = cone.field == RO_REAL ? "spd" : "hpd";
    ro_manifold_sizes sizes = ro_cone_sizes(cone, 4 + RO_SERIES_SQUARES);
    ro_cone_add_lanes(cone, &ops, &sizes);
    return ro_manifold_create(m, &ops, &sizes, &cone, sizeof cone);
}
