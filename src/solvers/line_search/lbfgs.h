/* Limited-memory BFGS, for the method of that name and for the augmented Lagrangian. */
#ifndef RO_SOLVERS_LINE_SEARCH_LBFGS_H
#define RO_SOLVERS_LINE_SEARCH_LBFGS_H

#include "solvers/line_search/line_search.h"

/* A step and the change of the gradient over it, both carried to s->now unless they stay in place.
 */
typedef struct {
    double *step, *change;
    double product; /* of the two, when they were made */
    double weight;
} ro_secant_pair;

/* The first member of the method's state. */
typedef struct {
    ro_line_options options;
    uint64_t memory;
    int transport;

    ro_line line;
    ro_secant_pair *pairs; /* the oldest first */
    size_t count;          /* set it to 0 to forget them */
    double scale;          /* of the preconditioner, as the first inverse Hessian */
    double *direction, *spare;
} ro_quasi_newton;

/* clang-format off */
#define RO_LBFGS_OPTIONS                                                                           \
    RO_LINE_OPTIONS("wolfe", "0.9"),                                                               \
    {"memory", RO_OPTION_COUNT, offsetof(ro_quasi_newton, memory), "auto", 1, 10000,               \
     .help = "the number of last steps that model the Hessian; by default 10, or 3 where a "       \
             "tangent vector has over 8192 doubles and the cost is one term with a gradient"},     \
    {"transport", RO_OPTION_CHOICE, offsetof(ro_quasi_newton, transport), "auto",                  \
     .choices = "auto|always",                                                                     \
     .help = "of those steps; auto leaves them in place where the metric is the arrays' own"}
/* clang-format on */

/* Can the history stay where it was made? The model is then one of the surrounding space, and its
 * direction is projected. */
bool ro_lbfgs_stays_in_place(const ro_manifold *m);

void ro_lbfgs_allocate(ro_solver *s, void *state);
ro_status ro_lbfgs_restart(ro_solver *s, void *state);

/* One step. If none lowers the cost, line.t is 0. */
ro_status ro_lbfgs_advance(ro_solver *s, ro_quasi_newton *q);

#endif
