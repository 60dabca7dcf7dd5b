#include "linalg/kernels/small.h"

const ro_small_kernels RO_KERNEL(ro_small) = {cholesky, invert_lower, eigen};
