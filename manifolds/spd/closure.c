/* The closure of the cone: Z = F F^H for any square F. The point is X = Z + margin diag(Z), and so
 * is always definite. */
#include "manifolds/spd/metrics.h"

#include "manifolds/shape.h"

/* Of a diagonal entry. Its square times a slope, which is a Riemannian gradient, does not
 * underflow.
 */
static const double least_entry = 1e-140;
/* A Riemannian gradient loses up to the square of the condition number: here all but two digits. */
static const double lowerable_condition = 1e7;

static ro_mat matrix(const ro_manifold *m, const double *values)
{
    return ro_cone_matrix(&(const ro_point){m, NULL, NULL}, values);
}

static ro_status root(const ro_point *x, double *y, ro_workspace *w)
{
    (void)w;
    ro_mat_copy(ro_cone_factor_of(x), ro_cone_matrix(x, y));
    return RO_OK;
}

/* With a unit diagonal, the margin leaves under half a singular matrix's condition estimate. */
static void square(const ro_manifold *m, const double *y, double inward, double *x)
{
    const ro_mat X = matrix(m, x);
    const double margin = inward + 2 * (double)X.rows / ro_cone_singular_condition(X.rows);
    ro_mat_gram(ro_adj(matrix(m, y)), X);
    for (size_t i = 0; i < X.rows; i++)
        *ro_mat_at(X, i, i) = (1 + margin) * *ro_mat_at(X, i, i) + least_entry;
}

/* 2 sym(E) F */
static void pull_back(const ro_manifold *m, const double *y, double *egrad, ro_workspace *w)
{
    const ro_mat E = matrix(m, egrad), S = ro_mat_like(&w->arena, E);
    ro_mat_sym_of(E, S);
    ro_mat_mul(2, S, matrix(m, y), 0, E);
}

/* ---- From a Riemannian gradient G to the Euclidean one. */

/* In the eigenvectors' basis, entry (i, j) is multiplied by these functions of the eigenvalues'
 * roots. */
static double bures_weight(const void *roots, size_t i, size_t j)
{
    const double *r = roots;
    return 0.5 / (r[i] * r[i] + r[j] * r[j]);
}

static double log_euclidean_weight(const void *roots, size_t i, size_t j)
{
    const double *r = roots;
    const ro_scalar_function f = ro_scalar_exponential();
    return pow(ro_scalar_slope(&f, 2 * log(r[i]), 2 * log(r[j])), -2);
}

/* W = L^-1 G L^-H becomes L^H E L. The factor moves by L T, for the lower triangle T of W with half
 * its diagonal, and the metric divides the diagonal of that move by the square of L's. */
static void weigh_cholesky(ro_mat L, ro_mat W, ro_arena *a)
{
    for (size_t i = 0; i < W.rows; i++) {
        *ro_mat_at(W, i, i) /= 2;
        ro_vec_zero((W.cols - i) * W.field - 1, ro_mat_at(W, i, i) + 1);
    }
    ro_mat_lower_left(L, W, a);
    for (size_t i = 0; i < W.rows; i++)
        *ro_mat_at(W, i, i) /= *ro_mat_at(L, i, i) * *ro_mat_at(L, i, i);
    ro_mat_lower_left(ro_adj(L), W, a);
    ro_mat_mirror(W);
    ro_mat_scale(0.5, W, W);
}

static bool lower(const ro_point *x, double *grad, ro_workspace *w)
{
    ro_arena *a = &w->arena;
    const ro_cone_metric metric = ((const ro_cone *)x->manifold->data)->metric;
    const ro_mat G = ro_cone_matrix(x, grad), inverse = ro_cone_inverse_factor_of(x);
    ro_mat_sym(G);
    if (metric == RO_AFFINE || metric == RO_LOG_CHOLESKY) {
        ro_mat_lower_congruence(inverse, G, G, a);
        if (metric == RO_LOG_CHOLESKY)
            weigh_cholesky(ro_cone_factor_of(x), G, a);
        ro_mat_lower_congruence(ro_adj(inverse), G, G, a);
    } else {
        const ro_mat V = ro_mat_like(a, G);
        double *roots = ro_arena_take(a, G.rows);
        if (ro_cone_spectrum(x, V, roots, a) != RO_OK)
            return false;
        ro_mat_weigh(V, metric == RO_BURES ? bures_weight : log_euclidean_weight, roots, G, G, a);
    }
    return ro_mat_condition_estimate(ro_cone_matrix(x, x->values), inverse) < lowerable_condition;
}

/* Each row of F has the unit of its variable. Its entries turn with F -> F Q, and so share that. */
static ro_status add_closure(ro_stand_in *s, const ro_manifold *m, ro_role role)
{
    (void)role;
    const ro_cone *cone = m->data;
    for (int part = 0; part < 2; part++)
        if (!ro_stand_in_next(s))
            return ro_no_memory();
    ro_manifold **row = s->parts + s->count - 2;
    RO_TRY(ro_euclidean_create(row, cone->n * cone->field, NULL));
    (*row)->ops.traits &= ~(unsigned)RO_FLAT;
    return ro_power_create(row + 1, *row, cone->n, NULL);
}

/* About the least eigenvalue over the largest. The log-Cholesky metric also has a unit of its own,
 * and far from that it is as ill-conditioned as near the boundary. */
static ro_depth depth(const ro_point *x, ro_workspace *w)
{
    (void)w;
    const ro_mat L = ro_cone_factor_of(x);
    const double size = ro_mat_norm(L) / sqrt((double)L.rows);
    double root = sqrt((double)L.rows) / size / ro_mat_norm(ro_cone_inverse_factor_of(x));
    if (((const ro_cone *)x->manifold->data)->metric == RO_LOG_CHOLESKY)
        root *= fmin(size, 1 / size);
    return (ro_depth){root * root, 1, 1};
}

static const ro_roots roots = {root, square, pull_back, lower, true};
const ro_stand_ins ro_cone_stand_ins = {{[RO_CLOSURE] = add_closure}, depth, &roots};
