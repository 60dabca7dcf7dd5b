/* Impossible sizes, and points that are off the manifold by much or by rounding. */
#include "support/catalogue.h"

Test(input, impossible_sizes_and_options_are_refused)
{
    for (const catalogue_entry *e = catalogue; e < catalogue + catalogue_size; e++) {
        ro_manifold *m = (ro_manifold *)e;
        if (e->sizeless)
            continue;
        assert_refused(catalogue_create(&m, e, 0, 0, e->options), RO_BAD_ARGUMENT, "empty");
        cr_assert_null(m);
        assert_refused(catalogue_create(&m, e, SIZE_MAX / 2, 3, e->options), RO_BAD_ARGUMENT,
                       "limit");
        assert_refused(catalogue_create(&m, e, 4, 2, "metrik=x"), RO_BAD_OPTION, "metrik");
        assert_refused(catalogue_create(NULL, e, 4, 2, NULL), RO_BAD_ARGUMENT, "m is NULL");
        if (e->of_shape && e->of_shape != ro_oblique_create)
            assert_refused(e->of_shape(&m, 3, 7, NULL), RO_BAD_ARGUMENT, "7");
    }
}

static void refuses(ro_manifold *m, const double *x, const char *words)
{
    double *u = doubles(ro_tangent_size(m));
    assert_refused(ro_random_tangent(m, 1, x, u), RO_NOT_ON_MANIFOLD, words);
    ro_manifold_destroy(m);
}

#define REFUSES(create, words, ...)                                                                \
    do {                                                                                           \
        assert_ok(create);                                                                         \
        refuses(m, (const double[]){__VA_ARGS__}, words);                                          \
    } while (0)

Test(input, points_off_the_manifold_get_the_cause)
{
    ro_manifold *m;
    REFUSES(ro_sphere_create(&m, 2, NULL), "x: the length is 5,", 3, 4);
    REFUSES(ro_oblique_create(&m, 2, 2, NULL), "row 1: the length is 2", 1, 0, 0, 2);
    REFUSES(ro_symmetric_create(&m, 2, NULL), "not symmetric", 1e-20, 2e-20, 3e-20, 4e-20);
    REFUSES(ro_skew_create(&m, 2, NULL), "not skew", 1, 2, -2, 0);
    REFUSES(ro_stiefel_create(&m, 2, 2, NULL), "column 1 has length 2", 1, 0, 0, 2);
    REFUSES(ro_grassmann_create(&m, 2, 2, NULL), "columns 0 and 1", 1, 0.6, 0, 0.8);
    REFUSES(ro_unitary_create(&m, 2, NULL), "columns 0 and 1", 1, 0, 0, 0.6, 0, 0, 0.8, 0);
    REFUSES(ro_rotations_create(&m, 2, NULL), "reflection", 0, 1, 1, 0);
    REFUSES(ro_rotations_create(&m, 3, NULL), "reflection", 0, 1, 0, 1, 0, 0, 0, 0, 1);
    REFUSES(ro_rigid_motions_create(&m, 1, NULL), "factor 0: the determinant", -1, 5);
    REFUSES(ro_fixed_rank_create(&m, 1, 2, 1, NULL), "factor V: not orthonormal", 1, 1, 1);
    REFUSES(ro_fixed_rank_create(&m, 1, 2, 1, NULL), "L is zero", 0, 1, 0);
    REFUSES(ro_psd_create(&m, 2, 1, NULL), "zero", 0, 0);
    REFUSES(ro_elliptope_create(&m, 2, 1, NULL), "row 1", 1, 0.5);
    REFUSES(ro_poincare_create(&m, 2, NULL), "not under 1", 1, 0);
    REFUSES(ro_hyperboloid_create(&m, 1, NULL), "entry 0 is -1", -1, 0);
    REFUSES(ro_positive_create(&m, 3, NULL), "entry 1 is 0, not positive", 1, 0, 2);
    REFUSES(ro_simplex_create(&m, 2, NULL), "sum to 1.1", 0.5, 0.6);
    REFUSES(ro_doubly_stochastic_create(&m, 2, NULL), "column 0", 0.3, 0.7, 0.3, 0.7);
    REFUSES(ro_spd_create(&m, 1, "metric=log-euclidean"), "not positive definite", -1e-12);
}

Test(input, weights_of_generalized_frames_are_checked)
{
    ro_manifold *m;
    assert_refused(ro_generalized_stiefel_create(&m, 2, 1, (double[]){1, 2, 2, 1}, NULL),
                   RO_BAD_ARGUMENT, "b: not positive definite");
    cr_assert_null(m);
    assert_refused(ro_generalized_grassmann_create(&m, 2, 1, (double[]){2, 1, 0, 2}, NULL),
                   RO_NOT_ON_MANIFOLD, "b: not symmetric");
    assert_refused(ro_generalized_stiefel_create(&m, 2, 1, NULL, NULL), RO_BAD_ARGUMENT,
                   "b is NULL");
}

/* Every retraction ends by restoring the constraints, so a point that a zero step moves is off
 * the manifold by that much. */
static void expect_on_manifold(const ro_manifold *m, const double *x, const char *label)
{
    double *y = doubles(ro_point_size(m));
    assert_ok(ro_retract(m, x, doubles(ro_tangent_size(m)), y));
    expect_near(ro_point_size(m), x, y, 2e-14, label);
}

static void mends_single_precision(const ro_manifold *m, const char *label)
{
    double *x = point_on(m, 1), *y = doubles(ro_point_size(m));
    for (size_t i = 0; i < ro_point_size(m); i++)
        x[i] = (float)x[i];
    const double *u = tangent_at(m, 2, x, 0.01);
    assert_ok(ro_retract(m, x, u, y));
    expect_on_manifold(m, y, label);
    if (ro_manifold_capabilities(m) & RO_HAS_EXP) {
        assert_ok(ro_exp(m, x, u, y));
        expect_on_manifold(m, y, label);
    }
}

Test(input, single_precision_is_accepted_and_mended_by_a_step)
{
    for_each_manifold(12, 5, mends_single_precision);
}

/* Steps of -0.1 grad on sum (i + 1) (x_i - c_i)^2 / 2n, which has a large normal gradient. */
static void does_not_drift(const ro_manifold *m, const char *label)
{
    const size_t n = ro_point_size(m);
    double *x = point_on(m, 1), *centre = point_on(m, 2), *u = doubles(n);
    for (int step = 0; step < 500; step++) {
        for (size_t i = 0; i < n; i++)
            u[i] = -0.1 * (double)(i + 1) / (double)n * (x[i] - centre[i] / 2);
        assert_ok(ro_convert_gradient(m, x, u, u));
        const ro_status status =
            (ro_manifold_capabilities(m) & RO_HAS_EXP ? ro_exp : ro_retract)(m, x, u, x);
        cr_assert_eq(status, RO_OK, "%s: %s", label, ro_last_error());
    }
    expect_on_manifold(m, x, label);
}

Test(input, iterates_do_not_drift)
{
    for_each_manifold(6, 3, does_not_drift);
}

static void ends_or_refuses(const ro_manifold *m, const char *label)
{
    const double *x = point_on(m, 1), lengths[] = {1e-300, 30, 1e8, 1e200};
    double *y = doubles(ro_point_size(m)), norm;
    for (size_t i = 0; i < 2 * LENGTH(lengths); i++) {
        const double *u = tangent_at(m, 2, x, lengths[i / 2]);
        const ro_status status = (i % 2 ? ro_exp : ro_retract)(m, x, u, y);
        if (status == RO_OK)
            cr_expect_eq(ro_norm(m, y, doubles(ro_tangent_size(m)), &norm), RO_OK, "%s, %g: %s",
                         label, lengths[i / 2], ro_last_error());
        else
            cr_expect(status == RO_UNSUPPORTED || (status == RO_UNDEFINED && lengths[i / 2] > 1),
                      "%s, %g: %s", label, lengths[i / 2], ro_last_error());
    }
}

Test(input, a_step_of_any_length_ends_on_the_manifold_or_is_refused)
{
    for_each_manifold(6, 3, ends_or_refuses);
}

/* Single precision leaves rows a little off unit length, which an arc cosine would magnify. */
Test(input, lengths_within_the_slack_do_not_move_a_distance)
{
    enum { ROWS = 64 };
    ro_manifold *m;
    assert_ok(ro_circle_create(&m, ROWS, NULL));
    static const double angles[] = {1e-9, 0.5, 2, 3.12, 3.1415};
    for (size_t k = 0; k < LENGTH(angles); k++) {
        double x[ROWS][2], y[ROWS][2], d;
        for (size_t i = 0; i < ROWS; i++) {
            x[i][0] = 1 + 4e-6;
            x[i][1] = 0;
            y[i][0] = (1 + 4e-6) * cos(angles[k]);
            y[i][1] = (1 + 4e-6) * sin(angles[k]);
        }
        assert_ok(ro_dist(m, *x, *y, &d));
        cr_expect_float_eq(d / 8, angles[k], 1e-5 * fmin(angles[k], M_PI - angles[k]));
    }
    ro_manifold_destroy(m);
}

Test(input, a_matrix_near_the_least_double_is_definite)
{
    ro_manifold *m;
    double d;
    assert_ok(ro_spd_create(&m, 2, NULL));
    const double x[] = {1e-306, 0.9999e-306, 0.9999e-306, 1e-306};
    const double y[] = {4 * x[0], 4 * x[1], 4 * x[2], 4 * x[3]};
    assert_ok(ro_dist(m, x, y, &d));
    cr_expect_float_eq(d, sqrt(2) * log(4), 1e-9);
    ro_manifold_destroy(m);
}
