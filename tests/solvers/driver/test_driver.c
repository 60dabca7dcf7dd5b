/* Limits, failures, monitors and traces. */
#include "solvers/every_solver.h"

#include <stdio.h>
#include <unistd.h>

Test(driver, a_limit_returns_the_best_point)
{
    static const struct {
        const char *options;
        ro_stop stop;
    } limits[] = {{"max_iterations=2", RO_STOP_ITERATIONS},
                  {"max_evaluations=4", RO_STOP_EVALUATIONS},
                  {"max_passes=3", RO_STOP_PASSES},
                  {"max_seconds=0", RO_STOP_SECONDS}};
    FOR_EVERY_SOLVER (name)
        for (size_t i = 0; i < LENGTH(limits); i++) {
            fixture *f = small_pca(100, 8, 2, 1);
            const double before = gap(f);
            ro_result r;
            assert_refused(ro_solve(f->problem, name, limits[i].options, f->x, &r),
                           RO_NOT_CONVERGED, ro_stop_name(limits[i].stop));
            cr_assert_eq(r.stop, limits[i].stop);
            cr_assert_leq(gap(f), before, "%s", name);
            cr_assert_float_eq(r.cost / f->least - 1, gap(f), 1e-12, "%s", name);
            release(f);
        }
}

Test(driver, a_diverging_run_returns_the_best_point)
{
    fixture *f = rayleigh(1);
    solve(f, "cg", "tol=1e-2");
    const double before = gap(f);
    cr_assert_eq(ro_solve(f->problem, "sgd", "step=5 max_iterations=20", f->x, NULL),
                 RO_NOT_CONVERGED);
    cr_assert_leq(gap(f), before);
    release(f);
}

Test(driver, a_target_cost_is_success)
{
    fixture *f = rayleigh(1);
    const ro_result r = solve(f, "cg", "target=1.5");
    cr_assert(r.stop == RO_STOP_TARGET && r.cost <= 1.5 && r.cost > 1 + 1e-6);
    release(f);
}

Test(driver, rounding_excuses_no_tolerance_that_was_asked_for)
{
    FOR_EVERY_SOLVER (name) {
        fixture *f = small_pca(40, 5, 2, 1);
        solve(f, "cg", NULL);
        cr_assert_eq(solve(f, name, "tol=0").stop, RO_STOP_ROUNDING, "%s", name);
        assert_refused(ro_solve(f->problem, name, "tol=1e-30", f->x, NULL), RO_NOT_CONVERGED,
                       "1e-30");
        release(f);
    }
}

static int stops_on_the_tenth_call(const ro_batch *b, double *cost, double *grad, void *calls)
{
    *cost += pow(*b->x - 2, 4);
    if (grad)
        *grad += 4 * pow(*b->x - 2, 3);
    return ++*(int *)calls == 10 ? -5 : 0;
}

Test(driver, a_callback_can_stop_the_solve)
{
    ro_manifold *m;
    ro_problem *p;
    int calls;
    assert_ok(ro_euclidean_create(&m, 1, NULL));
    assert_ok(ro_problem_create(&p, m, 1, stops_on_the_tenth_call, &calls, 0));
    FOR_EVERY_SOLVER (name) {
        double x = 5;
        ro_result r;
        calls = 0;
        assert_refused(ro_solve(p, name, NULL, &x, &r), RO_CANCELLED, "returned -5");
        cr_assert(calls == 10 && r.stop == RO_STOP_CANCELLED && r.cost == pow(x - 2, 4), "%s",
                  name);
    }
    ro_problem_destroy(p);
    ro_manifold_destroy(m);
}

Test(driver, a_bad_start_is_named_and_kept)
{
    fixture *f = rayleigh(1);
    f->x[0] = 7;
    assert_refused(ro_solve(f->problem, "cg", NULL, f->x, NULL), RO_NOT_ON_MANIFOLD, "the start");
    cr_assert_eq(f->x[0], 7);
    assert_refused(ro_solve(f->problem, "cg", NULL, NULL, NULL), RO_BAD_ARGUMENT, "x is NULL");
    release(f);
    f = on_a_line(log, log, -1);
    assert_refused(ro_solve(f->problem, "cg", NULL, f->x, NULL), RO_UNDEFINED, "cost is NaN");
    release(f);
}

Test(driver, misspellings_are_named)
{
    fixture *f = rayleigh(1);
    assert_refused(ro_solve(f->problem, "trustregions", NULL, f->x, NULL), RO_BAD_OPTION,
                   "\"trust-regions\"");
    assert_refused(ro_solve(f->problem, "nag", "momentun=0.5", f->x, NULL), RO_BAD_OPTION,
                   "\"momentum\"");
    assert_refused(ro_solve(f->problem, "cg", "solver=sgd", f->x, NULL), RO_BAD_OPTION, "two");
    release(f);
}

static int cancel_after_two(const ro_result *progress, const double *x, void *calls)
{
    cr_assert_eq(progress->iterations, (*(size_t *)calls)++);
    cr_assert_not_null(x);
    return progress->iterations == 2;
}

Test(driver, iterating_is_solving)
{
    fixture *f = small_pca(100, 8, 2, 1);
    FOR_EVERY_SOLVER (name) {
        double *x = copy_of(16, f->x);
        const ro_status solved = ro_solve(f->problem, name, "tol=1e-3 seed=3", x, NULL);
        ro_solver *s;
        size_t calls = 0;
        assert_ok(ro_solver_create(&s, f->problem, name, NULL));
        assert_refused(ro_solver_iterate(s), RO_BAD_ARGUMENT, "ro_solver_set");
        ro_solver_set_monitor(s, cancel_after_two, &calls);
        assert_ok(ro_solver_set(s, f->x));
        assert_refused(ro_solver_run(s), RO_CANCELLED, "monitor");
        assert_refused(ro_solver_iterate(s), RO_CANCELLED, "monitor");
        cr_assert_eq(calls, 3);

        ro_solver_set_monitor(s, NULL, NULL);
        assert_ok(ro_solver_set_real(s, "tol", 1e-3));
        assert_ok(ro_solver_set_count(s, "seed", 3));
        ro_status status = ro_solver_set(s, f->x);
        while (status == RO_OK && ro_solver_result(s)->stop == RO_STOP_NONE)
            status = ro_solver_iterate(s);
        cr_assert(status == solved && relative_error(16, ro_solver_point(s), x) == 0, "%s", name);
        assert_ok(ro_solver_set(s, ro_solver_point(s)));
        ro_solver_destroy(s);
    }
    release(f);
}

Test(driver, the_trace_has_a_line_an_iteration)
{
    char path[] = "/tmp/riemopt trace XXXXXX", options[64], line[256];
    close(mkstemp(path));
    snprintf(options, sizeof options, "trace=\"%s\"", path);
    fixture *f = rayleigh(1);
    const ro_result r = solve(f, "cg", options);

    FILE *trace = fopen(path, "r");
    size_t rows = 0;
    double cost = NAN;
    while (fgets(line, sizeof line, trace)) {
        char *field = line;
        if (*line == '#')
            continue;
        cr_assert_eq(strtoul(field, &field, 10), rows++);
        for (int column = 2; column <= 4; column++)
            cost = strtod(field, &field);
    }
    fclose(trace);
    unlink(path);
    cr_assert(rows == r.iterations + 1 && cost == r.cost);
    assert_refused(ro_solve(f->problem, "cg", "trace=/no/such/folder", f->x, NULL), RO_IO_ERROR,
                   "/no/such/folder");
    assert_refused(ro_solve(f->problem, "cg", "trace=/dev/full", f->x, NULL), RO_IO_ERROR, "space");
    release(f);
}
