/* The factored manifolds, against the matrices that they stand for. */
#include "support/catalogue.h"

#include "linalg/decompose.h"
#include "linalg/vector.h"

enum { ROWS = 7, COLS = 6, RANK = 3, SPLIT = ROWS * RANK, ENTRIES = ROWS * COLS };

/* A B^T, from the part for L of one array and the part for V of another. */
static double *outer(const double *a, const double *b)
{
    return plain_product(ROWS, RANK, COLS, a, transposed(COLS, RANK, b + SPLIT));
}

static double *velocity(const double *x, const double *u)
{
    double *sum = outer(u, x);
    ro_vec_add(ENTRIES, 1, sum, 1, outer(x, u), sum);
    return sum;
}

static double *truncated(double *a)
{
    ro_arena arena;
    cr_assert(ro_arena_init(&arena, ro_mat_scratch(RO_REAL, ROWS, COLS)));
    const ro_mat U = ro_mat_real(doubles(ENTRIES), ROWS, COLS);
    const ro_mat Vh = ro_mat_real(doubles(ENTRIES), COLS, COLS);
    double values[COLS];
    cr_assert(ro_mat_svd(ro_mat_real(a, ROWS, COLS), U, values, Vh, &arena));
    ro_arena_free(&arena);
    ro_vec_zero(COLS - RANK, values + RANK);
    ro_mat_scale_rows(values, Vh, Vh);
    return plain_product(ROWS, COLS, COLS, U.v, Vh.v);
}

Test(low_rank, the_retraction_is_the_truncated_svd_at_any_condition)
{
    ro_manifold *m;
    assert_ok(ro_fixed_rank_create(&m, ROWS, COLS, RANK, NULL));
    const double least[] = {1, 1e-3, 1e-6}, lengths[] = {1e-7, 0.5, 50};
    for (size_t i = 0; i < LENGTH(least) * LENGTH(lengths); i++) {
        double *x = point_on(m, i), *y = doubles(ro_point_size(m));
        ro_mat_scale_cols(ro_mat_real(x, ROWS, RANK), (double[]){1, least[i / 3], 1},
                          ro_mat_real(x, ROWS, RANK));
        const double length = lengths[i % 3], *u = tangent_at(m, i, x, length);
        double *sum = velocity(x, u);
        expect_near(1, &(double){ro_vec_norm(ENTRIES, sum)}, &length, 1e-12, "the metric");
        ro_vec_add(ENTRIES, 1, sum, 1, outer(x, x), sum);
        assert_ok(ro_retract(m, x, u, y));
        expect_near(ENTRIES, outer(y, y), truncated(sum), 1e-12, "the retraction");
    }
    ro_manifold_destroy(m);
}

Test(low_rank, the_transport_is_the_orthogonal_projection)
{
    ro_manifold *m;
    assert_ok(ro_fixed_rank_create(&m, ROWS, COLS, RANK, NULL));
    const double *x = point_on(m, 1), *y = point_on(m, 2), *u = tangent_at(m, 3, x, 1);
    double *v = doubles(ro_point_size(m));
    assert_ok(ro_transport(m, x, y, u, v));
    for (uint64_t seed = 4; seed < 8; seed++) {
        const double *probe = velocity(y, tangent_at(m, seed, y, 1));
        cr_expect_float_eq(ro_vec_dot(ENTRIES, velocity(y, v), probe),
                           ro_vec_dot(ENTRIES, velocity(x, u), probe), 1e-13);
    }
    ro_manifold_destroy(m);
}

/* |X|^2 / 2 written as |L|^2 / 2 has the identity for its Hessian. */
Test(low_rank, a_cost_may_rely_on_v_being_orthonormal)
{
    ro_manifold *m;
    assert_ok(ro_fixed_rank_create(&m, ROWS, COLS, RANK, NULL));
    const size_t size = ro_point_size(m);
    const double *x = point_on(m, 1), *u = tangent_at(m, 2, x, 1);
    double *egrad = doubles(size), *ehess = doubles(size), *hess = doubles(size);
    ro_vec_copy(SPLIT, x, egrad);
    ro_vec_copy(SPLIT, u, ehess);
    assert_ok(ro_convert_hessian(m, x, egrad, ehess, u, hess));
    expect_near(size, hess, u, 1e-13, "the Hessian");
    ro_manifold_destroy(m);
}

Test(low_rank, quotients_do_not_depend_on_the_factors)
{
    __typeof__(ro_psd_create) *const creates[] = {ro_psd_create, ro_elliptope_create,
                                                  ro_spectrahedron_create};
    for (size_t i = 0; i < LENGTH(creates); i++) {
        ro_manifold *m;
        assert_ok(creates[i](&m, ROWS, RANK, NULL));
        const double *x = point_on(m, 1), *y = point_on(m, 2), *u = tangent_at(m, 3, x, 1);
        const double *q = orthogonal(RANK);
        double plain[SPLIT], got[SPLIT];
        assert_ok(ro_transport(m, x, y, u, plain));
        assert_ok(ro_transport(m, x, plain_product(ROWS, RANK, RANK, y, q), u, got));
        expect_near(SPLIT, got, plain_product(ROWS, RANK, RANK, plain, q), 1e-12,
                    ro_manifold_name(m));
        ro_manifold_destroy(m);
    }
}

Test(low_rank, a_factor_that_has_lost_rank_still_has_a_projection)
{
    ro_manifold *m;
    assert_ok(ro_elliptope_create(&m, 3, 3, NULL));
    const double x[] = {1, 0, 0, -1, 0, 0, 1, 0, 0};
    double once[9], twice[9];
    assert_ok(ro_project(m, x, gaussians(9), once));
    assert_ok(ro_project(m, x, once, twice));
    expect_near(9, twice, once, 1e-14, "the projection");
    ro_manifold_destroy(m);
}
