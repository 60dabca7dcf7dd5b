/* A power of positive arrays runs as one array, and a single factor by its own entries. */
#include "support/catalogue.h"

enum { COUNT = 37, N = 3, SIZE = COUNT * N, RESULTS = 6 };

/* Each result has a stride of SIZE. Returns the inner product. */
static double apply_each(const ro_manifold *m, const double *x, const double *y, const double *u,
                         const double *z, double *out)
{
    double inner;
    assert_ok(ro_project(m, x, z, out));
    assert_ok(ro_convert_gradient(m, x, z, out += SIZE));
    assert_ok(ro_convert_hessian(m, x, z, y, u, out += SIZE));
    assert_ok(ro_retract(m, x, u, out += SIZE));
    assert_ok(ro_inverse_retract(m, x, y, out += SIZE));
    assert_ok(ro_inner(m, x, u, out, &inner));
    assert_ok(ro_transport(m, x, y, u, out + SIZE));
    return inner;
}

Test(positive, a_power_agrees_with_its_factors)
{
    for (int simplex = 0; simplex < 2; simplex++) {
        ro_manifold *factor, *power;
        assert_ok((simplex ? ro_simplex_create : ro_positive_create)(&factor, N, NULL));
        assert_ok(ro_power_create(&power, factor, COUNT, NULL));
        const double *x = point_on(power, 1), *y = point_on(power, 2), *z = gaussians(SIZE);
        const double *u = tangent_at(power, 3, x, 2);
        double got[RESULTS * SIZE], want[RESULTS * SIZE], sum = 0;
        const double inner = apply_each(power, x, y, u, z, got);
        for (size_t at = 0; at < SIZE; at += N)
            sum += apply_each(factor, x + at, y + at, u + at, z + at, want + at);
        expect_near(LENGTH(got), got, want, 1e-13, ro_manifold_name(factor));
        expect_near(1, &inner, &sum, 1e-12, "inner");
        ro_manifold_destroy(power);
        ro_manifold_destroy(factor);
    }
}
