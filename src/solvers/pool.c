#include "solvers/pool.h"

/* An arena of size 0 gives every request a block of its own. */
void *ro_pool_array(ro_pool *pool, size_t count, size_t size)
{
    void *block = NULL;
    if (!pool->failed && count <= PTRDIFF_MAX / size)
        block = ro_arena_take(&pool->blocks, count * size / sizeof(double) + 1);
    pool->failed = !block;
    return block;
}

double *ro_pool_vector(ro_pool *pool)
{
    return ro_pool_array(pool, ro_tangent_size(pool->manifold), sizeof(double));
}

ro_point *ro_pool_point(ro_pool *pool)
{
    const ro_manifold_sizes *sizes = &pool->manifold->sizes;
    double *values = ro_pool_array(pool, sizes->point_size + sizes->factors_size, sizeof(double));
    ro_point *x = ro_pool_array(pool, 1, sizeof *x);
    if (x)
        *x = (ro_point){pool->manifold, values, values + sizes->point_size};
    return x;
}

void ro_pool_empty(ro_pool *pool)
{
    ro_arena_release(&pool->blocks, 0);
    pool->failed = false;
}
