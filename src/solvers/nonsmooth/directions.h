/* The searches work in the unknowns' units: their lengths are those of ro_solver_unshape(u). */
#ifndef RO_SOLVERS_NONSMOOTH_DIRECTIONS_H
#define RO_SOLVERS_NONSMOOTH_DIRECTIONS_H

#include "solvers/driver/method.h"

/* u = a tangent vector at x, of this length and in a random direction. */
static inline void ro_search_direction(ro_solver *s, const ro_point *x, double length, double *u)
{
    ro_point_random_tangent(x, u, s->w);
    ro_solver_shape(s, u);
    ro_vec_scale(s->size, length, u, u);
}

/* The length of u, which it spoils. */
static inline double ro_search_length(ro_solver *s, const ro_point *x, double *u)
{
    ro_solver_unshape(s, u);
    return ro_point_norm(x, u, s->w);
}

/* The length of a long step from s->now. */
static inline double ro_search_scale(ro_solver *s, double *scratch)
{
    ro_search_direction(s, s->now.point, 1, scratch);
    return ro_solver_long_step(s, scratch);
}

/* Is a step of this length lost in the rounding of s->now? */
static inline bool ro_search_is_lost(ro_solver *s, double length, double *scratch)
{
    ro_search_direction(s, s->now.point, 1, scratch);
    return ro_solver_is_lost(s, length, scratch);
}

#endif
