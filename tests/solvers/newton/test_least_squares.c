#include "solvers/every_solver.h"

/* Rosenbrock's valley, whose residuals vanish at (1, 1). */
static int valley(const ro_batch *b, double *r, void *scale)
{
    r[0] = *(double *)scale * 10 * (b->x[1] - b->x[0] * b->x[0]);
    r[1] = *(double *)scale * (1 - b->x[0]);
    return 0;
}

static int valley_adjoint(const ro_batch *b, const double *v, double *out, void *scale)
{
    out[0] = *(double *)scale * (-20 * b->x[0] * v[0] - v[1]);
    out[1] = *(double *)scale * 10 * v[0];
    return 0;
}

static int valley_derivative(const ro_batch *b, const double *u, double *out, void *scale)
{
    out[0] = *(double *)scale * 10 * (u[1] - 2 * b->x[0] * u[0]);
    out[1] = *(double *)scale * -u[0];
    return 0;
}

Test(least_squares, with_any_of_the_derivatives_at_any_scale)
{
    const ro_functions forms[] = {{2, valley, valley_adjoint, valley_derivative},
                                  {2, valley, valley_adjoint, NULL},
                                  {2, valley, NULL, NULL}};
    double scales[] = {1, 1e-13, 1e13};
    ro_manifold *m;
    assert_ok(ro_euclidean_create(&m, 2, NULL));
    for (size_t i = 0; i < 9; i++) {
        fixture f = {.x = (double[]){-1.2, 1}};
        assert_ok(ro_least_squares_create(&f.problem, m, forms + i / 3, scales + i % 3, 0));
        assert_ok(ro_check_gradient(f.problem, NULL, NULL, NULL));
        const size_t iterations = solve(&f, "auto", NULL).iterations;
        cr_assert_leq(iterations, 40, "%zu: %zu", i, iterations);
        cr_assert_leq(relative_error(2, f.x, (double[]){1, 1}), 1e-7, "%zu", i);
        ro_problem_destroy(f.problem);
    }
    ro_manifold_destroy(m);
}

enum { POINTS = 12 };

typedef struct {
    const double *from, *to;
} pairs;

static int misfit(const ro_batch *b, double *r, void *data)
{
    const pairs *p = data;
    for (size_t e = 0; e < (size_t)3 * POINTS; e++) {
        r[e] = -p->to[e];
        for (size_t k = 0; k < 3; k++)
            r[e] += p->from[e / 3 * 3 + k] * b->x[k * 3 + e % 3];
    }
    return 0;
}

Test(least_squares, recovers_a_rotation_under_every_solver)
{
    fixture f = {.x = doubles(9)};
    double rotation[9];
    assert_ok(ro_rotations_create(&f.manifold, 3, NULL));
    assert_ok(ro_random_point(f.manifold, 5, rotation));
    pairs p = {gaussians((size_t)3 * POINTS), NULL};
    p.to = plain_product(POINTS, 3, 3, p.from, rotation);
    const ro_functions residuals = {.count = (size_t)3 * POINTS, .values = misfit};
    assert_ok(ro_least_squares_create(&f.problem, f.manifold, &residuals, &p, 0));
    FOR_EVERY_SOLVER (name) {
        assert_ok(ro_random_point(f.manifold, 6, f.x));
        const ro_result r = solve(&f, name, NULL);
        cr_assert_leq(relative_error(9, f.x, rotation), is_loose(name) ? 1e-3 : 1e-6, "%s", name);
        if (strcmp(name, "levenberg-marquardt") == 0)
            cr_assert_leq(r.iterations, 12);
    }
    release(&f);
}
