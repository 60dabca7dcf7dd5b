/* The line-search and Newton methods, within bounds on their work that a wrong formula breaks. */
#include "solvers/every_solver.h"

#include <stdio.h>

static ro_result solved(fixture *f, const char *name, const char *options)
{
    const ro_result r = solve(f, name, options);
    cr_assert_leq(gap(f), 1e-12, "%s %s: %g", name, options ? options : "", gap(f));
    release(f);
    return r;
}

Test(smooth, each_at_its_pace)
{
    static const struct {
        const char *name;
        size_t on_stiefel, on_grassmann, on_spd;
    } bounds[] = {{"descent", 1500, 240, 22}, {"bb", 250, 80, 22},
                  {"cg", 160, 52, 11},        {"lbfgs", 170, 64, 20},
                  {"arc", 14, 11, 16},        {"levenberg-marquardt", 18, 13, 19},
                  {"srg", 2800, 36, 140}};
    for (size_t i = 0; i < LENGTH(bounds); i++) {
        const char *name = bounds[i].name;
        const size_t stiefel = solved(brockett(20, 3, 1), name, NULL).iterations;
        const size_t grassmann = solved(small_pca(400, 12, 3, 1), name, NULL).iterations;
        const size_t spd = solved(log_determinant(1), name, NULL).iterations;
        cr_expect(stiefel <= bounds[i].on_stiefel && grassmann <= bounds[i].on_grassmann &&
                      spd <= bounds[i].on_spd,
                  "%s: %zu, %zu, %zu", name, stiefel, grassmann, spd);
    }
}

Test(smooth, every_rule_of_conjugate_gradients)
{
    static const char *const rules[] = {"hybrid",    "fletcher-reeves",  "polak-ribiere",
                                        "dai-yuan",  "hestenes-stiefel", "hager-zhang",
                                        "liu-storey"};
    for (size_t i = 0; i < LENGTH(rules); i++) {
        char options[64];
        snprintf(options, sizeof options, "rule=%s", rules[i]);
        const size_t iterations = solved(brockett(20, 3, 1), "cg", options).iterations;
        cr_expect_leq(iterations, 200, "%s: %zu", options, iterations);

        /* On a quadratic with exact searches they are one method, which ends in n steps. */
        fixture *f = bowl_of(8, 10);
        snprintf(options, sizeof options, "rule=%s flatness=1e-3 tol=1e-6", rules[i]);
        cr_expect_leq(solve(f, "cg", options).iterations, 10, "%s", options);
        release(f);
    }
}

Test(smooth, either_line_search)
{
    static const char *const names[] = {"descent", "cg", "lbfgs"};
    static const char *const searches[] = {"line_search=armijo", "line_search=wolfe"};
    for (size_t i = 0; i < LENGTH(names); i++)
        for (size_t j = 0; j < LENGTH(searches); j++) {
            solved(brockett(10, 3, 1e13), names[i], searches[j]);
            solved(log_determinant(1e-13), names[i], searches[j]);
        }
}

static int undo_stiffness(const ro_batch *b, const double *u, double *out, void *data)
{
    (void)b;
    const fixture *f = data;
    for (size_t i = 0; i < f->n; i++)
        out[i] = 1e7 * u[i] / f->data[i];
    return 0;
}

Test(smooth, a_perfect_preconditioner_leaves_a_few_steps)
{
    static const char *const names[] = {"descent", "bb", "lbfgs", "arc", "levenberg-marquardt"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        fixture *f = bowl_of(30, 1e6);
        assert_ok(ro_problem_set_preconditioner(f->problem, undo_stiffness));
        const ro_result r = solved(f, names[i], NULL);
        cr_expect_leq(r.passes, 45, "%s: %g", names[i], r.passes);
    }
}

Test(smooth, barzilai_borwein_rises_unless_told_not_to)
{
    for (int monotone = 0; monotone < 2; monotone++) {
        fixture *f = bowl_of(30, 1e3);
        ro_solver *s;
        size_t rises = 0;
        assert_ok(ro_solver_create(&s, f->problem, "bb",
                                   monotone ? "memory=1 scaling=none" : "scaling=none"));
        assert_ok(ro_solver_set(s, f->x));
        while (ro_solver_result(s)->stop == RO_STOP_NONE) {
            const double before = ro_solver_result(s)->cost;
            assert_ok(ro_solver_iterate(s));
            rises += ro_solver_result(s)->cost > before * (1 + 1e-12);
        }
        cr_assert_eq(rises == 0, monotone);
        ro_solver_destroy(s);
        release(f);
    }
}

Test(smooth, cubic_regularization_leaves_a_saddle_and_converges_quadratically)
{
    fixture *f = rayleigh(1);
    memcpy(f->x, (double[]){1e-7, 1, 0, 0, 0, 0}, 6 * sizeof(double));
    const size_t escape = solved(f, "arc", NULL).iterations;
    cr_assert_leq(escape, 12, "%zu", escape);
    f = brockett(20, 3, 1);
    solve(f, "arc", "tol=1e-4");
    cr_assert_leq(solved(f, "arc", "tol=1e-12").iterations, 6);
}
