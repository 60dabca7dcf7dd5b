/* Phase retrieval: a complex signal x from the intensities |a_i . x|^2, as least squares. The check
 * is against the planted signal, up to the phase that no intensity shows. */
#include <complex.h>
#include <math.h>
#include <riemopt.h>
#include <stdio.h>

enum { N = 16, COUNT = 8 * N };

static double complex probes[COUNT][N], truth[N];
static double intensities[COUNT];

static double complex response(int i, const double *x)
{
    double complex sum = 0;
    for (int j = 0; j < N; j++)
        sum += probes[i][j] * ((const double complex *)x)[j];
    return sum;
}

static int residuals(const ro_batch *b, double *out, void *data)
{
    (void)data;
    for (int i = 0; i < COUNT; i++)
        out[i] = pow(cabs(response(i, b->x)), 2) - intensities[i];
    return 0;
}

/* A complex gradient holds df/dRe + i df/dIm. */
static int adjoint(const ro_batch *b, const double *v, double *out, void *data)
{
    (void)data;
    for (int i = 0; i < COUNT; i++) {
        const double complex weight = 2 * v[i] * response(i, b->x);
        for (int j = 0; j < N; j++)
            ((double complex *)out)[j] += weight * conj(probes[i][j]);
    }
    return 0;
}

int main(void)
{
    const ro_functions misfit = {.count = COUNT, .values = residuals, .adjoint = adjoint};
    double complex x[N] = {0}, overlap = 0;
    ro_manifold *space = NULL;
    ro_problem *p = NULL;
    int failed =
        ro_complex_euclidean_create(&space, N, NULL) || ro_random_point(space, 0, (double *)truth);
    for (int i = 0; i < COUNT && !failed; i++) {
        failed = ro_random_point(space, (uint64_t)i + 2, (double *)probes[i]) != RO_OK;
        intensities[i] = pow(cabs(response(i, (double *)truth)), 2);
    }
    failed = failed || ro_least_squares_create(&p, space, &misfit, NULL, 0) ||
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
    ro_manifold_destroy(space);
    return failed || !(error < 1e-7);
}
