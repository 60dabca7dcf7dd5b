/* Problems with more structure than a smooth cost: residuals, constraints, and an l1 term.
 * "auto" picks the solver for each, and a solver that would ignore one refuses the problem. */
#ifndef RIEMOPT_CONSTRAINTS_H
#define RIEMOPT_CONSTRAINTS_H

#include <riemopt/solver.h>

RO_BEGIN_API

/* `count` smooth functions F_i of the point b->x. The callbacks get the problem's data, add into
 * outputs that start at zero, and return as a cost does. Differences stand in for a derivative
 * that is NULL. */
typedef struct {
    size_t count;
    /* out_i = F_i(x) */
    int (*values)(const ro_batch *b, double *out, void *data);
    /* out = sum v_i grad F_i(x), Euclidean or Riemannian as the problem's flags say */
    int (*adjoint)(const ro_batch *b, const double *v, double *out, void *data);
    /* out_i = the derivative of F_i along the tangent vector u. Only residuals use it. */
    int (*derivative)(const ro_batch *b, const double *u, double *out, void *data);
} ro_functions;

/* The cost is sum F_i(x)^2 / 2. `residuals` needs `values` and a count above 0, and is copied. The
 * flags are those of ro_problem_create, and m must outlive the problem. */
ro_status ro_least_squares_create(ro_problem **p, const ro_manifold *m,
                                  const ro_functions *residuals, void *data, unsigned flags);

/* Asks that F_i(x) = 0 for the first `equalities` functions, and F_i(x) <= 0 for the others, in any
 * units. `constraints` needs `values` and a count of at least 1 and `equalities`, and is copied;
 * NULL removes them. RO_UNSUPPORTED for a ready-made problem. */
ro_status ro_problem_set_constraints(ro_problem *p, const ro_functions *constraints,
                                     size_t equalities);

/* The multipliers v at the solver's point, one a constraint: grad f + sum v_i grad F_i = 0.
 * Call it after ro_solver_set, and before the solver is destroyed: they are 0 at first, estimates
 * between iterations, and right after RO_OK. RO_BAD_ARGUMENT earlier, or without constraints. */
ro_status ro_solver_multipliers(const ro_solver *s, double *multipliers);

/* Adds weight * sum |x_j|, over the doubles of a point, to the cost, and so to result.cost. The
 * weight is not negative, and 0 removes the term. The callback's gradient, and that of
 * ro_problem_evaluate, stay those of the smooth part. RO_UNSUPPORTED for a ready-made problem; and
 * from a solve, if the problem has constraints too. */
ro_status ro_problem_set_l1(ro_problem *p, double weight);

RO_END_API

#endif
