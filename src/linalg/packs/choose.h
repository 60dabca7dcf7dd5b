/* Which pack kernels serve a set of matrices: those with a matrix in each vector lane, or those
 * with one lane, which run on the factorizations and products of this layer. */
#ifndef RO_LINALG_PACKS_CHOOSE_H
#define RO_LINALG_PACKS_CHOOSE_H

#include "linalg/kernels/kernels.h"
#include "linalg/matrix.h"

extern const ro_pack_kernels ro_single, ro_complex_single;

/* The faster way to work on `count` matrices of order n, and the scratch that its calls take. */
const ro_pack_kernels *ro_pack_kernels_for(ro_field field, size_t n, size_t count);
size_t ro_pack_scratch(ro_field field, size_t n);

#endif
