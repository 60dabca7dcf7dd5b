/* Hyperbolic space, as the Poincaré ball and as the hyperboloid (Ungar, 2008).
 *
 * The geodesics are written once, in terms that keep their digits far from the origin. A point has
 * a place p in the unit ball, and its one factor is the gap 1 - |p|^2. A tangent vector is carried
 * to the origin, where the metric is Euclidean. */
#ifndef RO_KERNELS_GEODESIC_HYPERBOLIC_H
#define RO_KERNELS_GEODESIC_HYPERBOLIC_H

#include "linalg/kernels/geodesic_math.h"

/* A point with p = ratio v. On the hyperboloid v is all the entries but the first. */
typedef struct {
    size_t n;
    bool ball;
    const lane *v;
    lane gap, ratio;
} place;

INLINE place place_of(const ro_space *s, const void *values, const void *factor)
{
    const bool ball = s->geometry == RO_BALL;
    const lane gap = *(const lane *)factor;
    return (place){s->n, ball, (const lane *)values + !ball, gap,
                   s->k * (ball ? splat(1) : (lane)(0.5 * gap))};
}

INLINE lane *work_vector(const ro_space *s, const ro_lane_operands *o, size_t index)
{
    return (lane *)o->work + index * s->n;
}

/* start - |x|^2, from the exact squares of each entry's two halves, summed with their errors. */
INLINE lane exact_remainder(size_t n, double start, const lane *x)
{
    lane sum = splat(start), error = splat(0);
    for (size_t i = 0; i < n; i++) {
        const lane shifted = x[i] + 0x1p27 * x[i]; /* Veltkamp's split */
        const lane high = shifted - (shifted - x[i]), low = x[i] - high, next = sum - high * high;
        error += ((sum - next) - high * high) - low * (2 * high + low);
        sum = next;
    }
    return sum + error;
}

static bool ball_factor(const ro_space *s, const ro_lane_operands *o)
{
    lane gap = 1 - s->c * dot(s->n, o->x, o->x);
    if (!all(gap > 0.1))
        gap = s->c * exact_remainder(s->n, 1 / s->c, o->x);
    *(lane *)o->out = gap;
    return all(gap > 0);
}

/* k x_0, from the other entries. */
INLINE lane height_over(const ro_space *s, size_t n, const lane *v)
{
    return lane_sqrt(1 + s->c * dot(n, v, v));
}

static bool hyperboloid_factor(const ro_space *s, const ro_lane_operands *o)
{
    const lane *v = (const lane *)o->x + 1;
    const lane gap = *(lane *)o->out = 2 / (1 + height_over(s, s->n, v));
    return all(gap > 0);
}

/* k x_0 = 2 / gap - 1 */
static bool hyperboloid_contains(const ro_space *s, const ro_lane_operands *o)
{
    const lane gap = *(const lane *)o->x_factor, first = *(const lane *)o->x;
    return all(lane_abs(s->k * first * gap - (2 - gap)) <= s->slack * (2 - gap));
}

/* Past this gap, about 2.5 from the origin, a radial part that is found by subtraction has lost a
 * digit, and is taken from a relation that keeps it. */
#define FAR_GAP 0.25

/* e = the tangent vector u, at the origin. On the hyperboloid p.e = u_0 gap / 2. */
INLINE void to_origin(place x, const lane *u, lane *e)
{
    if (x.ball) {
        scale(x.n, 2 / x.gap, u, e);
        return;
    }
    combine(x.n, splat(1), u + 1, -u[0] * x.ratio, x.v, e);
    if (all(x.gap > FAR_GAP))
        return;
    const lane miss = (0.5 * u[0] * x.gap - x.ratio * dot(x.n, x.v, e)) / (1 - x.gap);
    combine(x.n, splat(1), e, choose(x.gap > FAR_GAP, splat(0), miss * x.ratio), x.v, e);
}

/* u = the vector t e at the origin, carried to x. */
INLINE bool from_origin(const ro_space *s, place x, lane t, const lane *e, lane *u)
{
    if (x.ball) {
        scale(x.n, 0.5 * t * x.gap, e, u);
    } else {
        u[0] = t * s->k * dot(x.n, x.v, e);
        combine(x.n, t, e, u[0] * x.ratio, x.v, u + 1);
    }
    return true;
}

/* In the place of RO_OP_RANDOM_TANGENT: the input is a vector at the origin. */
static bool hyperbolic_from_origin(const ro_space *s, const ro_lane_operands *o)
{
    return from_origin(s, place_of(s, o->x, o->x_factor), splat(1), o->in[0], o->out);
}

static bool ball_inner(const ro_space *s, const ro_lane_operands *o)
{
    const lane gap = *(const lane *)o->x_factor;
    *(lane *)o->out = 4 * dot(s->n, o->in[0], o->in[1]) / (gap * gap);
    return true;
}

static bool hyperboloid_inner(const ro_space *s, const ro_lane_operands *o)
{
    const place x = place_of(s, o->x, o->x_factor);
    lane *e = work_vector(s, o, 0), *f = work_vector(s, o, o->in[1] != o->in[0]);
    to_origin(x, o->in[0], e);
    if (f != e)
        to_origin(x, o->in[1], f);
    *(lane *)o->out = dot(x.n, e, f);
    return true;
}

/* z + c <x, z> x, in Minkowski's product. Far out the rounding of that product would swamp a
 * tangent z, so one that is within it counts as 0. */
static bool hyperboloid_project(const ro_space *s, const ro_lane_operands *o)
{
    const lane *x = o->x, *z = o->in[0];
    const lane product = dot(s->n, x + 1, z + 1) - x[0] * z[0];
    const lane rounding = 8 * DBL_EPSILON * lane_abs(x[0]) * lane_sqrt(dot(s->n + 1, z, z));
    combine(
        s->n + 1, splat(1), z,
        choose((lane_abs(product) <= rounding) & (rounding <= DBL_MAX), splat(0), s->c * product),
        x, o->out);
    return true;
}

/* The adjoint of from_origin, and then from_origin. */
INLINE bool gradient_of(const ro_space *s, const ro_lane_operands *o, const lane *g)
{
    const place x = place_of(s, o->x, o->x_factor);
    if (x.ball)
        return from_origin(s, x, 0.5 * x.gap, g, o->out);
    const lane radial = g[0] + x.ratio * dot(x.n, x.v, g + 1);
    combine(x.n, splat(1), g + 1, s->k * radial, x.v, o->work);
    return from_origin(s, x, splat(1), o->work, o->out);
}

static bool hyperbolic_gradient(const ro_space *s, const ro_lane_operands *o)
{
    return gradient_of(s, o, o->in[0]);
}

/* The gradient of  ehess - (2 c / gap) ((x.u) g + (g.u) x - (g.x) u),  for g = egrad. */
static bool ball_hessian(const ro_space *s, const ro_lane_operands *o)
{
    const size_t n = s->n;
    const lane *x = o->x, *g = o->in[0], *u = o->in[2];
    const lane half = 0.5 * *(const lane *)o->x_factor, bend = s->c * half;
    combine(n, half * half, o->in[1], -bend * dot(n, x, u), g, o->out);
    combine(n, splat(1), o->out, -bend * dot(n, g, u), x, o->out);
    combine(n, splat(1), o->out, bend * dot(n, g, x), u, o->out);
    return true;
}

/* The gradient of ehess, plus c (x.egrad) u. */
static bool hyperboloid_hessian(const ro_space *s, const ro_lane_operands *o)
{
    gradient_of(s, o, o->in[1]);
    combine(s->n + 1, splat(1), o->out, s->c * dot(s->n + 1, o->x, o->in[0]), o->in[2], o->out);
    return true;
}

/* Möbius addition of the vector e = a u at the origin, whose length is t / k. With T = tanh(t / 2)
 * and d = k e + t T p, the end is p + gap t T d / |d|^2, and its gap is gap (1 - T^2) t^2 / |d|^2.
 * v = its entries, as in a place. d is room, and may be u. */
INLINE void add_mobius(const ro_space *s, place x, lane a, const lane *u, lane square, lane *d,
                       lane *v)
{
    lane pull, secant2; /* t T, and 1 - T^2 */
    if (all(square <= SERIES_RANGE)) {
        const half_angle h = half_angle_series(-square);
        const lane secant = 1 / h.cos;
        pull = 0.5 * square * h.sinc * secant;
        secant2 = secant * secant;
    } else {
        const lane t = lane_sqrt(square), fall = lane_exp(-t), share = 1 / (1 + fall);
        const half_angle h = half_angle_series(-square);
        pull =
            choose(square <= SERIES_RANGE, 0.5 * square * h.sinc / h.cos, t * (1 - fall) * share);
        secant2 = 4 * fall * share * share;
    }
    combine(x.n, s->k * a, u, pull * x.ratio, x.v, d);
    const mask still = square < TINY_SQUARE;
    const lane shrink = x.gap / dot(x.n, d, d), step = choose(still, 0.5 * x.gap, shrink * pull);
    if (x.ball) {
        combine(x.n, splat(1), x.v, step * s->radius, d, v);
        return;
    }
    combine(x.n, x.ratio, x.v, step, d, v);
    scale(x.n, (2 * s->radius) / choose(still, x.gap, shrink * square * secant2), v, v);
}

static bool ball_exp(const ro_space *s, const ro_lane_operands *o)
{
    place x = place_of(s, o->x, o->x_factor);
    x.ball = true;
    const lane a = 2 / x.gap, *u = o->in[0];
    add_mobius(s, x, a, u, s->c * a * a * dot(x.n, u, u), o->work, o->out);
    return true;
}

/* cosh t x + sinh t / t u is cheaper, but a step back toward the origin cancels e^(2t) in it. */
INLINE bool hyperboloid_exp_of(size_t n, const ro_space *s, const ro_lane_operands *o, lane *e)
{
    enum { SHORT_SQUARE = 4 };
    place x = place_of(s, o->x, o->x_factor);
    x.n = n;
    x.ball = false;
    const lane *u = o->in[0];
    lane *y = o->out;
    to_origin(x, u, e);
    const lane square = s->c * dot(n, e, e);
    if (all(square <= (double)SHORT_SQUARE)) {
        const half_angle h = half_angle_series(-square);
        combine(n, 1 + 0.5 * square * h.sinc * h.sinc, x.v, h.sinc * h.cos, u + 1, y + 1);
    } else {
        add_mobius(s, x, splat(1), e, square, e, y + 1);
    }
    y[0] = height_over(s, n, y + 1) * s->radius;
    return true;
}

static bool hyperboloid_exp(const ro_space *s, const ro_lane_operands *o)
{
    lane e[3]; /* in registers */
    return s->n == 3 ? hyperboloid_exp_of(3, s, o, e) : hyperboloid_exp_of(s->n, s, o, o->work);
}

/* chord = q - p, for the places p of x and q of y. On the hyperboloid they would be rounded, but
 * their gaps are not, and these give the radial part: (q - p).(q + p) = gap(p) - gap(q). */
INLINE void find_chord(place x, place y, lane *chord, lane *sum)
{
    const lane least = lane_min(x.ratio, y.ratio), excess = y.ratio - x.ratio;
    const mask inward = excess > 0;
    subtract(x.n, y.v, x.v, chord);
    if (x.ball && all(least == 1))
        return;
    if (all(inward) || all(excess <= 0))
        combine(x.n, least, chord, excess, all(inward) ? y.v : x.v, chord);
    else
        for (size_t i = 0; i < x.n; i++)
            chord[i] = least * chord[i] + excess * choose(inward, y.v[i], x.v[i]);
    const mask near = lane_max(x.gap, y.gap) > FAR_GAP;
    if (x.ball || all(near))
        return;
    combine(x.n, x.ratio, x.v, y.ratio, y.v, sum);
    const lane square = dot(x.n, sum, sum), miss = (x.gap - y.gap - dot(x.n, chord, sum)) / square;
    combine(x.n, splat(1), chord, choose(near, splat(0), choose(square < 0.5, splat(0), miss)), sum,
            chord);
}

/* 2 asinh(length / sqrt gaps), given root = sqrt(gaps + length^2). */
INLINE lane span(lane length, lane root, lane gaps)
{
    return log_of_one_plus(2 * length * (length + root) / gaps);
}

static bool hyperbolic_dist(const ro_space *s, const ro_lane_operands *o)
{
    const place x = place_of(s, o->x, o->x_factor), y = place_of(s, o->y, o->y_factor);
    find_chord(x, y, o->work, work_vector(s, o, 1));
    const lane length = length_of(x.n, o->work), gaps = x.gap * y.gap;
    *(lane *)o->out = span(length, lane_sqrt(gaps + length * length), gaps) * s->radius;
    return true;
}

/* At the origin, the geodesic leaves x along the heading gap c - |c|^2 p, for the chord c. Its
 * length is |c| sqrt(gaps + |c|^2). */
static bool hyperbolic_log(const ro_space *s, const ro_lane_operands *o)
{
    const place x = place_of(s, o->x, o->x_factor), y = place_of(s, o->y, o->y_factor);
    lane *chord = o->work;
    find_chord(x, y, chord, work_vector(s, o, 1));
    const lane square = dot(x.n, chord, chord), length = lane_sqrt(square), gaps = x.gap * y.gap;
    const lane root = lane_sqrt(gaps + square), distance = span(length, root, gaps) * s->radius;
    const mask apart = square > TINY_SQUARE;
    combine(x.n, x.gap, chord, -square * x.ratio, x.v, chord);
    from_origin(s, x,
                choose(apart, distance, splat(2 * s->radius)) / choose(apart, length * root, gaps),
                chord, o->out);
    *(lane *)o->work = distance;
    return true;
}

INLINE void reflect(size_t n, mask where, const lane *normal, lane *v)
{
    const lane along = -2 * dot(n, normal, v) / dot(n, normal, normal);
    combine(n, splat(1), v, choose(where, along, splat(0)), normal, v);
}

/* In the ball the geodesic is a circular arc, and a vector turns with it: by twice the angle from
 * the heading to the chord. */
static bool hyperbolic_transport(const ro_space *s, const ro_lane_operands *o)
{
    const place x = place_of(s, o->x, o->x_factor), y = place_of(s, o->y, o->y_factor);
    lane *chord = o->work, *heading = work_vector(s, o, 1), *e = work_vector(s, o, 2);
    find_chord(x, y, chord, heading);
    const lane square = dot(x.n, chord, chord);
    combine(x.n, x.gap, chord, -square * x.ratio, x.v, heading);
    to_origin(x, o->in[0], e);
    reflect(x.n, square > TINY_SQUARE, heading, e);
    reflect(x.n, square > TINY_SQUARE, chord, e);
    return from_origin(s, y, splat(1), e, o->out);
}

#define HYPERBOLIC_FORMS(model)                                                                    \
    [RO_OP_FACTOR] = model##_factor, [RO_OP_RANDOM_TANGENT] = hyperbolic_from_origin,              \
    [RO_OP_INNER] = model##_inner, [RO_OP_CONVERT_GRADIENT] = hyperbolic_gradient,                 \
    [RO_OP_CONVERT_HESSIAN] = model##_hessian, [RO_OP_RETRACT] = model##_exp,                      \
    [RO_OP_EXP] = model##_exp, [RO_OP_DIFFERENCE] = hyperbolic_log,                                \
    [RO_OP_INVERSE_RETRACT] = hyperbolic_log, [RO_OP_LOG] = hyperbolic_log,                        \
    [RO_OP_DIST] = hyperbolic_dist, [RO_OP_TRANSPORT] = hyperbolic_transport,                      \
    [RO_OP_PARALLEL_TRANSPORT] = hyperbolic_transport

#endif
