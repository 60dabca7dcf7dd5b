#include "linalg/decompose.h"
#include "linalg/kernels/kernels.h"

#include <riemopt/version.h>
#include <stdlib.h>
#include <string.h>

#define DECLARE(isa)                                                                               \
    extern const ro_dense_kernels ro_dense_##isa;                                                  \
    void ro_multiply_##isa(const ro_product *p);                                                   \
    extern const ro_row_kernels ro_rows_##isa;                                                     \
    extern const ro_small_kernels ro_small_##isa;                                                  \
    extern const ro_spectral_kernels ro_spectral_##isa;                                            \
    extern const ro_pack_kernels ro_wide_##isa, ro_single_##isa
#define SET(isa)                                                                                   \
#isa, ro_multiply_##isa, &ro_dense_##isa, &ro_rows_##isa, &ro_small_##isa, &ro_spectral_##isa, \
        &ro_wide_##isa, &ro_single_##isa

DECLARE(portable);
DECLARE(avx2);
DECLARE(avx512);

enum { LARGEST_WIDE = 72 }; /* by this order a pack has outgrown the cache */

ro_kernel_set ro_kernels = {SET(portable)};

const ro_kernel_set *ro_kernel_set_at(size_t index)
{
    static const ro_kernel_set portable = {SET(portable)};
#ifdef __x86_64__
    static const ro_kernel_set avx2 = {SET(avx2)}, avx512 = {SET(avx512)};
    __builtin_cpu_init();
    if (index == 1 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return &avx2;
    if (index == 2 && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        return &avx512;
#endif
    return index == 0 ? &portable : NULL;
}

__attribute__((constructor)) static void select_kernels(void)
{
    const char *wanted = getenv("RIEMOPT_KERNELS");
    for (size_t i = 0; ro_kernel_set_at(i); i++) {
        ro_kernels = *ro_kernel_set_at(i);
        if (wanted && strcmp(wanted, ro_kernels.name) == 0)
            break;
    }
}

const char *ro_kernels_name(void)
{
    return ro_kernels.name;
}

/* Full lanes are about LARGEST_WIDE / n times as fast as one. Empty ones count against that, and so
 * does the half of a pack for which a thread waits. */
const ro_pack_kernels *ro_pack_kernels_for(size_t n, size_t count)
{
    const size_t lanes = ro_kernels.wide->lanes;
    const size_t padded = (count + lanes - 1) / lanes * lanes + lanes / 2;
    return count > 1 && padded * n <= count * LARGEST_WIDE ? ro_kernels.wide : ro_kernels.single;
}

size_t ro_pack_scratch(size_t n)
{
    const size_t lanes = n <= LARGEST_WIDE ? ro_kernels.wide->lanes : 1;
    return lanes * (3 * n * n + 4 * n + 64) + ro_mat_scratch(RO_REAL, n, n);
}
