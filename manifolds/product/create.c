/* Products, powers, and the rigid motions, which are a product that owns its factors. */
#include "manifolds/product/operations.h"
#include "manifolds/shape.h"

#include <stdlib.h>

/* Drops what the factor lacks. */
static void narrow(ro_manifold_ops *ops, const ro_manifold_ops *factor)
{
    ops->exp = factor->exp ? ops->exp : NULL;
    ops->log = factor->log ? ops->log : NULL;
    ops->dist = factor->dist ? ops->dist : NULL;
    ops->parallel_transport = factor->parallel_transport ? ops->parallel_transport : NULL;
    ops->inverse_retract = factor->inverse_retract ? ops->inverse_retract : NULL;
    ops->convert_hessian = factor->convert_hessian ? ops->convert_hessian : NULL;
}

static ro_status assemble(ro_manifold **m, const char *name, const ro_parts *p)
{
    ro_manifold_ops ops = ro_product_ops;
    ro_manifold_sizes sizes = {0, p->total[RO_POINTS], p->total[RO_TANGENTS], p->total[RO_AMBIENTS],
                               .factors_size = p->total[RO_FACTORS]};
    bool factored = false, flat = true;
    for (size_t i = 0; i < p->count; i++) {
        const ro_manifold *factor = p->parts[i].manifold;
        const size_t scratch = ro_workspace_size(factor);
        narrow(&ops, &factor->ops);
        factored = factored || factor->ops.factor;
        flat = flat && factor->ops.inner == ro_flat_inner;
        sizes.dimension += p->parts[i].copies * factor->sizes.dimension;
        sizes.scratch_size = scratch > sizes.scratch_size ? scratch : sizes.scratch_size;
    }
    sizes.scratch_size += p->total[RO_NUMBERS] + RO_ARENA_ALIGNMENT;
    ops.name = name;
    if (!factored)
        ops.factor = NULL;
    if (flat) {
        ops.inner = ro_flat_inner;
        ops.norm = ro_flat_norm;
    }
    return ro_manifold_create(m, &ops, &sizes, p, sizeof *p);
}

/* `copies` of each of `count` factors. */
static ro_status create(ro_manifold **m, const char *name, size_t count,
                        const ro_manifold *const *factors, size_t copies, const char *options)
{
    RO_NEED(m);
    *m = NULL;
    RO_TRY(ro_options_parse(NULL, options, NULL));
    if (count == 0 || copies == 0)
        return ro_fail(RO_BAD_ARGUMENT, "count is 0: a %s needs a factor", name);
    RO_NEED(factors);
    ro_parts p = {.parts = calloc(count, sizeof(ro_part))};
    ro_status status = p.parts ? RO_OK : ro_no_memory();
    for (size_t i = 0; i < count && status == RO_OK; i++)
        status = factors[i] ? ro_parts_add(&p, factors[i], copies)
                            : ro_fail(RO_BAD_ARGUMENT, "factor %zu is NULL", i);
    if (status == RO_OK)
        status = assemble(m, name, &p);
    if (status != RO_OK)
        ro_parts_destroy(&p);
    return status;
}

ro_status ro_product_create(ro_manifold **m, size_t count, ro_manifold *const *factors,
                            const char *options)
{
    return create(m, "product", count, (const ro_manifold *const *)factors, 1, options);
}

ro_status ro_power_create(ro_manifold **m, const ro_manifold *factor, size_t count,
                          const char *options)
{
    return create(m, "power", 1, &factor, count, options);
}

ro_status ro_rigid_motions_create(ro_manifold **m, size_t n, const char *options)
{
    RO_TRY(ro_rotations_create(m, n, options));
    ro_manifold *factors[2] = {*m};
    *m = NULL;
    ro_status status = ro_euclidean_create(&factors[1], n, NULL);
    if (status == RO_OK)
        status = create(m, "rigid-motions", 2, (const ro_manifold *const *)factors, 1, NULL);
    if (*m) {
        ((ro_parts *)(*m)->data)->owns = true;
    } else {
        ro_manifold_destroy(factors[0]);
        ro_manifold_destroy(factors[1]);
    }
    return status;
}

static const ro_parts *parts_of(const ro_manifold *m)
{
    return m->ops.destroy == ro_parts_destroy ? m->data : NULL;
}

size_t ro_factor_count(const ro_manifold *m)
{
    return parts_of(m) ? parts_of(m)->total[RO_NUMBERS] : 1;
}

ro_factor ro_factor_at(const ro_manifold *m, size_t index)
{
    const ro_parts *p = parts_of(m);
    if (index >= ro_factor_count(m))
        return (ro_factor){NULL, m->sizes.point_size, m->sizes.tangent_size, m->sizes.ambient_size};
    if (!p)
        return (ro_factor){.manifold = m};
    const ro_part *part = &p->parts[p->count == 1 ? 0 : index];
    const size_t copy = index - part->start[RO_NUMBERS];
    return (ro_factor){part->manifold, part->start[RO_POINTS] + copy * part->size[RO_POINTS],
                       part->start[RO_TANGENTS] + copy * part->size[RO_TANGENTS],
                       part->start[RO_AMBIENTS] + copy * part->size[RO_AMBIENTS]};
}
