#include "linalg/packs/single.h"

const ro_pack_kernels ro_single = PACK_KERNELS;
