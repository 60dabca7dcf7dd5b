#include "linalg/packs/choose.h"

#include "linalg/decompose.h"

/* By this order a pack has outgrown the cache. One complex matrix has only LAPACK to turn to. */
static size_t largest_wide(ro_field field)
{
    return field == RO_REAL ? 100 : 112;
}

/* Full lanes are about largest_wide / n times as fast as one. Empty ones count against that, and so
 * does the half of a pack for which a thread waits. */
const ro_pack_kernels *ro_pack_kernels_for(ro_field field, size_t n, size_t count)
{
    const size_t lanes = ro_kernels.wide->lanes;
    const size_t padded = (count + lanes - 1) / lanes * lanes + lanes / 2;
    if (count > 1 && padded * n <= count * largest_wide(field))
        return field == RO_REAL ? ro_kernels.wide : ro_kernels.complex_wide;
    return field == RO_REAL ? &ro_single : &ro_complex_single;
}

size_t ro_pack_scratch(ro_field field, size_t n)
{
    const size_t lanes = n <= largest_wide(field) ? ro_kernels.wide->lanes : 1;
    return lanes * (field * (4 * n * n + 16 * n) + 64) + ro_mat_scratch(field, n, n);
}
