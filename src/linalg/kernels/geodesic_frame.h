/* Small real frames, of n entries in rows of p: what the solvers do on a power of the Stiefel
 * manifold, the Grassmannian or the rotations of any order. A p x p matrix fits in `work`. */
#ifndef RO_KERNELS_GEODESIC_FRAME_H
#define RO_KERNELS_GEODESIC_FRAME_H

#include "linalg/kernels/geodesic_math.h"

static lane column_dot(const ro_space *s, const lane *x, const lane *z)
{
    lane sum = splat(0);
    for (size_t at = 0; at < s->n; at += s->p)
        sum += x[at] * z[at];
    return sum;
}

/* M = (X^T Z + sign Z^T X) / 2, or X^T Z for the sign 0. */
static void overlap(const ro_space *s, const lane *x, const lane *z, double sign, lane *m)
{
    const size_t p = s->p;
    for (size_t i = 0; i < p; i++)
        for (size_t j = 0; j < p; j++)
            m[i * p + j] = column_dot(s, x + i, z + j);
    for (size_t i = 0; sign != 0 && i < p; i++)
        for (size_t j = 0; j <= i; j++) {
            m[i * p + j] = 0.5 * (m[i * p + j] + sign * m[j * p + i]);
            m[j * p + i] = sign * m[i * p + j];
        }
}

/* out = Z - X M, or X M if z is NULL. `out` may be z. */
static bool deflate(const ro_space *s, const lane *z, const lane *x, const lane *m, lane *out)
{
    const size_t p = s->p;
    for (size_t at = 0; at < s->n; at += p)
        for (size_t j = 0; j < p; j++) {
            lane sum = splat(0);
            for (size_t k = 0; k < p; k++)
                sum += x[at + k] * m[k * p + j];
            out[at + j] = z ? (lane)(z[at + j] - sum) : sum;
        }
    return true;
}

static bool frame_tangent(const ro_space *s, const lane *x, const lane *z,
                          const ro_lane_operands *o)
{
    overlap(s, x, z, s->geometry == RO_GRASSMANN ? 0 : 1, o->work);
    return deflate(s, z, x, o->work, o->out);
}

static bool frame_project(const ro_space *s, const ro_lane_operands *o)
{
    return frame_tangent(s, o->x, o->in[0], o);
}

/* P(ehess - U sym(X^T egrad)) */
static bool frame_hessian(const ro_space *s, const ro_lane_operands *o)
{
    overlap(s, o->x, o->in[0], 1, o->work);
    deflate(s, o->in[1], o->in[2], o->work, o->out);
    return frame_tangent(s, o->x, o->out, o);
}

/* qf(X + U), by Gram and Schmidt's process while no column loses a digit in it. */
static bool frame_retract(const ro_space *s, const ro_lane_operands *o)
{
    lane *y = o->out;
    bool accurate = true;
    combine(s->n, splat(1), o->x, splat(1), o->in[0], y);
    for (size_t j = 0; j < s->p; j++) {
        const lane before = column_dot(s, y + j, y + j);
        for (size_t i = 0; i < j; i++) {
            const lane along = column_dot(s, y + i, y + j);
            for (size_t at = 0; at < s->n; at += s->p)
                y[at + j] -= along * y[at + i];
        }
        const lane square = column_dot(s, y + j, y + j), inverse = 1 / lane_sqrt(square);
        accurate &= all(square > 0.1 * before + TINY_SQUARE);
        for (size_t at = 0; at < s->n; at += s->p)
            y[at + j] *= inverse;
    }
    return accurate;
}

/* The projection at Y of U, or of U X^T Y on the Grassmannian; or for rotations Y skew(X^T U). */
static bool frame_transport(const ro_space *s, const ro_lane_operands *o)
{
    if (s->geometry == RO_STIEFEL)
        return frame_tangent(s, o->y, o->in[0], o);
    if (s->geometry == RO_ROTATIONS) {
        overlap(s, o->x, o->in[0], -1, o->work);
        return deflate(s, NULL, o->y, o->work, o->out);
    }
    overlap(s, o->x, o->y, 0, o->work);
    deflate(s, NULL, o->in[0], o->work, o->out);
    return frame_tangent(s, o->y, o->out, o);
}

#define FRAME_FORMS                                                                                \
    {                                                                                              \
        [RO_OP_PROJECT] = frame_project, [RO_OP_CONVERT_GRADIENT] = frame_project,                 \
        [RO_OP_CONVERT_HESSIAN] = frame_hessian, [RO_OP_RETRACT] = frame_retract,                  \
        [RO_OP_TRANSPORT] = frame_transport                                                        \
    }

#endif
