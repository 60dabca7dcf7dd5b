/* A problem is a cost on a manifold: the mean of `terms` terms, 1 for an ordinary cost. */
#ifndef RIEMOPT_PROBLEM_H
#define RIEMOPT_PROBLEM_H

#include <riemopt/point.h>
#include <stdint.h>

RO_BEGIN_API

typedef struct ro_problem ro_problem;

/* The terms that a callback is to evaluate, and where. */
typedef struct {
    const double *x;
    size_t count;
    size_t first;            /* read these two through ro_batch_index */
    const size_t *indices;   /* NULL for consecutive terms */
    const ro_point *point;   /* x, prepared */
    ro_workspace *workspace; /* free for the callback to use */
} ro_batch;

/* The index of the batch's k-th term, for k below b->count. */
size_t ro_batch_index(const ro_batch *b, size_t k);

/* A number that changes when x is new, so that a Hessian or a preconditioner can keep work that it
 * or the cost did at the same x. It is 0, which matches nothing, where the library cannot tell. A
 * solver may evaluate other points between two calls at one. */
uint64_t ro_batch_stamp(const ro_batch *b);

/* Every callback returns 0; or a positive value to reject x as outside the domain, which a cost
 * that is not finite also does; or a negative value to stop the solve. It may say why by
 * ro_fail. */

/* Adds the batch's terms into *cost and grad, which start at zero. grad is NULL when only the
 * cost is wanted. */
typedef int (*ro_cost_fn)(const ro_batch *b, double *cost, double *grad, void *data);

/* Adds the Hessians of the batch's terms, applied to the tangent vector u, into `out`, which
 * starts at zero. Euclidean or Riemannian, as the gradient is. */
typedef int (*ro_hessian_fn)(const ro_batch *b, const double *u, double *out, void *data);

/* Sets `out` to an approximate inverse Hessian applied to u: a symmetric positive definite map
 * of the tangent space, at any scale. The batch is all terms. */
typedef int (*ro_preconditioner_fn)(const ro_batch *b, const double *u, double *out, void *data);

/* With flags 0 the gradient is Euclidean and the callbacks are never called concurrently. */
enum {
    RO_RIEMANNIAN = 1 << 0, /* the callbacks give the Riemannian gradient and Hessian */
    RO_REENTRANT = 1 << 1,  /* threads may call them at once, on parts of a batch */
    RO_COST_ONLY = 1 << 2   /* grad is always NULL, and differences of the cost stand in for it */
};

/* Needs at least one term, and flags from those above. The manifold outlives the problem. `data`
 * goes to every callback, and stays the caller's. Only the common statuses. */
ro_status ro_problem_create(ro_problem **p, const ro_manifold *m, size_t terms, ro_cost_fn fn,
                            void *data, unsigned flags);
void ro_problem_destroy(ro_problem *p);

/* Optional, and NULL removes it: solvers that need one then take differences of the gradient.
 * RO_BAD_ARGUMENT with RO_COST_ONLY; RO_UNSUPPORTED for a Euclidean Hessian on a manifold without
 * RO_HAS_HESSIAN. */
ro_status ro_problem_set_hessian(ro_problem *p, ro_hessian_fn fn);

/* Optional, and NULL removes it. It replaces the units that a solver learns. Only the common
 * statuses; a solve that finds it indefinite ends with RO_BAD_ARGUMENT. */
ro_status ro_problem_set_preconditioner(ro_problem *p, ro_preconditioner_fn fn);

/* With RO_REENTRANT, the fewest terms in a part; 0 for the default, which suits cheap terms. Set 1
 * if a term takes microseconds. The sum has the same bits on any number of threads. Only the
 * common statuses. */
ro_status ro_problem_set_grain(ro_problem *p, size_t terms);

/* The manifold that the problem was made on. */
const ro_manifold *ro_problem_manifold(const ro_problem *p);

/* Fills x, of ro_point_size doubles, with a point to start from: a ready-made problem's own choice,
 * or else a random one. It passes on a manifold's failure, such as RO_UNDEFINED. */
ro_status ro_problem_start(const ro_problem *p, uint64_t seed, double *x);

/* The cost and the Riemannian gradient at x. grad has ro_tangent_size doubles, or is NULL.
 * RO_NOT_ON_MANIFOLD; RO_UNDEFINED if the callback rejects x or a result is not finite;
 * RO_CANCELLED if it returns a negative value. */
ro_status ro_problem_evaluate(const ro_problem *p, const double *x, double *cost, double *grad);

RO_END_API

#endif
