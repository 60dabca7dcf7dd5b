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

/* ---- Sparse rows. A strip of the dense row stays in registers; its last vector may be narrow. */

enum { STRIP_VECTORS = 4, STRIP = STRIP_VECTORS * LANES };

INLINE void sparse_strip(const ro_sparse_row *a, size_t vectors, size_t narrow, double *x,
                         size_t x_row, double *y, bool scatters)
{
    lane held[STRIP_VECTORS];
    EACH (v, vectors)
        held[v] = narrow ? load_part(y, narrow) : load(y + v * LANES);
    const ro_sparse_row entries = *a;
    for (size_t e = 0; e < entries.count; e++) {
        double *row = x + entries.columns[e] * x_row;
        const double value = entries.values[e];
        EACH (v, vectors) {
            const lane part = narrow ? load_part(row, narrow) : load(row + v * LANES);
            if (!scatters)
                held[v] += value * part;
            else if (narrow)
                store_part(row, part + value * held[v], narrow);
            else
                store(row + v * LANES, part + value * held[v]);
        }
    }
    if (scatters)
        return;
    EACH (v, vectors)
        if (narrow)
            store_part(y, held[v], narrow);
        else
            store(y + v * LANES, held[v]);
}

INLINE void sparse_strips(const ro_sparse_row *a, size_t n, double *x, size_t x_row, double *y,
                          bool scatters)
{
    size_t j = 0;
    for (; j + STRIP <= n; j += STRIP)
        sparse_strip(a, STRIP_VECTORS, 0, x + j, x_row, y + j, scatters);
    const size_t left = (n - j) / LANES, whole = j + left * LANES;
    EACH (v, STRIP_VECTORS - 1)
        if (left == v + 1)
            sparse_strip(a, v + 1, 0, x + j, x_row, y + j, scatters);
    if (whole < n)
        sparse_strip(a, 1, n - whole, x + whole, x_row, y + whole, scatters);
}

static void gather(const ro_sparse_row *a, size_t n, const double *x, size_t x_row, double *out)
{
    sparse_strips(a, n, (double *)x, x_row, out, false);
}

static void scatter(const ro_sparse_row *a, size_t n, const double *y, double *x, size_t x_row)
{
    sparse_strips(a, n, x, x_row, (double *)y, true);
}

const ro_dense_kernels RO_KERNEL(ro_dense) = {add,    scale, add_products, dot,
                                              within, map,   gather,       scatter};
