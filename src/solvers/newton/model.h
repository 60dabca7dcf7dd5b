/* Methods that minimize a quadratic model of the cost, <g, u> + <u, H u> / 2, and keep the step u
 * short: by a radius, or by a regularizer. Lengths are in the norm of the inverse preconditioner.
 */
#ifndef RO_SOLVERS_NEWTON_MODEL_H
#define RO_SOLVERS_NEWTON_MODEL_H

#include "solvers/driver/krylov.h"

/* The first member of the method's state. */
typedef struct {
    uint64_t max_inner;
    double least_ratio, kappa, theta;
    double first_bound, extreme_bound; /* the largest radius, or the least weight */

    bool trusted;        /* a solved step keeps the model's promise, but for rounding */
    int futile;          /* Newton steps in a row that rounding made useless */
    double first_square; /* the largest <g, P g> since the start */
    double forcing;      /* the share of the gradient that the last inner solve might leave */
    double last_length;  /* of a step */
    ro_iterate trial, further;
    ro_krylov krylov;
    double bound; /* the radius, or the regularizer's weight */
} ro_model;

/* clang-format off */
#define RO_MODEL_OPTIONS                                                                           \
    {"max_inner", RO_OPTION_COUNT, offsetof(ro_model, max_inner), "auto", 1, INFINITY,             \
     .help = "limit on Hessian products in an iteration; by default twice the dimension"},        \
    {"least_ratio", RO_OPTION_REAL, offsetof(ro_model, least_ratio), "0.1", 0, 0.25,               \
     .help = "a step is taken if the cost falls by this share of the model's promise"},            \
    {"kappa", RO_OPTION_REAL, offsetof(ro_model, kappa), "0.1", 0, 0.99,                           \
     .help = "the largest share of the gradient that an inner solve may leave"},                   \
    {"theta", RO_OPTION_REAL, offsetof(ro_model, theta), "0.5", 0, 1,                              \
     .help = "that share falls as this power of the gradient, for convergence of order 1 + theta"}

/* For a regularizer. */
#define RO_WEIGHT_OPTIONS                                                                          \
    {"weight", RO_OPTION_REAL, offsetof(ro_model, first_bound), "auto", 1e-300, 1e300,             \
     .help = "the regularizer's first weight; by default in proportion to the gradient over the point's size"},    \
    {"min_weight", RO_OPTION_REAL, offsetof(ro_model, extreme_bound), "1e-300", 1e-300, 1e300,     \
     .help = "its least weight"}
/* clang-format on */

typedef struct {
    double decrease; /* of the quadratic model */
    double change;   /* of the cost */
    double length;
    bool restrained; /* by the radius or the regularizer */
    bool solved;     /* a Newton step, as accurate as was asked */
} ro_model_step;

/* The true decrease over the model's, below which a step is poor and above which it is good
 * (Absil, Baker and Gallivan, 2007). */
static const double ro_poor_ratio = 0.25, ro_good_ratio = 0.75;

/* The factors by which a regularizer's weight changes after a poor step, a good one, and one that
 * the model foretold closely. */
typedef struct {
    double growth, decay, fast_decay;
} ro_weight_rule;

/* The weight after a step with this ratio. Under `felt` it would hardly shorten that step. */
double ro_next_weight(ro_weight_rule rule, double weight, double ratio, double felt);

/* The same for Levenberg and Marquardt's damping, which is felt at the model's decrease over the
 * step's squared length. It falls slowly, as a failed step costs more than a short one. */
static inline double ro_next_damping(double damping, double ratio, double felt)
{
    return ro_next_weight((ro_weight_rule){.growth = 4, .decay = 3, .fast_decay = 10}, damping,
                          ratio, felt);
}

/* The user's first bound, or else this one. */
static inline double ro_model_first_bound(const ro_model *m, double otherwise)
{
    return isnan(m->first_bound) ? otherwise : m->first_bound;
}

void ro_model_allocate(ro_solver *s, ro_model *m, ro_restraint restraint);

/* The length of a fair first step, and the slope along it, negated. */
ro_status ro_model_first_step(ro_solver *s, ro_model *m, double *length, double *slope);

/* Minimizes the model within m->bound, tries the step, and takes it if it is good. *ratio is the
 * true decrease over the model's. */
ro_status ro_model_step_once(ro_solver *s, ro_model *m, ro_product_fn hessian, ro_model_step *step,
                             double *ratio);

#endif
