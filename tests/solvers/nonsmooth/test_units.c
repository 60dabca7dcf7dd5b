#include "solvers/in_units.h"

#ifndef TRIALS
#define TRIALS 24
#endif

/* The odd entries of the answer are 0, where the smooth part's slope is half the weight. */
Test(any_units, an_l1_term_gives_exact_zeros)
{
    ro_manifold *m;
    assert_ok(ro_euclidean_create(&m, UNKNOWNS, NULL));
    for (int trial = 0; trial < TRIALS; trial++) {
        in_units u = draw_units(3, 0);
        for (size_t j = 0; j < UNKNOWNS; j++) {
            u.tilt[j] = -copysign(j % 2 ? 0.5 : 1, u.answer[j]) * u.unit[j];
            u.answer[j] *= j % 2 == 0;
        }
        ro_problem *p;
        ro_result r;
        assert_ok(ro_problem_create(&p, m, ROWS, tilted_bowl, &u, trial % 3 ? 0 : RO_COST_ONLY));
        assert_ok(ro_problem_set_l1(p, u.scale));
        const ro_status status = ro_solve(p, NULL, NULL, u.x, &r);
        cr_expect(status == RO_OK && worst_offset(&u) < 1e-6 && u.x[1] == 0 && u.x[3] == 0,
                  "trial %d: off by %g after %g passes, zeros %g and %g; %s", trial,
                  worst_offset(&u), r.passes, u.x[1], u.x[3], status ? ro_last_error() : "RO_OK");
        ro_problem_destroy(p);
    }
    ro_manifold_destroy(m);
}

static int kinks(const ro_batch *b, double *cost, double *grad, void *data)
{
    const in_units *u = data;
    for (size_t i = 0; i < ROWS; i++) {
        const double r = along_row(u, b->x, i);
        *cost += u->scale * fabs(r);
        add_row(u, i, copysign(u->scale, r), grad);
    }
    return 0;
}

Test(any_units, the_searches_find_where_kinks_meet)
{
    static const char *const names[] = {"subgradient", "nelder-mead", "particle-swarm"};
    ro_manifold *m;
    assert_ok(ro_euclidean_create(&m, UNKNOWNS, NULL));
    for (size_t i = 0; i < LENGTH(names); i++)
        for (int trial = 0; trial < TRIALS; trial++) {
            in_units u = draw_units(6, trial % 2 ? 1e3 : 0);
            ro_problem *p;
            ro_result r;
            assert_ok(ro_problem_create(&p, m, 1, kinks, &u, i ? RO_COST_ONLY : 0));
            const ro_status status = ro_solve(p, names[i], NULL, u.x, &r);
            cr_expect(status == RO_OK && worst_offset(&u) < 1e-4,
                      "%s, trial %d: off by %g after %g passes; %s", names[i], trial,
                      worst_offset(&u), r.passes, status ? ro_last_error() : "RO_OK");
            ro_problem_destroy(p);
        }
    ro_manifold_destroy(m);
}
