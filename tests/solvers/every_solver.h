/* A loop over the solvers, for what must hold for all of them. */
#ifndef TESTS_SOLVERS_EVERY_SOLVER_H
#define TESTS_SOLVERS_EVERY_SOLVER_H

#include "support/costs.h"

#define FOR_EVERY_SOLVER(name)                                                                     \
    for (const char *(name) = ro_solver_list(0); (name); (name) = solver_after(name))

static inline const char *solver_after(const char *name)
{
    size_t i = 0;
    while (ro_solver_list(i) != name)
        i++;
    return ro_solver_list(i + 1);
}

/* Its default tolerance is the looser one. */
static inline bool is_loose(const char *name)
{
    return ro_solver_kind_of(name) == RO_SOLVER_NOISY;
}

/* It goes by costs and a shrinking radius, so it finds half the digits, and has to look around a
 * minimizer before it knows one. */
static inline bool is_search(const char *name)
{
    return ro_solver_kind_of(name) >= RO_SOLVER_NONSMOOTH;
}

static inline bool is_derivative_free(const char *name)
{
    return ro_solver_kind_of(name) == RO_SOLVER_DERIVATIVE_FREE;
}

static inline ro_result solve(const fixture *f, const char *name, const char *options)
{
    ro_result result;
    cr_assert_eq(ro_solve(f->problem, name, options, f->x, &result), RO_OK, "%s: %s", name,
                 ro_last_error());
    return result;
}

#endif
