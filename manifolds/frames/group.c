/* Square frames. A tangent vector is X A for a skew A, and the geodesics are X exp(t A). */
#include "manifolds/frames/stiefel.h"

#include "geometry/chords.h"
#include "geometry/group_law.h"
#include "linalg/exponential.h"
#include "linalg/solve.h"
#include "manifolds/closed_forms.h"

#include <riemopt/group.h>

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
static ro_status relative_log(const ro_point *x, const ro_point *y, bool unique, ro_mat *A,
                              ro_arena *a)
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
    RO_TRY(relative_log(x, y, true, &A, &w->arena));
    ro_mat_mul(1, ro_matrix(x), A, 0, ro_at(x, u));
    return RO_OK;
}

static ro_status distance(const ro_point *x, const ro_point *y, double *d, ro_workspace *w)
{
    ro_mat A;
    RO_TRY(relative_log(x, y, false, &A, &w->arena));
    *d = sqrt(ro_stiefel_alpha(x)) * ro_mat_norm(A);
    return RO_OK;
}

/* X B goes to X H B H, where H = exp(A/2). */
static ro_status parallel_transport(const ro_point *x, const ro_point *y, const double *u,
                                    double *v, ro_workspace *w)
{
    ro_arena *a = &w->arena;
    ro_mat A;
    RO_TRY(relative_log(x, y, true, &A, a));
    const ro_mat H = ro_mat_like(a, A);
    RO_TRY(ro_factored(ro_mat_expm(0.5, A, H, a)));
    ro_mat_mul(1, ro_mat_product(a, ro_matrix(x), H), ro_mat_product(a, generator(x, u, a), H), 0,
               ro_at(y, v));
    return RO_OK;
}

void ro_square_geodesics(ro_manifold_ops *ops)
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

/* (cos t, sin t) in the plane, and the quaternion in space. */
static void rotation_image(const ro_point *x, double *image)
{
    const double *r = x->values;
    if (ro_matrix(x).rows == 3) {
        ro_rotation_to_quaternion(r, image);
        return;
    }
    const double c = r[0] + r[3], s = r[2] - r[1], length = sqrt(c * c + s * s);
    image[0] = c / length;
    image[1] = s / length;
}

/* The coordinates of v along i q, or along q i, q j and q k, are those of u in rotation_basis. */
static void lift_rotation(const ro_point *x, const double *q, double *v, double *u, ro_workspace *w)
{
    const ro_manifold_sizes *sizes = &x->manifold->sizes;
    double along[3] = {q[0] * v[1] - q[1] * v[0]}, basis[3 * 9];
    for (size_t k = 1; sizes->dimension == 3 && k <= 3; k++) {
        const size_t i = k % 3 + 1, j = i % 3 + 1;
        along[k - 1] = q[0] * v[k] - q[k] * v[0] - q[i] * v[j] + q[j] * v[i];
    }
    rotation_basis(x, basis, w);
    ro_mat_mul(1, ro_mat_real(along, 1, sizes->dimension),
               ro_mat_real(basis, sizes->dimension, sizes->point_size), 0,
               ro_mat_real(u, 1, sizes->point_size));
}

/* A turn by t has the length sqrt 2 t, and moves a quaternion by t / 2. */
static const ro_embedding plane = {RO_CHORD_OF_SPHERE,   2, M_SQRT2, false, rotation_image,
                                   .lift = lift_rotation};
static const ro_embedding space = {RO_CHORD_OF_PROJECTIVE, 4, 2 * M_SQRT2, false, rotation_image,
                                   .lift = lift_rotation};

static void identity(const ro_manifold *m, double *x)
{
    ro_mat_identity(ro_shaped(m, x));
}

static ro_status compose(const ro_manifold *m, const double *x, const double *y, double *z,
                         ro_workspace *w)
{
    ro_mat_mul(1, ro_shaped(m, x), ro_shaped(m, y), 0, ro_shaped(m, z));
    return ro_frame_mend(ro_shaped(m, z), &w->arena);
}

static void invert(const ro_manifold *m, const double *x, double *y)
{
    ro_mat_copy(ro_adj(ro_shaped(m, x)), ro_shaped(m, y));
}

static const ro_group_law law = {identity, compose, invert, ro_group_exp_by_geodesic,
                                 ro_group_log_by_geodesic};

ro_status ro_matrix_group_create(ro_manifold **m, ro_manifold_ops ops, ro_manifold_sizes sizes,
                                 ro_shape s, bool qr)
{
    const size_t n = s.rows;
    ops.transport = translate;
    if (s.field == RO_REAL) {
        ops.contains = contains_rotation;
        ops.probe = probe_rotation;
        ops.random_point = random_rotation;
        ops.project_point = project_rotation;
        ops.basis = rotation_basis;
    }
    if (s.field == RO_REAL && (n == 2 || n == 3)) {
        const ro_closed c = {s, {n == 2 ? RO_SO2 : RO_SO3, n, .slack = RO_SLACK}, !qr, ops};
        RO_TRY(ro_closed_create(m, &c, sizes));
        RO_TRY(ro_adopt_embedding(m, n == 2 ? &plane : &space));
    } else {
        RO_TRY(ro_frame_create(m, &ops, sizes, s, RO_ROTATIONS, qr));
    }
    (*m)->law = &law;
    return RO_OK;
}
