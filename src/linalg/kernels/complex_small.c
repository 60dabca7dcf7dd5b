#define COMPLEX_ENTRIES
#include "linalg/kernels/small.h"

const ro_small_kernels RO_KERNEL(ro_complex_small) = {cholesky, invert_lower, eigen};
