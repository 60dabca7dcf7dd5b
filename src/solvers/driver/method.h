/* What a method is, and what the driver gives it. The driver validates, counts, times, traces and
 * decides when to stop; a method only takes steps. */
#ifndef RO_SOLVERS_DRIVER_METHOD_H
#define RO_SOLVERS_DRIVER_METHOD_H

#include "linalg/vector.h"
#include "solvers/driver/store.h"

#include <math.h>
#include <riemopt/solver.h>
#include <stdio.h>

typedef struct ro_rule ro_rule;

typedef struct {
    const char *name;
    const char *summary;
    const ro_option *options; /* stored in the state, which is otherwise zero at each start */
    size_t state_size;
    /* RO_UNSUPPORTED if the problem lacks what the method needs with these options. May be NULL. */
    ro_status (*check)(const ro_problem *p, const void *state);
    /* Takes all the memory that the method needs from s->store, and touches none of it. */
    void (*allocate)(ro_solver *s, void *state);
    /* Called before the first step, with s->now evaluated. May be NULL. */
    ro_status (*start)(ro_solver *s, void *state);
    /* One iteration. Whatever it returns, s->now is a point with its full cost and gradient. */
    ro_status (*step)(ro_solver *s, void *state);
    const ro_rule *rule; /* for a method that the stepper runs too; its noise never ends */

    ro_solver_kind kind; /* if it searches: then it keeps s->radius, from which the error follows */
    bool takes_l1, takes_constraints;
    /* Changes the cost and gradient of each full evaluation, the first included. May be NULL. */
    ro_status (*amend)(ro_solver *s, void *state, ro_iterate *at);
} ro_method;

/* NULL for an unknown name. The second form explains. */
const ro_method *ro_method_named(const char *name);
ro_status ro_method_find(const char *name, const ro_method **method);
const ro_method *ro_method_for(const ro_problem *p);

/* RO_UNSUPPORTED, with the reason, if the method with these options cannot solve the problem. */
ro_status ro_method_check(const ro_method *method, const ro_problem *p, const void *state);

static inline bool ro_method_searches(const ro_method *method)
{
    return method->kind >= RO_SOLVER_NONSMOOTH;
}

typedef struct {
    double tol, target, max_passes, max_seconds;
    uint64_t max_iterations, max_evaluations, seed, threads;
    char solver[RO_TEXT_SIZE], trace[RO_TEXT_SIZE];
} ro_settings;

/* The driver's view of progress; see convergence.c. */
typedef struct {
    double curvature;   /* of the cost along the gradient, when last measured */
    double measured_at; /* the gradient norm at that time */
    double first_cost, first_grad_norm;
    double least_cost, least_grad_norm;
    size_t last_progress; /* the iteration that last lowered either */
    double tol;           /* in force now */
} ro_progress;

struct ro_solver {
    const ro_problem *problem;
    const ro_method *method;
    size_t size; /* of a tangent vector */
    ro_workspace *w;
    ro_store store;
    ro_iterate now;
    ro_progress progress;
    ro_result result;
    size_t default_iterations; /* the limit if none is set; a method may change it */
    double radius;             /* of a search: it has found no descent this far from s->now */
    double infeasibility;      /* about the distance from s->now to the constraints */
    double penalty;            /* the part of s->now.cost that `amend` added for them */

    /* The driver's alone. */
    ro_settings settings, next_settings;
    void *state, *next_state;
    ro_iterate probe; /* for finite differences */
    double *product;
    ro_point *best;
    ro_result best_result;
    bool started;
    ro_status status;
    char message[RO_MESSAGE_SIZE];
    double clock_origin;
    ro_monitor_fn monitor;
    void *monitor_data;
    FILE *trace;
};

/* The result of a solve that did not begin. `result` may be NULL. */
static inline void ro_result_clear(ro_result *result)
{
    if (result)
        *result = (ro_result){NAN, NAN, .stop = RO_STOP_FAILED, .error = NAN};
}

/* ---- Evaluation (evaluate.c). These count the work, and fail with RO_NOT_CONVERGED at a limit.
 * RO_UNDEFINED means that the point is outside the domain: try a shorter step. */

ro_iterate ro_solver_new_iterate(ro_solver *s);

/* The full cost at at->point, and the gradient and its norm if `at` has room for one. */
ro_status ro_solver_evaluate(ro_solver *s, ro_iterate *at);

/* The same at the point R_now(u). */
ro_status ro_solver_try(ro_solver *s, const double *u, ro_iterate *trial);

/* The gradient of some terms. */
ro_status ro_solver_gradient(ro_solver *s, ro_terms terms, ro_point *x, double *grad);

/* The Hessian at s->now applied to u: the problem's, or a difference of gradients. */
ro_status ro_solver_hessian(ro_solver *s, const double *u, double *out);

/* The same for some terms, whose gradient at s->now is `grad`; always by a difference. */
ro_status ro_solver_hessian_of(ro_solver *s, ro_terms terms, const double *grad, const double *u,
                               double *out);

/* The same with J^T J for the Hessian, if the problem has residuals. */
ro_status ro_solver_gauss_newton(ro_solver *s, const double *u, double *out);

ro_status ro_solver_precondition(ro_solver *s, const double *u, double *out);

/* Stops the solver for `reason`. */
ro_status ro_solver_halt(ro_solver *s, ro_stop reason);

/* Passes on a status, except RO_UNDEFINED, which makes *cost infinite. */
static inline ro_status ro_outside_is_infinite(ro_status status, double *cost)
{
    if (status == RO_UNDEFINED)
        *cost = INFINITY;
    return status == RO_UNDEFINED ? RO_OK : status;
}

double ro_solver_seconds(const ro_solver *s);

static inline double ro_solver_inner(ro_solver *s, const double *u, const double *v)
{
    return ro_point_inner(s->now.point, u, v, s->w);
}

static inline double ro_solver_norm(ro_solver *s, const double *u)
{
    return ro_point_norm(s->now.point, u, s->w);
}

/* ---- Scales and convergence (convergence.c). Nothing here has an absolute threshold. */

/* The length of a long step from s->now. Above 0. */
double ro_solver_length_scale(ro_solver *s);

/* Is a step of this length lost in the rounding of s->now? */
bool ro_solver_negligible(ro_solver *s, double length);

/* Costs that differ by less than this differ by rounding. */
double ro_solver_cost_noise(ro_solver *s);

/* The cost at `to` minus that at s->now. Where rounding hides it, it is the trapezoid rule on the
 * slopes along the step, each with respect to the whole step. */
double ro_solver_change(ro_solver *s, const ro_iterate *to, double slope_here, double slope_there);

/* The same, finding the slopes itself. `scratch` is a tangent vector. */
ro_status ro_solver_change_to(ro_solver *s, const ro_iterate *to, double *scratch, double *change);

/* ro_solver_try and ro_solver_change_to. Outside the domain the change is infinite. */
ro_status ro_solver_try_change(ro_solver *s, const double *u, ro_iterate *trial, double *scratch,
                               double *change);

/* For the driver: sets result.error and progress.tol at s->now, and result.stop if it is time. */
void ro_progress_begin(ro_solver *s);
ro_status ro_progress_assess(ro_solver *s);

/* For the driver, after a stall: is it rounding that stops the solver? */
ro_status ro_progress_explain_stall(ro_solver *s);

#endif
