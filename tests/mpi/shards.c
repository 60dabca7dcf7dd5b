/* Run on three ranks. Each makes all the data, solves alone for the answer, and then solves with
 * the others from its own shard. */
#include <math.h>
#include <riemopt.h>
#include <riemopt/mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { RANKS = 3, COUNT = 60, N = 3, SIZE = N * N, P = 2 };

static ro_cluster *cluster;
static ro_manifold *spd;
static double points[COUNT][SIZE], weights[COUNT];
static size_t first, count;

static void expect(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "rank %zu, from term %zu: %s: %s\n", cluster->rank, first, what,
            ro_last_error());
    MPI_Abort(MPI_COMM_WORLD, 1);
}

static void expect_failure(ro_status got, ro_status want, const char *words)
{
    expect(got == want && strstr(ro_last_error(), words), words);
}

static void expect_near(size_t size, const double *a, const double *b, double most,
                        const char *what)
{
    for (size_t i = 0; i < size; i++)
        expect(fabs(a[i] - b[i]) <= most, what);
}

static void same_mean(const double *w, const char *options)
{
    double want[SIZE], got[SIZE];
    expect(!ro_frechet_mean(spd, COUNT, *points, w, options, want, NULL), options);
    expect(!ro_sharded_frechet_mean(cluster, spd, count, count ? points[first] : NULL,
                                    w ? w + first : NULL, options, got, NULL),
           options);
    expect_near(SIZE, got, want, 1e-10, options);
}

static void same_pca(const char *options)
{
    double want[SIZE * P + SIZE + P], got[SIZE * P + SIZE + P];
    const size_t centre = (size_t)SIZE * P, variances = centre + SIZE;
    const ro_status alone =
        ro_pca(COUNT, SIZE, *points, P, options, want, want + centre, want + variances, NULL);
    expect(alone == RO_OK || alone == RO_NOT_CONVERGED, options);
    expect(ro_sharded_pca(cluster, count, SIZE, count ? points[first] : NULL, P, options, got,
                          got + centre, got + variances, NULL) == alone,
           options);
    expect_near(variances + P, got, want, 1e-8, options);
}

typedef struct {
    size_t first;
    int calls, last_call;
} own_terms;

static int spread(const ro_batch *b, double *cost, double *grad, void *data)
{
    own_terms *own = data;
    if (++own->calls == own->last_call)
        return -(int)ro_fail(RO_IO_ERROR, "the disk is on fire");
    for (size_t k = 0; k < b->count; k++)
        for (size_t e = 0; e < SIZE; e++) {
            const double difference = b->x[e] - points[own->first + ro_batch_index(b, k)][e];
            *cost += difference * difference;
            if (grad)
                grad[e] += 2 * difference;
        }
    return 0;
}

static ro_status solve(const ro_problem *p, const char *name, const char *options, double *x)
{
    memcpy(x, points[0], sizeof *points);
    return ro_solve(p, name, options, x, NULL);
}

static void same_steps_under_every_solver(void)
{
    ro_problem *whole, *sharded;
    own_terms all = {0}, own = {.first = first};
    expect(!ro_problem_create(&whole, spd, COUNT, spread, &all, 0), "create");
    expect(!ro_sharded_problem_create(&sharded, cluster, spd, count, spread, &own, 0), "create");
    for (size_t i = 0; ro_solver_list(i); i++) {
        const char *name = ro_solver_list(i);
        double want[SIZE], got[SIZE];
        expect(solve(whole, name, "max_iterations=1", want) == RO_NOT_CONVERGED, name);
        expect(solve(sharded, name, "max_iterations=1", got) == RO_NOT_CONVERGED, name);
        expect_near(SIZE, got, want, 1e-6, name);
    }
    ro_problem_destroy(whole);
    ro_problem_destroy(sharded);
}

static int cancel(const ro_result *progress, const double *x, void *data)
{
    (void)x, (void)data;
    return progress->iterations == 2;
}

static int dawdle(const ro_batch *b, double *cost, double *grad, void *data)
{
    usleep(cluster->rank == 2 ? 20000 : 0);
    return spread(b, cost, grad, data);
}

/* The middle rank is the odd one out. */
static void one_failure_ends_all(void)
{
    const bool odd = cluster->rank == 1;
    own_terms own = {first, 0, odd ? 4 : 0};
    ro_problem *p;
    ro_solver *s;
    double x[SIZE];
    expect(!ro_sharded_problem_create(&p, cluster, spd, count, dawdle, &own, 0), "create");
    expect_failure(solve(p, "cg", NULL, x), RO_CANCELLED,
                   "rank 1: the cost callback returned -9: the disk");
    expect_failure(solve(p, "cg", odd ? "tol=x" : NULL, x), RO_BAD_OPTION, "rank 1: option tol");
    expect_failure(solve(p, "cg", "trace=/dev/full", x), RO_IO_ERROR, "rank 0: cannot write");
    expect_failure(solve(p, "descent", "max_seconds=0.05", x), RO_NOT_CONVERGED, "time limit");
    expect_failure(ro_solve(p, "cg", NULL, points[odd], NULL), RO_BAD_ARGUMENT, "not the same");

    expect(!ro_solver_create(&s, p, "descent", NULL), "create");
    ro_solver_set_monitor(s, odd ? cancel : NULL, NULL);
    expect(!ro_solver_set(s, points[0]), "set");
    expect_failure(ro_solver_run(s), RO_CANCELLED, "rank 1: the monitor");
    ro_solver_destroy(s);
    ro_problem_destroy(p);

    double basis[SIZE * P];
    expect_failure(ro_sharded_pca(cluster, count, odd ? N : SIZE, points[first], P, NULL, basis,
                                  NULL, NULL, NULL),
                   RO_BAD_ARGUMENT, "shape");
    expect_failure(ro_sharded_frechet_mean(cluster, spd, 0, NULL, NULL, NULL, x, NULL),
                   RO_BAD_ARGUMENT, "count is 0");
    points[12][0] = -1;
    expect_failure(ro_sharded_frechet_mean(cluster, spd, count, points[first], NULL, NULL, x, NULL),
                   RO_NOT_ON_MANIFOLD, "rank 1: counting from sample 7: sample 5");
    points[12][0] = NAN;
    expect_failure(
        ro_sharded_pca(cluster, count, SIZE, points[first], P, NULL, basis, NULL, NULL, NULL),
        RO_BAD_ARGUMENT, "rank 1: sample 12");
}

int main(int argc, char **argv)
{
    static const size_t cuts[][RANKS + 1] = {
        {0, 0, 1, COUNT}, {0, 0, COUNT, COUNT}, {0, 7, 40, COUNT}};
    if (ro_mpi_cluster_create(&cluster, MPI_COMM_WORLD) != RO_BAD_ARGUMENT)
        return 1;
    MPI_Init(&argc, &argv);
    if (ro_mpi_cluster_create(&cluster, MPI_COMM_WORLD) != RO_OK || cluster->ranks != RANKS)
        return 1;
    expect(!ro_spd_create(&spd, N, NULL), "create");
    for (size_t i = 0; i < COUNT; i++) {
        expect(!ro_random_point(spd, i, points[i]), "a random point");
        weights[i] = i < 7 ? 0 : (double)i;
    }
    for (size_t k = 0; k < sizeof cuts / sizeof *cuts; k++) {
        first = cuts[k][cluster->rank];
        count = cuts[k][cluster->rank + 1] - first;
        same_mean(NULL, "");
        same_mean(weights, "kind=median");
        same_mean(weights, "start=random solver=vrnag batch=12");
        same_pca("method=covariance");
        same_pca("method=samples start=random solver=trust-regions");
        same_pca("start=random solver=sgd batch=1 step=0.001 max_iterations=1");
        same_pca("start=random solver=svrg batch=9 max_iterations=2");
    }
    same_steps_under_every_solver();
    one_failure_ends_all();
    ro_manifold_destroy(spd);
    ro_mpi_cluster_destroy(cluster);
    MPI_Finalize();
    return 0;
}
