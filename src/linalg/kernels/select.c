#include "linalg/kernels/geodesic.h"
#include "linalg/kernels/panels.h"

#include <riemopt/version.h>
#include <stdlib.h>
#include <string.h>

#define DECLARE(isa)                                                                               \
    extern const ro_dense_kernels ro_dense_##isa;                                                  \
    void ro_multiply_##isa(const ro_product *p);                                                   \
    extern const ro_row_kernels ro_rows_##isa;                                                     \
    extern const ro_small_kernels ro_small_##isa, ro_complex_small_##isa;                          \
    extern const ro_spectral_kernels ro_spectral_##isa;                                            \
    extern const struct ro_geodesic_kernels ro_geodesic_one_##isa, ro_geodesic_wide_##isa;         \
    extern const struct ro_panel_kernels ro_panels_##isa;                                          \
    extern const ro_pack_kernels ro_wide_##isa, ro_complex_wide_##isa
#define SET(isa)                                                                                   \
#isa, ro_multiply_##isa, &ro_dense_##isa, &ro_rows_##isa, &ro_small_##isa,                     \
        &ro_complex_small_##isa, &ro_spectral_##isa, &ro_wide_##isa, &ro_complex_wide_##isa,       \
        &ro_geodesic_one_##isa, &ro_geodesic_wide_##isa, &ro_panels_##isa

DECLARE(portable);
DECLARE(avx2);
DECLARE(avx512);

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
