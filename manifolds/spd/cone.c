#include "manifolds/spd/cone.h"

#include "linalg/decompose.h"
#include "linalg/polar.h"
#include "linalg/vector.h"
#include "manifolds/shape.h"

#include <float.h>
#include <math.h>

#define REMEDY "; if it is a singular covariance, shrinkage (ro_spd_shrink) makes it definite"

const char ro_cone_family;

double ro_cone_singular_condition(size_t n)
{
    return 1 / (4 * (double)n * DBL_EPSILON);
}

ro_manifold_sizes ro_cone_sizes(ro_cone cone, size_t matrices)
{
    const size_t n = cone.n, size = cone.field * n * n;
    return (ro_manifold_sizes){.dimension = cone.field == RO_REAL ? n * (n + 1) / 2 : n * n,
                               .point_size = size,
                               .factors_size = 2 * size,
                               .scratch_size = matrices * (size + n + RO_ARENA_ALIGNMENT) +
                                               ro_mat_scratch(cone.field, n, n)};
}

ro_mat ro_cone_hermitian(const ro_point *x, const double *values, ro_workspace *w)
{
    const ro_mat A = ro_mat_like(&w->arena, ro_cone_matrix(x, values));
    ro_mat_sym_of(ro_cone_matrix(x, values), A);
    return A;
}

ro_status ro_cone_check_symmetry(ro_mat A)
{
    for (size_t i = 0; i < A.rows; i++)
        for (size_t j = 0; j <= i; j++) {
            const double *lower = ro_mat_at(A, i, j), *upper = ro_mat_at(A, j, i);
            const double gap =
                fabs(lower[0] - upper[0]) + (A.field == RO_COMPLEX ? fabs(lower[1] + upper[1]) : 0);
            if (gap > 0 && gap > RO_CONE_ASYMMETRY * sqrt(fabs(*ro_mat_at(A, i, i))) *
                                     sqrt(fabs(*ro_mat_at(A, j, j))))
                return ro_fail(
                    RO_NOT_ON_MANIFOLD,
                    "the matrix is not %s: entries (%zu, %zu) and (%zu, %zu) differ by %g",
                    A.field == RO_REAL ? "symmetric" : "Hermitian", i, j, j, i, gap);
        }
    return RO_OK;
}

ro_status ro_cone_factorize(ro_mat A, ro_mat L, ro_mat inverse)
{
    ro_mat_sym_of(A, L);
    if (!ro_mat_cholesky(L)) {
        RO_TRY(ro_cone_check_symmetry(A));
        return ro_fail(RO_NOT_ON_MANIFOLD, "the matrix is not positive definite" REMEDY);
    }
    ro_mat_copy(L, inverse);
    ro_mat_invert_lower(inverse);
    if (!(ro_mat_condition_estimate(A, inverse) < ro_cone_singular_condition(A.rows)))
        return ro_fail(RO_NOT_ON_MANIFOLD,
                       "the matrix is not positive definite beyond its rounding errors" REMEDY);
    return RO_OK;
}

/* With L = A^(1/2) Q, the roots are L Q^H and Q L^-1. */
ro_status ro_cone_roots(ro_mat L, ro_mat inverse, ro_mat *root, ro_mat *inverse_root, ro_arena *a)
{
    const ro_mat Q = ro_mat_like(a, L);
    RO_TRY(ro_factored(ro_mat_polar(ro_mat_clone(a, L), Q, a)));
    *root = ro_mat_product(a, L, ro_adj(Q));
    *inverse_root = ro_mat_product(a, Q, inverse);
    return RO_OK;
}

ro_status ro_cone_factor(const ro_manifold *m, const double *x, double *factors, ro_workspace *w)
{
    (void)w;
    const ro_point point = {m, NULL, factors};
    return ro_cone_factorize(ro_cone_matrix(&point, x), ro_cone_factor_of(&point),
                             ro_cone_inverse_factor_of(&point));
}

/* Most matrices pass a quick test against their least diagonal entry. */
ro_status ro_cone_contains(const ro_point *x, ro_workspace *w)
{
    const ro_mat X = ro_cone_matrix(x, x->values), skew = ro_mat_like(&w->arena, X);
    double slack = INFINITY;
    for (size_t i = 0; i < X.rows; i++) {
        const double bound = RO_CONE_ASYMMETRY / 4 * *ro_mat_at(X, i, i);
        slack = bound < slack ? bound : slack;
    }
    ro_mat_skew_of(X, skew);
    return ro_vec_within(x->manifold->sizes.point_size, skew.v, -slack, slack)
               ? RO_OK
               : ro_cone_check_symmetry(X);
}

/* G^H G / n + I / 2 for a Gaussian G: eigenvalues from 1/2 to about 9/2 at any n. */
ro_status ro_cone_random_point(const ro_manifold *m, double *x, ro_workspace *w)
{
    const ro_cone *cone = m->data;
    const ro_mat X = ro_mat_view(cone->field, x, cone->n, cone->n), G = ro_mat_like(&w->arena, X);
    ro_random_normal(w, m->sizes.point_size, G.v);
    ro_mat_gram(G, X);
    ro_mat_scale(1 / (double)(cone->field * cone->n), X, X);
    ro_mat_shift(X, 0.5);
    return RO_OK;
}

/* The cone is open, so no point is nearest to a matrix outside it. */
ro_status ro_cone_project_point(const ro_manifold *m, const double *z, double *x, ro_workspace *w)
{
    const ro_cone *cone = m->data;
    const ro_mat X = ro_mat_view(cone->field, x, cone->n, cone->n);
    ro_mat_sym_of(ro_mat_view(cone->field, z, cone->n, cone->n), X);
    return ro_cone_factor(m, x, ro_scratch(w, 2 * m->sizes.point_size), w);
}

void ro_cone_project(const ro_point *x, const double *z, double *u, ro_workspace *w)
{
    (void)w;
    ro_mat_sym_of(ro_cone_matrix(x, z), ro_cone_matrix(x, u));
}

size_t ro_cone_layouts(const ro_manifold *m, ro_layout *layouts)
{
    const ro_cone *cone = m->data;
    *layouts = (ro_layout){
        .axes = 2, .shape = {cone->n, cone->n}, .is_complex = cone->field == RO_COMPLEX};
    return 1;
}
