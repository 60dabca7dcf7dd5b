/* The Gauss-Newton equations of residual blocks, in the tangent coordinates of the factors. */
#ifndef RO_PROBLEM_BLOCKS_NORMAL_H
#define RO_PROBLEM_BLOCKS_NORMAL_H

#include "linalg/sparse/system.h"
#include "problem/blocks/blocks.h"
#include "problem/blocks/equations.h"
#include "problem/blocks/secant.h"

#include <float.h>

/* D for an unknown that has no influence. A small multiple of it still does not underflow. */
#define RO_LEAST_SCALE (DBL_MIN / DBL_EPSILON / DBL_EPSILON)

/* The part of the Hessian that J^T J lacks, for the kinds whose residuals are affine. */
typedef struct {
    bool *affine;      /* for each kind: its Jacobians have been seen twice, and never to change */
    double *checksums; /* of them; NaN once they have changed */
    size_t points;     /* seen so far */
    double *egrad;     /* of those kinds; NULL if no leaf is curved */
    bool known;        /* whether there is such a kind */
    double share;      /* of this part, that H holds now */
} ro_curvature;

/* The state of ro_block_equations. */
typedef struct {
    const ro_problem *problem;
    const ro_blocks *blocks;
    ro_system system;
    bool by_rows;         /* whether J^T J has been found to hide some of J */
    size_t *sorted_terms; /* for that; NULL until then */
    double *bases;
    double *gradient, *solution;     /* in the system's order */
    double *local_costs;             /* of each node's blocks, likewise */
    double *damped_scale;            /* D in the last damped step */
    double rounding, least_rounding; /* the cost of moving each coordinate by its rounding */

    bool *bent, marked; /* for each row, whether some residual is not affine in it; once marked */
    bool shaken;        /* as in a step */
    ro_curvature curvature;
    ro_secant secant;
    double offset;  /* |J u| / |r| of the last undamped step */
    double caution; /* times that: the share of the curvature that is held back */
} ro_block_normal;

extern const ro_normal_equations ro_block_equations;

/* The first row in the system of a factor that moves. */
static inline size_t ro_factor_row(const ro_block_normal *n, const ro_block_factor *f)
{
    return n->system.H.start[n->system.place[f->node]];
}

/* u = the tangent vector with these coordinates. */
void ro_block_normal_expand(const ro_block_normal *n, const double *coordinates, double *u);

/* Fails once a solver's time is up. */
ro_status ro_block_normal_poll(void *normal);

typedef struct {
    const double *b;
    double damping, accuracy; /* as in ro_system_solve */
    double negligible;        /* of b . solution */
} ro_block_request;

/* Sets n->solution, where the equations were last formed at x (system.c). */
ro_status ro_block_normal_solve(ro_block_normal *n, const ro_point *x, const ro_block_request *r,
                                ro_workspace *w);

/* Whether the cost is level, or falls, in some direction from where the equations were last formed
 * (gauge.c). */
ro_status ro_block_normal_find_gauge(ro_block_normal *n, const ro_iterate *at, bool *found,
                                     ro_workspace *w);

/* The equations' `solve`, `correct` and `perturb` (step.c), and `relax` (relax.c). */
ro_status ro_block_normal_step(void *state, const ro_iterate *at, double damping, double *u,
                               ro_normal_step *step, ro_workspace *w);
ro_status ro_block_normal_correct(void *state, const ro_iterate *at, double damping, double *u,
                                  double *decrease, ro_workspace *w);
void ro_block_normal_perturb(void *state, const ro_iterate *at, double *u, ro_workspace *w);
ro_status ro_block_normal_relax(void *state, const ro_iterate *at, double *u, double *decrease,
                                ro_workspace *w);

/* ---- curvature.c */

/* Free it whatever the status. */
ro_status ro_curvature_init(ro_curvature *c, const ro_blocks *blocks);
void ro_curvature_free(ro_curvature *c);

/* Before a pass at x, which then adds the Euclidean gradient of each block of an affine kind. */
ro_status ro_curvature_begin(ro_curvature *c, const ro_blocks *blocks, const ro_point *x,
                             ro_workspace *w);
void ro_curvature_add_gradient(ro_curvature *c, const ro_kind_batch *b, size_t k,
                               const double *egrad);

/* After the pass: H = J^T J + share S, with 0 for the share if S is unknown. */
ro_status ro_curvature_set_share(ro_block_normal *n, const ro_point *x, double share,
                                 ro_workspace *w);

#endif
