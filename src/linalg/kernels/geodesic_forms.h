/* The table of the closed forms, for lanes of the including file's width. */
#ifndef RO_KERNELS_GEODESIC_FORMS_H
#define RO_KERNELS_GEODESIC_FORMS_H

#include "linalg/kernels/geodesic_hyperbolic.h"
#include "linalg/kernels/geodesic_rotation.h"
#include "linalg/kernels/geodesic_sphere.h"

#define CLOSED_FORMS                                                                               \
    [RO_SO2] = ROTATION_FORMS(so2), [RO_SO3] = ROTATION_FORMS(so3), [RO_SPHERE] = SPHERE_FORMS,    \
    [RO_PROJECTIVE] = SPHERE_FORMS, [RO_BALL] = {HYPERBOLIC_FORMS(ball)},                          \
    [RO_HYPERBOLOID] = {                                                                           \
        HYPERBOLIC_FORMS(hyperboloid), [RO_OP_CONTAINS] = hyperboloid_contains,                    \
        [RO_OP_PROBE] = hyperboloid_contains, [RO_OP_PROJECT] = hyperboloid_project}

#endif
