#include "solvers/every_solver.h"

#include <stdio.h>

/* How far x is from being the median, by its definition: the mean unit direction to the points,
 * less the weight of those at x. */
static double imbalance(const ro_manifold *m, size_t count, const double *points,
                        const double *weights, const double *x)
{
    const size_t size = ro_point_size(m);
    double *pull = doubles(size), *u = doubles(size), held = 0, all = 0, length;
    for (size_t i = 0; i < count; i++) {
        const double weight = weights ? weights[i] : 1;
        assert_ok(ro_log(m, x, points + i * size, u));
        assert_ok(ro_norm(m, x, u, &length));
        all += weight;
        held += length < 1e-9 ? weight : 0;
        for (size_t e = 0; length >= 1e-9 && e < size; e++)
            pull[e] += weight * u[e] / length;
    }
    assert_ok(ro_norm(m, x, pull, &length));
    return fmax(length - held, 0) / all;
}

static ro_result check_median(const ro_manifold *m, size_t count, const double *points,
                              const double *weights, const char *options, double most)
{
    double *x = doubles(ro_point_size(m));
    ro_result r;
    cr_assert_eq(ro_geometric_median(m, count, points, weights, options, x, &r), RO_OK, "%s: %s",
                 options, ro_last_error());
    const double left = imbalance(m, count, points, weights, x);
    cr_assert_leq(left, most, "%zu points, %s: %g", count, options, left);
    return r;
}

Test(median, of_spd_matrices_in_few_passes)
{
    static const size_t orders[] = {1, 3, 8, 70};
    for (size_t k = 0; k < LENGTH(orders); k++) {
        ro_manifold *m;
        const size_t n = orders[k], count = n < 70 ? 101 : 7;
        assert_ok(ro_spd_create(&m, n, NULL));
        const ro_result r = check_median(m, count, spd_cloud(n, count, 0.7), NULL, "", 1e-9);
        cr_assert_leq(r.passes, n > 1 ? 20 : 400, "%zu: %g", n, r.passes);
        ro_manifold_destroy(m);
    }
}

Test(median, under_every_solver_from_either_start)
{
    ro_manifold *m;
    assert_ok(ro_spd_create(&m, 3, NULL));
    const double *points = spd_cloud(3, 60, 0.7);
    FOR_EVERY_SOLVER (name)
        for (int random = 0; random < 2; random++) {
            char options[64];
            snprintf(options, sizeof options, "solver=%s%s", name, random ? " start=random" : "");
            check_median(m, 60, points, NULL, options,
                         is_loose(name)    ? 2e-3
                         : is_search(name) ? 1e-6
                                           : 1e-9);
        }
    ro_manifold_destroy(m);
}

/* With few points and uneven weights the median is often one of them, or very near one. */
Test(median, at_and_near_the_points)
{
    ro_manifold *manifolds[3];
    assert_ok(ro_spd_create(manifolds, 2, NULL));
    assert_ok(ro_euclidean_create(manifolds + 1, 2, NULL));
    assert_ok(ro_sphere_create(manifolds + 2, 3, NULL));
    for (size_t trial = 0; trial < 600; trial++) {
        const ro_manifold *m = manifolds[trial % 3];
        const size_t count = 1 + trial / 3 % 7, size = ro_point_size(m);
        double *points = doubles(count * size), *weights = gaussians(count);
        for (size_t i = 0; i < count; i++) {
            assert_ok(ro_random_point(m, 8 * trial + i, points + i * size));
            weights[i] = exp(weights[i] / 2);
        }
        check_median(m, count, points, weights, trial % 2 ? "start=random" : "", 1e-6);
    }
    for (size_t i = 0; i < 3; i++)
        ro_manifold_destroy(manifolds[i]);
}

Test(median, of_numbers_at_any_scale_despite_an_outlier)
{
    static const double scales[] = {1, 1e-13, 1e13};
    ro_manifold *m;
    assert_ok(ro_euclidean_create(&m, 1, NULL));
    for (size_t k = 0; k < LENGTH(scales); k++) {
        double numbers[] = {7, -2, 1e12, 3, 0, 5, 2}, x;
        for (size_t i = 0; i < LENGTH(numbers); i++)
            numbers[i] *= scales[k];
        assert_ok(ro_frechet_mean(m, LENGTH(numbers), numbers, NULL, "kind=median", &x, NULL));
        cr_assert_float_eq(x / scales[k], 3, 1e-10);
        assert_ok(ro_geometric_median(m, 3, (double[]){0, scales[k], 0}, NULL, NULL, &x, NULL));
        cr_assert_float_eq(x / scales[k], 0, 1e-10);
    }
    ro_manifold_destroy(m);
}
