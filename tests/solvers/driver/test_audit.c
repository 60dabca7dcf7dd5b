/* What a user may get wrong, or leave unsaid, about a gradient or a manifold. */
#include "solvers/every_solver.h"

#include <riemopt/vtable.h>

typedef struct {
    size_t n, wrong;
    double factor, shift; /* of that entry of the gradient */
} mistake;

static int misderived(const ro_batch *b, double *f, double *g, void *data)
{
    const mistake *k = data;
    for (size_t i = 0; i < k->n; i++) {
        const double e = b->x[i] - 2 - sin((double)i);
        *f += e * e;
        g[i] = i == k->wrong ? 2 * e * k->factor + k->shift : 2 * e;
    }
    return 0;
}

/* The cost alone may lead to the answer, and then the claim is true. */
static ro_status solve_mistake(mistake k, const char *name, double start)
{
    fixture f = {.x = doubles(k.n)};
    for (size_t i = 0; i < k.n; i++)
        f.x[i] = start;
    assert_ok(ro_euclidean_create(&f.manifold, k.n, NULL));
    assert_ok(ro_problem_create(&f.problem, f.manifold, 1, misderived, &k, 0));
    const ro_status status = ro_solve(f.problem, name, NULL, f.x, NULL);
    const double miss = fabs(f.x[k.wrong] - 2 - sin((double)k.wrong));
    cr_expect(status == RO_OK ? miss < 1e-6 : status == RO_NOT_CONVERGED, "%s, %zu: off by %g",
              name, k.n, miss);
    release(&f);
    return status;
}

Test(audit, one_wrong_entry_of_a_gradient_in_any_dimension)
{
    static const char *const names[] = {"lbfgs", "trust-regions", "bb", "svrg"};
    static const size_t sizes[] = {1, 2, 30, 3000};
    for (size_t i = 0; i < LENGTH(names) * LENGTH(sizes); i++) {
        const char *name = names[i % LENGTH(names)];
        const size_t n = sizes[i / LENGTH(names)];
        for (int start = 0; start < 2; start++) {
            if (solve_mistake((mistake){n, n / 2, 0, 0}, name, start) != RO_OK)
                cr_expect(strstr(ro_last_error(), "gradient right"), "%s", ro_last_error());
            solve_mistake((mistake){n, n / 2, 1, 0.01}, name, start);
            assert_ok(solve_mistake((mistake){n, n / 2, 1, 0}, name, start));
        }
    }
}

static int first_column(const ro_batch *b, double *f, double *g, void *data)
{
    (void)data;
    for (size_t i = 0; i < 5; i++)
        for (size_t j = 0; j < 2; j++) {
            const double w = (double)((i + 1) * (j + 1)), x = b->x[2 * i + j];
            *f += w * x * x;
            if (g)
                g[2 * i + j] = 2 * w * x;
        }
    return 0;
}

Test(audit, a_cost_that_depends_on_the_basis)
{
    ro_status (*const creators[])(ro_manifold **, size_t, size_t, const char *) = {
        ro_grassmann_create, ro_elliptope_create, ro_spectrahedron_create};
    for (size_t i = 0; i < 2 * sizeof creators / sizeof *creators; i++) {
        ro_manifold *factor;
        fixture f = {.x = doubles(10)};
        assert_ok(creators[i / 2](&factor, 5, 2, NULL));
        assert_ok(ro_power_create(&f.manifold, factor, 1, NULL));
        assert_ok(ro_problem_create(&f.problem, f.manifold, 1, first_column, NULL,
                                    i % 2 ? RO_COST_ONLY : 0));
        assert_ok(ro_random_point(f.manifold, i, f.x));
        assert_refused(ro_solve(f.problem, NULL, NULL, f.x, NULL), RO_NOT_CONVERGED,
                       "columns are mixed");
        release(&f);
        ro_manifold_destroy(factor);
    }
}

/* ---- A circle of any radius, with the required operations alone. */

static double radius;

static ro_status contains(const ro_point *x, ro_workspace *w)
{
    (void)x, (void)w;
    return RO_OK;
}

static ro_status put_on_circle(double a, double b, double *x)
{
    x[0] = a / hypot(a, b) * radius;
    x[1] = b / hypot(a, b) * radius;
    return RO_OK;
}

static ro_status random_point(const ro_manifold *m, double *x, ro_workspace *w)
{
    (void)m;
    ro_random_normal(w, 2, x);
    return put_on_circle(x[0], x[1], x);
}

static double inner(const ro_point *x, const double *u, const double *v, ro_workspace *w)
{
    (void)x, (void)w;
    return u[0] * v[0] + u[1] * v[1];
}

static void project(const ro_point *at, const double *z, double *u, ro_workspace *w)
{
    const double *x = ro_point_values(at), along = inner(at, x, z, w) / radius / radius;
    u[0] = z[0] - along * x[0];
    u[1] = z[1] - along * x[1];
}

static ro_status retract(const ro_point *at, const double *u, double *y, ro_workspace *w)
{
    (void)w;
    const double *x = ro_point_values(at);
    return put_on_circle(x[0] + u[0], x[1] + u[1], y);
}

static int from_outside(const ro_batch *b, double *f, double *g, void *data)
{
    (void)data;
    for (int i = 0; i < 2; i++) {
        *f += pow(b->x[i] - (3 + i) * radius, 2);
        if (g)
            g[i] = 2 * (b->x[i] - (3 + i) * radius);
    }
    return 0;
}

Test(audit, a_manifold_of_any_size_that_states_no_scale)
{
    static const char *const names[] = {"lbfgs", "cg", "trust-regions", "nelder-mead"};
    const ro_manifold_ops ops = {.size = sizeof ops,
                                 .name = "circle",
                                 .contains = contains,
                                 .random_point = random_point,
                                 .inner = inner,
                                 .project = project,
                                 .convert_gradient = project,
                                 .retract = retract};
    for (int decade = -12; decade <= 9; decade += 3)
        for (size_t i = 0; i < 2 * LENGTH(names); i++) {
            radius = pow(10, decade);
            fixture f = {.x = (double[]){-radius, 0}};
            assert_ok(ro_manifold_create(&f.manifold, &ops,
                                         &(ro_manifold_sizes){1, .point_size = 2}, NULL, 0));
            assert_ok(ro_problem_create(&f.problem, f.manifold, 1, from_outside, NULL,
                                        i % 2 ? RO_COST_ONLY : 0));
            solve(&f, names[i / 2], NULL);
            cr_expect_leq(fabs(f.x[0] / radius - 0.6), is_search(names[i / 2]) ? 1e-6 : 1e-8,
                          "%s, radius %g: %.12g", names[i / 2], radius, f.x[0] / radius);
            release(&f);
        }
}
