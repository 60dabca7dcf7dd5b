/* The laws that tie the operations to the metric, by central differences. */
#include "check/conformance.h"

#include "linalg/vector.h"

#include <math.h>

/* The step of a difference. Second differences then keep about six digits. */
static double small(const ro_trial *t)
{
    return 1e-3 * t->step;
}

/* In the chart s -> step(x, s), the derivative along d at s = b, as an array. */
static double *velocity(ro_trial *t, ro_step_fn *step, const double *b, const double *d)
{
    const double h = small(t);
    const ro_point ahead = ro_trial_move(t, step, &t->x, 1, ro_trial_mix(t, 1, b, h, d));
    const ro_point behind = ro_trial_move(t, step, &t->x, 1, ro_trial_mix(t, 1, b, -h, d));
    return ro_trial_mix(t, 0.5 / h, ahead.values, -0.5 / h, behind.values);
}

static double starts_along(ro_trial *t, ro_step_fn *step)
{
    const double *start = velocity(t, step, ro_trial_zeros(t), t->u);
    return ro_trial_gap(t, &t->x, 1, ro_trial_project(t, &t->x, start), t->u);
}

static double retraction_starts_along(ro_trial *t)
{
    return starts_along(t, ro_point_retract);
}

static double difference_is_first_order(ro_trial *t)
{
    const double h = small(t);
    const ro_point ahead = ro_trial_move(t, ro_point_retract, &t->x, h, t->u);
    const ro_point behind = ro_trial_move(t, ro_point_retract, &t->x, -h, t->u);
    const double *chord = ro_trial_mix(t, 1, ro_trial_aim(t, ro_point_difference, &t->x, &ahead),
                                       -1, ro_trial_aim(t, ro_point_difference, &t->x, &behind));
    return ro_trial_gap(t, &t->x, 0.5 / h, chord, t->u);
}

static double transport_is_continuous(ro_trial *t)
{
    const ro_point y = ro_trial_move(t, ro_point_retract, &t->x, 1e-4 * small(t), t->u);
    const double *there = ro_trial_carry(t, ro_point_transport, &t->x, &y, t->v);
    return ro_trial_gap(t, &t->x, 1, ro_trial_carry(t, ro_point_transport, &y, &t->x, there), t->v);
}

/* In that chart, the derivative along d of the metric's entry for a and b. */
static double metric_slope(ro_trial *t, ro_step_fn *step, const double *d, const double *a,
                           const double *b)
{
    double slope = 0;
    for (int side = -1; side <= 1; side += 2) {
        RO_ARENA_FRAME(&t->store->arena);
        const double h = side * small(t), *at = ro_trial_mix(t, h, d, 0, d);
        const ro_point y = ro_trial_move(t, step, &t->x, 1, at);
        const double *first = ro_trial_project(t, &y, velocity(t, step, at, a));
        const double *second = ro_trial_project(t, &y, velocity(t, step, at, b));
        slope += ro_point_inner(&y, first, second, t->w) / (2 * h);
    }
    return slope;
}

/* <c'', d> for the curve c(s) = step(x, s u), by Koszul's formula: from the metric alone. */
static double acceleration(ro_trial *t, ro_step_fn *step, const double *d)
{
    return metric_slope(t, step, t->u, t->u, d) - metric_slope(t, step, d, t->u, t->u) / 2;
}

static double exp_is_geodesic(ro_trial *t)
{
    return ro_worse(starts_along(t, ro_point_exp),
                    fabs(acceleration(t, ro_point_exp, t->v)) * t->step);
}

/* The pole ladder: reflecting in the middle of a short geodesic is minus parallel transport. */
static double parallel_transport_is_parallel(ro_trial *t)
{
    enum { RUNGS = 2 };
    const double h = 1e-2 * small(t), rung = t->step / RUNGS;
    const double *v = t->v;
    ro_point foot = t->x;
    for (int i = 0; i < RUNGS; i++) {
        const ro_point middle = ro_trial_move(t, ro_point_exp, &t->x, (i + 0.5) * rung, t->u);
        const ro_point tip = ro_trial_move(t, ro_point_exp, &foot, h, v);
        const ro_point mirrored = ro_trial_move(t, ro_point_exp, &middle, -1,
                                                ro_trial_aim(t, ro_point_log, &middle, &tip));
        foot = ro_trial_move(t, ro_point_exp, &t->x, (i + 1) * rung, t->u);
        v = ro_trial_mix(t, -1 / h, ro_trial_aim(t, ro_point_log, &foot, &mirrored), 0, v);
    }
    return ro_trial_gap(t, &foot, 1, v,
                        ro_trial_carry(t, ro_point_parallel_transport, &t->x, &foot, t->v));
}

/* The cost g.(y - x) + (a.(y - x))^2 / 2, each of whose terms has a second derivative of about 1.
 */
typedef struct {
    const double *g, *a;
} quadratic;

static quadratic random_quadratic(ro_trial *t)
{
    const size_t n = t->m->sizes.point_size;
    const double length = t->m->sizes.dimension ? ro_vec_norm(n, t->u) : 1;
    const double *g = ro_trial_noise(t), *a = ro_trial_noise(t);
    return (quadratic){ro_trial_mix(t, t->scale / length, g, 0, g),
                       ro_trial_mix(t, 1 / length, a, 0, a)};
}

static double *hessian(ro_trial *t, quadratic f, const double *u)
{
    const double *ehess = ro_trial_mix(t, ro_vec_dot(t->m->sizes.point_size, f.a, u), f.a, 0, f.a);
    double *hess = ro_trial_noise(t);
    ro_trial_note(t, ro_point_convert_hessian(&t->x, f.g, ehess, u, hess, t->w));
    return hess;
}

static double hessian_is_symmetric(ro_trial *t)
{
    const quadratic f = random_quadratic(t);
    const double *hu = hessian(t, f, t->u), *hv = hessian(t, f, t->v);
    const double gap =
        ro_point_inner(&t->x, hu, t->v, t->w) - ro_point_inner(&t->x, t->u, hv, t->w);
    return ro_worse(fabs(gap) / (1 + ro_point_norm(&t->x, hu, t->w)),
                    ro_trial_normal_part(t, &t->x, hu));
}

/* (f o c)'' = <Hess u, u> + <grad, c''>, where a geodesic has c'' = 0. */
static double hessian_is_second_derivative(ro_trial *t)
{
    ro_step_fn *step = t->m->ops.exp ? ro_point_exp : ro_point_retract;
    const size_t n = t->m->sizes.point_size;
    const quadratic f = random_quadratic(t);
    const double h = 3 * small(t);
    double second = 0;
    for (int side = -1; side <= 1; side += 2) {
        const ro_point y = ro_trial_move(t, step, &t->x, side * h, t->u);
        const double *d = ro_trial_mix(t, 1, y.values, -1, t->x.values);
        second += (ro_vec_dot(n, f.g, d) + pow(ro_vec_dot(n, f.a, d), 2) / 2) / (h * h);
    }
    const double *grad = ro_trial_gradient(t, f.g), length = ro_point_norm(&t->x, grad, t->w);
    if (!t->m->ops.exp && t->m->sizes.dimension)
        second -= length * acceleration(t, step, ro_trial_mix(t, 1 / length, grad, 0, grad));
    const double claimed = ro_point_inner(&t->x, hessian(t, f, t->u), t->u, t->w);
    return fabs(second - claimed) / (1 + fabs(second));
}

#define CLOSE 1e-4

const ro_law_rule ro_differential_laws[] = {
    {"retract", "starts with the velocity u", retraction_starts_along, CLOSE, RO_SAME_SIZES},
    {"difference", "undoes `retract` to first order", difference_is_first_order, CLOSE, 0},
    {"transport", "tends to the identity as y nears x", transport_is_continuous, CLOSE, 0},
    {"exp", "starts with the velocity u and does not accelerate", exp_is_geodesic, CLOSE,
     RO_HAS_EXP | RO_SAME_SIZES},
    {"parallel_transport", "agrees with a ladder of geodesics", parallel_transport_is_parallel,
     CLOSE, RO_HAS_PARALLEL_TRANSPORT | RO_HAS_EXP | RO_HAS_LOG},
    {"convert_hessian", "is symmetric and tangent", hessian_is_symmetric, 1e-9,
     RO_HAS_HESSIAN | RO_SAME_SIZES},
    {"convert_hessian", "gives the second derivative along a geodesic",
     hessian_is_second_derivative, CLOSE, RO_HAS_HESSIAN | RO_SAME_SIZES},
    {0}};
