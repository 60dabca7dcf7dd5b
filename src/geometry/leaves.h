/* Work on each leaf of nested products and powers. Any other manifold is its own one leaf. */
#ifndef RO_GEOMETRY_LEAVES_H
#define RO_GEOMETRY_LEAVES_H

#include "geometry/many.h"

/* The factors of a product or a power. They are `count` manifolds, with `copies` of each. */
ro_status ro_tree_create(ro_tree **tree, size_t count, const ro_manifold *const *factors,
                         size_t copies, const double *weights);
void ro_tree_destroy(ro_tree *tree);

struct ro_tree {
    size_t part_count, run_count;
    ro_run *parts; /* the factors as they were given */
    ro_run *runs;  /* the leaves */
    ro_position total;
    ro_thread_pool *pool; /* NULL unless threads may pay */
    _Atomic bool busy;    /* a caller who finds the pool taken works alone */
};

/* The position of copy `index` of a run. */
static inline ro_position ro_run_at(const ro_run *r, size_t index)
{
    return (ro_position){
        r->first.leaf + index * r->stride.leaf, r->first.point + index * r->stride.point,
        r->first.factors + index * r->stride.factors, r->first.tangent + index * r->stride.tangent,
        r->first.ambient + index * r->stride.ambient};
}

/* The operation on each leaf of each item, over threads, under the leaf's own metric. Where the
 * output is a number, an item has one for each leaf. A failure is blamed on its factor.
 * RO_OP_BASIS is not served. */
ro_status ro_leaves_run(ro_operation op, const ro_many *b, ro_workspace *w);

/* For each leaf, its term of the inner product; and its ro_point_scale. Both have its weight. */
void ro_leaves_inner(const ro_point *x, const double *u, const double *v, double *terms,
                     ro_workspace *w);
void ro_leaves_scale(const ro_point *x, double *scales, ro_workspace *w);

/* out = the tangent vector u with each leaf's part times its number. `out` may be u. */
void ro_leaves_multiply(const ro_manifold *m, const double *numbers, const double *u, double *out);

/* Multiplies each leaf's part of the tangent vector u, or its number, by its weight^power. */
void ro_leaves_weigh_vector(const ro_manifold *m, double power, double *u);
void ro_leaves_weigh_numbers(const ro_manifold *m, double power, double *numbers);

#endif
