/* What the parts of the augmented Lagrangian method share. lagrangian.c states it. */
#ifndef RO_SOLVERS_CONSTRAINED_LAGRANGIAN_H
#define RO_SOLVERS_CONSTRAINED_LAGRANGIAN_H

#include "solvers/line_search/lbfgs.h"

/* A gradient under this share of the pull moves the next multipliers by as little. */
static const double ro_inner_accuracy = 0.1;
/* A slope is replaced when it is off by more than the probes' own scatter. */
static const double ro_slope_drift = 4;
/* Probes, over the size of the point: still local, and still well above rounding. */
static const double ro_longest_probe = 0.1, ro_shortest_probe = 1e-10;

typedef struct {
    ro_quasi_newton inner;
    double given_rho, growth, ratio, max_multiplier;

    double first_rho; /* 0 while the penalty is off, for the driver to learn the cost's units */
    bool inside;      /* s->now is strictly feasible; known only meanwhile */
    int idle;         /* iterations since a step was taken */
    size_t steps;     /* since the last turn */
    bool moved;       /* by the driver, or far out, since the weights were last questioned */
    int fresh_starts, retreats;
    ro_point *anchor;         /* where the inner solve began */
    double anchor_size;       /* 0 at the origin, which gives no length to go by */
    double reach;             /* the distance to the constraints that it may stray to */
    bool strayed;             /* since the weights were set */
    int growths;              /* turns in which a rho grew */
    double earlier_violation; /* before there were many of those */

    /* When the penalty was switched on: the units of a vector's entries, in which the slopes are
     * measured; those of the unknowns; and their sizes. */
    double *units, *shapes, *first_sizes;
    double *pull; /* sum v_i grad c_i */
    /* For each constraint. The last three are in the user's units. */
    double *lambda, *rho, *slopes;
    double *relative_slopes; /* for a step that is the size of each unknown */
    double *values, *last_misses, *multipliers;
} ro_lagrangian;

/* ---- penalty.c */

/* c_i, for the value F_i; and the largest violation of any F_i. */
double ro_penalty_miss(const ro_problem *p, const ro_lagrangian *l, size_t i, double value);
double ro_penalty_violation(const ro_problem *p, const double *values);

/* The largest |c_i| at s->now. */
double ro_penalty_distance(const ro_problem *p, const ro_lagrangian *l);

/* For ro_method. */
ro_status ro_penalty_amend(ro_solver *s, void *state, ro_iterate *at);

/* Renew s->infeasibility: from new slopes; after a step; and after a change of lambda or rho. */
ro_status ro_penalty_measure(ro_solver *s, ro_lagrangian *l);
ro_status ro_penalty_take_stock(ro_solver *s, ro_lagrangian *l);
ro_status ro_penalty_reevaluate(ro_solver *s, ro_lagrangian *l);

/* ---- weights.c */

double ro_weights_norm(ro_solver *s, ro_lagrangian *l, const double *gradient);

/* Sets the first weights, which switches the penalty on; and switches it off again. */
ro_status ro_weights_set(ro_solver *s, ro_lagrangian *l);
ro_status ro_weights_forget(ro_solver *s, ro_lagrangian *l);

/* An inner solve begins at s->now. The second says so only if the point has outgrown the anchor,
 * and kept near the constraints. */
void ro_weights_anchor(ro_solver *s, ro_lagrangian *l);
void ro_weights_follow(ro_solver *s, ro_lagrangian *l);

/* Measures the slopes again, over about this distance. */
ro_status ro_weights_renew_slopes(ro_solver *s, ro_lagrangian *l, double distance);

/* enough_i = the rho that the point now calls for, and *excess the most by which one exceeds that,
 * or a multiplier all that the cost could pull with.
 * The second lowers those that are far above it. */
ro_status ro_weights_excess(ro_solver *s, ro_lagrangian *l, double *enough, double *excess);
ro_status ro_weights_relax(ro_solver *s, ro_lagrangian *l);

#endif
