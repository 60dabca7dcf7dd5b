/* What a method is, and what the driver gives it. The driver validates, counts, times, traces and
 * decides when to stop; a method only takes steps. */
#ifndef RO_SOLVERS_DRIVER_METHOD_H
#define RO_SOLVERS_DRIVER_METHOD_H

#include "geometry/stand_in.h"
#include "linalg/vector.h"
#include "solvers/driver/store.h"
#include "solvers/driver/units.h"

#include <math.h>
#include <riemopt/method.h>
#include <stdio.h>

typedef struct ro_rule ro_rule;
typedef struct ro_examiner ro_examiner;
typedef struct ro_boundary ro_boundary;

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
    /* Called before a step if the driver has moved s->now or changed the units. If it is NULL, the
     * driver never moves s->now, and so cannot lead the method off a saddle. */
    ro_status (*restart)(ro_solver *s, void *state);
    /* One iteration. Whatever it returns, s->now is a point with its full cost and gradient. */
    ro_status (*step)(ro_solver *s, void *state);
    const ro_rule *rule; /* for a method that the stepper runs too; its noise never ends */

    ro_solver_kind kind; /* if it searches: then it keeps s->radius, from which the error follows */
    bool takes_l1, takes_constraints;
    /* Changes the cost and gradient of each full evaluation, the first included. May be NULL. */
    ro_status (*amend)(ro_solver *s, void *state, ro_iterate *at);
    /* With constraints: s goes on with the multipliers that `from` found at the same point. */
    void (*inherit)(ro_solver *s, const ro_solver *from);
    /* In place of the driver's estimate, which says when to examine s->now. May be NULL. */
    double (*error)(ro_solver *s, void *state);
    /* Sets result.error at s->now in the driver's place, at the default tolerance `tolerance`. Such
     * a method is not examined, and explains its own stalls. May be NULL. */
    ro_status (*measure)(ro_solver *s, void *state);
    double tolerance;
    /* Called on success, to tidy s->now within the tolerance. May be NULL. */
    ro_status (*finish)(ro_solver *s, void *state);
} ro_method;

/* NULL for an unknown name. The second form explains. */
const ro_method *ro_method_named(const char *name);
ro_status ro_method_find(const char *name, const ro_method **method);
const ro_method *ro_method_for(const ro_problem *p);

/* The form of a named method that suits the problem. */
const ro_method *ro_method_form(const ro_method *named, const ro_problem *p);

/* RO_UNSUPPORTED, with the reason, if the method with these options cannot solve the problem. */
ro_status ro_method_check(const ro_method *method, const ro_problem *p, const void *state);

static inline bool ro_method_searches(const ro_method *method)
{
    return method->kind >= RO_SOLVER_NONSMOOTH;
}

enum { RO_SCALING_AUTO, RO_SCALING_NONE };

typedef struct {
    int scaling;
    double tol, gradient_tol, target, max_passes, max_seconds;
    uint64_t max_iterations, max_evaluations, seed, threads;
    char solver[RO_TEXT_SIZE], trace[RO_TEXT_SIZE];
} ro_settings;

enum { RO_MOST_SURPRISES = 2 }; /* before the noise is measured */

/* The driver's view of progress; see convergence.c. */
typedef struct {
    double curvature;     /* of the cost along the gradient, when last measured */
    double measured_at;   /* the gradient norm at that time */
    double measured_size; /* and the norm of the sizes */
    double first_cost, first_grad_norm;
    double starting_cost; /* which stays, where first_cost is renewed */
    double least_cost, least_grad_norm;
    size_t last_progress; /* the iteration that last lowered either */
    double tol;           /* in force now */
    double least_scale;   /* below which steps do not follow a point toward the origin */
    double flat_size;     /* the norm of the flat entries, at most, since the origin was tried */

    double plain_error, updated_at; /* the last estimate, and the gradient norm at that time */
    double amplification;           /* the Newton step over the estimate, when last examined */
    double examined_error, examined_cost;
    int second_looks;                  /* at a verdict, with other estimates */
    bool recentred;                    /* first_cost is that of such a look */
    bool claimed;                      /* the next iteration is an examination alone */
    int futile;                        /* examinations in a row */
    double surveyed_at, survey_passes; /* passes until the last survey, and in it */

    int surprises;        /* short steps over which the cost belied its slopes */
    double listened_at;   /* passes until the noise was last measured */
    double listened_cost; /* the magnitude of the cost then */
    double cost_noise, gradient_noise;
    bool noisy;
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
    double infeasibility; /* the distance from s->now to the constraints, in the sense of tol */
    const char *doubt;    /* the likely cause of a failure, or NULL */
    ro_units units;

    /* The driver's alone. */
    const ro_problem *original; /* `problem` is a copy, which no callback can change */
    ro_problem copy;
    ro_stand_in total_space; /* on which the copy lies, if its manifold has one */
    ro_solve_context context;
    ro_examiner *examiner; /* NULL where the problem or the method has its own measure */
    ro_boundary *boundary; /* NULL where the manifold has none */
    bool restart_due;
    bool rough; /* a difference of gradients is to be long */
    uint64_t stamps;
    ro_kept prepared; /* what Hessian products at one point share */
    ro_settings settings, next_settings;
    void *state, *next_state;
    ro_iterate probe; /* for finite differences */
    double *direction, *product;
    ro_point *best;
    ro_result best_result;
    bool started;
    ro_status status;
    char message[RO_MESSAGE_SIZE];
    double clock_origin;
    ro_monitor_fn monitor, stopping_test;
    ro_line_search_fn line_search;
    void *monitor_data, *stopping_data, *line_search_data;
    ro_method_ops own_ops; /* of a user's method */
    ro_method own_method;
    FILE *trace;
};

/* Takes now the memory of every later ro_solver_set, for a problem that will not change. */
ro_status ro_solver_reserve(ro_solver *s);

/* The result of a solve that did not begin. `result` may be NULL. */
static inline void ro_result_clear(ro_result *result)
{
    if (result)
        *result = (ro_result){NAN, NAN, .stop = RO_STOP_FAILED, .error = NAN};
}

/* ---- Evaluation (evaluate.c). These count the work, and fail with RO_NOT_CONVERGED at a limit.
 * RO_UNDEFINED means that the point is outside the domain: try a shorter step. */

/* The second has a gradient even if the method needs none. */
ro_iterate ro_solver_new_iterate(ro_solver *s);
ro_iterate ro_solver_new_full_iterate(ro_solver *s);

/* An iterate over the memory of `at`, for its cost. Only a callback that gives no gradient is not
 * asked for one. */
static inline ro_iterate ro_solver_for_cost(const ro_solver *s, const ro_iterate *at)
{
    return (ro_iterate){at->point, .grad = ro_problem_is_differenced(s->problem) ? NULL : at->grad};
}

/* Gives the solver's copy of the problem its context, and takes the memory for evaluation. */
void ro_solver_lend(ro_solver *s);

/* The full cost at at->point, and the gradient and its norm if `at` has room for one. */
ro_status ro_solver_evaluate(ro_solver *s, ro_iterate *at);

/* The same at s->now, which stays as it was on failure. */
ro_status ro_solver_reevaluate(ro_solver *s);

/* s->now = a copy of a full iterate. */
void ro_solver_move_to(ro_solver *s, const ro_iterate *to);

/* The same at the point R_now(u). */
ro_status ro_solver_try(ro_solver *s, const double *u, ro_iterate *trial);

/* *change = the cost at R_now(t u) less the current one, by the costs alone; infinite outside the
 * domain. It leaves t u in s->product, which may be u. */
ro_status ro_solver_cost_change(ro_solver *s, const double *u, double t, ro_iterate *trial,
                                double *change);

/* The cost and gradient of some terms; or the gradient alone. */
ro_status ro_solver_evaluate_terms(ro_solver *s, ro_terms terms, ro_iterate *at);
ro_status ro_solver_gradient(ro_solver *s, ro_terms terms, ro_point *x, double *grad);

/* The Hessian at s->now applied to u: the problem's, or a difference of gradients. */
ro_status ro_solver_hessian(ro_solver *s, const double *u, double *out);

/* The same for some terms, whose gradient at s->now is `grad`; always by a difference. */
ro_status ro_solver_hessian_of(ro_solver *s, ro_terms terms, const double *grad, const double *u,
                               double *out);

/* The same with J^T J for the Hessian, if the problem has residuals. */
ro_status ro_solver_gauss_newton(ro_solver *s, const double *u, double *out);

/* The multiple of u over which those take a difference, if they need one. */
double ro_solver_spacing(ro_solver *s, const double *u, bool rough);

/* Are those products free of differences of gradients? */
bool ro_solver_has_exact_products(const ro_solver *s);

/* The problem's preconditioner, or else ro_solver_scale. The second form has the units even under
 * scaling=none. */
ro_status ro_solver_precondition(ro_solver *s, const double *u, double *out);
ro_status ro_solver_precondition_with_units(ro_solver *s, const double *u, double *out);

/* Stops the solver for `reason`. */
ro_status ro_solver_halt(ro_solver *s, ro_stop reason);

/* Passes on a status, except RO_UNDEFINED, which makes *cost infinite. */
static inline ro_status ro_outside_is_infinite(ro_status status, double *cost)
{
    if (status == RO_UNDEFINED)
        *cost = INFINITY;
    return status == RO_UNDEFINED ? RO_OK : status;
}

/* The user's own cost at s->now. */
static inline double ro_solver_objective(const ro_solver *s)
{
    return s->method->amend ? s->now.objective : s->now.cost;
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

/* ---- Scales (units.c). Nothing here has an absolute threshold, and nothing needs a gradient. */

/* The size of a tangent step in the sense of `tol`. */
double ro_solver_relative_step(ro_solver *s, const double *u);

/* Multiplies each unknown's part of u by the unit to which `tol` refers. */
void ro_solver_to_sizes(ro_solver *s, double *u);

/* Is the problem so badly scaled that steps are to follow the units? If not, the next four are the
 * identity. */
bool ro_solver_uses_units(const ro_solver *s);

/* out = u, with each unknown's part over its stiffness. `out` may be u, at any point. */
void ro_solver_scale(ro_solver *s, const double *u, double *out);

/* Each unknown's unit over the longest one; and u with its parts times those, or over them. */
void ro_solver_shapes(ro_solver *s, double *shapes);
void ro_solver_shape(ro_solver *s, double *u);
void ro_solver_unshape(ro_solver *s, double *u);

/* The multiple of d that is a long step. */
double ro_solver_long_step(ro_solver *s, const double *d);

/* Is t d lost in the rounding, or the noise, of every unknown? */
bool ro_solver_is_lost(ro_solver *s, double t, const double *d);

/* ro_point_scale at s->now, but for what the driver has measured. */
double ro_solver_point_size(const ro_solver *s);

/* The length of a long step from s->now. Above 0. */
double ro_solver_length_scale(ro_solver *s);

/* Is a step of this length lost in the rounding of s->now? */
bool ro_solver_negligible(ro_solver *s, double length);

/* ---- Convergence (convergence.c). */

/* Costs that differ by less than this differ by rounding. */
double ro_solver_cost_noise(ro_solver *s);

/* The cost at `to` minus that at s->now. Where rounding hides it, it is the trapezoid rule on the
 * slopes along the step, each with respect to the whole step. */
double ro_solver_change(ro_solver *s, const ro_iterate *to, double slope_here, double slope_there);

/* Those slopes, for the step that reached `to`. `scratch` is a tangent vector. */
ro_status ro_solver_slopes_to(ro_solver *s, const ro_iterate *to, double *scratch, double *here,
                              double *there);

/* ro_solver_change, finding the slopes itself. */
ro_status ro_solver_change_to(ro_solver *s, const ro_iterate *to, double *scratch, double *change);

/* ro_solver_try and ro_solver_change_to. Outside the domain the change is infinite. */
ro_status ro_solver_try_change(ro_solver *s, const double *u, ro_iterate *trial, double *scratch,
                               double *change);

/* Will the driver measure the noise after this step? If so, a stall does not count. */
bool ro_progress_suspects_noise(const ro_solver *s);

/* Has the cost really fallen since the start, or since the last examination? */
bool ro_progress_fell(ro_solver *s);

/* Have the point and the fall of the cost outgrown the start, with no fall in the gradient? */
bool ro_progress_runs_away(const ro_solver *s);

/* For a method whose `amend` has changed: the cost is another now. */
void ro_progress_forget(ro_solver *s);

/* For the driver: sets result.error and progress.tol at s->now, and result.stop if it is time. It
 * may move s->now. `stalled` says that the method can go no further. */
void ro_progress_begin(ro_solver *s);
ro_status ro_progress_assess(ro_solver *s, bool stalled);

#endif
