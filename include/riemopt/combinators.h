/* Products and powers of manifolds, which may be products or powers themselves.
 *
 * A point, a tangent vector or a gradient is one flat array: those of the factors, in their order.
 * The metric is the sum of theirs, and the operations are those that every factor has. The factors
 * stay the caller's, and must outlive the result. */
#ifndef RIEMOPT_COMBINATORS_H
#define RIEMOPT_COMBINATORS_H

#include <riemopt/geometry.h>

RO_BEGIN_API

ro_status ro_product_create(ro_manifold **m, size_t count, ro_manifold *const *factors,
                            const char *options);

/* `count` copies of one manifold. Large powers run on threads. */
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

RO_END_API

#endif
