#include "solvers/stochastic/rule.h"

#include "geometry/leaves.h"

/* All at once. It fails without a message. */
static bool retract_together(const ro_update *u, const double *step)
{
    const ro_manifold *m = u->from->points[0]->manifold;
    const ro_strided_points ends = ro_points_from(u->to->points[0]);
    const ro_many b = {m, u->count, ro_points_from(u->from->points[0]),
                       .in = {ro_strided_of(step, m->sizes.tangent_size)}, .out = ends.values};
    return ro_leaves_run(RO_OP_RETRACT, &b, u->w) == RO_OK &&
           ro_vec_finite(u->count * m->sizes.point_size, ends.values.values) &&
           ro_leaves_run(RO_OP_FACTOR, &(ro_many){m, u->count, .x = ends}, u->w) == RO_OK;
}

void ro_rule_unscale(const ro_update *u, double *step)
{
    if (u->units)
        ro_vec_combine(RO_TIMES, u->size, step, u->units, step);
}

ro_status ro_rule_move(const ro_update *u, double *step)
{
    ro_rule_unscale(u, step);
    if (!u->factors)
        return ro_point_retract(u->from->points[0], step, u->to->points[0], u->w);
    if (retract_together(u, step))
        return RO_OK;
    for (size_t i = 0; i < u->count; i++, step += u->size / u->count) {
        const ro_point x = ro_point_after(u->from->points[0], i);
        ro_point y = ro_point_after(u->to->points[0], i);
        RO_TRY(ro_blame_at("factor", u->factors[i], ro_point_retract(&x, step, &y, u->w)));
    }
    return RO_OK;
}

ro_status ro_rule_move_with(const ro_update *u, double *step, const double *velocity)
{
    RO_TRY(ro_rule_move(u, step));
    const ro_point *x = u->from->points[0], *y = u->to->points[0];
    const size_t size = x->manifold->sizes.tangent_size;
    const ro_many b = {x->manifold,
                       u->count,
                       ro_points_from(x),
                       ro_points_from(y),
                       .in = {ro_strided_of(velocity, size)},
                       .out = {u->to->vectors[0], size}};
    return ro_leaves_run(RO_OP_TRANSPORT, &b, u->w);
}

static void leaf_squares(size_t count, const ro_point *x, const double *v, double *squares,
                         ro_workspace *w)
{
    const ro_manifold *m = x->manifold;
    const size_t leaves = ro_leaf_count(m);
    const ro_strided vectors = ro_strided_of(v, m->sizes.tangent_size);
    ro_leaves_run(
        RO_OP_INNER,
        &(ro_many){m, count, ro_points_from(x), .in = {vectors, vectors}, .out = {squares, leaves}},
        w);
    for (size_t i = 0; m->tree && i < count; i++)
        ro_leaves_weigh_numbers(m, 1, squares + i * leaves);
}

void ro_leaf_norms(size_t count, const ro_point *x, const double *v, double *norms, double *scratch,
                   ro_workspace *w)
{
    static const double safe = 1e60; /* within this factor of 1, the squares have room to spare */
    const size_t size = count * x->manifold->sizes.tangent_size;
    const size_t leaves = count * ro_leaf_count(x->manifold);
    leaf_squares(count, x, v, norms, w);
    const double largest = sqrt(ro_vec_norm(leaves, norms));
    const double unit = largest < safe && largest > 1 / safe ? 1 : ro_vec_norm(size, v);
    if (unit != 1 && unit > 0) {
        ro_vec_scale(size, 1 / unit, v, scratch);
        leaf_squares(count, x, scratch, norms, w);
    }
    for (size_t i = 0; i < leaves; i++)
        norms[i] = unit * sqrt(fabs(norms[i]));
}

ro_memory ro_memory_allocate(ro_store *store, const ro_rule *rule)
{
    ro_memory memory = {0};
    for (size_t i = 0; i < rule->points; i++)
        memory.points[i] = ro_store_point(store);
    for (size_t i = 0; i < rule->vectors; i++)
        memory.vectors[i] = ro_store_vector(store);
    if (rule->moments)
        memory.moments =
            ro_store_array(store, ro_leaf_count(store->manifold), sizeof *memory.moments);
    return memory;
}

ro_walker ro_walker_allocate(ro_store *store, const ro_rule *rule, const void *options)
{
    rule = rule->variant ? rule->variant(options) : rule;
    const size_t numbers = rule->moments ? ro_leaf_count(store->manifold) : 0;
    return (ro_walker){rule,
                       options,
                       ro_memory_allocate(store, rule),
                       ro_memory_allocate(store, rule),
                       ro_store_vector(store),
                       ro_store_array(store, numbers, sizeof(double)),
                       NULL};
}

void ro_walker_clear(ro_walker *walker)
{
    ro_memory *memory = &walker->now;
    const ro_manifold *m = memory->points[0]->manifold;
    for (size_t i = 0; i < walker->rule->vectors; i++)
        ro_vec_zero(ro_tangent_size(m), memory->vectors[i]);
    if (memory->moments)
        memset(memory->moments, 0, ro_leaf_count(m) * sizeof *memory->moments);
    memory->steps = memory->largest_norm = 0;
}

void ro_walker_reset(ro_walker *walker, const ro_point *x)
{
    ro_walker_clear(walker);
    for (size_t i = 0; i < walker->rule->points; i++)
        ro_point_copy(x, walker->now.points[i]);
}

ro_status ro_walker_step(ro_walker *walker, const double *grad, double step, ro_workspace *w)
{
    const size_t size = ro_tangent_size(walker->now.points[0]->manifold);
    walker->next.largest_norm = walker->now.largest_norm;
    RO_TRY(walker->rule->update(&(ro_update){walker->options, 1, NULL, &walker->now, &walker->next,
                                             grad, step, size, walker->scratch, walker->numbers, w,
                                             walker->units}));
    walker->next.steps = walker->now.steps + 1;
    RO_SWAP(ro_memory, walker->now, walker->next);
    return RO_OK;
}
