/* Methods that minimize a quadratic model of the cost, <g, u> + <u, H u> / 2, and keep the step u
 * short: by a radius, or by a regularizer. Lengths are in the norm of the inverse preconditioner.
 */
#ifndef RO_SOLVERS_NEWTON_MODEL_H
#define RO_SOLVERS_NEWTON_MODEL_H

#include "solvers/driver/krylov.h"

/* The first member of the method's state. */
typedef struct {
    uint64_t max_inner;

    bool trusted;        /* a solved step keeps the model's promise, but for rounding */
    int futile;          /* Newton steps in a row that rounding made useless */
    double first_square; /* the largest <g, P g> since the start */
    double forcing;      /* the share of the gradient that the last inner solve might leave */
    ro_iterate trial;
    ro_krylov krylov;
    double bound; /* the radius, or the regularizer's weight */
} ro_model;

/* clang-format off */
#define RO_MODEL_OPTIONS                                                                           \
    {"max_inner", RO_OPTION_COUNT, offsetof(ro_model, max_inner), "auto", 1, INFINITY,             \
     .help = "limit on Hessian products in an iteration; by default the dimension"}
/* clang-format on */

typedef struct {
    double decrease; /* of the quadratic model */
    double length;
    bool restrained; /* by the radius or the regularizer */
    bool solved;     /* a Newton step, as accurate as was asked */
} ro_model_step;

/* The true decrease over the model's, below which a step is poor and above which it is good
 * (Absil, Baker and Gallivan, 2007). */
static const double ro_poor_ratio = 0.25, ro_good_ratio = 0.75;

void ro_model_allocate(ro_solver *s, ro_model *m, ro_restraint restraint);

/* The length of a fair first step, and the slope along it, negated. */
ro_status ro_model_first_step(ro_solver *s, ro_model *m, double *length, double *slope);

/* Minimizes the model within m->bound, tries the step, and takes it if it is good. *ratio is the
 * true decrease over the model's. */
ro_status ro_model_step_once(ro_solver *s, ro_model *m, ro_product_fn hessian, ro_model_step *step,
                             double *ratio);

#endif
