/* A mixture of two Gaussians in the plane, by maximum likelihood on a product: the weights on the
 * simplex, the means, and the inverse covariances as SPD matrices. The clusters are far apart, so
 * the check is against the share and the moments of each, taken alone. */
#include <math.h>
#include <riemopt.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 300, FIRST = 100 }; /* samples, and those of them in the first cluster */

/* A point is the unknowns, in the order in which they are set. */
typedef struct {
    double weights[2], means[2][2], precisions[2][4];
} mixture;

static double samples[COUNT][2];

static const char minus_log_likelihood[] =
    "D = A - M[:, None]\n"
    "c = log(w) + logdet(P) / 2\n"
    "-mean(logsumexp(c[:, None] - sum((D @ P) * D, axis=2) / 2, axis=0))";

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
    ro_manifold *simplex = NULL, *plane = NULL, *means = NULL, *spd = NULL, *precisions = NULL;
    ro_formula *f = NULL;
    ro_problem *p = NULL;
    const int failed =
        ro_simplex_create(&simplex, 2, NULL) || ro_euclidean_create(&plane, 2, NULL) ||
        ro_power_create(&means, plane, 2, NULL) || ro_spd_create(&spd, 2, NULL) ||
        ro_power_create(&precisions, spd, 2, NULL) || ro_formula_create(&f, minus_log_likelihood) ||
        ro_formula_set_unknown(f, "w", simplex) || ro_formula_set_unknown(f, "M", means) ||
        ro_formula_set_unknown(f, "P", precisions) ||
        ro_formula_set_array(f, "A", 2, (size_t[]){COUNT, 2}, *samples) ||
        ro_formula_problem_create(&p, f, "terms=A") ||
        ro_solve(p, "auto", NULL, (double *)&x, NULL);
    if (failed)
        fprintf(stderr, "%s\n", ro_last_error());
    printf("weights %.4f and %.4f, misfit %.1e\n", x.weights[0], x.weights[1], misfit(&x));
    ro_problem_destroy(p);
    ro_formula_destroy(f);
    ro_manifold_destroy(precisions);
    ro_manifold_destroy(spd);
    ro_manifold_destroy(means);
    ro_manifold_destroy(plane);
    ro_manifold_destroy(simplex);
    return failed || !(misfit(&x) < 1e-6);
}
