/* The closed forms with a point in each vector lane, and the way into and out of the lanes. */
#include "linalg/kernels/geodesic_chords.h"
#include "linalg/kernels/geodesic_forms.h"
#include "linalg/kernels/geodesic_frame.h"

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
#pragma GCC unroll 3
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
#pragma GCC unroll 3
        for (; e < size; e++)
            EACH (l, LANES)
                items[l * stride + e] = from[e][l];
    }
}

static void gather(size_t packs, size_t size, const double *items, size_t stride, double *to)
{
    if (size == 1 && stride == 1)
        memcpy(to, items, packs * sizeof(lane));
    else if (size == 3)
        gather_of(packs, 3, items, stride, (lane *)to);
    else if (size == 9)
        gather_of(packs, 9, items, stride, (lane *)to);
    else
        gather_of(packs, size, items, stride, (lane *)to);
}

static void scatter(size_t packs, size_t size, const double *from, double *items, size_t stride)
{
    if (size == 1 && stride == 1)
        memcpy(items, from, packs * sizeof(lane));
    else if (size == 3)
        scatter_of(packs, 3, (const lane *)from, items, stride);
    else if (size == 9)
        scatter_of(packs, 9, (const lane *)from, items, stride);
    else
        scatter_of(packs, size, (const lane *)from, items, stride);
}

const struct ro_geodesic_kernels RO_KERNEL(ro_geodesic_wide) = {
    LANES,
    {CLOSED_FORMS, [RO_STIEFEL] = FRAME_FORMS, [RO_GRASSMANN] = FRAME_FORMS,
     [RO_ROTATIONS] = FRAME_FORMS},
    gather,
    scatter,
    RO_KERNEL(ro_strided_dots),
    RO_KERNEL(ro_strided_sums),
    chords,
    pull};
