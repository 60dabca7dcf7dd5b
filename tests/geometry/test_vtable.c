/* A user's manifold with only the required operations: the unit circle. */
#include "support/checks.h"

#include <riemopt/gsl.h>
#include <riemopt/vtable.h>

static ro_status contains(const ro_point *x, ro_workspace *w)
{
    (void)w;
    const double *v = ro_point_values(x);
    return fabs(hypot(v[0], v[1]) - 1) < 1e-9 ? RO_OK
                                              : ro_fail(RO_NOT_ON_MANIFOLD, "off the circle");
}

static ro_status random_point(const ro_manifold *m, double *x, ro_workspace *w)
{
    (void)m;
    const double angle = 2 * M_PI * ro_random_uniform(w);
    x[0] = cos(angle);
    x[1] = sin(angle);
    return RO_OK;
}

static double inner(const ro_point *x, const double *u, const double *v, ro_workspace *w)
{
    (void)x, (void)w;
    return u[0] * v[0] + u[1] * v[1];
}

static void project(const ro_point *x, const double *z, double *u, ro_workspace *w)
{
    const double *v = ro_point_values(x), along = inner(x, v, z, w);
    u[0] = z[0] - along * v[0];
    u[1] = z[1] - along * v[1];
}

static ro_status retract(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    double *sum = ro_scratch(w, 100000); /* far more than was declared */
    for (size_t i = 0; i < 2; i++)
        sum[i] = ro_point_values(x)[i] + u[i];
    for (size_t i = 0; i < 2; i++)
        y[i] = sum[i] / hypot(sum[0], sum[1]);
    return RO_OK;
}

static const ro_manifold_ops ops = {.size = sizeof ops,
                                    .name = "circle",
                                    .contains = contains,
                                    .random_point = random_point,
                                    .inner = inner,
                                    .project = project,
                                    .convert_gradient = project,
                                    .retract = retract};
static const ro_manifold_sizes sizes = {.dimension = 1, .point_size = 2};

static int height(const ro_batch *b, double *cost, double *grad, void *data)
{
    (void)data;
    *cost += b->x[1];
    if (grad)
        grad[1] += 1;
    return 0;
}

Test(vtable, the_required_operations_are_enough_to_solve)
{
    ro_manifold *m;
    ro_problem *p;
    double x[2], d;
    assert_ok(ro_manifold_create(&m, &ops, &sizes, NULL, 0));
    assert_ok(ro_problem_create(&p, m, 1, height, NULL, 0));
    for (size_t i = 0; ro_solver_list(i); i++) {
        assert_ok(ro_random_point(m, i, x));
        assert_ok(ro_solve(p, ro_solver_list(i), NULL, x, NULL));
        cr_assert_float_eq(x[1], -1, 1e-6, "%s", ro_solver_list(i));
    }
    cr_assert_eq(ro_manifold_capabilities(m), 0);
    assert_refused(ro_solve(p, "nag", "form=exp", x, NULL), RO_UNSUPPORTED,
                   "circle has no exponential map");
    assert_refused(ro_dist(m, x, x, &d), RO_UNSUPPORTED, "distance");
    assert_refused(ro_frechet_mean(m, 1, x, NULL, NULL, x, NULL), RO_UNSUPPORTED, "logarithm");
    ro_problem_destroy(p);
    ro_manifold_destroy(m);
}

Test(vtable, a_missing_operation_is_named)
{
    ro_manifold *m;
    ro_manifold_ops partial = ops;
    partial.retract = NULL;
    assert_refused(ro_manifold_create(&m, &partial, &sizes, NULL, 0), RO_BAD_ARGUMENT, "retract");
    partial.size = 0;
    assert_refused(ro_manifold_create(&m, &partial, &sizes, NULL, 0), RO_BAD_ARGUMENT, "sizeof");
    cr_assert_null(m);
}

Test(vtable, array_functions_check_and_work_in_place)
{
    ro_manifold *m;
    double x[] = {1, 0}, u[] = {0, 0.75};
    assert_ok(ro_manifold_create(&m, &ops, &sizes, NULL, 0));
    assert_refused(ro_retract(m, u, x, x), RO_NOT_ON_MANIFOLD, "x: off the circle");
    assert_refused(ro_retract(m, x, (double[]){0, NAN}, x), RO_BAD_ARGUMENT, "u: entry 1 is NaN");
    assert_refused(ro_retract(m, x, u, NULL), RO_BAD_ARGUMENT, "y is NULL");
    assert_ok(ro_retract(m, x, u, x));
    cr_assert_leq(relative_error(2, x, (double[]){0.8, 0.6}), 1e-15);
    ro_manifold_destroy(m);
}

Test(vtable, gsl_adapters_copy_nothing)
{
    ro_manifold *m;
    assert_ok(ro_stiefel_create(&m, 4, 2, NULL));
    gsl_matrix *x = gsl_matrix_alloc(4, 2), *wide = gsl_matrix_alloc(4, 3);
    cr_assert_eq(ro_gsl_matrix(m, x), x->data);
    assert_ok(ro_random_point(m, 0, ro_gsl_matrix(m, x)));
    const gsl_matrix view = ro_gsl_view(x->data, 4, 2);
    cr_assert(gsl_matrix_equal(&view, x));
    gsl_matrix_view part = gsl_matrix_submatrix(wide, 0, 0, 4, 2);
    cr_assert(!ro_gsl_matrix(m, &part.matrix) && strstr(ro_last_error(), "gaps"));
    cr_assert(!ro_gsl_matrix(m, wide) && strstr(ro_last_error(), "12 entries"));
    gsl_matrix_free(x);
    gsl_matrix_free(wide);
    ro_manifold_destroy(m);
}
