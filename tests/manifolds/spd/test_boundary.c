/* Minima on the boundary of the open sets, known by construction: the cost is
 * <g, x - a> + |W (x - a)|^2 / 2, where g is in the normal cone at the answer a. */
#include "support/catalogue.h"

#include <riemopt/blocks.h>
#include <riemopt/vtable.h>
#include <stdio.h>

typedef struct {
    const ro_manifold *manifold;
    size_t size;
    double *answer, *normal, *units;
    unsigned flags;
    double pull; /* along the constraint's row, which is its multiplier */
} task;

static task task_on(const ro_manifold *m)
{
    const size_t size = ro_point_size(m);
    const task t = {m, size, doubles(size), doubles(size), doubles(size), 0, 0};
    for (size_t i = 0; i < size; i++)
        t.units[i] = 1;
    return t;
}

static double offset(const task *t, const double *x, size_t i)
{
    return x[i] / t->units[i] - t->answer[i];
}

static double weight(size_t i)
{
    return 1 + (double)(i % 3);
}

static double row(size_t i)
{
    return cos((double)(i * i));
}

/* A gradient in the task's units becomes what the flags ask for. */
static int deliver(const task *t, const ro_batch *b, double *grad)
{
    double *egrad = ro_scratch(b->workspace, t->size);
    for (size_t i = 0; i < t->size; i++)
        grad[i] = egrad[i] = grad[i] / t->units[i];
    if (t->flags & RO_RIEMANNIAN)
        ro_point_convert_gradient(b->point, egrad, grad, b->workspace);
    return 0;
}

static int cost(const ro_batch *b, double *f, double *grad, void *data)
{
    const task *t = data;
    if (ro_point_data(b->point) != ro_manifold_data(t->manifold))
        return -1;
    for (size_t i = 0; i < t->size; i++) {
        const double e = offset(t, b->x, i), slope = t->normal[i] - t->pull * row(i);
        *f += e * (slope + weight(i) * e / 2);
        if (grad)
            grad[i] = slope + weight(i) * e;
    }
    return grad ? deliver(t, b, grad) : 0;
}

static int constraint(const ro_batch *b, double *out, void *data)
{
    const task *t = data;
    for (size_t i = 0; i < t->size; i++)
        *out += row(i) * offset(t, b->x, i);
    return 0;
}

static int constraint_adjoint(const ro_batch *b, const double *v, double *out, void *data)
{
    const task *t = data;
    for (size_t i = 0; i < t->size; i++)
        out[i] = *v * row(i);
    return deliver(t, b, out);
}

/* The same cost, but for a constant. */
static int residuals(const ro_batch *b, double *out, void *data)
{
    const task *t = data;
    for (size_t i = 0; i < t->size; i++)
        out[i] = (weight(i) * offset(t, b->x, i) + t->normal[i]) / sqrt(weight(i));
    return 0;
}

static int residual_adjoint(const ro_batch *b, const double *v, double *out, void *data)
{
    const task *t = data;
    for (size_t i = 0; i < t->size; i++)
        out[i] = v[i] * sqrt(weight(i));
    return deliver(t, b, out);
}

static void expect_reached(const task *t, ro_problem *p, const char *solver, const double *start)
{
    const double bound = ro_solver_kind_of(solver) >= RO_SOLVER_NONSMOOTH ? 1e-6 : 1e-7;
    double *x = copy_of(t->size, start), miss = 0, multiplier = 0;
    ro_solver *s;
    assert_ok(ro_solver_create(&s, p, solver, NULL));
    for (int run = 0; run <= (strcmp(solver, "auto") == 0); run++) { /* an answer is a good start */
        assert_ok(ro_solver_set(s, run ? ro_solver_point(s) : x));
        cr_assert_eq(ro_solver_run(s), RO_OK, "%s, %s, flags %u, run %d: %s",
                     ro_manifold_name(t->manifold), ro_solver_name(s), t->flags, run,
                     ro_last_error());
    }
    if (t->pull != 0)
        assert_ok(ro_solver_multipliers(s, &multiplier));
    const ro_result *r = ro_solver_result(s);
    for (size_t i = 0; i < t->size; i++)
        miss = fmax(miss, fabs(offset(t, ro_solver_point(s), i)));
    const bool cheap = bound > 1e-7 || t->flags & RO_COST_ONLY || r->passes < 3000;
    cr_expect(miss < bound && cheap && isfinite(r->error) && fabs(multiplier - t->pull) < 1e-4,
              "%s, %s, flags %u: off by %g, error %g, multiplier %g, after %g passes",
              ro_manifold_name(t->manifold), ro_solver_name(s), t->flags, miss, r->error,
              multiplier, r->passes);
    ro_solver_destroy(s);
}

/* Each form of the problem takes its own way to the closure. */
static void expect_solved(task *t, const double *start)
{
    static const char *const solvers[] = {"auto", "descent", "trust-regions", "arc", "adam"};
    static const unsigned flags[] = {0, RO_RIEMANNIAN};
    ro_problem *p;
    for (size_t f = 0; f < LENGTH(flags); f++) {
        t->flags = flags[f];
        assert_ok(ro_problem_create(&p, t->manifold, 1, cost, t, t->flags));
        for (size_t k = 0; k < (t->flags ? 1 : LENGTH(solvers)); k++)
            expect_reached(t, p, solvers[k], start);
        assert_ok(ro_problem_set_constraints(
            p, &(ro_functions){1, constraint, constraint_adjoint, NULL}, f));
        t->pull = 0.25;
        expect_reached(t, p, "auto", start);
        t->pull = 0;
        ro_problem_destroy(p);
    }
    t->flags = 0;
    assert_ok(ro_least_squares_create(
        &p, t->manifold, &(ro_functions){t->size, residuals, residual_adjoint, NULL}, t, 0));
    expect_reached(t, p, "auto", start);
    ro_problem_destroy(p);
}

static void expect_solved_from_costs(task *t, const double *start)
{
    static const char *const solvers[] = {"auto", "subgradient", "nelder-mead", "particle-swarm"};
    ro_problem *p;
    t->flags = RO_COST_ONLY;
    assert_ok(ro_problem_create(&p, t->manifold, 1, cost, t, t->flags));
    for (size_t k = 0; k < (t->size > 9 ? 1 : LENGTH(solvers)); k++)
        expect_reached(t, p, solvers[k], start);
    ro_problem_destroy(p);
}

/* Where the answer is 0, the gradient pushes outward. */
static void push_on_zeros(task *t)
{
    for (size_t i = 0; i < t->size; i++)
        t->normal[i] = t->answer[i] == 0 ? 0.1 + (double)(i % 4) : 0;
}

Test(boundary, faces_of_the_simplex_and_of_the_doubly_stochastic_matrices)
{
    ro_manifold *m;
    assert_ok(ro_simplex_create(&m, 5, NULL));
    task t = task_on(m);
    t.answer[0] = 0.8;
    t.answer[3] = 0.2;
    push_on_zeros(&t);
    expect_solved(&t, point_on(m, 1));
    expect_solved(&t, (double[]){1e-200, 1, 1e-30, 1e-100, 1e-30});
    expect_solved_from_costs(&t, (double[]){0.25, 0.25, 0.25, 1e-100, 0.25});
    ro_manifold_destroy(m);

    assert_ok(ro_doubly_stochastic_create(&m, 4, NULL));
    t = task_on(m);
    t.answer[0] = t.answer[5] = 0.75;
    t.answer[1] = t.answer[4] = 0.25;
    t.answer[11] = t.answer[14] = 1;
    push_on_zeros(&t);
    expect_solved(&t, point_on(m, 1));
    expect_solved_from_costs(&t, point_on(m, 1));
    ro_manifold_destroy(m);
}

Test(boundary, positive_numbers_reach_zero_and_leave_it_in_any_unit)
{
    ro_manifold *m;
    assert_ok(ro_positive_create(&m, 4, NULL));
    task t = task_on(m);
    t.answer[0] = 2;
    t.answer[2] = 0.5;
    push_on_zeros(&t);
    expect_solved(&t, (double[]){1e-40, 1, 1, 1});
    expect_solved_from_costs(&t, (double[]){1e-20, 1, 1, 1});
    memcpy(t.units, (double[]){1e12, 1e-6, 1e-3, 1e6}, 4 * sizeof(double));
    expect_solved(&t, (double[]){1, 1, 1, 1});
    ro_manifold_destroy(m);
}

static task singular_answer(const ro_manifold *m, size_t n, size_t at)
{
    task t = task_on(m);
    const double *q = orthogonal(n);
    for (size_t k = 0; k < n; k++)
        for (size_t e = 0; e < n * n; e++)
            (k % 2 ? t.normal : t.answer)[at + e] +=
                (double)(k + 1) * q[k * n + e / n] * q[k * n + e % n];
    return t;
}

Test(boundary, singular_matrices_under_every_metric)
{
    static const char *const metrics[] = {NULL, "metric=log-euclidean", "metric=log-cholesky",
                                          "metric=bures-wasserstein"};
    for (size_t k = 0; k < LENGTH(metrics); k++) {
        ro_manifold *m;
        assert_ok(ro_spd_create(&m, 4, metrics[k]));
        task t = singular_answer(m, 4, 0);
        expect_solved(&t, point_on(m, 1));
        if (k == 0)
            expect_solved_from_costs(&t, point_on(m, 1));
        ro_manifold_destroy(m);
    }
}

Test(boundary, the_factors_of_a_product)
{
    ro_manifold *simplex, *factors[3], *m;
    assert_ok(ro_simplex_create(&simplex, 2, NULL));
    assert_ok(ro_power_create(&factors[0], simplex, 2, NULL));
    assert_ok(ro_euclidean_create(&factors[1], 1, NULL));
    assert_ok(ro_spd_create(&factors[2], 3, NULL));
    assert_ok(ro_weighted_product_create(&m, 3, factors, (double[]){2, 1, 0.5}, NULL));
    task t = singular_answer(m, 3, 5);
    memcpy(t.answer, (double[]){0, 1, 0.3, 0.7, -4}, 5 * sizeof(double));
    t.normal[0] = 1;
    expect_solved(&t, point_on(m, 1));
    ro_manifold_destroy(m);
    for (size_t i = 0; i < 3; i++)
        ro_manifold_destroy(factors[i]);
    ro_manifold_destroy(simplex);
}

/* x - y + (0, 1) */
static int gap(size_t index, const double *const *x, double *r, double *const *jacobians,
               void *data)
{
    (void)index, (void)data;
    for (size_t i = 0; i < 2; i++) {
        r[i] = x[0][i] - x[1][i] + (double)i;
        for (size_t s = 0; jacobians && s < 2; s++)
            jacobians[s][3 * i] = s ? -1 : 1;
    }
    return 0;
}

Test(boundary, a_block_leaves_and_reaches_it_beside_a_fixed_factor)
{
    ro_manifold *pair, *m;
    ro_problem *p;
    const ro_block_kind kind = {1, 2, 2, (size_t[]){0, 1}, .block = gap};
    double x[] = {1e-25, 3, 0.7, 0.3};
    assert_ok(ro_positive_create(&pair, 2, NULL));
    assert_ok(ro_power_create(&m, pair, 2, NULL));
    assert_ok(ro_blocks_problem_create(&p, m, 1, &kind, 1, (size_t[]){1}));
    assert_ok(ro_solve(p, NULL, NULL, x, NULL));
    cr_expect(fabs(x[0] - 0.7) < 1e-7 && x[1] < 1e-7 && x[2] == 0.7 && x[3] == 0.3);
    ro_problem_destroy(p);
    ro_manifold_destroy(m);
    ro_manifold_destroy(pair);
}

/* A limit that falls within a visit holds, and what the visit had gained is kept. */
Test(boundary, limits_hold_in_the_closure)
{
    ro_manifold *m;
    ro_problem *p;
    ro_result r;
    assert_ok(ro_positive_create(&m, 4, NULL));
    task t = task_on(m);
    t.answer[0] = 2;
    push_on_zeros(&t);
    assert_ok(ro_problem_create(&p, m, 1, cost, &t, 0));
    ro_status status = RO_NOT_CONVERGED;
    double last = INFINITY;
    for (int passes = 10; status == RO_NOT_CONVERGED; passes += 5) {
        char options[32];
        double x[] = {1e-40, 1, 1, 1}, f;
        snprintf(options, sizeof options, "max_passes=%d", passes);
        status = ro_solve(p, NULL, options, x, &r);
        assert_ok(ro_problem_evaluate(p, x, &f, NULL));
        cr_assert(r.passes <= passes && f == r.cost && f <= last + 1e-12, "%d passes", passes);
        cr_assert(status == RO_OK ? fabs(x[0] - 2) < 1e-7 : r.stop == RO_STOP_PASSES);
        last = f;
    }
    ro_problem_destroy(p);
    ro_manifold_destroy(m);
}

static int log_determinant_times(const ro_batch *b, double *f, double *grad, void *data)
{
    const double sign = *(const double *)data;
    const double *x = b->x, det = x[0] * x[3] - x[1] * x[2];
    *f = sign * log(det);
    for (size_t i = 0; grad && i < 4; i++)
        grad[i] = sign * (i % 3 ? -x[i] : x[3 - i]) / det;
    return 0;
}

static int reciprocal(const ro_batch *b, double *f, double *grad, void *data)
{
    (void)data;
    *f += 1 / b->x[0] + b->x[1];
    if (grad) {
        grad[0] -= 1 / b->x[0] / b->x[0];
        grad[1] += 1;
    }
    return 0;
}

Test(boundary, infinity_is_no_boundary)
{
    ro_manifold *m;
    ro_problem *p;
    assert_ok(ro_positive_create(&m, 2, NULL));
    assert_ok(ro_problem_create(&p, m, 1, reciprocal, NULL, 0));
    cr_expect_eq(ro_solve(p, NULL, NULL, (double[]){1, 1}, NULL), RO_NOT_CONVERGED);
    ro_problem_destroy(p);
    ro_manifold_destroy(m);

    assert_ok(ro_spd_create(&m, 2, NULL));
    for (int k = 0; k < 2; k++) {
        double sign = k ? 1 : -1;
        assert_ok(ro_problem_create(&p, m, 1, log_determinant_times, &sign, 0));
        assert_refused(ro_solve(p, NULL, NULL, point_on(m, 1), NULL), RO_NOT_CONVERGED,
                       "bounded below");
        ro_problem_destroy(p);
    }
    ro_manifold_destroy(m);
}

enum { N = 5, RANK = 3 };

/* |L V^T - diag(target)|^2 / 2 */
static int distance_to_diagonal(const ro_batch *b, double *f, double *grad, void *target)
{
    const double *l = b->x, *v = l + (size_t)N * RANK;
    for (size_t i = 0; i < N; i++)
        for (size_t j = 0; j < N; j++) {
            double e = i == j ? -((double *)target)[i] : 0;
            for (size_t k = 0; k < RANK; k++)
                e += l[i * RANK + k] * v[j * RANK + k];
            *f += e * e / 2;
            for (size_t k = 0; grad && k < RANK; k++) {
                grad[i * RANK + k] += e * v[j * RANK + k];
                grad[(N + j) * RANK + k] += e * l[i * RANK + k];
            }
        }
    return 0;
}

static int riemannian_distance_to_diagonal(const ro_batch *b, double *f, double *grad, void *target)
{
    double egrad[2 * N * RANK] = {0};
    distance_to_diagonal(b, f, egrad, target);
    if (grad)
        ro_point_convert_gradient(b->point, egrad, grad, b->workspace);
    return 0;
}

/* The start has lost a rank, and looks stationary whatever the third entry of the target is. */
Test(boundary, a_lower_rank_is_reported_only_at_a_minimum)
{
    ro_manifold *m;
    ro_problem *p;
    ro_result r;
    double target[N] = {3, 2};
    assert_ok(ro_fixed_rank_create(&m, N, N, RANK, NULL));
    assert_ok(ro_problem_create(&p, m, 1, distance_to_diagonal, target, 0));
    assert_ok(ro_solve(p, NULL, NULL, point_on(m, 1), &r));
    cr_expect(r.stop == RO_STOP_LOWER_RANK && r.cost < 1e-14);

    target[2] = 1;
    double lost[2 * N][RANK] = {{3}, {0, 2}, [N] = {1}, {0, 1}, [2 * N - 1] = {0, 0, 1}};
    assert_ok(ro_solve(p, NULL, NULL, copy_of(ro_point_size(m), *lost), &r));
    cr_expect(r.stop != RO_STOP_LOWER_RANK && r.cost < 1e-14);
    ro_problem_destroy(p);

    assert_ok(ro_problem_create(&p, m, 1, riemannian_distance_to_diagonal, target, RO_RIEMANNIAN));
    assert_ok(ro_solve(p, NULL, NULL, *lost, &r));
    cr_expect(r.stop != RO_STOP_LOWER_RANK && r.cost < 1e-14);
    ro_problem_destroy(p);
    ro_manifold_destroy(m);
}

/* |Y Y^T - diag(3, 2, 0, ...)|^2 / 4 */
static int exact_fit(const ro_batch *b, double *f, double *grad, void *data)
{
    (void)data;
    for (size_t i = 0; i < N; i++)
        for (size_t j = 0; j < N; j++) {
            double e = i == j && i < 2 ? (double)i - 3 : 0;
            for (size_t k = 0; k < RANK; k++)
                e += b->x[i * RANK + k] * b->x[j * RANK + k];
            *f += e * e / 4;
            for (size_t k = 0; grad && k < RANK; k++)
                grad[i * RANK + k] += e * b->x[j * RANK + k];
        }
    return 0;
}

Test(boundary, a_factor_with_a_column_to_spare_does_not_crawl_for_ever)
{
    static const char *const solvers[] = {"descent", "bb", "cg"};
    ro_manifold *m;
    ro_problem *p;
    assert_ok(ro_psd_create(&m, N, RANK, NULL));
    assert_ok(ro_problem_create(&p, m, 1, exact_fit, NULL, 0));
    for (size_t k = 0; k < LENGTH(solvers); k++) {
        ro_result r;
        assert_ok(ro_solve(p, solvers[k], NULL, point_on(m, 1), &r));
        const double miss = sqrt(4 * r.cost) / N; /* of an entry */
        cr_expect(miss < 1e-8 && r.passes < 2000, "%s: %g, %g", solvers[k], r.cost, r.passes);
    }
    ro_problem_destroy(p);
    ro_manifold_destroy(m);
}

enum { NODES = 40, WIDTH = 9 };

static int negated_cut(const ro_batch *b, double *f, double *grad, void *data)
{
    (void)data;
    for (size_t e = 0; e < (size_t)4 * NODES; e++) {
        const size_t i = e % NODES * WIDTH, j = (e + 1 + e * e % 37) % NODES * WIDTH;
        for (size_t k = 0; k < WIDTH; k++) {
            *f += b->x[i + k] * b->x[j + k];
            if (grad) {
                grad[i + k] += b->x[j + k];
                grad[j + k] += b->x[i + k];
            }
        }
    }
    return 0;
}

Test(boundary, max_cut_on_the_elliptope_goes_as_on_the_oblique_manifold)
{
    ro_result r[2];
    for (int k = 0; k < 2; k++) {
        ro_manifold *m;
        ro_problem *p;
        assert_ok((k ? ro_elliptope_create : ro_oblique_create)(&m, NODES, WIDTH, NULL));
        assert_ok(ro_problem_create(&p, m, 1, negated_cut, NULL, 0));
        assert_ok(ro_solve(p, NULL, NULL, point_on(m, 1), &r[k]));
        ro_problem_destroy(p);
        ro_manifold_destroy(m);
    }
    cr_expect(fabs(r[1].cost / r[0].cost - 1) < 1e-10 && r[1].passes < 1.2 * r[0].passes);
}

/* The Gaussian likelihood of a covariance in volts or teslas, from the identity. */
Test(boundary, no_metric_takes_a_graded_matrix_for_the_minimum)
{
    enum { N = 3, SEEDS = 12 };
    const char *const metrics[] = {"metric=bures-wasserstein", "metric=log-cholesky"};
    size_t solved = 0;
    for (size_t trial = 0; trial < (size_t)4 * SEEDS; trial++) {
        const double variance = trial & 2 ? 1e-12 : 1e-26;
        ro_manifold *m;
        ro_formula *f;
        ro_problem *p;
        assert_ok(ro_spd_create(&m, N, metrics[trial & 1]));
        double *answer = point_on(m, trial), x[N * N] = {1, 0, 0, 0, 1, 0, 0, 0, 1}, least;
        for (size_t e = 0; e < LENGTH(x); e++)
            answer[e] *= variance;
        assert_ok(ro_formula_create(&f, "logdet(X) + trace(solve(X, S))"));
        assert_ok(ro_formula_set_unknown(f, "X", m));
        assert_ok(ro_formula_set_array(f, "S", 2, (size_t[]){N, N}, answer));
        assert_ok(ro_formula_problem_create(&p, f, NULL));
        assert_ok(ro_problem_evaluate(p, answer, &least, NULL));
        ro_result r;
        if (ro_solve(p, trial & 1 ? "auto" : "lbfgs", "max_passes=5000", x, &r) == RO_OK) {
            cr_expect_lt(r.cost - least, 1e-6, "trial %zu", trial);
            solved++;
        }
        ro_problem_destroy(p);
        ro_formula_destroy(f);
        ro_manifold_destroy(m);
    }
    cr_expect_gt(solved, (size_t)2 * SEEDS);
}
