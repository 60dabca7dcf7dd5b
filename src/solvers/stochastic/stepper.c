/* An update rule, fed by the caller.
 *
 * With no step given there is no cost to probe, so the rate is distance over gradients (Ivgi,
 * Hinder and Carmon, 2023): the furthest that x has been from its start, over the root of the
 * summed squares of the gradient norms. */
#include "base/options.h"
#include "solvers/stochastic/rule.h"

#include <riemopt/stepper.h>
#include <stdlib.h>

typedef struct {
    double distance, gradients;
} travel;

struct ro_stepper {
    const ro_method *method;
    ro_problem problem; /* with no cost: only the manifold and the flags */
    void *options;
    ro_workspace *w;
    ro_store store;
    ro_walker walker;
    ro_point *origin;
    travel travel;
    double *grad, *chord;
};

static ro_status configure(ro_stepper *s, const char *name, const char *options)
{
    RO_TRY(ro_method_find(name, &s->method));
    if (!s->method->rule)
        return ro_fail(RO_UNSUPPORTED, "%s evaluates the cost itself, so it has no stepper", name);
    s->options = calloc(1, s->method->state_size);
    if (!s->options)
        return ro_no_memory();
    RO_TRY(ro_options_parse(s->method->options, options, s->options));
    if (s->method->check)
        RO_TRY(ro_blame(name, s->method->check(&s->problem, s->options)));
    s->walker = ro_walker_allocate(&s->store, s->method->rule, s->options);
    s->origin = ro_store_point(&s->store);
    s->grad = ro_store_vector(&s->store);
    s->chord = ro_store_vector(&s->store);
    return s->store.failed ? ro_no_memory() : ro_workspace_create(&s->w, s->problem.manifold, 0);
}

ro_status ro_stepper_create(ro_stepper **s, const ro_manifold *m, const char *name,
                            const char *options, unsigned flags)
{
    RO_NEED(s);
    *s = NULL;
    RO_NEED(m);
    RO_NEED(name);
    if (flags & ~(unsigned)RO_RIEMANNIAN)
        return ro_fail(RO_BAD_ARGUMENT, "flags has unknown bits: %#x", flags);
    ro_stepper *created = calloc(1, sizeof *created);
    if (!created)
        return ro_no_memory();
    created->problem = (ro_problem){.manifold = m, .terms = 1, .flags = flags};
    created->store.manifold = m;
    const ro_status status = configure(created, name, options);
    if (status == RO_OK)
        *s = created;
    else
        ro_stepper_destroy(created);
    return status;
}

void ro_stepper_destroy(ro_stepper *s)
{
    if (!s)
        return;
    ro_store_empty(&s->store);
    ro_workspace_destroy(s->w);
    free(s->options);
    free(s);
}

ro_status ro_stepper_set_real(ro_stepper *s, const char *name, double value)
{
    RO_NEED(s);
    const ro_option_set set = {s->method->options, s->options};
    RO_TRY(ro_options_set_real(&set, 1, name, value));
    const ro_rule *rule = s->walker.rule;
    if (!rule->variant || rule->variant(s->options) == rule)
        return RO_OK;
    ro_options_set_real(&set, 1, name, 0);
    return ro_fail(RO_BAD_OPTION,
                   "option %s: a stepper that is made without it has no memory for it", name);
}

/* The caller may have moved x, or rounded it to float32, since the last step. */
static ro_status take_point(ro_stepper *s, const double *x)
{
    ro_point *own = s->walker.now.points[0], given;
    const bool first = s->walker.now.steps == 0;
    if (!first && ro_vec_equal(ro_point_size(own->manifold), x, own->values))
        return RO_OK;
    RO_ARENA_FRAME(&s->w->arena);
    RO_TRY(ro_blame("x", ro_point_wrap(&given, own->manifold, x, s->w)));
    ro_point_copy(&given, own);
    if (first) {
        ro_walker_reset(&s->walker, &given);
        ro_point_copy(&given, s->origin);
    }
    return RO_OK;
}

static ro_status distance_over_gradients(ro_stepper *s, const double *grad, travel *t, double *rate)
{
    const ro_point *x = s->walker.now.points[0];
    RO_TRY(ro_point_difference(s->origin, x, s->chord, s->w));
    const double scale = ro_point_scale(s->origin, s->w), first = 1e-3 * (scale > 0 ? scale : 1e-3);
    t->distance = fmax(fmax(t->distance, first), ro_point_norm(s->origin, s->chord, s->w));
    t->gradients = hypot(t->gradients, ro_point_norm(x, grad, s->w));
    *rate = t->gradients > 0 ? t->distance / t->gradients / s->walker.rule->gain(s->options) : 0;
    return RO_OK;
}

ro_status ro_stepper_step(ro_stepper *s, double *x, const double *gradient)
{
    RO_NEED(s);
    RO_NEED(x);
    RO_NEED(gradient);
    const ro_manifold *m = s->problem.manifold;
    const bool riemannian = s->problem.flags & RO_RIEMANNIAN;
    RO_TRY(ro_blame("gradient", ro_check_finite((riemannian ? ro_tangent_size : ro_ambient_size)(m),
                                                gradient)));
    RO_TRY(take_point(s, x));
    if (!riemannian)
        ro_point_convert_gradient(s->walker.now.points[0], gradient, s->grad, s->w);
    const double *grad = riemannian ? gradient : s->grad;

    const ro_schedule_options *schedule = s->options;
    travel travelled = s->travel;
    double rate = schedule->step;
    if (isnan(rate))
        RO_TRY(distance_over_gradients(s, grad, &travelled, &rate));
    rate *= ro_schedule_share(schedule, s->walker.now.steps);
    RO_TRY(ro_walker_step(&s->walker, grad, rate, s->w));
    s->travel = travelled;
    ro_vec_copy(ro_point_size(m), s->walker.now.points[0]->values, x);
    return RO_OK;
}

/* The state, which users store and so must keep its meaning: the version, the steps taken, the
 * distance and the gradients so far, three numbers of the rule's, the start, the rule's points,
 * and the rule's vectors. */
enum { STATE_VERSION = 1, HEADER_SIZE = 4 + RO_RULE_NUMBERS };

size_t ro_stepper_state_size(const ro_stepper *s)
{
    const ro_manifold *m = s->problem.manifold;
    const ro_rule *rule = s->walker.rule;
    return HEADER_SIZE + (1 + rule->points) * ro_point_size(m) + rule->vectors * ro_tangent_size(m);
}

void ro_stepper_save(const ro_stepper *s, double *state)
{
    const ro_manifold_sizes *sizes = &s->problem.manifold->sizes;
    const ro_memory *memory = &s->walker.now;
    ro_vec_zero(ro_stepper_state_size(s), state);
    state[0] = STATE_VERSION;
    if (memory->steps == 0)
        return;
    ro_vec_copy(3, (double[]){memory->steps, s->travel.distance, s->travel.gradients}, state + 1);
    ro_vec_copy(RO_RULE_NUMBERS, memory->numbers, state + 4);
    state += HEADER_SIZE;
    for (size_t i = 0; i <= s->walker.rule->points; i++, state += sizes->point_size)
        ro_vec_copy(sizes->point_size, (i ? memory->points[i - 1] : s->origin)->values, state);
    for (size_t i = 0; i < s->walker.rule->vectors; i++, state += sizes->tangent_size)
        ro_vec_copy(sizes->tangent_size, memory->vectors[i], state);
}

/* Into the spare memory, and the start last, so that a refusal changes nothing. */
static ro_status load_arrays(ro_stepper *s, const double *arrays, ro_memory *memory)
{
    const ro_manifold *m = s->problem.manifold;
    RO_ARENA_FRAME(&s->w->arena);
    ro_point origin;
    RO_TRY(ro_point_wrap(&origin, m, arrays, s->w));
    arrays += ro_point_size(m);
    for (size_t i = 0; i < s->walker.rule->points; i++, arrays += ro_point_size(m))
        RO_TRY(ro_point_set(memory->points[i], arrays, s->w));
    for (size_t i = 0; i < s->walker.rule->vectors; i++, arrays += ro_tangent_size(m))
        ro_vec_copy(ro_tangent_size(m), arrays, memory->vectors[i]);
    ro_point_copy(&origin, s->origin);
    return RO_OK;
}

ro_status ro_stepper_load(ro_stepper *s, size_t size, const double *state)
{
    RO_NEED(s);
    RO_NEED(state);
    if (size != ro_stepper_state_size(s) || state[0] != STATE_VERSION || !(state[1] >= 0))
        return ro_fail(RO_BAD_ARGUMENT, "the state is not one that this %s stepper saves",
                       s->method->name);
    RO_TRY(ro_blame("the state", ro_check_finite(size, state)));
    ro_memory *memory = &s->walker.next;
    if (state[1] > 0)
        RO_TRY(ro_blame("the state", load_arrays(s, state + HEADER_SIZE, memory)));
    memory->steps = state[1];
    s->travel = (travel){state[2], state[3]};
    ro_vec_copy(RO_RULE_NUMBERS, state + 4, memory->numbers);
    RO_SWAP(ro_memory, s->walker.now, s->walker.next);
    return RO_OK;
}
