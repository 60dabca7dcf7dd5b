#include "solvers/every_solver.h"

#include <stdio.h>

static double inverse_root(double x)
{
    return 1 / sqrt(x);
}

static double *sandwich(size_t n, const double *outer, const double *inner)
{
    return plain_product(n, n, n, plain_product(n, n, n, outer, inner), outer);
}

/* The norm of the mean logarithm at x, by LAPACK. */
static double residual(size_t n, size_t count, const double *points, const double *x)
{
    const double *whitener = lapack_function(n, x, inverse_root);
    double *sum = doubles(n * n);
    for (size_t i = 0; i < count; i++) {
        const double *l = lapack_function(n, sandwich(n, whitener, points + i * n * n), log);
        for (size_t e = 0; e < n * n; e++)
            sum[e] += l[e] / (double)count;
    }
    return relative_error(n * n, sum, doubles(n * n));
}

static double *spd_mean(size_t n, size_t count, const double *points, const double *weights,
                        const char *options, ro_result *result)
{
    ro_manifold *m;
    double *mean = doubles(n * n);
    assert_ok(ro_spd_create(&m, n, NULL));
    cr_assert_eq(ro_frechet_mean(m, count, points, weights, options, mean, result), RO_OK,
                 "n = %zu, %zu points, %s: %s", n, count, options ? options : "", ro_last_error());
    ro_manifold_destroy(m);
    cr_assert_eq(relative_error(n * n, mean, transposed(n, n, mean)), 0);
    return mean;
}

Test(mean, at_every_order_and_count)
{
    static const size_t orders[] = {1, 2, 3, 4, 5, 6, 7, 8, 11, 22, 41, 81, 100};
    for (size_t i = 0; i < LENGTH(orders); i++)
        for (size_t count = 1; count < (orders[i] < 20 ? 10 : 7); count += orders[i] < 20 ? 1 : 4) {
            const size_t n = orders[i];
            const double *points = spd_cloud(n, count, 0.7);
            ro_result r;
            const double *mean = spd_mean(n, count, points, NULL, NULL, &r);
            cr_assert_leq(residual(n, count, points, mean), 2e-12, "n = %zu, %zu points", n, count);
            cr_assert_leq(r.iterations, 7, "n = %zu, %zu points", n, count);
        }
}

Test(mean, newton_steps_do_not_mind_spread)
{
    const double *points = spd_cloud(8, 101, 2.5);
    ro_result r;
    cr_assert_leq(residual(8, 101, points, spd_mean(8, 101, points, NULL, "tol=1e-8", &r)), 1e-8);
    cr_assert_leq(r.iterations, 4);
}

Test(mean, under_every_solver_from_either_start)
{
    const double *points = spd_cloud(4, 150, 0.7);
    FOR_EVERY_SOLVER (name)
        for (int random = 0; random < 2; random++) {
            char options[64];
            snprintf(options, sizeof options, "solver=%s%s", name, random ? " start=random" : "");
            const double left =
                residual(4, 150, points, spd_mean(4, 150, points, NULL, options, NULL));
            cr_assert_leq(left,
                          is_loose(name)    ? 2e-3
                          : is_search(name) ? 1e-6
                                            : 1e-12,
                          "%s: %g", options, left);
        }
}

static double fourth_root(double x)
{
    return pow(x, 0.25);
}

Test(mean, weights_give_a_point_on_the_geodesic)
{
    const double *points = spd_cloud(5, 3, 1), weights[] = {3e300, 1e300, 0};
    const double *whitened = sandwich(5, lapack_function(5, points, inverse_root), points + 25);
    const double *want =
        sandwich(5, lapack_function(5, points, sqrt), lapack_function(5, whitened, fourth_root));
    cr_assert_leq(relative_error(25, spd_mean(5, 3, points, weights, NULL, NULL), want), 1e-12);
}

Test(mean, has_the_same_bits_on_any_number_of_threads)
{
    const double *points = spd_cloud(5, 3001, 0.7);
    const double *alone = spd_mean(5, 3001, points, NULL, "threads=1", NULL);
    cr_assert_eq(relative_error(25, spd_mean(5, 3001, points, NULL, "threads=3", NULL), alone), 0);
}

Test(mean, of_equal_and_of_nearly_equal_points)
{
    double *points = spd_cloud(6, 9, 1e-12);
    cr_assert_leq(relative_error(36, spd_mean(6, 9, points, NULL, NULL, NULL), points), 1e-10);
    points = spd_cloud(6, 9, 0);
    cr_assert_leq(relative_error(36, spd_mean(6, 9, points, NULL, NULL, NULL), points), 1e-13);
}

Test(mean, on_the_sphere_and_in_a_vector_space)
{
    const double pole[] = {0, 0, 1},
                 ring[] = {0.6, 0, 0.8, -0.6, 0, 0.8, 0, 0.6, 0.8, 0, -0.6, 0.8};
    const double numbers[] = {1e13, 5e13, -3e13}, weights[] = {1, 2, 1};
    double mean[3];
    ro_manifold *sphere, *line;
    assert_ok(ro_sphere_create(&sphere, 3, NULL));
    assert_ok(ro_euclidean_create(&line, 1, NULL));
    assert_ok(ro_frechet_mean(sphere, 4, ring, NULL, NULL, mean, NULL));
    cr_assert_leq(relative_error(3, mean, pole), 1e-14);
    assert_ok(ro_frechet_mean(line, 3, numbers, weights, "start=random", mean, NULL));
    cr_assert_leq(relative_error(1, mean, &(double){2e13}), 1e-14);
    ro_manifold_destroy(sphere);
    ro_manifold_destroy(line);
}

/* H A H, with H = I - 1 1^T / n. */
static void average_reference(size_t n, double *a)
{
    double *h = doubles(n * n);
    for (size_t e = 0; e < n * n; e++)
        h[e] = (e % (n + 1) == 0) - 1 / (double)n;
    memcpy(a, sandwich(n, h, a), n * n * sizeof *a);
}

Test(mean, a_singular_covariance_is_named_with_the_remedy)
{
    enum { N = 22, COUNT = 40, SIZE = N * N };
    ro_manifold *m;
    double mean[SIZE], *points = spd_cloud(N, COUNT, 0.5);
    assert_ok(ro_spd_create(&m, N, NULL));
    for (size_t i = COUNT; i-- > 0;) { /* about half of them pass a Cholesky factorization */
        char name[32];
        snprintf(name, sizeof name, "sample %zu:", i);
        average_reference(N, points + i * SIZE);
        assert_refused(ro_frechet_mean(m, COUNT, points, NULL, NULL, mean, NULL),
                       RO_NOT_ON_MANIFOLD, name);
        cr_assert(strstr(ro_last_error(), "shrinkage"));
    }
    assert_ok(ro_spd_shrink(N, COUNT, points, 0.01));
    assert_ok(ro_frechet_mean(m, COUNT, points, NULL, NULL, mean, NULL));
    ro_manifold_destroy(m);
}

Test(mean, bad_input_is_named)
{
    ro_manifold *m;
    double mean[9] = {0}, *points = spd_cloud(3, 7, 0.5), weights[7] = {0};
    assert_ok(ro_spd_create(&m, 3, NULL));
    assert_refused(ro_frechet_mean(m, 0, points, NULL, NULL, mean, NULL), RO_BAD_ARGUMENT, "count");
    assert_refused(ro_frechet_mean(m, 7, points, weights, NULL, mean, NULL), RO_BAD_ARGUMENT,
                   "every");
    weights[2] = -1;
    assert_refused(ro_frechet_mean(m, 7, points, weights, NULL, mean, NULL), RO_BAD_ARGUMENT,
                   "weight 2");
    assert_refused(ro_frechet_mean(m, 7, points, NULL, "strat=random", mean, NULL), RO_BAD_OPTION,
                   "\"start\"");
    points[6 * 9 + 1] += 0.01;
    assert_refused(ro_frechet_mean(m, 7, points, NULL, NULL, mean, NULL), RO_NOT_ON_MANIFOLD,
                   "sample 6: the matrix is not symmetric");
    points[5 * 9 + 2] = NAN;
    assert_refused(ro_frechet_mean(m, 7, points, NULL, NULL, mean, NULL), RO_BAD_ARGUMENT,
                   "sample 5: entry 2 is NaN");
    cr_assert_eq(mean[0], 0);
    ro_manifold_destroy(m);
}

/* The logarithms of these diagonal matrices are skewed, so the midpoint alone is off by 0.02. */
Test(mean, the_start_of_large_matrices_is_right_to_fifth_order)
{
    enum { ORDER = 32, ENTRIES = ORDER * ORDER };
    static const double logs[] = {0.8, -0.4, -0.4};
    double *points = doubles(3UL * ENTRIES), x[ENTRIES];
    for (size_t k = 0; k < 3; k++)
        for (size_t i = 0; i < ORDER; i++)
            points[k * ENTRIES + i * (ORDER + 1)] = 5 * exp(logs[(k + i) % 3]);
    ro_manifold *m;
    ro_problem *p;
    assert_ok(ro_spd_create(&m, ORDER, NULL));
    assert_ok(ro_mean_problem_create(&p, m, 3, points, NULL, NULL));
    assert_ok(ro_problem_start(p, 0, x));
    cr_assert_float_eq(log(x[0] / 5), 0, 2e-3);
    ro_problem_destroy(p);
    ro_manifold_destroy(m);
}

Test(mean, the_hessian_is_exact_again_after_a_solve)
{
    ro_manifold *m;
    ro_problem *p;
    double x[25];
    ro_check_report report;
    assert_ok(ro_spd_create(&m, 5, NULL));
    assert_ok(ro_mean_problem_create(&p, m, 21, spd_cloud(5, 21, 1), NULL, NULL));
    assert_ok(ro_problem_start(p, 0, x));
    assert_ok(ro_solve(p, NULL, NULL, x, NULL));
    assert_ok(ro_check_hessian(p, x, NULL, &report));
    cr_assert_leq(report.defect, 1e-13);
    ro_problem_destroy(p);
    ro_manifold_destroy(m);
}
