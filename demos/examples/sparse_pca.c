/* Sparse PCA: orthonormal X that minimizes  -tr X^T C X + weight |X|_1.  C is two planted axes on
 * four variables each, plus dense noise. The check is that just those variables are found. */
#include <math.h>
#include <riemopt.h>
#include <stdio.h>

enum { N = 20, P = 2, WIDTH = 4 };

static double covariance(int i, int j)
{
    const int axis = i / WIDTH;
    return 0.03 * cos(i * j) + (axis == j / WIDTH && axis < P ? 2 - 0.5 * axis : 0);
}

static int cost(const ro_batch *b, double *f, double *grad, void *data)
{
    (void)data;
    for (int e = 0; e < N * P; e++) {
        double product = 0;
        for (int j = 0; j < N; j++)
            product += covariance(e / P, j) * b->x[j * P + e % P];
        *f -= product * b->x[e];
        if (grad)
            grad[e] = -2 * product;
    }
    return 0;
}

int main(void)
{
    double x[N * P] = {0};
    ro_manifold *stiefel = NULL;
    ro_problem *p = NULL;
    int failed = ro_stiefel_create(&stiefel, N, P, NULL) || ro_random_point(stiefel, 1, x) ||
                 ro_problem_create(&p, stiefel, 1, cost, NULL, 0) ||
                 ro_solve(p, "auto", NULL, x, NULL) || /* dense PCA is the start */
                 ro_problem_set_l1(p, 0.5) || ro_solve(p, "proximal", NULL, x, NULL);
    if (failed)
        fprintf(stderr, "%s\n", ro_last_error());
    const int first = fabs(x[1]) > fabs(x[0]); /* the column that holds the first axis */
    for (int e = 0; e < N * P && !failed; e++) {
        printf("%8.4f%s", x[e], e % P == P - 1 ? "\n" : "");
        failed = (fabs(x[e]) > 1e-8) != (e / P / WIDTH == (e % P ^ first));
    }
    ro_problem_destroy(p);
    ro_manifold_destroy(stiefel);
    return failed;
}
