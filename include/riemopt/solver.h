/* Minimizing a problem: in one call, or an iteration at a time. */
#ifndef RIEMOPT_SOLVER_H
#define RIEMOPT_SOLVER_H

#include <riemopt/options.h>
#include <riemopt/problem.h>

RO_BEGIN_API

typedef enum {
    RO_STOP_NONE,       /* still running */
    RO_STOP_TOLERANCE,  /* RO_OK: the error is at most `tol` */
    RO_STOP_ROUNDING,   /* RO_OK: as close as rounding or noise allows */
    RO_STOP_TARGET,     /* RO_OK: the cost is at most `target` */
    RO_STOP_ITERATIONS, /* RO_NOT_CONVERGED, and the next four too */
    RO_STOP_EVALUATIONS,
    RO_STOP_PASSES,
    RO_STOP_SECONDS,
    RO_STOP_STALLED,   /* no step makes progress, short of the tolerance */
    RO_STOP_CANCELLED, /* RO_CANCELLED */
    RO_STOP_FAILED,    /* any other status */
    RO_STOP_GRADIENT,  /* RO_OK: the gradient's norm is at most `gradient_tol` */
    RO_STOP_CALLBACK,  /* RO_OK: the caller's own test is met */
    RO_STOP_LOWER_RANK /* RO_OK: a minimum, of lower rank than its fixed-rank manifold */
} ro_stop;

/* A few words for a stop reason, such as "iteration limit". */
const char *ro_stop_name(ro_stop stop);

typedef struct {
    double cost;
    double gradient_norm;
    size_t iterations; /* epochs, for a stochastic solver */
    double passes;     /* terms evaluated, over the number of terms; a Hessian product counts */
    double seconds;    /* without the time spent in the monitor and on the trace */
    ro_stop stop;
    double error;       /* the measure that `tol` bounds */
    size_t evaluations; /* batches evaluated */
    double violation;   /* the most by which a constraint is broken */
    double reserved[7];
} ro_result;

/* Minimizes from x, and leaves in x the best point found, whatever the status. `solver` is a name
 * or NULL for "auto". `result` may be NULL. RO_OK means solved, as ro_stop says. The other
 * statuses: RO_NOT_CONVERGED, RO_CANCELLED, those of ro_solver_create and ro_solver_set, and a
 * manifold's own. */
ro_status ro_solve(const ro_problem *p, const char *solver, const char *options, double *x,
                   ro_result *result);

/* ro_solve from x and from `starts` - 1 random points, keeping the least cost. With RO_REENTRANT
 * the solves share the threads, and the answer does not depend on their number. `max_seconds`
 * bounds the whole, the other limits each solve, and `trace` records the first. It needs at
 * least one start. The status is ro_solve's for the best, and `result` counts the work of all. */
ro_status ro_multistart(const ro_problem *p, const char *solver, const char *options, size_t starts,
                        double *x, ro_result *result);

/* The name of solver `index`, or NULL past the last one. */
const char *ro_solver_list(size_t index);

/* A line about the named solver, and its own options; NULL for an unknown name. */
const char *ro_solver_summary(const char *name);
const ro_option *ro_solver_options(const char *name);

typedef enum {
    RO_SOLVER_EXACT,          /* goes to a tight tolerance */
    RO_SOLVER_NOISY,          /* has a looser default tolerance, and runs in the stepper too */
    RO_SOLVER_NONSMOOTH,      /* its error is the radius within which it finds no descent */
    RO_SOLVER_DERIVATIVE_FREE /* the same, from costs alone; for a dimension of at most 1000 */
} ro_solver_kind;

/* RO_SOLVER_EXACT for an unknown name. */
ro_solver_kind ro_solver_kind_of(const char *name);

/* The options that every solver takes. */
const ro_option *ro_shared_options(void);

typedef struct ro_solver ro_solver;

/* The problem outlives the solver. RO_BAD_OPTION for an unknown name or an option that is unknown,
 * out of range or would be ignored; RO_UNSUPPORTED, with the reason, if the method cannot solve
 * this problem; RO_NO_MEMORY. */
ro_status ro_solver_create(ro_solver **s, const ro_problem *p, const char *name,
                           const char *options);
void ro_solver_destroy(ro_solver *s);

/* The method that runs, which for "auto" is the one that it picked. */
const char *ro_solver_name(const ro_solver *s);

/* Typed setters for the options. They take effect at the next ro_solver_set. RO_BAD_OPTION for
 * an unknown name or a value out of range. */
ro_status ro_solver_set_real(ro_solver *s, const char *name, double value);
ro_status ro_solver_set_count(ro_solver *s, const char *name, uint64_t value);
ro_status ro_solver_set_text(ro_solver *s, const char *name, const char *value);

/* Called at the start and after each iteration. A nonzero return cancels the solve, with
 * RO_CANCELLED. NULL removes the monitor. */
typedef int (*ro_monitor_fn)(const ro_result *progress, const double *x, void *data);
void ro_solver_set_monitor(ro_solver *s, ro_monitor_fn fn, void *data);

/* Starts, or starts again, from x, which may already end the solve. x is copied.
 * RO_NOT_ON_MANIFOLD; RO_UNDEFINED if x has no cost; RO_IO_ERROR for the trace; RO_UNSUPPORTED if
 * the problem has changed into one that the method cannot solve; and those of ro_solver_iterate. */
ro_status ro_solver_set(ro_solver *s, const double *x);

/* One iteration; or all that remain. RO_BAD_ARGUMENT before ro_solver_set. Once the solver has
 * stopped, both return the status that goes with the reason: RO_OK, RO_NOT_CONVERGED, RO_CANCELLED,
 * RO_IO_ERROR for the trace, or a manifold's own failure.
 *
 *     while (status == RO_OK && ro_solver_result(s)->stop == RO_STOP_NONE)
 *         status = ro_solver_iterate(s);
 */
ro_status ro_solver_iterate(ro_solver *s);
ro_status ro_solver_run(ro_solver *s);

/* The current iterate and its figures; after a stop, the best one. They belong to the solver,
 * and the point is valid until the next iteration. It is NULL before a start. */
const double *ro_solver_point(const ro_solver *s);
const ro_result *ro_solver_result(const ro_solver *s);

RO_END_API

#endif
