/* The group laws against matrices, quaternions against rotations, and the projection of points. */
#include "support/catalogue.h"

#include "linalg/vector.h"

#include <gsl/gsl_linalg.h>

/* [R t; 0 corner] */
static double *homogeneous(size_t n, const double *x, double corner)
{
    double *h = doubles((n + 1) * (n + 1));
    for (size_t i = 0; i < n; i++) {
        ro_vec_copy(n, x + i * n, h + i * (n + 1));
        h[i * (n + 1) + n] = x[n * n + i];
    }
    h[n * (n + 2)] = corner;
    return h;
}

static double *gsl_exponential(size_t n, const double *a)
{
    gsl_matrix_view out = gsl_matrix_view_array(doubles(n * n), n, n);
    const gsl_matrix_const_view in = gsl_matrix_const_view_array(a, n, n);
    gsl_linalg_exponential_ss(&in.matrix, &out.matrix, GSL_PREC_DOUBLE);
    return out.matrix.data;
}

Test(groups, rigid_motions_are_their_matrices)
{
    static const double turns[] = {0, 1e-9, 1e-3, 1, 4.3};
    for (size_t n = 2; n <= 5; n++) {
        ro_manifold *m;
        assert_ok(ro_rigid_motions_create(&m, n, NULL));
        const size_t size = ro_point_size(m), k = n + 1;
        double *x = point_on(m, 1), *y = point_on(m, 2), *z = doubles(size), *e = doubles(size);
        assert_ok(ro_group_compose(m, x, y, z));
        expect_near(k * k, homogeneous(n, z, 1),
                    plain_product(k, k, k, homogeneous(n, x, 1), homogeneous(n, y, 1)), 1e-14,
                    "compose");
        assert_ok(ro_group_inverse(m, x, z));
        assert_ok(ro_group_compose(m, z, x, z));
        assert_ok(ro_group_identity(m, e));
        expect_near(size, z, e, 1e-14, "inverse");
        for (size_t i = 0; i < LENGTH(turns); i++) {
            double *u = tangent_at(m, i, e, 3);
            ro_vec_scale(n * n, turns[i] / ro_vec_norm(n * n, u), u, u);
            assert_ok(ro_group_exp(m, u, z));
            expect_near(k * k, homogeneous(n, z, 1), gsl_exponential(k, homogeneous(n, u, 0)),
                        1e-12, "exp");
            assert_ok(ro_group_log(m, z, z));
            expect_near(size, z, u, 1e-13, "log");
        }
        ro_manifold_destroy(m);
    }
}

static double *matrix_of(const double *q)
{
    double *r = doubles(9);
    ro_quaternion_to_rotation(q, r);
    return r;
}

Test(groups, quaternions_are_their_rotations)
{
    ro_manifold *m, *rotations;
    assert_ok(ro_quaternions_create(&m, NULL));
    assert_ok(ro_rotations_create(&rotations, 3, NULL));
    double z[4], d, want, u[4], v[4];
    assert_ok(ro_group_exp(m, (double[]){0, 0, 0, M_PI / 4}, z));
    expect_near(9, matrix_of(z), (double[]){0, -1, 0, 1, 0, 0, 0, 0, 1}, 1e-15, "a quarter turn");
    for (uint64_t seed = 0; seed < 40; seed += 2) {
        double *p = point_on(m, seed), *q = point_on(m, seed + 1);
        assert_ok(ro_group_compose(m, p, q, z));
        expect_near(9, matrix_of(z), plain_product(3, 3, 3, matrix_of(p), matrix_of(q)), 2e-15,
                    "compose");
        assert_ok(ro_group_inverse(m, p, z));
        expect_near(9, matrix_of(z), transposed(3, 3, matrix_of(p)), 1e-15, "inverse");
        assert_ok(ro_dist(m, p, q, &d));
        assert_ok(ro_dist(rotations, matrix_of(p), matrix_of(q), &want));
        cr_expect_float_eq(2 * M_SQRT2 * d, want, 1e-14);
        ro_rotation_to_quaternion(matrix_of(q), z);
        ro_vec_scale(4, q[0] < 0 ? -1 : 1, z, z);
        expect_near(4, z, q, 1e-15, "back from the matrix");

        ro_vec_scale(4, -1, q, z);
        assert_ok(ro_log(m, p, q, u));
        assert_ok(ro_log(m, p, z, v));
        expect_near(4, v, u, 1e-15, "log of -q");
        ro_vec_scale(4, -1, p, z);
        assert_ok(ro_transport(m, p, z, u, v));
        ro_vec_scale(4, -1, v, v);
        expect_near(4, v, u, 1e-14, "transport to -p");
        assert_ok(ro_parallel_transport(m, p, q, u, v));
        assert_ok(ro_log(m, q, p, u));
        ro_vec_scale(4, -1, u, u);
        expect_near(4, v, u, 1e-14, "parallel transport");
    }
    assert_refused(ro_group_log(m, (double[]){0, 1, 0, 0}, u), RO_UNDEFINED, "half a turn");
    ro_manifold_destroy(m);
    ro_manifold_destroy(rotations);
}

Test(groups, a_power_acts_factor_by_factor_and_a_sphere_is_refused)
{
    ro_manifold *pose, *m, *sphere;
    assert_ok(ro_rigid_motions_create(&pose, 2, NULL));
    assert_ok(ro_power_create(&m, pose, 3, NULL));
    assert_ok(ro_sphere_create(&sphere, 3, NULL));
    double *x = point_on(m, 1), *y = point_on(m, 2), z[18], want[6];
    assert_ok(ro_group_compose(m, x, y, z));
    assert_ok(ro_group_compose(pose, x + 12, y + 12, want));
    expect_near(6, z + 12, want, 0, "compose");
    assert_ok(ro_group_log(m, x, z));
    assert_ok(ro_group_log(pose, x + 6, want));
    expect_near(6, z + 6, want, 0, "log");
    assert_ok(ro_group_exp(m, z, z));
    expect_near(18, z, x, 1e-14, "exp");
    assert_refused(ro_group_identity(sphere, z), RO_UNSUPPORTED, "sphere is not a group");
    ro_manifold_destroy(m);
    ro_manifold_destroy(pose);
    ro_manifold_destroy(sphere);
}

Test(groups, a_printed_rotation_moves_to_the_nearest)
{
    ro_manifold *m;
    assert_ok(ro_rotations_create(&m, 3, NULL));
    double *z = point_on(m, 5), x[9], d;
    for (size_t i = 0; i < 9; i++)
        z[i] = round(1e4 * z[i]) / 1e4;
    cr_expect_eq(ro_dist(m, z, z, &d), RO_NOT_ON_MANIFOLD);
    assert_ok(ro_project_point(m, z, x));
    const double *stretch = plain_product(3, 3, 3, transposed(3, 3, x), z);
    expect_near(9, stretch, transposed(3, 3, stretch), 1e-15, "the polar factor");
    assert_ok(ro_dist(m, x, x, &d));
    ro_vec_scale(3, -1, z, z);
    assert_refused(ro_project_point(m, z, x), RO_NOT_ON_MANIFOLD, "a reflection");
    assert_refused(ro_project_point(m, doubles(9), x), RO_NOT_ON_MANIFOLD, "dependent");
    ro_manifold_destroy(m);
}
