/* A stepper's state, which users store, and so must keep its meaning. docs/stepper.md lists it.
 *
 * Version 1 had one second moment for the whole point, in the header. Version 2 keeps it there on a
 * manifold of one leaf, and otherwise appends one for each. */
#include "solvers/stochastic/stepper.h"

enum { VERSION, STEPS, DISTANCE, GRADIENTS, ROOT, LARGEST_ROOT, LARGEST_NORM, HEADER_SIZE };
enum { CURRENT_VERSION = 2, MOMENT_SIZE = sizeof(ro_second_moment) / sizeof(double) };

/* Where each part begins. */
typedef struct {
    size_t origin, points, vectors, moments, end;
} layout;

static layout layout_of(const ro_stepper *s)
{
    const ro_manifold *m = s->problem.manifold;
    const ro_rule *rule = s->walker.rule;
    const size_t leaves = ro_leaf_count(m);
    layout at = {HEADER_SIZE, .points = HEADER_SIZE + ro_point_size(m)};
    at.vectors = at.points + rule->points * ro_point_size(m);
    at.moments = at.vectors + rule->vectors * ro_tangent_size(m);
    at.end = at.moments + (rule->moments && leaves > 1 ? MOMENT_SIZE * leaves : 0);
    return at;
}

size_t ro_stepper_state_size(const ro_stepper *s)
{
    return layout_of(s).end;
}

void ro_stepper_save(const ro_stepper *s, double *state)
{
    const ro_manifold_sizes *sizes = &s->problem.manifold->sizes;
    const ro_rule *rule = s->walker.rule;
    const ro_memory *memory = &s->walker.now;
    const layout at = layout_of(s);
    ro_vec_zero(at.end, state);
    state[VERSION] = CURRENT_VERSION;
    state[STEPS] = memory->steps;
    state[DISTANCE] = s->travel.distance;
    state[GRADIENTS] = s->travel.gradients;
    state[LARGEST_NORM] = memory->largest_norm;
    if (s->travel.distance > 0)
        ro_vec_copy(sizes->point_size, s->origin->values, state + at.origin);
    for (size_t i = 0; s->has_point && i < rule->points; i++)
        ro_vec_copy(sizes->point_size, memory->points[i]->values,
                    state + at.points + i * sizes->point_size);
    for (size_t i = 0; i < rule->vectors; i++)
        ro_vec_copy(sizes->tangent_size, memory->vectors[i],
                    state + at.vectors + i * sizes->tangent_size);
    if (at.end > at.moments) {
        memcpy(state + at.moments, memory->moments, (at.end - at.moments) * sizeof *state);
    } else if (rule->moments) {
        state[ROOT] = memory->moments->root;
        state[LARGEST_ROOT] = memory->moments->largest_root;
    }
}

/* Divides the header's moment among the leaves as their mean gradients are, so that each goes on at
 * the speed that the whole point had. */
static void divide_moment(ro_stepper *s, const double *state, ro_memory *memory)
{
    const size_t leaves = ro_leaf_count(s->problem.manifold);
    double *norms = s->walker.numbers, total = 0;
    if (leaves > 1 && memory->steps > 0) {
        ro_leaf_norms(1, memory->points[0], memory->vectors[0], norms, s->grad, s->w);
        total = ro_vec_norm(leaves, norms);
    }
    for (size_t i = 0; i < leaves; i++) {
        const double share = total > 0 ? norms[i] / total : 1 / sqrt((double)leaves);
        memory->moments[i] = (ro_second_moment){share > 0 ? memory->steps : 0, share * state[ROOT],
                                                share * state[LARGEST_ROOT]};
    }
}

static bool fits(const ro_stepper *s, size_t size, const double *state)
{
    const layout at = layout_of(s);
    if (size < at.moments || size != (state[VERSION] == 1 ? at.moments : at.end))
        return false;
    return (state[VERSION] == 1 || state[VERSION] == CURRENT_VERSION) &&
           ro_vec_within(HEADER_SIZE, state, 0, INFINITY) &&
           ro_vec_within(size - at.moments, state + at.moments, 0, INFINITY);
}

/* Into the spare memory, and the origin last, so that a refusal changes nothing. */
static ro_status load(ro_stepper *s, const double *state)
{
    const ro_manifold *m = s->problem.manifold;
    const ro_rule *rule = s->walker.rule;
    const layout at = layout_of(s);
    const size_t point_size = ro_point_size(m), tangent_size = ro_tangent_size(m);
    ro_memory *memory = &s->walker.next;
    RO_ARENA_FRAME(&s->w->arena);
    ro_point origin;
    if (state[DISTANCE] > 0)
        RO_TRY(ro_point_wrap(&origin, m, state + at.origin, s->w));
    /* A step on some factors leaves no point, and zeros stand for it. */
    const bool has_point =
        state[STEPS] > 0 && (state[VERSION] == 1 || rule->points > 1 ||
                             !ro_vec_within(point_size, state + at.points, 0, 0));
    for (size_t i = 0; has_point && i < rule->points; i++)
        RO_TRY(ro_point_set(memory->points[i], state + at.points + i * point_size, s->w));
    for (size_t i = 0; i < rule->vectors; i++)
        ro_vec_copy(tangent_size, state + at.vectors + i * tangent_size, memory->vectors[i]);
    memory->steps = state[STEPS];
    memory->largest_norm = state[LARGEST_NORM];
    if (at.end > at.moments && state[VERSION] > 1)
        memcpy(memory->moments, state + at.moments, (at.end - at.moments) * sizeof *state);
    else if (rule->moments)
        divide_moment(s, state, memory);

    if (state[DISTANCE] > 0)
        ro_point_copy(&origin, s->origin);
    s->travel = (ro_travel){state[DISTANCE], state[GRADIENTS]};
    s->has_point = has_point;
    RO_SWAP(ro_memory, s->walker.now, s->walker.next);
    return RO_OK;
}

ro_status ro_stepper_load(ro_stepper *s, size_t size, const double *state)
{
    RO_NEED(s);
    RO_NEED(state);
    if (size > 0 && state[VERSION] > CURRENT_VERSION)
        return ro_fail(RO_BAD_ARGUMENT, "the state has version %g, and this library reads up to %d",
                       state[VERSION], CURRENT_VERSION);
    if (!fits(s, size, state))
        return ro_fail(RO_BAD_ARGUMENT, "the state is not one that this %s stepper saves",
                       s->method->name);
    RO_TRY(ro_blame("the state", ro_check_finite(size, state)));
    return ro_blame("the state", load(s, state));
}
