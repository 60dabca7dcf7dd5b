/* An update rule, fed by the caller.
 *
 * With no step given there is no cost to probe, so the rate is distance over gradients (Ivgi,
 * Hinder and Carmon, 2023): the furthest that x has been from its start, over the root of the
 * summed squares of the gradient norms. */
#include "solvers/stochastic/stepper.h"

#include "base/options.h"

#include <stdlib.h>

/* The distance before any step, over the size of the start; at the origin, its square. The paper's
 * 1e-4 would spend more steps growing, and the rate depends little on it. */
static const double first_distance = 1e-3;

static ro_status check_options(const ro_stepper *s, const void *options)
{
    const ro_schedule_options *o = options;
    if (o->batch)
        return ro_fail(RO_BAD_OPTION, "option batch: a stepper's caller chooses the batches");
    if (o->schedule == RO_ADAPTIVE && !isnan(o->step))
        return ro_fail(RO_BAD_OPTION, "option schedule: a stepper sees no cost, so it cannot adapt "
                                      "a given step");
    return ro_blame(s->method->name, s->method->check(&s->problem, options));
}

static ro_status configure(ro_stepper *s, const char *name, const char *options)
{
    RO_TRY(ro_method_find(name, &s->method));
    if (!s->method->rule)
        return ro_fail(RO_UNSUPPORTED, "%s evaluates the cost itself, so it has no stepper", name);
    s->options = calloc(1, s->method->state_size);
    s->proposed = calloc(1, s->method->state_size);
    if (!s->options || !s->proposed)
        return ro_no_memory();
    RO_TRY(ro_options_parse(s->method->options, options, s->options));
    RO_TRY(check_options(s, s->options));
    s->walker = ro_walker_allocate(&s->store, s->method->rule, s->options);
    s->origin = ro_store_point(&s->store);
    s->grad = ro_store_vector(&s->store);
    s->chord = ro_store_vector(&s->store);
    ro_selection_allocate(s);
    if (s->store.failed)
        return ro_no_memory();
    ro_walker_clear(&s->walker);
    return ro_workspace_create(&s->w, s->problem.manifold, 0);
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
    free(s->proposed);
    free(s);
}

ro_status ro_stepper_set_real(ro_stepper *s, const char *name, double value)
{
    RO_NEED(s);
    memcpy(s->proposed, s->options, s->method->state_size);
    RO_TRY(ro_options_set_real(&(ro_option_set){s->method->options, s->proposed}, 1, name, value));
    RO_TRY(check_options(s, s->proposed));
    const ro_rule *rule = s->walker.rule;
    if (rule->variant && rule->variant(s->proposed)->vectors > rule->vectors)
        return ro_fail(RO_BAD_OPTION,
                       "option %s: a stepper that is made without it has no memory for it", name);
    memcpy(s->options, s->proposed, s->method->state_size);
    return RO_OK;
}

/* The caller may have moved x, or rounded it to float32, since the last step. */
static ro_status take_point(ro_stepper *s, const double *x)
{
    ro_memory *memory = &s->walker.now;
    const ro_manifold *m = s->problem.manifold;
    if (s->has_point && ro_vec_equal(ro_point_size(m), x, memory->points[0]->values))
        return RO_OK;
    RO_ARENA_FRAME(&s->w->arena);
    ro_point given;
    RO_TRY(ro_blame("x", ro_point_wrap(&given, m, x, s->w)));
    for (size_t i = 0; i < (memory->steps == 0 ? s->walker.rule->points : 1); i++)
        ro_point_copy(&given, memory->points[i]);
    return RO_OK;
}

static ro_status distance_over_gradients(ro_stepper *s, const double *grad, ro_travel *t,
                                         double *rate)
{
    const ro_point *x = s->walker.now.points[0];
    if (t->distance == 0) {
        ro_point_copy(x, s->origin);
        const double scale = ro_point_scale(x, s->w);
        t->distance = first_distance * (scale > 0 ? scale : first_distance);
    }
    RO_TRY(ro_point_difference(s->origin, x, s->chord, s->w));
    t->distance = fmax(t->distance, ro_point_norm(s->origin, s->chord, s->w));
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
    ro_travel travelled = s->travel;
    double rate = schedule->step;
    if (isnan(rate))
        RO_TRY(distance_over_gradients(s, grad, &travelled, &rate));
    rate *= ro_schedule_share(schedule, s->walker.now.steps);
    RO_TRY(ro_walker_step(&s->walker, grad, rate, s->w));
    s->travel = travelled;
    s->has_point = true;
    ro_vec_copy(ro_point_size(m), s->walker.now.points[0]->values, x);
    return RO_OK;
}
