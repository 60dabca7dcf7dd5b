/* Update rules: methods that need one gradient a step and nothing else. The solver (epochs.c) and
 * the stepper run the same rule. */
#ifndef RO_SOLVERS_STOCHASTIC_RULE_H
#define RO_SOLVERS_STOCHASTIC_RULE_H

#include "solvers/stochastic/schedule.h"

enum { RO_RULE_POINTS = 2, RO_RULE_VECTORS = 1 };

/* Adam's second moment v for one leaf of a product, as its root, which has a gradient's range. */
typedef struct {
    double steps, root, largest_root;
} ro_second_moment;

/* What a rule carries from one step to the next. At first every point is the start, and the rest
 * is zero. */
typedef struct {
    ro_point *points[RO_RULE_POINTS]; /* the gradient is taken at the first */
    double *vectors[RO_RULE_VECTORS];
    ro_second_moment *moments;
    double largest_norm; /* of the gradients, for Adam's automatic step */
    double steps;
} ro_memory;

/* An update of one point; or, for a rule that keeps one point, of several factors of a power. Their
 * parts of each array then lie one after another. */
typedef struct {
    const void *options; /* the method's state, which begins with ro_schedule_options */
    size_t count;
    const size_t *factors; /* their numbers, for messages; NULL for a whole point */
    const ro_memory *from;
    ro_memory *to;
    const double *grad;
    double step;
    size_t size;     /* of all the tangent vectors */
    double *scratch; /* as large */
    double *numbers; /* scratch for each leaf */
    ro_workspace *w;
    const double *units; /* if not NULL, the gradient and the vectors are in these units */
} ro_update;

struct ro_rule {
    size_t points, vectors; /* in use. The last point is the estimate of the minimizer. */
    bool moments;
    /* Fills u->to, but for its count of steps. */
    ro_status (*update)(const ro_update *u);
    /* The default step times the curvature, for minibatches or for exact gradients. */
    double (*factor)(const void *options, bool noisy);
    /* How many times further than -step grad the rule moves on a steady gradient. */
    double (*gain)(const void *options);
    /* The rule that runs with these options, if they change its memory. May be NULL. */
    const ro_rule *(*variant)(const void *options);
};

/* Makes a step in the rule's units a tangent vector, in place. */
void ro_rule_unscale(const ro_update *u, double *step);

/* Moves the first point to R_x(step), and spoils `step`. The second form also carries `velocity`
 * there, as the first vector, in which `step` may lie. */
ro_status ro_rule_move(const ro_update *u, double *step);
ro_status ro_rule_move_with(const ro_update *u, double *step, const double *velocity);

/* norms = that of each leaf's part of v, for `count` points from x. `scratch` is as large as v. */
void ro_leaf_norms(size_t count, const ro_point *x, const double *v, double *norms, double *scratch,
                   ro_workspace *w);

/* A rule with its memory. */
typedef struct {
    const ro_rule *rule;
    const void *options;
    ro_memory now, next;
    double *scratch, *numbers;
    const double *units; /* as in ro_update */
} ro_walker;

ro_memory ro_memory_allocate(ro_store *store, const ro_rule *rule);
ro_walker ro_walker_allocate(ro_store *store, const ro_rule *rule, const void *options);

/* Forgets the steps so far. The second form starts from x too. */
void ro_walker_clear(ro_walker *walker);
void ro_walker_reset(ro_walker *walker, const ro_point *x);

/* A failure changes nothing. */
ro_status ro_walker_step(ro_walker *walker, const double *grad, double step, ro_workspace *w);

/* ---- The solver for a rule. Its method's state begins with this, and takes these functions. */
typedef struct {
    ro_schedule_options options;

    ro_schedule schedule;
    ro_walker walker;
    ro_iterate trial;
    ro_point *moved;
    ro_point *earlier; /* the result of the epoch before s->now's */
    double earlier_cost;
    size_t history; /* epochs since the step size changed */
    double *grad, *back;
} ro_epochs;

void ro_epochs_allocate(ro_solver *s, void *state);
ro_status ro_epochs_restart(ro_solver *s, void *state);
ro_status ro_epochs_step(ro_solver *s, void *state);

#endif
