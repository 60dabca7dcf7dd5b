/* The closed forms on one point. */
#define SCALAR_LANES
#include "linalg/kernels/geodesic_forms.h"

const struct ro_geodesic_kernels RO_KERNEL(ro_geodesic_one) = {1, .forms = CLOSED_FORMS};
