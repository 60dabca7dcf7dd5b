/* Ends a search at a kink. There the directions that descend form a cone too narrow for a search to
 * find, and differences give no Newton step. Shor's r-algorithm (1971) learns that cone. */
#ifndef RO_SOLVERS_NONSMOOTH_DILATION_H
#define RO_SOLVERS_NONSMOOTH_DILATION_H

#include "solvers/driver/method.h"

/* The first member of a search's state. */
typedef struct {
    size_t count;       /* of directions: the dimension, or 0 if that is too large */
    double *directions; /* tangent vectors at `here`, whose span is dilated */
    double *slopes, *last_slopes, *move, *spare;
    ro_iterate here, next;
    double step; /* in multiples of the directions */

    bool was_near; /* the search's radius has been small */
    double cost;   /* where the last run ended */
    double error;  /* there; infinite if it did not converge, and NaN if there was no kink */
} ro_dilation;

ro_dilation ro_dilation_allocate(ro_solver *s);

/* Before a step. If the search is near its end at a kink, or slow there, this runs in the step's
 * place: then *done is true. */
ro_status ro_dilation_take_over(ro_solver *s, ro_dilation *d, bool when_slow, bool *done);

/* For ro_method's `finish`. It may move s->now, and revise result.error and result.stop. */
ro_status ro_dilation_confirm(ro_solver *s, void *state);

#endif
