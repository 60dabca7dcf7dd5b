#include "geometry/manifold.h"
#include "linalg/matrix.h"
#include "linalg/vector.h"

#include <riemopt/spd.h>

ro_status ro_spd_shrink(size_t n, size_t count, double *matrices, double amount)
{
    RO_NEED(matrices);
    RO_TRY(ro_check_shape(n, n));
    if (!(amount >= 0 && amount <= 1))
        return ro_fail(RO_BAD_ARGUMENT, "the shrinkage is %g, and must be from 0 to 1", amount);
    for (size_t i = 0; i < count; i++)
        RO_TRY(ro_blame_at("sample", i, ro_check_finite(n * n, matrices + i * n * n)));
    for (size_t i = 0; i < count; i++) {
        const ro_mat A = ro_mat_real(matrices + i * n * n, n, n);
        const double mean_variance = ro_mat_trace(A) / (double)n;
        ro_mat_scale(1 - amount, A, A);
        ro_mat_shift(A, amount * mean_variance);
    }
    return RO_OK;
}
