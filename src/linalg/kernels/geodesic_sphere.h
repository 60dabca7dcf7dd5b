/* Short unit vectors. In projective space y stands for the nearer of y and -y. */
#ifndef RO_KERNELS_GEODESIC_SPHERE_H
#define RO_KERNELS_GEODESIC_SPHERE_H

#include "linalg/kernels/geodesic_math.h"

static bool sphere_contains(const ro_space *s, const ro_lane_operands *o)
{
    return all(lane_abs(dot(s->n, o->x, o->x) - 1) <= s->slack);
}

/* u = t (z - (x.z) x) */
INLINE bool tangent_part(size_t n, const lane *x, lane t, const lane *z, lane *u)
{
    combine(n, t, z, -t * dot(n, x, z), x, u);
    return true;
}

static bool sphere_project(const ro_space *s, const ro_lane_operands *o)
{
    return tangent_part(s->n, o->x, splat(1), o->in[0], o->out);
}

/* P(ehess - (x.egrad) u) */
static bool sphere_hessian(const ro_space *s, const ro_lane_operands *o)
{
    combine(s->n, splat(1), o->in[1], -dot(s->n, o->x, o->in[0]), o->in[2], o->out);
    return tangent_part(s->n, o->x, splat(1), o->out, o->out);
}

/* y = a x + b u, scaled to length 1. */
INLINE bool unit_sum(size_t n, lane a, lane b, const ro_lane_operands *o)
{
    lane *y = o->out;
    combine(n, a, o->x, b, o->in[0], y);
    const lane square = dot(n, y, y);
    scale(n, inverse_root(square), y, y);
    return all((square > TINY_SQUARE) & (square <= DBL_MAX));
}

INLINE bool sphere_retract_of(size_t n, const ro_lane_operands *o)
{
    return unit_sum(n, splat(1), splat(1), o);
}

/* cos |u| x + sinc |u| u */
INLINE bool sphere_exp_of(size_t n, const ro_lane_operands *o)
{
    const lane square = dot(n, o->in[0], o->in[0]);
    const half_angle h = half_angle_of(square);
    return unit_sum(n, 1 - 0.5 * square * h.sinc * h.sinc, h.sinc * h.cos, o);
}

static bool sphere_retract(const ro_space *s, const ro_lane_operands *o)
{
    return s->n == 3 ? sphere_retract_of(3, o) : sphere_retract_of(s->n, o);
}

static bool sphere_exp(const ro_space *s, const ro_lane_operands *o)
{
    return s->n == 3 ? sphere_exp_of(3, o) : sphere_exp_of(s->n, o);
}

/* -1 where -y is to stand for y, and else 1. */
INLINE lane side_of(const ro_space *s, lane cosine)
{
    return s->geometry == RO_PROJECTIVE ? with_sign(splat(1), cosine) : splat(1);
}

/* normal = the part of y that is normal to x. It comes from the shorter of y - x and y + x, which
 * keeps all its digits. Returns the cosine. */
INLINE lane normal_part(const ro_space *s, const ro_lane_operands *o, lane *normal)
{
    const lane cosine = dot(s->n, o->x, o->y), side = side_of(s, cosine);
    combine(s->n, splat(1), o->y, with_sign(splat(-1), cosine), o->x, normal);
    tangent_part(s->n, o->x, side, normal, normal);
    return side * cosine;
}

static bool sphere_log(const ro_space *s, const ro_lane_operands *o)
{
    lane *u = o->out;
    const lane cosine = normal_part(s, o, u), square = dot(s->n, u, u), sine = lane_sqrt(square);
    const lane angle = angle_of(sine, cosine);
    scale(s->n, choose(square > TINY_SQUARE, angle / sine, splat(1)), u, u);
    *(lane *)o->work = angle;
    if (s->geometry == RO_PROJECTIVE)
        return all(cosine > 4 * DBL_EPSILON);
    return all((cosine > 0) | (square > DBL_EPSILON));
}

static bool sphere_dist(const ro_space *s, const ro_lane_operands *o)
{
    const lane cosine = normal_part(s, o, o->work);
    *(lane *)o->out = angle_of(length_of(s->n, o->work), cosine);
    return true;
}

static bool sphere_difference(const ro_space *s, const ro_lane_operands *o)
{
    normal_part(s, o, o->out);
    return true;
}

static bool sphere_transport(const ro_space *s, const ro_lane_operands *o)
{
    const lane side = s->geometry == RO_PROJECTIVE ? side_of(s, dot(s->n, o->x, o->y)) : splat(1);
    return tangent_part(s->n, o->y, side, o->in[0], o->out);
}

#define SPHERE_FORMS                                                                               \
    {                                                                                              \
        [RO_OP_CONTAINS] = sphere_contains, [RO_OP_PROBE] = sphere_contains,                       \
        [RO_OP_PROJECT] = sphere_project, [RO_OP_CONVERT_GRADIENT] = sphere_project,               \
        [RO_OP_CONVERT_HESSIAN] = sphere_hessian, [RO_OP_RETRACT] = sphere_retract,                \
        [RO_OP_EXP] = sphere_exp, [RO_OP_LOG] = sphere_log, [RO_OP_DIST] = sphere_dist,            \
        [RO_OP_DIFFERENCE] = sphere_difference, [RO_OP_TRANSPORT] = sphere_transport               \
    }

#endif
