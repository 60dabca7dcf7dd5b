#include "solvers/every_solver.h"

#include <stdio.h>

typedef struct {
    double *basis, *centre, *variances;
    double gap; /* with the rounding level of the total variance taken off */
    ro_result result;
} fit;

static double *covariance_of(size_t count, size_t n, const double *samples)
{
    double *centred = copy_of(count * n, samples);
    for (size_t j = 0; j < n; j++) {
        long double sum = 0;
        for (size_t i = 0; i < count; i++)
            sum += samples[i * n + j];
        for (size_t i = 0; i < count; i++)
            centred[i * n + j] = (double)(samples[i * n + j] - sum / count) / sqrt((double)count);
    }
    return plain_product(n, count, n, transposed(count, n, centred), centred);
}

static fit fitted(size_t count, size_t n, const double *samples, size_t p, const char *options)
{
    fit f = {.basis = doubles(n * p), .centre = doubles(n), .variances = doubles(p)};
    cr_assert_eq(ro_pca(count, n, samples, p, options, f.basis, f.centre, f.variances, &f.result),
                 RO_OK, "%zu x %zu, p = %zu: %s", count, n, p, ro_last_error());
    const double *gram = plain_product(p, n, p, transposed(n, p, f.basis), f.basis);
    for (size_t e = 0; e < p * p; e++)
        cr_assert_float_eq(gram[e], e % (p + 1) == 0, 1e-13);

    const double *values = lapack_eigenvalues(n, covariance_of(count, n, samples));
    double least = 0, total = 0, error;
    for (size_t j = 0; j < n; j++) {
        least += j < n - p ? values[j] : 0;
        total += values[j];
    }
    assert_ok(ro_pca_error(count, n, samples, p, f.basis, f.centre, &error));
    const double excess = error - least - 2e-14 * total;
    f.gap = excess > 0 ? excess / fabs(least) : 0;
    return f;
}

Test(pca, reaches_its_gap_on_any_spectrum)
{
    static const double decays[] = {1, 0.99, 0.9, 0.5, 0.1};
    static const size_t ranks[] = {1, 5, 20, 39, 40};
    static const char *const options[] = {"method=covariance", "method=samples", "start=random"};
    for (size_t i = 0; i < LENGTH(decays); i++) {
        const double *samples = samples_with_decay(150, 40, decays[i]);
        for (size_t j = 0; j < LENGTH(ranks); j++)
            for (size_t k = 0; k < LENGTH(options); k++) {
                const double gap = fitted(150, 40, samples, ranks[j], options[k]).gap;
                cr_assert_leq(gap, 1e-6, "%g, %zu, %s: %g", decays[i], ranks[j], options[k], gap);
            }
    }
}

/* Samples +-sqrt(v_j) e_j have exactly the variances v, up to a factor. */
Test(pca, is_not_fooled_by_a_cluster_at_the_boundary)
{
    enum { N = 60 };
    for (int digits = 2; digits <= 6; digits++) {
        double *samples = doubles((size_t)2 * N * N);
        for (size_t j = 0; j < N; j++) {
            samples[2 * j * N + j] = j < 40 ? sqrt(1 + (double)j / 40 * pow(10, -digits)) : 0.1;
            samples[(2 * j + 1) * N + j] = -samples[2 * j * N + j];
        }
        cr_assert_leq(fitted((size_t)2 * N, N, samples, 3, NULL).gap, 1e-6, "%d digits", digits);
    }
}

Test(pca, threads_over_many_samples)
{
    const double *samples = samples_with_decay(1001, 30, 0.9);
    const fit alone = fitted(1001, 30, samples, 3, "method=samples start=random threads=1");
    const fit together = fitted(1001, 30, samples, 3, "method=samples start=random threads=2");
    cr_assert(alone.gap <= 1e-6 && relative_error(90, alone.basis, together.basis) == 0);
}

Test(pca, samples_near_the_origin_are_centred_too)
{
    double *samples = gaussians(20020);
    for (size_t e = 0; e < 20020; e++)
        samples[e] = samples[e] / (double)(1 + e % 20) + 0.5;
    cr_assert_leq(fitted(1001, 20, samples, 3, "method=samples").gap, 1e-6);
    cr_assert_leq(
        fitted(50, 20, samples, 3, "method=samples solver=trust-regions start=random").gap, 1e-6);
}

Test(pca, axes_variances_and_centre)
{
    enum { COUNT = 300, N = 12, P = 4 };
    const double *samples = samples_with_decay(COUNT, N, 0.6);
    const double *covariance = covariance_of(COUNT, N, samples);
    const double *values = lapack_eigenvalues(N, covariance);
    const fit f = fitted(COUNT, N, samples, P, "tol=0");
    const double *image = plain_product(N, N, P, covariance, f.basis);
    for (size_t j = 0; j < P; j++) {
        double largest = 0;
        cr_assert_float_eq(f.variances[j], values[N - 1 - j] * COUNT / (COUNT - 1), 1e-12);
        for (size_t i = 0; i < N; i++) {
            const double entry = f.basis[i * P + j];
            cr_assert_float_eq(image[i * P + j], values[N - 1 - j] * entry, 1e-12);
            largest = fabs(entry) > fabs(largest) ? entry : largest;
        }
        cr_assert_gt(largest, 0);
    }
    double sum = 0, basis[N * P], variances[P];
    for (size_t i = 0; i < COUNT; i++)
        sum += samples[i * N + 2];
    cr_assert_float_eq(f.centre[2], sum / COUNT, 1e-13);
    assert_ok(ro_pca_of_covariance(N, covariance, P, "tol=0", basis, variances, NULL));
    cr_assert_leq(relative_error((size_t)N * P, basis, f.basis), 1e-11);
    cr_assert_float_eq(variances[0], values[N - 1], 1e-12);
}

Test(pca, at_any_scale_and_offset)
{
    static const double scales[] = {1e-13, 1e13, 1}, offsets[] = {0, 0, 1e9};
    const double *samples = samples_with_decay(200, 30, 0.9);
    const size_t usual = fitted(200, 30, samples, 4, "start=random").result.iterations;
    for (size_t i = 0; i < LENGTH(scales); i++) {
        double *moved = doubles(6000);
        for (size_t e = 0; e < 6000; e++)
            moved[e] = scales[i] * samples[e] + offsets[i];
        const fit f = fitted(200, 30, moved, 4, "start=random");
        cr_assert(f.gap <= 1e-6 && f.result.iterations <= usual + 2, "scale %g", scales[i]);
    }
}

Test(pca, at_and_above_the_rank_of_the_data)
{
    const double *samples = plain_product(50, 3, 20, gaussians(150), gaussians(60));
    for (size_t p = 3; p <= 20; p += 4) {
        cr_assert_eq(fitted(50, 20, samples, p, NULL).gap, 0);
        cr_assert_eq(fitted(50, 20, samples, p, "start=random").gap, 0);
        cr_assert_eq(fitted(2, 20, samples, p, NULL).gap, 0);
        cr_assert_eq(fitted(1, 20, samples, p, NULL).variances[0], 0);
        cr_assert_eq(fitted(9, 20, doubles(180), p, NULL).variances[0], 0);
    }
}

Test(pca, under_every_solver)
{
    const double *samples = samples_with_decay(400, 20, 0.8);
    FOR_EVERY_SOLVER (name)
        for (int random = 0; random < 2; random++) {
            char options[64];
            snprintf(options, sizeof options, "solver=%s%s", name, random ? " start=random" : "");
            const double gap = fitted(400, 20, samples, 4, options).gap;
            cr_assert_leq(gap, is_loose(name) ? 1e-3 : 1e-6, "%s: %g", options, gap);
        }
}

Test(pca, the_preconditioner_takes_out_the_spread)
{
    const double *samples = samples_with_decay(200, 60, 0.7);
    cr_assert_leq(fitted(200, 60, samples, 30, "start=random").result.iterations, 25);
    cr_assert_leq(
        fitted(200, 60, samples, 30, "start=random solver=trust-regions").result.iterations, 40);
}

Test(pca, bad_input_is_named)
{
    double basis[50], *samples = gaussians(50);
    assert_refused(ro_pca(10, 5, samples, 6, NULL, basis, NULL, NULL, NULL), RO_BAD_ARGUMENT,
                   "rank");
    assert_refused(ro_pca(10, 5, samples, 2, "solver=lbgfs2", basis, NULL, NULL, NULL),
                   RO_BAD_OPTION, "unknown solver");
    assert_refused(ro_pca_of_covariance(5, samples, 2, NULL, basis, NULL, NULL), RO_BAD_ARGUMENT,
                   "covariance");
    samples[38] = 1e200;
    assert_refused(ro_pca(10, 5, samples, 2, NULL, basis, NULL, NULL, NULL), RO_BAD_ARGUMENT,
                   "rescale");
    samples[38] = INFINITY;
    assert_refused(ro_pca(10, 5, samples, 2, NULL, basis, NULL, NULL, NULL), RO_BAD_ARGUMENT,
                   "sample 7: entry 3");
}
