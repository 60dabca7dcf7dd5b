/* Low-rank completion: recovers an n x n matrix from a few of its entries, without forming it.
 * The check is on entries that the fit never saw.    Usage: completion [N RANK ENTRIES] */
#include <math.h>
#include <riemopt.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    size_t row, column;
    double value;
} entry;

static size_t n = 200, rank = 3, count = 8000;

/* x holds the rows of L and then those of V, for the matrix L V^T. */
static double entry_of(const double *x, size_t row, size_t column)
{
    double sum = 0;
    for (size_t k = 0; k < rank; k++)
        sum += x[row * rank + k] * x[(n + column) * rank + k];
    return sum;
}

static int cost(const ro_batch *b, double *f, double *grad, void *entries)
{
    for (size_t t = 0; t < b->count; t++) {
        const entry e = ((const entry *)entries)[ro_batch_index(b, t)];
        const double miss = entry_of(b->x, e.row, e.column) - e.value;
        *f += miss * miss / 2;
        for (size_t k = 0; grad && k < rank; k++) {
            grad[e.row * rank + k] += miss * b->x[(n + e.column) * rank + k];
            grad[(n + e.column) * rank + k] += miss * b->x[e.row * rank + k];
        }
    }
    return 0;
}

static entry draw(const double *truth)
{
    const size_t row = (size_t)lrand48() % n, column = (size_t)lrand48() % n;
    return (entry){row, column, entry_of(truth, row, column)};
}

static int complete(const ro_manifold *m, double *truth, double *x, entry *entries)
{
    if (ro_random_point(m, 1, truth) || ro_random_point(m, 2, x))
        return 1;
    for (size_t t = 0; t < count; t++)
        entries[t] = draw(truth);
    ro_problem *p = NULL;
    ro_result result;
    const int failed = ro_problem_create(&p, m, count, cost, entries, 0) ||
                       ro_solve(p, "cg", "tol=1e-8", x, &result);
    ro_problem_destroy(p);
    if (failed)
        return 1;
    double error = 0, size = 0;
    for (int t = 0; t < 1000; t++) {
        const entry e = draw(truth);
        error = hypot(error, entry_of(x, e.row, e.column) - e.value);
        size = hypot(size, e.value);
    }
    printf("error on new entries %.1e, after %zu iterations\n", error / size, result.iterations);
    return error > 1e-5 * size;
}

int main(int argc, char **argv)
{
    size_t *const sizes[] = {&n, &rank, &count};
    for (int i = 1; i < argc && i < 4; i++)
        *sizes[i - 1] = strtoul(argv[i], NULL, 10);
    ro_manifold *m = NULL;
    int failed = ro_fixed_rank_create(&m, n, n, rank, NULL) != RO_OK;
    if (!failed) {
        double *points = calloc(2 * ro_point_size(m), sizeof *points);
        entry *entries = calloc(count, sizeof *entries);
        failed = !points || !entries || complete(m, points, points + ro_point_size(m), entries);
        free(entries);
        free(points);
    }
    if (failed)
        fprintf(stderr, "failed: %s\n", ro_last_error());
    ro_manifold_destroy(m);
    return failed;
}
