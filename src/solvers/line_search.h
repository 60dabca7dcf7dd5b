/* Line searches on phi(t) = f(R_now(t d)). They end, back away from points outside the domain,
 * and go on by slopes where rounding hides the change in cost. */
#ifndef RO_SOLVERS_LINE_SEARCH_H
#define RO_SOLVERS_LINE_SEARCH_H

#include "solvers/method.h"

typedef struct {
    double t;        /* in: the first to try; out: the one taken, or 0 if none lowers the cost */
    ro_iterate end;  /* out: R_now(t d), evaluated */
    double *carried; /* out: d, transported there */
    double slope;    /* out: phi'(t) */

    ro_iterate trial;
    double *trial_carried;
} ro_line;

ro_line ro_line_allocate(ro_solver *s);

/* A first t along d for a method that has no earlier step to go by. `slope` is phi'(0) < 0. */
double ro_line_first_guess(ro_solver *s, const double *d, double slope);

/* The strong Wolfe conditions: a sufficient decrease, and |phi'(t)| <= flatness |phi'(0)|. */
ro_status ro_line_wolfe(ro_solver *s, ro_line *line, const double *d, double slope,
                        double flatness);

#endif
