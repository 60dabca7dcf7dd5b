#include "io/matrix.h"

#include <math.h>
#include <stdlib.h>

/* Differences count against sqrt(a_ii a_jj). Sums in single precision stay well under the first
 * bound; the second is for two roundings of one number to a last digit. */
static const double SLIGHT = 1e-3, LAST_DIGIT = 2e-2;

static bool is_whole(double x)
{
    return fabs(x - round(x)) < 1e-3;
}

static bool entries_agree(size_t n, const double *a, size_t i, size_t j)
{
    const double lower = a[i * n + j], upper = a[j * n + i], difference = fabs(lower - upper);
    if (difference == 0)
        return true;
    const double scale = sqrt(fabs(a[i * n + i])) * sqrt(fabs(a[j * n + j]));
    return difference <= SLIGHT * scale ||
           (difference <= LAST_DIGIT * scale && is_whole(log10(difference)) &&
            is_whole(lower / difference));
}

/* Returns whether there is an entry (i, j) that disagrees with (j, i). */
static bool find_asymmetry(size_t n, const double *a, size_t *i, size_t *j)
{
    for (*i = 1; *i < n; ++*i)
        for (*j = 0; *j < *i; ++*j)
            if (!entries_agree(n, a, *i, *j))
                return true;
    return false;
}

bool is_nearly_symmetric(size_t n, const double *a)
{
    size_t i, j;
    return !find_asymmetry(n, a, &i, &j);
}

ro_status symmetrize(size_t n, double *a)
{
    size_t i, j;
    if (find_asymmetry(n, a, &i, &j))
        return FAIL(RO_NOT_ON_MANIFOLD,
                    "the matrix is not symmetric: entry (%zu, %zu) is %g, and (%zu, %zu) is %g. "
                    "Save (A + A^T) / 2 if that is meant",
                    j, i, a[j * n + i], i, j, a[i * n + j]);
    for (i = 1; i < n; i++)
        for (j = 0; j < i; j++)
            a[i * n + j] = a[j * n + i] += (a[i * n + j] - a[j * n + i]) / 2;
    return RO_OK;
}

/* The first Cholesky pivot, over its diagonal entry, that is at most `least`; else infinity. It
 * is the share of a variable's variance that those before it leave unexplained, so no scaling of
 * the variables changes it. Row i of `u` is row i of the upper factor. */
static double first_small_pivot(size_t n, const double *a, double least, double *restrict u)
{
    for (size_t i = 0; i < n; i++) {
        double *row = u + i * n;
        for (size_t j = i; j < n; j++)
            row[j] = a[i * n + j];
        for (size_t k = 0; k < i; k++) {
            const double factor = u[k * n + i];
#ifdef _OPENMP
#pragma omp simd
#endif
            for (size_t j = i; j < n; j++)
                row[j] -= factor * u[k * n + j];
        }
        const double diagonal = fabs(a[i * n + i]);
        if (!(row[i] > least * diagonal))
            return row[i] == 0 ? 0 : row[i] / diagonal;
        const double inverse_root = 1 / sqrt(row[i]);
        for (size_t j = i; j < n; j++)
            row[j] *= inverse_root;
    }
    return INFINITY;
}

ro_status check_definite(size_t n, const double *a, double epsilon)
{
    double *factor = malloc(n * n * sizeof *factor);
    if (!factor)
        return FAIL_MEMORY();
    const double pivot = first_small_pivot(n, a, (double)n * epsilon, factor);
    free(factor);
    if (pivot == INFINITY)
        return RO_OK;
    double trace = 0;
    for (size_t i = 0; i < n; i++)
        trace += a[i * n + i];
    if (trace <= 0)
        return FAIL(RO_NOT_ON_MANIFOLD,
                    "the matrix is not positive definite, and no --shrinkage makes it so, as its "
                    "trace is %g. Leave it out",
                    trace);
    if (pivot > -SLIGHT)
        return FAIL(RO_NOT_ON_MANIFOLD,
                    "the matrix is singular to the digits saved, so not positive definite. "
                    "--shrinkage 0.01 adds a little of the identity to each");
    return FAIL(RO_NOT_ON_MANIFOLD,
                "the matrix is not positive definite: it has a negative eigenvalue. If it is a "
                "covariance, save it with more digits, or use --shrinkage 0.01 or more");
}
