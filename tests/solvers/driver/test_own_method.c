/* A user's method, line search and stopping test. */
#include "solvers/every_solver.h"

#include <riemopt/method.h>

enum { SIZE = 6 };

static double dot(ro_solver *s, const double *u, const double *v)
{
    return ro_point_inner(ro_method_point(s), u, v, ro_method_workspace(s));
}

/* Cauchy's step, halved until it descends. Vector 0 is carried, to show that it stays tangent. */
static ro_status cauchy_step(ro_solver *s, void *state)
{
    (void)state;
    double *last = ro_method_vector(s, 0), *d = ro_method_vector(s, 1), *h = ro_method_vector(s, 2);
    const double *g = ro_method_gradient(s);
    double cost, change = 1;
    cr_assert_leq(fabs(dot(s, last, ro_point_values(ro_method_point(s)))), 1e-14);
    assert_ok(ro_method_evaluate(s, ro_method_point(s), 1, (size_t[]){0}, &cost, h));
    cr_assert(cost == ro_solver_result(s)->cost && relative_error(SIZE, h, g) == 0);
    assert_ok(ro_method_precondition(s, g, d));
    assert_ok(ro_method_hessian(s, d, h));
    const double t = dot(s, g, d) / fabs(dot(s, d, h));
    for (int k = 0; k < 30 && change >= 0; k++) {
        for (int i = 0; i < SIZE; i++)
            last[i] = -ldexp(t, -k) * d[i];
        assert_ok(ro_method_try(s, last, &change));
    }
    return change < 0 ? ro_method_accept(s) : RO_NOT_CONVERGED;
}

Test(own, a_method_runs_under_the_driver)
{
    ro_method_ops ops = {sizeof ops, "cauchy", .vectors = 3, .carried = 1, .step = cauchy_step};
    fixture *f = rayleigh(1);
    ro_solver *s;
    assert_ok(ro_solver_create_own(&s, f->problem, &ops, "tol=0"));
    assert_ok(ro_solver_set(s, (double[SIZE]){0, 0, 1})); /* a saddle */
    assert_ok(ro_solver_run(s));
    cr_assert_float_eq(ro_solver_result(s)->cost, 1, 1e-14);
    cr_assert_str_eq(ro_solver_name(s), "cauchy");
    ro_solver_destroy(s);
    ops.step = NULL;
    assert_refused(ro_solver_create_own(&s, f->problem, &ops, NULL), RO_BAD_ARGUMENT, "step");
    release(f);
}

static ro_status halve(ro_line *line, double slope, double *t, void *calls)
{
    ++*(size_t *)calls;
    for (*t = 1; *t > 1e-9; *t /= 2) {
        double change, slope_there;
        assert_ok(ro_line_sample(line, *t, &change, &slope_there));
        if (change <= *t * slope / 4)
            return RO_OK;
    }
    *t = 0;
    return RO_OK;
}

static int is_low(const ro_result *r, const double *x, void *data)
{
    (void)x, (void)data;
    return r->cost < 1.001;
}

Test(own, a_line_search_and_a_stopping_test)
{
    static const char *const names[] = {"descent", "cg", "lbfgs"};
    fixture *f = rayleigh(1);
    ro_solver *s;
    for (size_t i = 0; i < LENGTH(names); i++) {
        size_t calls = 0;
        assert_ok(ro_solver_create(&s, f->problem, names[i], NULL));
        assert_ok(ro_solver_set_line_search(s, halve, &calls));
        ro_solver_set_stopping_test(s, is_low, NULL);
        assert_ok(ro_solver_set(s, f->x));
        assert_ok(ro_solver_run(s));
        const ro_result *r = ro_solver_result(s);
        cr_assert(r->stop == RO_STOP_CALLBACK && r->cost < 1.001 && r->cost > 1 + 1e-9);
        cr_assert_eq(calls, r->iterations);
        ro_solver_destroy(s);
    }
    assert_ok(ro_solver_create(&s, f->problem, "arc", NULL));
    assert_refused(ro_solver_set_line_search(s, halve, NULL), RO_UNSUPPORTED, "line search");
    ro_solver_destroy(s);
    release(f);
}

typedef struct {
    uint64_t stamp;
    double x;
    size_t kept;
} memo;

static int remembering_hessian(const ro_batch *b, const double *u, double *out, void *data)
{
    memo *m = data;
    cr_assert_neq(ro_batch_stamp(b), 0);
    if (ro_batch_stamp(b) == m->stamp)
        m->kept++;
    else
        *m = (memo){ro_batch_stamp(b), *b->x, m->kept};
    cr_assert_eq(m->x, *b->x);
    *out = cosh(m->x - 1) * *u;
    return 0;
}

static int catenary(const ro_batch *b, double *cost, double *grad, void *data)
{
    (void)data;
    *cost = cosh(*b->x - 1);
    *grad = sinh(*b->x - 1);
    return 0;
}

Test(own, a_stamp_changes_with_the_point)
{
    memo m = {0};
    fixture f = {0};
    assert_ok(ro_euclidean_create(&f.manifold, 1, NULL));
    assert_ok(ro_problem_create(&f.problem, f.manifold, 1, catenary, &m, 0));
    assert_ok(ro_problem_set_hessian(f.problem, remembering_hessian));
    for (int start = 3; start < 6; start++) {
        f.x = (double[]){start};
        solve(&f, "trust-regions", NULL);
    }
    cr_assert_gt(m.kept, 0);
    release(&f);
}

Test(own, options_of_the_pick_are_taken_and_ignored_ones_refused)
{
    fixture *f = brockett(6, 2, 1);
    const double *start = copy_of(12, f->x);
    ro_solve(f->problem, "auto", "radius=1e-3 max_radius=2e-3 max_iterations=3", f->x, NULL);
    cr_assert_float_eq(relative_error(12, f->x, start) * sqrt(2), 5e-3, 1e-4);
    assert_refused(ro_solve(f->problem, "auto", "memory=3", f->x, NULL), RO_BAD_OPTION,
                   "auto picked trust-regions");
    assert_refused(ro_solve(f->problem, "descent", "flatness=0.5", f->x, NULL), RO_BAD_OPTION,
                   "ignore");
    release(f);
}
