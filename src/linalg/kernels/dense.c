/* Kernels with the vector along a row: sums, inner products, and small matrix products. */
#include "linalg/kernels/kernels.h"
#include "linalg/kernels/lane.h"

static void add(size_t n, double a, const double *x, double b, const double *y, double *out)
{
    size_t i = 0;
    for (; i + LANES <= n; i += LANES)
        store(out + i, a * load(x + i) + b * load(y + i));
    for (; i < n; i++)
        out[i] = a * x[i] + b * y[i];
}

static void scale(size_t n, double a, const double *x, double *out)
{
    size_t i = 0;
    for (; i + LANES <= n; i += LANES)
        store(out + i, a * load(x + i));
    for (; i < n; i++)
        out[i] = a * x[i];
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
    const size_t chains = 4; /* independent sums, to hide the latency of an addition */
    lane sums[4] = {0};
    size_t i = 0;
    for (; i + chains * LANES <= n; i += chains * LANES)
#pragma GCC unroll 4
        for (size_t c = 0; c < chains; c++)
            sums[c] += load(x + i + c * LANES) * load(y + i + c * LANES);
    for (; i + LANES <= n; i += LANES)
        sums[0] += load(x + i) * load(y + i);
    double sum = lane_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
    for (; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

enum { TILE_ROWS = 4, TILE_VECTORS = 3 }; /* with one row of B and an entry of A: 16 registers */

#define EACH(index, count)                                                                         \
    _Pragma("GCC unroll 8") for (size_t index = 0; (index) < (count); (index)++)

/* A row narrower than a vector is padded with zeros. */
INLINE lane load_part(const double *from, size_t width)
{
    if (width == LANES)
        return load(from);
    lane x = {0};
    EACH (l, width)
        x[l] = from[l];
    return x;
}

/* The tile of C at row i and column j. At an edge a row or a vector moves back over its
 * neighbour, so some entries are computed twice and none is out of bounds. */
INLINE void multiply_tile(const ro_product *p, size_t i, size_t j, size_t vectors, size_t width)
{
    size_t rows[TILE_ROWS], cols[TILE_VECTORS];
    EACH (r, TILE_ROWS)
        rows[r] = i + r < p->m ? i + r : p->m - 1;
    EACH (v, vectors)
        cols[v] = v + 1 < vectors || j + vectors * LANES <= p->n ? j + v * LANES : p->n - width;

    lane sums[TILE_ROWS][TILE_VECTORS] = {0};
    const double *a = p->a, *b = p->b;
    /* The processor sees no pattern in the way that tiles cross A: fetch for a later one. */
    const size_t ahead = (i + (p->a_row == 1 ? 16 : TILE_ROWS)) * p->a_row;
    for (size_t l = 0; l < p->k; l++, a += p->a_col, b += p->b_row) {
        lane from_b[TILE_VECTORS];
        __builtin_prefetch(a + ahead + (l & 3) * p->a_row);
        EACH (v, vectors)
            from_b[v] = load_part(b + cols[v], width);
        EACH (r, TILE_ROWS)
            EACH (v, vectors)
                sums[r][v] += a[rows[r] * p->a_row] * from_b[v];
    }

    double *c = p->c;
    const size_t c_row = p->c_row;
    EACH (r, TILE_ROWS)
        EACH (v, vectors)
            sums[r][v] *= p->alpha;
    if (p->beta != 0)
        EACH (r, TILE_ROWS)
            EACH (v, vectors)
                sums[r][v] += p->beta * load_part(c + rows[r] * c_row + cols[v], width);
    EACH (r, TILE_ROWS)
        EACH (v, vectors) {
            const lane sum = sums[r][v];
            memcpy(c + rows[r] * c_row + cols[v], &sum, width * sizeof *c);
        }
}

/* A band of rows. A lone vector is never left for the end: it would move back over another tile. */
INLINE void multiply_rows(const ro_product *p, size_t i)
{
    const size_t end = p->lower && i + TILE_ROWS < p->n ? i + TILE_ROWS : p->n;
    for (size_t j = 0, left = (p->n + LANES - 1) / LANES; j < end;) {
        const size_t vectors = left == 2 || left == 4 ? 2 : 3;
        if (vectors == 2)
            multiply_tile(p, i, j, 2, LANES);
        else
            multiply_tile(p, i, j, 3, LANES);
        j += vectors * LANES;
        left -= vectors;
    }
}

INLINE void multiply_slab(const ro_product *p)
{
    EACH (width, LANES + 1)
        if (width > 0 && p->n == width) {
            for (size_t i = 0; i < p->m; i += TILE_ROWS)
                multiply_tile(p, i, 0, 1, width);
            return;
        }
    for (size_t i = 0; i < p->m; i += TILE_ROWS)
        multiply_rows(p, i);
}

/* The inner dimension goes in slabs, so that the rows of B in use stay in the cache. */
static void multiply(const ro_product *whole)
{
    const size_t slabs = whole->k / (whole->a_col == 1 ? 384 : 96) + 1;
    const size_t depth = (whole->k + slabs - 1) / slabs;
    ro_product p = *whole;
    size_t done = 0;
    do {
        p.k = whole->k - done < depth ? whole->k - done : depth;
        p.a = whole->a + done * p.a_col;
        p.b = whole->b + done * p.b_row;
        multiply_slab(&p);
        p.beta = 1;
        done += depth;
    } while (done < whole->k);
}

/* The last vector of a row moves back over its neighbour, where zeros stand in for v. */
static double image_square(size_t rows, size_t n, const double *a, const double *v)
{
    double square = 0;
    size_t i = 0;
    if (n >= LANES) {
        const size_t whole = (n - 1) / LANES * LANES;
        lane last = {0};
        for (size_t j = whole; j < n; j++)
            last[j + LANES - n] = v[j];
        for (; i + TILE_ROWS <= rows; i += TILE_ROWS) {
            lane sums[TILE_ROWS];
            EACH (r, TILE_ROWS)
                sums[r] = load(a + (i + r + 1) * n - LANES) * last;
            for (size_t j = 0; j < whole; j += LANES)
                EACH (r, TILE_ROWS)
                    sums[r] += load(a + (i + r) * n + j) * load(v + j);
            double band = 0;
            EACH (r, TILE_ROWS) {
                double entry = sums[r][0];
                EACH (l, LANES - 1)
                    entry += sums[r][l + 1];
                band += entry * entry;
            }
            square += band;
        }
    }
    for (; i < rows; i++) {
        double entry = 0;
        for (size_t j = 0; j < n; j++)
            entry += a[i * n + j] * v[j];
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
    lane a = splat(1), b = splat(1);
    for (size_t l = 0; i + l < n; l++) {
        a[l] = x[i + l];
        b[l] = y[i + l];
    }
    a = f(a, b);
    for (size_t l = 0; i + l < n; l++)
        out[i + l] = a[l];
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
    add, scale, add_products, dot, multiply, image_square, times, over, exponential, log_ratio};
