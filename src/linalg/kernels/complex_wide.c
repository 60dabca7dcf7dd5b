#define COMPLEX_ENTRIES
#include "linalg/kernels/wide.h"

const ro_pack_kernels RO_KERNEL(ro_complex_wide) = PACK_KERNELS;
