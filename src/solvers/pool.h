/* The memory of a solver, taken before it starts and freed at once. A failure gives NULL and sets
 * `failed`, so a run of requests needs one check. */
#ifndef RO_SOLVERS_POOL_H
#define RO_SOLVERS_POOL_H

#include "core/problem.h"

typedef struct {
    const ro_manifold *manifold;
    ro_arena blocks;
    bool failed;
} ro_pool;

/* Each is uninitialized. */
void *ro_pool_array(ro_pool *pool, size_t count, size_t size);
double *ro_pool_vector(ro_pool *pool);
ro_point *ro_pool_point(ro_pool *pool);

void ro_pool_empty(ro_pool *pool);

#define RO_SWAP(type, a, b)                                                                        \
    do {                                                                                           \
        type swapped_ = (a);                                                                       \
        (a) = (b);                                                                                 \
        (b) = swapped_;                                                                            \
    } while (0)

#endif
