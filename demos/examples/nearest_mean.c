/* Classifies covariances by their distance to the mean of each class, as is usual for EEG. Each
 * class is pairs Exp_C(u) and Exp_C(-u), so its mean is known to be C. */
#include <riemopt.h>
#include <stdio.h>

enum { N = 4, SIZE = N * N, CLASSES = 3, EACH = 40, TRAINED = 30 };

static double centres[CLASSES][SIZE], means[CLASSES][SIZE], trials[CLASSES][EACH][SIZE];

static int simulate(const ro_manifold *spd, size_t c)
{
    int failed = ro_random_point(spd, c, centres[c]) != RO_OK;
    for (size_t i = 0; i < EACH && !failed; i++) {
        double u[SIZE] = {0};
        failed = ro_random_tangent(spd, CLASSES + c * EACH + i / 2, centres[c], u) != RO_OK;
        for (int e = 0; e < SIZE; e++)
            u[e] *= i % 2 ? 0.5 : -0.5;
        failed = failed || ro_exp(spd, centres[c], u, trials[c][i]);
    }
    return failed;
}

/* The class of a covariance; CLASSES after a failure. */
static size_t classify(const ro_manifold *spd, const double *covariance)
{
    double d[CLASSES];
    size_t nearest = 0;
    if (ro_pairwise_dist(spd, 1, covariance, CLASSES, (const double *)means, d))
        return CLASSES;
    for (size_t c = 1; c < CLASSES; c++)
        nearest = d[c] < d[nearest] ? c : nearest;
    return nearest;
}

int main(void)
{
    ro_manifold *spd = NULL;
    int failed = ro_spd_create(&spd, N, NULL) != RO_OK, right = 0;
    for (size_t c = 0; c < CLASSES && !failed; c++) {
        double d = 0;
        failed = simulate(spd, c) ||
                 ro_frechet_mean(spd, TRAINED, (double *)trials[c], NULL, NULL, means[c], NULL) ||
                 ro_dist(spd, means[c], centres[c], &d) || d > 1e-12;
    }
    for (size_t c = 0; c < CLASSES && !failed; c++)
        for (size_t i = TRAINED; i < EACH; i++)
            right += classify(spd, trials[c][i]) == c;
    if (failed)
        fprintf(stderr, "failed: %s\n", ro_last_error());
    printf("%d of %d new trials are right\n", right, CLASSES * (EACH - TRAINED));
    ro_manifold_destroy(spd);
    return right != CLASSES * (EACH - TRAINED);
}
