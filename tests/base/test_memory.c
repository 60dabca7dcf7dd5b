/* The linker sends the library's allocations here, to be counted and made to fail. */
#include "solvers/every_solver.h"
#include "support/catalogue.h"

#include <riemopt/blocks.h>
#include <stdatomic.h>
#include <stdio.h>

static atomic_long requests, live, doomed = -1;

#define WRAP(name, parameters, arguments)                                                          \
    void *real_##name parameters __asm__("__real_" #name);                                         \
    void *wrap_##name parameters __asm__("__wrap_" #name);                                         \
    void *wrap_##name parameters                                                                   \
    {                                                                                              \
        if (requests++ == doomed)                                                                  \
            return NULL;                                                                           \
        live++;                                                                                    \
        return real_##name arguments;                                                              \
    }

WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(aligned_alloc, (size_t alignment, size_t size), (alignment, size))

void real_free(void *block) __asm__("__real_free");
void wrap_free(void *block) __asm__("__wrap_free");

void wrap_free(void *block)
{
    live -= block != NULL;
    real_free(block);
}

static void check_iterations_allocate_nothing(const ro_problem *p, const char *name)
{
    if (is_derivative_free(name) && ro_manifold_dimension(ro_problem_manifold(p)) > 100)
        return;
    ro_solver *s;
    double *x = doubles(ro_point_size(ro_problem_manifold(p)));
    assert_ok(ro_problem_start(p, 1, x));
    assert_ok(ro_solver_create(&s, p, name, "max_iterations=4"));
    assert_ok(ro_solver_set(s, x));
    const long before = requests;
    ro_solver_run(s);
    cr_assert_eq(requests, before, "%s on %s", name, ro_manifold_name(ro_problem_manifold(p)));
    cr_assert_gt(ro_solver_result(s)->iterations, 0);
    ro_solver_destroy(s);
}

Test(memory, no_allocation_in_an_iteration)
{
    fixture *fixtures[] = {rayleigh(1), brockett(150, 70, 1), small_pca(99, 9, 3, 1),
                           log_determinant(1)};
    ro_manifold *small, *large;
    ro_problem *ready[4];
    assert_ok(ro_spd_create(&small, 5, NULL));
    assert_ok(ro_spd_create(&large, 100, NULL));
    assert_ok(
        ro_mean_problem_create(&ready[0], small, 301, spd_cloud(5, 301, 3), NULL, "start=random"));
    assert_ok(ro_mean_problem_create(&ready[1], large, 3, spd_cloud(100, 3, 1), NULL, NULL));
    const double *samples = samples_with_decay(200, 120, 0.95);
    assert_ok(
        ro_pca_problem_create(&ready[2], 200, 120, samples, 9, "start=random method=samples"));
    assert_ok(
        ro_pca_problem_create(&ready[3], 20, 120, samples, 3, "start=random method=covariance"));
    for (size_t i = 0; i < 4; i++) {
        FOR_EVERY_SOLVER (name) {
            check_iterations_allocate_nothing(fixtures[i]->problem, name);
            check_iterations_allocate_nothing(ready[i], name);
        }
        release(fixtures[i]);
        ro_problem_destroy(ready[i]);
    }
    ro_manifold_destroy(small);
    ro_manifold_destroy(large);
}

/* Goes on only while all is well. */
#define THEN(call) (status = status == RO_OK ? (call) : status)

/* A piece of work, which frees all that it takes, and its argument. */
typedef ro_status work_fn(const void *subject);

static void fail_each_allocation(const char *label, work_fn *work, const void *subject)
{
    for (long turn = 0;; turn++) {
        requests = live = 0;
        doomed = turn;
        const ro_status status = work(subject);
        doomed = -1;
        const long leaked = live, made = requests;
        const bool reported = status == RO_NO_MEMORY && strstr(ro_last_error(), "memory");
        if (leaked || (made > turn ? !reported : status != RO_OK || turn == 0))
            cr_assert_fail("%s, allocation %ld of %ld: %ld blocks leak, and the status is %d: %s",
                           label, turn, made, leaked, status, ro_last_error());
        if (made <= turn)
            return;
    }
}

static ro_status unless_cut_short(ro_status status)
{
    return status == RO_NOT_CONVERGED ? RO_OK : status;
}

static bool has(const ro_manifold *m, unsigned capabilities)
{
    return (ro_manifold_capabilities(m) & capabilities) == capabilities;
}

enum { ROOM = 512, POINTS = 5 };

/* POINTS points near each other, and a tangent vector at the first. */
static ro_status draw_points(const ro_manifold *m, double *points, double *u)
{
    ro_status status = ro_random_point(m, 1, points);
    for (size_t i = 1; i < POINTS; i++) {
        THEN(ro_random_tangent(m, i, points, u));
        for (size_t j = 0; status == RO_OK && j < ro_tangent_size(m); j++)
            u[j] /= 100;
        THEN(ro_retract(m, points, u, points + i * ro_point_size(m)));
    }
    return status;
}

static ro_status use_geometry(const ro_manifold *m)
{
    double x[POINTS * ROOM], u[ROOM], z[ROOM] = {1}, out[POINTS * ROOM];
    const double *y = x + ro_point_size(m);
    ro_point *point = NULL;
    ro_status status = draw_points(m, x, u);
    THEN(ro_point_create(&point, m));
    ro_point_destroy(point);
    THEN(ro_project(m, x, z, out));
    THEN(ro_convert_gradient(m, x, z, out));
    THEN(ro_transport(m, x, y, u, out));
    if (has(m, RO_HAS_HESSIAN))
        THEN(ro_convert_hessian(m, x, z, z, u, out));
    if (has(m, RO_HAS_INVERSE_RETRACTION))
        THEN(ro_inverse_retract(m, x, y, out));
    if (has(m, RO_HAS_PARALLEL_TRANSPORT))
        THEN(ro_parallel_transport(m, x, y, u, out));
    if (has(m, RO_HAS_DIST)) {
        THEN(ro_pairwise_dist(m, POINTS, x, 0, NULL, out));
        THEN(ro_pairwise_dist(m, 2, x, 3, y, out));
    }
    if (has(m, RO_HAS_EXP | RO_HAS_LOG)) {
        THEN(ro_interpolate(m, 2, x, y, 0.5, out));
        THEN(unless_cut_short(ro_frechet_mean(m, POINTS, x, NULL, "max_iterations=1", out, NULL)));
        THEN(unless_cut_short(ro_geometric_median(m, POINTS, x, (double[]){1, 2, 1, 2, 1},
                                                  "max_iterations=1", out, NULL)));
    }
    if (strstr(ro_manifold_name(m), "pd")) {
        double coordinates[POINTS * ROOM];
        THEN(ro_spd_to_coordinates(m, x, POINTS, x, coordinates));
        THEN(ro_spd_from_coordinates(m, x, POINTS, coordinates, out));
    }
    return status;
}

static ro_status use_manifold(const void *subject)
{
    const catalogue_entry *e = subject;
    ro_manifold *m = NULL;
    ro_status status = catalogue_create(&m, e, 4, 2, e->options);
    THEN(use_geometry(m));
    THEN(ro_check_retraction(m, NULL, NULL, NULL));
    THEN(ro_check_transport(m, NULL, NULL, NULL));
    THEN(ro_check_manifold(m, "trials=1", NULL));
    ro_manifold_destroy(m);
    return status;
}

Test(memory, each_allocation_of_each_manifold_may_fail)
{
    for (size_t i = 0; i < catalogue_size; i++) {
        char label[32];
        snprintf(label, sizeof label, "manifold %zu", i);
        fail_each_allocation(label, use_manifold, &catalogue[i]);
    }
}

static int offsets(const ro_batch *b, double *out, void *data)
{
    (void)data;
    out[0] += b->x[0] - 0.6;
    out[1] += b->x[1] - 0.5;
    return 0;
}

static const ro_functions two_offsets = {.count = 2, .values = offsets};

/* Residuals suit every solver. */
static ro_status use_solver(const void *subject)
{
    const char *name = subject, *options = "max_iterations=2 threads=2";
    ro_manifold *m = NULL;
    ro_problem *p = NULL;
    ro_stepper *stepper = NULL;
    double x[] = {0, 0, 1};
    ro_status status = ro_sphere_create(&m, 3, NULL);
    THEN(ro_least_squares_create(&p, m, &two_offsets, NULL, RO_REENTRANT));
    THEN(unless_cut_short(ro_solve(p, name, options, x, NULL)));
    THEN(unless_cut_short(ro_multistart(p, name, options, 3, x, NULL)));
    if (is_loose(name)) {
        THEN(ro_stepper_create(&stepper, m, name, NULL, 0));
        THEN(ro_stepper_step(stepper, x, (double[]){1, 2, 3}));
    }
    ro_stepper_destroy(stepper);
    ro_problem_destroy(p);
    ro_manifold_destroy(m);
    return status;
}

Test(memory, each_allocation_of_each_solver_may_fail)
{
    FOR_EVERY_SOLVER (name)
        fail_each_allocation(name, use_solver, name);
}

static int first_entries(const ro_batch *b, double *cost, double *grad, void *data)
{
    (void)data;
    for (size_t i = 0; i < 4; i++) {
        *cost += pow(b->x[i] + 1, 2) / 2;
        if (grad)
            grad[i] = b->x[i] + 1;
    }
    return 0;
}

/* The minimum is on the boundary, and the visit to the closure has its memory from the start. */
static ro_status use_closure(const void *subject)
{
    const char *name = subject;
    ro_manifold *factors[4] = {0}, *m = NULL;
    ro_problem *p = NULL;
    ro_solver *s = NULL;
    ro_status status = ro_positive_create(&factors[0], 4, NULL);
    THEN(ro_simplex_create(&factors[1], 2, NULL));
    THEN(ro_doubly_stochastic_create(&factors[2], 2, NULL));
    THEN(ro_spd_create(&factors[3], 1, NULL));
    THEN(ro_product_create(&m, 4, factors, NULL));
    THEN(ro_problem_create(&p, m, 1, first_entries, NULL, 0));
    THEN(ro_solver_create(&s, p, name, NULL));
    THEN(ro_solver_set(s, (double[]){1, 2, 3, 4, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 1}));
    const long before = requests;
    THEN(ro_solver_run(s));
    cr_assert_eq(requests, before, "%s", name);
    cr_assert(status != RO_OK || ro_solver_point(s)[0] < 1e-10);
    ro_solver_destroy(s);
    ro_problem_destroy(p);
    ro_manifold_destroy(m);
    for (size_t i = 0; i < 4; i++)
        ro_manifold_destroy(factors[i]);
    return status;
}

Test(memory, each_allocation_for_a_boundary_may_fail)
{
    fail_each_allocation("lbfgs", use_closure, "lbfgs");
    fail_each_allocation("subgradient", use_closure, "subgradient");
}

/* The inputs of the rest, which are made before the counting starts. */
static const double *matrices, *samples;

static ro_status use_combinations(const void *subject)
{
    (void)subject;
    ro_manifold *factors[2] = {0}, *spd = NULL, *product = NULL;
    ro_status status = ro_spd_create(&spd, 2, NULL);
    THEN(ro_power_create(&factors[0], spd, 3, NULL));
    THEN(ro_sphere_create(&factors[1], 3, NULL));
    THEN(ro_product_create(&product, 2, factors, NULL));
    THEN(use_geometry(product));
    ro_manifold_destroy(product);
    ro_manifold_destroy(factors[0]);
    ro_manifold_destroy(factors[1]);
    ro_manifold_destroy(spd);
    return status;
}

static ro_status use_spd_functions(const void *subject)
{
    (void)subject;
    const double *x = matrices, *g = matrices + 9;
    double out[9];
    ro_status status = ro_spd_logm(3, x, out);
    THEN(ro_spd_logm_backward(3, x, g, out));
    THEN(ro_spd_sqrtm(3, x, out));
    THEN(ro_spd_powm(3, x, 0.3, out));
    THEN(ro_spd_powm_backward(3, x, 0.3, g, out));
    THEN(ro_spd_expm(3, x, out));
    THEN(ro_spd_expm_backward(3, x, g, out));
    THEN(ro_spd_rectify(3, x, 1, out));
    THEN(ro_spd_rectify_backward(3, x, 1, g, out));
    THEN(ro_spd_rectified_logm(3, x, 1, out));
    THEN(ro_spd_rectified_logm_backward(3, x, 1, g, out));
    return status;
}

static ro_status use_mean(const void *options)
{
    ro_manifold *m = NULL;
    double mean[9];
    ro_status status = ro_spd_create(&m, 3, NULL);
    THEN(unless_cut_short(ro_frechet_mean(m, 600, matrices, NULL, options, mean, NULL)));
    ro_manifold_destroy(m);
    return status;
}

static ro_status use_pca(const void *options)
{
    double basis[60 * 2], centre[60], variances[2], error;
    ro_status status =
        unless_cut_short(ro_pca(40, 60, samples, 2, options, basis, centre, variances, NULL));
    THEN(ro_pca_error(40, 60, samples, 2, basis, centre, &error));
    return status;
}

static ro_status use_terms_and_checkers(const void *subject)
{
    (void)subject;
    fixture f = {.n = 4, .p = 1, .scale = 1, .data = samples};
    double x[4], cost;
    ro_status status = ro_sphere_create(&f.manifold, f.n, NULL);
    THEN(ro_problem_create(&f.problem, f.manifold, 8, pca_cost, &f, RO_REENTRANT));
    THEN(ro_problem_set_grain(f.problem, 2));
    THEN(ro_problem_start(f.problem, 1, x));
    THEN(ro_problem_evaluate(f.problem, x, &cost, (double[4]){0}));
    THEN(ro_check_gradient(f.problem, NULL, NULL, NULL));
    THEN(ro_problem_set_l1(f.problem, 0.1));
    THEN(unless_cut_short(ro_solve(f.problem, "auto", "max_iterations=2 threads=2", x, NULL)));
    THEN(ro_problem_set_l1(f.problem, 0));
    THEN(ro_problem_set_constraints(f.problem, &two_offsets, 1));
    THEN(unless_cut_short(ro_solve(f.problem, "auto", "max_iterations=2", x, NULL)));
    THEN(ro_check_gradient(f.problem, NULL, NULL, NULL));
    release(&f);
    return status;
}

static ro_status use_hessian_checker(const void *subject)
{
    (void)subject;
    ro_manifold *m = NULL;
    ro_problem *p = NULL;
    ro_status status = ro_spd_create(&m, 3, NULL);
    THEN(ro_mean_problem_create(&p, m, 4, matrices, NULL, NULL));
    THEN(ro_check_hessian(p, NULL, NULL, NULL));
    ro_problem_destroy(p);
    ro_manifold_destroy(m);
    return status;
}

/* Where no allocation is to fail, it also checks that the iterations make none. */
static ro_status use_formula(const void *options)
{
    static const size_t rows[] = {1, 0, 1};
    const bool blocks = strstr(options, "residuals");
    ro_manifold *row = NULL, *m = NULL;
    ro_formula *f = NULL;
    ro_problem *p = NULL;
    ro_status status = ro_sphere_create(&row, 2, NULL);
    THEN(ro_power_create(&m, row, 2, NULL));
    THEN(ro_formula_create(&f, blocks ? "X[i] - A" : "sum(exp(X[i] @ inv(X + 3 * eye(2))) * A)"));
    THEN(ro_formula_set_unknown(f, "X", m));
    THEN(ro_formula_set_indices(f, "i", 3, rows));
    THEN(ro_formula_set_array(f, "A", 2, (size_t[]){3, 2}, samples));
    if (!*(const char *)options)
        THEN(ro_formula_add_constraint(f, "X >= 0"));
    THEN(ro_formula_problem_create(&p, f, options));
    if (status == RO_OK && doomed < 0)
        check_iterations_allocate_nothing(p, "auto");
    ro_problem_destroy(p);
    ro_formula_destroy(f);
    ro_manifold_destroy(m);
    ro_manifold_destroy(row);
    return status;
}

Test(memory, each_allocation_of_the_rest_may_fail)
{
    static const struct {
        work_fn *work;
        const char *subject;
    } cases[] = {{use_combinations, "products and powers"},
                 {use_spd_functions, "functions of SPD matrices"},
                 {use_terms_and_checkers, "sums, l1, constraints and checkers"},
                 {use_hessian_checker, "the checker of Hessians"},
                 {use_formula, ""},
                 {use_formula, "terms=A,i"},
                 {use_formula, "value=residuals"},
                 {use_mean, "threads=2"},
                 {use_mean, "kind=median max_iterations=1"},
                 {use_mean, "solver=vrnag start=random max_iterations=1"},
                 {use_pca, "method=samples threads=2"},
                 {use_pca, "method=covariance"},
                 {use_pca, "solver=nag start=random max_iterations=1"}};
    matrices = spd_cloud(3, 600, 0.5);
    samples = samples_with_decay(40, 60, 0.9);
    for (size_t i = 0; i < LENGTH(cases); i++)
        fail_each_allocation(cases[i].subject, cases[i].work, cases[i].subject);
    assert_ok(use_formula("terms=A,i"));
}

/* x_1 - x_0, and a bit. */
static int neighbours(size_t index, const double *const *x, double *r, double *const *jacobians,
                      void *data)
{
    (void)data;
    for (size_t k = 0; k < 3; k++) {
        r[k] = x[1][k] - x[0][k] - (k == index % 3 ? 0.1 : 0);
        if (jacobians)
            jacobians[0][4 * k] = -(jacobians[1][4 * k] = 1);
    }
    return 0;
}

static ro_status create_blocks(ro_problem **p, const ro_manifold *m)
{
    const size_t ends[] = {0, 1, 1, 2, 2, 3, 3, 0};
    const ro_block_kind kinds[] = {
        {4, 2, 3, ends, neighbours, .weights = (double[]){1, 2, 3, 4}},
        {1, 2, 3, ends, neighbours, .flags = RO_COST_ONLY, .information = (double[9]){1, [4] = 2}}};
    return ro_blocks_problem_create(p, m, 2, kinds, 1, ends);
}

static ro_status use_blocks(const void *m)
{
    double x[] = {1, 0, 0, 0.8, 0.6, 0, 0.6, 0, 0.8, 0, 0.6, 0.8}, covariance[9];
    ro_problem *p;
    ro_status status = create_blocks(&p, m);
    THEN(ro_check_gradient(p, x, NULL, NULL));
    THEN(ro_solve(p, NULL, NULL, x, NULL));
    THEN(ro_blocks_covariance(p, x, 1, (size_t[]){2}, covariance));
    ro_problem_destroy(p);
    return status;
}

Test(memory, residual_blocks)
{
    ro_manifold *sphere, *spheres;
    ro_problem *p;
    assert_ok(ro_sphere_create(&sphere, 3, NULL));
    assert_ok(ro_power_create(&spheres, sphere, 4, NULL));
    assert_ok(create_blocks(&p, spheres));
    check_iterations_allocate_nothing(p, "levenberg-marquardt");
    check_iterations_allocate_nothing(p, "svrg");
    fail_each_allocation("blocks", use_blocks, spheres);
    ro_problem_destroy(p);
    ro_manifold_destroy(spheres);
    ro_manifold_destroy(sphere);
}
