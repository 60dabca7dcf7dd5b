/* The Bures-Wasserstein metric (Bhatia, Jain and Lim, 2019): the Frobenius metric of a factor F of
 * X = F F^H, up to F -> F Q. A tangent vector U moves the factor by S F, where S X + X S = U.
 * Geodesics are straight in the factor, and end where it turns singular.
 *
 * After the cone's, the factors are V and r, where X = V^H diag(r)^2 V. */
#include "manifolds/spd/metrics.h"

#include "linalg/polar.h"
#include "manifolds/shape.h"

static ro_mat basis(const ro_point *x)
{
    return ro_cone_extra(x, 2);
}

static double *roots(const ro_point *x)
{
    return ro_cone_extra(x, 3).v;
}

static ro_status factor(const ro_manifold *m, const double *x, double *factors, ro_workspace *w)
{
    const ro_point point = {m, (double *)x, factors};
    RO_TRY(ro_cone_factor(m, x, factors, w));
    return ro_cone_spectrum(&point, basis(&point), roots(&point), &w->arena);
}

static double lyapunov_weight(const void *x, size_t i, size_t j)
{
    const double *r = roots(x);
    return 1 / (r[i] * r[i] + r[j] * r[j]);
}

static double flat_weight(const void *x, size_t i, size_t j)
{
    return sqrt(lyapunov_weight(x, i, j) / 2);
}

static double inverse_flat_weight(const void *x, size_t i, size_t j)
{
    return 1 / flat_weight(x, i, j);
}

void ro_bures_flatten(const ro_point *x, ro_mat U, ro_arena *a)
{
    ro_mat_weigh(basis(x), flat_weight, x, U, U, a);
}

void ro_bures_unflatten(const ro_point *x, ro_mat W, ro_arena *a)
{
    ro_mat_weigh(basis(x), inverse_flat_weight, x, W, W, a);
}

/* S, in new scratch. */
static ro_mat lift(const ro_point *x, const double *u, ro_workspace *w)
{
    const ro_mat S = ro_cone_hermitian(x, u, w);
    ro_mat_weigh(basis(x), lyapunov_weight, x, S, S, &w->arena);
    return S;
}

/* tr(S V) / 2 */
static double inner(const ro_point *x, const double *u, const double *v, ro_workspace *w)
{
    return ro_mat_dot(lift(x, u, w), ro_cone_matrix(x, v)) / 2;
}

static double scale(const ro_point *x, ro_workspace *w)
{
    (void)w;
    return ro_mat_norm(ro_cone_factor_of(x));
}

static void random_tangent(const ro_point *x, double *u, ro_workspace *w)
{
    ro_random_normal(w, x->manifold->sizes.point_size, u);
    ro_mat_sym(ro_cone_matrix(x, u));
    ro_bures_unflatten(x, ro_cone_matrix(x, u), &w->arena);
}

/* out = t sym(A B) */
static void symmetric_product(double t, ro_mat A, ro_mat B, double *out)
{
    const ro_mat C = ro_mat_view(A.field, out, A.rows, A.rows);
    ro_mat_mul(t, A, B, 0, C);
    ro_mat_sym(C);
}

/* 4 sym(G X) */
static void convert_gradient(const ro_point *x, const double *egrad, double *grad, ro_workspace *w)
{
    symmetric_product(4, ro_cone_hermitian(x, egrad, w), ro_cone_matrix(x, x->values), grad);
}

/* 4 sym((H + G S) X) */
static ro_status convert_hessian(const ro_point *x, const double *egrad, const double *ehess,
                                 const double *u, double *hess, ro_workspace *w)
{
    const ro_mat H = ro_cone_hermitian(x, ehess, w);
    ro_mat_mul(1, ro_cone_hermitian(x, egrad, w), lift(x, u, w), 1, H);
    symmetric_product(4, H, ro_cone_matrix(x, x->values), hess);
    return RO_OK;
}

/* (I + S) X (I + S) */
static ro_status exponential(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    const ro_mat F = lift(x, u, w);
    ro_mat_shift(F, 1);
    if (!ro_mat_cholesky(ro_mat_clone(&w->arena, F)))
        return ro_fail(RO_UNDEFINED, "the step is too long: it reaches a singular matrix");
    ro_mat_lower_right(F, ro_cone_factor_of(x), &w->arena);
    ro_mat_gram(ro_adj(F), ro_cone_matrix(x, y));
    return RO_OK;
}

/* *D = the factor of Y that is nearest to L, less L, in new scratch. */
static ro_status chord(const ro_point *x, const ro_point *y, ro_mat *D, ro_arena *a)
{
    const ro_mat L = ro_cone_factor_of(x), M = ro_cone_factor_of(y), Q = ro_mat_like(a, L);
    *D = ro_mat_clone(a, L);
    RO_TRY(ro_factored(ro_mat_polar(ro_mat_product(a, ro_adj(M), L), Q, a)));
    ro_mat_mul(1, M, Q, -1, *D);
    return RO_OK;
}

static ro_status logarithm(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    ro_mat D;
    RO_TRY(chord(x, y, &D, &w->arena));
    symmetric_product(2, D, ro_adj(ro_cone_factor_of(x)), u);
    return RO_OK;
}

static ro_status distance(const ro_point *x, const ro_point *y, double *d, ro_workspace *w)
{
    ro_mat D;
    RO_TRY(chord(x, y, &D, &w->arena));
    *d = ro_mat_norm(D);
    return RO_OK;
}

ro_status ro_bures_create(ro_manifold **m, ro_cone cone)
{
    ro_manifold_ops ops = {.size = sizeof ops,
                           .name = cone.field == RO_REAL ? "spd-bures-wasserstein"
                                                         : "hpd-bures-wasserstein",
                           .contains = ro_cone_contains,
                           .random_point = ro_cone_random_point,
                           .inner = inner,
                           .project = ro_cone_project,
                           .convert_gradient = convert_gradient,
                           .retract = exponential,
                           .factor = factor,
                           .scale = scale,
                           .random_tangent = random_tangent,
                           .difference = logarithm,
                           .cloud = &ro_bures_mean,
                           .exp = exponential,
                           .log = logarithm,
                           .dist = distance,
                           .inverse_retract = logarithm,
                           .convert_hessian = convert_hessian};
    ro_manifold_sizes sizes = ro_cone_sizes(cone, 16);
    sizes.factors_size += sizes.point_size + cone.n;
    ro_cone_add_lanes(cone, &ops, &sizes);
    return ro_manifold_create(m, &ops, &sizes, &cone, sizeof cone);
}
