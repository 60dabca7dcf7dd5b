/* Orthonormal bases of tangent spaces, on any manifold. */
#include "geometry/manifold.h"
#include "linalg/vector.h"

#include <math.h>

/* Takes the earlier vectors out of u, and scales it to length 1. Returns the length that it had. */
static double orthonormalize(const ro_point *x, const double *basis, double *u, ro_workspace *w)
{
    const size_t size = x->manifold->sizes.tangent_size;
    for (const double *e = basis; e < u; e += size)
        ro_vec_add(size, 1, u, -ro_point_inner(x, e, u, w), e, u);
    const double length = ro_point_norm(x, u, w);
    ro_vec_scale(size, 1 / length, u, u);
    return length;
}

/* Gram and Schmidt's process, twice over, on tangent vectors from a fixed seed. A vector that lies
 * nearly in the span of those before it would magnify its rounding, and is drawn again. */
void ro_default_basis(const ro_point *x, double *basis, ro_workspace *w)
{
    enum { MOST_DRAWS = 8 };
    const ro_manifold_sizes *sizes = &x->manifold->sizes;
    const double least =
        0.1 / sqrt((double)sizes->dimension); /* a tenth of the usual last length */
    const uint64_t stream = w->rng_state;
    ro_workspace_seed(w, 0x9e3779b97f4a7c15);
    for (size_t k = 0; k < sizes->dimension; k++) {
        double *u = basis + k * sizes->tangent_size;
        for (size_t draw = 0; draw < MOST_DRAWS; draw++) {
            ro_point_random_tangent(x, u, w);
            if (orthonormalize(x, basis, u, w) >= least)
                break;
        }
        orthonormalize(x, basis, u, w);
    }
    w->rng_state = stream;
}
