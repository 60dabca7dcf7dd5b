/* Making a manifold from its table, and asking it about itself. */
#include "geometry/manifold.h"

#include "geometry/defaults.h"
#include "geometry/leaves.h"
#include "linalg/vector.h"

#include <stdatomic.h>
#include <stdlib.h>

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
    ro_fill_defaults(&filled.ops, &filled.sizes);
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
    free(m->embedding);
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
            l->strides[axis] = l->strides[axis] ? l->strides[axis] : stride;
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
