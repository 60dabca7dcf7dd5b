/* Making solvers for the ready-made problems, whose options share one text with the solver's. */
#ifndef RO_SOLVERS_SOLVER_H
#define RO_SOLVERS_SOLVER_H

#include "solvers/driver/method.h"

/* Checks `options` against the named solver's and `problem_options`, before any work is done. */
ro_status ro_settings_read(const char *options, const ro_option *problem_options,
                           ro_settings *settings);

/* Minimizes from the problem's own start. x is written only if a solve began. */
ro_status ro_solve_from_start(const ro_problem *p, const char *options,
                              const ro_option *problem_options, double *x, ro_result *result);

/* Makes s->own_method of a user's table. */
ro_status ro_method_adopt(ro_solver *s, const ro_method_ops *ops);

/* Does x hold an answer after this status? */
static inline bool ro_has_answer(ro_status status)
{
    return status == RO_OK || status == RO_NOT_CONVERGED || status == RO_CANCELLED;
}

#endif
