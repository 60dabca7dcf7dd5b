#include "support/catalogue.h"

#include "geometry/manifold.h"

Test(product, nested_products_conform_and_show_their_factors)
{
    ro_manifold *spd, *simplex, *rank, *power, *mixture, *whole;
    assert_ok(ro_spd_create(&spd, 2, NULL));
    assert_ok(ro_simplex_create(&simplex, 5, NULL));
    assert_ok(ro_fixed_rank_create(&rank, 3, 4, 2, NULL));
    assert_ok(ro_power_create(&power, spd, 5, NULL));
    assert_ok(ro_product_create(&mixture, 2, (ro_manifold *[]){simplex, power}, NULL));
    assert_ok(ro_product_create(&whole, 3, (ro_manifold *[]){rank, mixture, spd}, NULL));
    assert_ok(ro_check_manifold(mixture, NULL, NULL));
    assert_ok(ro_check_manifold(whole, NULL, NULL));
    cr_expect_eq(ro_manifold_capabilities(mixture), ro_manifold_capabilities(spd));
    cr_expect_eq(ro_manifold_capabilities(whole), RO_HAS_HESSIAN);

    cr_expect(ro_factor_count(whole) == 3 && ro_factor_count(power) == 5);
    cr_expect(ro_factor_count(spd) == 1 && ro_factor_at(spd, 0).manifold == spd);
    cr_expect(ro_factor_at(whole, 1).manifold == mixture && ro_factor_at(whole, 1).point == 14);
    cr_expect(!ro_factor_at(whole, 3).manifold && ro_factor_at(whole, 3).tangent == 43);

    double *x = point_on(whole, 1);
    x[ro_factor_at(whole, 1).point + ro_factor_at(mixture, 1).point +
      ro_factor_at(power, 3).point] = -1;
    assert_refused(ro_random_tangent(whole, 1, x, x), RO_NOT_ON_MANIFOLD,
                   "x: factor 1: factor 1: factor 3: the matrix is not positive definite");
    ro_manifold *const all[] = {whole, mixture, power, rank, simplex, spd, NULL};
    for (size_t i = 0; all[i]; i++)
        ro_manifold_destroy(all[i]);
}

Test(product, bad_factors_are_refused)
{
    ro_manifold *m, *sphere;
    assert_ok(ro_sphere_create(&sphere, 3, NULL));
    assert_refused(ro_power_create(&m, sphere, 0, NULL), RO_BAD_ARGUMENT, "count is 0");
    assert_refused(ro_power_create(&m, sphere, SIZE_MAX / 2, NULL), RO_BAD_ARGUMENT, "limit");
    assert_refused(ro_product_create(&m, 2, (ro_manifold *[]){sphere, NULL}, NULL), RO_BAD_ARGUMENT,
                   "factor 1 is NULL");
    cr_expect_null(m);
    ro_manifold_destroy(sphere);
}

static double *log_on_threads(const ro_manifold *m, const double *x, const double *y,
                              size_t threads)
{
    ro_workspace *w;
    ro_point from, to;
    double *u = doubles(ro_tangent_size(m));
    assert_ok(ro_workspace_create(&w, m, 0));
    w->threads = threads;
    assert_ok(ro_point_wrap(&from, m, x, w));
    assert_ok(ro_point_wrap(&to, m, y, w));
    assert_ok(ro_point_log(&from, &to, u, w));
    ro_workspace_destroy(w);
    return u;
}

/* One pair is too ill-conditioned for the lanes, and the count leaves a part of a pack. */
Test(product, a_large_power_agrees_with_its_factors_on_any_number_of_threads)
{
    enum { COUNT = 1501, SIZE = 9 };
    ro_manifold *spd, *power;
    assert_ok(ro_spd_create(&spd, 3, NULL));
    assert_ok(ro_power_create(&power, spd, COUNT, NULL));
    double *x = point_on(power, 1), *y = point_on(power, 2), want[SIZE], d, squares = 0;
    memcpy(y + (size_t)77 * SIZE, with_spectrum(3, (double[]){1e-9, 1, 2}), sizeof want);
    const double *u = log_on_threads(power, x, y, 1);
    cr_expect_arr_eq(u, log_on_threads(power, x, y, 2), COUNT * sizeof want);
    for (size_t at = 0; at < (size_t)COUNT * SIZE; at += SIZE) {
        assert_ok(ro_log(spd, x + at, y + at, want));
        expect_near(SIZE, u + at, want, 1e-12, "log");
        assert_ok(ro_dist(spd, x + at, y + at, &d));
        squares += d * d;
    }
    assert_ok(ro_dist(power, x, y, &d));
    expect_near(1, &d, &(double){sqrt(squares)}, 1e-13, "dist");
    assert_ok(ro_check_manifold(power, "trials=1", NULL));
    ro_manifold_destroy(power);
    ro_manifold_destroy(spd);
}

/* The root of the squares of the factors' scales: |(3, 4)|, and 1 for each of two spheres. */
Test(product, has_the_scale_of_its_factors)
{
    ro_manifold *parts[3], *m;
    ro_point *x;
    ro_workspace *w;
    assert_ok(ro_euclidean_create(parts, 2, NULL));
    assert_ok(ro_sphere_create(parts + 2, 2, NULL));
    assert_ok(ro_power_create(parts + 1, parts[2], 2, NULL));
    assert_ok(ro_product_create(&m, 2, parts, NULL));
    assert_ok(ro_point_create(&x, m));
    assert_ok(ro_workspace_create(&w, m, 0));
    assert_ok(ro_point_set(x, (double[]){3, 4, 1, 0, 0, 1}, w));
    cr_expect_float_eq(ro_point_scale(x, w), sqrt(27), 1e-14);
    ro_workspace_destroy(w);
    ro_point_destroy(x);
    ro_manifold_destroy(m);
    for (size_t i = 0; i < 3; i++)
        ro_manifold_destroy(parts[i]);
}
