/* The unknowns of a problem, each of which has a unit of its own: every entry of a flat leaf of the
 * manifold, and every other leaf as a whole. The curved ones come first. Lengths are in the metric.
 */
#ifndef RO_PROBLEM_UNKNOWNS_H
#define RO_PROBLEM_UNKNOWNS_H

#include "geometry/manifold.h"

typedef struct {
    size_t count, curved;
} ro_unknowns;

ro_unknowns ro_unknowns_of(const ro_manifold *m);

/* The length of each unknown's part of the tangent vector u. */
void ro_unknowns_lengths(const ro_point *x, const double *u, double *lengths, ro_workspace *w);

/* The magnitude of each flat entry, and ro_point_scale of each curved leaf. */
void ro_unknowns_sizes(const ro_point *x, double *sizes, ro_workspace *w);

/* A manifold that states no scale has 1, which may be far off. This sets each curved leaf's
 * factor to the length over which it bends, if that is far from 1, and says whether any is. */
bool ro_unknowns_radii(const ro_point *x, double *factors, ro_workspace *w);

/* Does the step u from x to y throw some leaf far toward an end of its manifold, such as the rim of
 * Poincaré's ball? There a bounded cost has a plateau, and the coordinates have few digits. */
bool ro_unknowns_are_thrown(const ro_point *x, const double *u, const ro_point *y, ro_workspace *w);

/* The largest ro_point_resolution of such leaves, which grows toward their ends. */
double ro_unknowns_coarseness(const ro_point *x, ro_workspace *w);

/* y = the point x in other bases. False, with y untouched, if no leaf has RO_ANY_BASIS. */
bool ro_unknowns_change_basis(const ro_manifold *m, const double *x, double *y);

/* out = the tangent vector u with each unknown's part times its number. `out` may be u. */
void ro_unknowns_multiply(const ro_manifold *m, const double *numbers, const double *u,
                          double *out);

/* u = the tangent vector that takes the flat entries to 0, and moves nothing else. */
void ro_unknowns_to_origin(const ro_point *x, double *u);

#endif
