/* Kernels with the vector along a row: sums, inner products, and functions of each entry. */
#include "linalg/kernels/kernels.h"
#include "linalg/kernels/lane.h"

enum { CHAINS = 4 }; /* independent sums, to hide the latency of an addition */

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

static double dot(size_t n, const double *x, const double *y)
{
    lane sums[CHAINS] = {0};
    size_t i = 0;
    for (; i + CHAINS * LANES <= n; i += CHAINS * LANES)
        EACH (c, CHAINS)
            sums[c] += load(x + i + c * LANES) * load(y + i + c * LANES);
    for (; i + LANES <= n; i += LANES)
        sums[0] += load(x + i) * load(y + i);
    sums[1] += load_part(x + i, n - i) * load_part(y + i, n - i);
    return lane_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

/* Row i of A, times v. */
INLINE double row_times(size_t n, const double *row, const double *v)
{
    const size_t whole = (n - 1) / LANES * LANES;
    lane sum = load_part(row + whole, n - whole) * load_part(v + whole, n - whole);
    for (size_t j = 0; j < whole; j += LANES)
        sum += load(row + j) * load(v + j);
    return lane_sum(sum);
}

static double image_square(size_t rows, size_t n, const double *a, const double *v)
{
    double square = 0;
    for (size_t i = 0; i < rows; i++) {
        const double entry = row_times(n, a + i * n, v);
        square += entry * entry;
    }
    return square;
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

static inline lane exp_of_first(lane x, lane y)
{
    (void)y;
    return lane_exp(x);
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

static void times(size_t n, const double *x, const double *y, double *out)
{
    entrywise(product_of, n, x, y, out);
}

static void over(size_t n, const double *x, const double *y, double *out)
{
    entrywise(quotient_of, n, x, y, out);
}

static void exponential(size_t n, const double *x, double *out)
{
    entrywise(exp_of_first, n, x, x, out);
}

static void log_ratio(size_t n, const double *x, const double *y, double *out)
{
    entrywise(log_ratio_of, n, x, y, out);
}

const ro_dense_kernels RO_KERNEL(ro_dense) = {
    add, scale, add_products, dot, image_square, times, over, exponential, log_ratio};
