/* Rotations of the plane and of space. A tangent vector is X A, and the skew A is held as its
 * angular velocity w, which has one entry or three: a row r of X goes to r A = r x w. */
#ifndef RO_KERNELS_GEODESIC_ROTATION_H
#define RO_KERNELS_GEODESIC_ROTATION_H

#include "linalg/kernels/geodesic_math.h"

typedef struct {
    lane v[3];
} triple;

INLINE size_t axes(size_t n)
{
    return n == 2 ? 1 : 3;
}

/* The n entries from x, `step` apart. */
INLINE triple triple_at(size_t n, const lane *x, size_t step)
{
    return (triple){{x[0], x[step], n == 2 ? splat(0) : x[2 * step]}};
}

INLINE void put(size_t n, triple t, lane *x, size_t step)
{
    EACH (i, n)
        x[i * step] = t.v[i];
}

INLINE triple mix(lane a, triple x, lane b, triple y)
{
    return (triple){{a * x.v[0] + b * y.v[0], a * x.v[1] + b * y.v[1], a * x.v[2] + b * y.v[2]}};
}

INLINE triple times(lane a, triple x)
{
    return (triple){{a * x.v[0], a * x.v[1], a * x.v[2]}};
}

INLINE lane inner(size_t n, triple a, triple b)
{
    lane sum = a.v[0] * b.v[0];
    EACH (i, n - 1)
        sum += a.v[i + 1] * b.v[i + 1];
    return sum;
}

INLINE triple cross(triple a, triple b)
{
    return (triple){{a.v[1] * b.v[2] - a.v[2] * b.v[1], a.v[2] * b.v[0] - a.v[0] * b.v[2],
                     a.v[0] * b.v[1] - a.v[1] * b.v[0]}};
}

/* r A */
INLINE triple turned(size_t n, triple r, triple w)
{
    return n == 2 ? (triple){{r.v[1] * w.v[0], -r.v[0] * w.v[0]}} : cross(r, w);
}

/* The velocity of skew(X^T Z). */
INLINE triple velocity(size_t n, const lane *x, const lane *z)
{
    triple w = {0};
    EACH (r, n) {
        const triple term = cross(triple_at(n, z + r * n, 1), triple_at(n, x + r * n, 1));
        EACH (i, 3)
            w.v[i] += term.v[i];
    }
    return times(splat(0.5), n == 2 ? (triple){{w.v[2]}} : w);
}

/* u = X A */
INLINE bool tangent(size_t n, const lane *x, triple w, lane *u)
{
    EACH (r, n)
        put(n, turned(n, triple_at(n, x + r * n, 1), w), u + r * n, 1);
    return true;
}

/* y = the rotation whose first rows, or columns, are those of Gram and Schmidt from a and b. */
INLINE void complete(size_t n, triple a, triple b, bool columns, lane *y)
{
    const size_t along = columns ? n : 1, across = columns ? 1 : n;
    const lane square = inner(n, a, a);
    b = mix(square, b, -inner(n, a, b), a);
    a = times(inverse_root(square), a);
    b = n == 2 ? (triple){{-a.v[1], a.v[0]}} : times(inverse_root(inner(n, b, b)), b);
    put(n, a, y, along);
    put(n, b, y + across, along);
    if (n == 3)
        put(n, cross(a, b), y + 2 * across, along);
}

INLINE bool rotation_contains(size_t n, const ro_space *s, const ro_lane_operands *o)
{
    const lane *x = o->x;
    const triple normal = cross(triple_at(n, x, n), triple_at(n, x + 1, n));
    mask valid = (n == 2 ? normal.v[2] : inner(n, normal, triple_at(n, x + 2, n))) > 0;
    EACH (i, n)
        EACH (j, i + 1)
            valid &= lane_abs(inner(n, triple_at(n, x + i, n), triple_at(n, x + j, n)) -
                              (i == j ? 1.0 : 0.0)) <= s->slack;
    return all(valid);
}

INLINE bool rotation_project(size_t n, const ro_lane_operands *o)
{
    return tangent(n, o->x, velocity(n, o->x, o->in[0]), o->out);
}

/* P(ehess - U sym(X^T egrad)) */
INLINE bool rotation_hessian(size_t n, const ro_lane_operands *o)
{
    const lane *x = o->x, *g = o->in[0], *h = o->in[1], *u = o->in[2];
    triple sym[3];
    lane z[9];
    EACH (i, n)
        EACH (j, i + 1)
            sym[i].v[j] = sym[j].v[i] =
                0.5 * (inner(n, triple_at(n, x + i, n), triple_at(n, g + j, n)) +
                       inner(n, triple_at(n, x + j, n), triple_at(n, g + i, n)));
    EACH (i, n)
        EACH (j, n)
            z[i * n + j] = h[i * n + j] - inner(n, triple_at(n, u + i * n, 1), sym[j]);
    return tangent(n, x, velocity(n, x, z), o->out);
}

/* qf(X + U). A long step leaves the columns nearly parallel. */
INLINE bool rotation_retract(size_t n, const ro_lane_operands *o)
{
    const lane *x = o->x, *u = o->in[0], one = splat(1);
    const triple a = mix(one, triple_at(n, x, n), one, triple_at(n, u, n));
    const triple b = mix(one, triple_at(n, x + 1, n), one, triple_at(n, u + 1, n));
    const lane squares = inner(n, a, a) * inner(n, b, b), product = inner(n, a, b);
    complete(n, a, b, true, o->out);
    return all((product * product < 0.99 * squares) & (squares < 1e100) & (squares > 1e-100));
}

/* Rodrigues' formula: X (I + sinc t A + (1 - cos t) / t^2 A^2), where t = |w|. */
INLINE bool rotation_exp(size_t n, const ro_lane_operands *o)
{
    const lane *x = o->x;
    const triple w = velocity(n, x, o->in[0]);
    const lane square = inner(axes(n), w, w);
    const half_angle h = half_angle_of(square);
    triple rows[2];
    EACH (r, 2) {
        const triple row = triple_at(n, x + r * n, 1), once = turned(n, row, w);
        rows[r] = mix(splat(1), row, h.sinc, mix(h.cos, once, 0.5 * h.sinc, turned(n, once, w)));
    }
    complete(n, rows[0], rows[1], false, o->out);
    return all(square <= DBL_MAX);
}

/* X^T Y turns about `axis`, whose length is the sine. It comes from Y - X, and so keeps its digits
 * for near points. */
typedef struct {
    triple axis;
    lane cosine;
} turn;

INLINE turn turn_between(size_t n, const lane *x, const lane *y)
{
    lane chord[9], trace = splat(2 - (double)n);
    EACH (r, n) {
        EACH (j, n)
            chord[r * n + j] = y[r * n + j] - x[r * n + j];
        trace += inner(n, triple_at(n, x + r * n, 1), triple_at(n, y + r * n, 1));
    }
    return (turn){velocity(n, x, chord), 0.5 * trace};
}

/* Near half a turn the sine is small, and rounding tilts the axis. It is set right by
 * (X^T Y - cos t I) / (1 - cos t), which projects a vector near the axis onto it. */
INLINE triple true_axis(const lane *x, const lane *y, turn t)
{
    triple image = times(-t.cosine, t.axis);
    EACH (r, 3)
        image = mix(splat(1), image, inner(3, triple_at(3, y + 3 * r, 1), t.axis),
                    triple_at(3, x + 3 * r, 1));
    image = times(1 / (1 - lane_min(t.cosine, splat(0))), image);
    EACH (i, 3)
        image.v[i] = choose(t.cosine < 0, image.v[i], t.axis.v[i]);
    return image;
}

INLINE bool rotation_log(size_t n, const ro_lane_operands *o)
{
    turn t = turn_between(n, o->x, o->y);
    if (n == 3 && !all(t.cosine > -0.5))
        t.axis = true_axis(o->x, o->y, t);
    const lane square = inner(axes(n), t.axis, t.axis), sine = lane_sqrt(square);
    const lane angle = angle_of(sine, t.cosine);
    tangent(n, o->x, times(choose(square > TINY_SQUARE, angle / sine, splat(1)), t.axis), o->out);
    *(lane *)o->work = M_SQRT2 * angle;
    return all((t.cosine > 0) | (square > DBL_EPSILON));
}

INLINE bool rotation_dist(size_t n, const ro_lane_operands *o)
{
    const turn t = turn_between(n, o->x, o->y);
    *(lane *)o->out = M_SQRT2 * angle_of(length_of(axes(n), t.axis.v), t.cosine);
    return true;
}

INLINE bool rotation_difference(size_t n, const ro_lane_operands *o)
{
    return tangent(n, o->x, turn_between(n, o->x, o->y).axis, o->out);
}

/* X A goes to Y A. */
INLINE bool rotation_transport(size_t n, const ro_lane_operands *o)
{
    return tangent(n, o->y, velocity(n, o->x, o->in[0]), o->out);
}

#define ROTATION_FORM(op, ...)                                                                     \
    static bool so2_##op(const ro_space *s, const ro_lane_operands *o)                             \
    {                                                                                              \
        (void)s;                                                                                   \
        return rotation_##op(2, __VA_ARGS__);                                                      \
    }                                                                                              \
    static bool so3_##op(const ro_space *s, const ro_lane_operands *o)                             \
    {                                                                                              \
        (void)s;                                                                                   \
        return rotation_##op(3, __VA_ARGS__);                                                      \
    }

ROTATION_FORM(contains, s, o)
ROTATION_FORM(project, o)
ROTATION_FORM(hessian, o)
ROTATION_FORM(retract, o)
ROTATION_FORM(exp, o)
ROTATION_FORM(log, o)
ROTATION_FORM(dist, o)
ROTATION_FORM(difference, o)
ROTATION_FORM(transport, o)

#define ROTATION_FORMS(so)                                                                         \
    {                                                                                              \
        [RO_OP_CONTAINS] = so##_contains, [RO_OP_PROBE] = so##_contains,                           \
        [RO_OP_PROJECT] = so##_project, [RO_OP_CONVERT_GRADIENT] = so##_project,                   \
        [RO_OP_CONVERT_HESSIAN] = so##_hessian, [RO_OP_RETRACT] = so##_retract,                    \
        [RO_OP_EXP] = so##_exp, [RO_OP_LOG] = so##_log, [RO_OP_DIST] = so##_dist,                  \
        [RO_OP_DIFFERENCE] = so##_difference, [RO_OP_TRANSPORT] = so##_transport                   \
    }

#endif
