/* The table of a product whose data are ro_parts, with every optional operation. */
#ifndef RO_MANIFOLDS_PRODUCT_OPERATIONS_H
#define RO_MANIFOLDS_PRODUCT_OPERATIONS_H

#include "manifolds/product/parts.h"

extern const ro_manifold_ops ro_product_ops;

#endif
