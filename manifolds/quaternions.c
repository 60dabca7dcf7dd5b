/* Rotations of space as unit quaternions (w, x, y, z), with Hamilton's product. q and -q are one
 * rotation, so this is the sphere in R^4 with opposite points joined, under the sphere's metric. */
#include "geometry/chords.h"
#include "geometry/group_law.h"
#include "manifolds/closed_forms.h"
#include "manifolds/sphere.h"

#include <riemopt/group.h>

static ro_status refuse_half_turn(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    (void)x, (void)y, (void)u, (void)w;
    return ro_fail(RO_UNDEFINED,
                   "the points are half a turn apart: no one geodesic is the shortest");
}

/* *near = y or -y, whichever is nearer to x, in scratch. Returns that sign. */
static double nearer(const ro_point *x, const ro_point *y, ro_point *near, ro_workspace *w)
{
    const double sign = ro_vec_dot(4, x->values, y->values) < 0 ? -1 : 1;
    *near = ro_point_scratch(y->manifold, w);
    ro_vec_scale(4, sign, y->values, near->values);
    return sign;
}

static ro_status inverse_retract(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    ro_point near;
    nearer(x, y, &near, w);
    return ro_sphere_ops.inverse_retract(x, &near, u, w);
}

static ro_status parallel_transport(const ro_point *x, const ro_point *y, const double *u,
                                    double *v, ro_workspace *w)
{
    ro_point near;
    const double sign = nearer(x, y, &near, w);
    RO_TRY(ro_point_log(x, y, v, w)); /* which refuses half a turn */
    RO_TRY(ro_sphere_ops.parallel_transport(x, &near, u, v, w));
    ro_vec_scale(4, sign, v, v);
    return RO_OK;
}

static void multiply(const double *p, const double *q, double *out)
{
    out[0] = p[0] * q[0] - p[1] * q[1] - p[2] * q[2] - p[3] * q[3];
    out[1] = p[0] * q[1] + p[1] * q[0] + p[2] * q[3] - p[3] * q[2];
    out[2] = p[0] * q[2] - p[1] * q[3] + p[2] * q[0] + p[3] * q[1];
    out[3] = p[0] * q[3] + p[1] * q[2] - p[2] * q[1] + p[3] * q[0];
}

/* q i, q j and q k: the turns about its own x, y and z axes. */
static void basis(const ro_point *x, double *vectors, ro_workspace *w)
{
    (void)w;
    static const double units[3][4] = {{0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}};
    for (size_t i = 0; i < 3; i++)
        multiply(x->values, units[i], vectors + 4 * i);
}

static void identity(const ro_manifold *m, double *x)
{
    (void)m;
    ro_vec_copy(4, (const double[]){1, 0, 0, 0}, x);
}

static ro_status compose(const ro_manifold *m, const double *x, const double *y, double *z,
                         ro_workspace *w)
{
    (void)m, (void)w;
    multiply(x, y, z);
    ro_vec_scale(4, 1 / ro_vec_norm(4, z), z, z);
    return RO_OK;
}

static void invert(const ro_manifold *m, const double *x, double *y)
{
    (void)m;
    ro_vec_copy(4, (const double[]){x[0], -x[1], -x[2], -x[3]}, y);
}

static const ro_group_law law = {identity, compose, invert, ro_group_exp_by_geodesic,
                                 ro_group_log_by_geodesic};

ro_status ro_quaternions_create(ro_manifold **m, const char *options)
{
    ro_closed c = {
        {RO_REAL, 1, 4}, {RO_PROJECTIVE, 4, .slack = RO_SLACK}, .general = ro_sphere_ops};
    RO_TRY(ro_shape_begin(m, &c.shape, NULL, options, NULL));
    c.general.name = "quaternions";
    c.general.log = refuse_half_turn;
    c.general.inverse_retract = inverse_retract;
    c.general.parallel_transport = parallel_transport;
    c.general.basis = basis;
    RO_TRY(ro_closed_create(m, &c, (ro_manifold_sizes){3, 4, .scratch_size = 64}));
    (*m)->law = &law;
    return ro_adopt_embedding(
        m, &(ro_embedding){RO_CHORD_OF_PROJECTIVE, 4, 1, .lift = ro_sphere_lift});
}

void ro_quaternion_to_rotation(const double q[4], double r[9])
{
    const double length = ro_vec_norm(4, q) * M_SQRT1_2;
    const double w = q[0] / length, x = q[1] / length, y = q[2] / length, z = q[3] / length;
    const double matrix[3][3] = {{1 - y * y - z * z, x * y - w * z, x * z + w * y},
                                 {x * y + w * z, 1 - x * x - z * z, y * z - w * x},
                                 {x * z - w * y, y * z + w * x, 1 - x * x - y * y}};
    memcpy(r, matrix, sizeof matrix);
}

/* The matrix 4 q q^T is linear in r. Its row with the largest diagonal entry has all the digits
 * (Shepperd, 1978). */
void ro_rotation_to_quaternion(const double r[9], double q[4])
{
    const double outer[4][4] = {{1 + r[0] + r[4] + r[8], r[7] - r[5], r[2] - r[6], r[3] - r[1]},
                                {r[7] - r[5], 1 + r[0] - r[4] - r[8], r[1] + r[3], r[2] + r[6]},
                                {r[2] - r[6], r[1] + r[3], 1 - r[0] + r[4] - r[8], r[5] + r[7]},
                                {r[3] - r[1], r[2] + r[6], r[5] + r[7], 1 - r[0] - r[4] + r[8]}};
    size_t best = 0;
    for (size_t i = 1; i < 4; i++)
        best = outer[i][i] > outer[best][best] ? i : best;
    const double *row = outer[best];
    const double square = row[0] * row[0] + row[1] * row[1] + row[2] * row[2] + row[3] * row[3];
    const double ratio = copysign(1 / sqrt(square), row[0]);
    for (size_t i = 0; i < 4; i++)
        q[i] = ratio * row[i];
}
