/* Inputs on which other toolboxes go wrong. */
#include "solvers/every_solver.h"

Test(faults, a_start_at_the_minimizer_is_returned)
{
    static const double minimizer[6] = {1};
    FOR_EVERY_SOLVER (name) {
        fixture *f = rayleigh(1);
        memcpy(f->x, minimizer, sizeof minimizer);
        cr_assert_eq(solve(f, name, NULL).cost, 1, "%s", name);
        cr_assert_eq(relative_error(6, f->x, minimizer), 0, "%s", name);
        release(f);
    }
}

static void check_reaches(double (*value)(double), double (*slope)(double), double start,
                          double minimizer, double size)
{
    FOR_EVERY_SOLVER (name) {
        if (is_derivative_free(name) && value(start) == value(minimizer))
            continue;
        fixture *f = on_a_line(value, slope, start);
        solve(f, name, NULL);
        cr_assert_leq(fabs(*f->x - minimizer),
                      size * (is_loose(name)    ? 2e-4
                              : is_search(name) ? 1e-6
                                                : 1e-8),
                      "%s: %.17g", name, *f->x);
        release(f);
    }
}

static double barrier(double x)
{
    return 10 * x - log(x);
}

static double barrier_slope(double x)
{
    return 10 - 1 / x;
}

Test(faults, nan_outside_the_domain)
{
    check_reaches(barrier, barrier_slope, 0.5, 0.1, 0.1);
    check_reaches(barrier, barrier_slope, 1e-6, 0.1, 0.1);
}

static double wall(double x)
{
    return exp(x - 100) - x;
}

static double wall_slope(double x)
{
    return exp(x - 100) - 1;
}

Test(faults, a_flat_start_and_a_steep_one)
{
    check_reaches(wall, wall_slope, 0, 100, 100);
    check_reaches(wall, wall_slope, 150, 100, 100);
}

static double square(double x)
{
    return x * x;
}

static double square_slope(double x)
{
    return 2 * x;
}

Test(faults, a_small_start)
{
    check_reaches(square, square_slope, 1e-5, 0, 1e-5);
}

static double raised(double x)
{
    return 1e20 + cosh(x - 3);
}

static double raised_slope(double x)
{
    return sinh(x - 3);
}

Test(faults, cost_differences_below_rounding)
{
    check_reaches(raised, raised_slope, 1, 3, 3);
}

static double tiny_bowl(double x)
{
    return square(x - 1e-13);
}

static double tiny_bowl_slope(double x)
{
    return square_slope(x - 1e-13);
}

Test(faults, a_minimizer_very_near_a_start_at_the_origin)
{
    check_reaches(tiny_bowl, tiny_bowl_slope, 0, 1e-13, 1e-13);
}

static double wrong_slope(double x)
{
    return -2 * x;
}

Test(faults, a_wrong_gradient_is_not_convergence)
{
    FOR_EVERY_SOLVER (name) {
        if (is_derivative_free(name))
            continue;
        fixture *f = on_a_line(square, wrong_slope, 1);
        cr_assert_eq(ro_solve(f->problem, name, "max_iterations=500", f->x, NULL), RO_NOT_CONVERGED,
                     "%s", name);
        cr_assert_leq(fabs(*f->x), 1 + 1e-9, "%s", name);
        release(f);
    }
}

Test(faults, an_unbounded_cost_is_not_convergence)
{
    FOR_EVERY_SOLVER (name) {
        fixture *f = on_a_line(wall, wall_slope, 0);
        f->value = sinh;
        f->slope = cosh;
        cr_assert_neq(ro_solve(f->problem, name, "max_iterations=200", f->x, NULL), RO_OK, "%s",
                      name);
        cr_assert(isfinite(*f->x), "%s", name);
        release(f);
    }
}

Test(faults, exp_steps_do_not_drift)
{
    fixture *f = rayleigh(1);
    double cost, u[6], length = 0;
    for (int step = 0; step < 500; step++) {
        assert_ok(ro_problem_evaluate(f->problem, f->x, &cost, u));
        for (size_t i = 0; i < 6; i++)
            u[i] *= -0.1;
        assert_ok(ro_exp(f->manifold, f->x, u, f->x));
    }
    for (size_t i = 0; i < 6; i++)
        length = hypot(length, f->x[i]);
    cr_assert_leq(fabs(length - 1), 1e-13);
    cr_assert_leq(gap(f), 1e-13);
    release(f);
}
