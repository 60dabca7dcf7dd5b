/* Tables of distances, means and medians by chords, against one distance or logarithm at a time. */
#include "support/catalogue.h"

#include "geometry/point_set.h"
#include "linalg/vector.h"

enum { COUNT = 131 };

/* Three clusters, whose points lie from 1e-12 to `spread` away from their centres. */
static double *clusters(const ro_manifold *m, double spread)
{
    const size_t size = ro_point_size(m);
    double *points = doubles(COUNT * size);
    for (size_t i = 0; i < COUNT; i++) {
        const double *centre = point_on(m, i % 3), length = spread * pow(10, -(double)(i % 13));
        assert_ok(ro_exp(m, centre, tangent_at(m, i, centre, length), points + i * size));
    }
    return points;
}

static void expect_table(const ro_manifold *m, const double *a, const double *b, const char *label)
{
    const size_t size = ro_point_size(m), columns = b ? 11 : COUNT;
    double *d = gaussians(COUNT * columns), want;
    assert_ok(ro_pairwise_dist(m, COUNT, a, columns, b, d));
    for (size_t e = 0; e < COUNT * columns; e++) {
        assert_ok(ro_dist(m, a + e / columns * size, (b ? b : a) + e % columns * size, &want));
        cr_assert_leq(fabs(d[e] - want), 2e-12 * want + 1e-15, "%s: %.17g for %.17g", label, d[e],
                      want);
    }
}

static void tables_agree(const ro_manifold *m, const char *label)
{
    if (!m->embedding)
        return;
    const double *points = clusters(m, 3);
    expect_table(m, points, NULL, label);
    expect_table(m, points, points + 7 * ro_point_size(m), label);
}

Test(chords, tables_keep_the_digits_of_near_pairs)
{
    for_each_manifold(2, 1, tables_agree);
    for_each_manifold(3, 1, tables_agree);
}

Test(chords, opposite_points_keep_theirs)
{
    ro_manifold *m;
    assert_ok(ro_sphere_create(&m, 70, NULL));
    double *points = clusters(m, 1);
    ro_vec_scale((size_t)70 * 60, -1, points, points);
    expect_table(m, points, NULL, "sphere");
    ro_manifold_destroy(m);
}

/* The cost, the weight held, and the gradient. */
static double *sums_by(const ro_cloud_ops *ops, const ro_manifold *m, const double *points,
                       const double *weights, double radius)
{
    ro_workspace *w;
    ro_point x;
    void *set = NULL;
    double *sums = doubles(2 + ro_tangent_size(m));
    assert_ok(ro_workspace_create(&w, m, 0));
    assert_ok(ro_point_wrap(&x, m, points, w));
    assert_ok(ops->create(&set, m, COUNT, points, weights, w));
    const ro_batch b = {points, COUNT - 2, 2, NULL, &x, w};
    assert_ok(radius > 0 ? ops->median(set, &b, radius, sums, sums + 1, sums + 2)
                         : ops->sum(set, &b, sums, sums + 2));
    ops->destroy(set);
    ro_workspace_destroy(w);
    return sums;
}

static void sums_agree(const ro_manifold *m, const char *label)
{
    if (!m->embedding)
        return;
    const double *points = clusters(m, 2);
    double *weights = doubles(COUNT);
    for (size_t i = 0; i < COUNT; i++)
        weights[i] = (double)(i % 5) / 2;
    for (int median = 0; median < 2; median++)
        expect_near(2 + ro_tangent_size(m),
                    sums_by(m->ops.cloud, m, points, weights, median * 5e-3),
                    sums_by(&ro_cloud_by_log, m, points, weights, median * 5e-3), 1e-13, label);
}

Test(chords, sums_are_those_of_the_logarithms)
{
    for_each_manifold(2, 1, sums_agree);
    for_each_manifold(3, 1, sums_agree);
    for_each_manifold(13, 1, sums_agree);
}
