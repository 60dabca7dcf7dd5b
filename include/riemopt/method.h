/* For authors of methods, line searches and stopping tests. They run under the library's driver,
 * with its options, limits, trace and test of convergence. */
#ifndef RIEMOPT_METHOD_H
#define RIEMOPT_METHOD_H

#include <riemopt/solver.h>

RO_BEGIN_API

typedef struct {
    size_t size; /* sizeof(ro_method_ops), so that the table can grow */
    const char *name;
    const ro_option *options; /* stored in the state, which is otherwise zero at each start */
    size_t state_size;
    size_t vectors; /* tangent vectors for ro_method_vector, which are zero at each start */
    size_t carried; /* so many of the first are transported by ro_method_accept */

    /* Called before the first step, and again if the driver has moved the point, as it does off a
     * saddle, or has learnt other units. May be NULL. */
    ro_status (*start)(ro_solver *s, void *state);
    /* One iteration. Pass on any status of the functions below; return RO_NOT_CONVERGED if no step
     * helps, and the driver decides whether the point is a minimizer. */
    ro_status (*step)(ro_solver *s, void *state);
} ro_method_ops;

/* ro_solver_create for such a method. The table is copied, and its name and options are borrowed.
 * RO_BAD_ARGUMENT if it is incomplete; RO_UNSUPPORTED for constraints or an l1 term. */
ro_status ro_solver_create_own(ro_solver **s, const ro_problem *p, const ro_method_ops *ops,
                               const char *options);

/* ---- Within `start` and `step`. Nothing here checks an argument or allocates. Those that evaluate
 * count the work, and return RO_NOT_CONVERGED at a limit, RO_CANCELLED from a callback, and
 * RO_UNDEFINED outside the domain. */

/* The current point and its Riemannian gradient, until the next ro_method_accept. */
const ro_point *ro_method_point(const ro_solver *s);
const double *ro_method_gradient(const ro_solver *s);

/* `index` is under the table's `vectors`. */
double *ro_method_vector(const ro_solver *s, size_t index);

/* For the functions of <riemopt/point.h>. */
ro_workspace *ro_method_workspace(const ro_solver *s);

/* Evaluates the retraction of u. *change is its cost less the current one, taken from the slopes
 * where rounding would hide it. Outside the domain it is infinite, with RO_OK; so it is, in a badly
 * scaled problem, for a step over which a factor's metric grows tenfold. */
ro_status ro_method_try(ro_solver *s, const double *u, double *change);

/* Moves to the point that was tried last. RO_UNDEFINED if that has no cost. */
ro_status ro_method_accept(ro_solver *s);

/* The mean cost and Riemannian gradient at x of `count` terms, or of all if `indices` is NULL. */
ro_status ro_method_evaluate(ro_solver *s, const ro_point *x, size_t count, const size_t *indices,
                             double *cost, double *grad);

/* At the current point: the Hessian, by a difference if the problem has none; and the problem's
 * preconditioner, or else the scaling by the units of the unknowns. `out` is not u. */
ro_status ro_method_hessian(ro_solver *s, const double *u, double *out);
ro_status ro_method_precondition(ro_solver *s, const double *u, double *out);

/* ---- A line search, on phi(t) = f(R_x(t d)). */

typedef struct ro_line ro_line;

/* `slope` is phi'(0) < 0. *t comes as the method's guess, and leaves as the step to take, or as 0
 * if none helps. Pass on any status of ro_line_sample. */
typedef ro_status (*ro_line_search_fn)(ro_line *line, double slope, double *t, void *data);

/* phi(t) - phi(0), as ro_method_try gives it, and phi'(t), which is NaN outside the domain. `slope`
 * may be NULL. Call it within an ro_line_search_fn alone. RO_NOT_CONVERGED at a limit; RO_CANCELLED
 * from a callback.
 */
ro_status ro_line_sample(ro_line *line, double t, double *change, double *slope);

/* NULL restores the solver's own. RO_UNSUPPORTED unless it has the option line_search. */
ro_status ro_solver_set_line_search(ro_solver *s, ro_line_search_fn fn, void *data);

/* Called as a monitor is. A nonzero return ends the solve with RO_OK and RO_STOP_CALLBACK. NULL
 * removes the test. */
void ro_solver_set_stopping_test(ro_solver *s, ro_monitor_fn fn, void *data);

RO_END_API

#endif
