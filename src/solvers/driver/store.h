/* The memory of a solver, taken before it starts and freed at once. A failure gives NULL and sets
 * `failed`, so a run of requests needs one check. */
#ifndef RO_SOLVERS_DRIVER_STORE_H
#define RO_SOLVERS_DRIVER_STORE_H

#include "problem/problem.h"

typedef struct {
    const ro_manifold *manifold;
    ro_arena blocks;
    bool failed;
    void *equations; /* a state of ro_normal_equations, or NULL */
    void (*destroy_equations)(void *state);
} ro_store;

/* Each is uninitialized. */
void *ro_store_array(ro_store *store, size_t count, size_t size);
double *ro_store_vector(ro_store *store);
ro_point *ro_store_point(ro_store *store);

/* The state of p->normal. A store holds one at most. */
void *ro_store_equations(ro_store *store, const ro_problem *p);

void ro_store_empty(ro_store *store);

#define RO_SWAP(type, a, b)                                                                        \
    do {                                                                                           \
        type swapped_ = (a);                                                                       \
        (a) = (b);                                                                                 \
        (b) = swapped_;                                                                            \
    } while (0)

#endif
