/* Independent solves on the caller's own threads, which share a manifold and a problem, give the
 * bits of the same solves made in turn. They compete for the library's threads. It is meant for
 * ThreadSanitizer too. */
#include <pthread.h>
#include <riemopt.h>
#include <stdio.h>
#include <string.h>

enum { N = 3, SIZE = N * N, COUNT = 8, MANY = 2000, THREADS = 3 };

static ro_manifold *manifold;
static ro_problem *problem;
static double points[MANY][SIZE];

static int spread(const ro_batch *b, double *cost, double *grad, void *data)
{
    (void)data;
    for (size_t k = 0; k < b->count; k++)
        for (size_t e = 0; e < SIZE; e++) {
            const double difference = b->x[e] - points[ro_batch_index(b, k)][e];
            *cost += difference * difference;
            if (grad)
                grad[e] += 2 * difference;
        }
    return 0;
}

typedef struct {
    uint64_t seed;
    double digest;
    int failures;
} job;

static void note(job *j, ro_status status, const double *x)
{
    j->failures += status != RO_OK && status != RO_NOT_CONVERGED;
    j->digest += x[0];
}

static void *work(void *argument)
{
    job *j = argument;
    double x[SIZE];
    for (size_t i = 0; ro_solver_list(i); i++) {
        note(j, ro_random_point(manifold, j->seed, x), x);
        note(j, ro_solve(problem, ro_solver_list(i), "threads=2 max_iterations=3", x, NULL), x);
    }
    note(j, ro_frechet_mean(manifold, COUNT, *points, NULL, "threads=1", x, NULL), x);
    note(j, ro_geometric_median(manifold, COUNT, *points, NULL, "threads=1", x, NULL), x);
    note(j, ro_pca(COUNT, SIZE, *points, 1, "threads=1", x, NULL, NULL, NULL), x);
    note(j, ro_frechet_mean(manifold, MANY, *points, NULL, "threads=2", x, NULL), x);
    j->failures += ro_solve(problem, "cg", "tol=x", x, NULL) != RO_BAD_OPTION;
    j->failures += !strstr(ro_last_error(), "tol");
    return NULL;
}

int main(void)
{
    int failures = ro_spd_create(&manifold, N, NULL) != RO_OK;
    failures += ro_problem_create(&problem, manifold, COUNT, spread, NULL, RO_REENTRANT) != RO_OK;
    failures += ro_problem_set_grain(problem, 1) != RO_OK;
    for (size_t i = 0; i < MANY; i++)
        failures += ro_random_point(manifold, 100 + i, points[i]) != RO_OK;
    job together[THREADS];
    pthread_t threads[THREADS];
    for (size_t t = 0; t < THREADS; t++) {
        together[t] = (job){.seed = t};
        if (pthread_create(threads + t, NULL, work, together + t) != 0)
            return 1;
    }
    for (size_t t = 0; t < THREADS; t++)
        pthread_join(threads[t], NULL);
    for (size_t t = 0; t < THREADS; t++) {
        job alone = {.seed = t};
        work(&alone);
        failures += alone.failures + together[t].failures + (alone.digest != together[t].digest);
    }
    ro_problem_destroy(problem);
    ro_manifold_destroy(manifold);
    printf("%d failures\n", failures);
    return failures != 0;
}
