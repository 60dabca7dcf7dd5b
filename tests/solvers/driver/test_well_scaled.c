/* What the test of convergence and the search for units cost a problem that needs neither. */
#include "solvers/every_solver.h"

enum { MOST = 300, STARTS = 2, SOLVERS = 6 };
typedef enum { BROCKETT, SUBSPACE, BOWL, ROSENBROCK } kind;

typedef struct {
    kind kind;
    bool hessian;
    size_t n, p;
    double offset;
    double released[SOLVERS]; /* the passes of release 0.1.0, over the same starts */
} task;

static const char *const names[SOLVERS] = {"auto", "cg", "lbfgs", "bb", "trust-regions", "arc"};
static const task tasks[] = {
    {BROCKETT, false, 10, 1, 0, {250, 250, 70, 152, 109, 127}},
    {BROCKETT, false, 100, 1, 0, {874, 874, 331, 787, 386, 541}},
    {BROCKETT, false, 20, 3, 0, {694, 694, 395, 511, 425, 542}},
    {BROCKETT, true, 20, 3, 0, {421, 694, 395, 511, 421, 539}},
    {BROCKETT, true, 60, 5, 0, {1480, 2370, 1277, 2055, 1480, 1926}},
    {SUBSPACE, false, 30, 4, 0, {405, 405, 210, 300, 275, 289}},
    {BOWL, false, 5, 1, 1, {59, 59, 34, 58, 41, 47}},
    {BOWL, false, 50, 1, 1, {110, 110, 88, 95, 91, 93}},
    {BOWL, false, 50, 1, 0, {110, 110, 88, 95, 91, 93}},
    {BOWL, true, 300, 1, 1, {92, 114, 88, 94, 92, 99}},
    {ROSENBROCK, false, 2, 1, 0, {132, 132, 68, 129, 119, 138}},
    {ROSENBROCK, false, 10, 1, 0, {1491, 1491, 180, 1041, 583, 595}},
};

/* out = A U N, for a tridiagonal A with a condition near 15, and Brockett's weights N. */
static int multiply(const ro_batch *b, const double *u, double *out, void *data)
{
    (void)b;
    const task *t = data;
    for (size_t e = 0; e < t->n * t->p; e++) {
        const size_t i = e / t->p, j = e % t->p;
        const double beside = (i > 0 ? u[e - t->p] : 0) + (i + 1 < t->n ? u[e + t->p] : 0);
        const double diagonal = 2 + (double)(i * i * i * 37 % 101) / 50;
        out[e] = (diagonal * u[e] - beside) * (t->kind == BROCKETT ? (double)j + 1 : 1);
    }
    return 0;
}

static int cost(const ro_batch *b, double *f, double *grad, void *data)
{
    const task *t = data;
    double u[MOST] = {0}, unwanted[MOST] = {0}, *g = grad ? grad : unwanted;
    *f = t->offset;
    if (t->kind == ROSENBROCK) {
        for (size_t i = 0; i + 1 < t->n; i++) {
            const double x = b->x[i], r = b->x[i + 1] - x * x;
            *f += 100 * r * r + (1 - x) * (1 - x);
            g[i] -= 400 * r * x + 2 * (1 - x);
            g[i + 1] += 200 * r;
        }
        return 0;
    }
    for (size_t e = 0; e < t->n * t->p; e++)
        u[e] = b->x[e] - (t->kind == BOWL ? (double)(e * 7 % 11) / 4 - 1.1 : 0);
    multiply(b, u, g, data);
    for (size_t e = 0; e < t->n * t->p; e++)
        *f += u[e] * g[e] / 2;
    return 0;
}

static double passes(task t, const char *name)
{
    double x[MOST], sum = 0;
    ro_manifold *m;
    ro_problem *p;
    assert_ok(t.kind >= BOWL       ? ro_euclidean_create(&m, t.n, NULL)
              : t.p == 1           ? ro_sphere_create(&m, t.n, NULL)
              : t.kind == SUBSPACE ? ro_grassmann_create(&m, t.n, t.p, NULL)
                                   : ro_stiefel_create(&m, t.n, t.p, NULL));
    assert_ok(ro_problem_create(&p, m, 1, cost, &t, 0));
    assert_ok(ro_problem_set_hessian(p, t.hessian ? multiply : NULL));
    for (size_t k = 0; k < STARTS; k++) {
        ro_result r;
        assert_ok(ro_random_point(m, k, x));
        assert_ok(ro_solve(p, name, NULL, x, &r));
        sum += r.passes;
    }
    ro_problem_destroy(p);
    ro_manifold_destroy(m);
    return sum;
}

Test(well_scaled, no_solver_takes_many_more_passes_than_it_used_to)
{
    const size_t count = sizeof tasks / sizeof *tasks;
    for (size_t i = 0; i < SOLVERS; i++) {
        double ratio = 1;
        for (size_t k = 0; k < count; k++)
            ratio *= pow(passes(tasks[k], names[i]) / tasks[k].released[i], 1 / (double)count);
        cr_expect_leq(ratio, 1.3, "%s: %.2f times in geometric mean", names[i], ratio);
    }
}
