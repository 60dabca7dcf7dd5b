/* Phase retrieval: a complex signal x from the intensities |a_i . x|^2, as least squares. The check
 * is against the planted signal, up to the phase that no intensity shows. */
#include <complex.h>
#include <math.h>
#include <riemopt.h>
#include <stdio.h>

enum { N = 16, COUNT = 8 * N };

static double complex probes[COUNT][N], truth[N];
static double intensities[COUNT];

static double intensity(int i)
{
    double complex sum = 0;
    for (int j = 0; j < N; j++)
        sum += probes[i][j] * truth[j];
    return pow(cabs(sum), 2);
}

int main(void)
{
    double complex x[N] = {0}, overlap = 0;
    ro_manifold *space = NULL;
    ro_formula *f = NULL;
    ro_problem *p = NULL;
    int failed =
        ro_complex_euclidean_create(&space, N, NULL) || ro_random_point(space, 0, (double *)truth);
    for (int i = 0; i < COUNT && !failed; i++) {
        failed = ro_random_point(space, (uint64_t)i + 2, (double *)probes[i]) != RO_OK;
        intensities[i] = intensity(i);
    }
    failed = failed || ro_formula_create(&f, "abs(A @ x)**2 - b") ||
             ro_formula_set_unknown(f, "x", space) ||
             ro_formula_set_complex_array(f, "A", 2, (size_t[]){COUNT, N}, (double *)probes) ||
             ro_formula_set_array(f, "b", 1, (size_t[]){COUNT}, intensities) ||
             ro_formula_problem_create(&p, f, "value=residuals") ||
             ro_problem_start(p, 1, (double *)x) ||
             ro_solve(p, "levenberg-marquardt", NULL, (double *)x, NULL);
    if (failed)
        fprintf(stderr, "%s\n", ro_last_error());
    double error = 0;
    for (int j = 0; j < N; j++)
        overlap += conj(x[j]) * truth[j];
    for (int j = 0; j < N; j++)
        error = hypot(error, cabs(x[j] * overlap / cabs(overlap) - truth[j]));
    printf("distance to the signal %.1e\n", error);
    ro_problem_destroy(p);
    ro_formula_destroy(f);
    ro_manifold_destroy(space);
    return failed || !(error < 1e-7);
}
