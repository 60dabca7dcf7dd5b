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
    double *egrad; /* kept where Hessian products are made of Euclidean ones */
    double grad_norm;
    double objective; /* the cost before a method amended it */
    uint64_t stamp;   /* see ro_batch_stamp */
    void *equations;  /* if not NULL, the state of p->normal, which each evaluation renews */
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

/* Of a problem that forms and solves its own Gauss-Newton equations; see blocks/equations.h. */
typedef struct ro_normal_equations ro_normal_equations;

/* Work that belongs to one point. */
typedef struct {
    uint64_t stamp; /* of the point; 0 if there is none */
    double *entries;
} ro_kept;

/* For a central difference along u. */
typedef struct {
    double best;     /* the multiple of u that suits; 0 if it is not known */
    double cautious; /* one that leaves each entry on its side of 0 */
    double range;    /* the root of a change in cost that `best` should come nowhere near */
} ro_spacing;

/* What a solver lends to its own copy of a problem. */
typedef struct {
    void *solver;
    /* Counts an evaluation within a difference or a Jacobian, and fails at a limit. */
    ro_status (*charge)(void *solver, size_t terms);
    ro_status (*poll)(void *solver); /* within long work that is no evaluation: is time up? */
    ro_spacing (*spacing)(void *solver, const ro_point *x, const double *u);
    const uint64_t *current; /* the stamp of the solver's point */
    ro_kept jacobians[2];    /* one for that point, and one for a trial */
} ro_solve_context;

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
    bool has_fixed;        /* factors, which only their zero gradient keeps in place */
    size_t thread_scratch; /* if not 0, the callbacks run on w->pool themselves, with this much */
    size_t grain;
    ro_functions residuals, constraints; /* absent if their count is 0 */
    size_t equalities;
    double l1;
    size_t revision;         /* counts the changes that a running solver must follow */
    ro_solve_context *solve; /* NULL outside a solver */
};

static inline ro_status ro_problem_charge(const ro_problem *p, size_t terms)
{
    return p->solve && terms ? p->solve->charge(p->solve->solver, terms) : RO_OK;
}

/* Does the gradient come from differences? */
static inline bool ro_problem_is_differenced(const ro_problem *p)
{
    const ro_functions *r = &p->residuals;
    return p->flags & RO_COST_ONLY || (r->count && !r->adjoint);
}

static inline uint64_t ro_stamp_of(const ro_point *x, const ro_workspace *w)
{
    return w->stamped && x->values == w->stamped->values ? w->stamp : 0;
}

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
/* A Euclidean subgradient of the l1 term at x. */
void ro_l1_slopes(const ro_problem *p, const double *x, double *slopes);
ro_status ro_problem_hessian(const ro_problem *p, const ro_iterate *at, const double *u,
                             double *out, ro_workspace *w);
/* The same before it is converted: Euclidean or Riemannian, as the callback gives it. */
ro_status ro_problem_raw_hessian(const ro_problem *p, const ro_point *x, const double *u,
                                 double *raw, ro_workspace *w);
ro_status ro_problem_precondition(const ro_problem *p, const ro_point *x, const double *u,
                                  double *out, ro_workspace *w);

#endif
