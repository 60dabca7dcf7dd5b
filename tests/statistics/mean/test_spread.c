/* Points that are far apart: several local minima, the cut locus, and coarse coordinates. */
#include "support/checks.h"

#include "geometry/point_set.h"

typedef __typeof__(ro_frechet_mean) centre_fn;
static centre_fn *const centres[] = {ro_frechet_mean, ro_geometric_median};

static double circle_cost(size_t count, const double *angles, double at, bool median)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += pow(fabs(remainder(angles[i] - at, 2 * M_PI)), median ? 1 : 2);
    return sum;
}

/* Every local mean is the average plus a multiple of 2 pi / count, and a median is at a point. */
Test(spread, the_circle_gets_its_global_minimum)
{
    ro_manifold *m;
    assert_ok(ro_circle_create(&m, 1, NULL));
    for (size_t trial = 0; trial < 40; trial++) {
        const size_t count = 3 + trial % 10, median = trial / 10 % 2;
        double *angles = gaussians(count), *z = doubles(2 * count), x[2], sum = 0, least = INFINITY;
        for (size_t i = 0; i < count; i++) {
            sum += angles[i] *= 1.5;
            z[2 * i] = cos(angles[i]);
            z[2 * i + 1] = sin(angles[i]);
        }
        for (size_t k = 0; k < count; k++) {
            const double at = median ? angles[k] : (sum + 2 * M_PI * (double)k) / (double)count;
            least = fmin(least, circle_cost(count, angles, at, median));
        }
        assert_ok(centres[median](m, count, z, NULL, NULL, x, NULL));
        cr_expect_lt(circle_cost(count, angles, atan2(x[1], x[0]), median), least + 1e-9,
                     "trial %zu", trial);
    }
    ro_manifold_destroy(m);
}

Test(spread, the_order_of_the_points_does_not_matter)
{
    enum { COUNT = 300, SIZE = 9 };
    ro_manifold *m;
    assert_ok(ro_rotations_create(&m, 3, NULL));
    double points[2][COUNT][SIZE], weights[2][COUNT], x[2][SIZE];
    for (size_t i = 0; i < COUNT; i++) {
        assert_ok(ro_random_point(m, i, points[0][i]));
        memcpy(points[1][7 * (i + 1) % COUNT], points[0][i], sizeof points[0][i]);
        weights[1][7 * (i + 1) % COUNT] = weights[0][i] = (double)(i % 3);
    }
    for (size_t median = 0; median < 2; median++) {
        for (size_t k = 0; k < 2; k++)
            assert_ok(centres[median](m, COUNT, *points[k], weights[k], NULL, x[k], NULL));
        cr_expect_lt(relative_error(SIZE, x[0], x[1]), 1e-9);
    }
    ro_manifold_destroy(m);
}

Test(spread, a_median_survives_a_point_on_its_cut_locus)
{
    double rotations[6][9] = {{0}}, x[9];
    for (size_t k = 0; k < 6; k++) {
        rotations[k][0] = 1;
        rotations[k][4] = rotations[k][8] = k > 0 ? 1 : -1;
    }
    ro_manifold *m;
    ro_result r;
    assert_ok(ro_rotations_create(&m, 3, NULL));
    assert_ok(ro_geometric_median(m, 6, *rotations, NULL, NULL, x, &r));
    cr_expect_lt(relative_error(9, x, rotations[1]), 1e-9);
    cr_expect_float_eq(r.cost, M_PI * M_SQRT2 / 6, 1e-9);
    ro_manifold_destroy(m);

    /* From any start, the mean of five poles and their antipode is a sixth of the way there. */
    double poles[6][3] = {{-1}, {1}, {1}, {1}, {1}, {1}};
    assert_ok(ro_sphere_create(&m, 3, NULL));
    for (size_t k = 0; k < 2; k++) {
        assert_ok(ro_frechet_mean(m, 6, *poles, NULL, k ? "start=random" : NULL, x, NULL));
        cr_expect_float_eq(x[0], cos(M_PI / 6), 1e-12);
    }
    ro_manifold_destroy(m);
}

/* Five points evenly spaced on a circle, and its centre, which lies off the axes. */
Test(spread, the_hyperboloid_is_as_accurate_as_its_coordinates)
{
    static const double circles[][2] = {{14, 1}, {18, 1}, {28, 1}, {0, 20}, {0, 29}, {15, 14}};
    ro_manifold *m;
    assert_ok(ro_hyperboloid_create(&m, 2, NULL));
    for (size_t i = 0; i < 2 * LENGTH(circles); i++) {
        const double c = circles[i / 2][0];
        double points[6][3], x[3], d;
        for (int k = 0; k < 6; k++) {
            const double r = k < 5 ? circles[i / 2][1] : 0, angle = 0.3 + 2 * M_PI * k / 5;
            const double along = sinh(c) * cosh(r) + cosh(c) * sinh(r) * cos(angle);
            const double across = sinh(r) * sin(angle);
            points[k][0] = hypot(1, hypot(along, across));
            points[k][1] = 0.8 * along - 0.6 * across;
            points[k][2] = 0.6 * along + 0.8 * across;
        }
        assert_ok(centres[i % 2](m, 5, *points, NULL, NULL, x, NULL));
        assert_ok(ro_dist(m, x, points[5], &d));
        cr_expect_lt(d, 1e-11 + 1e-14 * cosh(c), "case %zu: %g", i, d);
    }
    ro_manifold_destroy(m);
}

static int logs_left;

static ro_status failing_log(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    (void)w;
    *u = *y->values - *x->values;
    return logs_left-- > 0 ? RO_OK : ro_fail(RO_IO_ERROR, "the table is gone");
}

Test(spread, a_failure_of_the_manifold_keeps_its_status)
{
    ro_manifold *m;
    assert_ok(ro_euclidean_create(&m, 1, NULL));
    m->ops.cloud = &ro_cloud_by_log;
    m->embedding = NULL;
    m->ops.log = failing_log;
    m->ops.many[RO_OP_LOG] = NULL;
    for (int i = 0; i < 4; i++) {
        double x;
        logs_left = i / 2 * 3;
        assert_refused(centres[i % 2](m, 3, (double[]){0, 1, 5}, (double[]){2, 2, 3},
                                      "start=random", &x, NULL),
                       RO_IO_ERROR, "gone");
    }
    ro_manifold_destroy(m);
}
