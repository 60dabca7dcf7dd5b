/* The linker sends the library's allocations here, to be counted and made to fail. */
#include "solvers/every_solver.h"

#include <stdatomic.h>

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

static ro_status use_everything(const double *matrices, const double *samples, double *out)
{
    ro_status status = RO_OK;
    ro_manifold *spd = NULL, *sphere = NULL;
    ro_stepper *stepper = NULL;
    ro_point *point = NULL;
    const double directions[] = {1, 0, 0.6, 0.8, 0.8, 0.6};
    THEN(ro_spd_create(&spd, 3, NULL));
    THEN(ro_sphere_create(&sphere, 2, NULL));
    THEN(ro_point_create(&point, spd));
    THEN(ro_log(spd, matrices, matrices + 9, out));
    THEN(ro_spd_logm(3, matrices, out));
    THEN(ro_pairwise_dist(spd, 3, matrices, 0, NULL, out));
    THEN(ro_pairwise_dist(sphere, 3, directions, 2, directions, out));
    THEN(ro_frechet_mean(sphere, 3, directions, NULL, "solver=vrnag", out, NULL));
    THEN(ro_pca(20, 6, samples, 2, "method=covariance solver=nag", out, out + 12, NULL, NULL));
    THEN(ro_pca_error(20, 6, samples, 2, out, out + 12, out + 18));
    THEN(ro_frechet_mean(spd, 6, matrices, NULL, NULL, out, NULL));
    THEN(ro_stepper_create(&stepper, spd, "nag", NULL, 0));
    THEN(ro_stepper_step(stepper, out, matrices));
    ro_stepper_destroy(stepper);
    ro_point_destroy(point);
    ro_manifold_destroy(sphere);
    ro_manifold_destroy(spd);
    return status;
}

Test(memory, each_allocation_may_fail)
{
    const double *matrices = spd_cloud(3, 6, 0.5), *samples = samples_with_decay(20, 6, 0.5);
    double out[32];
    requests = live = 0;
    assert_ok(use_everything(matrices, samples, out));
    const long all = requests;
    cr_assert_gt(all, 50);
    for (doomed = 0; doomed < all; doomed++) {
        requests = 0;
        assert_refused(use_everything(matrices, samples, out), RO_NO_MEMORY, "memory");
        cr_assert_eq(live, 0, "allocation %ld", (long)doomed);
    }
    doomed = -1;
}
