#include "support/checks.h"

static void check_table(const ro_manifold *m, size_t count_a, const double *a, size_t count_b,
                        const double *b)
{
    const size_t size = ro_point_size(m), columns = b ? count_b : count_a;
    double *d = gaussians(count_a * columns), want;
    assert_ok(ro_pairwise_dist(m, count_a, a, count_b, b, d));
    for (size_t i = 0; i < count_a; i++)
        for (size_t j = 0; j < columns; j++) {
            assert_ok(ro_dist(m, a + i * size, (b ? b : a) + j * size, &want));
            cr_assert_leq(fabs(d[i * columns + j] - want), b || i != j ? 1e-10 * want : 1e-14,
                          "%s of size %zu, (%zu, %zu)", ro_manifold_name(m), size, i, j);
        }
}

Test(pairwise, spd_matrices_near_and_far)
{
    static const double spreads[] = {1e-10, 0.7, 4};
    for (size_t n = 1; n < 100; n = 2 * n + 1)
        for (size_t i = 0; i < LENGTH(spreads) - (n > 20); i++) {
            ro_manifold *m;
            assert_ok(ro_spd_create(&m, n, NULL));
            const double *points = spd_cloud(n, 11, spreads[i]);
            check_table(m, 11, points, 99, NULL);
            check_table(m, 2, points, 9, points + 2 * n * n);
            check_table(m, 5, points, 1, points + 5 * n * n);
            ro_manifold_destroy(m);
        }
}

/* Two tight clusters far apart, where the squares about the centre cancel. */
Test(pairwise, flat_metrics_keep_the_digits_of_near_pairs)
{
    enum { N = 5, SIZE = N * N, COUNT = 14 };
    double *points = spd_cloud(N, COUNT, 1e-4);
    for (size_t e = 0; e < (size_t)COUNT / 2 * SIZE; e++)
        points[e] *= 1e3;
    for (size_t k = 0; k < 2; k++) {
        ro_manifold *m;
        assert_ok(ro_spd_create(&m, N, k ? "metric=log-cholesky" : "metric=log-euclidean"));
        check_table(m, COUNT, points, 0, NULL);
        check_table(m, 5, points, 9, points + (size_t)5 * SIZE);
        double *outlier = copy_of((size_t)4 * SIZE, points);
        for (size_t e = 0; e < SIZE; e++)
            outlier[e] *= 1e40;
        check_table(m, 4, outlier, 0, NULL);
        assert_refused(ro_pairwise_dist(m, 2, points, 1, gaussians(SIZE), doubles(2)),
                       RO_NOT_ON_MANIFOLD, "b, sample 0");
        ro_manifold_destroy(m);
    }
}

Test(pairwise, any_manifold_with_a_distance)
{
    enum { COUNT = 90, SIZE = 12 };
    ro_manifold *m;
    double *points = doubles((size_t)COUNT * SIZE);
    assert_ok(ro_grassmann_create(&m, 6, 2, NULL));
    for (size_t i = 0; i < COUNT; i++)
        assert_ok(ro_random_point(m, i, points + i * SIZE));
    check_table(m, COUNT, points, 0, NULL);
    check_table(m, 3, points, 7, points + (size_t)3 * SIZE);
    points[(size_t)5 * SIZE] = 9;
    assert_refused(ro_pairwise_dist(m, 2, points, 8, points, doubles(16)), RO_NOT_ON_MANIFOLD,
                   "b, sample 5");
    ro_manifold_destroy(m);
}
