/* The parallel loop, and the process around the library. */
#include "config.h"

#include "base/parallel.h"
#include "linalg/decompose.h"
#include "support/checks.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ITEMS = 1000, THREADS = 3 };

typedef struct {
    atomic_int visits[ITEMS], inside[THREADS], faults;
} tally;

static void visit(void *context, size_t item, size_t thread)
{
    tally *t = context;
    t->faults += t->inside[thread]++ != 0 || !ro_works_alone() || ro_split_threads() != 1;
    t->visits[item]++;
    t->inside[thread]--;
}

static void *run_loops(void *context)
{
    for (size_t count = 0; count < ITEMS; count++)
        ro_parallel_for(count, 1 + count % THREADS, visit, context);
    return NULL;
}

Test(parallel, each_item_runs_once_for_each_of_two_callers)
{
    static tally tallies[2];
    pthread_t other;
    cr_assert_eq(pthread_create(&other, NULL, run_loops, tallies + 1), 0);
    run_loops(tallies);
    pthread_join(other, NULL);
    for (size_t k = 0; k < 2; k++) {
        cr_assert_eq(tallies[k].faults, 0);
        for (int item = 0; item < ITEMS; item++)
            cr_assert_eq(tallies[k].visits[item], ITEMS - 1 - item);
    }
    cr_assert_not(ro_works_alone());
}

/* Large enough for the BLAS's products, and for its threads in an SVD. */
static ro_status large_work(double *results)
{
    enum { N = 300, P = 120 };
    static double samples[N * N], basis[N * P];
#ifdef _OPENMP
#pragma omp parallel for num_threads(2) if (samples[1] == 0)
#endif
    for (int i = 0; i < N * N; i++)
        samples[i] = sin((double)i * i);
    ro_arena arena = {0};
    const ro_mat A = ro_mat_real(samples, N, N);
    const bool found = ro_mat_singular_values(ro_mat_product(&arena, A, A), results + P, &arena);
    ro_arena_free(&arena);
    return found ? ro_pca(N, N, samples, P, "threads=2", basis, results, NULL, NULL) : RO_UNDEFINED;
}

Test(parallel, a_child_works_alone_after_its_parents_threads_and_openmp)
{
    double want[420], got[420];
    assert_ok(large_work(want));
    const pid_t child = fork();
    if (child == 0) {
        alarm(120);
        _exit(!ro_works_alone() || large_work(got) || !(relative_error(420, got, want) < 1e-9));
    }
    int status;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_assert_eq(status, 0);
}

#ifdef HAVE_OPENBLAS_SET_NUM_THREADS
int openblas_get_num_threads(void);
#else
#define openblas_get_num_threads() 0
#endif

static jmp_buf escape;
static size_t threads_seen;
static int blas_threads_seen;

static int leave(const ro_batch *b, double *cost, double *grad, void *data)
{
    (void)b, (void)cost, (void)grad, (void)data;
    threads_seen = ro_split_threads();
    blas_threads_seen = openblas_get_num_threads();
    longjmp(escape, 1);
}

Test(parallel, longjmp_out_of_a_callback_binds_no_later_solve)
{
    const size_t threads = ro_default_threads();
    const int blas_threads = openblas_get_num_threads();
    static ro_manifold *m;
    static ro_problem *p;
    static ro_solver *solvers[2];
    static size_t i;
    assert_ok(ro_sphere_create(&m, 2, NULL));
    assert_ok(ro_problem_create(&p, m, 64, leave, NULL, RO_REENTRANT));
    for (i = 0; i < 2; i++) {
        assert_ok(ro_problem_set_grain(p, i ? 64 : 1));
        assert_ok(ro_solver_create(&solvers[i], p, "cg", i ? NULL : "threads=1"));
        if (!setjmp(escape))
            ro_solver_set(solvers[i], (const double[]){1, 0});
        cr_assert_eq(threads_seen, i ? threads : 1);
        cr_assert_eq(blas_threads_seen, blas_threads);
        cr_assert_eq(ro_default_threads(), threads);
        ro_solver_destroy(solvers[i]);
    }
    ro_problem_destroy(p);
    ro_manifold_destroy(m);
}

void dgemm_(const char *, const char *, const int *, const int *, const int *, const double *,
            const double *, const int *, const double *, const int *, const double *, double *,
            const int *);

static void square(int n, const double *a, double *out)
{
    dgemm_("N", "N", &n, &n, &n, &(double){1}, a, &n, a, &n, &(double){0}, out, &n);
}

static atomic_bool finished;

static void *take_distances(void *faults)
{
    enum { N = 40 };
    static double x[N * N], y[N * N];
    double want, got;
    ro_manifold *m;
    int count = ro_spd_create(&m, N, NULL) || ro_random_point(m, 1, x) ||
                ro_random_point(m, 2, y) || ro_dist(m, x, y, &want);
    while (!count && !finished)
        count += ro_dist(m, x, y, &got) || !(fabs(got - want) < 1e-12 * want);
    ro_manifold_destroy(m);
    *(int *)faults = count;
    return NULL;
}

/* OpenBLAS's OpenMP build frees the buffers of a running product if its thread count changes. */
Test(parallel, products_stay_right_beside_another_caller)
{
    enum { N = 300, P = 60, SIZE = N * N, COMPLEX_SIZE = 2 * N * P };
    const double *a = gaussians(SIZE);
    double *x = doubles(COMPLEX_SIZE), *want = doubles(SIZE + COMPLEX_SIZE);
    double *got = doubles(SIZE + COMPLEX_SIZE);
    ro_manifold *m;
    assert_ok(ro_complex_stiefel_create(&m, N, P, NULL));
    assert_ok(ro_random_point(m, 1, x));
    square(N, a, want);
    assert_ok(ro_project(m, x, a, want + SIZE));
    pthread_t other;
    int faults;
    cr_assert_eq(pthread_create(&other, NULL, take_distances, &faults), 0);
    for (int turn = 0; turn < 20; turn++) {
        square(N, a, got);
        cr_expect_eq(ro_project(m, x, a, got + SIZE), RO_OK);
        cr_expect_leq(relative_error(SIZE + COMPLEX_SIZE, got, want), 1e-13);
    }
    finished = true;
    pthread_join(other, NULL);
    cr_assert_eq(faults, 0);
    ro_manifold_destroy(m);
}

Test(version, the_macros_agree_with_the_package)
{
    char text[32];
    snprintf(text, sizeof text, "%d.%d.%d", RO_VERSION_MAJOR, RO_VERSION_MINOR, RO_VERSION_PATCH);
    cr_assert_str_eq(text, PACKAGE_VERSION);
    cr_assert_str_eq(ro_version(), PACKAGE_VERSION);
}
