/* Formulas on manifolds, solved with the default options to answers that are known. */
#include "formula/support.h"

#include "base/parallel.h"
#include "problem/problem.h"

#include <complex.h>

static ro_formula *f;
static ro_problem *problem;
static ro_manifold *manifolds[6];
static size_t manifold_count;

static void clean_up(void)
{
    ro_problem_destroy(problem);
    ro_formula_destroy(f);
    while (manifold_count)
        ro_manifold_destroy(manifolds[--manifold_count]);
}

TestSuite(formula_problems, .fini = clean_up);

#define MANIFOLD(kind, ...)                                                                        \
    (ro_##kind##_create(&manifolds[manifold_count], __VA_ARGS__, NULL)                             \
         ? NULL                                                                                    \
         : manifolds[manifold_count++])
#define GIVE(name, values, ...)                                                                    \
    assert_ok(ro_formula_set_array(f, name, LENGTH(((size_t[]){__VA_ARGS__})),                     \
                                   (size_t[]){__VA_ARGS__}, values))

static const ro_manifold *power(const ro_manifold *m, size_t count)
{
    return MANIFOLD(power, m, count);
}

static void begin(const char *text, const char *name, const ro_manifold *m)
{
    assert_ok(ro_formula_create(&f, text));
    assert_ok(ro_formula_set_unknown(f, name, m));
}

/* Checks the derivatives, and returns the least cost. The problem outlives its formula. */
static double solve(const char *options, const char *solver, double *x)
{
    ro_result result;
    assert_ok(ro_formula_problem_create(&problem, f, options));
    ro_formula_destroy(f);
    f = NULL;
    assert_ok(ro_check_gradient(problem, x, NULL, NULL));
    assert_ok(ro_solve(problem, solver, NULL, x, &result));
    return result.cost;
}

static void assert_near(double got, double want, double tolerance)
{
    cr_assert_float_eq(got, want, tolerance, "%.15g is not %.15g", got, want);
}

static double *random_point(const ro_manifold *m, uint64_t seed)
{
    double *x = doubles(ro_point_size(m));
    assert_ok(ro_random_point(m, seed, x));
    return x;
}

static double *near(const ro_manifold *m, const double *x, double distance)
{
    double *u = doubles(ro_point_size(m)), *y = doubles(ro_point_size(m));
    assert_ok(ro_random_tangent(m, 7, x, u));
    for (size_t k = 0; k < ro_point_size(m); k++)
        u[k] *= distance;
    assert_ok(ro_retract(m, x, u, y));
    return y;
}

/* Gives i and j for every pair of nodes that are up to `reach` apart on a ring. */
static size_t give_ring(size_t nodes, size_t reach, size_t **i, size_t **j)
{
    const size_t count = nodes * reach;
    *i = (size_t *)doubles(count);
    *j = (size_t *)doubles(count);
    for (size_t e = 0; e < count; e++)
        (*j)[e] = (((*i)[e] = e / reach) + 1 + e % reach) % nodes;
    assert_ok(ro_formula_set_indices(f, "i", count, *i));
    assert_ok(ro_formula_set_indices(f, "j", count, *j));
    return count;
}

static const double spectrum[] = {1, 2, 3, 4, 5, 6, 7, 8};

Test(formula_problems, invariant_subspace)
{
    begin("-trace(X.T @ A @ X)", "X", MANIFOLD(grassmann, 8, 3));
    GIVE("A", with_spectrum(8, spectrum), 8, 8);
    assert_near(solve(NULL, NULL, random_point(*manifolds, 1)), -21, 1e-10);
    assert_ok(ro_check_hessian(problem, NULL, NULL, NULL));
}

Test(formula_problems, brockett)
{
    begin("trace(X.T @ A @ X @ diag(w))", "X", MANIFOLD(stiefel, 8, 3));
    GIVE("A", with_spectrum(8, spectrum), 8, 8);
    GIVE("w", spectrum, 3);
    assert_near(solve(NULL, NULL, random_point(*manifolds, 1)), 3 + 4 + 3, 1e-10);
}

Test(formula_problems, procrustes_by_batches)
{
    begin("sum((A @ X - B)**2)", "X", MANIFOLD(rotations, 4));
    const double *a = gaussians(800), *truth = random_point(*manifolds, 2);
    GIVE("A", a, 200, 4);
    GIVE("B", plain_product(200, 4, 4, a, truth), 200, 4);
    double *x = random_point(*manifolds, 1);
    solve("terms=A,B", "svrg", x);
    cr_assert_lt(relative_error(16, x, truth), 1e-6);
}

/* On an odd ring, neighbours are turned by pi (n - 1) / n. */
Test(formula_problems, max_cut)
{
    size_t *i, *j;
    begin("sum(1 - sum(Y[i] * Y[j], axis=1)) / 2", "Y", MANIFOLD(oblique, 7, 4));
    give_ring(7, 1, &i, &j);
    assert_near(solve("value=gain", NULL, random_point(*manifolds, 1)), -3.5 * (1 + cos(M_PI / 7)),
                1e-10);
}

Test(formula_problems, completion)
{
    enum { N = 20, RANK = 2 };
    size_t *i, *j;
    begin("sum((sum(X.L[i] * X.V[j], axis=1) - a)**2)", "X", MANIFOLD(fixed_rank, N, N, RANK));
    const size_t count = give_ring(N, 14, &i, &j), half = (size_t)N * RANK;
    double *truth = random_point(*manifolds, 2), *x = near(*manifolds, truth, 0.3),
           *a = doubles(count);
    const double *whole = plain_product(N, RANK, N, truth, transposed(N, RANK, truth + half));
    for (size_t e = 0; e < count; e++)
        a[e] = whole[i[e] * N + j[e]];
    GIVE("a", a, count);
    solve(NULL, NULL, x);
    cr_assert_lt(relative_error((size_t)N * N,
                                plain_product(N, RANK, N, x, transposed(N, RANK, x + half)), whole),
                 1e-6);
}

Test(formula_problems, joint_diagonalization)
{
    begin("-sum(diag(X.T @ C @ X)**2)", "X", MANIFOLD(rotations, 4));
    double *axes = orthogonal(4), *d = gaussians(160), *c = doubles(640), squares = 0;
    for (size_t e = 0; e < 640; e++)
        for (size_t k = 0; k < 4; k++)
            c[e] += axes[e / 4 % 4 * 4 + k] * axes[e % 4 * 4 + k] * d[e / 16 * 4 + k];
    for (size_t e = 0; e < 160; e++)
        squares += d[e] * d[e];
    GIVE("C", c, 40, 4, 4);
    assert_near(solve(NULL, NULL, random_point(*manifolds, 1)), -squares, 1e-9);
}

/* Every pair of values of two spiky signals, so that they are exactly independent. */
static double *independent_pairs(void)
{
    static const double values[] = {-3, -0.2, -0.1, 0, 0.1, 0.2, 3};
    double *pairs = doubles(98);
    for (size_t e = 0; e < 98; e++)
        pairs[e] = values[e % 2 ? e / 2 % 7 : e / 14];
    return pairs;
}

Test(formula_problems, independent_components)
{
    begin("mean(log(cosh(A @ X)))", "X", MANIFOLD(rotations, 2));
    const double *mixing = random_point(*manifolds, 2);
    GIVE("A", plain_product(49, 2, 2, independent_pairs(), mixing), 49, 2);
    double *x = random_point(*manifolds, 1);
    solve(NULL, NULL, x);
    const double *both = plain_product(2, 2, 2, mixing, x);
    cr_assert_lt(fabs(both[0] * both[1]), 1e-7);
}

/* Directions that are spread evenly, at any lengths, times M have the shape M^T M. */
Test(formula_problems, tyler)
{
    begin("2 * mean(log(sum((A @ inv(S)) * A, axis=1))) + logdet(S)", "S", MANIFOLD(spd, 2));
    double *a = gaussians(80), s[] = {1, 0, 0, 1};
    for (size_t k = 0; k < 80; k += 2) {
        a[k + 1] = a[k] * sin(M_PI * (double)k / 40);
        a[k] *= cos(M_PI * (double)k / 40);
    }
    GIVE("A", plain_product(40, 2, 2, a, (double[]){2, 1, 0, 3}), 40, 2);
    solve(NULL, NULL, s);
    cr_assert_lt(relative_error(2, (double[]){s[1] / s[0], s[3] / s[0]}, (double[]){0.5, 2.5}),
                 1e-7);
}

/* Clusters that are far apart have their own shares and moments. */
Test(formula_problems, gaussian_mixture)
{
    begin("D = A - M[:, None]; c = log(w) + logdet(P) / 2\n"
          "-mean(logsumexp(c[:, None] - sum((D @ P) * D, axis=2) / 2, axis=0))",
          "w", MANIFOLD(simplex, 2));
    assert_ok(ro_formula_set_unknown(f, "M", power(MANIFOLD(euclidean, 2), 2)));
    assert_ok(ro_formula_set_unknown(f, "P", power(MANIFOLD(spd, 2), 2)));
    double *a = doubles(96), x[] = {0.5, 0.5, 1, 1, 29, 29, 1, 0, 0, 1, 1, 0, 0, 1};
    for (size_t e = 0; e < 96; e++)
        a[e] =
            (e < 24 ? 0 : 30) + (e % 2 ? 2 - 4 * (double)(e / 4 % 2) : 1 - 2 * (double)(e / 2 % 2));
    GIVE("A", a, 48, 2);
    solve(NULL, NULL, x);
    const double want[] = {0.25, 0.75, 0, 0, 30, 30, 1, 0, 0, 0.25, 1, 0, 0, 0.25};
    cr_assert_lt(relative_error(LENGTH(x), x, want), 1e-7);
}

Test(formula_problems, phase_retrieval_by_residuals)
{
    begin("abs(A @ z)**2 - b", "z", MANIFOLD(complex_euclidean, 5));
    double complex *a = (double complex *)gaussians(400), *truth = (double complex *)gaussians(10);
    double complex *z = (double complex *)near(*manifolds, (double *)truth, 1);
    double *b = doubles(40);
    for (size_t k = 0; k < 40; k++) {
        double complex response = 0;
        for (size_t l = 0; l < 5; l++)
            response += a[5 * k + l] * truth[l];
        b[k] = pow(cabs(response), 2);
    }
    assert_ok(ro_formula_set_complex_array(f, "A", 2, (size_t[]){40, 5}, (double *)a));
    GIVE("b", b, 40);
    solve("value=residuals", NULL, (double *)z);
    for (size_t l = 1; l < 5; l++)
        cr_assert_lt(cabs(z[l] * conj(z[0]) - truth[l] * conj(truth[0])), 1e-7);
}

static void average_rotations(const char *text, const char *options)
{
    size_t *i, *j;
    const ro_manifold *all = power(MANIFOLD(rotations, 3), 20);
    begin(text, "R", all);
    const size_t count = give_ring(20, 3, &i, &j);
    double *truth = random_point(all, 2), *r = near(all, truth, 3), *m = doubles(9 * count);
#define RATIO(x, a, b) plain_product(3, 3, 3, transposed(3, 3, (x) + 9 * (a)), (x) + 9 * (b))
    for (size_t e = 0; e < count; e++)
        memcpy(m + 9 * e, RATIO(truth, i[e], j[e]), 9 * sizeof *m);
    GIVE("M", m, count, 3, 3);
    solve(options, NULL, r);
    cr_assert_lt(relative_error(9, RATIO(r, 0L, 10L), RATIO(truth, 0L, 10L)), 1e-7);
}

Test(formula_problems, rotation_averaging)
{
    average_rotations("sum((R[j] - R[i] @ M)**2)", NULL);
}

Test(formula_problems, rotation_averaging_by_blocks)
{
    average_rotations("R[j] - R[i] @ M", "value=residuals");
    cr_assert(problem->normal);
}

/* Poses that see points: two unknowns, parts, a tuple, and a slot that is read twice. */
Test(formula_problems, blocks_have_the_cost_and_gradient_of_their_squares)
{
#define STEPS                                                                                      \
    "seen = (X[i].R.mT @ (Y[j] - X.t[i])[:, :, None])[:, :, 0]; a = sin(seen[:, :2] * c) - d;"     \
    "b = X.R[j] - X.R[i] @ X.R[i] * d[:, :1, None];"
    const ro_manifold *poses = power(MANIFOLD(rigid_motions, 3), 15);
    const ro_manifold *points = power(MANIFOLD(euclidean, 3), 15);
    const double *c = gaussians(2), *d = gaussians(90);
    double *results[2], *x = NULL;
    for (int k = 0; k < 2; k++) {
        size_t *i, *j;
        begin(k ? STEPS "(a, b)" : STEPS "(sum(a**2) + sum(b**2)) / 2", "X", poses);
        assert_ok(ro_formula_set_unknown(f, "Y", points));
        GIVE("c", c, 2);
        const size_t count = give_ring(15, 3, &i, &j);
        GIVE("d", d, count, 2);
        ro_problem_destroy(problem);
        assert_ok(ro_formula_problem_create(&problem, f, k ? "value=residuals" : NULL));
        x = x ? x : random_point(ro_problem_manifold(problem), 1);
        results[k] = doubles(226);
        assert_ok(ro_problem_evaluate(problem, x, results[k], results[k] + 1));
        ro_block_kind kind;
        cr_assert_eq(ro_formula_block_kind(&kind, f), k ? RO_OK : RO_BAD_ARGUMENT);
        if (k) {
            cr_assert(kind.count == 45 && kind.arity == 3 && kind.residuals == 11);
            kind.destroy(kind.data);
        }
        ro_formula_destroy(f);
        f = NULL;
    }
    cr_assert(problem->normal);
    cr_assert_lt(relative_error(226, results[1], results[0]), 1e-12);
}

Test(formula_problems, hyperbolic_embedding)
{
    size_t *i, *j;
    const ro_manifold *disc = MANIFOLD(poincare, 2), *all = power(disc, 12);
    begin("s = 1 - sum(X**2, axis=1)\n"
          "sum((arccosh(1 + 2 * sum((X[i] - X[j])**2, axis=1) / (s[i] * s[j])) - d)**2)",
          "X", all);
    const size_t count = give_ring(12, 5, &i, &j);
    double *truth = random_point(all, 2), *x = near(all, truth, 0.2), *d = doubles(count), want,
           got;
    for (size_t e = 0; e < count; e++)
        assert_ok(ro_dist(disc, truth + 2 * i[e], truth + 2 * j[e], &d[e]));
    GIVE("d", d, count);
    solve(NULL, NULL, x);
    assert_ok(ro_dist(disc, truth, truth + 12, &want));
    assert_ok(ro_dist(disc, x, x + 12, &got));
    assert_near(got, want, 1e-6);
}

/* The nearest point of the simplex to (1, 0.5, -1), whose multipliers follow from its gradient. */
Test(formula_problems, constraints)
{
    begin("e = x - c; e @ e / 2", "x", MANIFOLD(euclidean, 3));
    GIVE("c", copy_of(3, (double[]){1, 0.5, -1}), 3);
    assert_ok(ro_formula_add_constraint(f, "2 >= x >= 0"));
    assert_ok(ro_formula_add_constraint(f, "sum(e + c) == 1"));
    assert_ok(ro_formula_problem_create(&problem, f, NULL));
    ro_solver *s;
    double multipliers[7];
    assert_ok(ro_solver_create(&s, problem, "auto", NULL));
    assert_ok(ro_solver_set(s, doubles(3)));
    assert_ok(ro_solver_run(s));
    assert_ok(ro_solver_multipliers(s, multipliers));
    cr_assert_lt(relative_error(3, ro_solver_point(s), (double[]){0.75, 0.25, 0}), 1e-5);
    cr_assert_lt(relative_error(7, multipliers, (double[]){0.25, 0, 0, 0, 0, 0, 1.25}), 1e-4);
    ro_solver_destroy(s);
}

Test(formula_problems, complex_manifolds)
{
    begin("real(trace(conj(X).T @ H @ X))", "X", MANIFOLD(complex_stiefel, 2, 1));
    static const double h[] = {2, 0, 0, 1, 0, -1, 2, 0}; /* with the eigenvalues 1 and 3 */
    assert_ok(ro_formula_set_complex_array(f, "H", 2, (size_t[]){2, 2}, h));
    assert_near(solve(NULL, NULL, random_point(*manifolds, 1)), 1, 1e-10);
    assert_ok(ro_check_hessian(problem, NULL, NULL, NULL));
}

/* ---- Work that is shared among threads */

Test(formula, chunks_give_the_same_bits_on_any_threads)
{
    const sizes large = {20000, 5, 3};
    const size_t n = large.n * large.p;
    const char *text = "mean(tanh(A @ X) * exp(X[k])) + sum(X[k]**2) / 1e4";
    setting s = setting_of(text, large);
    assert_ok(ro_formula_problem_create(&s.problem, s.formula, NULL));
    double *results[2];
    for (size_t threads = 1; threads <= 2; threads++) {
        RO_THREAD_LIMIT(threads);
        double *out = results[threads - 1] = doubles(n + 1);
        cr_assert_eq(
            s.problem->cost(&(ro_batch){.x = s.x, .count = 1}, out + n, out, s.problem->data), 0);
    }
    cr_assert_arr_eq(results[0], results[1], (n + 1) * sizeof(double));
    cr_assert_lt(derivative_error(s.problem, s.x), 1e-6);
    setting_free(&s);
}
