/* What a stepper holds. */
#ifndef RO_SOLVERS_STOCHASTIC_STEPPER_H
#define RO_SOLVERS_STOCHASTIC_STEPPER_H

#include "solvers/stochastic/rule.h"

#include <riemopt/stepper.h>

/* For the automatic rate. The distance is 0 until the stepper has an origin. */
typedef struct {
    double distance, gradients;
} ro_travel;

/* The factors of a power that one step updates, gathered. There is room for all of them, of which
 * a step touches only the beginning. */
typedef struct {
    const ro_manifold *factor; /* NULL unless the stepper can update factors */
    size_t copies;             /* in the power */
    size_t count, *factors;    /* each one once */
    uint32_t *places;          /* a hash table of 1 + each one's place among those */
    ro_memory memory;
    double *gradients; /* as the caller gives them */
} ro_selection;

struct ro_stepper {
    const ro_method *method;
    ro_problem problem; /* with no cost: only the manifold and the flags */
    void *options, *proposed;
    ro_workspace *w;
    ro_store store;
    ro_walker walker;
    bool has_point; /* the walker's first point is the one that the last step gave */
    ro_point *origin;
    ro_travel travel;
    double *grad, *chord;
    ro_selection selection;
};

void ro_selection_allocate(ro_stepper *s);

#endif
