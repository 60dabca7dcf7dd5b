/* PCA's cost and derivatives, and what it reports when no solver runs. */
#include "support/checks.h"

#include "linalg/vector.h"
#include "problem/problem.h"

#include <unistd.h>

enum { COUNT = 40, N = 9, P = 4, SIZE = N * P };

/* With a huge first column, an axis is deflated. */
static ro_problem *problem_at(double *x, double unit)
{
    double *samples = samples_with_decay(COUNT, N, 0.8);
    for (size_t i = 0; i < COUNT; i++)
        samples[i * N] *= unit;
    ro_problem *p;
    assert_ok(ro_pca_problem_create(&p, COUNT, N, samples, P, NULL));
    assert_ok(ro_random_point(ro_problem_manifold(p), 1, x));
    return p;
}

Test(pca, derivatives_agree_with_differences)
{
    double x[SIZE];
    ro_problem *p = problem_at(x, 1);
    assert_ok(ro_check_gradient(p, x, NULL, NULL));
    assert_ok(ro_check_hessian(p, x, NULL, NULL));
    ro_problem_destroy(p);
}

static void check_batches(double unit, size_t batch)
{
    double x[SIZE], want[SIZE], got[SIZE] = {0}, grad[SIZE], cost, sum = 0;
    size_t indices[COUNT];
    ro_problem *p = problem_at(x, unit);
    ro_workspace *w;
    ro_point point;
    assert_ok(ro_problem_evaluate(p, x, &cost, want));
    assert_ok(ro_problem_visit(p, x, 0, &point, &w));
    for (size_t i = 0; i < COUNT; i++)
        indices[i] = i;
    for (size_t at = 0; at < COUNT; at += batch) {
        ro_iterate part = {&point, .grad = grad};
        assert_ok(ro_problem_cost(p, (ro_terms){batch, indices + at}, &part, w));
        sum += part.cost * (double)batch / COUNT;
        ro_vec_add(SIZE, 1, got, (double)batch / COUNT, grad, got);
    }
    cr_assert_float_eq(sum / cost, 1, 1e-9);
    cr_assert_leq(relative_error(SIZE, got, want), 1e-9);
    ro_workspace_destroy(w);
    ro_problem_destroy(p);
}

Test(pca, batches_add_up_to_the_whole)
{
    check_batches(1, 2);
    check_batches(1, 10);
    check_batches(1e6, 10);
}

/* These sizes take subspace iteration, which stops short of rounding. */
Test(pca, the_estimate_reports_what_a_solver_would)
{
    enum { ROWS = 270, COLS = 260 };
    const double *samples = samples_with_decay(ROWS, COLS, 0.97);
    double *basis = doubles((size_t)COLS * P), centre[COLS], error;
    ro_result alone, solved, tight;
    assert_ok(
        ro_pca(ROWS, COLS, samples, P, "method=samples solver=cg", basis, NULL, NULL, &solved));
    assert_ok(ro_pca(ROWS, COLS, samples, P, "method=samples", basis, centre, NULL, &alone));
    assert_ok(ro_pca_error(ROWS, COLS, samples, P, basis, centre, &error));
    cr_assert_float_eq(alone.cost / error, 1, 1e-12);
    cr_assert_float_eq(alone.gradient_norm / solved.gradient_norm, 1, 1e-4);
    cr_assert(alone.stop == solved.stop && alone.passes == solved.passes && alone.error > 1e-12);
    assert_ok(
        ro_pca(ROWS, COLS, samples, P, "method=samples tol=1e-12", basis, NULL, NULL, &tight));
    cr_assert_leq(tight.error, 1e-12);
}

Test(pca, a_trace_is_written_even_if_the_start_is_the_answer)
{
    char options[] = "trace=/tmp/riemopt-pca-XXXXXX", *path = strchr(options, '/');
    const int file = mkstemp(path);
    double basis[SIZE];
    assert_ok(ro_pca(COUNT, N, gaussians((size_t)COUNT * N), P, options, basis, NULL, NULL, NULL));
    cr_assert_gt(lseek(file, 0, SEEK_END), 0);
    close(file);
    unlink(path);
}
