/* What Levenberg and Marquardt's method asks of a problem with its own linear algebra. */
#ifndef RO_PROBLEM_BLOCKS_EQUATIONS_H
#define RO_PROBLEM_BLOCKS_EQUATIONS_H

#include "problem/problem.h"

/* A step u = -(H + damping D)^-1 g, where D is about the diagonal of H. */
typedef struct {
    double decrease; /* -<g, u> - <u, H u> / 2 */
    double square;   /* <u, D u> */
    double rounding; /* the cost of moving every unknown by its rounding error */
    double largest;  /* of the unknowns' moves, each in its own unit */
    bool shaken;     /* an earlier step near here had a random part, which a saddle makes grow */
} ro_normal_step;

/* A problem that forms and solves its own Gauss-Newton equations, H = J^T J. */
struct ro_normal_equations {
    /* Takes all the memory. Destroy *state whatever the status. */
    ro_status (*create)(void **state, const ro_problem *p);
    void (*destroy)(void *state);
    /* As ro_problem_cost on all terms, and forms H and g there. */
    ro_status (*linearize)(void *state, ro_iterate *at, ro_workspace *w);
    /* The step from the iterate that was linearized last. `damping` may be 0. */
    ro_status (*solve)(void *state, const ro_iterate *at, double damping, double *u,
                       ro_normal_step *step, ro_workspace *w);
    /* A plain Gauss-Newton step, from the end of one that fell short of its promise. */
    ro_status (*correct)(void *state, const ro_iterate *at, double damping, double *u,
                         double *decrease, ro_workspace *w);
    /* The same in the unknowns in which the residuals are affine. The decrease is 0, and u is not
     * set, if they are all or none. */
    ro_status (*relax)(void *state, const ro_iterate *at, double *u, double *decrease,
                       ro_workspace *w);
    /* A short random step of the unknowns that move. */
    void (*perturb)(void *state, const ro_iterate *at, double *u, ro_workspace *w);
};

#endif
