/* The closed forms with a point in each vector lane, and the way into and out of the lanes. */
#include "linalg/kernels/geodesic_chords.h"
#include "linalg/kernels/geodesic_forms.h"

INLINE void gather_of(size_t packs, size_t size, const double *items, size_t stride, lane *to)
{
    for (size_t p = 0; p < packs; p++, items += LANES * stride, to += size) {
        size_t e = 0;
        for (; e + LANES <= size; e += LANES) {
            lane tile[LANES];
            EACH (l, LANES)
                tile[l] = load(items + l * stride + e);
            transpose_lanes(tile);
            EACH (l, LANES)
                to[e + l] = tile[l];
        }
        for (; e < size; e++) {
            lane entry = {0};
            EACH (l, LANES)
                entry[l] = items[l * stride + e];
            to[e] = entry;
        }
    }
}

INLINE void scatter_of(size_t packs, size_t size, const lane *from, double *items, size_t stride)
{
    for (size_t p = 0; p < packs; p++, items += LANES * stride, from += size) {
        size_t e = 0;
        for (; e + LANES <= size; e += LANES) {
            lane tile[LANES];
            EACH (l, LANES)
                tile[l] = from[e + l];
            transpose_lanes(tile);
            EACH (l, LANES)
                store(items + l * stride + e, tile[l]);
        }
        for (; e < size; e++)
            EACH (l, LANES)
                items[l * stride + e] = from[e][l];
    }
}

static void gather(size_t packs, size_t size, const double *items, size_t stride, double *to)
{
    if (size == 1 && stride == 1)
        memcpy(to, items, packs * sizeof(lane));
    else if (size == 9)
        gather_of(packs, 9, items, stride, (lane *)to);
    else
        gather_of(packs, size, items, stride, (lane *)to);
}

static void scatter(size_t packs, size_t size, const double *from, double *items, size_t stride)
{
    if (size == 1 && stride == 1)
        memcpy(items, from, packs * sizeof(lane));
    else if (size == 9)
        scatter_of(packs, 9, (const lane *)from, items, stride);
    else
        scatter_of(packs, size, (const lane *)from, items, stride);
}

/* The inner products of LANES items, of which those past `last` repeat it. */
INLINE lane pack_dots(size_t last, size_t size, const double *x, size_t x_stride, const double *y,
                      size_t y_stride)
{
    const size_t whole = (size - 1) / LANES * LANES;
    lane partial[LANES];
    EACH (l, LANES)
        partial[l] = load_part(x + ro_min(l, last) * x_stride + whole, size - whole) *
                     load_part(y + ro_min(l, last) * y_stride + whole, size - whole);
    for (size_t e = 0; e < whole; e += LANES)
        EACH (l, LANES)
            partial[l] +=
                load(x + ro_min(l, last) * x_stride + e) * load(y + ro_min(l, last) * y_stride + e);
    return lane_sums(partial);
}

static void dots(size_t count, size_t size, ro_strided x, ro_strided y, ro_strided out)
{
    for (size_t i = 0; i < count; i += LANES) {
        const lane found = pack_dots(count - i - 1, size, x.values + i * x.stride, x.stride,
                                     y.values + i * y.stride, y.stride);
        EACH (l, LANES)
            if (i + l < count)
                out.values[(i + l) * out.stride] = found[l];
    }
}

static void sums(size_t count, size_t size, ro_strided x, double t, ro_strided y, ro_strided out)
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

const struct ro_geodesic_kernels RO_KERNEL(ro_geodesic_wide) = {
    LANES, CLOSED_FORMS, gather, scatter, dots, sums, chords, pull};
