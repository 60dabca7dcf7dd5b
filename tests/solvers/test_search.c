/* Kinks, costs without gradients, and many minima. */
#include "solvers/every_solver.h"

enum { N = 6 };

/* The largest of -x_i on the sphere is least where all N kinks meet. */
static int lowest_entry(const ro_batch *b, double *cost, double *grad, void *scale)
{
    size_t lowest = 0;
    for (size_t i = 1; i < N; i++)
        lowest = b->x[i] < b->x[lowest] ? i : lowest;
    *cost = -*(double *)scale * b->x[lowest];
    if (grad)
        grad[lowest] = -*(double *)scale;
    return 0;
}

Test(search, subgradients_where_kinks_meet)
{
    double scales[] = {1, 1e-13, 1e13};
    for (size_t k = 0; k < LENGTH(scales); k++) {
        fixture f = {.x = (double[N]){0.6, 0.8}};
        assert_ok(ro_sphere_create(&f.manifold, N, NULL));
        assert_ok(ro_problem_create(&f.problem, f.manifold, 1, lowest_entry, scales + k, 0));
        const ro_result r = solve(&f, "subgradient", NULL);
        cr_assert_float_eq(r.cost / scales[k], -1 / sqrt(N), 1e-6);
        cr_assert_leq(r.evaluations, 3000, "%zu", r.evaluations);
        release(&f);
    }
}

static int narrow_valley(const ro_batch *b, double *cost, double *grad, void *data)
{
    (void)data;
    const double along = b->x[0] + b->x[1] - 2, across = b->x[0] - b->x[1];
    *cost = fabs(along) + 1000 * fabs(across);
    for (int i = 0; grad && i < 2; i++)
        grad[i] = copysign(1, along) + copysign(1000, i ? -across : across);
    return 0;
}

Test(search, subgradients_follow_a_narrow_valley)
{
    fixture f = {.x = (double[]){-3, 7}};
    assert_ok(ro_euclidean_create(&f.manifold, 2, NULL));
    assert_ok(ro_problem_create(&f.problem, f.manifold, 1, narrow_valley, NULL, 0));
    solve(&f, "subgradient", NULL);
    cr_assert_leq(relative_error(2, f.x, (double[]){1, 1}), 1e-6);
    release(&f);
}

static int cost_alone(const ro_batch *b, double *cost, double *grad, void *inner)
{
    cr_assert_null(grad);
    return ro_problem_evaluate(inner, b->x, cost, NULL) != RO_OK;
}

Test(search, costs_alone_under_every_solver)
{
    fixture *fixtures[] = {rayleigh(1e13), brockett(4, 2, 1), log_determinant(1e-13),
                           bowl_of(3, 9)};
    for (size_t i = 0; i < sizeof fixtures / sizeof(fixture *); i++) {
        fixture f = *fixtures[i];
        const size_t size = ro_point_size(f.manifold);
        assert_ok(
            ro_problem_create(&f.problem, f.manifold, 1, cost_alone, f.problem, RO_COST_ONLY));
        double cost, *got = doubles(size), *want = doubles(size);
        assert_ok(ro_problem_evaluate(f.problem, f.x, &cost, got));
        assert_ok(ro_problem_evaluate(fixtures[i]->problem, f.x, &cost, want));
        cr_assert_leq(relative_error(size, got, want), 1e-8);
        FOR_EVERY_SOLVER (name) {
            f.x = copy_of(size, fixtures[i]->x);
            solve(&f, name, NULL);
            cr_assert_leq(gap(&f), is_loose(name) ? 1e-3 : 1e-9, "%s on %zu", name, i);
        }
        ro_problem_destroy(f.problem);
        release(fixtures[i]);
    }
}

Test(search, differences_see_past_a_tiny_start)
{
    fixture *inner = bowl_of(3, 9), f = *inner;
    assert_ok(ro_problem_create(&f.problem, f.manifold, 1, cost_alone, f.problem, RO_COST_ONLY));
    f.x = (double[]){1e-20, 0, 0};
    solve(&f, "auto", NULL);
    cr_assert_leq(gap(&f), 1e-12);
    ro_problem_destroy(f.problem);
    release(inner);
}

Test(search, within_a_budget_and_with_no_gradient)
{
    static const char *const names[] = {"nelder-mead", "particle-swarm"};
    static const size_t budgets[] = {1000, 15000};
    for (size_t i = 0; i < LENGTH(names); i++) {
        fixture *inner = rayleigh(1), f = *inner;
        assert_ok(ro_problem_create(&f.problem, f.manifold, 1, cost_alone, f.problem, 0));
        const ro_result r = solve(&f, names[i], NULL);
        cr_expect(r.evaluations <= budgets[i] && isnan(r.gradient_norm), "%zu", r.evaluations);
        ro_problem_destroy(f.problem);
        release(inner);

        fixture *large = bowl_of(1001, 2);
        assert_refused(ro_solve(large->problem, names[i], NULL, large->x, NULL), RO_UNSUPPORTED,
                       "1000");
        release(large);
    }
}

/* On the circle at the angle a: seven minima, of which the lowest is at a = 0. */
static int ripples(const ro_batch *b, double *cost, double *grad, void *data)
{
    (void)data;
    const double a = atan2(b->x[1], b->x[0]), slope = sin(a) + 7 * sin(7 * a);
    *cost = -cos(a) - cos(7 * a);
    if (grad)
        memcpy(grad, (double[]){-slope * b->x[1], slope * b->x[0]}, 2 * sizeof *grad);
    return 0;
}

Test(search, the_swarm_and_many_starts_find_the_lowest_minimum)
{
    const double start[] = {cos(2.7), sin(2.7)};
    fixture f = {.x = copy_of(2, start)};
    assert_ok(ro_sphere_create(&f.manifold, 2, NULL));
    assert_ok(ro_problem_create(&f.problem, f.manifold, 1, ripples, NULL, RO_REENTRANT));
    cr_assert_gt(solve(&f, "lbfgs", NULL).cost, -1);
    cr_assert_float_eq(solve(&f, "particle-swarm", NULL).cost, -2, 1e-12);

    double *one = copy_of(2, start), *three = copy_of(2, start);
    ro_result alone, together;
    assert_ok(ro_multistart(f.problem, "lbfgs", "threads=1 seed=4", 40, one, &alone));
    assert_ok(ro_multistart(f.problem, "lbfgs", "threads=3 seed=4", 40, three, &together));
    cr_assert_float_eq(alone.cost, -2, 1e-14);
    cr_assert(relative_error(2, one, three) == 0 && alone.evaluations == together.evaluations);
    cr_assert_gt(alone.evaluations, 120);

    assert_refused(
        ro_multistart(f.problem, NULL, "max_seconds=0", 1000000, copy_of(2, start), &alone),
        RO_NOT_CONVERGED, "time limit");
    cr_assert(alone.stop == RO_STOP_SECONDS && alone.evaluations < 10);
    assert_refused(ro_multistart(f.problem, NULL, NULL, 4, doubles(2), NULL), RO_NOT_ON_MANIFOLD,
                   "start 0");
    release(&f);
}
