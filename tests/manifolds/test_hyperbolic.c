/* Hyperbolic space near and far, against closed forms. */
#include "support/catalogue.h"

Test(hyperbolic, poincare_distances_are_as_accurate_as_the_coordinates)
{
    ro_manifold *m;
    assert_ok(ro_poincare_create(&m, 2, NULL));
    const double distances[] = {2e-10, 1, 20, 30}, origin[2] = {0};
    for (size_t i = 0; i < LENGTH(distances); i++) {
        const double r = tanh(distances[i] / 2), want = 2 * atanh(r);
        double d, u[2];
        assert_ok(ro_dist(m, origin, (double[]){0, r}, &d));
        expect_near(1, &d, &want, 1e-14, "from the origin");
        assert_ok(ro_dist(m, (double[]){-r, 0}, (double[]){r, 0}, &d));
        expect_near(1, &d, &(double){2 * want}, 1e-14, "across the origin");
        assert_ok(ro_log(m, origin, (double[]){r, 0}, u));
        expect_near(2, u, (double[]){want / 2, 0}, 1e-14, "log");
    }

    /* (3, 4) k / 2^50 is exact, and so is its length. */
    const double k = floor(0x1p50 / 5) - 20, want = 2 * atanh(5 * k / 0x1p50);
    double d;
    assert_ok(ro_dist(m, origin, (double[]){3 * k / 0x1p50, 4 * k / 0x1p50}, &d));
    expect_near(1, &d, &want, 1e-14, "off the axes");
    ro_manifold_destroy(m);
}

Test(hyperbolic, the_hyperboloid_keeps_its_digits_far_out)
{
    ro_manifold *m;
    assert_ok(ro_hyperboloid_create(&m, 2, NULL));
    const double radii[] = {0, 5, 20, 30};
    for (size_t i = 0; i < LENGTH(radii); i++) {
        const double r = radii[i], x[] = {cosh(r), sinh(r), 0}, y[] = {cosh(r + 1), sinh(r + 1), 0};
        const double outward[] = {sinh(r), cosh(r), 0};
        double d, got[3];
        assert_ok(ro_dist(m, x, y, &d));
        expect_near(1, &d, &(double){1}, 1e-13, "dist");
        assert_ok(ro_norm(m, x, outward, &d));
        expect_near(1, &d, &(double){1}, 1e-13, "norm");
        assert_ok(ro_log(m, x, y, got));
        expect_near(3, got, outward, 1e-13, "log");
        assert_ok(ro_exp(m, x, outward, got));
        expect_near(3, got, y, 1e-13, "exp");
    }
    ro_manifold_destroy(m);
}

Test(hyperbolic, the_distance_is_that_of_minkowski_space)
{
    ro_manifold *m;
    assert_ok(ro_hyperboloid_create(&m, 3, NULL));
    double *x = point_on(m, 1), y[4], d;
    assert_ok(ro_exp(m, x, tangent_at(m, 2, x, 7), y));
    assert_ok(ro_dist(m, x, y, &d));
    const double want = acosh(x[0] * y[0] - x[1] * y[1] - x[2] * y[2] - x[3] * y[3]);
    expect_near(2, (double[]){d, want}, (double[]){7, 7}, 1e-13, "dist");
    ro_manifold_destroy(m);
}

/* Curvature -c is the unit space with all its coordinates and lengths over sqrt c. */
Test(hyperbolic, curvature_sets_the_scale)
{
    ro_manifold *ball, *hyperboloid;
    assert_ok(ro_poincare_create(&ball, 2, "curvature=-4"));
    assert_ok(ro_hyperboloid_create(&hyperboloid, 1, "curvature=-4"));
    double d, y[2];
    assert_ok(ro_dist(ball, (double[]){0, 0}, (double[]){0.3, 0}, &d));
    cr_expect_float_eq(d, atanh(0.6), 1e-15);
    assert_ok(ro_exp(ball, (double[]){0, 0}, (double[]){0, 2}, y));
    expect_near(2, y, (double[]){0, tanh(4) / 2}, 1e-15, "ball");
    assert_ok(ro_exp(hyperboloid, (double[]){0.5, 0}, (double[]){0, 3}, y));
    expect_near(2, y, (double[]){cosh(6) / 2, sinh(6) / 2}, 1e-15, "hyperboloid");
    assert_refused(ro_dist(ball, y, y, &d), RO_NOT_ON_MANIFOLD, "not under 0.5");
    ro_manifold_destroy(ball);
    ro_manifold_destroy(hyperboloid);
    assert_refused(ro_poincare_create(&ball, 2, "curvature=1"), RO_BAD_OPTION, "curvature");
}

/* The point at the distance r and the angle a from the one that is c out, off every axis. */
static void on_circle(double c, double r, double a, double *x)
{
    const long double along = sinhl(c) * coshl(r) + coshl(c) * sinhl(r) * cosl(a);
    const long double across = sinhl(r) * sinl(a);
    x[0] = (double)sqrtl(1 + along * along + across * across);
    x[1] = (double)(0.6L * along - 0.8L * across);
    x[2] = (double)(0.8L * along + 0.6L * across);
}

Test(hyperbolic, maps_are_as_accurate_as_the_coordinates_in_any_direction)
{
    enum { COUNT = 9 };
    ro_manifold *m, *power;
    assert_ok(ro_hyperboloid_create(&m, 2, NULL));
    assert_ok(ro_power_create(&power, m, COUNT, NULL));
    static const double radii[] = {1e-6, 0.5, 1.9, 2.1, 5};
    for (int c = 0; c <= 24; c += 3)
        for (size_t k = 0; k < LENGTH(radii); k++) {
            double x[COUNT][3], y[COUNT][3], u[COUNT][3], kept[COUNT][3], end[COUNT][3], d, length;
            const double r = radii[k], resolved = 2e-15 * exp(c + r);
            for (size_t i = 0; i < COUNT; i++) {
                on_circle(c, 0, 0, x[i]);
                on_circle(c, r, 0.4 * (double)i, y[i]);
            }
            assert_ok(ro_log(power, *x, *y, *u));
            assert_ok(ro_project(power, *x, *u, *kept));
            assert_ok(ro_exp(power, *x, *kept, *end));
            for (size_t i = 0; i < COUNT; i++) {
                assert_ok(ro_dist(m, x[i], y[i], &d));
                assert_ok(ro_norm(m, x[i], u[i], &length));
                cr_assert_leq(fabs(d - r) + fabs(length - r), resolved, "%d, %g", c, r);
                assert_ok(ro_dist(m, end[i], y[i], &d));
                cr_assert_leq(d, resolved * (1 + r), "exp of log at %d, %g: %g", c, r, d);
            }
        }
    ro_manifold_destroy(power);
    ro_manifold_destroy(m);
}

/* By symmetry, points that are evenly spaced on a circle have its centre as mean and median. */
Test(hyperbolic, means_and_medians_are_right_far_out)
{
    static const double circles[][2] = {{14, 1},  {0, 20}, {18, 1}, {0, 30},
                                        {10, 15}, {24, 1}, {28, 2}};
    ro_manifold *m;
    assert_ok(ro_hyperboloid_create(&m, 2, NULL));
    for (size_t k = 0; k < 2 * LENGTH(circles); k++) {
        const double c = circles[k / 2][0], r = circles[k / 2][1];
        double points[5][3], centre[3], x[3], d;
        on_circle(c, 0, 0, centre);
        for (size_t i = 0; i < 5; i++)
            on_circle(c, r, 0.3 + 0.4 * M_PI * (double)i, points[i]);
        cr_expect_eq(
            (k % 2 ? ro_geometric_median : ro_frechet_mean)(m, 5, *points, NULL, NULL, x, NULL),
            RO_OK, "%g, %g: %s", c, r, ro_last_error());
        assert_ok(ro_dist(m, x, centre, &d));
        cr_expect_leq(d, 1e-7 + 1e-14 * exp(c), "%s at %g, radius %g: %g",
                      k % 2 ? "median" : "mean", c, r, d);
    }
    ro_manifold_destroy(m);
}
