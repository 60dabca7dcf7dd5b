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
