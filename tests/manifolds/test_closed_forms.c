/* Each closed form against the general code, on one point and in lanes. St(n, n) is the general
 * code for the rotations, and a matrix with one unit row for the sphere. */
#include "support/catalogue.h"

#include "linalg/vector.h"

enum { COUNT = 19 };

typedef ro_status map_fn(const ro_manifold *, const double *, const double *, double *);

/* The closed manifold, its power, and the general manifold. */
typedef struct {
    ro_manifold *one, *many, *general;
} twins;

static twins twins_of(bool rotations, size_t n)
{
    twins t;
    assert_ok((rotations ? ro_rotations_create : ro_sphere_create)(&t.one, n, NULL));
    assert_ok(rotations ? ro_stiefel_create(&t.general, n, n, NULL)
                        : ro_oblique_create(&t.general, 1, n, NULL));
    assert_ok(ro_power_create(&t.many, t.one, COUNT, NULL));
    return t;
}

static void destroy(twins t)
{
    ro_manifold_destroy(t.many);
    ro_manifold_destroy(t.one);
    ro_manifold_destroy(t.general);
}

/* Returns the general code's results. The tolerance is absolute. */
static double *expect_agreement(twins t, map_fn *map, const double *x, const double *in,
                                double tolerance, const char *label)
{
    const size_t size = ro_point_size(t.one);
    double *want = doubles(COUNT * size), *single = doubles(COUNT * size),
           *lanes = doubles(COUNT * size);
    assert_ok(map(t.many, x, in, lanes));
    for (size_t at = 0; at < COUNT * size; at += size) {
        assert_ok(map(t.general, x + at, in + at, want + at));
        assert_ok(map(t.one, x + at, in + at, single + at));
    }
    for (size_t e = 0; e < COUNT * size; e++)
        cr_assert(fabs(single[e] - want[e]) <= tolerance && fabs(lanes[e] - want[e]) <= tolerance,
                  "%s on %s of size %zu: %.17g and %.17g for %.17g", label, ro_manifold_name(t.one),
                  size, single[e], lanes[e], want[e]);
    return want;
}

static double *steps_of(twins t, const double *x, double length)
{
    const size_t size = ro_point_size(t.one);
    double *u = doubles(COUNT * size);
    for (size_t i = 0; i < COUNT; i++)
        ro_vec_copy(size, tangent_at(t.one, i, x + i * size, length), u + i * size);
    return u;
}

static void agree_at_every_angle(twins t, double unit)
{
    const double angles[] = {0,           1e-170,      1e-9,         1e-3, 1,  2.5,
                             M_PI - 1e-3, M_PI - 1e-6, M_PI - 1e-10, 4,    300};
    const size_t size = ro_point_size(t.one);
    const double *x = point_on(t.many, 1);
    expect_agreement(t, ro_project, x, gaussians(COUNT * size), 1e-14, "project");
    for (size_t k = 0; k < LENGTH(angles); k++) {
        const double angle = angles[k], *u = steps_of(t, x, unit * angle);
        expect_agreement(t, ro_retract, x, u, 4e-15 * (1 + angle), "retract");
        const double *y = expect_agreement(t, ro_exp, x, u, 4e-15 * (1 + angle), "exp");
        /* The logarithm of a rotation stays well conditioned up to half a turn. */
        const double condition = unit > 1 || angle < 3 ? 1 : 1 / fabs(sin(angle));
        expect_agreement(t, ro_log, x, y, 2e-14 * condition, "log");
        double d, want, all, squares = 0;
        for (size_t at = 0; at < COUNT * size; at += size) {
            assert_ok(ro_dist(t.one, x + at, y + at, &d));
            assert_ok(ro_dist(t.general, x + at, y + at, &want));
            cr_assert_leq(fabs(d - want), 2e-14, "dist at %g", angle);
            squares += want * want;
        }
        assert_ok(ro_dist(t.many, x, y, &all));
        cr_assert_leq(fabs(all - sqrt(squares)), 1e-13, "dist in lanes at %g", angle);
    }
    destroy(t);
}

Test(closed_forms, rotations_agree_from_no_turn_to_many)
{
    agree_at_every_angle(twins_of(true, 2), M_SQRT2);
    agree_at_every_angle(twins_of(true, 3), M_SQRT2);
}

Test(closed_forms, spheres_agree_from_no_turn_to_many)
{
    static const size_t sizes[] = {2, 3, 4, 9, 13, 64};
    for (size_t i = 0; i < LENGTH(sizes); i++)
        agree_at_every_angle(twins_of(false, sizes[i]), 1);
}

Test(closed_forms, tiny_turns_keep_their_digits)
{
    ro_manifold *m;
    assert_ok(ro_rotations_create(&m, 3, NULL));
    const double t = 1e-170, x[] = {1, 0, 0, 0, 1, 0, 0, 0, 1}, y[] = {1, -t, 0, t, 1, 0, 0, 0, 1};
    double d, u[9];
    assert_ok(ro_dist(m, x, y, &d));
    assert_ok(ro_log(m, x, y, u));
    expect_near(2, (double[]){d / t, u[3] / t}, (double[]){M_SQRT2, 1}, 1e-15, "dist and log");
    ro_manifold_destroy(m);
}

Test(closed_forms, a_lane_that_fails_is_named)
{
    const twins t = twins_of(true, 3);
    double *x = point_on(t.many, 1), *y = copy_of((size_t)9 * COUNT, x),
           *u = doubles((size_t)9 * COUNT);
    for (size_t row = 0; row < 3; row++)
        ro_vec_scale(2, -1, y + 45 + 3 * row, y + 45 + 3 * row);
    assert_refused(ro_log(t.many, x, y, u), RO_UNDEFINED, "factor 5: the points are half a turn");
    ro_vec_scale(3, -1, y + 54, y + 54);
    assert_refused(ro_log(t.many, x, y, u), RO_NOT_ON_MANIFOLD,
                   "y: factor 6: the determinant is -1");
    x[27] += 1e-3;
    assert_refused(ro_log(t.many, x, y, u), RO_NOT_ON_MANIFOLD, "x: factor 3: not orthonormal");
    destroy(t);
}

static void power_conforms(const ro_manifold *m, const char *label)
{
    ro_manifold *power;
    assert_ok(ro_power_create(&power, m, 9, NULL));
    cr_expect_eq(ro_check_manifold(power, "trials=1 step=0.02", NULL), RO_OK, "%s: %s", label,
                 ro_last_error());
    ro_manifold_destroy(power);
}

Test(closed_forms, powers_of_every_manifold_conform)
{
    for_each_manifold(3, 2, power_conforms);
}
