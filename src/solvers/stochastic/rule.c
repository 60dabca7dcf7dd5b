#include "solvers/stochastic/rule.h"

ro_status ro_rule_roll(const ro_update *u, double keep, double take, double rate)
{
    const ro_point *x = u->from->points[0];
    double *velocity = u->scratch, *step = u->to->vectors[0];
    ro_vec_add(u->size, keep, u->from->vectors[0], take, u->grad, velocity);
    ro_vec_scale(u->size, -rate, velocity, step);
    RO_TRY(ro_point_retract(x, step, u->to->points[0], u->w));
    return ro_point_transport(x, u->to->points[0], velocity, u->to->vectors[0], u->w);
}

static ro_memory allocate_memory(ro_store *store, const ro_rule *rule)
{
    ro_memory memory = {0};
    for (size_t i = 0; i < rule->points; i++)
        memory.points[i] = ro_store_point(store);
    for (size_t i = 0; i < rule->vectors; i++)
        memory.vectors[i] = ro_store_vector(store);
    return memory;
}

ro_walker ro_walker_allocate(ro_store *store, const ro_rule *rule, const void *options)
{
    rule = rule->variant ? rule->variant(options) : rule;
    return (ro_walker){rule, options, allocate_memory(store, rule), allocate_memory(store, rule),
                       ro_store_vector(store)};
}

void ro_walker_reset(ro_walker *walker, const ro_point *x)
{
    ro_memory *memory = &walker->now;
    for (size_t i = 0; i < walker->rule->points; i++)
        ro_point_copy(x, memory->points[i]);
    for (size_t i = 0; i < walker->rule->vectors; i++)
        ro_vec_zero(ro_tangent_size(x->manifold), memory->vectors[i]);
    ro_vec_zero(RO_RULE_NUMBERS, memory->numbers);
    memory->steps = 0;
}

ro_status ro_walker_step(ro_walker *walker, const double *grad, double step, ro_workspace *w)
{
    const size_t size = ro_tangent_size(walker->now.points[0]->manifold);
    RO_TRY(walker->rule->update(&(ro_update){walker->options, &walker->now, &walker->next, grad,
                                             step, size, walker->scratch, w}));
    walker->next.steps = walker->now.steps + 1;
    RO_SWAP(ro_memory, walker->now, walker->next);
    return RO_OK;
}
