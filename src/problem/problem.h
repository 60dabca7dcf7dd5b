/* What a problem holds, and how it is evaluated. */
#ifndef RO_PROBLEM_PROBLEM_H
#define RO_PROBLEM_PROBLEM_H

#include "base/parallel.h"
#include "problem/cluster.h"

#include <riemopt/constraints.h>

/* A point with its cost and Riemannian gradient. */
typedef struct {
    ro_point *point;
    double cost;
    double *grad;
    double *egrad; /* kept only if a Euclidean Hessian needs it */
    double grad_norm;
} ro_iterate;

typedef enum {
    RO_TIGHT,   /* the default `tol` */
    RO_LOOSE,   /* the default for a solver whose noise never ends */
    RO_ROUNDING /* the most error that rounding explains, once a solver can go no further */
} ro_standard;

/* What a ready-made problem knows beyond its cost. */
typedef struct {
    ro_status (*start)(void *data, double *x, ro_workspace *w);
    /* The measure that `tol` bounds, in place of the driver's, and the standards for it. */
    double (*error)(void *data, const ro_iterate *at, ro_workspace *w);
    double (*tolerance)(void *data, const ro_iterate *at, ro_standard standard, ro_workspace *w);
    void (*destroy)(void *data);
    bool nearly_quadratic; /* with a Hessian near the identity, so that Newton's method excels */
} ro_problem_traits;

/* A problem that forms and solves its own Gauss-Newton equations, H = J^T J. */
typedef struct {
    ro_status (*create)(void **state, const ro_problem *p); /* once a solver: all allocation */
    void (*destroy)(void *state);
    /* Forms H and g at x, for a pass. */
    ro_status (*linearize)(void *state, const ro_point *x, ro_workspace *w);
    /* u = -(H + damping diag H)^-1 g, and *decrease = -<g, u> - <u, H u> / 2. `damping` may be 0.
     */
    ro_status (*solve)(void *state, double damping, double *u, double *decrease, ro_workspace *w);
} ro_normal_equations;

struct ro_problem {
    const ro_manifold *manifold;
    size_t terms;
    unsigned flags;
    ro_cost_fn cost;
    ro_hessian_fn hessian;
    ro_preconditioner_fn preconditioner;
    void *data;
    const ro_problem_traits *traits; /* NULL for a user's problem */
    double cost_scale;               /* of the numbers that cancel in the cost; 0 if unknown */
    size_t scratch;                  /* what the callbacks take, beyond one operation's */
    ro_shard shard;                  /* the terms that this process holds */
    void (*release)(void *data);     /* if the problem owns its data */
    const ro_normal_equations *normal;
    size_t thread_scratch; /* if not 0, the callbacks run on w->pool themselves, with this much */
    size_t grain;
    ro_functions residuals, constraints; /* absent if their count is 0 */
    size_t equalities;
    double l1;
};

/* Some of the terms: `count` of them, listed in `indices`, or all if that is NULL. */
typedef struct {
    size_t count;
    const size_t *indices;
} ro_terms;

static inline ro_terms ro_all_terms(const ro_problem *p)
{
    return (ro_terms){p->terms, NULL};
}

/* A problem with no cost yet. `status` is this rank's so far. */
ro_status ro_problem_make(ro_problem **p, const ro_cluster *c, const ro_manifold *m, size_t terms,
                          void *data, unsigned flags, ro_status status);

/* Refuses NULL and a ready-made problem, whose data and measure of error are its own. */
ro_status ro_problem_own(const ro_problem *p);

ro_status ro_problem_workspace(const ro_problem *p, uint64_t seed, ro_workspace **w);

/* Gives w the threads that a reentrant callback can use, up to w's limit. */
ro_status ro_problem_reserve_threads(const ro_problem *p, ro_workspace *w);

/* Readies a workspace and a point over x, outside a solver. Destroy *w in either case. */
ro_status ro_problem_visit(const ro_problem *p, const double *x, uint64_t seed, ro_point *point,
                           ro_workspace **w);

/* These give means over the terms. A point that is rejected, or where a result is not finite, is
 * RO_UNDEFINED; a callback that stops the solve gives RO_CANCELLED. */

/* Fills at->cost, and at->grad and at->egrad unless they are NULL. */
ro_status ro_problem_cost(const ro_problem *p, ro_terms terms, ro_iterate *at, ro_workspace *w);
ro_status ro_problem_hessian(const ro_problem *p, const ro_iterate *at, const double *u,
                             double *out, ro_workspace *w);
ro_status ro_problem_precondition(const ro_problem *p, const ro_point *x, const double *u,
                                  double *out, ro_workspace *w);

#endif
