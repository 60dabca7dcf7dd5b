/* Each method against its formulas, and against the rates that they promise. */
#include "solvers/every_solver.h"

static double bowl(double x)
{
    return x * x / 2;
}

static double bowl_slope(double x)
{
    return x;
}

static double after_three_steps(const char *name, const char *options)
{
    fixture *f = on_a_line(bowl, bowl_slope, 1);
    ro_solver *s;
    assert_ok(ro_solver_create(&s, f->problem, name, options));
    assert_ok(ro_solver_set(s, f->x));
    for (int k = 0; k < 3; k++)
        assert_ok(ro_solver_iterate(s));
    const double x = *ro_solver_point(s);
    ro_solver_destroy(s);
    release(f);
    return x;
}

Test(methods, schedules)
{
    cr_assert_float_eq(after_three_steps("sgd", "step=0.1"), 0.9 * 0.9 * 0.9, 1e-15);
    cr_assert_float_eq(after_three_steps("sgd", "step=0.1 decay=2"),
                       0.9 * (1 - 0.1 / 3) * (1 - 0.1 / 5), 1e-15);
    cr_assert_float_eq(after_three_steps("svrg", "step=0.1 schedule=sqrt"),
                       0.9 * (1 - 0.1 / sqrt(2)) * (1 - 0.1 / sqrt(3)), 1e-15);
}

Test(methods, a_decay_that_the_schedule_would_ignore_is_refused)
{
    static const char *const names[] = {"sgd", "nag", "adam", "svrg", "srg", "vrnag"};
    fixture *f = rayleigh(1);
    for (size_t i = 0; i < 2 * LENGTH(names); i++) {
        const char *options = i % 2 ? "schedule=constant decay=1" : "schedule=adaptive decay=1";
        assert_refused(ro_solve(f->problem, names[i / 2], options, f->x, NULL), RO_BAD_OPTION,
                       "decay");
    }
    release(f);
}

static size_t terms_seen;

static int counted_cost(const ro_batch *b, double *cost, double *grad, void *data)
{
    terms_seen += b->count;
    return pca_cost(b, cost, grad, data);
}

Test(methods, passes_count_every_term_evaluated)
{
    static const char *const names[] = {"sgd", "nag", "adam", "svrg", "srg", "vrnag"};
    fixture *f = small_pca(100, 6, 2, 1);
    ro_problem *p;
    assert_ok(ro_problem_create(&p, f->manifold, 100, counted_cost, f, 0));
    for (size_t i = 0; i < 2 * LENGTH(names); i++) {
        ro_result r;
        terms_seen = 0;
        ro_solve(p, names[i / 2], i % 2 ? "max_passes=9 step=0.01" : "max_passes=9",
                 copy_of(12, f->x), &r);
        cr_assert(fabs(r.passes - (double)terms_seen / 100) < 1e-9 && r.passes < 9.001, "%s",
                  names[i / 2]);
    }
    ro_problem_destroy(p);
    release(f);
}

Test(methods, nag_is_nesterovs_method_in_a_vector_space)
{
    double theta = 1, lookahead = 1;
    for (int k = 0; k < 3; k++) {
        const double next = 0.9 * lookahead;
        lookahead = next + 0.5 * (next - theta);
        theta = next;
    }
    cr_assert_float_eq(after_three_steps("nag", "step=0.1 momentum=0.5"), theta, 1e-15);
    cr_assert_float_eq(after_three_steps("nag", "step=0.1 momentum=0.5 form=exp"), theta, 1e-15);
}

static size_t iterations_from(const fixture *f, const char *name, const char *options)
{
    fixture copy = *f;
    copy.x = copy_of(f->n * f->p, f->x);
    return solve(&copy, name, options).iterations;
}

/* With the sign that the paper prints in Eq. 4, momentum brakes, and still converges. */
Test(methods, momentum_accelerates_full_batch_pca)
{
    fixture *f = small_pca(200, 16, 8, 1);
    const size_t plain = iterations_from(f, "sgd", "batch=200 step=0.4 tol=1e-6");
    cr_assert_lt(5 * iterations_from(f, "nag", "batch=200 step=0.4 tol=1e-6"), plain);
    cr_assert_lt(5 * iterations_from(f, "nag", "batch=200 step=0.4 tol=1e-6 form=exp"), plain);
    release(f);
}

Test(methods, variance_reduction_converges_at_a_constant_step)
{
    fixture *f = small_pca(500, 16, 8, 1);
    const size_t plain = iterations_from(f, "svrg", "step=0.3 epoch=0.5");
    cr_assert_lt(3 * iterations_from(f, "vrnag", "step=0.3"), plain);
    assert_refused(ro_solve(f->problem, "sgd", "step=0.3 tol=1e-8 max_iterations=100", f->x, NULL),
                   RO_NOT_CONVERGED, "iteration limit");
    release(f);
}

Test(methods, trust_regions_converge_quadratically)
{
    fixture *f = brockett(20, 3, 1);
    cr_assert_leq(iterations_from(f, "trust-regions", NULL), 25);
    solve(f, "trust-regions", "tol=1e-4");
    cr_assert_leq(iterations_from(f, "trust-regions", "tol=1e-12"), 4);
    assert_ok(ro_problem_set_hessian(f->problem, NULL));
    cr_assert_leq(iterations_from(f, "trust-regions", "tol=1e-12"), 4);
    release(f);
}

enum { N = 30 };

static double stiffness(size_t i)
{
    return pow(1e3, (double)i / (N - 1));
}

static int quadratic(const ro_batch *b, double *cost, double *grad, void *data)
{
    (void)data;
    for (size_t i = 0; i < N; i++) {
        *cost += stiffness(i) * (b->x[i] - 1) * (b->x[i] - 1) / 2;
        if (grad)
            grad[i] += stiffness(i) * (b->x[i] - 1);
    }
    return 0;
}

static int inverse_hessian(const ro_batch *b, const double *u, double *out, void *scale)
{
    (void)b;
    for (size_t i = 0; i < N; i++)
        out[i] = *(double *)scale * u[i] / stiffness(i);
    return 0;
}

Test(methods, conjugate_gradients_and_preconditioners)
{
    double scale = 1e9;
    fixture f = {.x = gaussians(N), .n = N, .p = 1};
    assert_ok(ro_euclidean_create(&f.manifold, N, NULL));
    assert_ok(ro_problem_create(&f.problem, f.manifold, 1, quadratic, &scale, 0));
    cr_assert_leq(iterations_from(&f, "cg", NULL), 400); /* steepest descent takes 8000 */
    assert_ok(ro_problem_set_preconditioner(f.problem, inverse_hessian));
    cr_assert_leq(iterations_from(&f, "cg", NULL), 3);
    cr_assert_leq(iterations_from(&f, "trust-regions", NULL), 4);
    scale = -1;
    assert_refused(ro_solve(f.problem, "cg", NULL, f.x, NULL), RO_BAD_ARGUMENT, "preconditioner");
    release(&f);
}

enum { ENTRIES = 1000 };

/* Term k is (x_j - k / ENTRIES)^2 / 2, for j = k mod ENTRIES. */
static int one_entry_a_term(const ro_batch *b, double *cost, double *grad, void *data)
{
    (void)data;
    for (size_t k = 0; k < b->count; k++) {
        const size_t term = ro_batch_index(b, k), j = term % ENTRIES;
        const double e = b->x[j] - (double)term / ENTRIES;
        *cost += e * e / 2;
        if (grad)
            grad[j] += e;
    }
    return 0;
}

Test(stochastic, a_batch_grows_until_it_touches_most_of_the_point)
{
    ro_manifold *m;
    ro_problem *p;
    ro_result r;
    double x[ENTRIES] = {0};
    assert_ok(ro_euclidean_create(&m, ENTRIES, NULL));
    assert_ok(ro_problem_create(&p, m, (size_t)4 * ENTRIES, one_entry_a_term, NULL, 0));
    assert_ok(ro_solve(p, "svrg", NULL, x, &r));
    cr_expect_lt((double)r.evaluations, 5 * r.passes);
    for (size_t j = 0; j < ENTRIES; j++)
        cr_assert_float_eq(x[j], 1.5 + (double)j / ENTRIES, 1e-7);
    ro_problem_destroy(p);
    ro_manifold_destroy(m);
}
