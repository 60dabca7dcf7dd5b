/* The closure of the cone: Z = F F^H under the Bures-Wasserstein metric, with steps that may take F
 * through a singular matrix. A point is X = Z + margin diag(Z), and so is always definite.
 *
 * Its factors are V and l, where Z = V^H diag(l) V. The formulas are those of bures.c in that
 * basis, where the rounding errors of the large eigenvalues do not drown the small ones. */
#include "manifolds/spd/metrics.h"

#include "linalg/decompose.h"
#include "manifolds/shape.h"

/* With a unit diagonal, the condition estimate is then under half of a singular matrix's. */
static double margin(size_t n)
{
    return 2 * (double)n / ro_cone_singular_condition(n);
}

static void scale_diagonal(ro_mat A, double t)
{
    for (size_t i = 0; i < A.rows; i++)
        *ro_mat_at(A, i, i) *= t;
}

static ro_mat basis(const ro_point *x)
{
    return ro_cone_matrix(x, x->factors);
}

static double *eigenvalues(const ro_point *x)
{
    return x->factors + x->manifold->sizes.point_size;
}

static ro_status factor(const ro_manifold *m, const double *x, double *factors, ro_workspace *w)
{
    const ro_point point = {m, (double *)x, factors};
    const ro_mat V = basis(&point);
    double *l = eigenvalues(&point);
    RO_TRY(ro_cone_factor(m, x, ro_scratch(w, 2 * m->sizes.point_size), w));
    ro_mat_sym_of(ro_cone_matrix(&point, x), V);
    scale_diagonal(V, 1 / (1 + margin(V.rows)));
    RO_TRY(ro_factored(ro_mat_eigh(V, l, &w->arena)));
    for (size_t i = 0; i < V.rows; i++)
        l[i] = fmax(l[i], DBL_EPSILON * l[V.rows - 1]);
    return RO_OK;
}

/* A_ij *= (2 (l_i + l_j))^(halves / 2), for `halves` of -2, -1, 1 or 2. */
static void weigh(const ro_point *x, int halves, ro_mat A)
{
    const double *l = eigenvalues(x);
    for (size_t i = 0; i < A.rows; i++)
        for (size_t j = 0; j < A.cols; j++) {
            const double sum = 2 * (l[i] + l[j]), size = halves % 2 ? sqrt(sum) : sum;
            for (size_t part = 0; part < A.field; part++)
                ro_mat_at(A, i, j)[part] *= halves < 0 ? 1 / size : size;
        }
}

/* An array in the basis, weighed, in new scratch; and the way back. */
static ro_mat enter(const ro_point *x, const double *values, int halves, ro_workspace *w)
{
    const ro_mat A = ro_cone_hermitian(x, values, w);
    ro_mat_congruence(basis(x), A, A, &w->arena);
    if (halves)
        weigh(x, halves, A);
    return A;
}

static void leave(const ro_point *x, ro_mat A, double *out, ro_workspace *w)
{
    ro_mat_congruence(ro_adj(basis(x)), A, ro_cone_matrix(x, out), &w->arena);
}

static double inner(const ro_point *x, const double *u, const double *v, ro_workspace *w)
{
    const ro_mat U = enter(x, u, -1, w);
    return ro_mat_dot(U, u == v ? U : enter(x, v, -1, w));
}

static double scale(const ro_point *x, ro_workspace *w)
{
    (void)w;
    return sqrt(ro_mat_trace(ro_cone_matrix(x, x->values)));
}

static void random_tangent(const ro_point *x, double *u, ro_workspace *w)
{
    ro_random_normal(w, x->manifold->sizes.point_size, u);
    leave(x, enter(x, u, 1, w), u, w);
}

static void convert_gradient(const ro_point *x, const double *egrad, double *grad, ro_workspace *w)
{
    leave(x, enter(x, egrad, 2, w), grad, w);
}

/* 4 sym((H + G S) Z), where S is twice U weighed by -2. */
static ro_status convert_hessian(const ro_point *x, const double *egrad, const double *ehess,
                                 const double *u, double *hess, ro_workspace *w)
{
    const ro_mat H = enter(x, ehess, 2, w), S = enter(x, u, -2, w);
    ro_mat_scale_cols(S, eigenvalues(x), S);
    ro_mat_mul(8, enter(x, egrad, 0, w), S, 1, H);
    ro_mat_sym(H);
    leave(x, H, hess, w);
    return RO_OK;
}

/* F = (I + S) diag(l)^(1/2) */
static ro_status retract(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    const ro_mat F = enter(x, u, -2, w), Y = ro_cone_matrix(x, y);
    ro_mat_scale(2, F, F);
    ro_mat_shift(F, 1);
    ro_mat_compose(ro_mat_product(&w->arena, F, basis(x)), eigenvalues(x), Y, &w->arena);
    scale_diagonal(Y, 1 + margin(Y.rows));
    return RO_OK;
}

static ro_status project_point(const ro_manifold *m, const double *z, double *x, ro_workspace *w)
{
    const ro_point point = {m, x, ro_scratch(w, m->sizes.factors_size)};
    const ro_mat X = ro_cone_matrix(&point, x);
    RO_TRY(factor(m, z, point.factors, w));
    ro_mat_compose(basis(&point), eigenvalues(&point), X, &w->arena);
    scale_diagonal(X, 1 + margin(X.rows));
    return RO_OK;
}

static ro_status transport(const ro_point *x, const ro_point *y, const double *u, double *v,
                           ro_workspace *w)
{
    leave(x, enter(x, u, -1, w), v, w);
    leave(y, enter(y, v, 1, w), v, w);
    return RO_OK;
}

static ro_status add_closure(ro_stand_in *s, const ro_manifold *m, ro_role role)
{
    (void)role;
    const ro_cone *cone = m->data;
    const ro_manifold_ops ops = {.size = sizeof ops,
                                 .name = m->ops.name,
                                 .contains = ro_cone_contains,
                                 .random_point = ro_cone_random_point,
                                 .inner = inner,
                                 .project = ro_cone_project,
                                 .convert_gradient = convert_gradient,
                                 .retract = retract,
                                 .factor = factor,
                                 .scale = scale,
                                 .random_tangent = random_tangent,
                                 .transport = transport,
                                 .project_point = project_point,
                                 .convert_hessian = convert_hessian};
    ro_manifold_sizes sizes = ro_cone_sizes(*cone, 6);
    sizes.factors_size = sizes.point_size + cone->n;
    ro_manifold **closure = ro_stand_in_next(s);
    return closure ? ro_manifold_create(closure, &ops, &sizes, cone, sizeof *cone) : ro_no_memory();
}

/* About the least eigenvalue over the largest. */
static ro_depth depth(const ro_point *x, ro_workspace *w)
{
    (void)w;
    const ro_mat L = ro_cone_factor_of(x);
    const double root = (double)L.rows / ro_mat_norm(L) / ro_mat_norm(ro_cone_inverse_factor_of(x));
    return (ro_depth){root * root, 1};
}

const ro_stand_ins ro_cone_stand_ins = {{[RO_CLOSURE] = add_closure}, depth};
