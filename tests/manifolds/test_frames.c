/* What the conformance suite cannot see on frames: far points, and the choice of bases. */
#include "support/catalogue.h"

#include "linalg/vector.h"

enum { N = 9, P = 3, SIZE = N * P };

static double *turned(const double *x, const double *q)
{
    return plain_product(N, P, P, x, q);
}

Test(frames, grassmann_does_not_depend_on_the_bases)
{
    ro_manifold *m;
    assert_ok(ro_grassmann_create(&m, N, P, NULL));
    const double *x = point_on(m, 1), *y = point_on(m, 2), *u = tangent_at(m, 3, x, 1);
    const double *q = orthogonal(P), *r = orthogonal(P);
    double plain[SIZE], got[SIZE];
    for (int parallel = 0; parallel < 2; parallel++) {
        __typeof__(ro_transport) *carry = parallel ? ro_parallel_transport : ro_transport;
        assert_ok(carry(m, x, y, u, plain));
        assert_ok(carry(m, turned(x, q), turned(y, r), turned(u, q), got));
        expect_near(SIZE, got, turned(plain, r), 1e-12, "transport");
    }

    ro_workspace *w;
    ro_point *from, *to;
    assert_ok(ro_workspace_create(&w, m, 0));
    assert_ok(ro_point_create(&from, m));
    assert_ok(ro_point_create(&to, m));
    for (int turn = 0; turn < 2; turn++) {
        assert_ok(ro_point_set(from, turn ? turned(x, q) : x, w));
        assert_ok(ro_point_set(to, turn ? turned(y, r) : y, w));
        assert_ok(ro_point_difference(from, to, turn ? got : plain, w));
    }
    expect_near(SIZE, got, turned(plain, q), 1e-13, "difference");
    ro_point_destroy(from);
    ro_point_destroy(to);
    ro_workspace_destroy(w);
    ro_manifold_destroy(m);
}

/* On each side of every switch between a series, a Gram matrix and the SVD. */
static void undoes_steps(ro_manifold *m, double longest)
{
    const size_t size = ro_point_size(m);
    double *y = doubles(size), *back = doubles(size), d;
    for (uint64_t seed = 0; seed < 40; seed++) {
        const double length = longest * (double)(seed + 1) / 40;
        const double *x = point_on(m, seed), *u = tangent_at(m, seed, x, length);
        assert_ok(ro_exp(m, x, u, y));
        assert_ok(ro_log(m, x, y, back));
        assert_ok(ro_dist(m, x, y, &d));
        expect_near(size, back, u, 1e-11, ro_manifold_name(m));
        expect_near(1, &d, &length, 1e-12, ro_manifold_name(m));
        assert_ok(ro_retract(m, x, u, y));
        assert_ok(ro_inverse_retract(m, x, y, back));
        expect_near(size, back, u, 1e-11, ro_manifold_name(m));
    }
    ro_manifold_destroy(m);
}

#define UNDOES(create, longest)                                                                    \
    do {                                                                                           \
        assert_ok(create);                                                                         \
        undoes_steps(m, longest);                                                                  \
    } while (0)

Test(frames, long_steps_are_undone)
{
    ro_manifold *m;
    UNDOES(ro_stiefel_create(&m, 6, 3, NULL), 2.9);
    UNDOES(ro_stiefel_create(&m, 4, 3, "retraction=polar"), 2.9);
    UNDOES(ro_stiefel_create(&m, 7, 2, "metric=canonical retraction=cayley"), 2.6);
    UNDOES(ro_stiefel_create(&m, 60, 12, NULL), 6);
    UNDOES(ro_complex_stiefel_create(&m, 5, 2, NULL), 2.5);
    UNDOES(ro_grassmann_create(&m, 9, 1, NULL), 1.57);
    UNDOES(ro_complex_grassmann_create(&m, 5, 2, NULL), 1.57);
    UNDOES(ro_rotations_create(&m, 3, NULL), 4.44);
    UNDOES(ro_rotations_create(&m, 8, "retraction=cayley"), 5);
    UNDOES(ro_unitary_create(&m, 2, NULL), 3.14);
}

/* Random unitary matrices have eigenvalues all around the circle. */
Test(frames, exp_undoes_log_between_random_points_of_a_group)
{
    for (size_t n = 2; n < 40; n += 3) {
        ro_manifold *m;
        assert_ok((n % 4 < 2 ? ro_unitary_create : ro_rotations_create)(&m, n, NULL));
        const double *x = point_on(m, n), *y = point_on(m, n + 100);
        double *u = doubles(ro_point_size(m));
        assert_ok(ro_log(m, x, y, u));
        assert_ok(ro_exp(m, x, u, u));
        expect_near(ro_point_size(m), u, y, 1e-12, ro_manifold_name(m));
        ro_manifold_destroy(m);
    }
}

Test(frames, stiefel_with_one_column_is_the_sphere)
{
    ro_manifold *stiefel, *sphere;
    assert_ok(ro_stiefel_create(&stiefel, N, 1, NULL));
    assert_ok(ro_sphere_create(&sphere, N, NULL));
    double *x = point_on(sphere, 1), *y = point_on(sphere, 2), got[N], want[N];
    const double *u = tangent_at(sphere, 3, x, 1);
    assert_ok(ro_parallel_transport(stiefel, x, y, u, got));
    assert_ok(ro_parallel_transport(sphere, x, y, u, want));
    expect_near(N, got, want, 1e-13, "transport");
    ro_vec_scale(N, -1, x, y);
    cr_expect_eq(ro_log(stiefel, x, y, got), RO_UNDEFINED);
    ro_manifold_destroy(stiefel);
    ro_manifold_destroy(sphere);
}

Test(frames, the_two_components_of_square_frames_are_not_joined)
{
    ro_manifold *m;
    assert_ok(ro_stiefel_create(&m, 2, 2, NULL));
    double d;
    assert_refused(ro_dist(m, (double[]){1, 0, 0, 1}, (double[]){0.6, 0.8, 0.8, -0.6}, &d),
                   RO_UNDEFINED, "negate a column");
    ro_manifold_destroy(m);
}

Test(frames, the_stiefel_log_reports_failure)
{
    ro_manifold *m;
    assert_ok(ro_stiefel_create(&m, 3, 2, NULL));
    double u[6];
    assert_refused(ro_log(m, (double[]){1, 0, 0, 1, 0, 0}, (double[]){-1, 0, 0, 1, 0, 0}, u),
                   RO_UNDEFINED, "no geodesic was found");
    ro_manifold_destroy(m);
}

/* Projecting over k short pieces of the geodesic errs by c/k, which extrapolation removes. */
static double *projected_along(const ro_manifold *m, const double *x, const double *u,
                               const double *v, int pieces)
{
    double *carried = copy_of(SIZE, v), y[SIZE];
    for (int i = 1; i <= pieces; i++) {
        ro_vec_scale(SIZE, (double)i / pieces, u, y);
        assert_ok(ro_exp(m, x, y, y));
        assert_ok(ro_project(m, y, carried, carried));
    }
    return carried;
}

Test(frames, stiefel_parallel_transport_is_the_limit_of_projections)
{
    ro_manifold *m;
    assert_ok(ro_stiefel_create(&m, N, P, NULL));
    const double *x = point_on(m, 1), *u = tangent_at(m, 2, x, 2.5), *v = tangent_at(m, 3, x, 1);
    double y[SIZE], got[SIZE], want[SIZE];
    assert_ok(ro_exp(m, x, u, y));
    assert_ok(ro_parallel_transport(m, x, y, v, got));
    ro_vec_add(SIZE, 2, projected_along(m, x, u, v, 2000), -1, projected_along(m, x, u, v, 1000),
               want);
    expect_near(SIZE, got, want, 1e-6, "transport");
    ro_manifold_destroy(m);
}

Test(frames, generalized_frames_are_orthonormal_under_b)
{
    const double *b = with_spectrum(N, (double[]){1e-3, 1, 2, 3, 4, 5, 6, 7, 100});
    ro_manifold *m;
    assert_ok(ro_generalized_stiefel_create(&m, N, P, b, "retraction=polar"));
    double *x = point_on(m, 1);
    assert_ok(ro_retract(m, x, tangent_at(m, 2, x, 3), x));
    expect_near((size_t)P * P,
                plain_product(P, N, P, transposed(N, P, x), plain_product(N, N, P, b, x)),
                (double[]){1, 0, 0, 0, 1, 0, 0, 0, 1}, 1e-11, "X'BX");
    ro_manifold_destroy(m);
}
