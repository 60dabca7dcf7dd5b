/* Manifolds that run on the closed forms of linalg/kernels/geodesic.h: on one point, and with a
 * point in each vector lane for many. */
#ifndef RO_MANIFOLDS_CLOSED_FORMS_H
#define RO_MANIFOLDS_CLOSED_FORMS_H

#include "linalg/kernels/geodesic.h"
#include "manifolds/shape.h"

enum { RO_LARGEST_FRAME_IN_LANES = 64 }; /* entries */

/* The data of such a manifold. */
typedef struct {
    ro_shape shape;
    ro_space space;
    bool own_retraction;     /* the general one is not that of the closed forms */
    ro_manifold_ops general; /* takes what a closed form declines, and words the refusals */
} ro_closed;

static inline const ro_space *ro_space_of(const ro_manifold *m)
{
    return &((const ro_closed *)m->data)->space;
}

/* The manifold of c->general, with each operation that has a closed form replaced by it. */
ro_status ro_closed_create(ro_manifold **m, const ro_closed *c, ro_manifold_sizes sizes);

/* The closed form on one point, which may decline. y and `in` may be NULL. */
bool ro_closed_run(ro_operation op, const ro_point *x, const ro_point *y, const double *in,
                   double *out, ro_workspace *w);

#endif
