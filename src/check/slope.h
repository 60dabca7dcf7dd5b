/* What the checkers share: a point and a direction, the error against the step, and the verdict. */
#ifndef RO_CHECK_SLOPE_H
#define RO_CHECK_SLOPE_H

#include "problem/problem.h"

#include <riemopt/check.h>

typedef struct {
    const ro_problem *problem;
    ro_workspace *w;
    size_t size; /* of a tangent vector */
    ro_point x, y;
    double scale;  /* the longest step */
    double *u, *v; /* random, of length 1 */
    double *step, *first, *second;

    /* For `prepare` to set. */
    double magnitude;  /* of the numbers that cancel in the error */
    double taylor[3];  /* the cost, and its first two derivatives along u */
    double *weights;   /* of the constraints in that cost */
    const char *doubt; /* ends the message of a wrong slope */

    double defect;
    const char *flaw;   /* what the defect is of */
    char own_flaw[192]; /* room for one that is not a constant */
} ro_probe;

typedef struct {
    const char *name; /* "gradient" */
    double expected;
    ro_status (*prepare)(ro_probe *c);
    /* The error of the step t u, which is in c->step. RO_UNDEFINED leaves that length out. */
    ro_status (*error)(ro_probe *c, double t, double *error);
} ro_slope_check;

ro_status ro_check_slope(const ro_slope_check *check, const ro_problem *p, const double *x,
                         const char *options, ro_check_report *report);

/* These note a defect, if it is the worst so far. The second overwrites a. */
void ro_probe_note(ro_probe *c, double defect, const char *flaw);
void ro_probe_equal(ro_probe *c, double *a, const double *b, const char *flaw);
void ro_probe_tangent(ro_probe *c, const ro_point *at, const double *u);

/* For a problem of residual blocks: notes the worst of their Jacobians, and keeps u off the fixed
 * factors. Other problems pass. */
ro_status ro_probe_blocks(ro_probe *c);

#endif
