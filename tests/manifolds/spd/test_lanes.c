#include "support/checks.h"

#include "linalg/kernels/kernels.h"

static const char *const metrics[] = {"metric=affine", "metric=log-euclidean",
                                      "metric=bures-wasserstein", "metric=log-cholesky"};

/* Each entry a + ib becomes the block [a -b; b a], which keeps products and Cholesky factors. */
static double *as_real(size_t n, size_t count, const double *z)
{
    double *x = doubles(4 * count * n * n);
    for (size_t row = 0; row < count * n; row++)
        for (size_t j = 0; j < n; j++, z += 2) {
            double *upper = x + 4 * row * n + 2 * j, *lower = upper + 2 * n;
            upper[0] = lower[1] = z[0];
            lower[0] = z[1];
            upper[1] = -z[1];
        }
    return x;
}

/* Random points, of which one is diagonal and one too ill-conditioned for the lanes. */
static double *points_of(const ro_manifold *m, size_t n, size_t count)
{
    const size_t size = ro_point_size(m), parts = size / (n * n);
    double *points = doubles(count * size);
    for (size_t i = 0; i < count; i++)
        assert_ok(ro_random_point(m, i, points + i * size));
    for (size_t e = 0; e < size; e++) {
        const size_t i = e / parts / n, j = e / parts % n;
        points[e] *= i == j;
        points[2 * size + e] *= (i == 0 ? 1e-3 : 1) * (j == 0 ? 1e-3 : 1);
    }
    return points;
}

static void check_complex(const char *metric, size_t n, size_t count)
{
    ro_manifold *hpd, *spd;
    assert_ok(ro_hpd_create(&hpd, n, metric));
    assert_ok(ro_spd_create(&spd, 2 * n, metric));
    const double *z = points_of(hpd, n, count), *x = as_real(n, count, z);
    double *got = doubles(2 * n * n + count * count), *want = doubles(4 * n * n + count * count);
    assert_ok(ro_frechet_mean(hpd, count, z, NULL, NULL, got, NULL));
    assert_ok(ro_frechet_mean(spd, count, x, NULL, NULL, want, NULL));
    cr_assert_lt(relative_error(4 * n * n, as_real(n, 1, got), want), 1e-10, "%s, %zu", metric, n);
    assert_ok(ro_pairwise_dist(hpd, count, z, 0, NULL, got));
    for (size_t i = 1; i < count; i++) {
        double d;
        assert_ok(ro_dist(spd, x + 4 * (i - 1) * n * n, x + 4 * i * n * n, &d));
        cr_assert_float_eq(got[i * count + i - 1] * M_SQRT2 / d, 1, 1e-10, "%s, %zu", metric, n);
    }
    ro_manifold_destroy(hpd);
    ro_manifold_destroy(spd);
}

Test(lanes, complex_matrices_agree_with_their_real_forms)
{
    static const size_t orders[] = {1, 2, 3, 4, 7, 13};
    for (size_t set = 0; ro_kernel_set_at(set); set++) {
        ro_kernels = *ro_kernel_set_at(set);
        for (size_t k = 0; k < LENGTH(metrics); k++)
            for (size_t i = 0; i < LENGTH(orders); i++)
                check_complex(metrics[k], orders[i], 11 + i);
    }
    check_complex(metrics[0], 70, 3);
    check_complex(metrics[3], 70, 3);
}

/* The results of the operations that run in lanes, one after another at a stride of `row`. */
static void operate(const ro_manifold *m, const double *x, const double *y, const double *z,
                    size_t row, double *out, double *square)
{
    double *u = out, d, product;
    assert_ok(ro_log(m, x, y, u));
    assert_ok(ro_project(m, x, z, out += row));
    assert_ok(ro_exp(m, x, u, out += row));
    assert_ok(ro_transport(m, x, y, u, out += row));
    assert_ok(ro_convert_gradient(m, x, z, out += row));
    assert_ok(ro_convert_hessian(m, x, z, y, u, out += row));
    assert_ok(ro_inner(m, x, u, out, &product));
    assert_ok(ro_dist(m, x, y, &d));
    square[0] += d * d;
    square[1] += product;
}

Test(lanes, a_power_agrees_with_its_factors)
{
    enum { COUNT = 11, RESULTS = 6 };
    for (size_t n = 1; n <= 7; n++)
        for (size_t kind = 0; kind < 2 * LENGTH(metrics); kind++) {
            ro_manifold *m, *power;
            assert_ok((kind % 2 ? ro_hpd_create : ro_spd_create)(&m, n, metrics[kind / 2]));
            assert_ok(ro_power_create(&power, m, COUNT, NULL));
            const size_t size = ro_point_size(m), row = COUNT * size;
            const double *x = points_of(m, n, COUNT + 1), *z = gaussians(row);
            double *got = doubles(RESULTS * row), *want = doubles(RESULTS * row), sums[4] = {0};
            operate(power, x, x + size, z, row, got, sums);
            for (size_t at = 0; at < row; at += size)
                operate(m, x + at, x + at + size, z + at, row, want + at, sums + 2);
            for (size_t k = 0; k < RESULTS; k++)
                cr_assert_lt(relative_error(row, got + k * row, want + k * row), 1e-8,
                             "%s: result %zu, n = %zu", ro_manifold_name(m), k, n);
            cr_assert(fabs(sums[0] / sums[2] - 1) < 1e-10 && fabs(sums[1] / sums[3] - 1) < 1e-8);
            ro_manifold_destroy(power);
            ro_manifold_destroy(m);
        }
}

Test(lanes, every_metric_names_a_bad_sample)
{
    enum { N = 3, COUNT = 21, BAD = 13 };
    static const double bad[][N * N] = {{1, 2, 0, 2, 1, 0, 0, 0, 1},
                                        {1, 1, 0, 1, 1 + 1e-15, 0, 0, 0, 1},
                                        {1, 0.5, 0, 0, 1, 0, 0, 0, 1}};
    for (size_t k = 0; k < LENGTH(metrics); k++)
        for (size_t i = 0; i < LENGTH(bad); i++) {
            ro_manifold *m;
            assert_ok(ro_spd_create(&m, N, metrics[k]));
            double *x = points_of(m, N, COUNT), mean[N * N];
            memcpy(x + (size_t)BAD * N * N, bad[i], sizeof bad[i]);
            assert_refused(ro_frechet_mean(m, COUNT, x, NULL, NULL, mean, NULL), RO_NOT_ON_MANIFOLD,
                           "sample 13");
            ro_manifold_destroy(m);
        }
}
