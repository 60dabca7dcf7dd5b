/* Products and powers of manifolds, which may be products or powers themselves.
 *
 * A point, a tangent vector or a gradient is one flat array: those of the factors, in their order.
 * The metric is the sum of theirs, and the operations are those that every factor has. The factors
 * stay the caller's, and must outlive the result. */
#ifndef RIEMOPT_COMBINATORS_H
#define RIEMOPT_COMBINATORS_H

#include <riemopt/geometry.h>

RO_BEGIN_API

/* Needs at least one factor, and takes no options. Free it with ro_manifold_destroy. */
ro_status ro_product_create(ro_manifold **m, size_t count, ro_manifold *const *factors,
                            const char *options);

/* The same under the metric sum weights_i <u_i, v_i>, as for a rotation in radians beside a
 * translation in metres. The weights are copied. RO_BAD_ARGUMENT unless each is positive. */
ro_status ro_weighted_product_create(ro_manifold **m, size_t count, ro_manifold *const *factors,
                                     const double *weights, const char *options);

/* `count` copies of one manifold, at least one, with no options. Large powers run on threads. */
ro_status ro_power_create(ro_manifold **m, const ro_manifold *factor, size_t count,
                          const char *options);

/* A factor, and the positions at which its part of each kind of array begins. */
typedef struct {
    const ro_manifold *manifold;
    size_t point, tangent, ambient;
} ro_factor;

/* Any other manifold is its own one factor. Past the last factor, `manifold` is NULL and the
 * positions are the sizes of the arrays. */
size_t ro_factor_count(const ro_manifold *m);
ro_factor ro_factor_at(const ro_manifold *m, size_t index);

/* The leaves are the factors, at any depth, that are not products or powers: n rigid motions have
 * 2 n. They are numbered in the order of the arrays. Any other manifold is its own one leaf. */
size_t ro_leaf_count(const ro_manifold *m);

/* A leaf's number, and where its part of each kind of array begins. */
typedef struct {
    size_t leaf, point, factors, tangent, ambient;
} ro_position;

/* `count` leaves that are one manifold, at the positions first + i stride. */
typedef struct {
    const ro_manifold *manifold;
    size_t count;
    ro_position first, stride;
    double weight; /* of each one's metric in the whole */
    size_t reserved[2];
} ro_run;

/* All the leaves, as *count runs, which the manifold owns. A million rigid motions are two runs. */
const ro_run *ro_leaf_runs(const ro_manifold *m, size_t *count);

RO_END_API

#endif
