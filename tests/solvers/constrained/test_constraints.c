#include "solvers/every_solver.h"

static double units[2];

/* On the sphere: x_0 = 0.6, x_2 >= 0.3, and x_1 <= 2, which never binds. */
static int bounds(const ro_batch *b, double *out, void *data)
{
    (void)data;
    out[0] = units[0] * (b->x[0] - 0.6);
    out[1] = units[1] * (0.3 - b->x[2]);
    out[2] = b->x[1] - 2;
    return 0;
}

static int bounds_adjoint(const ro_batch *b, const double *v, double *out, void *data)
{
    (void)b, (void)data;
    out[0] = units[0] * v[0];
    out[2] = -units[1] * v[1];
    out[1] = v[2];
    return 0;
}

/* The rest of the length goes to x_1, where the sphere's own multiplier is 2. So the cost is
 * 2 - x_0^2 + x_2^2, whose slopes are the multipliers. */
Test(constraints, the_answer_and_its_multipliers_in_any_units)
{
    static const double scales[] = {1, 1e-13, 1e13};
    for (size_t i = 0; i < 9; i++) {
        fixture *f = rayleigh(scales[i / 3]);
        units[0] = scales[i % 3];
        units[1] = 1 / units[0];
        const ro_functions c = {3, bounds, i % 2 ? NULL : bounds_adjoint, NULL};
        assert_ok(ro_problem_set_constraints(f->problem, &c, 1));
        assert_ok(ro_check_gradient(f->problem, NULL, NULL, NULL));
        ro_solver *s;
        double v[3];
        assert_ok(ro_solver_create(&s, f->problem, NULL, "tol=1e-10"));
        assert_ok(ro_solver_set(s, f->x));
        assert_ok(ro_solver_run(s));
        assert_ok(ro_solver_multipliers(s, v));
        const ro_result *r = ro_solver_result(s);
        cr_assert_float_eq(r->cost / f->scale, 2 - 0.36 + 0.09, 1e-8, "%zu", i);
        cr_assert_leq(r->violation, 1e-9 * fmax(units[0], units[1]));
        double at[3];
        bounds(&(ro_batch){.x = ro_solver_point(s)}, at, NULL);
        cr_assert_eq(r->violation, fmax(fabs(at[0]), at[1]));
        cr_assert_leq(r->iterations, 150, "%zu: %zu", i, r->iterations);
        cr_assert_float_eq(v[0] * units[0] / f->scale, 1.2, 1e-6);
        cr_assert_float_eq(v[1] * units[1] / f->scale, 0.6, 1e-6);
        cr_assert_eq(v[2], 0);
        ro_solver_destroy(s);
        release(f);
    }
}

Test(constraints, options_that_would_be_ignored_are_refused)
{
    static const char *const options[] = {"penalty=1", "penalty_growth=2",
                                          "infeasibility_ratio=0.5", "max_multiplier=9",
                                          "line_search=armijo flatness=0.5"};
    fixture *f = rayleigh(1);
    for (size_t i = 0; i < LENGTH(options); i++)
        cr_expect_eq(ro_solve(f->problem, "augmented-lagrangian", options[i], f->x, NULL),
                     RO_BAD_OPTION, "%s", options[i]);
    release(f);
}

/* Without multipliers the answer misses x_0 = 0.6 by the multiplier, 1.2, over rho, to first order.
 */
Test(constraints, the_plain_penalty_method)
{
    fixture *f = rayleigh(1);
    ro_result r;
    units[0] = units[1] = 1;
    assert_ok(ro_problem_set_constraints(f->problem,
                                         &(ro_functions){3, bounds, bounds_adjoint, NULL}, 1));
    cr_assert_eq(ro_solve(f->problem, "augmented-lagrangian",
                          "penalty=1000 penalty_growth=1 max_multiplier=0", f->x, &r),
                 RO_NOT_CONVERGED);
    cr_assert_float_eq(r.violation, 1.2e-3, 1e-5);
    release(f);
}

enum { N = 40 };

static int toward(const ro_batch *b, double *cost, double *grad, void *a)
{
    for (size_t i = 0; i < N; i++) {
        *cost -= ((const double *)a)[i] * b->x[i];
        if (grad)
            grad[i] = -((const double *)a)[i];
    }
    return 0;
}

static int negated(const ro_batch *b, double *out, void *data)
{
    (void)data;
    for (size_t i = 0; i < N; i++)
        out[i] = -b->x[i];
    return 0;
}

static double *normalized(double *x)
{
    double length = 0;
    for (size_t i = 0; i < N; i++)
        length = hypot(length, x[i]);
    for (size_t i = 0; i < N; i++)
        x[i] /= length;
    return x;
}

static fixture *linear_on_the_sphere(fixture *f, double *a)
{
    *f = (fixture){.x = normalized(gaussians(N))};
    assert_ok(ro_sphere_create(&f->manifold, N, NULL));
    assert_ok(ro_problem_create(&f->problem, f->manifold, 1, toward, a, 0));
    return f;
}

Test(constraints, many_inequalities)
{
    fixture f;
    double *a = gaussians(N), *want = doubles(N);
    for (size_t i = 0; i < N; i++)
        want[i] = fmax(a[i], 0);
    linear_on_the_sphere(&f, a);
    assert_ok(
        ro_problem_set_constraints(f.problem, &(ro_functions){.count = N, .values = negated}, 0));
    cr_assert_leq(solve(&f, "auto", NULL).iterations, 300);
    cr_assert_leq(relative_error(N, f.x, normalized(want)), 1e-8);
    assert_refused(ro_solve(f.problem, "cg", NULL, f.x, NULL), RO_UNSUPPORTED, "constraints");

    /* No unit vector is 0. */
    assert_ok(
        ro_problem_set_constraints(f.problem, &(ro_functions){.count = N, .values = negated}, N));
    assert_refused(ro_solve(f.problem, NULL, "target=100", f.x, NULL), RO_NOT_CONVERGED, "be met");
    release(&f);
}

static double shrunk(double x, double by)
{
    return copysign(fmax(fabs(x) - by, 0), x);
}

Test(l1, on_the_sphere_it_shrinks_and_normalizes)
{
    static const double scales[] = {1, 1e-13, 1e13};
    const double *direction = gaussians(N);
    for (size_t k = 0; k < LENGTH(scales); k++) {
        fixture f;
        double *a = doubles(N), *want = doubles(N);
        for (size_t i = 0; i < N; i++) {
            a[i] = scales[k] * direction[i];
            want[i] = shrunk(direction[i], 0.8);
        }
        assert_ok(ro_problem_set_l1(linear_on_the_sphere(&f, a)->problem, 0.8 * scales[k]));
        cr_assert_leq(solve(&f, "auto", NULL).iterations, 30);
        cr_assert_leq(relative_error(N, f.x, normalized(want)), 1e-9);
        assert_refused(ro_solve(f.problem, "lbfgs", NULL, f.x, NULL), RO_UNSUPPORTED, "l1");
        release(&f);
    }
}

Test(l1, in_a_vector_space_the_zeros_are_exact)
{
    static const char *const names[] = {"proximal", "subgradient", "nelder-mead", "particle-swarm"};
    for (size_t k = 0; k < LENGTH(names); k++) {
        fixture *f = bowl_of(k ? 4 : 30, 100);
        assert_ok(ro_problem_set_l1(f->problem, k ? 2 : 10));
        solve(f, names[k], NULL);
        for (size_t i = 0; i < f->n; i++) {
            const double want = shrunk(1, (k ? 2 : 10) / f->data[i]);
            cr_assert_float_eq(f->x[i], want,
                               k          ? 1e-4
                               : want > 0 ? 1e-8
                                          : 1e-20,
                               "%s, %zu: %g", names[k], i, f->x[i] - want);
        }
        release(f);
    }
}

/* The minimizer of Brockett's cost has the least l1 norm on the manifold too. */
Test(l1, on_stiefel)
{
    fixture *f = brockett(12, 3, 1);
    assert_ok(ro_problem_set_l1(f->problem, 0.05));
    cr_assert_float_eq(solve(f, "auto", NULL).cost, f->least + 3 * 0.05, 1e-9);
    release(f);
}

Test(l1, needs_the_metric_of_the_entries)
{
    fixture *f = log_determinant(1);
    assert_refused(ro_problem_set_l1(f->problem, -1), RO_BAD_ARGUMENT, "weight");
    assert_ok(ro_problem_set_l1(f->problem, 1));
    assert_refused(ro_solve(f->problem, NULL, NULL, f->x, NULL), RO_UNSUPPORTED, "subgradient");
    /* The off-diagonal entries stay negative, so the term adds a matrix of signs to A. */
    cr_assert_float_eq(solve(f, "subgradient", NULL).cost, 2 + log(41 * 1.5 - 4), 1e-9);
    release(f);
}

enum { BALLS = 500 };

static int near_the_centres(const ro_batch *b, double *cost, double *grad, void *data)
{
    const double *target = data;
    for (size_t j = 0; j < (size_t)3 * BALLS; j++) {
        *cost += pow(b->x[j] - target[j], 2) / 2;
        if (grad)
            grad[j] = b->x[j] - target[j];
    }
    return 0;
}

static int walls(const ro_batch *b, double *out, void *data)
{
    (void)data;
    for (size_t i = 0; i < BALLS; i++)
        out[i] = b->x[3 * i] - 0.3;
    return 0;
}

static int walls_adjoint(const ro_batch *b, const double *v, double *out, void *data)
{
    (void)b, (void)data;
    for (size_t i = 0; i < BALLS; i++)
        out[3 * i] = v[i];
    return 0;
}

/* The few factors that start beyond their walls have nearly all of the first gradient. At the rim
 * of a ball the cost is flat. */
Test(constraints, a_long_step_does_not_throw_one_of_many_factors_away)
{
    ro_manifold *ball, *m;
    ro_problem *p;
    double target[3 * BALLS], x[3 * BALLS];
    assert_ok(ro_poincare_create(&ball, 3, NULL));
    assert_ok(ro_power_create(&m, ball, BALLS, NULL));
    for (size_t j = 0; j < LENGTH(x); j++)
        target[j] = 0.2 * sin((double)j);
    assert_ok(ro_problem_create(&p, m, 1, near_the_centres, target, 0));
    assert_ok(ro_problem_set_constraints(p, &(ro_functions){BALLS, walls, walls_adjoint, NULL}, 0));
    for (uint64_t seed = 1; seed <= 8; seed++) {
        assert_ok(ro_random_point(m, seed, x));
        assert_ok(ro_solve(p, NULL, "max_passes=100", x, NULL));
        cr_expect_lt(relative_error(LENGTH(x), x, target), 1e-7);
    }
    ro_problem_destroy(p);
    ro_manifold_destroy(m);
    ro_manifold_destroy(ball);
}

/* The area of a can, 2 pi r (r + h); or, with a third entry, the volume of a box, negated. */
static int textbook_cost(const ro_batch *b, double *cost, double *grad, void *box)
{
    const double *x = b->x;
    *cost = box ? -x[0] * x[1] * x[2] : 2 * M_PI * x[0] * (x[0] + x[1]);
    for (size_t j = 0; grad && box && j < 3; j++)
        grad[j] = -x[(j + 1) % 3] * x[(j + 2) % 3];
    for (size_t j = 0; grad && !box && j < 2; j++)
        grad[j] = 2 * M_PI * (j ? x[0] : 2 * x[0] + x[1]);
    return 0;
}

/* The can holds 330, and the box's sides sum to 3 at most. No length is negative. */
static int textbook_limits(const ro_batch *b, double *out, void *box)
{
    const double *x = b->x;
    out[0] = box ? x[0] + x[1] + x[2] - 3 : M_PI * x[0] * x[0] * x[1] - 330;
    for (size_t j = 0; j < (box ? 3 : 2); j++)
        out[1 + j] = -x[j];
    return 0;
}

Test(constraints, a_cost_that_the_penalty_bounds_only_nearby)
{
    const double r = cbrt(165 / M_PI);
    double starts[][3] = {{4, 8},          {3.7, 7.5}, {1, 1},   {10, 30},
                          {0.5, 0.6, 0.7}, {1, 1, 1},  {2, 3, 1}};
    for (size_t k = 0; k < LENGTH(starts); k++) {
        double *x = starts[k], *box = x[2] != 0 ? x : NULL;
        const size_t n = box ? 3 : 2;
        ro_manifold *m;
        ro_problem *p;
        assert_ok(ro_euclidean_create(&m, n, NULL));
        assert_ok(ro_problem_create(&p, m, 1, textbook_cost, box, 0));
        assert_ok(ro_problem_set_constraints(
            p, &(ro_functions){.count = n + 1, .values = textbook_limits}, !box));
        assert_ok(ro_solve(p, NULL, NULL, x, NULL));
        cr_expect_lt(relative_error(n, x, box ? (double[]){1, 1, 1} : (double[]){r, 2 * r}), 1e-7);
        ro_problem_destroy(p);
        ro_manifold_destroy(m);
    }
}
