#include "linalg/vector.h"

#include "base/status.h"

#include <math.h>

double ro_vec_norm(size_t n, const double *x)
{
    const double square = ro_vec_dot(n, x, x);
    if (isnan(square) || (square > 1e-280 && square < 1e280))
        return sqrt(square);
    double largest = 0, sum = 0;
    for (size_t i = 0; i < n; i++)
        largest = fmax(largest, fabs(x[i]));
    if (largest == 0 || isinf(largest))
        return largest;
    for (size_t i = 0; i < n; i++)
        sum += (x[i] / largest) * (x[i] / largest);
    return largest * sqrt(sum);
}

bool ro_vec_finite(size_t n, const double *x)
{
    if (isfinite(ro_vec_dot(n, x, x)))
        return true;
    for (size_t i = 0; i < n; i++)
        if (!isfinite(x[i]))
            return false;
    return true;
}

ro_status ro_check_finite(size_t count, const double *values)
{
    if (ro_vec_finite(count, values))
        return RO_OK;
    size_t i = 0;
    while (isfinite(values[i]))
        i++;
    return ro_fail(RO_BAD_ARGUMENT, "entry %zu is %s", i, isnan(values[i]) ? "NaN" : "infinite");
}
