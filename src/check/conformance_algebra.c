/* The laws that hold up to rounding. Each returns its relative error. */
#include "check/conformance.h"

#include "linalg/vector.h"

#include <math.h>

static double inner(ro_trial *t, const double *u, const double *v)
{
    return ro_point_inner(&t->x, u, v, t->w);
}

/* The length of the trial's tangent vectors. */
static double unit(const ro_trial *t)
{
    return t->m->sizes.dimension ? 1 : 0;
}

static double is_member(ro_trial *t, const ro_point *x)
{
    ro_point copy = ro_point_scratch(t->m, t->store);
    if (ro_trial_note(t, ro_point_set(&copy, x->values, t->w))) {
        RO_ARENA_FRAME(&t->w->arena);
        ro_trial_note(t, t->m->ops.probe(&copy, t->w));
    }
    return 0;
}

static double random_point_is_member(ro_trial *t)
{
    return is_member(t, &t->x);
}

static double inner_is_a_metric(ro_trial *t)
{
    const double uv = inner(t, t->u, t->v), *mix = ro_trial_mix(t, 2, t->u, 3, t->v);
    const double linear = fabs(inner(t, mix, t->v) - 2 * uv - 3 * unit(t));
    return ro_worse(ro_worse(linear, fabs(uv - inner(t, t->v, t->u))),
                    fabs(inner(t, t->u, t->u) - unit(t)));
}

static double projection_is_idempotent(ro_trial *t)
{
    return ro_worse(ro_trial_normal_part(t, &t->x, ro_trial_project(t, &t->x, ro_trial_noise(t))),
                    ro_trial_normal_part(t, &t->x, t->u));
}

/* The rank of a projection is its trace, which costs a projection for each entry. */
static double dimension_is_the_rank(ro_trial *t)
{
    enum { MOST_ENTRIES = 1000 };
    const size_t size = t->m->sizes.tangent_size;
    if (size > MOST_ENTRIES)
        return 0;
    double *axis = ro_trial_zeros(t), trace = 0;
    for (size_t i = 0; i < size; i++) {
        RO_ARENA_FRAME(&t->store->arena);
        axis[i] = 1;
        trace += ro_trial_project(t, &t->x, axis)[i];
        axis[i] = 0;
    }
    return fabs(trace - (double)t->m->sizes.dimension);
}

static double gradient_represents(ro_trial *t)
{
    const size_t size = t->m->sizes.tangent_size;
    const double *egrad = ro_trial_noise(t), *grad = ro_trial_gradient(t, egrad);
    const double slope = ro_vec_dot(size, egrad, t->u), got = inner(t, grad, t->u);
    return ro_worse(ro_trial_mismatch(t, 1, &got, &slope, ro_vec_norm(size, t->u)),
                    ro_trial_normal_part(t, &t->x, grad));
}

/* A walk back and forth, along which errors in the constraints would grow. */
static double stays_inside(ro_trial *t, ro_step_fn *step)
{
    enum { STEPS = 6 };
    const size_t size = t->m->sizes.point_size;
    ro_point y = ro_trial_move(t, step, &t->x, 0, t->u);
    const double rest =
        ro_trial_mismatch(t, size, y.values, t->x.values, ro_vec_norm(size, t->x.values));
    y = ro_trial_move(t, step, &t->x, t->step, t->u);
    for (int i = 0; i < STEPS; i++) {
        is_member(t, &y);
        y = ro_trial_move(t, step, &y, 0.5, ro_trial_aim(t, ro_point_difference, &y, &t->x));
    }
    return rest;
}

static double retraction_stays_inside(ro_trial *t)
{
    return stays_inside(t, ro_point_retract);
}

static double exp_stays_inside(ro_trial *t)
{
    return stays_inside(t, ro_point_exp);
}

/* Zero from x to itself, and tangent. */
static double aims(ro_trial *t, ro_aim_fn *aim, const ro_point *y)
{
    return ro_worse(ro_point_norm(&t->x, ro_trial_aim(t, aim, &t->x, &t->x), t->w) / t->scale,
                    ro_trial_normal_part(t, &t->x, ro_trial_aim(t, aim, &t->x, y)));
}

static double difference_aims(ro_trial *t)
{
    const ro_point y = ro_trial_move(t, ro_point_retract, &t->x, t->step, t->u);
    return aims(t, ro_point_difference, &y);
}

static double inverts(ro_trial *t, ro_aim_fn *aim, ro_step_fn *step)
{
    const ro_point y = ro_trial_move(t, step, &t->x, t->step, t->u);
    return ro_worse(ro_trial_gap(t, &t->x, 1 / t->step, ro_trial_aim(t, aim, &t->x, &y), t->u),
                    aims(t, aim, &y));
}

static double inverse_retraction_inverts(ro_trial *t)
{
    return inverts(t, ro_point_inverse_retract, ro_point_retract);
}

static double log_inverts(ro_trial *t)
{
    return inverts(t, ro_point_log, ro_point_exp);
}

/* Linear, tangent at y, and the identity from x to x. */
static double carries(ro_trial *t, ro_carry_fn *carry, const ro_point *y)
{
    const double *u = ro_trial_carry(t, carry, &t->x, y, t->u);
    const double *v = ro_trial_carry(t, carry, &t->x, y, t->v);
    const double *mix = ro_trial_carry(t, carry, &t->x, y, ro_trial_mix(t, 2, t->u, 3, t->v));
    const double *still = ro_trial_carry(t, carry, &t->x, &t->x, t->v);
    return ro_worse(ro_worse(ro_trial_gap(t, y, 1, mix, ro_trial_mix(t, 2, u, 3, v)),
                             ro_trial_gap(t, &t->x, 1, still, t->v)),
                    ro_trial_normal_part(t, y, v));
}

static double transport_carries(ro_trial *t)
{
    const ro_point y = ro_trial_move(t, ro_point_retract, &t->x, t->step, t->u);
    return carries(t, ro_point_transport, &y);
}

static double parallel_transport_is_isometric(ro_trial *t)
{
    const ro_point y = ro_trial_move(t, ro_point_retract, &t->x, t->step, t->u);
    const double *v = ro_trial_carry(t, ro_point_parallel_transport, &t->x, &y, t->v);
    const double *back = ro_trial_carry(t, ro_point_parallel_transport, &y, &t->x, v);
    return ro_worse(
        ro_worse(fabs(ro_point_norm(&y, v, t->w) - unit(t)), ro_trial_gap(t, &t->x, 1, back, t->v)),
        carries(t, ro_point_parallel_transport, &y));
}

static double parallel_transport_keeps_velocity(ro_trial *t)
{
    const ro_point y = ro_trial_move(t, ro_point_retract, &t->x, t->step, t->u);
    const double *out = ro_trial_aim(t, ro_point_log, &t->x, &y);
    const double *arrived = ro_trial_carry(t, ro_point_parallel_transport, &t->x, &y, out);
    return ro_trial_gap(t, &y, -1, arrived, ro_trial_aim(t, ro_point_log, &y, &t->x)) / t->step;
}

static double distance(ro_trial *t, const ro_point *x, const ro_point *y)
{
    double d = 0;
    ro_trial_note(t, ro_point_dist(x, y, &d, t->w));
    return d / t->step;
}

static double distance_is_length(ro_trial *t)
{
    const ro_point y = ro_trial_move(t, ro_point_exp, &t->x, t->step, t->u);
    return ro_worse(
        ro_worse(fabs(distance(t, &t->x, &y) - unit(t)), fabs(distance(t, &y, &t->x) - unit(t))),
        distance(t, &t->x, &t->x));
}

static double pairwise_agrees(ro_trial *t)
{
    const size_t size = t->m->sizes.point_size;
    const ro_point y = ro_trial_move(t, ro_point_retract, &t->x, t->step, t->u);
    double *both = ro_scratch(t->store, 2 * size), d[4] = {0};
    ro_vec_copy(size, t->x.values, both);
    ro_vec_copy(size, y.values, both + size);
    ro_trial_note(t, ro_pairwise_dist(t->m, 2, both, 0, NULL, d));
    return fabs(d[1] / t->step - distance(t, &t->x, &y));
}

#define EXACT 1e-9

const ro_law_rule ro_algebraic_laws[] = {
    {"random_point", "passes `contains` and `probe`", random_point_is_member, EXACT, 0},
    {"inner", "is symmetric and bilinear, and agrees with `norm`", inner_is_a_metric, EXACT, 0},
    {"project", "keeps tangent vectors", projection_is_idempotent, EXACT, 0},
    {"dimension", "is the rank of `project`", dimension_is_the_rank, 1e-6, RO_SAME_SIZES},
    {"convert_gradient", "gives the tangent vector with <grad, u> = egrad.u", gradient_represents,
     EXACT, RO_SAME_SIZES},
    {"retract", "stays on the manifold, and at x for u = 0", retraction_stays_inside, EXACT, 0},
    {"difference", "is tangent, and 0 for y = x", difference_aims, EXACT, 0},
    {"transport", "is linear, ends tangent, and is the identity for y = x", transport_carries,
     EXACT, 0},
    {"inverse_retract", "undoes `retract`", inverse_retraction_inverts, EXACT,
     RO_HAS_INVERSE_RETRACTION},
    {"exp", "stays on the manifold, and at x for u = 0", exp_stays_inside, EXACT, RO_HAS_EXP},
    {"log", "undoes `exp`", log_inverts, EXACT, RO_HAS_EXP | RO_HAS_LOG},
    {"dist", "is the length of the geodesic, both ways", distance_is_length, EXACT,
     RO_HAS_EXP | RO_HAS_DIST},
    {"pairwise_dist", "agrees with `dist`", pairwise_agrees, EXACT, RO_HAS_DIST},
    {"parallel_transport", "is an isometry, undone by the way back",
     parallel_transport_is_isometric, EXACT, RO_HAS_PARALLEL_TRANSPORT},
    {"parallel_transport", "takes log(x, y) to -log(y, x)", parallel_transport_keeps_velocity,
     EXACT, RO_HAS_PARALLEL_TRANSPORT | RO_HAS_LOG},
    {0}};
