#define COMPLEX_ENTRIES
#include "linalg/packs/single.h"

const ro_pack_kernels ro_complex_single = PACK_KERNELS;
