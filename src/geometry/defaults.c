#include "geometry/defaults.h"

#include "geometry/point_set.h"
#include "linalg/vector.h"

#include <float.h>
#include <math.h>

static double default_norm(const ro_point *x, const double *u, ro_workspace *w)
{
    return sqrt(fabs(ro_point_inner(x, u, u, w)));
}

static double default_resolution(const ro_point *x, ro_workspace *w)
{
    const ro_manifold_sizes *sizes = &x->manifold->sizes;
    const double least = DBL_EPSILON * ro_point_scale(x, w);
    if (sizes->point_size != sizes->ambient_size)
        return least;
    double *change = ro_scratch(w, sizes->point_size), *u = ro_scratch(w, sizes->tangent_size);
    for (size_t i = 0; i < sizes->point_size; i++) /* signs with no period */
        change[i] = (__builtin_parityl(i) ? -DBL_EPSILON : DBL_EPSILON) * x->values[i];
    ro_point_project(x, change, u, w);
    return fmax(ro_point_norm(x, u, w), least);
}

static void default_random_tangent(const ro_point *x, double *u, ro_workspace *w)
{
    const size_t size = ro_ambient_size(x->manifold);
    double *z = ro_scratch(w, size);
    ro_random_normal(w, size, z);
    ro_point_project(x, z, u, w);
}

static ro_status default_transport(const ro_point *x, const ro_point *y, const double *u, double *v,
                                   ro_workspace *w)
{
    (void)x;
    ro_point_project(y, u, v, w);
    return RO_OK;
}

static ro_status default_difference(const ro_point *x, const ro_point *y, double *u,
                                    ro_workspace *w)
{
    const size_t size = ro_point_size(x->manifold);
    double *chord = ro_scratch(w, size);
    ro_vec_add(size, 1, y->values, -1, x->values, chord);
    ro_point_project(x, chord, u, w);
    return RO_OK;
}

ro_status ro_default_extrapolate(const ro_point *x, const ro_point *from, double t, double *y,
                                 ro_workspace *w)
{
    const size_t size = ro_tangent_size(x->manifold);
    double *step = ro_scratch(w, size);
    RO_TRY(ro_point_difference(x, from, step, w));
    ro_vec_scale(size, -t, step, step);
    return x->manifold->ops.retract(x, step, y, w);
}

ro_status ro_default_retract_carried(const ro_point *x, const double *u, const ro_point *from,
                                     const double *v, double *y, ro_workspace *w)
{
    const size_t size = ro_tangent_size(x->manifold);
    double *step = ro_scratch(w, size);
    RO_TRY(ro_point_transport(from, x, v, step, w));
    ro_vec_add(size, 1, u, 1, step, step);
    return x->manifold->ops.retract(x, step, y, w);
}

static void default_prepare_hessian(const ro_point *x, const double *egrad, double *prepared,
                                    ro_workspace *w)
{
    (void)w;
    ro_vec_copy(x->manifold->sizes.ambient_size, egrad, prepared);
}

static ro_status many_scales(ro_operation op, const ro_many *b, ro_workspace *w)
{
    (void)op, (void)w;
    for (size_t i = 0; i < b->count; i++)
        *ro_item(b->out, i) = 1;
    return RO_OK;
}

static ro_status many_dots(ro_operation op, const ro_many *b, ro_workspace *w)
{
    (void)op, (void)w;
    const ro_strided u = b->in[0], v = b->in[1];
    ro_kernels.geodesic_wide->dots(b->count, b->manifold->sizes.tangent_size, u, v, b->out);
    return RO_OK;
}

static ro_status many_prepared_hessians(ro_operation op, const ro_many *b, ro_workspace *w)
{
    (void)op, (void)w;
    ro_many_add(b->count, b->manifold->sizes.ambient_size, b->in[0], 0, b->in[0], b->out);
    return RO_OK;
}

static ro_status many_transports(ro_operation op, const ro_many *b, ro_workspace *w)
{
    (void)op;
    ro_many at_y = *b;
    at_y.x = b->y;
    return b->manifold->ops.many[RO_OP_PROJECT](RO_OP_PROJECT, &at_y, w);
}

#define DEFAULT(field, value) ((field) = (field) ? (field) : (value))

/* The batched entries that follow from others, or from the defaults above. */
static void fill_batched(ro_manifold_ops *ops, const ro_manifold_sizes *sizes)
{
    ro_many_fn **many = ops->many;
    if (!ops->probe)
        DEFAULT(many[RO_OP_PROBE], many[RO_OP_CONTAINS]);
    if (!ops->scale)
        DEFAULT(many[RO_OP_SCALE], many_scales);
    if (ops->traits & RO_DOT_METRIC)
        DEFAULT(many[RO_OP_INNER], many_dots);
    if (!ops->apply_hessian) {
        DEFAULT(many[RO_OP_PREPARE_HESSIAN], many_prepared_hessians);
        DEFAULT(many[RO_OP_APPLY_HESSIAN], many[RO_OP_CONVERT_HESSIAN]);
    }
    if (!ops->transport && many[RO_OP_PROJECT] && sizes->tangent_size == sizes->ambient_size)
        DEFAULT(many[RO_OP_TRANSPORT], many_transports);
}

void ro_fill_defaults(ro_manifold_ops *ops, ro_manifold_sizes *sizes)
{
    DEFAULT(sizes->tangent_size, sizes->point_size);
    DEFAULT(sizes->ambient_size, sizes->point_size);
    fill_batched(ops, sizes);
    DEFAULT(ops->probe, ops->contains);
    DEFAULT(ops->resolution, default_resolution);
    DEFAULT(ops->basis, ro_default_basis);
    DEFAULT(ops->prepare_hessian, default_prepare_hessian);
    DEFAULT(ops->apply_hessian, ops->convert_hessian);
    DEFAULT(ops->norm, default_norm);
    DEFAULT(ops->random_tangent, default_random_tangent);
    DEFAULT(ops->extrapolate, ro_default_extrapolate);
    DEFAULT(ops->retract_carried, ro_default_retract_carried);
    DEFAULT(ops->pairwise_dist, ro_pairwise_by_dist);
    DEFAULT(ops->cloud, &ro_cloud_by_log);
    if (sizes->tangent_size == sizes->ambient_size)
        DEFAULT(ops->transport, default_transport);
    if (sizes->point_size == sizes->ambient_size)
        DEFAULT(ops->difference, default_difference);
}
