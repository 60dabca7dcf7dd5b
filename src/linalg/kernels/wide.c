#include "linalg/kernels/wide.h"

const ro_pack_kernels RO_KERNEL(ro_wide) = PACK_KERNELS;
