/* Work in the eigenvectors of a point. */
#include "manifolds/spd/metrics.h"

#include "linalg/polar.h"

ro_status ro_cone_spectrum(const ro_point *x, ro_mat V, double *roots, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const ro_mat F = ro_mat_clone(a, ro_adj(ro_cone_factor_of(x)));
    if (ro_mat_right_singular(F, F.rows, roots, V, a) && roots[F.rows - 1] > 0)
        return RO_OK;
    return ro_fail(RO_NOT_ON_MANIFOLD, "the eigenvalues are too far apart to be found");
}
