/* A `lane` is LANES doubles that move together: a vector register or, if the including file
 * defines SCALAR_LANES, one double. Code written on lanes compiles as either. */
#ifndef RO_KERNELS_LANE_H
#define RO_KERNELS_LANE_H

#include "config.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* EACH is a loop that is written out, so that the arrays that it indexes can live in registers.
 * A sanitizer takes minutes to compile such code, so its builds ask for plain loops. */
#ifdef RO_PLAIN_LOOPS
#define INLINE static inline __attribute__((unused))
#define UNROLL
#else
#define INLINE static inline __attribute__((always_inline, unused))
#define UNROLL _Pragma("GCC unroll 8")
#endif
#define EACH(index, count) UNROLL for (size_t index = 0; (index) < (count); (index)++)

#if defined(SCALAR_LANES)
#define LANES 1
#elif defined(__AVX512F__)
#include <immintrin.h>
#define LANES 8
#elif defined(__AVX2__)
#include <immintrin.h>
#define LANES 4
#else
#define LANES 2
#endif

#if defined(__AVX512F__) || defined(__aarch64__)
#define REGISTERS 32
#else
#define REGISTERS 16
#endif

#if LANES == 1
typedef double lane;
typedef int mask;
#define LANE(x, l) (x)
#else
typedef double lane __attribute__((vector_size(LANES * sizeof(double)), may_alias));
typedef int64_t mask __attribute__((vector_size(LANES * sizeof(double))));
#define LANE(x, l) ((x)[l])
#endif

enum { ALL_LANES = (1 << LANES) - 1 };

INLINE lane splat(double x)
{
    return x - (lane){0};
}

/* From and to memory of any alignment. */
INLINE lane load(const double *from)
{
    lane x;
    memcpy(&x, from, sizeof x);
    return x;
}

INLINE void store(double *to, lane x)
{
    memcpy(to, &x, sizeof x);
}

/* The same for the first `count` lanes. The others are zero, and their memory is not touched. */
INLINE lane load_part(const double *from, size_t count)
{
#if LANES == 8
    return _mm512_maskz_loadu_pd((__mmask8)((1U << count) - 1), from);
#elif LANES == 4
    return _mm256_maskload_pd(from, (__m256i)((mask){0, 1, 2, 3} < (int64_t)count));
#elif LANES == 2
    return (lane){count > 0 ? from[0] : 0, count > 1 ? from[1] : 0};
#else
    return count ? *from : 0;
#endif
}

INLINE void store_part(double *to, lane x, size_t count)
{
#if LANES == 8
    _mm512_mask_storeu_pd(to, (__mmask8)((1U << count) - 1), x);
#else
#pragma GCC unroll 4
    for (unsigned l = 0; l < LANES; l++)
        if (l < count)
            to[l] = LANE(x, l);
#endif
}

INLINE lane choose(mask where, lane then, lane otherwise)
{
#if LANES == 1
    return where ? then : otherwise;
#elif LANES == 4
    return _mm256_blendv_pd(otherwise, then, (lane)where);
#else
#ifdef __SSE2__ /* GCC 12 crashes on SSE2 if it sees one comparison serve two choices */
    __asm__("" : "+x"(where));
#endif
    return (lane)((where & (mask)then) | (~where & (mask)otherwise));
#endif
}

/* Bit l is set if lane l holds. */
INLINE unsigned bits(mask holds)
{
#if LANES == 8
    return _mm512_movepi64_mask((__m512i)holds);
#elif LANES == 4
    return (unsigned)_mm256_movemask_pd((lane)holds);
#else
    unsigned set = 0;
    for (unsigned l = 0; l < LANES; l++)
        set |= (LANE(holds, l) ? 1U : 0U) << l;
    return set;
#endif
}

INLINE lane lane_abs(lane x)
{
#if LANES == 1
    return fabs(x);
#else
    return (lane)((mask)x & INT64_MAX);
#endif
}

/* Both give b if a is NaN. */
INLINE lane lane_max(lane a, lane b)
{
#if LANES == 4
    return _mm256_max_pd(a, b);
#else
    return choose(a > b, a, b);
#endif
}

INLINE lane lane_min(lane a, lane b)
{
#if LANES == 4
    return _mm256_min_pd(a, b);
#else
    return choose(a < b, a, b);
#endif
}

/* x, negated where s is negative. */
INLINE lane with_sign(lane x, lane s)
{
    return choose(s < 0, -x, x);
}

INLINE lane each(double (*f)(double), lane x)
{
    for (unsigned l = 0; l < LANES; l++)
        LANE(x, l) = f(LANE(x, l));
    return x;
}

INLINE lane lane_sqrt(lane x)
{
#if LANES == 8
    return _mm512_sqrt_pd(x);
#elif LANES == 4
    return _mm256_sqrt_pd(x);
#else
    return each(sqrt, x);
#endif
}

/* lane_f: the C library's vector form of f, or else f on each lane. */
#if LANES >= 4
#if LANES == 8
#define VECTOR_PREFIX "_ZGVeN8v_"
#else
#define VECTOR_PREFIX "_ZGVdN4v_"
#endif
#define LANE_FUNCTION(f)                                                                           \
    lane vector_##f(lane x) __asm__(VECTOR_PREFIX #f);                                             \
    INLINE lane lane_##f(lane x)                                                                   \
    {                                                                                              \
        return HAVE_VECTOR_##f ? vector_##f(x) : each(f, x);                                       \
    }
#else
#define LANE_FUNCTION(f)                                                                           \
    static inline __attribute__((unused)) lane lane_##f(lane x)                                    \
    {                                                                                              \
        return each(f, x);                                                                         \
    }
#endif

LANE_FUNCTION(log)
LANE_FUNCTION(exp)
LANE_FUNCTION(sin)
LANE_FUNCTION(cos)
LANE_FUNCTION(atan)

/* Of the lanes of a and then b, every other one from the first, or from the second if `odd`. */
INLINE lane alternate(lane a, lane b, size_t odd)
{
#if LANES == 8
    return _mm512_permutex2var_pd(a, (__m512i)((mask){0, 2, 4, 6, 8, 10, 12, 14} + (int64_t)odd),
                                  b);
#elif LANES == 4
    return _mm256_permute4x64_pd(odd ? _mm256_unpackhi_pd(a, b) : _mm256_unpacklo_pd(a, b), 0xd8);
#elif LANES == 2
    return (lane){a[odd], b[odd]};
#else
    return odd ? b : a;
#endif
}

/* Lane j of x[i] changes places with lane i of x[j]. */
INLINE void transpose_lanes(lane x[LANES])
{
#pragma GCC unroll 3
    for (size_t width = 1; width < LANES; width *= 2) {
        lane next[LANES];
        EACH (i, LANES)
            next[i] = alternate(x[2 * i % LANES], x[(2 * i + 1) % LANES], 2 * i / LANES);
        EACH (i, LANES)
            x[i] = next[i];
    }
}

/* Lane i is the sum over the lanes of x[i]. x is destroyed. */
INLINE lane lane_sums(lane x[LANES])
{
#pragma GCC unroll 3
    for (size_t count = LANES / 2; count > 0; count /= 2)
        EACH (i, count)
            x[i] = alternate(x[2 * i], x[2 * i + 1], 0) + alternate(x[2 * i], x[2 * i + 1], 1);
    return x[0];
}

INLINE double lane_sum(lane x)
{
#if LANES == 8
    return _mm512_reduce_add_pd(x);
#elif LANES == 4
    return (x[0] + x[2]) + (x[1] + x[3]);
#elif LANES == 2
    return x[0] + x[1];
#else
    return x;
#endif
}

#endif
