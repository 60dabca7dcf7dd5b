#include "support/catalogue.h"

Test(positive, the_simplex_has_the_bhattacharyya_distance_and_an_edge)
{
    ro_manifold *m;
    assert_ok(ro_simplex_create(&m, 3, NULL));
    const double x[] = {0.2, 0.3, 0.5}, y[] = {0.7, 0.2, 0.1};
    double d, end[3];
    assert_ok(ro_dist(m, x, y, &d));
    cr_expect_float_eq(d, 2 * acos(sqrt(0.14) + sqrt(0.06) + sqrt(0.05)), 1e-14);
    assert_refused(ro_exp(m, x, (double[]){-0.6, 0.3, 0.3}, end), RO_UNDEFINED, "leaves");
    ro_manifold_destroy(m);
}

Test(positive, near_points_keep_their_digits)
{
    ro_manifold *m;
    assert_ok(ro_positive_create(&m, 1, NULL));
    const double x = 3e100, y = x * (1 + 1e-12), want = log1p((y - x) / x);
    double d;
    assert_ok(ro_dist(m, &x, &y, &d));
    expect_near(1, &d, &want, 1e-14, "near");
    assert_ok(ro_dist(m, &(double){1e-200}, &(double){1e200}, &d));
    expect_near(1, &d, &(double){400 * M_LN10}, 1e-14, "far");
    ro_manifold_destroy(m);
}

/* Gradient steps on an assignment problem, where Sinkhorn's sweeps alone would stall. */
Test(positive, doubly_stochastic_matrices_stay_balanced_near_a_permutation)
{
    enum { N = 6, SIZE = N * N };
    ro_manifold *m;
    assert_ok(ro_doubly_stochastic_create(&m, N, NULL));
    double *x = point_on(m, 1), *gain = gaussians(SIZE), u[SIZE];
    for (size_t i = 0; i < N; i++)
        gain[i * N + (i + 1) % N] += 3;
    for (int step = 0; step < 40; step++) {
        assert_ok(ro_convert_gradient(m, x, gain, u));
        assert_ok(ro_retract(m, x, u, x));
        for (size_t j = 0; j < N; j++) {
            double sum = 0;
            for (size_t i = 0; i < N; i++)
                sum += x[i * N + j];
            cr_assert_float_eq(sum, 1, 1e-14);
        }
    }
    for (size_t i = 0; i < SIZE; i++)
        cr_expect_lt(fmin(x[i], fabs(1 - x[i])), 1e-6);
    ro_manifold_destroy(m);
}

/* Under the uniform law each n x_i is nearly exponential, so its square has the mean 2. */
Test(positive, random_points_of_the_simplex_are_uniform)
{
    enum { N = 4000 };
    ro_manifold *m;
    assert_ok(ro_simplex_create(&m, N, NULL));
    const double *x = point_on(m, 1);
    double mean = 0;
    for (size_t i = 0; i < N; i++)
        mean += N * x[i] * x[i];
    cr_expect_float_eq(mean, 2, 0.2);
    ro_manifold_destroy(m);
}
