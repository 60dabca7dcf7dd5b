/* Constraints are judged at the answer, each in its own unit. */
#include "solvers/in_units.h"

#ifndef TRIALS
#define TRIALS 36
#endif

enum { CONSTRAINTS = 3 };
static double constraint_units[CONSTRAINTS];
static const double multipliers[CONSTRAINTS] = {-0.7, 0.4, 0};

/* The first three rows r: r_0 = 0, exp(r_1) <= 1, and r_2 <= 1, which is slack. */
static int planted(const ro_batch *b, double *out, void *u)
{
    out[0] = constraint_units[0] * along_row(u, b->x, 0);
    out[1] = constraint_units[1] * expm1(along_row(u, b->x, 1));
    out[2] = constraint_units[2] * (along_row(u, b->x, 2) - 1);
    return 0;
}

static int planted_adjoint(const ro_batch *b, const double *v, double *out, void *u)
{
    for (size_t i = 0; i < CONSTRAINTS; i++)
        add_row(u, i, v[i] * constraint_units[i] * (i == 1 ? exp(along_row(u, b->x, 1)) : 1), out);
    return 0;
}

Test(any_units, constraints_with_and_without_derivatives)
{
    ro_manifold *m;
    assert_ok(ro_euclidean_create(&m, UNKNOWNS, NULL));
    for (int trial = 0; trial < TRIALS; trial++) {
        in_units u = draw_units(6, trial % 2 ? 1e3 : 0);
        for (size_t i = 0; i < CONSTRAINTS; i++) {
            constraint_units[i] = any_unit(12);
            for (size_t j = 0; j < UNKNOWNS; j++)
                u.tilt[j] -= multipliers[i] * u.rows[i * UNKNOWNS + j];
        }
        const bool derivatives = trial % 3;
        const ro_functions c = {CONSTRAINTS, planted, derivatives ? planted_adjoint : NULL, NULL};
        ro_problem *p;
        ro_result r;
        assert_ok(ro_problem_create(&p, m, ROWS, tilted_bowl, &u, derivatives ? 0 : RO_COST_ONLY));
        assert_ok(ro_problem_set_constraints(p, &c, 1));
        const ro_status status = ro_solve(p, NULL, NULL, u.x, &r);
        cr_expect(status == RO_OK && worst_offset(&u) < 1e-6,
                  "trial %d: off by %g after %g passes; %s", trial, worst_offset(&u), r.passes,
                  status ? ro_last_error() : "RO_OK");
        ro_problem_destroy(p);
    }
    ro_manifold_destroy(m);
}

static int sum_of_both(const ro_batch *b, double *cost, double *grad, void *data)
{
    const double *unit = data;
    for (size_t j = 0; j < 2; j++) {
        *cost += b->x[j] / unit[j];
        if (grad)
            grad[j] = 1 / unit[j];
    }
    return 0;
}

static int disc(const ro_batch *b, double *out, void *data)
{
    const double *unit = data;
    *out = pow(b->x[0] / unit[0], 2) + pow(b->x[1] / unit[1], 2) - 2;
    return 0;
}

/* Neither the cost nor the start shows a unit, and the constraint has no slope there. */
Test(any_units, a_linear_cost_on_a_disc_from_its_centre)
{
    ro_manifold *m;
    assert_ok(ro_euclidean_create(&m, 2, NULL));
    for (int trial = 0; trial < TRIALS / 2; trial++) {
        double unit[] = {any_unit(6), any_unit(6)}, x[] = {0, 0};
        ro_problem *p;
        assert_ok(ro_problem_create(&p, m, 1, sum_of_both, unit, 0));
        assert_ok(ro_problem_set_constraints(p, &(ro_functions){.count = 1, .values = disc}, 0));
        const ro_status status = ro_solve(p, NULL, NULL, x, NULL);
        cr_expect(status == RO_OK && hypot(x[0] / unit[0] + 1, x[1] / unit[1] + 1) < 1e-6,
                  "units %g, %g: %g, %g; %s", unit[0], unit[1], x[0] / unit[0], x[1] / unit[1],
                  status ? ro_last_error() : "RO_OK");
        ro_problem_destroy(p);
    }
    ro_manifold_destroy(m);
}

/* With z = x / unit: -z_0 z_1 on the disc of radius sqrt 2, or z_0^2 + 2 z_1^2 on its rim. */
typedef struct {
    double unit[2];
    bool on_rim;
} round_task;

static int saddle_or_bowl(const ro_batch *b, double *cost, double *grad, void *data)
{
    const round_task *t = data;
    const double x = b->x[0] / t->unit[0], y = b->x[1] / t->unit[1];
    *cost = t->on_rim ? x * x + 2 * y * y : -x * y;
    if (grad) {
        grad[0] = (t->on_rim ? 2 * x : -y) / t->unit[0];
        grad[1] = (t->on_rim ? 4 * y : -x) / t->unit[1];
    }
    return 0;
}

/* The centre is stationary for both, and so is the top of the rim. A rare solve may fail. */
Test(any_units, a_constrained_solve_leaves_a_saddle)
{
    ro_manifold *m;
    int solved = 0;
    assert_ok(ro_euclidean_create(&m, 2, NULL));
    for (int trial = 0; trial < TRIALS; trial++) {
        round_task t = {{any_unit(6), any_unit(6)}, trial % 3};
        double x[] = {0, trial % 3 == 2 ? M_SQRT2 * t.unit[1] : 0};
        ro_problem *p;
        ro_result r;
        assert_ok(ro_problem_create(&p, m, 1, saddle_or_bowl, &t, trial % 2 ? RO_COST_ONLY : 0));
        assert_ok(
            ro_problem_set_constraints(p, &(ro_functions){.count = 1, .values = disc}, t.on_rim));
        const ro_status status = ro_solve(p, NULL, "max_passes=20000", x, &r);
        solved += status == RO_OK;
        cr_expect(status == RO_OK ? fabs(r.cost - (t.on_rim ? 2 : -1)) < 1e-6
                                  : status == RO_NOT_CONVERGED,
                  "trial %d: the cost is %g", trial, r.cost);
        ro_problem_destroy(p);
    }
    cr_expect_geq(solved, TRIALS - TRIALS / 12);
    ro_manifold_destroy(m);
}

typedef enum { STEEP_AT_THE_START, NEVER_MET, IN_CONFLICT } kind;

static double distance_squared(const double *x, kind which)
{
    return pow(x[0] - 3, 2) + pow(x[1] - (which == IN_CONFLICT ? 1e7 : 1), 2);
}

static int bowl(const ro_batch *b, double *cost, double *grad, void *data)
{
    const kind which = *(const kind *)data;
    *cost = distance_squared(b->x, which);
    if (grad) {
        grad[0] = 2 * (b->x[0] - 3);
        grad[1] = 2 * (b->x[1] - (which == IN_CONFLICT ? 1e7 : 1));
    }
    return 0;
}

/* exp(x) <= e; exp(x^2) <= 1/2; or x = 1 and x = 2. */
static int hard(const ro_batch *b, double *out, void *data)
{
    const kind which = *(const kind *)data;
    const double x = b->x[0];
    out[0] = which == IN_CONFLICT ? x - 1 : which == NEVER_MET ? exp(x * x) - 0.5 : exp(x) - M_E;
    if (which == IN_CONFLICT)
        out[1] = x - 2;
    return 0;
}

Test(constraints, success_means_that_they_hold_and_the_cost_is_always_the_users)
{
    double starts[][2] = {{30, 0}, {6, 1}, {0, 1e7}};
    ro_manifold *m;
    assert_ok(ro_euclidean_create(&m, 2, NULL));
    for (kind which = 0; which < LENGTH(starts); which++) {
        const size_t equalities = which == IN_CONFLICT ? 2 : 0;
        double *x = starts[which];
        ro_problem *p;
        ro_result r;
        assert_ok(ro_problem_create(&p, m, 1, bowl, &which, 0));
        assert_ok(ro_problem_set_constraints(
            p, &(ro_functions){.count = equalities ? 2 : 1, .values = hard}, equalities));
        if (which == STEEP_AT_THE_START) {
            assert_ok(ro_solve(p, NULL, NULL, x, &r));
            cr_assert_leq(relative_error(2, x, (double[]){1, 1}), 1e-7);
        } else {
            assert_refused(ro_solve(p, NULL, NULL, x, &r), RO_NOT_CONVERGED, "all be met");
            cr_assert_geq(r.violation, 0.5);
        }
        cr_assert_eq(r.cost, distance_squared(x, which));
        ro_problem_destroy(p);
    }
    ro_manifold_destroy(m);
}

/* y <= (2 - x)^3 and y >= 0, which meet in a cusp at (2, 0). */
static int cusp(const ro_batch *b, double *out, void *data)
{
    (void)data;
    out[0] = b->x[1] - pow(2 - b->x[0], 3);
    out[1] = -b->x[1];
    return 0;
}

static int pull_to_the_right(const ro_batch *b, double *cost, double *grad, void *data)
{
    (void)data;
    *cost = pow(b->x[0] - 3, 2) + pow(b->x[1], 2);
    if (grad) {
        grad[0] = 2 * (b->x[0] - 3);
        grad[1] = 2 * b->x[1];
    }
    return 0;
}

Test(constraints, a_lack_of_multipliers_is_not_taken_for_a_conflict)
{
    ro_manifold *m;
    ro_problem *p;
    double x[] = {-1, -2};
    assert_ok(ro_euclidean_create(&m, 2, NULL));
    assert_ok(ro_problem_create(&p, m, 1, pull_to_the_right, NULL, 0));
    assert_ok(ro_problem_set_constraints(p, &(ro_functions){.count = 2, .values = cusp}, 0));
    assert_refused(ro_solve(p, NULL, NULL, x, NULL), RO_NOT_CONVERGED, "multipliers grow");
    cr_expect_lt(hypot(x[0] - 2, x[1]), 1e-3);
    ro_problem_destroy(p);
    ro_manifold_destroy(m);
}
