/* GSL as an oracle that shares no code with the solvers or the manifolds. Its minimizers work in a
 * chart of R^9, and its ODE solver on the equations in the entries. */
#include "solvers/every_solver.h"
#include "solvers/published/notation.h"

#include <gsl/gsl_multifit_nlinear.h>
#include <gsl/gsl_multimin.h>
#include <gsl/gsl_odeiv2.h>

static vec product(vec a, vec b)
{
    vec c = {0};
    for (size_t e = 0; e < ENTRIES; e++)
        for (size_t k = 0; k < 3; k++)
            c.e[e] += a.e[e / 3 * 3 + k] * b.e[3 * k + e % 3];
    return c;
}

static vec transpose(vec a)
{
    const double *e = a.e;
    return (vec){{e[0], e[3], e[6], e[1], e[4], e[7], e[2], e[5], e[8]}};
}

static double dot(vec u, vec v)
{
    const vec p = product(u, transpose(v));
    return p.e[0] + p.e[4] + p.e[8];
}

/* z / |z|, or Z Z'. */
static vec chart(const gsl_vector *coordinates, const space *which)
{
    vec z;
    for (size_t j = 0; j < ENTRIES; j++)
        z.e[j] = gsl_vector_get(coordinates, j);
    return *which == SPD ? product(z, transpose(z)) : times(1 / sqrt(dot(z, z)), z);
}

static int charted_residuals(const gsl_vector *z, void *which, gsl_vector *r)
{
    for (size_t i = 0; i < TERMS; i++)
        gsl_vector_set(r, i, residual(i, chart(z, which)));
    return GSL_SUCCESS;
}

static double charted_cost(const gsl_vector *z, void *which)
{
    return cost_at(chart(z, which));
}

static vec by_least_squares(space which)
{
    gsl_multifit_nlinear_parameters parameters = gsl_multifit_nlinear_default_parameters();
    parameters.fdtype = GSL_MULTIFIT_NLINEAR_CTRDIFF;
    parameters.h_df = 1e-5;
    gsl_multifit_nlinear_fdf f = {charted_residuals, .n = TERMS, .p = ENTRIES, .params = &which};
    gsl_multifit_nlinear_workspace *w =
        gsl_multifit_nlinear_alloc(gsl_multifit_nlinear_trust, &parameters, TERMS, ENTRIES);
    const gsl_vector_view z = gsl_vector_view_array(start.e, ENTRIES);
    gsl_multifit_nlinear_init(&z.vector, &f, w);
    gsl_multifit_nlinear_driver(200, 1e-12, 0, 0, NULL, NULL, &(int){0}, w);
    const vec x = chart(w->x, &which);
    gsl_multifit_nlinear_free(w);
    return x;
}

static vec by_simplex(space which)
{
    gsl_multimin_function f = {charted_cost, ENTRIES, &which};
    gsl_multimin_fminimizer *s =
        gsl_multimin_fminimizer_alloc(gsl_multimin_fminimizer_nmsimplex2, ENTRIES);
    vec edges = {{0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1}};
    const gsl_vector_view z = gsl_vector_view_array(start.e, ENTRIES);
    const gsl_vector_view lengths = gsl_vector_view_array(edges.e, ENTRIES);
    gsl_multimin_fminimizer_set(s, &f, &z.vector, &lengths.vector);
    for (int k = 0; k < 3000; k++)
        gsl_multimin_fminimizer_iterate(s);
    const vec x = chart(s->x, &which);
    gsl_multimin_fminimizer_free(s);
    return x;
}

Test(published, every_solver_ends_where_gsl_does)
{
    for (space which = SPHERE; enter_space(which); which++) {
        const vec answer = by_least_squares(which);
        assert_near(by_simplex(which), answer, 1e-6, "GSL's two methods");
        FOR_EVERY_SOLVER (name) {
            vec x = start;
            cr_assert_eq(ro_solve(problem, name, NULL, x.e, NULL), RO_OK, "%s", ro_last_error());
            assert_near(x, answer, is_loose(name) ? 1e-3 : is_search(name) ? 1e-6 : 1e-7, name);
        }
        use_residuals();
        vec x = start;
        assert_ok(ro_solve(problem, "levenberg-marquardt", NULL, x.e, NULL));
        assert_near(x, answer, 1e-7, "levenberg-marquardt");
    }
}

/* x' = -grad f(x), which is -(G - (x.G) x) on the sphere and -X sym(G) X on SPD matrices. */
static int gradient_flow(double t, const double *values, double *velocity, void *which)
{
    (void)t;
    vec x, G = {0};
    memcpy(x.e, values, sizeof x.e);
    for (size_t i = 0; i < TERMS; i++)
        G = plus(G, times(residual(i, x) / TERMS, residual_gradient(i, x)));
    const vec v = *(const space *)which == SPD
                      ? times(-0.5, product(x, product(plus(G, transpose(G)), x)))
                      : minus(times(dot(x, G), x), G);
    memcpy(velocity, v.e, sizeof v.e);
    return GSL_SUCCESS;
}

static vec after_time_one(const char *name, const char *options, int steps)
{
    vec x = start;
    begin(name, options);
    for (int k = 0; k < steps; k++)
        x = iterate();
    return x;
}

/* Full steps of size h are a first-order scheme for the flow, or with a momentum mu for the flow
 * sped up by 1 / (1 - mu). So Richardson's extrapolation from h and h / 2 is of second order. */
Test(published, small_steps_follow_the_gradient_flow)
{
    static const char *const cases[][3] = {
        {"sgd", "batch=16 step=0.005", "batch=16 step=0.0025"},
        {"sgd", "batch=16 step=0.0025 momentum=0.5", "batch=16 step=0.00125 momentum=0.5"},
        {"nag", "batch=16 step=0.0025 momentum=0.5", "batch=16 step=0.00125 momentum=0.5"},
        {"svrg", "batch=16 step=0.005", "batch=16 step=0.0025"}};
    for (space which = SPHERE; enter_space(which); which++) {
        const gsl_odeiv2_system flow = {gradient_flow, NULL, ENTRIES, &which};
        gsl_odeiv2_driver *d =
            gsl_odeiv2_driver_alloc_y_new(&flow, gsl_odeiv2_step_rk8pd, 1e-3, 1e-11, 0);
        vec end = start;
        cr_assert_eq(gsl_odeiv2_driver_apply(d, &(double){0}, 1, end.e), GSL_SUCCESS);
        gsl_odeiv2_driver_free(d);
        for (size_t i = 0; i < LENGTH(cases); i++) {
            const vec coarse = after_time_one(cases[i][0], cases[i][1], 200);
            const vec fine = after_time_one(cases[i][0], cases[i][2], 400);
            assert_near(minus(times(2, fine), coarse), end, 2e-5, cases[i][1]);
        }
    }
}
