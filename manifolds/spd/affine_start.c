/* An estimate of the affine-invariant mean that takes inverses, and no sample's eigenvalues. With l
 * the logarithm of a whitened sample, the mean has sum l = 0, and
 *
 *     l = (sinh l + 4 tanh(l / 2)) / 3 + O(l^5).
 *
 * The midpoint of the arithmetic and the harmonic mean has sum sinh l = 0. One Newton step on the
 * other term then gains about a digit. */
#include "manifolds/spd/packs.h"

#include "linalg/decompose.h"
#include "linalg/vector.h"

#include <math.h>

/* Below this order, the step costs about as much as it saves. */
enum { LEAST_REFINED = 32 };

/* With the arithmetic mean L L^H and the harmonic mean H, X = L (L^H H^-1 L)^(-1/2) L^H. It is
 * exact for two samples. `values` get the squares of the eigenvalues of the mean of cosh l. */
static bool find_midpoint(const ro_cone_set *s, const double *sums, ro_mat X, double *values,
                          ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const ro_mat L = ro_mat_like(a, X), V = ro_mat_like(a, X);
    double *roots = ro_arena_take(a, s->n);
    ro_vec_scale(s->size, 1 / (double)s->count, sums, L.v);
    ro_vec_scale(s->size, 1 / (double)s->count, sums + s->size, V.v);
    ro_mat_mirror(V);
    if (!ro_mat_cholesky(L))
        return false;
    ro_mat_lower_congruence(ro_adj(L), V, V, a);
    if (!ro_mat_eigh(V, values, a))
        return false;
    for (size_t i = 0; i < s->n; i++) { /* H <= L L^H, so no true value is below 1 */
        values[i] = fmax(values[i], fmax(1, 1e-14 * values[s->n - 1]));
        roots[i] = 1 / sqrt(values[i]);
    }
    ro_mat_lower_right(V, ro_adj(L), a);
    ro_mat_compose(V, roots, X, a);
    return true;
}

typedef struct {
    const ro_cone_set *set;
    const double *x;
} resolvents;

/* sum = the lower triangle of sum w (A + X)^-1 */
static ro_status resolvent_chunk(void *context, size_t begin, size_t end, double *sum,
                                 ro_workspace *w)
{
    const resolvents *job = context;
    const ro_cone_set *s = job->set;
    const size_t size = s->size * s->lanes;
    const double *x = ro_pack_spread(s, job->x, &w->arena);
    double *packs = ro_scratch(w, s->size * s->width), *totals = ro_pack_zeros(s, 2 * s->size, w);
    for (size_t at = begin; at < end; at += s->width) {
        ro_lane_group g;
        ro_cone_set_group(s, NULL, at, end, &g);
        ro_pack_load(s, &g, packs);
        for (size_t p = 0; p < g.packs; p++) {
            double *pack = packs + p * size;
            ro_vec_add(size, 1, pack, 1, x, pack);
            s->kernels->survey(s->n, pack, g.weights + p * s->lanes, INFINITY, totals,
                               totals + size, &w->arena);
        }
    }
    s->kernels->fold(s->size, totals + size, sum);
    return RO_OK;
}

/* tanh(l / 2) = I - 2 (exp(l) + I)^-1, and the Hessian is about 1 + the mean of l^2 / 6. x stays if
 * the step fails. */
static ro_status refine(const ro_cone_set *s, ro_thread_pool *pool, const ro_point *x,
                        const double *values, ro_workspace *w)
{
    double hessian = 1;
    for (size_t i = 0; i < s->n; i++)
        hessian += pow(acosh(sqrt(values[i])), 2) / (6 * (double)s->n);
    const ro_mat X = ro_cone_set_matrix(s, x->values), U = ro_mat_like(&w->arena, X);
    const ro_job job = {
        resolvent_chunk, &(resolvents){s, X.v}, s->count, ro_cone_set_grain(s, 1), s->size, U.v};
    RO_TRY(ro_thread_pool_run(pool, ro_workspace_threads(w), &job));
    ro_mat_mirror(U);
    ro_mat_lower_congruence(ro_adj(ro_cone_factor_of(x)), U, U, &w->arena);
    ro_mat_scale(-8 / (3 * hessian * (double)s->count), U, U);
    ro_mat_shift(U, 4 / (3 * hessian));
    ro_affine_colour(x, U, U.v, w);
    ro_point end = ro_point_scratch(s->manifold, w);
    if (ro_point_exp(x, U.v, &end, w) == RO_OK)
        ro_vec_copy(s->size, end.values, X.v);
    return RO_OK;
}

/* If the sums overflow, a sample serves. */
ro_status ro_affine_estimate_mean(const ro_cone_set *s, const double *sums, ro_thread_pool *pool,
                                  double *x, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_mat X = ro_cone_set_matrix(s, x);
    double *values = ro_scratch(w, s->n);
    ro_point midpoint;
    if (s->count > 1 && find_midpoint(s, sums, X, values, &w->arena) &&
        ro_point_wrap(&midpoint, s->manifold, x, w) == RO_OK)
        return s->count > 2 && s->n >= LEAST_REFINED ? refine(s, pool, &midpoint, values, w)
                                                     : RO_OK;
    ro_mat_sym_of(ro_cone_set_matrix(s, s->matrices), X);
    return RO_OK;
}
