#include "formula/kernels.h"

#include "linalg/kernels/kernels.h"
#include "linalg/kernels/lane.h"

#include <float.h>

enum { CHAINS = 4, ROUND = CHAINS * LANES }; /* vectors at a time, to hide the latency of a sum */

/* `count` lanes at any stride; the others are 1, which is in every function's domain. */
INLINE lane fetch(const double *from, ptrdiff_t stride, ptrdiff_t count)
{
    if (stride == 0)
        return splat(*from);
    if (stride == 1 && count == LANES)
        return load(from);
    lane x = splat(1);
    EACH (l, LANES)
        if ((ptrdiff_t)l < count)
            LANE(x, l) = from[(ptrdiff_t)l * stride];
    return x;
}

INLINE void put(double *to, ptrdiff_t stride, ptrdiff_t count, lane x)
{
    if (stride == 1 && count == LANES) {
        store(to, x);
        return;
    }
    EACH (l, LANES)
        if ((ptrdiff_t)l < count)
            to[(ptrdiff_t)l * stride] = LANE(x, l);
}

/* ---- Functions of each entry */

LANE_FUNCTION(log1p)
LANE_FUNCTION(expm1)
LANE_FUNCTION(tanh)
LANE_FUNCTION(acos)
LANE_FUNCTION(acosh)

INLINE lane lane_sinh(lane x)
{
    const lane m = lane_expm1(lane_abs(x));
    return with_sign((m + m / (m + 1)) / 2, x);
}

INLINE lane lane_cosh(lane x)
{
    const lane e = lane_exp(lane_abs(x));
    return 0.5 * e + 0.5 / e;
}

INLINE lane each_pair(double (*f)(double, double), lane x, lane y)
{
    for (unsigned l = 0; l < LANES; l++)
        LANE(x, l) = f(LANE(x, l), LANE(y, l));
    return x;
}

#define lane_pow(x, y) each_pair(pow, x, y)
#define lane_atan2(x, y) each_pair(atan2, x, y)

/* The inner product of a unit vector with itself may miss 1 by rounding, on the wrong side. */
static const double near_one = 64 * DBL_EPSILON;

INLINE lane snap_to_one(lane x)
{
    return choose((lane_abs(x) > 1) & (lane_abs(x) < 1 + near_one), with_sign(splat(1), x), x);
}

INLINE lane lift_to_one(lane x)
{
    return choose((x < 1) & (x > 1 - near_one), splat(1), x);
}

INLINE void map_rows(lane (*f)(lane, lane), const ro_sweep *s, ro_stride along)
{
    const double a = s->a, b = s->b;
    for (ptrdiff_t r = 0; r < s->across.length; r++) {
        const double *x = s->x + r * s->across.x, *y = s->y + r * s->across.y;
        double *out = s->out + r * s->across.out;
        const double held = *y; /* in a register, which the result cannot alias */
        ptrdiff_t i = 0;
        for (; i + LANES <= along.length; i += LANES)
            put(out + i * along.out, along.out, LANES,
                f(a * fetch(x + i * along.x, along.x, LANES),
                  b * fetch(along.y ? y + i * along.y : &held, along.y, LANES)));
        const ptrdiff_t left = along.length - i;
        if (left)
            put(out + i * along.out, along.out, left,
                f(a * fetch(x + i * along.x, along.x, left),
                  b * fetch(y + i * along.y, along.y, left)));
    }
}

/* The usual strides are constants in copies of the loop. */
INLINE void map_with(lane (*f)(lane, lane), bool binary, const ro_sweep *s)
{
    const ro_stride along = s->along;
    if (along.out == 1 && along.x == 1 && along.y == 0)
        map_rows(f, s, (ro_stride){along.length, 1, 1, 0});
    else if (binary && along.out == 1 && along.x == 1 && along.y == 1)
        map_rows(f, s, (ro_stride){along.length, 1, 1, 1});
    else if (binary && along.out == 1 && along.x == 0 && along.y == 1)
        map_rows(f, s, (ro_stride){along.length, 1, 0, 1});
    else
        map_rows(f, s, (ro_stride){along.length, along.out, along.x, binary ? along.y : 0});
}

#define DEFINE(constant, name, value, by_x, by_y, on_complex)                                      \
    INLINE lane value_of_##constant(lane x, lane y)                                                \
    {                                                                                              \
        (void)y;                                                                                   \
        return value;                                                                              \
    }                                                                                              \
    static void map_##constant(const ro_sweep *s)                                                  \
    {                                                                                              \
        const char *const second = by_y;                                                           \
        map_with(value_of_##constant, second != NULL, s);                                          \
    }
RO_ENTRYWISE(DEFINE)

static void map(ro_entrywise f, const ro_sweep *s)
{
#define LIST(constant, name, value, by_x, by_y, on_complex) map_##constant,
    static void (*const maps[])(const ro_sweep *) = {RO_ENTRYWISE(LIST)};
    maps[f](s);
}

/* ---- Sums of products, and maxima. `peak` chooses between them. */

INLINE lane neutral(bool peak)
{
    return splat(peak ? -INFINITY : 0);
}

INLINE lane join(lane a, lane b, bool peak)
{
    if (peak)
        return lane_max(a, b);
    return a + b;
}

INLINE lane term(const ro_sweep *s, ro_stride along, const double *x, const double *y, ptrdiff_t i,
                 ptrdiff_t count, bool peak)
{
    return fetch(x + i * along.x, along.x, count) *
           fetch(peak ? &s->a : y + i * along.y, peak ? 0 : along.y, count);
}

/* Some vectors of the result, of `count` lanes each. */
INLINE void reduce_deep(const ro_sweep *s, ro_stride along, double *out, const double *x,
                        const double *y, size_t vectors, ptrdiff_t count, bool peak)
{
    lane sums[CHAINS];
    EACH (v, vectors)
        sums[v] = neutral(peak);
    for (ptrdiff_t k = s->depth.length; k > 0; k--, x += s->depth.x, y += s->depth.y)
        EACH (v, vectors)
            sums[v] = join(sums[v], term(s, along, x, y, (ptrdiff_t)v * LANES, count, peak), peak);
    EACH (v, vectors) {
        double *to = out + (ptrdiff_t)v * LANES * along.out;
        lane sum = (peak ? 1 : s->a) * sums[v];
        if (s->add)
            sum = join(sum, fetch(to, along.out, count), peak);
        put(to, along.out, count, sum);
    }
}

INLINE void reduce_each_deep(const ro_sweep *s, ro_stride along, bool peak)
{
    for (ptrdiff_t r = 0; r < s->across.length; r++) {
        const double *x = s->x + r * s->across.x, *y = s->y + r * s->across.y;
        double *out = s->out + r * s->across.out;
#define FROM(i) s, along, out + (i)*along.out, x + (i)*along.x, y + (i)*along.y
        ptrdiff_t i = 0;
        for (; i + ROUND <= along.length; i += ROUND)
            reduce_deep(FROM(i), CHAINS, LANES, peak);
        for (; i + LANES <= along.length; i += LANES)
            reduce_deep(FROM(i), 1, LANES, peak);
        if (i < along.length)
            reduce_deep(FROM(i), 1, along.length - i, peak);
    }
}

/* `height` entries of the result, each from a whole loop along. */
INLINE void reduce_along(const ro_sweep *s, ro_stride along, ptrdiff_t row, size_t height,
                         bool peak)
{
    const size_t chains = CHAINS / height;
    const ptrdiff_t round = (ptrdiff_t)chains * LANES;
    lane sums[CHAINS];
    EACH (v, CHAINS)
        sums[v] = neutral(peak);
    for (ptrdiff_t k = 0; k < s->depth.length; k++) {
        const double *x = s->x + row * s->across.x + k * s->depth.x;
        const double *y = s->y + row * s->across.y + k * s->depth.y;
#define TERM(r, i, count)                                                                          \
    term(s, along, x + (ptrdiff_t)(r)*s->across.x, y + (ptrdiff_t)(r)*s->across.y, i, count, peak)
        ptrdiff_t i = 0;
        for (; i + round <= along.length; i += round)
            EACH (v, CHAINS)
                sums[v] = join(sums[v],
                               TERM(v % height, i + (ptrdiff_t)(v / height) * LANES, LANES), peak);
        for (; i + LANES <= along.length; i += LANES)
            EACH (r, height)
                sums[r] = join(sums[r], TERM(r, i, LANES), peak);
        for (; i < along.length; i++)
            EACH (r, height) {
                lane last = neutral(peak);
                LANE(last, 0) = LANE(TERM(r, i, 1), 0);
                sums[r] = join(sums[r], last, peak);
            }
    }
    EACH (r, height) {
        lane sum = sums[r];
        EACH (c, chains - 1)
            sum = join(sum, sums[r + (c + 1) * height], peak);
        double *out = s->out + (row + (ptrdiff_t)r) * s->across.out;
        double total = peak ? -INFINITY : s->a * lane_sum(sum);
        EACH (l, LANES)
            total = peak && LANE(sum, l) > total ? LANE(sum, l) : total;
        *out = !s->add ? total : peak ? (*out > total ? *out : total) : *out + total;
    }
}

INLINE void reduce(const ro_sweep *s, ro_stride along, bool peak)
{
    if (along.out) {
        reduce_each_deep(s, along, peak);
        return;
    }
    ptrdiff_t row = 0;
    for (; row + CHAINS <= s->across.length; row += CHAINS)
        reduce_along(s, along, row, CHAINS, peak);
    for (; row < s->across.length; row++)
        reduce_along(s, along, row, 1, peak);
}

static ro_stride swapped(ro_stride loop)
{
    return (ro_stride){loop.length, loop.out, loop.y, loop.x};
}

/* The copy of the sweep cannot alias the result, so that it stays in registers. */
static void products(const ro_sweep *sweep)
{
    ro_sweep s = *sweep;
    if (s.along.x == 0)
        s = (ro_sweep){s.out, s.y, s.x,  swapped(s.along), swapped(s.across), swapped(s.depth),
                       s.a,   s.b, s.add};
    const ptrdiff_t n = s.along.length;
    if (s.along.x != 1 || (size_t)s.along.y > 1 || (size_t)s.along.out > 1)
        reduce(&s, s.along, false);
    else if (s.along.out && s.along.y)
        reduce(&s, (ro_stride){n, 1, 1, 1}, false);
    else if (s.along.out)
        reduce(&s, (ro_stride){n, 1, 1, 0}, false);
    else if (s.along.y)
        reduce(&s, (ro_stride){n, 0, 1, 1}, false);
    else
        reduce(&s, (ro_stride){n, 0, 1, 0}, false);
}

static void peaks(const ro_sweep *sweep)
{
    const ro_sweep s = *sweep;
    if (s.along.x == 1 && s.along.out == 1)
        reduce(&s, (ro_stride){s.along.length, 1, 1, 0}, true);
    else
        reduce(&s, s.along, true);
}

/* ---- Rows of a table */

/* The entries of row k of a sparse matrix. A row that is picked is one entry with the weight 1. */
typedef struct {
    const size_t *columns;
    const double *weights;
    size_t count;
} entries;

INLINE entries entries_of(const ro_transfer *t, ptrdiff_t k)
{
    static const double one = 1;
    if (!t->starts)
        return (entries){t->rows + k, &one, 1};
    const size_t first = t->starts[t->rows[k]];
    return (entries){t->columns + first, t->weights + first, t->starts[t->rows[k] + 1] - first};
}

INLINE void gather_vectors(const ro_transfer *t, entries e, ptrdiff_t j, double *row,
                           size_t vectors, ptrdiff_t count)
{
    lane sums[CHAINS] = {0};
    for (size_t i = 0; i < e.count; i++) {
        const double *from = t->table + (ptrdiff_t)e.columns[i] * t->table_row + j;
        EACH (v, vectors)
            sums[v] += e.weights[i] * fetch(from + v * LANES, 1, count);
    }
    EACH (v, vectors)
        put(row + j + v * LANES, 1, count, sums[v]);
}

/* The last vector of a row moves back over its neighbour. */
INLINE void gather_rows(const ro_transfer *t)
{
    for (ptrdiff_t k = 0; k < t->count; k++) {
        const entries e = entries_of(t, k);
        double *row = t->block + k * t->block_row;
        ptrdiff_t j = 0;
        for (; j + ROUND <= t->width; j += ROUND)
            gather_vectors(t, e, j, row, CHAINS, LANES);
        for (; j + ROUND / 2 <= t->width; j += ROUND / 2)
            gather_vectors(t, e, j, row, CHAINS / 2, LANES);
        for (; t->width >= LANES && j < t->width; j += LANES)
            gather_vectors(t, e, j + LANES > t->width ? t->width - LANES : j, row, 1, LANES);
        for (; j < t->width; j++)
            gather_vectors(t, e, j, row, 1, 1);
    }
}

INLINE void scatter_rows(const ro_transfer *t)
{
    for (ptrdiff_t k = 0; k < t->count; k++) {
        const entries e = entries_of(t, k);
        const double *row = t->block + k * t->block_row;
        for (size_t i = 0; i < e.count; i++) {
            double *to = t->table + (ptrdiff_t)e.columns[i] * t->table_row;
            const double weight = t->scale * e.weights[i];
            ptrdiff_t j = 0;
            for (; j + LANES <= t->width; j += LANES)
                store(to + j, load(to + j) + weight * load(row + j));
            for (; j < t->width; j++)
                to[j] += weight * row[j];
        }
    }
}

/* The table's rows for the lanes from k. Past the last, the first is taken again. */
INLINE void rows_for_lanes(const ro_transfer *t, ptrdiff_t k, double *rows[LANES])
{
    enum { AHEAD = 16 }; /* rows, so that one that is far away arrives in time */
    EACH (l, LANES) {
        const ptrdiff_t at = k + (ptrdiff_t)l;
        rows[l] = t->table + (ptrdiff_t)t->rows[at < t->count ? at : k] * t->table_row;
        if (t->width >= LANES && at + AHEAD < t->count) {
            const double *later = t->table + (ptrdiff_t)t->rows[at + AHEAD] * t->table_row;
            __builtin_prefetch(later);
            __builtin_prefetch(later + t->width - 1);
        }
    }
}

INLINE void gather_lanes(const ro_transfer *t)
{
    for (ptrdiff_t k = 0; k < t->count; k += LANES) {
        double *rows[LANES];
        rows_for_lanes(t, k, rows);
        lane x[LANES];
        ptrdiff_t j = 0;
        for (; j + LANES <= t->width; j += LANES) {
            EACH (l, LANES)
                x[l] = load(rows[l] + j);
            transpose_lanes(x);
            EACH (l, LANES)
                store(t->block + (j + (ptrdiff_t)l) * t->block_column + k, x[l]);
        }
        for (; j < t->width; j++) {
            lane column = splat(0);
            EACH (l, LANES)
                LANE(column, l) = rows[l][j];
            store(t->block + j * t->block_column + k, column);
        }
    }
}

INLINE void scatter_lanes(const ro_transfer *t)
{
    for (ptrdiff_t k = 0; k < t->count; k += LANES) {
        double *rows[LANES];
        rows_for_lanes(t, k, rows);
        lane x[LANES];
        ptrdiff_t j = 0;
        for (; j + LANES <= t->width && k + LANES <= t->count; j += LANES) {
            EACH (l, LANES)
                x[l] = load(t->block + (j + (ptrdiff_t)l) * t->block_column + k);
            transpose_lanes(x);
            EACH (l, LANES)
                store(rows[l] + j, load(rows[l] + j) + t->scale * x[l]);
        }
        for (; j < t->width; j++)
            EACH (l, LANES)
                if (k + (ptrdiff_t)l < t->count)
                    rows[l][j] += t->scale * t->block[j * t->block_column + k + (ptrdiff_t)l];
    }
}

static void gather(const ro_transfer *transfer)
{
    const ro_transfer t = *transfer;
    if (t.block_column != 1)
        gather_lanes(&t);
    else if (t.starts || t.width > 1)
        gather_rows(&t);
    else
        for (ptrdiff_t k = 0; k < t.count; k++)
            t.block[k * t.block_row] = t.table[(ptrdiff_t)t.rows[k] * t.table_row];
}

static void scatter(const ro_transfer *transfer)
{
    const ro_transfer t = *transfer;
    if (t.block_column != 1)
        scatter_lanes(&t);
    else if (t.starts || t.width > 1)
        scatter_rows(&t);
    else
        for (ptrdiff_t k = 0; k < t.count; k++)
            t.table[(ptrdiff_t)t.rows[k] * t.table_row] += t.scale * t.block[k * t.block_row];
}

const ro_formula_kernels RO_KERNEL(ro_formula_kernels) = {map, products, peaks, gather, scatter};
