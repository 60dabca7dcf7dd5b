/* Each checker passes what is right, and catches a planted mistake. */
#include "problem/problem.h"
#include "support/costs.h"

#include <stdio.h>
#include <unistd.h>

Test(checkers, pass_what_is_right_at_any_scale_and_at_the_minimum)
{
    fixture *fixtures[] = {rayleigh(1e13), brockett(9, 3, 1e-13), small_pca(50, 6, 2, 1),
                           log_determinant(1), bowl_of(5, 10)};
    for (size_t i = 0; i < sizeof fixtures / sizeof(fixture *); i++) {
        fixture *f = fixtures[i];
        ro_check_report r;
        for (int solved = 0; solved < 2; solved++) {
            assert_ok(ro_check_gradient(f->problem, f->x, NULL, &r));
            cr_assert_float_eq(r.slope, 2, 0.05, "%zu: %g", i, r.slope);
            assert_ok(ro_check_retraction(f->manifold, f->x, NULL, NULL));
            assert_ok(ro_check_transport(f->manifold, f->x, NULL, NULL));
            if (f->problem->hessian)
                assert_ok(ro_check_hessian(f->problem, f->x, NULL, NULL));
            assert_ok(ro_solve(f->problem, NULL, NULL, f->x, NULL));
        }
        release(f);
    }
}

static ro_cost_fn right_cost;
static ro_hessian_fn right_hessian;

static int slightly_steep(const ro_batch *b, double *cost, double *grad, void *data)
{
    right_cost(b, cost, grad, data);
    for (size_t e = 0; grad && e < ro_point_size(b->point->manifold); e++)
        grad[e] *= 1.0001;
    return 0;
}

static int slightly_stiff(const ro_batch *b, const double *u, double *out, void *data)
{
    right_hessian(b, u, out, data);
    for (size_t e = 0; e < ro_point_size(b->point->manifold); e++)
        out[e] *= 1.001;
    return 0;
}

/* This adds nothing to <u, H u>, so no slope shows it. */
static int twisted(const ro_batch *b, const double *u, double *out, void *data)
{
    out[0] += u[1];
    out[1] -= u[0];
    return right_hessian(b, u, out, data);
}

Test(checkers, catch_wrong_derivatives)
{
    fixture *f = brockett(9, 3, 1);
    ro_problem *p = f->problem;
    ro_check_report r;
    right_cost = p->cost;
    right_hessian = p->hessian;
    p->hessian = slightly_stiff;
    assert_refused(ro_check_hessian(p, NULL, NULL, &r), RO_BAD_ARGUMENT, "Hessian is wrong");
    cr_assert_float_eq(r.slope, 2, 0.4);
    p->hessian = twisted;
    assert_refused(ro_check_hessian(p, NULL, NULL, &r), RO_BAD_ARGUMENT, "not symmetric");
    p->hessian = NULL;
    assert_refused(ro_check_hessian(p, NULL, NULL, &r), RO_UNSUPPORTED, "no Hessian");

    p->flags = RO_RIEMANNIAN;
    assert_refused(ro_check_gradient(p, NULL, NULL, &r), RO_BAD_ARGUMENT, "not tangent");
    p->flags = 0;
    p->cost = slightly_steep;
    assert_refused(ro_check_gradient(p, NULL, NULL, &r), RO_BAD_ARGUMENT, "gradient is wrong");
    cr_assert_float_eq(r.slope, 1, 0.4);
    release(f);
}

static int first_entry(const ro_batch *b, double *out, void *data)
{
    (void)data;
    out[0] = b->x[0];
    return 0;
}

static int first_of(const ro_batch *b, const double *v, double *out, void *data)
{
    (void)b, (void)data;
    out[0] = v[0];
    return 0;
}

static int twice_first_of(const ro_batch *b, const double *v, double *out, void *data)
{
    return first_of(b, (double[]){2 * v[0]}, out, data);
}

Test(checkers, catch_wrong_derivatives_of_constraints_and_residuals)
{
    fixture *f = rayleigh(1);
    assert_ok(ro_problem_set_constraints(f->problem,
                                         &(ro_functions){1, first_entry, twice_first_of, NULL}, 1));
    assert_refused(ro_check_gradient(f->problem, NULL, NULL, NULL), RO_BAD_ARGUMENT, "slope 1");
    ro_problem *p;
    assert_ok(ro_least_squares_create(
        &p, f->manifold, &(ro_functions){1, first_entry, first_of, twice_first_of}, NULL, 0));
    assert_refused(ro_check_gradient(p, NULL, NULL, NULL), RO_BAD_ARGUMENT, "residuals");
    ro_problem_destroy(p);
    release(f);
}

static ro_status half_step(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    return x->manifold->ops.exp(x, (double[]){u[0] / 2, u[1] / 2, u[2] / 2}, y, w);
}

static ro_status straight_step(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    (void)w;
    for (size_t i = 0; i < 3; i++)
        y[i] = x->values[i] + u[i];
    return RO_OK;
}

static ro_status identity(const ro_point *x, const ro_point *y, const double *u, double *v,
                          ro_workspace *w)
{
    (void)x, (void)y, (void)w;
    memcpy(v, u, 3 * sizeof *u);
    return RO_OK;
}

static ro_status halving(const ro_point *x, const ro_point *y, const double *u, double *v,
                         ro_workspace *w)
{
    const double share = x->values[0] == y->values[0] ? 1 : 0.5;
    ro_point_project(y, (double[]){share * u[0], share * u[1], share * u[2]}, v, w);
    return RO_OK;
}

Test(checkers, catch_wrong_maps)
{
    ro_manifold *m;
    ro_check_report r;
    assert_ok(ro_sphere_create(&m, 3, NULL));
    assert_ok(ro_check_retraction(m, NULL, NULL, &r));
    cr_assert_float_eq(r.slope, 3, 0.05, "normalizing is of second order");
    m->ops.transport = identity;
    assert_refused(ro_check_transport(m, NULL, NULL, NULL), RO_BAD_ARGUMENT, "not tangent");
    m->ops.transport = halving;
    assert_refused(ro_check_transport(m, NULL, NULL, NULL), RO_BAD_ARGUMENT, "transport is wrong");
    m->ops.retract = half_step;
    assert_refused(ro_check_retraction(m, NULL, NULL, NULL), RO_BAD_ARGUMENT, "slope 1");
    m->ops.retract = straight_step;
    assert_refused(ro_check_retraction(m, NULL, NULL, NULL), RO_BAD_ARGUMENT, "leaves");
    ro_manifold_destroy(m);
}

Test(checkers, write_a_script_with_its_data)
{
    char path[] = "/tmp/riemopt-check-XXXXXX", options[64], line[256];
    close(mkstemp(path));
    snprintf(options, sizeof options, "plot=%s", path);
    fixture *f = rayleigh(1);
    assert_ok(ro_check_gradient(f->problem, NULL, options, NULL));
    FILE *script = fopen(path, "r");
    size_t rows = 0, titles = 0;
    while (fgets(line, sizeof line, script)) {
        rows += strtod(line, NULL) > 0;
        titles += strstr(line, "gradient: slope 2.00") != NULL;
    }
    fclose(script);
    unlink(path);
    cr_assert(rows == 51 && titles == 1);
    assert_refused(ro_check_gradient(f->problem, NULL, "plot=/dev/full", NULL), RO_IO_ERROR,
                   "space");
    release(f);
}
