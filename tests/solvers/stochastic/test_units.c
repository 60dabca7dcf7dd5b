#include "solvers/in_units.h"

#ifndef TRIALS
#define TRIALS 12
#endif

Test(any_units, the_stochastic_and_derivative_free_solvers_solve_a_smooth_cost)
{
    static const struct {
        const char *name;
        double within;
    } solvers[] = {{"sgd", 2e-3},         {"nag", 2e-3},         {"adam", 2e-3},
                   {"svrg", 1e-6},        {"srg", 1e-6},         {"vrnag", 1e-6},
                   {"subgradient", 1e-5}, {"nelder-mead", 1e-5}, {"particle-swarm", 1e-5},
                   {"proximal", 1e-6}};
    ro_manifold *m;
    assert_ok(ro_euclidean_create(&m, UNKNOWNS, NULL));
    for (size_t i = 0; i < LENGTH(solvers); i++)
        for (int trial = 0; trial < TRIALS; trial++) {
            in_units u = draw_units(6, trial % 2 ? 1e3 : 0);
            ro_problem *p;
            ro_result r;
            assert_ok(
                ro_problem_create(&p, m, ROWS, tilted_bowl, &u, trial % 3 ? 0 : RO_COST_ONLY));
            const ro_status status = ro_solve(p, solvers[i].name, NULL, u.x, &r);
            cr_expect(status == RO_OK && worst_offset(&u) < solvers[i].within,
                      "%s, trial %d: off by %g after %g passes; %s", solvers[i].name, trial,
                      worst_offset(&u), r.passes, status ? ro_last_error() : "RO_OK");
            ro_problem_destroy(p);
        }
    ro_manifold_destroy(m);
}
