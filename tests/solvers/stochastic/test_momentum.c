/* Adam and the heavy ball against their formulas in one dimension, through the stepper. */
#include "solvers/every_solver.h"

static const double gradients[] = {3, -1, 0.01, 0.02, 0, 2};

static double stepped(const char *name, const char *options)
{
    ro_manifold *m;
    ro_stepper *s;
    double x = 1;
    assert_ok(ro_euclidean_create(&m, 1, NULL));
    assert_ok(ro_stepper_create(&s, m, name, options, 0));
    for (size_t k = 0; k < LENGTH(gradients); k++)
        assert_ok(ro_stepper_step(s, &x, gradients + k));
    ro_stepper_destroy(s);
    ro_manifold_destroy(m);
    return x;
}

static double textbook_adam(bool amsgrad)
{
    double x = 1, m = 0, v = 0, largest = 0;
    for (size_t k = 0; k < LENGTH(gradients); k++) {
        m = 0.8 * m + 0.2 * gradients[k];
        v = 0.5 * v + 0.5 * gradients[k] * gradients[k];
        largest = amsgrad ? fmax(largest, v) : v;
        x -=
            0.1 * m / (1 - pow(0.8, (double)k + 1)) / sqrt(largest / (1 - pow(0.5, (double)k + 1)));
    }
    return x;
}

Test(momentum, adam)
{
    cr_assert_float_eq(stepped("adam", "step=0.1 beta1=0.8 beta2=0.5"), textbook_adam(true), 1e-14);
    cr_assert_float_eq(stepped("adam", "step=0.1 beta1=0.8 beta2=0.5 amsgrad=no"),
                       textbook_adam(false), 1e-14);
}

Test(momentum, heavy_ball)
{
    double x = 1, v = 0;
    for (size_t k = 0; k < LENGTH(gradients); k++) {
        v = 0.7 * v + gradients[k];
        x -= 0.1 * v;
    }
    cr_assert_float_eq(stepped("sgd", "step=0.1 momentum=0.7"), x, 1e-14);
}

Test(momentum, heavy_ball_finds_its_own_step_and_accelerates)
{
    fixture *plain = brockett(20, 3, 1), *heavy = brockett(20, 3, 1e13);
    cr_assert_lt(2 * solve(heavy, "sgd", "momentum=0.8 tol=1e-8").iterations,
                 solve(plain, "sgd", "tol=1e-8").iterations);
    release(plain);
    release(heavy);
    fixture *f = small_pca(400, 12, 3, 1e-13);
    solve(f, "sgd", "momentum=0.9");
    cr_assert_leq(gap(f), 1e-3);
    release(f);
}

/* Users keep states in their checkpoints, so these must load for ever. */
Test(momentum, loads_version_1)
{
    static const double plain[] = {1, 4, 0, 0, 0, 0, 0, /* start */ 9, /* x */ 5};
    static const double heavy[] = {1, 4, 0, 0, 0, 0, 0, 9, 5, /* velocity */ 2};
    static const double adam[] = {1, 1, 0, 0, /* root, its largest */ 1, 6, 7, 9, 5, /* m */ 2};
    const struct {
        const char *name, *options;
        const double *state;
        size_t size;
        double next;
    } cases[] = {{"sgd", "step=1", plain, LENGTH(plain), 5 - 4},
                 {"sgd", "step=1 momentum=0.5", heavy, LENGTH(heavy), 5 - (1 + 4)},
                 {"adam", "step=1 beta1=0.5 beta2=0", adam, LENGTH(adam), 5 - 3 / 0.75 / 6}};
    ro_manifold *m;
    assert_ok(ro_euclidean_create(&m, 1, NULL));
    for (size_t i = 0; i < LENGTH(cases); i++) {
        ro_stepper *s;
        double x = 5;
        assert_ok(ro_stepper_create(&s, m, cases[i].name, cases[i].options, 0));
        assert_ok(ro_stepper_load(s, cases[i].size, cases[i].state));
        if (i == 0)
            assert_refused(ro_stepper_set_real(s, "momentum", 0.5), RO_BAD_OPTION, "no memory");
        assert_ok(ro_stepper_step(s, &x, &(double){4}));
        cr_assert_float_eq(x, cases[i].next, 1e-15, "%s", cases[i].options);
        ro_stepper_destroy(s);
    }
    ro_manifold_destroy(m);
}
