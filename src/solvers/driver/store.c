#include "solvers/driver/store.h"

#include "problem/blocks/equations.h"

/* An arena of size 0 gives every request a block of its own. */
void *ro_store_array(ro_store *store, size_t count, size_t size)
{
    void *block = NULL;
    if (!store->failed && count <= PTRDIFF_MAX / size)
        block = ro_arena_take(&store->blocks, count * size / sizeof(double) + 1);
    store->failed = !block;
    return block;
}

double *ro_store_vector(ro_store *store)
{
    return ro_store_array(store, ro_tangent_size(store->manifold), sizeof(double));
}

ro_point *ro_store_point(ro_store *store)
{
    const ro_manifold_sizes *sizes = &store->manifold->sizes;
    double *values = ro_store_array(store, sizes->point_size + sizes->factors_size, sizeof(double));
    ro_point *x = ro_store_array(store, 1, sizeof *x);
    if (x)
        *x = (ro_point){store->manifold, values, values + sizes->point_size};
    return x;
}

void *ro_store_equations(ro_store *store, const ro_problem *p)
{
    store->destroy_equations = p->normal->destroy;
    store->failed = store->failed || p->normal->create(&store->equations, p) != RO_OK;
    return store->equations;
}

void ro_store_empty(ro_store *store)
{
    if (store->equations)
        store->destroy_equations(store->equations);
    store->equations = NULL;
    ro_arena_release(&store->blocks, 0);
    store->failed = false;
}
