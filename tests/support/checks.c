#include "support/checks.h"

#include <gsl/gsl_randist.h>
#include <lapacke.h>

typedef struct block {
    struct block *previous;
    double values[];
} block;

static block *blocks; /* each test is a process, so these are never freed */

double *doubles(size_t count)
{
    block *b = calloc(1, sizeof *b + count * sizeof(double));
    if (!b)
        abort();
    b->previous = blocks;
    blocks = b;
    return b->values;
}

double *copy_of(size_t count, const double *values)
{
    return memcpy(doubles(count), values, count * sizeof *values);
}

double *gaussians(size_t count)
{
    static gsl_rng *rng;
    if (!rng)
        rng = gsl_rng_alloc(gsl_rng_taus2);
    double *values = doubles(count);
    for (size_t i = 0; i < count; i++)
        values[i] = gsl_ran_gaussian_ziggurat(rng, 1);
    return values;
}

double *orthogonal(size_t n)
{
    double *q = gaussians(n * n), *tau = doubles(n);
    LAPACKE_dgeqrf(LAPACK_COL_MAJOR, (int)n, (int)n, q, (int)n, tau);
    LAPACKE_dorgqr(LAPACK_COL_MAJOR, (int)n, (int)n, (int)n, q, (int)n, tau);
    return q;
}

/* V^T diag(d) V */
static double *composed(size_t n, const double *v, const double *d)
{
    double *a = doubles(n * n);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++) {
            for (size_t k = 0; k < n; k++)
                a[i * n + j] += v[k * n + i] * d[k] * v[k * n + j];
            a[j * n + i] = a[i * n + j];
        }
    return a;
}

double *with_spectrum(size_t n, const double *spectrum)
{
    return composed(n, orthogonal(n), spectrum);
}

double *spd_cloud(size_t n, size_t count, double spread)
{
    double *roots = doubles(n), *cloud = doubles(count * n * n);
    for (size_t j = 0; j < n; j++)
        roots[j] = pow(10, (double)j / (double)n);
    const double *root = with_spectrum(n, roots);
    for (size_t i = 0; i < count; i++) {
        double *spectrum = gaussians(n);
        for (size_t j = 0; j < n; j++)
            spectrum[j] = exp(spread * spectrum[j]);
        const double *frame = plain_product(n, n, n, orthogonal(n), root);
        memcpy(cloud + i * n * n, composed(n, frame, spectrum), n * n * sizeof *cloud);
    }
    return cloud;
}

double *samples_with_decay(size_t count, size_t n, double decay)
{
    double *scores = gaussians(count * n);
    for (size_t i = 0; i < count * n; i++)
        scores[i] = (scores[i] + 3) * pow(decay, (double)(i % n) / 2);
    return plain_product(count, n, n, scores, orthogonal(n));
}

double *plain_product(size_t m, size_t k, size_t n, const double *a, const double *b)
{
    double *c = doubles(m * n);
    for (size_t i = 0; i < m; i++)
        for (size_t l = 0; l < k; l++)
            for (size_t j = 0; j < n; j++)
                c[i * n + j] += a[i * k + l] * b[l * n + j];
    return c;
}

double *transposed(size_t rows, size_t cols, const double *a)
{
    double *t = doubles(rows * cols);
    for (size_t i = 0; i < rows * cols; i++)
        t[i % cols * rows + i / cols] = a[i];
    return t;
}

double *lapack_eigenvalues(size_t n, const double *a)
{
    double *values = doubles(n);
    cr_assert_eq(
        LAPACKE_dsyev(LAPACK_COL_MAJOR, 'N', 'U', (int)n, copy_of(n * n, a), (int)n, values), 0);
    return values;
}

double *lapack_function(size_t n, const double *a, double (*f)(double))
{
    double *values = doubles(n), *v = copy_of(n * n, a);
    cr_assert_eq(LAPACKE_dsyev(LAPACK_COL_MAJOR, 'V', 'U', (int)n, v, (int)n, values), 0);
    for (size_t i = 0; i < n; i++)
        values[i] = f(values[i]);
    return composed(n, v, values);
}

double relative_error(size_t count, const double *got, const double *want)
{
    double gap = 0, norm = 0;
    for (size_t i = 0; i < count; i++) {
        gap = hypot(gap, got[i] - want[i]);
        norm = hypot(norm, want[i]);
    }
    return isnan(gap) ? INFINITY : norm > 0 ? gap / norm : gap;
}
