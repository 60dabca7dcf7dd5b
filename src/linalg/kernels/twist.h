/* An eigenvector of a tridiagonal matrix T in each lane, from its eigenvalue x. T - x is factored
 * from both ends. Where the two meet with the least pivot, the eigenvector is large: it is set to 1
 * there, and the factors give the rest (Parlett and Dhillon, 1997). Its residual is of the order of
 * eps, so it errs toward another by that over the gap between their values. */
#ifndef RO_KERNELS_TWIST_H
#define RO_KERNELS_TWIST_H

#include "linalg/kernels/lane.h"

enum { TWISTS_ABREAST = 2 }; /* whose chains of divisions overlap */

INLINE lane as_pivot(lane x)
{
    return choose(lane_abs(x) < 1e-20, splat(1e-20), x);
}

/* Products of entries then stay clear of the subnormal numbers, which are slow. */
INLINE lane flushed(lane x)
{
    return (x + 1e-100) - 1e-100;
}

/* z = unit vectors for `count` values, one after another. T has a norm near 1, and `up` is like z.
 */
INLINE void twisted_vectors(size_t n, const lane *d, const lane *e, size_t count, const lane *x,
                            lane *restrict z, lane *restrict up)
{
    const size_t last = n - 1;
    lane *down = z; /* until the vector takes its place */
    lane top[TWISTS_ABREAST], bottom[TWISTS_ABREAST];
    EACH (v, count) {
        top[v] = d[0] - x[v];
        bottom[v] = d[last] - x[v];
    }
    for (size_t i = 0, k = last - 1; i < last; i++, k--)
        EACH (v, count) {
            const lane lower = down[v * n + i] = e[i] / as_pivot(top[v]);
            const lane upper = up[v * n + k] = e[k] / as_pivot(bottom[v]);
            top[v] = d[i + 1] - x[v] - e[i] * lower;
            bottom[v] = d[k] - x[v] - e[k] * upper;
        }

    lane least[TWISTS_ABREAST], meeting[TWISTS_ABREAST], above[TWISTS_ABREAST], row = splat(0);
    EACH (v, count) {
        least[v] = lane_abs(top[v]);
        meeting[v] = splat((double)last);
        above[v] = splat(0);
    }
    for (size_t i = 0; i < last; i++, row += 1)
        EACH (v, count) {
            const lane pivot = lane_abs(d[i] - x[v] - e[i] * up[v * n + i] - above[v]);
            above[v] = e[i] * down[v * n + i];
            meeting[v] = choose(pivot < least[v], row, meeting[v]);
            least[v] = lane_min(pivot, least[v]);
        }

    lane part[TWISTS_ABREAST], square[TWISTS_ABREAST];
    EACH (v, count)
        part[v] = z[v * n + last] = splat(1);
    for (size_t i = last; i-- > 0; row -= 1)
        EACH (v, count)
            z[v * n + i] = part[v] =
                choose(row <= meeting[v], flushed(-down[v * n + i] * part[v]), splat(1));
    EACH (v, count)
        square[v] = part[v] * part[v];
    for (size_t i = 1; i < n; i++, row += 1)
        EACH (v, count) {
            z[v * n + i] = part[v] =
                choose(row >= meeting[v], flushed(-up[v * n + i - 1] * part[v]), z[v * n + i]);
            square[v] += part[v] * part[v];
        }
    EACH (v, count) {
        const lane scale = 1 / lane_sqrt(square[v]);
        for (size_t i = 0; i < n; i++)
            z[v * n + i] *= scale;
    }
}

#endif
