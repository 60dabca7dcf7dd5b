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

/* out = the tangent vector u with each unknown's part times its number. `out` may be u. */
void ro_unknowns_multiply(const ro_manifold *m, const double *numbers, const double *u,
                          double *out);

/* u = the tangent vector that takes the flat entries to 0, and moves nothing else. */
void ro_unknowns_to_origin(const ro_point *x, double *u);

#endif
