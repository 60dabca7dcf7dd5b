/* The one batch mechanism: an operation of the vtable on many points, by the manifold's own entry
 * where it has one, and else point by point. */
#ifndef RO_GEOMETRY_MANY_H
#define RO_GEOMETRY_MANY_H

#include "geometry/thread_pool.h"
#include "linalg/kernels/geodesic.h"

/* Runs on this thread. After a failure, *failed is the first item to blame. */
ro_status ro_many_run(ro_operation op, const ro_many *b, size_t *failed, ro_workspace *w);

/* The same for items that are numbered from `first`. A failure is blamed on "name number". */
ro_status ro_many_run_named(ro_operation op, const ro_many *b, const char *name, size_t first,
                            ro_workspace *w);

static inline double *ro_item(ro_strided array, size_t index)
{
    return array.values ? array.values + index * array.stride : NULL;
}

static inline ro_strided ro_strided_of(const double *values, size_t stride)
{
    return (ro_strided){(double *)values, stride};
}

/* The points that lie one after another from x; and x for every item. */
static inline ro_strided_points ro_points_from(const ro_point *x)
{
    const ro_manifold_sizes *sizes = &x->manifold->sizes;
    return (ro_strided_points){{x->values, sizes->point_size}, {x->factors, sizes->factors_size}};
}

static inline ro_strided_points ro_point_repeated(const ro_point *x)
{
    return (ro_strided_points){{x->values, 0}, {x->factors, 0}};
}

static inline ro_point ro_item_point(const ro_manifold *m, ro_strided_points points, size_t index)
{
    return (ro_point){m, ro_item(points.values, index), ro_item(points.factors, index)};
}

/* out = x + t y, for items of `size` entries. With t = 0, y is not read. */
static inline void ro_many_add(size_t count, size_t size, ro_strided x, double t, ro_strided y,
                               ro_strided out)
{
    ro_kernels.geodesic_wide->sums(count, size, x, t, y, out);
}

/* `count` of the items, from `first`. */
ro_many ro_many_slice(const ro_many *b, size_t first, size_t count);

/* Gives b's points x their factors, after the cheap checks. The other operands are not used. */
ro_status ro_many_prepare(const ro_many *b, const char *name, size_t first, ro_workspace *w);

/* Rough counts of the arithmetic in a logarithm or a distance, and in any operation. */
size_t ro_geodesic_flops(const ro_manifold *m);
size_t ro_operation_flops(const ro_manifold *m, ro_operation op);

/* ---- Samples in a caller's array, a block at a time */

/* The samples in a block: enough to fill the vector lanes, and few enough for the cache. */
size_t ro_block_count(const ro_manifold *m);

/* The grain of a job that takes a logarithm for each sample. */
size_t ro_block_grain(const ro_manifold *m);

/* The scratch for one operation, beside the points, factors and vectors of a block of pairs. */
size_t ro_block_scratch(const ro_manifold *m);

/* Runs the job on a pool of its own, whose workspaces have ro_block_scratch. */
ro_status ro_run_once(const ro_manifold *m, const ro_job *job, ro_workspace *w);

/* Calls fn on each block of `count` samples, over threads. Its scratch is freed after each. */
typedef ro_status ro_sample_block_fn(void *context, size_t first, size_t count, ro_workspace *w);
ro_status ro_run_blocks(const ro_manifold *m, size_t count, ro_sample_block_fn *fn, void *context,
                        ro_workspace *w);

/* *x = `count` of the points from `first`, checked, with their factors in scratch. */
ro_status ro_block_wrap(ro_strided_points *x, const ro_manifold *m, const double *points,
                        size_t first, size_t count, const char *name, ro_workspace *w);

/* RO_OP_EXP on samples that are numbered from `first`, with the checks of ro_point_exp. */
ro_status ro_block_exp(const ro_many *b, size_t first, ro_workspace *w);

#endif
