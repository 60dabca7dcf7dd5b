/* Low-rank completion: recovers an n x n matrix from a few of its entries, without forming it.
 * The check is on entries that the fit never saw.    Usage: completion [N RANK ENTRIES] */
#include <math.h>
#include <riemopt.h>
#include <stdio.h>
#include <stdlib.h>

static size_t n = 200, rank = 3, count = 8000;

/* x holds the rows of L and then those of V, for the matrix L V^T. */
static double entry_of(const double *x, size_t row, size_t column)
{
    double sum = 0;
    for (size_t k = 0; k < rank; k++)
        sum += x[row * rank + k] * x[(n + column) * rank + k];
    return sum;
}

static int complete(const ro_manifold *m, double *truth, double *x, size_t *rows, double *values)
{
    if (ro_random_point(m, 1, truth) || ro_random_point(m, 2, x))
        return 1;
    size_t *columns = rows + count;
    for (size_t t = 0; t < count; t++) {
        rows[t] = (size_t)lrand48() % n;
        columns[t] = (size_t)lrand48() % n;
        values[t] = entry_of(truth, rows[t], columns[t]);
    }
    ro_formula *f = NULL;
    ro_problem *p = NULL;
    ro_result result;
    const int failed =
        ro_formula_create(&f, "mean((sum(X.L[i] * X.V[j], axis=1) - a)**2)") ||
        ro_formula_set_unknown(f, "X", m) || ro_formula_set_indices(f, "i", count, rows) ||
        ro_formula_set_indices(f, "j", count, columns) ||
        ro_formula_set_array(f, "a", 1, &count, values) || ro_formula_problem_create(&p, f, NULL) ||
        ro_solve(p, "cg", NULL, x, &result);
    ro_problem_destroy(p);
    ro_formula_destroy(f);
    if (failed)
        return 1;
    double error = 0, size = 0;
    for (int t = 0; t < 1000; t++) {
        const size_t row = (size_t)lrand48() % n, column = (size_t)lrand48() % n;
        error = hypot(error, entry_of(x, row, column) - entry_of(truth, row, column));
        size = hypot(size, entry_of(truth, row, column));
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
        double *values = calloc(count, sizeof *values);
        size_t *places = calloc(2 * count, sizeof *places);
        failed = !points || !values || !places ||
                 complete(m, points, points + ro_point_size(m), places, values);
        free(places);
        free(values);
        free(points);
    }
    if (failed)
        fprintf(stderr, "failed: %s\n", ro_last_error());
    ro_manifold_destroy(m);
    return failed;
}
