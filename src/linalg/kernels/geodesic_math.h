/* Vectors and elementary functions on lanes, for the closed forms. */
#ifndef RO_KERNELS_GEODESIC_MATH_H
#define RO_KERNELS_GEODESIC_MATH_H

#include "linalg/kernels/factorials.h"
#include "linalg/kernels/geodesic.h"
#include "linalg/kernels/lane.h"
#include "linalg/kernels/long_vectors.h"

#include <float.h>

/* A square under this is 0 to any sum, and a square over it can still divide. */
#define TINY_SQUARE 1e-200

/* With one lane, vectors from this length on go to the dense kernels. */
enum { LONG_VECTOR = 12 };

/* A loop over the entries of a vector. It is written out if their number is a constant. */
#define EACH_ENTRY(i, n, assignment)                                                               \
    do {                                                                                           \
        if (__builtin_constant_p(n)) {                                                             \
            EACH (i, n)                                                                            \
                (assignment);                                                                      \
        } else {                                                                                   \
            for (size_t i = 0; (i) < (n); (i)++)                                                   \
                (assignment);                                                                      \
        }                                                                                          \
    } while (0)

INLINE bool all(mask holds)
{
    return bits(holds) == ALL_LANES;
}

INLINE lane dot(size_t n, const lane *x, const lane *y)
{
#if LANES == 1
    if (n >= LONG_VECTOR)
        return ro_vec_dot(n, x, y);
#endif
    lane even = x[0] * y[0], odd = splat(0);
    size_t i = 1;
    for (; i + 1 < n; i += 2) {
        odd += x[i] * y[i];
        even += x[i + 1] * y[i + 1];
    }
    return i < n ? even + (odd + x[i] * y[i]) : even + odd;
}

/* out = a x + b y. `out` may be an input. */
INLINE void combine(size_t n, lane a, const lane *x, lane b, const lane *y, lane *out)
{
#if LANES == 1
    if (n >= LONG_VECTOR) {
        ro_vec_add(n, a, x, b, y, out);
        return;
    }
#endif
    EACH_ENTRY (i, n, out[i] = a * x[i] + b * y[i])
        ;
}

INLINE void scale(size_t n, lane a, const lane *x, lane *out)
{
#if LANES == 1
    if (n >= LONG_VECTOR) {
        ro_vec_scale(n, a, x, out);
        return;
    }
#endif
    EACH_ENTRY (i, n, out[i] = a * x[i])
        ;
}

INLINE void subtract(size_t n, const lane *x, const lane *y, lane *out)
{
    combine(n, splat(1), x, splat(-1), y, out);
}

/* 1 / sqrt(square). Where that only mends rounding, a step of Newton's from 1 is as exact. */
INLINE lane inverse_root(lane square)
{
    return all(lane_abs(square - 1) < 1e-9) ? 1.5 - 0.5 * square : 1 / lane_sqrt(square);
}

/* |x|, also where its square underflows. */
INLINE lane length_of(size_t n, const lane *x)
{
    const lane square = dot(n, x, x);
    if (all(square > TINY_SQUARE))
        return lane_sqrt(square);
    lane magnified = splat(0);
    for (size_t i = 0; i < n; i++)
        magnified += (x[i] * 0x1p600) * (x[i] * 0x1p600);
    return choose(square > TINY_SQUARE, lane_sqrt(square), lane_sqrt(magnified) * 0x1p-600);
}

/* cos h and sin h / h; or cosh h and sinh h / h. */
typedef struct {
    lane cos, sinc;
} half_angle;

/* Up to this |z|, just over pi^2, the series below are right to rounding. */
#define SERIES_RANGE 10.0

/* For h = sqrt(z) / 2, by Taylor's series. A negative z gives the hyperbolic functions. */
INLINE half_angle half_angle_series(lane z)
{
    const lane q = -0.25 * z, q2 = q * q;
    lane sums[4]; /* of every fourth power of h */
    EACH (j, 4) {
        sums[j] = splat(inverse_factorials[20 + j]);
        EACH (i, 5)
            sums[j] = sums[j] * q2 + inverse_factorials[16 - 4 * i + j];
    }
    return (half_angle){sums[0] + q * sums[2], sums[1] + q * sums[3]};
}

/* The same for any z >= 0. */
INLINE half_angle half_angle_of(lane z)
{
    if (all(z <= SERIES_RANGE))
        return half_angle_series(z);
    const lane h = lane_sqrt(lane_max(z, splat(TINY_SQUARE))) / 2;
    return (half_angle){lane_cos(h), lane_sin(h) / h};
}

/* The angle, from 0 to pi, of the vector (cosine, sine). */
INLINE lane angle_of(lane sine, lane cosine)
{
    const lane acute = lane_atan(sine / lane_abs(cosine));
    return choose(cosine < 0, M_PI - acute, acute);
}

/* log(1 + x). The second term restores what rounding took from the sum. */
INLINE lane log_of_one_plus(lane x)
{
    const lane sum = 1 + x;
    return lane_log(sum) + (x - (sum - 1)) / sum;
}

#endif
