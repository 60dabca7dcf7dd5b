/* Products and powers. */
#include "geometry/group_law.h"
#include "geometry/stand_in.h"
#include "manifolds/product/operations.h"
#include "manifolds/shape.h"

/* Drops what the factor lacks. */
static void narrow(ro_manifold_ops *ops, const ro_manifold_ops *factor)
{
    ops->exp = factor->exp ? ops->exp : NULL;
    ops->log = factor->log ? ops->log : NULL;
    ops->dist = factor->dist ? ops->dist : NULL;
    ops->parallel_transport = factor->parallel_transport ? ops->parallel_transport : NULL;
    ops->inverse_retract = factor->inverse_retract ? ops->inverse_retract : NULL;
    ops->convert_hessian = factor->convert_hessian ? ops->convert_hessian : NULL;
    ops->project_point = factor->project_point ? ops->project_point : NULL;
    ops->traits &= factor->traits;
}

/* Takes the tree over, if it succeeds. */
static ro_status assemble(ro_manifold **m, const char *name, ro_tree *tree)
{
    ro_manifold_ops ops = ro_product_operations();
    ro_manifold_sizes sizes = {0, tree->total.point, tree->total.tangent, tree->total.ambient,
                               .factors_size = tree->total.factors};
    bool factored = false, group = true, stands_in = false;
    ops.name = name;
    ops.traits = RO_FLAT | RO_DOT_METRIC | RO_COMPACT;
    for (const ro_run *r = tree->runs; r < tree->runs + tree->run_count; r++) {
        narrow(&ops, &r->manifold->ops);
        if (r->weight != 1)
            ops.traits &= RO_COMPACT;
        group = group && r->manifold->law;
        stands_in = stands_in || r->manifold->stand_ins;
        factored = factored || r->manifold->ops.factor;
        sizes.dimension += r->count * r->manifold->sizes.dimension;
        sizes.scratch_size = ro_max(sizes.scratch_size, ro_workspace_size(r->manifold));
    }
    sizes.scratch_size += ro_product_scratch(tree);
    if (!factored)
        ops.factor = NULL;
    if (ops.traits & RO_DOT_METRIC) {
        ops.inner = ro_flat_inner;
        ops.norm = ro_flat_norm;
    }
    RO_TRY(ro_manifold_create(m, &ops, &sizes, NULL, 0));
    (*m)->tree = tree;
    (*m)->stand_ins = stands_in ? &ro_product_stand_ins : NULL;
    (*m)->law = group ? &ro_product_law : NULL;
    return RO_OK;
}

/* `copies` of each of `count` factors. */
static ro_status create(ro_manifold **m, const char *name, size_t count,
                        const ro_manifold *const *factors, size_t copies, const double *weights,
                        const char *options)
{
    RO_NEED(m);
    *m = NULL;
    RO_TRY(ro_options_parse(NULL, options, NULL));
    if (count == 0 || copies == 0)
        return ro_fail(RO_BAD_ARGUMENT, "count is 0: a %s needs a factor", name);
    RO_NEED(factors);
    ro_tree *tree;
    ro_status status = ro_tree_create(&tree, count, factors, copies, weights);
    if (status == RO_OK)
        status = assemble(m, name, tree);
    if (status != RO_OK)
        ro_tree_destroy(tree);
    return status;
}

ro_status ro_product_create(ro_manifold **m, size_t count, ro_manifold *const *factors,
                            const char *options)
{
    return ro_weighted_product_create(m, count, factors, NULL, options);
}

ro_status ro_weighted_product_create(ro_manifold **m, size_t count, ro_manifold *const *factors,
                                     const double *weights, const char *options)
{
    return create(m, "product", count, (const ro_manifold *const *)factors, 1, weights, options);
}

/* Those of the factor, with a first axis. */
static size_t power_layouts(const ro_manifold *m, ro_layout *layouts)
{
    const ro_run *part = m->tree->parts;
    const size_t count = ro_manifold_layouts(part->manifold, layouts);
    for (ro_layout *l = layouts; l < layouts + count; l++) {
        if (l->axes == RO_MOST_LAYOUT_AXES)
            return 0;
        memmove(l->shape + 1, l->shape, l->axes * sizeof *l->shape);
        memmove(l->strides + 1, l->strides, l->axes * sizeof *l->strides);
        l->axes++;
        l->shape[0] = part->count;
        l->strides[0] = part->stride.point;
    }
    return count;
}

ro_status ro_power_create(ro_manifold **m, const ro_manifold *factor, size_t count,
                          const char *options)
{
    RO_TRY(create(m, "power", 1, &factor, count, NULL, options));
    (*m)->ops.layouts = power_layouts;
    return RO_OK;
}
