#include "geometry/many.h"
#include "linalg/vector.h"

#include <math.h>
#include <riemopt/geodesic.h>

typedef struct {
    const ro_manifold *m;
    const double *a, *b;
    double t, *out;
} interpolation;

/* Exp_a(t Log_a(b)) */
static ro_status interpolate_block(void *context, size_t first, size_t count, ro_workspace *w)
{
    const interpolation *job = context;
    const ro_manifold *m = job->m;
    const size_t size = m->sizes.tangent_size;
    ro_many b = {m, count, .out = {ro_scratch(w, count * size), size}};
    RO_TRY(ro_block_wrap(&b.x, m, job->a, first, count, "a, sample", w));
    RO_TRY(ro_block_wrap(&b.y, m, job->b, first, count, "b, sample", w));
    RO_TRY(ro_many_run_named(RO_OP_LOG, &b, "sample", first, w));
    ro_vec_scale(count * size, job->t, b.out.values, b.out.values);
    b.in[0] = b.out;
    b.out = (ro_strided){job->out + first * m->sizes.point_size, m->sizes.point_size};
    return ro_block_exp(&b, first, w);
}

ro_status ro_interpolate(const ro_manifold *m, size_t count, const double *a, const double *b,
                         double t, double *out)
{
    RO_NEED(m);
    RO_TRY(ro_manifold_require(m, RO_HAS_EXP | RO_HAS_LOG));
    if (!isfinite(t))
        return ro_fail(RO_BAD_ARGUMENT, "t is not finite");
    if (count == 0)
        return RO_OK;
    RO_NEED(a);
    RO_NEED(b);
    RO_NEED(out);
    ro_workspace *w;
    RO_TRY(ro_workspace_borrow(&w, m));
    const ro_status status =
        ro_run_blocks(m, count, interpolate_block, &(interpolation){m, a, b, t, out}, w);
    ro_workspace_return(w, m);
    return status;
}
