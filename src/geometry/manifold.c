/* Making a manifold from its table, and the operations that the table may leave to us. */
#include "geometry/manifold.h"

#include "geometry/cloud.h"
#include "geometry/leaves.h"
#include "linalg/vector.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

static double default_norm(const ro_point *x, const double *u, ro_workspace *w)
{
    return sqrt(fabs(ro_point_inner(x, u, u, w)));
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

#define DEFAULT(field, value) ((field) = (field) ? (field) : (value))

static void fill_defaults(ro_manifold *m)
{
    ro_manifold_ops *ops = &m->ops;
    ro_manifold_sizes *sizes = &m->sizes;
    DEFAULT(sizes->tangent_size, sizes->point_size);
    DEFAULT(sizes->ambient_size, sizes->point_size);
    if (!ops->probe)
        DEFAULT(ops->many[RO_OP_PROBE], ops->many[RO_OP_CONTAINS]);
    if (!ops->apply_hessian)
        DEFAULT(ops->many[RO_OP_APPLY_HESSIAN], ops->many[RO_OP_CONVERT_HESSIAN]);
    DEFAULT(ops->probe, ops->contains);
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

static ro_status check_table(const ro_manifold *m)
{
    const ro_manifold_ops *ops = &m->ops;
    RO_NEED(ops->name);
    RO_NEED(ops->contains);
    RO_NEED(ops->random_point);
    RO_NEED(ops->inner);
    RO_NEED(ops->project);
    RO_NEED(ops->convert_gradient);
    RO_NEED(ops->retract);
    RO_NEED(ops->transport);
    RO_NEED(ops->difference);
    if (m->sizes.factors_size)
        RO_NEED(ops->factor);
    return ro_check_shape(m->sizes.point_size, 1);
}

ro_status ro_manifold_create(ro_manifold **m, const ro_manifold_ops *ops,
                             const ro_manifold_sizes *sizes, const void *data, size_t data_size)
{
    RO_NEED(m);
    *m = NULL;
    RO_NEED(ops);
    RO_NEED(sizes);
    if (data_size)
        RO_NEED(data);
    if (ops->size < offsetof(ro_manifold_ops, factor) || ops->size > sizeof *ops)
        return ro_fail(RO_BAD_ARGUMENT, "ops->size is %zu: set it to sizeof(ro_manifold_ops), %zu",
                       ops->size, sizeof *ops);

    ro_manifold filled = {.sizes = *sizes};
    memcpy(&filled.ops, ops, ops->size);
    if (!filled.ops.prepare_hessian != !filled.ops.apply_hessian)
        return ro_fail(RO_BAD_ARGUMENT, "give both prepare_hessian and apply_hessian, or neither");
    fill_defaults(&filled);
    RO_TRY(check_table(&filled));

    struct {
        ro_manifold manifold;
        _Atomic(ro_workspace *) spare;
        max_align_t data[];
    } *block = malloc(sizeof *block + data_size);
    if (!block)
        return ro_no_memory();
    atomic_init(&block->spare, NULL);
    filled.spare = &block->spare;
    filled.data = data_size ? memcpy(block->data, data, data_size) : NULL;
    const ro_manifold_sizes *s = &filled.sizes;
    filled.itself =
        (ro_run){&block->manifold, 1,
                 .stride = {1, s->point_size, s->factors_size, s->tangent_size, s->ambient_size},
                 .weight = 1};
    block->manifold = filled;
    *m = &block->manifold;
    return RO_OK;
}

void ro_manifold_destroy(ro_manifold *m)
{
    if (!m)
        return;
    if (m->ops.destroy)
        m->ops.destroy(m->data);
    ro_tree_destroy(m->tree);
    ro_workspace_destroy(atomic_load(m->spare));
    free(m);
}

ro_status ro_check_shape(size_t rows, size_t cols)
{
    if (rows == 0 || cols == 0)
        return ro_fail(RO_BAD_ARGUMENT, "the shape %zu x %zu is empty", rows, cols);
    if (rows > RO_MOST_ENTRIES / cols)
        return ro_fail(RO_BAD_ARGUMENT, "the shape %zu x %zu is over the limit of %zu entries",
                       rows, cols, RO_MOST_ENTRIES);
    return RO_OK;
}

unsigned ro_manifold_capabilities(const ro_manifold *m)
{
    const ro_manifold_ops *ops = &m->ops;
    return (ops->exp ? RO_HAS_EXP : 0U) | (ops->log ? RO_HAS_LOG : 0U) |
           (ops->dist ? RO_HAS_DIST : 0U) |
           (ops->parallel_transport ? RO_HAS_PARALLEL_TRANSPORT : 0U) |
           (ops->inverse_retract ? RO_HAS_INVERSE_RETRACTION : 0U) |
           (ops->convert_hessian ? RO_HAS_HESSIAN : 0U);
}

ro_status ro_manifold_require(const ro_manifold *m, unsigned capabilities)
{
    static const char *const names[] = {"exponential map",    "logarithm",
                                        "distance",           "parallel transport",
                                        "inverse retraction", "Hessian conversion"};
    const unsigned lacking = capabilities & ~ro_manifold_capabilities(m);
    if (!lacking)
        return RO_OK;
    return ro_fail(RO_UNSUPPORTED, "the manifold %s has no %s", m->ops.name,
                   names[__builtin_ctz(lacking)]);
}

unsigned ro_manifold_traits(const ro_manifold *m)
{
    return m->ops.traits;
}

size_t ro_manifold_layouts(const ro_manifold *m, ro_layout layouts[RO_MOST_LAYOUTS])
{
    memset(layouts, 0, RO_MOST_LAYOUTS * sizeof *layouts);
    size_t count = m->ops.layouts ? m->ops.layouts(m, layouts) : 0;
    if (count == 0)
        layouts[count++] = (ro_layout){.axes = 1, .shape = {m->sizes.point_size}};
    for (ro_layout *l = layouts; l < layouts + count; l++)
        for (size_t axis = l->axes, stride = l->is_complex ? 2 : 1; axis-- > 0;) {
            DEFAULT(l->strides[axis], stride);
            stride *= l->shape[axis];
        }
    return count;
}

const char *ro_manifold_name(const ro_manifold *m)
{
    return m->ops.name;
}

const void *ro_manifold_data(const ro_manifold *m)
{
    return m->data;
}

size_t ro_manifold_dimension(const ro_manifold *m)
{
    return m->sizes.dimension;
}

size_t ro_point_size(const ro_manifold *m)
{
    return m->sizes.point_size;
}

size_t ro_tangent_size(const ro_manifold *m)
{
    return m->sizes.tangent_size;
}

size_t ro_ambient_size(const ro_manifold *m)
{
    return m->sizes.ambient_size;
}
