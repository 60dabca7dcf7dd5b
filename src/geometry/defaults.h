/* What a manifold's table may leave to us. */
#ifndef RO_GEOMETRY_DEFAULTS_H
#define RO_GEOMETRY_DEFAULTS_H

#include "geometry/manifold.h"

void ro_fill_defaults(ro_manifold_ops *ops, ro_manifold_sizes *sizes);

#endif
