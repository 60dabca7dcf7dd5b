/* Running a plan's solvers on a problem from one start, and reporting how each did. */
#ifndef DEMOS_COMPARE_RUNS_H
#define DEMOS_COMPARE_RUNS_H

#include "cli/progress.h"
#include "compare/plan.h"

typedef struct {
    double passes, seconds, cost, gradient_norm;
    size_t evaluations;
} trace_row;

typedef struct {
    char label[48]; /* "nag", or "auto (cg)" */
    ro_status status;
    ro_result result;
    char reason[RO_TEXT_SIZE]; /* the library's message, if it did not converge */
    trace_row *trace;          /* a row an iteration */
    size_t rows, capacity;
} run;

typedef struct {
    size_t count;
    run runs[MAX_SOLVERS];
    double *best;         /* the best point of all the runs */
    double least_cost;    /* of the runs and of the reference */
    double setup_seconds; /* for the problem and the start, which the runs share */
    bool cut_short;       /* by Ctrl-C */
    bool has_gaps;        /* there was a reference solve */
} run_set;

/* A solver that stops short or, beside others, fails is no failure here: see runs_verdict. Ctrl-C
 * ends the run under way and drops the rest. `want_gaps` adds a solve to rounding level, which a
 * comparison always has. `began` is clock_seconds() before the problem was made. Free the set after
 * a failure too. */
ro_status run_plan(const plan *p, const ro_problem *problem, double began, bool want_gaps,
                   run_set *set);
void runs_free(run_set *set);

/* RO_OK if a solver converged. Otherwise the status and the message that end the program. */
ro_status runs_verdict(const run_set *set);

/* How far a cost is above the least one, relative to that. */
double runs_gap(const run_set *set, double cost);

/* Prints a table, as comment lines, so that a matrix after it can be read back. */
void print_runs(const run_set *set);

/* Draws the gaps against passes and against seconds, with a ring where a stochastic solver's batch
 * has grown to all the terms. */
ro_status plot_runs(const run_set *set, const char *title, const char *picture);

#endif
