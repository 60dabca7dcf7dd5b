/* The means and the coordinates of positive definite matrices, against closed forms. */
#include "support/catalogue.h"

#include "linalg/decompose.h"
#include "linalg/vector.h"

enum { N = 4, SIZE = N * N, DIMENSION = N * (N + 1) / 2, COUNT = 21 };

static double *sandwich(const double *outside, const double *inside)
{
    return plain_product(N, N, N, outside, plain_product(N, N, N, inside, outside));
}

static double *mean_under(const char *metric, const double *points, const double *weights)
{
    ro_manifold *m;
    double *mean = doubles(SIZE);
    assert_ok(ro_spd_create(&m, N, metric));
    assert_ok(ro_frechet_mean(m, COUNT, points, weights, NULL, mean, NULL));
    cr_expect_arr_eq(mean, transposed(N, N, mean), SIZE * sizeof *mean);
    ro_manifold_destroy(m);
    return mean;
}

static const double scales[] = {1, 1e-13, 1e13};

static double *scaled_points(double scale)
{
    double *points = spd_cloud(N, COUNT, 1);
    ro_vec_scale((size_t)COUNT * SIZE, scale, points, points);
    return points;
}

Test(metrics, the_log_euclidean_mean_averages_logarithms)
{
    for (size_t s = 0; s < LENGTH(scales); s++) {
        double *points = scaled_points(scales[s]), *sum = doubles(SIZE), weights[COUNT];
        for (size_t i = 0; i < COUNT; i++) {
            weights[i] = (double)i;
            ro_vec_add(SIZE, 1, sum, weights[i] / 210, lapack_function(N, points + i * SIZE, log),
                       sum);
        }
        expect_near(SIZE, mean_under("metric=log-euclidean", points, weights),
                    lapack_function(N, sum, exp), 1e-12, "the mean");
    }
}

Test(metrics, the_log_cholesky_mean_averages_factors)
{
    for (size_t s = 0; s < LENGTH(scales); s++) {
        double *points = scaled_points(scales[s]), *mean = doubles(SIZE);
        for (size_t i = 0; i < COUNT; i++) {
            double *factor = copy_of(SIZE, points + i * SIZE);
            cr_assert(ro_mat_cholesky(ro_mat_real(factor, N, N)));
            for (size_t e = 0; e < SIZE; e++)
                mean[e] += (e % (N + 1) ? factor[e] : log(factor[e])) / COUNT;
        }
        for (size_t e = 0; e < SIZE; e += N + 1)
            mean[e] = exp(mean[e]);
        expect_near(SIZE, mean_under("metric=log-cholesky", points, NULL),
                    plain_product(N, N, N, mean, transposed(N, N, mean)), 1e-12, "the mean");
    }
}

/* X = the mean of (X^1/2 A X^1/2)^1/2 */
Test(metrics, the_bures_wasserstein_mean_is_the_fixed_point)
{
    for (size_t s = 0; s < LENGTH(scales); s++) {
        const double *points = scaled_points(scales[s]);
        const double *mean = mean_under("metric=bures-wasserstein", points, NULL);
        double *root = lapack_function(N, mean, sqrt), *sum = doubles(SIZE);
        for (size_t i = 0; i < COUNT; i++)
            ro_vec_add(SIZE, 1, sum, 1.0 / COUNT,
                       lapack_function(N, sandwich(root, points + i * SIZE), sqrt), sum);
        expect_near(SIZE, mean, sum, 1e-11, "the mean");
    }
}

static double inverse_root(double x)
{
    return 1 / sqrt(x);
}

Test(metrics, affine_coordinates_are_the_triangle_of_the_whitened_logarithm)
{
    ro_manifold *m;
    assert_ok(ro_spd_create(&m, N, NULL));
    double *points = scaled_points(1), *reference = point_on(m, 1), got[COUNT][DIMENSION];
    assert_ok(ro_spd_to_coordinates(m, reference, COUNT, points, *got));
    for (size_t k = 0; k < COUNT; k++) {
        const double *whitener = lapack_function(N, reference, inverse_root);
        const double *logarithm = lapack_function(N, sandwich(whitener, points + k * SIZE), log);
        double want[DIMENSION], *next = want;
        for (size_t i = 0; i < N; i++)
            for (size_t j = i; j < N; j++)
                *next++ = logarithm[i * N + j] * (i == j ? 1 : M_SQRT2);
        expect_near(DIMENSION, got[k], want, 1e-12, "the coordinates");
    }
    points[(size_t)13 * SIZE] = -1;
    assert_refused(ro_spd_to_coordinates(m, reference, COUNT, points, *got), RO_NOT_ON_MANIFOLD,
                   "sample 13: the matrix is not positive definite");
    ro_manifold_destroy(m);
}

static void has_coordinates(const ro_manifold *m, const char *label)
{
    const size_t size = ro_point_size(m), dimension = ro_manifold_dimension(m);
    double *reference = point_on(m, COUNT), *points = doubles(COUNT * size), d;
    double *coordinates = doubles(COUNT * dimension), *back = doubles(COUNT * size);
    if (!strstr(label, "spd") && !strstr(label, "hpd")) {
        assert_refused(ro_spd_to_coordinates(m, reference, 1, reference, coordinates),
                       RO_UNSUPPORTED, "positive definite");
        return;
    }
    for (size_t i = 0; i < COUNT; i++)
        assert_ok(ro_random_point(m, i, points + i * size));
    assert_ok(ro_spd_to_coordinates(m, reference, COUNT, points, coordinates));
    assert_ok(ro_spd_from_coordinates(m, reference, COUNT, coordinates, back));
    expect_near(COUNT * size, back, points, 1e-13, label);
    for (size_t i = 0; i < COUNT; i++) {
        assert_ok(ro_dist(m, reference, points + i * size, &d));
        expect_near(1, &(double){ro_vec_norm(dimension, coordinates + i * dimension)}, &d, 1e-13,
                    label);
    }
}

Test(metrics, coordinates_measure_the_distance_and_can_be_undone)
{
    for_each_manifold(N, 2, has_coordinates);
}

/* The midpoint G of A and B has G A^-1 G = B. */
/* Commuting matrices have the mean (sum w A^1/2)^2, at conditions that the fast start cannot reach.
 */
Test(metrics, the_bures_wasserstein_mean_of_graded_diagonals)
{
    static const double units[] = {1e-100, 1, 1e100};
    for (size_t u = 0; u < LENGTH(units); u++) {
        double *points = doubles((size_t)COUNT * SIZE), *want = doubles(SIZE), weights[COUNT];
        for (size_t i = 0; i < COUNT; i++) {
            weights[i] = (double)i;
            for (size_t j = 0; j < N; j++) {
                const double root = pow(1e-2, (double)j) * (double)(1 + (i + j) % 5);
                points[i * SIZE + j * (N + 1)] = units[u] * root * root;
                want[j * (N + 1)] += weights[i] / 210 * root;
            }
        }
        const double *mean = mean_under("metric=bures-wasserstein", points, weights);
        for (size_t e = 0; e < SIZE; e += N + 1)
            cr_expect_float_eq(mean[e] / units[u] / (want[e] * want[e]), 1, 1e-9);
    }
}

Test(metrics, interpolation_gives_the_geometric_mean)
{
    ro_manifold *m;
    assert_ok(ro_spd_create(&m, N, NULL));
    double *a = scaled_points(1), *b = scaled_points(5), *middle = doubles((size_t)COUNT * SIZE);
    assert_ok(ro_interpolate(m, COUNT, a, b, 0.5, middle));
    for (size_t at = 0; at < (size_t)COUNT * SIZE; at += SIZE) {
        const double *whitener = lapack_function(N, a + at, inverse_root);
        expect_near(SIZE, sandwich(middle + at, plain_product(N, N, N, whitener, whitener)), b + at,
                    1e-11, "the midpoint");
    }
    assert_refused(ro_interpolate(m, COUNT, a, b, 1e6, middle), RO_UNDEFINED, "sample 0");
    ro_manifold_destroy(m);
}

Test(metrics, short_steps_keep_their_second_order)
{
    ro_manifold *m;
    assert_ok(ro_spd_create(&m, 2, NULL));
    for (int digits = 3; digits < 12; digits++) {
        const double t = pow(10, -digits), x[] = {1, 0, 0, 1}, u[] = {0, t, t, 0};
        double y[4];
        assert_ok(ro_exp(m, x, u, y));
        cr_assert_leq(relative_error(4, y, (double[]){cosh(t), sinh(t), sinh(t), cosh(t)}), 1e-15);
    }
    ro_manifold_destroy(m);
}
