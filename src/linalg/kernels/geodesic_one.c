/* The closed forms on one point. */
#define SCALAR_LANES

/* A vector load of entries that were just stored one by one waits for them to reach the cache. */
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("no-tree-vectorize")
#endif

#include "linalg/kernels/geodesic_forms.h"

const struct ro_geodesic_kernels RO_KERNEL(ro_geodesic_one) = {1, .forms = {CLOSED_FORMS}};
