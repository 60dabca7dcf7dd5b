/* Kernels across the rows of a matrix: a number for each row, and transposition. */
#include "linalg/kernels/geodesic.h"
#include "linalg/kernels/lane.h"

/* The inner products of LANES rows, of which those past `last` repeat it. */
INLINE lane band_dots(size_t last, size_t n, const double *x, size_t x_row, const double *y,
                      size_t y_row)
{
    const size_t whole = (n - 1) / LANES * LANES;
    lane sums[LANES];
    EACH (r, LANES)
        sums[r] = load_part(x + ro_min(r, last) * x_row + whole, n - whole) *
                  load_part(y + ro_min(r, last) * y_row + whole, n - whole);
    for (size_t j = 0; j < whole; j += LANES)
        EACH (r, LANES)
            sums[r] +=
                load(x + ro_min(r, last) * x_row + j) * load(y + ro_min(r, last) * y_row + j);
    return lane_sums(sums);
}

static void dots(size_t rows, size_t n, const double *x, const double *y, size_t y_row, double *out)
{
    size_t i = 0;
    for (; n == 2 && y_row == 2 && i + LANES <= rows; i += LANES) {
        const lane first = load(x + 2 * i) * load(y + 2 * i);
        const lane second = load(x + 2 * i + LANES) * load(y + 2 * i + LANES);
        store(out + i, alternate(first, second, 0) + alternate(first, second, 1));
    }
    for (; i + LANES <= rows; i += LANES)
        store(out + i, band_dots(LANES, n, x + i * n, n, y + i * y_row, y_row));
    if (i < rows)
        store_part(out + i, band_dots(rows - i - 1, n, x + i * n, n, y + i * y_row, y_row),
                   rows - i);
}

void RO_KERNEL(ro_strided_dots)(size_t count, size_t size, ro_strided x, ro_strided y,
                                ro_strided out)
{
    for (size_t i = 0; i < count; i += LANES) {
        const lane found = band_dots(count - i - 1, size, x.values + i * x.stride, x.stride,
                                     y.values + i * y.stride, y.stride);
        EACH (l, LANES)
            if (i + l < count)
                out.values[(i + l) * out.stride] = found[l];
    }
}

void RO_KERNEL(ro_strided_sums)(size_t count, size_t size, ro_strided x, double t, ro_strided y,
                                ro_strided out)
{
    if (x.stride == size && out.stride == size && (t == 0 || y.stride == size)) {
        size *= count;
        count = 1;
    }
    for (size_t i = 0; i < count; i++) {
        const double *a = x.values + i * x.stride, *b = y.values + i * y.stride;
        double *sum = out.values + i * out.stride;
        size_t e = 0;
        for (; e + LANES <= size; e += LANES)
            store(sum + e, t == 0 ? load(a + e) : (lane)(load(a + e) + t * load(b + e)));
        EACH (l, LANES - 1)
            if (e + l < size)
                sum[e + l] = t == 0 ? a[e + l] : a[e + l] + t * b[e + l];
    }
}

/* Vector v of the array that has each of LANES numbers n times over. */
INLINE lane stretch(const double *x, size_t n, size_t v)
{
#if LANES == 8
    const mask entries = (mask){0, 1, 2, 3, 4, 5, 6, 7} + (int64_t)(v * LANES);
    return _mm512_permutexvar_pd((__m512i)(entries / (int64_t)n), load(x));
#else
    lane stretched = {0};
    EACH (l, LANES)
        stretched[l] = x[(v * LANES + l) / n];
    return stretched;
#endif
}

/* Rows so short that a vector holds several. */
INLINE void add_short(size_t rows, size_t n, const double *a, const double *x, const double *b,
                      const double *y, double *out)
{
    size_t i = 0;
    for (; i + LANES <= rows; i += LANES)
        EACH (v, n) {
            const size_t at = i * n + v * LANES;
            store(out + at,
                  stretch(a + i, n, v) * load(x + at) + stretch(b + i, n, v) * load(y + at));
        }
    for (; i < rows; i++)
        EACH (j, n)
            out[i * n + j] = a[i] * x[i * n + j] + b[i] * y[i * n + j];
}

/* The last vector of a row moves back over its neighbour, and is read before that is written. */
static void add(size_t rows, size_t n, const double *a, const double *x, const double *b,
                const double *y, double *out)
{
    if (n == 2) {
        add_short(rows, 2, a, x, b, y, out);
        return;
    }
    if (n == 3) {
        add_short(rows, 3, a, x, b, y, out);
        return;
    }
    for (size_t i = 0; i < rows; i++, x += n, y += n, out += n) {
        const double first = a[i], second = b[i];
        if (n < LANES) {
            for (size_t j = 0; j < n; j++)
                out[j] = first * x[j] + second * y[j];
            continue;
        }
        const lane end = first * load(x + n - LANES) + second * load(y + n - LANES);
        for (size_t j = 0; j + LANES < n; j += LANES)
            store(out + j, first * load(x + j) + second * load(y + j));
        store(out + n - LANES, end);
    }
}

/* A tile has at most LANES rows and columns, and zeros past them. */
INLINE void load_tile(const double *a, size_t row, size_t rows, size_t cols, lane tile[LANES])
{
    EACH (r, LANES)
        tile[r] = r >= rows       ? splat(0)
                  : cols == LANES ? load(a + r * row)
                                  : load_part(a + r * row, cols);
}

INLINE void store_tile(double *a, size_t row, size_t rows, size_t cols, const lane tile[LANES])
{
    EACH (r, LANES)
        if (r < rows && cols == LANES)
            store(a + r * row, tile[r]);
        else if (r < rows)
            store_part(a + r * row, tile[r], cols);
}

INLINE void transpose_tile(const double *a, size_t a_row, size_t rows, size_t cols, double *out,
                           size_t out_row)
{
    lane tile[LANES];
    load_tile(a, a_row, rows, cols, tile);
    transpose_lanes(tile);
    store_tile(out, out_row, cols, rows, tile);
}

static void transpose(size_t rows, size_t cols, const double *a, size_t a_row, double *out,
                      size_t out_row)
{
    for (size_t i = 0; i < rows; i += LANES)
        for (size_t j = 0; j < cols; j += LANES)
            if (i + LANES <= rows && j + LANES <= cols)
                transpose_tile(a + i * a_row + j, a_row, LANES, LANES, out + j * out_row + i,
                               out_row);
            else
                transpose_tile(a + i * a_row + j, a_row, ro_min(rows - i, LANES),
                               ro_min(cols - j, LANES), out + j * out_row + i, out_row);
}

typedef struct {
    const double *a;
    double *out;
    size_t row;
    double own, other, sign;
} reflection;

/* The tile at (i, j), which is not above the diagonal, and the one opposite. */
INLINE void reflect_tiles(reflection f, size_t i, size_t j, size_t rows, size_t cols, bool diagonal)
{
    lane lower[LANES], upper[LANES], column = {0};
    load_tile(f.a + i * f.row + j, f.row, rows, cols, lower);
    if (f.other != 0) {
        load_tile(f.a + j * f.row + i, f.row, cols, rows, upper);
        transpose_lanes(upper);
        EACH (r, LANES)
            lower[r] = f.own * lower[r] + f.other * upper[r];
    }
    EACH (r, LANES) {
        upper[r] = f.sign * lower[r];
        column[r] = (double)r;
    }
    transpose_lanes(upper);
    if (diagonal)
        EACH (r, LANES)
            lower[r] = choose(column > (double)r, upper[r], lower[r]);
    else
        store_tile(f.out + j * f.row + i, f.row, cols, rows, upper);
    store_tile(f.out + i * f.row + j, f.row, rows, cols, lower);
}

static void reflect(size_t n, const double *a, size_t row, double own, double other, double sign,
                    double *out)
{
    const reflection f = {a, out, row, own, other, sign};
    for (size_t i = 0; i < n; i += LANES) {
        const size_t rows = ro_min(n - i, LANES);
        for (size_t j = 0; j < i; j += LANES)
            if (rows == LANES)
                reflect_tiles(f, i, j, LANES, LANES, false);
            else
                reflect_tiles(f, i, j, rows, LANES, false);
        reflect_tiles(f, i, i, rows, rows, true);
    }
}

const ro_row_kernels RO_KERNEL(ro_rows) = {dots, add, transpose, reflect};
