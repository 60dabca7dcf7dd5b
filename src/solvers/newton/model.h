/* Methods that minimize a quadratic model of the cost, <g, u> + <u, H u> / 2, and keep the step u
 * short: by a radius, or by a penalty. Lengths are in the norm of the inverse preconditioner. */
#ifndef RO_SOLVERS_NEWTON_MODEL_H
#define RO_SOLVERS_NEWTON_MODEL_H

#include "solvers/driver/method.h"

/* The first member of the method's state. */
typedef struct {
    uint64_t max_inner;

    bool trusted; /* a solved step keeps the model's promise, but for rounding */
    int futile;   /* Newton steps in a row that rounding made useless */
    ro_iterate trial;
    double *step, *residual, *preconditioned, *direction, *product;
} ro_model;

/* clang-format off */
#define RO_MODEL_OPTIONS                                                                           \
    {"max_inner", RO_OPTION_COUNT, offsetof(ro_model, max_inner), "auto", 1, INFINITY,             \
     .help = "limit on Hessian products in an iteration; by default the dimension"}
/* clang-format on */

typedef struct {
    double decrease; /* of the quadratic model */
    double length;
    bool restrained; /* by the radius or the penalty */
    bool solved;     /* a Newton step, as accurate as was asked */
} ro_model_step;

void ro_model_allocate(ro_solver *s, void *state);

/* The length of a fair first step, and the slope along it, negated. */
ro_status ro_model_first_step(ro_solver *s, ro_model *m, double *length, double *slope);

/* Sets the step and the direction to 0 and the residual to the gradient. *enough is the norm of a
 * residual that ends the inner solve. */
ro_status ro_model_begin(ro_solver *s, ro_model *m, double *enough);

/* Tries m->step, and takes it if it is good. *ratio is the true decrease over the model's. */
ro_status ro_model_judge(ro_solver *s, ro_model *m, const ro_model_step *step, double *ratio);

/* ---- The model plus weight |u|^power / power, for a power of 2 or 3 (penalty.c). */
typedef struct {
    ro_model model;
    double weight;
    double *dual_step, *dual_direction, *slope, *old_slope; /* the first two times P^-1 */
} ro_penalized;

typedef ro_status (*ro_product_fn)(ro_solver *s, const double *u, double *out);

void ro_penalized_allocate(ro_solver *s, void *state);
ro_status ro_penalized_minimize(ro_solver *s, ro_penalized *p, ro_product_fn hessian, int power,
                                ro_model_step *out);

#endif
