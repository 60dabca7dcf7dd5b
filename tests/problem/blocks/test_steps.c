/* The sparse form of Levenberg and Marquardt's method, against its formulas written out. */
#include "config.h"

#include "problem/blocks/equations.h"
#include "problem/blocks/secant.h"
#include "tests/problem/blocks/graphs.h"

static const size_t zeros[4];

static ro_problem *on_vectors(size_t n, size_t count, const ro_block_kind *kind, size_t fixed_count)
{
    ro_manifold *one, *all;
    ro_problem *p;
    assert_ok(ro_euclidean_create(&one, n, NULL));
    assert_ok(ro_power_create(&all, kept(one), count, NULL));
    assert_ok(ro_blocks_problem_create(&p, kept(all), 1, kind, fixed_count, (size_t[]){0, 1}));
    return kept(p);
}

/* A x - 1, for the block's 2 x 2 matrix. */
static int affine(size_t index, const double *const *x, double *r, double *const *jacobians,
                  void *data)
{
    const double *A = (const double *)data + 4 * index;
    for (size_t i = 0; i < 2; i++)
        r[i] = A[2 * i] * x[0][0] + A[2 * i + 1] * x[0][1] - 1;
    if (jacobians)
        memcpy(jacobians[0], A, 4 * sizeof *A);
    return 0;
}

Test(steps, solve_the_weighted_and_damped_equations)
{
    const double information[] = {2, -1, -1, 3, 1, 0.5, 0.5, 4, 5, 2, 2, 1},
                 weights[] = {1, 2, 0.3};
    double *A = gaussians(12), x[] = {0.4, -0.7}, H[4] = {0}, g[2] = {0}, cost = 0;
    const ro_block_kind kind = {3,
                                1,
                                2,
                                zeros,
                                affine,
                                .data = A,
                                .weights = weights,
                                .information = information,
                                .loss = ro_cauchy_loss,
                                .loss_scale = 2};
    for (size_t b = 0; b < 3; b++) {
        double r[2];
        affine(b, (const double *[]){x}, r, NULL, A);
        const double *J = A + 4 * b, *pull = plain_product(2, 2, 1, information + 4 * b, r);
        const double *WJ = plain_product(2, 2, 2, information + 4 * b, J);
        const double square = weights[b] * (r[0] * pull[0] + r[1] * pull[1]);
        const double weight = weights[b] / (1 + square / 4);
        cost += 2 * log(1 + square / 4);
        for (size_t i = 0; i < 2; i++) {
            g[i] += weight * (J[i] * pull[0] + J[2 + i] * pull[1]);
            for (size_t j = 0; j < 2; j++)
                H[2 * i + j] += weight * (J[i] * WJ[j] + J[2 + i] * WJ[2 + j]);
        }
    }
    const ro_problem *p = on_vectors(2, 1, &kind, 0);
    for (int i = 0; i < 2; i++) {
        const double damping = 0.7 * i, a = H[0] * (1 + damping), d = H[3] * (1 + damping);
        const double det = a * d - H[1] * H[1];
        const double want[] = {(H[1] * g[1] - d * g[0]) / det, (H[1] * g[0] - a * g[1]) / det};
        const double *Hu = plain_product(2, 2, 1, H, want);
        double u[2];
        ro_workspace *w;
        ro_point point;
        ro_iterate at = {.point = &point};
        ro_normal_step step;
        assert_ok(ro_problem_visit(p, x, 0, &point, &w));
        assert_ok(p->normal->create(&at.equations, p));
        assert_ok(p->normal->linearize(at.equations, &at, w));
        assert_ok(p->normal->solve(at.equations, &at, damping, u, &step, w));
        cr_assert_float_eq(at.cost, cost, 1e-13);
        cr_assert_lt(relative_error(2, u, want), 1e-7);
        cr_assert_float_eq(step.decrease, -u[0] * (g[0] + Hu[0] / 2) - u[1] * (g[1] + Hu[1] / 2),
                           1e-7);
        cr_assert_float_eq(step.square, H[0] * u[0] * u[0] + H[3] * u[1] * u[1], 1e-12);
        p->normal->destroy(at.equations);
        ro_workspace_destroy(w);
    }
}

/* In rigid motions the rotations stay, and the translations go to their best for those. */
Test(steps, relaxing_solves_for_the_affine_unknowns_alone)
{
    test_graph *g = make_graph(3, 20, 0.1);
    const ro_problem *p = graph_problem(g, 1, zeros);
    const size_t size = g->count * g->size;
    double *x = near_truth(g, 1), *u = doubles(size), *gradient = doubles(size), decrease, cost;
    ro_workspace *w;
    ro_point point;
    ro_iterate at = {.point = &point};
    assert_ok(ro_problem_visit(p, x, 0, &point, &w));
    assert_ok(p->normal->create(&at.equations, p));
    assert_ok(p->normal->linearize(at.equations, &at, w));
    assert_ok(p->normal->relax(at.equations, &at, u, &decrease, w));
    p->normal->destroy(at.equations);
    ro_workspace_destroy(w);
    for (size_t k = 0; k < size; k++)
        x[k] += u[k];
    assert_ok(ro_problem_evaluate(p, x, &cost, gradient));
    cr_assert_float_eq(cost, at.cost - decrease, 1e-9);
    for (size_t k = 0; k < size; k++)
        cr_assert_lt(fabs(k % g->size < 9 ? u[k] : gradient[k]), 1e-7, "entry %zu", k);
}

/* From H = I, the inverse becomes (I - s y^T / sy) (I - y s^T / sy) + s s^T / sy. */
Test(steps, a_secant_makes_the_bfgs_update)
{
    const double first[] = {1, 2}, g[] = {0.5, -1}, s[] = {-1, -2}, y[] = {-0.5, -3};
    const double sy = 6.5, sg = 1.5, v[] = {g[0] - y[0] * sg / sy, g[1] - y[1] * sg / sy};
    const double along = (sg - y[0] * v[0] - y[1] * v[1]) / sy;
    ro_secant m;
    double *u = NULL;
    assert_ok(ro_secant_init(&m, 2));
    for (int k = 0; k < 2; k++) {
        u = copy_of(2, ro_secant_begin(&m, k ? g : first));
        ro_secant_finish(&m, k ? g : first, u);
    }
    cr_assert_lt(relative_error(2, u, (double[]){-v[0] - along * s[0], -v[1] - along * s[1]}),
                 1e-14);
    ro_secant_free(&m);
}

/* Undamped steps diverge from beyond 1.39. */
static int arctangent(size_t index, const double *const *x, double *r, double *const *jacobians,
                      void *data)
{
    (void)index, (void)data;
    *r = atan(x[0][0]);
    if (jacobians)
        jacobians[0][0] = 1 / (1 + x[0][0] * x[0][0]);
    return 0;
}

typedef struct {
    double x, damping, D; /* D as in the last damped step */
} transcript;

typedef struct {
    double cost, u, decrease, square;
} plain_step;

static plain_step step_at(double x, double damping, double least_D)
{
    const double r = atan(x), J = 1 / (1 + x * x), D = fmax(J * J, least_D);
    const double u = -J * r / (J * J + damping * D);
    return (plain_step){r * r / 2, u, -J * r * u - J * u * J * u / 2, D * u * u};
}

static void transcribe_iteration(transcript *t)
{
    for (;;) {
        const plain_step s = step_at(t->x, t->damping, t->damping > 0 ? t->D / 2 : 0);
        t->D = t->damping > 0 ? s.square / s.u / s.u : t->D;
        double y = t->x + s.u;
        for (int k = 0; k < 2 && t->damping < 1; k++) {
            const plain_step c = step_at(y, t->damping, 0);
            if (c.cost <= s.cost - s.decrease / 4 || c.cost - c.decrease > s.cost + s.decrease)
                break;
            y += c.u;
        }
        const double ratio = (s.cost - step_at(y, 0, 0).cost) / s.decrease;
        const double felt = s.decrease / s.square;
        if (ratio <= 0.25)
            t->damping = fmax(4 * t->damping, felt);
        else if (ratio > 0.75 && t->damping <= felt / 10)
            t->damping = 0;
        else if (ratio > 0.75)
            t->damping /= fabs(ratio - 1) < 0.05 ? 10 : 3;
        if (ratio > 1e-3) {
            t->x = y;
            return;
        }
    }
}

Test(steps, follow_a_plain_transcription)
{
    const ro_problem *p =
        on_vectors(1, 1, &(ro_block_kind){1, 1, 1, zeros, .block = arctangent}, 0);
    const double starts[] = {1, 1.35, 1.6, 3, 8};
    for (size_t i = 0; i < LENGTH(starts); i++) {
        transcript t = {starts[i], 0, 0};
        ro_solver *s;
        assert_ok(ro_solver_create(&s, p, NULL, NULL));
        assert_ok(ro_solver_set(s, &t.x));
        while (fabs(t.x) > 1e-4) {
            transcribe_iteration(&t);
            assert_ok(ro_solver_iterate(s));
            cr_assert_float_eq(*ro_solver_point(s), t.x, 1e-6, "from %g", starts[i]);
        }
        ro_solver_destroy(s);
    }
}

/* In a = x + y and b = x - y. The cost has a ridge along b = 0, and its valleys at b^2 = 1/2. */
static int ridge(size_t index, const double *const *x, double *r, double *const *jacobians,
                 void *data)
{
    (void)index;
    const double a = x[0][0] + x[0][1], b = x[0][0] - x[0][1], bend = *(const double *)data;
    const double slope = 1 + 3 * bend * a * a;
    memcpy(r, (double[]){a + bend * a * a * a - 10, b, b * b - 1}, 3 * sizeof *r);
    if (jacobians)
        memcpy(jacobians[0], (double[]){slope, slope, 1, -1, 2 * b, -2 * b}, 6 * sizeof *r);
    return 0;
}

Test(steps, leave_a_saddle_that_no_coordinate_shows)
{
    for (int i = 0; i < 6; i++) {
        const ro_block_kind kind = {1, 1, 3, zeros, ridge, .data = &(double){0.3 * i}};
        double x[] = {2, 2};
        assert_ok(ro_solve(on_vectors(2, 1, &kind, 0), NULL, NULL, x, NULL));
        cr_assert_float_eq(fabs(x[0] - x[1]), sqrt(0.5), 1e-7, "case %d", i);
    }
}

/* The first step is never found, so its length is not known. */
Test(steps, max_seconds_holds_inside_a_linear_solve)
{
    test_graph *g = make_graph(2, 10, 0.1);
    ro_result result;
    assert_refused(
        ro_solve(graph_problem(g, 0, NULL), NULL, "max_seconds=0", near_truth(g, 0.1), &result),
        RO_NOT_CONVERGED, "time limit");
    cr_assert(isfinite(result.cost) && !isfinite(result.error));
}

#ifdef HAVE_CHOLMOD
/* The second difference of three neighbours, less 1 and less 3. */
static int bending(size_t index, const double *const *x, double *r, double *const *jacobians,
                   void *data)
{
    (void)index, (void)data;
    r[0] = (x[0][0] - x[1][0]) + (x[2][0] - x[1][0]) - 1;
    r[1] = r[0] - 2;
    for (size_t k = 0; jacobians && k < 6; k++)
        jacobians[k / 2][k % 2] = k / 2 == 1 ? -2 : 1;
    return 0;
}

/* J^T J has the condition number 1e18. The weights are not round, so that it has errors. */
Test(steps, a_long_beam_is_solved_beyond_what_normal_equations_resolve)
{
    enum { N = 30000 };
    size_t *ends = (size_t *)doubles(3 * (size_t)N);
    double *x = doubles(N + 2), *weights = gaussians(N), variance, want = 0;
    for (size_t k = 0; k < 3 * (size_t)N; k++)
        ends[k] = k / 3 + k % 3;
    for (size_t k = 0; k < N; k++) {
        weights[k] = 1 + fabs(weights[k]);
        want += pow((double)(N - k), 2) / (2 * weights[k]);
    }
    const ro_block_kind kind = {N, 3, 2, ends, bending, .weights = weights};
    const ro_problem *p = on_vectors(1, N + 2, &kind, 2);
    assert_ok(ro_solve(p, NULL, "max_passes=20", x, NULL));
    cr_assert_float_eq(x[N + 1] / ((double)N * (N + 1)), 1, 1e-7);
    assert_ok(ro_blocks_covariance(p, x, 1, (size_t[]){N + 1}, &variance));
    cr_assert_float_eq(variance / want, 1, 1e-6);
}

/* Half of it from each of two slots. */
static int halves(size_t index, const double *const *x, double *r, double *const *jacobians,
                  void *data)
{
    affine(index, x, r, jacobians, data);
    for (size_t k = 0; jacobians && k < 4; k++)
        jacobians[1][k] = jacobians[0][k] /= 2;
    return 0;
}

/* Two columns that differ by 1e-9 look like a gauge in J^T J. */
Test(steps, nearly_equal_columns_are_told_apart)
{
    const double d = 0x1p-30;
    const ro_block_kind kind = {1, 2, 2, zeros, halves, .data = (double[]){1, 1, 2, 2 + d}};
    double x[] = {0, 0};
    assert_ok(ro_solve(on_vectors(2, 1, &kind, 0), NULL, "max_passes=12", x, NULL));
    cr_assert_lt(relative_error(2, x, (double[]){1 + 1 / d, -1 / d}), 1e-5);
}
#endif
