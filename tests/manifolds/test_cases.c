/* The reference cases, through the public functions. */
#include "support/cases.h"

#include "linalg/decompose.h"
#include "linalg/vector.h"

#include <criterion/criterion.h>
#include <riemopt.h>

static bool is(const reference_case *c, const char *op)
{
    return strcmp(c->op, op) == 0;
}

/* Runs the case on m, and frees m. */
static ro_status operate(ro_manifold *m, const reference_case *c, double *got)
{
    const double *x = c->inputs[0].v, *second = c->inputs[1].v;
    const ro_status status = is(c, "dist")  ? ro_dist(m, x, second, got)
                             : is(c, "log") ? ro_log(m, x, second, got)
                             : is(c, "exp") ? ro_exp(m, x, second, got)
                             : is(c, "transport")
                                 ? ro_parallel_transport(m, x, second, c->inputs[2].v, got)
                                 : ro_retract(m, x, second, got);
    ro_manifold_destroy(m);
    return status;
}

static ro_status on_sphere(const reference_case *c, double *got)
{
    ro_manifold *m;
    cr_assert_eq(ro_sphere_create(&m, c->inputs[0].rows, NULL), RO_OK);
    return operate(m, c, got);
}

static ro_status on_stiefel(const reference_case *c, double *got)
{
    ro_manifold *m;
    const char *options = is(c, "retract_polar") ? "retraction=polar" : NULL;
    cr_assert_eq(ro_stiefel_create(&m, c->inputs[0].rows, c->inputs[0].cols, options), RO_OK);
    return operate(m, c, got);
}

/* The answer of exp is the projector. */
static ro_status on_grassmann(const reference_case *c, double *got)
{
    const size_t n = c->inputs[0].rows, p = c->inputs[0].cols;
    ro_manifold *m;
    cr_assert_eq(ro_grassmann_create(&m, n, p, NULL), RO_OK);
    double basis[CASE_MOST_ENTRIES] = {0};
    const ro_status status = operate(m, c, is(c, "exp") ? basis : got);
    if (is(c, "exp"))
        ro_mat_gram(ro_adj(ro_mat_real(basis, n, p)), ro_mat_real(got, n, n));
    return status;
}

static ro_status on_rotations(const reference_case *c, double *got)
{
    ro_manifold *m;
    cr_assert_eq(ro_rotations_create(&m, c->inputs[0].rows, NULL), RO_OK);
    return operate(m, c, got);
}

static ro_status definite(const reference_case *c, ro_status status, const double *got)
{
    case_matrix factor = c->inputs[0];
    ro_vec_copy(factor.rows * factor.cols, got, factor.v);
    cr_expect(status != RO_OK || ro_mat_cholesky(ro_mat_real(factor.v, factor.rows, factor.cols)),
              "%s: the result is not positive definite", c->name);
    return status;
}

static ro_status on_spd(const reference_case *c, double *got)
{
    ro_manifold *m;
    cr_assert_eq(ro_spd_create(&m, c->inputs[0].rows, NULL), RO_OK);
    const ro_status status = operate(m, c, got);
    return is(c, "exp") ? definite(c, status, got) : status;
}

static ro_status mean(const reference_case *c, double *got)
{
    const size_t n = c->inputs[0].rows;
    double points[CASE_MOST_INPUTS * CASE_MOST_ENTRIES];
    for (size_t i = 0; i < c->count; i++)
        ro_vec_copy(n * n, c->inputs[i].v, points + i * n * n);
    ro_manifold *m;
    cr_assert_eq(ro_spd_create(&m, n, NULL), RO_OK);
    const ro_status status = ro_frechet_mean(m, c->count, points, NULL, NULL, got, NULL);
    ro_manifold_destroy(m);
    return definite(c, status, got);
}

static ro_status logm_backward(const reference_case *c, double *got)
{
    return ro_spd_logm_backward(c->inputs[0].rows, c->inputs[0].v, c->inputs[1].v, got);
}

Test(cases, spd)
{
    expect_cases("spd", on_spd);
}

Test(cases, mean)
{
    expect_cases("spd_mean", mean);
}

Test(cases, backprop)
{
    expect_cases("spd_backprop", logm_backward);
}

Test(cases, sphere)
{
    expect_cases("sphere", on_sphere);
}

Test(cases, stiefel)
{
    expect_cases("stiefel", on_stiefel);
}

Test(cases, grassmann)
{
    expect_cases("grassmann", on_grassmann);
}

Test(cases, rotations)
{
    expect_cases("rotations", on_rotations);
}
