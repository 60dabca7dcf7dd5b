/* The leaves of nested products, their weights, and the layouts of points. */
#include "support/catalogue.h"

#include "geometry/leaves.h"

#include <float.h>

/* Appends the leaves under m, by recursion over its factors. */
static size_t list_leaves(const ro_manifold *m, size_t point, ro_factor *leaves, size_t count)
{
    if (ro_factor_at(m, 0).manifold == m) {
        leaves[count] = (ro_factor){m, .point = point};
        return count + 1;
    }
    for (size_t i = 0; i < ro_factor_count(m); i++)
        count = list_leaves(ro_factor_at(m, i).manifold, point + ro_factor_at(m, i).point, leaves,
                            count);
    return count;
}

static void expect_runs(const ro_manifold *m, size_t wanted)
{
    ro_factor leaves[200];
    size_t count;
    const ro_run *runs = ro_leaf_runs(m, &count);
    cr_assert_eq(count, wanted);
    size_t left = list_leaves(m, 0, leaves, 0);
    cr_assert_eq(ro_leaf_count(m), left);
    for (const ro_run *r = runs; r < runs + count; r++)
        for (size_t i = 0; i < r->count; i++, left--) {
            const ro_position at = ro_run_at(r, i);
            cr_assert(leaves[at.leaf].manifold == r->manifold && leaves[at.leaf].point == at.point);
            leaves[at.leaf].manifold = NULL;
        }
    cr_assert_eq(left, 0);
}

Test(leaves, runs_cover_each_leaf_once)
{
    ro_manifold *pose, *ball, *balls, *mixed, *few, *lots, *repeated, *grid;
    assert_ok(ro_rigid_motions_create(&pose, 3, NULL));
    assert_ok(ro_poincare_create(&ball, 2, NULL));
    assert_ok(ro_power_create(&balls, ball, 5, NULL));
    assert_ok(ro_product_create(&mixed, 2, (ro_manifold *[]){pose, balls}, NULL));
    assert_ok(ro_power_create(&few, mixed, 2, NULL));
    assert_ok(ro_power_create(&lots, mixed, 20, NULL));
    assert_ok(ro_product_create(&repeated, 4, (ro_manifold *[]){ball, balls, ball, pose}, NULL));
    assert_ok(ro_power_create(&grid, balls, 4, NULL));
    expect_runs(ball, 1);
    expect_runs(few, 4);
    expect_runs(lots, 7);
    expect_runs(repeated, 3);
    expect_runs(grid, 1);
    assert_ok(ro_check_manifold(few, NULL, NULL));
    assert_ok(ro_check_manifold(lots, "trials=1", NULL));
    ro_manifold *const all[] = {grid, repeated, lots, few, mixed, balls, ball, pose, NULL};
    for (size_t i = 0; all[i]; i++)
        ro_manifold_destroy(all[i]);
}

Test(leaves, weights_scale_the_metrics_of_the_factors)
{
    ro_manifold *factors[2], *m, *power;
    assert_ok(ro_sphere_create(&factors[0], 3, NULL));
    assert_ok(ro_euclidean_create(&factors[1], 1, NULL));
    assert_ok(ro_weighted_product_create(&m, 2, factors, (double[]){4, 0.01}, NULL));
    assert_ok(ro_power_create(&power, m, 9, NULL));
    const double x[] = {1, 0, 0, 5};
    double d, grad[4];
    assert_ok(ro_dist(m, x, (double[]){0, 1, 0, 35}, &d));
    cr_expect_float_eq(d, hypot(M_PI, 3), 1e-15);
    assert_ok(ro_convert_gradient(m, x, (double[]){1, 1, 0, 1}, grad));
    expect_near(4, grad, (double[]){0, 0.25, 0, 100}, 1e-15, "gradient");
    cr_expect_eq(ro_manifold_traits(m), 0);
    assert_ok(ro_check_manifold(m, NULL, NULL));
    assert_ok(ro_check_manifold(power, NULL, NULL));
    ro_manifold_destroy(power);
    ro_manifold_destroy(m);
    assert_refused(ro_weighted_product_create(&m, 2, factors, (double[]){1, 0}, NULL),
                   RO_BAD_ARGUMENT, "weight 1 is 0");
    ro_manifold_destroy(factors[0]);
    ro_manifold_destroy(factors[1]);
}

Test(leaves, a_power_adds_an_axis_to_each_part)
{
    ro_manifold *pose, *m;
    ro_layout l[RO_MOST_LAYOUTS];
    assert_ok(ro_rigid_motions_create(&pose, 3, NULL));
    assert_ok(ro_power_create(&m, pose, 7, NULL));
    cr_assert_eq(ro_manifold_layouts(m, l), 3);
    cr_expect(l[0].axes == 2 && l[0].shape[0] == 7 && l[0].shape[1] == 12 && !l[0].name);
    cr_expect(!strcmp(l[1].name, "R") && l[1].axes == 3 && l[1].offset == 0);
    cr_expect_arr_eq(l[1].strides, ((size_t[]){12, 3, 1}), 3 * sizeof(size_t));
    cr_expect(!strcmp(l[2].name, "t") && l[2].offset == 9 && l[2].shape[1] == 3);
    ro_manifold_destroy(m);
    ro_manifold_destroy(pose);
    assert_ok(ro_complex_stiefel_create(&m, 5, 2, NULL));
    cr_assert_eq(ro_manifold_layouts(m, l), 1);
    cr_expect(l->is_complex && l->shape[0] == 5 && l->strides[0] == 4 && l->strides[1] == 2);
    ro_manifold_destroy(m);
}

Test(leaves, resolutions_add_as_lengths)
{
    ro_manifold *hyperbola, *m;
    ro_workspace *w;
    ro_point x;
    assert_ok(ro_hyperboloid_create(&hyperbola, 1, NULL));
    assert_ok(ro_power_create(&m, hyperbola, 2, NULL));
    assert_ok(ro_workspace_create(&w, m, 0));
    const double values[] = {cosh(20), sinh(20), cosh(19), -sinh(19)};
    assert_ok(ro_point_wrap(&x, m, values, w));
    expect_near(1, &(double){ro_point_resolution(&x, w)},
                &(double){DBL_EPSILON * hypot(cosh(20), cosh(19))}, 1e-12, "resolution");
    ro_workspace_destroy(w);
    ro_manifold_destroy(m);
    ro_manifold_destroy(hyperbola);
}
