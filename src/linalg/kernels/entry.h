/* An `entry` of a matrix in lanes: one lane or, if the including file defines COMPLEX_ENTRIES, a
 * real and an imaginary one. Code written on entries compiles as either. */
#ifndef RO_KERNELS_ENTRY_H
#define RO_KERNELS_ENTRY_H

#include "base/arena.h"
#include "linalg/kernels/lane.h"

#if LANES > 1
typedef float float_half __attribute__((vector_size(sizeof(lane) / 2), may_alias));
#endif

/* With FLOAT_ENTRIES, the room of a lane holds twice as many floats, for sums and products only. */
#ifdef FLOAT_ENTRIES
typedef float part __attribute__((vector_size(sizeof(lane)), may_alias));
#else
typedef lane part;
#endif

/* add_product(s, a, b) = s + a b, and scaled(t, a) = t a for a real t. */

#ifndef COMPLEX_ENTRIES

#define PARTS 1
typedef part entry;

#define from_real(x) (x)
#define real_part(a) (a)
#define conjugate(a) (a)
#define plus(a, b) ((a) + (b))
#define minus(a, b) ((a) - (b))
#define scaled(t, a) ((t) * (a))
#define times(a, b) ((a) * (b))
#define add_product(s, a, b) ((s) + (a) * (b))
#define subtract_product(s, a, b) ((s) - (a) * (b))
#define sum_of_sizes(a) lane_abs(a)
#define modulus(a) lane_abs(a)
#define phase(a) with_sign(splat(1), a)

#else

#define PARTS 2
typedef struct __attribute__((may_alias)) {
    part re, im;
} entry;

INLINE entry from_real(part x)
{
    return (entry){x, (part){0}};
}

INLINE part real_part(entry a)
{
    return a.re;
}

INLINE entry conjugate(entry a)
{
    return (entry){a.re, -a.im};
}

INLINE entry plus(entry a, entry b)
{
    return (entry){a.re + b.re, a.im + b.im};
}

INLINE entry minus(entry a, entry b)
{
    return (entry){a.re - b.re, a.im - b.im};
}

INLINE entry scaled(part t, entry a)
{
    return (entry){t * a.re, t * a.im};
}

INLINE entry times(entry a, entry b)
{
    return (entry){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

INLINE entry add_product(entry s, entry a, entry b)
{
    return (entry){s.re + a.re * b.re - a.im * b.im, s.im + a.re * b.im + a.im * b.re};
}

INLINE entry subtract_product(entry s, entry a, entry b)
{
    return (entry){s.re - a.re * b.re + a.im * b.im, s.im - a.re * b.im - a.im * b.re};
}

#ifndef FLOAT_ENTRIES
/* At least the modulus, and it cannot overflow. */
INLINE lane sum_of_sizes(entry a)
{
    return lane_abs(a.re) + lane_abs(a.im);
}

/* These two are for entries of at most about 1. One whose square underflows has the phase 1. */
INLINE lane modulus(entry a)
{
    return lane_sqrt(a.re * a.re + a.im * a.im);
}

INLINE entry phase(entry a)
{
    const lane size = modulus(a), inverse = 1 / size;
    const mask seen = size > 1e-140;
    return (entry){choose(seen, a.re * inverse, splat(1)), choose(seen, a.im * inverse, splat(0))};
}
#endif

#endif

/* The name of add_rough_hessian for these entries. */
#define ROUGH_HESSIAN RO_KERNEL(RO_JOIN(ro_rough_hessian, PARTS))

#define ZERO from_real((part){0})

INLINE lane *take_lanes(ro_arena *a, size_t count)
{
    return (lane *)ro_arena_take(a, count * LANES);
}

INLINE entry *take_entries(ro_arena *a, size_t count)
{
    return (entry *)take_lanes(a, count * PARTS);
}

/* With one lane, the loop that follows is vectorized, adding into `sum` in any order. */
#if LANES == 1 && PARTS == 1
#define SUM_IN_ANY_ORDER _Pragma("omp simd reduction(+ : sum)")
#else
#define SUM_IN_ANY_ORDER
#endif

#endif
