/* Each route to the axes, on samples whose variances and axes are known exactly. */
#include "solvers/every_solver.h"

#include <lapacke.h>

static const char *const routes[] = {"", "method=covariance", "method=samples", "start=random",
                                     "method=samples start=random solver=trust-regions"};

static ro_sparse sparse_of(size_t count, size_t n, const double *samples)
{
    size_t *starts = (size_t *)doubles(count + 1), *columns = (size_t *)doubles(count * n);
    double *values = doubles(count * n);
    for (size_t e = 0, at = 0; e < count * n; starts[e++ / n + 1] = at)
        if (samples[e] != 0) {
            columns[at] = e % n;
            values[at++] = samples[e];
        }
    return (ro_sparse){count, n, starts, columns, values, {0}};
}

/* The variances, and the axes as rows, from LAPACK's Jacobi SVD, which keeps the digits of graded
 * columns. Samples are added at the centre until there are more of them than variables. */
static const double *jacobi_variances(size_t count, size_t n, const double *samples, double *axes)
{
    const size_t rows = count > n ? count : n;
    double *centred = doubles(rows * n), *values = doubles(n), statistics[6];
    for (size_t j = 0; j < n; j++) {
        long double sum = 0;
        for (size_t i = 0; i < count; i++)
            sum += samples[i * n + j];
        for (size_t i = 0; i < count; i++)
            centred[j * rows + i] = (double)(samples[i * n + j] - sum / count);
    }
    cr_assert_geq(LAPACKE_dgesvj(LAPACK_COL_MAJOR, 'G', 'U', 'V', (int)rows, (int)n, centred,
                                 (int)rows, values, 0, axes, (int)n, statistics),
                  0);
    for (size_t j = 0; j < n; j++)
        values[j] = pow(statistics[0] * values[j], 2) / (double)(count - 1);
    return values;
}

static void check_variances(size_t p, const double *got, const double *want, double tol,
                            const char *route)
{
    for (size_t j = 0; j < p; j++)
        cr_assert_float_eq(got[j] / want[j], 1, tol, "%s: variance %zu is %g, not %g", route, j,
                           got[j], want[j]);
}

static void check_routes(size_t count, size_t n, const double *samples, size_t p, size_t how_many)
{
    const double *want = jacobi_variances(count, n, samples, doubles(n * n));
    const ro_sparse sparse = sparse_of(count, n, samples);
    double *basis = doubles(n * p), *got = doubles(p);
    for (size_t k = 0; k < how_many; k++) {
        assert_ok(ro_pca(count, n, samples, p, routes[k], basis, NULL, got, NULL));
        check_variances(p, got, want, 1e-6, routes[k]);
        assert_ok(ro_sparse_pca(&sparse, p, routes[k], basis, NULL, got, NULL));
        check_variances(p, got, want, 1e-6, routes[k]);
    }
}

/* Column j is +-s_j with the signs of a Hadamard matrix, so its variance is exact. */
Test(pca, small_variances_beside_a_huge_one)
{
    enum { COUNT = 64, N = 12, P = 3 };
    double samples[COUNT * N], covariance[N * N] = {0}, want[N], basis[N * P], got[P];
    for (int digits = 3; digits < 30; digits += 6) {
        for (size_t j = 0; j < N; j++) {
            const double size = j ? (double)(N - j) : pow(10, digits);
            covariance[j * (N + 1)] = want[j] = size * size * COUNT / (COUNT - 1);
            for (size_t i = 0; i < COUNT; i++)
                samples[i * N + j] = __builtin_parityl(i & (j + 1)) ? -size : size;
        }
        for (size_t k = 0; k < LENGTH(routes); k++) {
            assert_ok(ro_pca(COUNT, N, samples, P, routes[k], basis, NULL, got, NULL));
            check_variances(P, got, want, 1e-6, routes[k]);
            cr_assert_gt(basis[2 * P + 2], 0.9999);
        }
        assert_ok(ro_pca_of_covariance(N, covariance, P, NULL, basis, got, NULL));
        check_variances(P, got, want, 1e-12, "covariance");
    }
}

/* Times of start and of end, in the middle and at the end of a row: nearly one column twice. */
static double *with_timestamps(size_t count, size_t n, double unit)
{
    double *samples = samples_with_decay(count, n, 0.95);
    for (size_t i = 0; i < count; i++) {
        double *row = samples + i * n;
        row[n / 2] = unit * (1.7e9 + 3600 * (double)i);
        row[n - 1] = row[n / 2] + unit * round(50 * row[n - 1] / fabs(samples[n - 1]));
    }
    return samples;
}

Test(pca, beside_timestamps_in_any_unit)
{
    for (int digits = 0; digits <= 9; digits += 3) {
        const double unit = pow(10, digits);
        check_routes(100, 9, with_timestamps(100, 9, unit), 9, LENGTH(routes));
        check_routes(20, 60, with_timestamps(20, 60, unit), 6, LENGTH(routes));
    }
    check_routes(270, 260, with_timestamps(270, 260, 1e3), 6, 3);
}

Test(pca, each_variance_of_a_steep_or_a_flat_spectrum)
{
    check_routes(80, 30, samples_with_decay(80, 30, 0.5), 20, LENGTH(routes));
    check_routes(270, 260, gaussians(270UL * 260), 5, 3);
}

Test(pca, a_small_problem_has_the_loadings_of_an_svd)
{
    static const size_t shapes[][3] = {{150, 4, 2}, {200, 60, 10}, {30, 100, 20}};
    for (size_t k = 0; k < LENGTH(shapes); k++) {
        const size_t count = shapes[k][0], n = shapes[k][1], p = shapes[k][2];
        const double *samples = gaussians(count * n);
        double *axes = doubles(n * n), *basis = doubles(n * p), *got = doubles(p);
        assert_ok(ro_pca(count, n, samples, p, NULL, basis, NULL, got, NULL));
        check_variances(p, got, jacobi_variances(count, n, samples, axes), 1e-13, "");
        for (size_t e = 0; e < n * p; e++)
            cr_assert_float_eq(fabs(basis[e]), fabs(axes[e % p * n + e / p]), 1e-11);
    }
}

Test(pca, variances_past_the_rank_are_zero)
{
    const double *samples = plain_product(40, 3, 50, gaussians(120), gaussians(150));
    double basis[50 * 5], got[5];
    for (size_t k = 0; k < LENGTH(routes); k++) {
        assert_ok(ro_pca(40, 50, samples, 5, routes[k], basis, NULL, got, NULL));
        check_variances(3, got, jacobi_variances(40, 50, samples, doubles(2500)), 1e-6, routes[k]);
        cr_assert(got[3] == 0 && got[4] == 0);
    }
}

static double *mostly_zeros(size_t count, size_t n)
{
    double *samples = gaussians(count * n);
    for (size_t e = 0; e < count * n; e++)
        samples[e] = samples[e] > 1.5 && e / n != 7 ? samples[e] / sqrt((double)(1 + e % n)) : 0;
    return samples;
}

Test(pca, sparse_samples_under_a_stochastic_solver)
{
    enum { COUNT = 400, N = 30, P = 3 };
    double *samples = mostly_zeros(COUNT, N), basis[N * P], got[P];
    for (size_t i = 0; i < COUNT; i++)
        samples[i * N + 4] += 1e9;
    const ro_sparse sparse = sparse_of(COUNT, N, samples);
    assert_ok(ro_sparse_pca(&sparse, P, "method=samples start=random solver=svrg batch=20", basis,
                            NULL, got, NULL));
    check_variances(P, got, jacobi_variances(COUNT, N, samples, doubles((size_t)N * N)), 1e-6, "");
}

Test(pca, scores_and_error_of_new_samples)
{
    enum { COUNT = 50, N = 300, P = 21, SCORES = COUNT * P, SIZE = COUNT * N };
    double *samples = mostly_zeros(COUNT, N), basis[N * P], centre[N], got[SCORES], error, dense;
    assert_ok(ro_pca(COUNT, N, mostly_zeros(COUNT, N), P, NULL, basis, centre, NULL, NULL));
    double *centred = copy_of(SIZE, samples);
    for (size_t e = 0; e < SIZE; e++)
        centred[e] -= centre[e % N];
    const double *want = plain_product(COUNT, N, P, centred, basis);
    assert_ok(ro_pca_scores(COUNT, N, samples, P, basis, centre, got));
    cr_assert_leq(relative_error(SCORES, got, want), 1e-14);
    const ro_sparse sparse = sparse_of(COUNT, N, samples);
    assert_ok(ro_sparse_pca_scores(&sparse, P, basis, centre, got, &error));
    cr_assert_leq(relative_error(SCORES, got, want), 1e-14);
    assert_ok(ro_pca_error(COUNT, N, samples, P, basis, centre, &dense));
    cr_assert_float_eq(error / dense, 1, 1e-12);
}

Test(pca, a_malformed_sparse_matrix_is_named)
{
    size_t starts[] = {0, 2, 3}, columns[] = {0, 2, 1};
    double values[] = {1, 2, NAN}, basis[3];
    const ro_sparse m = {2, 3, starts, columns, values, {0}};
    assert_refused(ro_sparse_pca(&m, 1, NULL, basis, NULL, NULL, NULL), RO_BAD_ARGUMENT,
                   "sample 1: entry 1");
    columns[1] = 3;
    assert_refused(ro_sparse_pca(&m, 1, NULL, basis, NULL, NULL, NULL), RO_BAD_ARGUMENT,
                   "column 3");
    columns[1] = 0;
    assert_refused(ro_sparse_pca(&m, 1, NULL, basis, NULL, NULL, NULL), RO_BAD_ARGUMENT, "rise");
    starts[2] = 1;
    assert_refused(ro_sparse_pca(&m, 1, NULL, basis, NULL, NULL, NULL), RO_BAD_ARGUMENT, "falls");
    assert_refused(ro_sparse_pca(NULL, 1, NULL, basis, NULL, NULL, NULL), RO_BAD_ARGUMENT, "NULL");
}
