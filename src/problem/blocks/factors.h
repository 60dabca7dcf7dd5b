/* The factors that residual blocks touch, and coordinates in their tangent spaces. */
#ifndef RO_PROBLEM_BLOCKS_FACTORS_H
#define RO_PROBLEM_BLOCKS_FACTORS_H

#include "geometry/leaves.h"

/* A leaf of a factor. Unless it is flat, the factor's bases hold two matrices for it, with a column
 * for each coordinate: tangent vectors, and the velocities that they give the ambient array. */
typedef struct {
    const ro_manifold *manifold;
    ro_position at;
    size_t coordinate, dimension;
    bool flat;
    size_t basis, velocities; /* mostly the same */
} ro_factor_leaf;

/* What the factors that are one manifold share. */
typedef struct {
    const ro_manifold *manifold;
    size_t bases_size, leaf_count;
    ro_factor_leaf leaves[];
} ro_factor_type;

typedef struct {
    const ro_factor_type *type;
    size_t point, factors, tangent, ambient, bases; /* where its part of each array begins */
    int node; /* its number among those that move; or one of the two below */
} ro_block_factor;

enum { RO_UNTOUCHED = -1, RO_FIXED = -2 };

typedef struct {
    size_t count, type_count, bases_size;
    size_t scratch; /* for the work on one factor */
    ro_block_factor *list;
    ro_factor_type **types;
} ro_block_factors;

/* None moves yet. Free them whatever the status. */
ro_status ro_block_factors_init(ro_block_factors *all, const ro_manifold *m);
void ro_block_factors_free(ro_block_factors *all);

static inline const ro_manifold_sizes *ro_factor_sizes(const ro_block_factor *f)
{
    return &f->type->manifold->sizes;
}

static inline ro_point ro_leaf_point(const ro_block_factor *f, const ro_factor_leaf *leaf,
                                     const ro_point *x)
{
    return (ro_point){leaf->manifold, x->values + f->point + leaf->at.point,
                      x->factors + f->factors + leaf->at.factors};
}

/* Below, x, `bases` and u are those of the whole manifold. */

void ro_factor_find_bases(const ro_block_factor *f, const ro_point *x, double *bases,
                          ro_workspace *w);

/* u += the factor's tangent vector with these coordinates. */
void ro_factor_add_tangent(const ro_block_factor *f, const double *bases, const double *coordinates,
                           double *u);

/* coordinates += those of the factor's part of u. */
void ro_factor_add_coordinates(const ro_block_factor *f, const ro_point *x, const double *bases,
                               const double *u, double *coordinates, ro_workspace *w);

/* The rows of `out`, `stride` apart, are the coordinates of `rows` Euclidean gradients. */
void ro_factor_pull_back(const ro_block_factor *f, const double *bases, size_t rows,
                         const double *gradients, double *out, size_t stride);

#endif
