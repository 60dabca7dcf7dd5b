#include "formula/kernels.h"

#include "linalg/kernels/kernels.h"

#include <string.h>

#define RULES(constant, name, value, by_x, by_y, on_complex) {name, {by_x, by_y}, on_complex},
const ro_entrywise_rules ro_entrywise_table[RO_ENTRY_COUNT] = {RO_ENTRYWISE(RULES)};

extern const ro_formula_kernels ro_formula_kernels_portable, ro_formula_kernels_avx2,
    ro_formula_kernels_avx512;

const ro_formula_kernels *ro_formula_kernels_in_use(void)
{
#ifdef __x86_64__
    if (strcmp(ro_kernels.name, "avx512") == 0)
        return &ro_formula_kernels_avx512;
    if (strcmp(ro_kernels.name, "avx2") == 0)
        return &ro_formula_kernels_avx2;
#endif
    return &ro_formula_kernels_portable;
}
