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
