/* The table of a product, with every optional operation. */
#ifndef RO_MANIFOLDS_PRODUCT_OPERATIONS_H
#define RO_MANIFOLDS_PRODUCT_OPERATIONS_H

#include "geometry/leaves.h"

ro_manifold_ops ro_product_operations(void);

/* The scratch that they take beyond that of a leaf. */
size_t ro_product_scratch(const ro_tree *tree);

#endif
