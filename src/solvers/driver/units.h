/* The units of the unknowns, which the driver learns from the curvature of the cost.
 *
 * The stiffness d_i of an unknown is about its diagonal entry of the Hessian. A length times
 * sqrt(d_i) is "scaled": it is the root of a cost, whatever the unknown's unit. */
#ifndef RO_SOLVERS_DRIVER_UNITS_H
#define RO_SOLVERS_DRIVER_UNITS_H

#include "problem/problem.h"
#include "problem/unknowns.h"

#include <riemopt/solver.h>

typedef struct {
    ro_unknowns unknowns;
    bool scaled;         /* the stiffnesses differ enough to matter */
    bool resized;        /* some manifold is far from its default scale */
    bool followed;       /* the method renews them itself */
    double typical;      /* the root of the one stiffness otherwise; 0 until it is known */
    double *roots;       /* sqrt(d_i), if `scaled` */
    double *compliances; /* 1 / d_i, likewise */
    double *sizes;       /* of the unknowns at s->now */
    double *radii; /* times the curved unknowns' scales, if `resized`; see ro_unknowns_radii */
    double *start_to_origin; /* ro_unknowns_to_origin at the start; NULL without flat entries */
    double *numbers, *more;  /* scratch, a number an unknown */

    /* Scaled lengths at s->now. */
    double size;      /* of the point */
    double flat_size; /* of its flat entries */
    double gradient;  /* the gradient's norm in the dual units */
    double level;     /* the root of the cost, less what looks like a constant */
    double span;      /* the range, but for what it owes to a constant in the cost */
    double travel;    /* of the solve so far */
    double stretch;   /* of differences, where the cost is nearly quadratic; at least 1 */
    double range;     /* over which the curvature may be expected to change */
} ro_units;

ro_units ro_units_allocate(ro_solver *s);

/* Takes the sizes at the start, before anything is evaluated. */
void ro_units_begin(ro_solver *s);

static inline double ro_units_root(const ro_units *units, size_t i)
{
    return units->scaled ? units->roots[i] : units->typical;
}

/* Renews the sizes and the scaled lengths, after s->now or a stiffness has changed. */
void ro_units_update(ro_solver *s);

/* The norm of a gradient, with each unknown's part over the root of its stiffness. */
double ro_units_dual_norm(ro_solver *s, const double *g);

/* The rounding or the noise of a cost, and that of a gradient in the dual units. */
double ro_units_cost_error(const ro_solver *s);
double ro_units_gradient_error(const ro_solver *s);

/* The scaled length of a central difference at which truncation and rounding weigh the same. */
double ro_units_central_spacing(const ro_solver *s);

/* The multiple of u, a tangent vector at x, in which no unknown moves more than this scaled length,
 * and no curved one more than this share of its size. */
double ro_units_multiple(ro_solver *s, const ro_point *x, const double *u, double length,
                         double share);

/* The same for a difference, which keeps curved unknowns nearly straight. */
double ro_units_difference(ro_solver *s, const ro_point *x, const double *u, double length);

/* For ro_solve_context. */
ro_spacing ro_units_spacing(void *solver, const ro_point *x, const double *u);

/* u = a random tangent vector in which each unknown moves about its stiffness^(power / 2), for a
 * power of 1 or -1. */
void ro_units_draw(ro_solver *s, int power, double *u);

/* How a step is measured. An entry's unit is the length that changes the cost by its own value,
 * which depends on neither the origin nor the start; but at most the entry's size. A cost that
 * tends to 0 has no such length, so the unit is at least a thousandth of the size or of the solve's
 * way, whichever is less; and at least the scaled length `floor`, for an answer of 0. */
typedef struct {
    double floor;
    bool lenient; /* the size alone counts, and curved unknowns have the floor too */
    bool coarse;  /* the size alone counts, and a point that vanishes keeps some of its start's */
} ro_gauge;

ro_gauge ro_units_gauge(const ro_solver *s);

/* For a stop at rounding: no unknown near 0 is asked for more than the whole point has. */
ro_gauge ro_units_coarse_gauge(const ro_solver *s);

/* The largest of the unknowns' lengths, each in its unit. */
double ro_units_largest(const ro_solver *s, ro_gauge gauge, const double *lengths);
double ro_units_measure(ro_solver *s, ro_gauge gauge, const double *u);

/* ---- Learning them (survey.c, noise.c). */

/* |<d, H d>| / <d, d> along the scaled gradient, for one product. */
ro_status ro_survey_curvature(ro_solver *s);

/* Tests whether the problem is well scaled, and otherwise measures each stiffness. An unknown
 * that has no effect keeps its unit, except for a verdict. */
ro_status ro_survey(ro_solver *s, bool for_verdict);

/* For a gradient by differences, which are spaced by the units and so cannot correct gross errors
 * in them: measures each flat entry's stiffness by costs alone, and takes those if any is far off.
 */
ro_status ro_survey_by_costs(ro_solver *s, bool *changed);

/* For the same: do far shorter differences give the same gradient, but for rounding? */
ro_status ro_survey_truncation(ro_solver *s, bool *negligible);

/* For the same: lengthens the differences, for as long as that shows no truncation error. */
ro_status ro_survey_linearity(ro_solver *s, bool *changed);

/* For a method that keeps the Jacobian: takes the norms of its columns, at no cost, or a thousandth
 * of the old ones if that is more (Moré, 1978). */
ro_status ro_survey_columns(ro_solver *s, double share);

/* Measures the noise of the callbacks, and says if it is well above what was assumed. */
ro_status ro_survey_noise(ro_solver *s, bool *found);

#endif
