/* Minima on the boundary of the open sets, known by construction: the cost is
 * <g, x - a> + |W (x - a)|^2 / 2, where g is in the normal cone at the answer a. */
#include "support/catalogue.h"

#include <riemopt/vtable.h>

typedef struct {
    const ro_manifold *manifold;
    size_t size;
    double *answer, *normal, *units;
} task;

static task task_on(const ro_manifold *m)
{
    const size_t size = ro_point_size(m);
    const task t = {m, size, doubles(size), doubles(size), doubles(size)};
    for (size_t i = 0; i < size; i++)
        t.units[i] = 1;
    return t;
}

static int cost(const ro_batch *b, double *f, double *grad, void *data)
{
    const task *t = data;
    cr_assert_eq(ro_point_data(b->point), ro_manifold_data(t->manifold));
    for (size_t i = 0; i < t->size; i++) {
        const double e = b->x[i] / t->units[i] - t->answer[i], weight = 1 + (double)(i % 3);
        *f += e * (t->normal[i] + weight * e / 2);
        if (grad)
            grad[i] += (t->normal[i] + weight * e) / t->units[i];
    }
    return 0;
}

static void expect_solved(task *t, const double *start)
{
    static const char *const solvers[] = {"auto", "lbfgs", "descent", "trust-regions", "arc"};
    ro_problem *p;
    assert_ok(ro_problem_create(&p, t->manifold, 1, cost, t, 0));
    for (size_t k = 0; k < LENGTH(solvers); k++) {
        double *x = copy_of(t->size, start), miss = 0;
        ro_result r;
        assert_ok(ro_solve(p, solvers[k], NULL, x, &r));
        for (size_t i = 0; i < t->size; i++)
            miss = fmax(miss, fabs(x[i] / t->units[i] - t->answer[i]));
        cr_expect(miss < 1e-7 && r.passes < 2000, "%s, %s: %g after %g passes",
                  ro_manifold_name(t->manifold), solvers[k], miss, r.passes);
    }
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
    ro_manifold_destroy(m);

    assert_ok(ro_doubly_stochastic_create(&m, 4, NULL));
    t = task_on(m);
    t.answer[0] = t.answer[5] = 0.75;
    t.answer[1] = t.answer[4] = 0.25;
    t.answer[11] = t.answer[14] = 1;
    push_on_zeros(&t);
    expect_solved(&t, point_on(m, 1));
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
    assert_ok(ro_product_create(&m, 3, factors, NULL));
    task t = singular_answer(m, 3, 5);
    memcpy(t.answer, (double[]){0, 1, 0.3, 0.7, -4}, 5 * sizeof(double));
    t.normal[0] = 1;
    expect_solved(&t, point_on(m, 1));
    ro_manifold_destroy(m);
    for (size_t i = 0; i < 3; i++)
        ro_manifold_destroy(factors[i]);
    ro_manifold_destroy(simplex);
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
    double x[2 * N][RANK] = {{3}, {0, 2}, [N] = {1}, {0, 1}, [2 * N - 1] = {0, 0, 1}};
    assert_ok(ro_solve(p, NULL, NULL, *x, &r));
    cr_expect(r.stop != RO_STOP_LOWER_RANK && r.cost < 1e-14);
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
