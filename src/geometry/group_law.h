/* What a manifold that is a group adds to its table. */
#ifndef RO_GEOMETRY_GROUP_LAW_H
#define RO_GEOMETRY_GROUP_LAW_H

#include "geometry/manifold.h"

/* As in <riemopt/group.h>, on valid inputs that the output does not overlap. The points have no
 * factors. */
struct ro_group_law {
    void (*identity)(const ro_manifold *m, double *x);
    ro_status (*compose)(const ro_manifold *m, const double *x, const double *y, double *z,
                         ro_workspace *w);
    void (*invert)(const ro_manifold *m, const double *x, double *y);
    ro_status (*exp)(const ro_manifold *m, const double *u, double *x, ro_workspace *w);
    ro_status (*log)(const ro_manifold *m, const double *x, double *u, ro_workspace *w);
};

/* For a metric that the group keeps from both sides, whose geodesics from the identity are the
 * group's own. */
ro_status ro_group_exp_by_geodesic(const ro_manifold *m, const double *u, double *x,
                                   ro_workspace *w);
ro_status ro_group_log_by_geodesic(const ro_manifold *m, const double *x, double *u,
                                   ro_workspace *w);

/* The law of a product whose factors are all groups. */
extern const ro_group_law ro_product_law;

#endif
