/* Kernels on arrays: sums, inner products, and functions of each entry. */
#include "linalg/kernels/kernels.h"
#include "linalg/kernels/lane.h"

enum {
    CHAINS = 4,
    ROUND = CHAINS * LANES
}; /* independent sums, to hide the latency of an addition */

static void add(size_t n, double a, const double *x, double b, const double *y, double *out)
{
    size_t i = 0;
    for (; i + LANES <= n; i += LANES)
        store(out + i, a * load(x + i) + b * load(y + i));
    if (i < n)
        store_part(out + i, a * load_part(x + i, n - i) + b * load_part(y + i, n - i), n - i);
}

static void scale(size_t n, double a, const double *x, double *out)
{
    size_t i = 0;
    for (; i + LANES <= n; i += LANES)
        store(out + i, a * load(x + i));
    if (i < n)
        store_part(out + i, a * load_part(x + i, n - i), n - i);
}

static void add_products(size_t n, const double *x, const double *y, double *sums)
{
    size_t i = 0;
    for (; i + LANES <= n; i += LANES)
        store(sums + i, load(sums + i) + load(x + i) * load(y + i));
    for (; i < n; i++)
        sums[i] += x[i] * y[i];
}

INLINE double sum_products(size_t n, const double *x, const double *y)
{
    lane sums[CHAINS] = {0};
    size_t i = 0;
    for (; i + ROUND <= n; i += ROUND)
        EACH (c, CHAINS)
            sums[c] += load(x + i + c * LANES) * load(y + i + c * LANES);
    for (; i + LANES <= n; i += LANES)
        sums[0] += load(x + i) * load(y + i);
    sums[1] += load_part(x + i, n - i) * load_part(y + i, n - i);
    return lane_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

/* A square reads each entry once. */
static double dot(size_t n, const double *x, const double *y)
{
    return x == y ? sum_products(n, x, x) : sum_products(n, x, y);
}

static bool within(size_t n, const double *x, double low, double high)
{
    unsigned inside = ALL_LANES;
    size_t i = 0;
    for (; i + LANES <= n; i += LANES)
        inside &= bits(load(x + i) >= low) & bits(load(x + i) <= high);
    for (; i < n; i++)
        inside = x[i] >= low && x[i] <= high ? inside : 0;
    return inside == ALL_LANES;
}

/* out = f(x, y), entry by entry. The last lanes are filled with ones. */
INLINE void entrywise(lane (*f)(lane, lane), size_t n, const double *x, const double *y,
                      double *out)
{
    size_t i = 0;
    for (; i + LANES <= n; i += LANES)
        store(out + i, f(load(x + i), load(y + i)));
    if (i == n)
        return;
    const lane ones = splat(1), padding = ones - load_part((const double *)&ones, n - i);
    store_part(out + i, f(load_part(x + i, n - i) + padding, load_part(y + i, n - i) + padding),
               n - i);
}

static inline lane product_of(lane x, lane y)
{
    return x * y;
}

static inline lane quotient_of(lane x, lane y)
{
    return x / y;
}

/* Near 1 the second term restores what rounding took from the ratio. */
static inline lane log_ratio_of(lane x, lane y)
{
    const lane ratio = x / y;
    if (bits((ratio > 1e-300) & (ratio < 1e300)) != ALL_LANES)
        return lane_log(x) - lane_log(y);
    const lane lost = ((x - y) - (ratio - 1) * y) / x;
    return lane_log(ratio) + choose(ratio > 0.5, lost, splat(0));
}

/* The arc tangent of a quotient is faster than atan2, and as accurate. */
static inline lane angle_of(lane sine, lane cosine)
{
    const lane acute = lane_atan(sine / lane_abs(cosine));
    return choose(cosine < 0, M_PI - acute, acute);
}

static inline lane arc_of(lane square, lane cosine)
{
    return angle_of(lane_sqrt(lane_max(square - cosine * cosine, splat(0))), cosine);
}

#define OF_FIRST(name, formula)                                                                    \
    static inline lane name(lane x, lane y)                                                        \
    {                                                                                              \
        (void)y;                                                                                   \
        return formula;                                                                            \
    }

OF_FIRST(exp_of, lane_exp(x))
OF_FIRST(cos_of, lane_cos(x))
OF_FIRST(sinc_of, choose(x == 0, splat(1), lane_sin(x) / x))
OF_FIRST(sqrt_of, lane_sqrt(x))
OF_FIRST(sign_of, with_sign(splat(1), x))

static void map(ro_map f, size_t n, const double *x, const double *y, double *out)
{
#define CASE(name, function)                                                                       \
    case name:                                                                                     \
        entrywise(function, n, x, y, out);                                                         \
        return
    switch (f) {
        CASE(RO_TIMES, product_of);
        CASE(RO_OVER, quotient_of);
        CASE(RO_LOG_RATIO, log_ratio_of);
        CASE(RO_ANGLE, angle_of);
        CASE(RO_ARC, arc_of);
        CASE(RO_EXP, exp_of);
        CASE(RO_COS, cos_of);
        CASE(RO_SINC, sinc_of);
        CASE(RO_SQRT, sqrt_of);
        CASE(RO_SIGN, sign_of);
    }
}

const ro_dense_kernels RO_KERNEL(ro_dense) = {add, scale, add_products, dot, within, map};
