/* Square frames. A tangent vector is X A for a skew A, and the geodesics are X exp(t A). */
#include "manifolds/frames/stiefel.h"

#include "linalg/exponential.h"
#include "linalg/solve.h"

/* A, for the tangent vector u = X A. */
static ro_mat generator(const ro_point *x, const double *u, ro_arena *a)
{
    const ro_mat A = ro_mat_product(a, ro_adj(ro_matrix(x)), ro_at(x, u));
    ro_mat_skew(A);
    return A;
}

static ro_status exponential(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    ro_arena *a = &w->arena;
    const ro_mat X = ro_matrix(x), E = ro_mat_like(a, X);
    RO_TRY(ro_factored(ro_mat_expm(1, generator(x, u, a), E, a)));
    ro_mat_mul(1, X, E, 0, ro_at(x, y));
    return ro_frame_mend(ro_at(x, y), a);
}

/* A = log(X^H Y), in new scratch. */
static ro_status relate(const ro_point *x, const ro_point *y, bool unique, ro_mat *A, ro_arena *a)
{
    const ro_mat Q = ro_mat_product(a, ro_adj(ro_matrix(x)), ro_matrix(y));
    *A = ro_mat_like(a, Q);
    const ro_log_kind kind = ro_mat_unitary_log(Q, *A, a);
    if (kind == RO_LOG_NONE)
        return ro_fail(RO_UNDEFINED, "the determinants have opposite signs, so no path joins the "
                                     "points; negate a column of one");
    if (kind == RO_LOG_HALF_TURN && unique)
        return ro_fail(RO_UNDEFINED,
                       "the points are half a turn apart: no one geodesic is the shortest");
    return RO_OK;
}

static ro_status logarithm(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    ro_mat A;
    RO_TRY(relate(x, y, true, &A, &w->arena));
    ro_mat_mul(1, ro_matrix(x), A, 0, ro_at(x, u));
    return RO_OK;
}

static ro_status distance(const ro_point *x, const ro_point *y, double *d, ro_workspace *w)
{
    ro_mat A;
    RO_TRY(relate(x, y, false, &A, &w->arena));
    *d = sqrt(ro_stiefel_alpha(x)) * ro_mat_norm(A);
    return RO_OK;
}

/* X B goes to X H B H, where H = exp(A/2). */
static ro_status parallel_transport(const ro_point *x, const ro_point *y, const double *u,
                                    double *v, ro_workspace *w)
{
    ro_arena *a = &w->arena;
    ro_mat A;
    RO_TRY(relate(x, y, true, &A, a));
    const ro_mat H = ro_mat_like(a, A);
    RO_TRY(ro_factored(ro_mat_expm(0.5, A, H, a)));
    ro_mat_mul(1, ro_mat_product(a, ro_matrix(x), H), ro_mat_product(a, generator(x, u, a), H), 0,
               ro_at(y, v));
    return RO_OK;
}

void ro_group_geodesics(ro_manifold_ops *ops)
{
    ops->exp = exponential;
    ops->log = logarithm;
    ops->dist = distance;
    ops->parallel_transport = parallel_transport;
}

/* X A goes to Y A, which keeps its length. */
static ro_status translate(const ro_point *x, const ro_point *y, const double *u, double *v,
                           ro_workspace *w)
{
    ro_mat_mul(1, ro_matrix(y), generator(x, u, &w->arena), 0, ro_at(y, v));
    return RO_OK;
}

static ro_status check_orientation(const ro_point *x, ro_workspace *w)
{
    if (ro_mat_keeps_orientation(ro_matrix(x), &w->arena))
        return RO_OK;
    return ro_fail(RO_NOT_ON_MANIFOLD, "the determinant is -1: a reflection, not a rotation");
}

static ro_status contains_rotation(const ro_point *x, ro_workspace *w)
{
    RO_TRY(ro_frame_contains(x, w));
    return check_orientation(x, w);
}

static ro_status probe_rotation(const ro_point *x, ro_workspace *w)
{
    RO_TRY(ro_frame_probe(x, w));
    return check_orientation(x, w);
}

static ro_status random_rotation(const ro_manifold *m, double *x, ro_workspace *w)
{
    RO_TRY(ro_frame_random(m, x, w));
    if (!ro_mat_keeps_orientation(ro_shaped(m, x), &w->arena))
        ro_vec_scale(ro_shaped(m, x).cols, -1, x, x);
    return RO_OK;
}

static ro_status project_rotation(const ro_manifold *m, const double *z, double *x, ro_workspace *w)
{
    RO_TRY(ro_frame_project_point(m, z, x, w));
    return check_orientation(&(ro_point){m, x, NULL}, w);
}

/* X (e_j e_i^T - e_i e_j^T) / sqrt 2 for i < j, which turns axis i toward axis j. In three
 * dimensions they are the turns about the x, y and z axes, in that order. */
static void rotation_basis(const ro_point *x, double *e, ro_workspace *w)
{
    (void)w;
    const size_t n = ro_matrix(x).cols;
    ro_vec_zero(x->manifold->sizes.dimension * n * n, e);
    for (size_t first = 0, k = 0; first < n; first++)
        for (size_t second = first + 1; second < n; second++, k++, e += n * n) {
            const size_t i = n == 3 ? (k + 1) % 3 : first, j = n == 3 ? (k + 2) % 3 : second;
            for (size_t row = 0; row < n * n; row += n) {
                e[row + i] = M_SQRT1_2 * x->values[row + j];
                e[row + j] = -M_SQRT1_2 * x->values[row + i];
            }
        }
}

void ro_group_operations(ro_manifold_ops *ops, ro_field field)
{
    ops->transport = translate;
    if (field == RO_REAL) {
        ops->contains = contains_rotation;
        ops->probe = probe_rotation;
        ops->random_point = random_rotation;
        ops->project_point = project_rotation;
        ops->basis = rotation_basis;
    }
}
