/* The correlation matrix Y Y^T of rank 2 that is nearest to A. For this A, symmetry leaves one
 * unknown, the correlation c of neighbours, and the check is that 4 c^3 - c - 1 = 0. */
#include <math.h>
#include <riemopt.h>
#include <stdio.h>

enum { N = 3, RANK = 2 };

static const double a[N][N] = {{1, 1, 0}, {1, 1, 1}, {0, 1, 1}};

static double correlation(const double *y, int i, int j)
{
    double sum = 0;
    for (int k = 0; k < RANK; k++)
        sum += y[i * RANK + k] * y[j * RANK + k];
    return sum;
}

static int cost(const ro_batch *b, double *f, double *grad, void *data)
{
    (void)data;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            const double miss = correlation(b->x, i, j) - a[i][j];
            *f += miss * miss;
            for (int k = 0; grad && k < RANK; k++)
                grad[i * RANK + k] += 4 * miss * b->x[j * RANK + k];
        }
    return 0;
}

int main(void)
{
    double y[N * RANK] = {0};
    ro_manifold *elliptope = NULL;
    ro_problem *p = NULL;
    const int failed = ro_elliptope_create(&elliptope, N, RANK, NULL) ||
                       ro_problem_create(&p, elliptope, 1, cost, NULL, 0) ||
                       ro_check_gradient(p, NULL, NULL, NULL) || ro_problem_start(p, 1, y) ||
                       ro_multistart(p, "auto", NULL, 5, y, NULL);
    if (failed)
        fprintf(stderr, "%s\n", ro_last_error());
    for (int e = 0; e < N * N; e++)
        printf("%9.6f%s", correlation(y, e / N, e % N), e % N == N - 1 ? "\n" : "");
    const double c = correlation(y, 0, 1);
    ro_problem_destroy(p);
    ro_manifold_destroy(elliptope);
    return failed || fabs(4 * c * c * c - c - 1) > 1e-8;
}
