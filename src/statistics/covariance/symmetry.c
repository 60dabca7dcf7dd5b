/* How far from symmetric a matrix may be after it was saved to a file. */
#include "statistics/covariance/set.h"

#include "linalg/vector.h"

#include <math.h>

/* Differences count against sqrt(a_ii a_jj). Sums in single precision stay well under the first
 * bound; the second is for two roundings of one number to a last digit. */
static const double slight = 1e-3, last_digit = 2e-2;

static bool is_whole(double x)
{
    return fabs(x - round(x)) < slight;
}

static bool agree(double a, double b, double scale)
{
    const double difference = fabs(a - b);
    return difference <= slight * scale ||
           (difference <= last_digit * scale && is_whole(log10(difference)) &&
            is_whole(a / difference));
}

static ro_status check_entries(ro_mat A, size_t i, size_t j)
{
    const double *lower = ro_mat_at(A, i, j), *upper = ro_mat_at(A, j, i);
    if (A.field == RO_REAL && *lower == *upper)
        return RO_OK;
    const double scale = sqrt(fabs(*ro_mat_at(A, i, i))) * sqrt(fabs(*ro_mat_at(A, j, j)));
    if (agree(lower[0], upper[0], scale) &&
        (A.field == RO_REAL || agree(lower[1], -upper[1], scale)))
        return RO_OK;
    if (A.field == RO_REAL)
        return ro_fail(RO_NOT_ON_MANIFOLD,
                       "the matrix is not symmetric: entry (%zu, %zu) is %g, and (%zu, %zu) is %g",
                       j, i, *upper, i, j, *lower);
    return ro_fail(RO_NOT_ON_MANIFOLD,
                   "the matrix is not Hermitian: entry (%zu, %zu) is %g%+gi, and (%zu, %zu) is "
                   "%g%+gi",
                   j, i, upper[0], upper[1], i, j, lower[0], lower[1]);
}

ro_status ro_covariance_check_symmetry(size_t n, bool is_complex, const double *matrix)
{
    ro_matrix_set set;
    RO_TRY(ro_matrix_set_of(&set, is_complex, 1, n, n, matrix, "matrix"));
    RO_TRY(ro_check_finite(set.first.field * n * n, matrix));
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++)
            RO_TRY(check_entries(set.first, i, j));
    return RO_OK;
}

ro_status ro_covariance_symmetrize(size_t n, bool is_complex, double *matrix)
{
    RO_TRY(ro_covariance_check_symmetry(n, is_complex, matrix));
    ro_mat_sym(ro_mat_view(is_complex ? RO_COMPLEX : RO_REAL, matrix, n, n));
    return RO_OK;
}
