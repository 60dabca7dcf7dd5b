/* A step on some factors of a power: gather them, run the rule on them together, and scatter the
 * results. Nothing here passes over the whole power. */
#include "geometry/leaves.h"
#include "solvers/stochastic/stepper.h"

/* Of a hash table that so many factors fill at most half. */
static int table_bits(size_t count)
{
    int bits = 1;
    while ((size_t)1 << (bits - 1) < count)
        bits++;
    return bits;
}

void ro_selection_allocate(ro_stepper *s)
{
    const ro_manifold *m = s->problem.manifold;
    const ro_rule *rule = s->walker.rule;
    if (!m->tree || m->tree->part_count > 1 || m->tree->parts->weight != 1 || rule->points > 1)
        return;
    const size_t copies = m->tree->parts->count;
    s->selection = (ro_selection){
        m->tree->parts->manifold,
        copies,
        .factors = ro_store_array(&s->store, copies, sizeof(size_t)),
        .places = ro_store_array(&s->store, (size_t)1 << table_bits(copies), sizeof(uint32_t)),
        .memory = ro_memory_allocate(&s->store, rule),
        .gradients = ro_store_array(&s->store, ro_max(ro_ambient_size(m), ro_tangent_size(m)),
                                    sizeof(double))};
}

static ro_status check_request(const ro_stepper *s, size_t count, const size_t *factors)
{
    const ro_schedule_options *o = s->options;
    if (s->walker.rule->points > 1)
        return ro_fail(RO_UNSUPPORTED, "%s cannot step some factors alone; sgd and adam can",
                       s->method->name);
    if (!s->selection.factor)
        return ro_fail(RO_UNSUPPORTED, "%s is not a power, so it has no factors to list",
                       ro_manifold_name(s->problem.manifold));
    if (isnan(o->step))
        return ro_fail(RO_UNSUPPORTED, "a step on some factors needs the option step");
    for (size_t k = 0; k < count; k++)
        if (factors[k] >= s->selection.copies)
            return ro_fail(RO_BAD_ARGUMENT, "factors[%zu] is %zu, and the power has %zu", k,
                           factors[k], s->selection.copies);
    return RO_OK;
}

/* Fibonacci hashing, with linear probing. Unlike a slot for each copy, it stays in the cache. */
static uint32_t *find(const ro_selection *chosen, int bits, size_t factor)
{
    size_t slot = (size_t)(factor * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits));
    while (chosen->places[slot] && chosen->factors[chosen->places[slot] - 1] != factor)
        slot = (slot + 1) & (((size_t)1 << bits) - 1);
    return chosen->places + slot;
}

/* Lists each factor once, with the sum of its gradients. */
static void select_factors(ro_selection *chosen, size_t count, const size_t *factors, size_t size,
                           const double *gradients)
{
    const int bits = table_bits(ro_min(count, chosen->copies));
    memset(chosen->places, 0, sizeof *chosen->places << bits);
    chosen->count = 0;
    for (size_t k = 0; k < count; k++, gradients += size) {
        uint32_t *place = find(chosen, bits, factors[k]);
        if (*place) {
            double *sum = chosen->gradients + (*place - 1) * size;
            ro_vec_add(size, 1, sum, 1, gradients, sum);
        } else {
            ro_vec_copy(size, gradients, chosen->gradients + chosen->count * size);
            chosen->factors[chosen->count++] = factors[k];
            *place = (uint32_t)chosen->count;
        }
    }
}

/* The rows of a large table are far apart in memory, so each is asked for well ahead of its use. */
static void gather(const ro_selection *chosen, size_t bytes, const void *table, void *rows)
{
    enum { AHEAD = 16 };
    for (size_t i = 0; i < chosen->count; i++) {
        if (i + AHEAD < chosen->count) {
            const char *later = (const char *)table + chosen->factors[i + AHEAD] * bytes;
            __builtin_prefetch(later);
            __builtin_prefetch(later + bytes - 1);
        }
        memcpy((char *)rows + i * bytes, (const char *)table + chosen->factors[i] * bytes, bytes);
    }
}

static void scatter(const ro_selection *chosen, size_t bytes, const void *rows, void *table)
{
    for (size_t i = 0; i < chosen->count; i++)
        memcpy((char *)table + chosen->factors[i] * bytes, (const char *)rows + i * bytes, bytes);
}

/* The cheap checks, which also compute the points' factors. */
static ro_status prepare_points(const ro_selection *chosen, const ro_point *first, ro_workspace *w)
{
    const ro_many all = {chosen->factor, chosen->count, .x = ro_points_from(first)};
    if (ro_many_prepare(&all, "factor", 0, w) == RO_OK)
        return RO_OK;
    for (size_t i = 0; i < chosen->count; i++) { /* again, to name the culprit by its number */
        const ro_many one = ro_many_slice(&all, i, 1);
        RO_TRY(ro_many_prepare(&one, "factor", chosen->factors[i], w));
    }
    return RO_OK;
}

static void convert_gradients(const ro_selection *chosen, const ro_point *first, double *grad,
                              ro_workspace *w)
{
    const ro_manifold *m = chosen->factor;
    const size_t size = m->sizes.tangent_size;
    const ro_many b = {m, chosen->count, ro_points_from(first),
                       .in = {{chosen->gradients, m->sizes.ambient_size}}, .out = {grad, size}};
    ro_leaves_run(RO_OP_CONVERT_GRADIENT, &b, w);
    for (size_t i = 0; m->tree && i < chosen->count; i++)
        ro_leaves_weigh_vector(m, -1, grad + i * size);
}

/* From the selection's memory to the beginning of the walker's spare one. */
static ro_status update(ro_stepper *s)
{
    const ro_selection *chosen = &s->selection;
    const ro_walker *walker = &s->walker;
    ro_memory from = chosen->memory, to = walker->next;
    ro_point start = *from.points[0], end = *to.points[0];
    start.manifold = end.manifold = chosen->factor;
    from.points[0] = &start;
    to.points[0] = &end;
    RO_TRY(ro_blame("x", prepare_points(chosen, &start, s->w)));
    const bool riemannian = s->problem.flags & RO_RIEMANNIAN;
    if (!riemannian)
        convert_gradients(chosen, &start, s->grad, s->w);
    const ro_schedule_options *o = s->options;
    return walker->rule->update(&(ro_update){o, chosen->count, chosen->factors, &from, &to,
                                             riemannian ? chosen->gradients : s->grad,
                                             o->step * ro_schedule_share(o, walker->now.steps),
                                             chosen->count * ro_tangent_size(chosen->factor),
                                             walker->scratch, walker->numbers, s->w, NULL});
}

ro_status ro_stepper_step_factors(ro_stepper *s, double *x, size_t count, const size_t *factors,
                                  const double *gradients)
{
    RO_NEED(s);
    RO_NEED(x);
    if (count == 0)
        return check_request(s, 0, NULL);
    RO_NEED(factors);
    RO_NEED(gradients);
    RO_TRY(check_request(s, count, factors));
    ro_selection *chosen = &s->selection;
    const ro_manifold_sizes *sizes = &chosen->factor->sizes;
    const size_t size =
        s->problem.flags & RO_RIEMANNIAN ? sizes->tangent_size : sizes->ambient_size;
    RO_TRY(ro_blame("gradients", ro_check_finite(count * size, gradients)));
    select_factors(chosen, count, factors, size, gradients);

    const ro_memory *all = &s->walker.now, *from = &chosen->memory, *to = &s->walker.next;
    enum { ARRAYS = 3 }; /* a rule may lack the last, or the last two */
    const struct {
        size_t bytes; /* for each factor */
        void *table, *from;
        const void *to;
    } arrays[ARRAYS] = {
        {sizes->point_size * sizeof(double), x, from->points[0]->values, to->points[0]->values},
        {sizes->tangent_size * sizeof(double), all->vectors[0], from->vectors[0], to->vectors[0]},
        {ro_leaf_count(chosen->factor) * sizeof(ro_second_moment), all->moments, from->moments,
         to->moments}};
    for (size_t i = 0; i < ARRAYS && arrays[i].table; i++)
        gather(chosen, arrays[i].bytes, arrays[i].table, arrays[i].from);
    RO_TRY(update(s));
    for (size_t i = 0; i < ARRAYS && arrays[i].table; i++)
        scatter(chosen, arrays[i].bytes, arrays[i].to, arrays[i].table);
    s->walker.now.steps++;
    s->has_point = false;
    return RO_OK;
}
