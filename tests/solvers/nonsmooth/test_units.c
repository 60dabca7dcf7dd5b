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
            cr_expect(status == RO_OK && worst_offset(&u) < 1e-5,
                      "%s, trial %d: off by %g after %g passes; %s", names[i], trial,
                      worst_offset(&u), r.passes, status ? ro_last_error() : "RO_OK");
            ro_problem_destroy(p);
        }
    ro_manifold_destroy(m);
}

/* 8 |r_0 - r_1^2| + r_1^2, and the squares of the next rows, one of which has a kink too. */
static int curved_kink(const ro_batch *b, double *cost, double *grad, void *data)
{
    const in_units *u = data;
    double r[UNKNOWNS];
    for (size_t j = 0; j < UNKNOWNS; j++)
        r[j] = offset(u, b->x, j);
    const double gap = r[0] + r[1] - r[1] * r[1], wall = copysign(8, gap);
    const double side = copysign(1, r[2] - r[3]);
    *cost = u->scale * (wall * gap + r[1] * r[1] + side * (r[2] - r[3]) + r[2] * r[2]);
    const double slopes[] = {wall, wall * (1 - 2 * r[1]) + 2 * r[1], side + 2 * r[2], -side};
    for (size_t j = 0; grad && j < UNKNOWNS; j++)
        grad[j] = u->scale * slopes[j] / u->unit[j];
    return 0;
}

/* Along the kink the cost is a square, so that its rounding leaves half the digits. */
Test(any_units, the_searches_follow_a_curved_kink_to_its_end)
{
    static const char *const names[] = {"subgradient", "nelder-mead", "particle-swarm"};
    ro_manifold *m;
    assert_ok(ro_euclidean_create(&m, UNKNOWNS, NULL));
    for (size_t i = 0; i < LENGTH(names); i++)
        for (int trial = 0; trial < TRIALS / 4; trial++) {
            in_units u = draw_units(6, 0);
            ro_problem *p;
            ro_result r;
            assert_ok(ro_problem_create(&p, m, 1, curved_kink, &u, i ? RO_COST_ONLY : 0));
            const ro_status status = ro_solve(p, names[i], NULL, u.x, &r);
            cr_expect(status == RO_OK && worst_offset(&u) < (i ? 4e-6 : 1e-6),
                      "%s, trial %d: off by %g after %g passes; %s", names[i], trial,
                      worst_offset(&u), r.passes, status ? ro_last_error() : "RO_OK");
            ro_problem_destroy(p);
        }
    ro_manifold_destroy(m);
}

static int single_precision(const ro_batch *b, double *cost, double *grad, void *data)
{
    (void)grad, (void)data;
    *cost = (float)(1 + pow(b->x[0] - 1, 2) + 3 * pow(b->x[1] - 1, 2));
    return 0;
}

Test(searches, a_cost_with_few_digits_does_not_meet_the_tolerance)
{
    ro_manifold *m;
    ro_problem *p;
    ro_result r;
    double x[] = {3, -2};
    assert_ok(ro_euclidean_create(&m, 2, NULL));
    assert_ok(ro_problem_create(&p, m, 1, single_precision, NULL, RO_COST_ONLY));
    assert_ok(ro_solve(p, "nelder-mead", NULL, x, &r));
    cr_expect(r.stop == RO_STOP_ROUNDING && hypot(x[0] - 1, x[1] - 1) < fmin(2 * r.error, 1e-3));
    cr_expect_eq(ro_solve(p, "nelder-mead", "tol=1e-7", x, NULL), RO_NOT_CONVERGED);
    ro_problem_destroy(p);
    ro_manifold_destroy(m);
}

/* The distance to (1.2, 1.6), within the unit disc. */
static int walled(const ro_batch *b, double *cost, double *grad, void *data)
{
    (void)grad, (void)data;
    *cost = pow(b->x[0] - 1.2, 2) + pow(b->x[1] - 1.6, 2);
    return hypot(b->x[0], b->x[1]) > 1;
}

Test(searches, a_simplex_that_jams_against_the_edge_of_the_domain_claims_nothing)
{
    ro_manifold *m;
    ro_problem *p;
    assert_ok(ro_euclidean_create(&m, 2, NULL));
    assert_ok(ro_problem_create(&p, m, 1, walled, NULL, RO_COST_ONLY));
    for (int k = 0; k < 6; k++) {
        double x[] = {0.1 * k - 0.2, 0.1};
        const ro_status status = ro_solve(p, "nelder-mead", NULL, x, NULL);
        cr_expect(status == RO_NOT_CONVERGED || hypot(x[0] - 0.6, x[1] - 0.8) < 1e-6, "start %d",
                  k);
    }
    ro_problem_destroy(p);
    ro_manifold_destroy(m);
}

static int asymptote(const ro_batch *b, double *cost, double *grad, void *data)
{
    const double *unit = data, x = b->x[0] / unit[0], y = b->x[1] / unit[1];
    *cost = exp(-x) + (y - 1) * (y - 1);
    if (grad) {
        grad[0] = -exp(-x) / unit[0];
        grad[1] = 2 * (y - 1) / unit[1];
    }
    return 0;
}

/* Here the driver also evaluates costs alone, which the methods that amend gradients must bear. */
Test(any_units, a_cost_that_levels_off_has_no_minimum)
{
    static const char *const names[] = {"proximal", "subgradient", "augmented-lagrangian"};
    ro_manifold *m;
    assert_ok(ro_euclidean_create(&m, 2, NULL));
    for (size_t i = 0; i < LENGTH(names); i++)
        for (int trial = 0; trial < (i ? TRIALS / 4 : TRIALS); trial++) {
            double unit[] = {any_unit(6), any_unit(6)}, x[] = {unit[0], 2 * unit[1]};
            ro_problem *p;
            assert_ok(ro_problem_create(&p, m, 1, asymptote, unit, trial % 2 ? RO_COST_ONLY : 0));
            cr_expect_eq(ro_solve(p, names[i], "max_passes=5000", x, NULL), RO_NOT_CONVERGED,
                         "%s, trial %d: at %g", names[i], trial, x[0] / unit[0]);
            ro_problem_destroy(p);
        }
    ro_manifold_destroy(m);
}
