/* A mixture of two Gaussians in the plane, by maximum likelihood on a product: the weights on the
 * simplex, the means, and the inverse covariances as SPD matrices. The clusters are far apart, so
 * the check is against the share and the moments of each, taken alone. */
#include <math.h>
#include <riemopt.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 300, FIRST = 100 }; /* samples, and those of them in the first cluster */

/* A point of the product is its factors, one after another. */
typedef struct {
    double weights[2], means[2][2], precisions[2][4];
} mixture;

static double samples[COUNT][2];

/* Minus the log likelihood. */
static int cost(const ro_batch *b, double *f, double *grad, void *data)
{
    (void)data;
    const mixture *x = (const mixture *)b->x;
    mixture *g = (mixture *)grad;
    for (size_t t = 0; t < b->count; t++) {
        const double *a = samples[ro_batch_index(b, t)];
        double d[2][2], det[2], logs[2];
        for (int c = 0; c < 2; c++) {
            const double *p = x->precisions[c];
            const double u = d[c][0] = a[0] - x->means[c][0], v = d[c][1] = a[1] - x->means[c][1];
            det[c] = p[0] * p[3] - p[1] * p[2];
            logs[c] = log(x->weights[c] * sqrt(det[c])) -
                      (p[0] * u * u + (p[1] + p[2]) * u * v + p[3] * v * v) / 2;
        }
        const double total = fmax(logs[0], logs[1]) + log1p(exp(-fabs(logs[0] - logs[1])));
        *f -= total;
        for (int c = 0; g && c < 2; c++) {
            const double share = exp(logs[c] - total), *p = x->precisions[c];
            const double adjugate[] = {p[3], -p[1], -p[2], p[0]};
            g->weights[c] -= share / x->weights[c];
            for (int e = 0; e < 4; e++) {
                g->means[c][e / 2] -= share * p[e] * d[c][e % 2];
                g->precisions[c][e] +=
                    share * (d[c][e / 2] * d[c][e % 2] - adjugate[e] / det[c]) / 2;
            }
        }
    }
    return 0;
}

/* At the answer the first cluster's offsets d have the mean 0, and d^T P d the mean 2. */
static double misfit(const mixture *x)
{
    double offset = 0, spread = 0;
    for (int i = 0; i < FIRST; i++)
        for (int e = 0; e < 4; e++) {
            const double u = samples[i][e / 2] - x->means[0][e / 2];
            offset += u / FIRST;
            spread += u * x->precisions[0][e] * (samples[i][e % 2] - x->means[0][e % 2]) / FIRST;
        }
    return fabs(offset) + fabs(spread - 2) + fabs(x->weights[0] - (double)FIRST / COUNT);
}

int main(void)
{
    for (int i = 0; i < COUNT; i++) {
        samples[i][0] = 2 * drand48() + (i < FIRST ? 0 : 6);
        samples[i][1] = 2 * drand48() + samples[i][0] / 2;
    }
    mixture x = {{0.5, 0.5}, {{0, 0}, {8, 5}}, {{1, 0, 0, 1}, {1, 0, 0, 1}}};
    ro_manifold *simplex = NULL, *means = NULL, *spd = NULL, *all = NULL;
    ro_problem *p = NULL;
    const int failed =
        ro_simplex_create(&simplex, 2, NULL) || ro_euclidean_create(&means, 4, NULL) ||
        ro_spd_create(&spd, 2, NULL) ||
        ro_product_create(&all, 4, (ro_manifold *[]){simplex, means, spd, spd}, NULL) ||
        ro_problem_create(&p, all, COUNT, cost, NULL, RO_REENTRANT) ||
        ro_solve(p, "auto", NULL, (double *)&x, NULL);
    if (failed)
        fprintf(stderr, "%s\n", ro_last_error());
    printf("weights %.4f and %.4f, misfit %.1e\n", x.weights[0], x.weights[1], misfit(&x));
    ro_problem_destroy(p);
    ro_manifold_destroy(all);
    ro_manifold_destroy(spd);
    ro_manifold_destroy(means);
    ro_manifold_destroy(simplex);
    return failed || !(misfit(&x) < 1e-6);
}
