#include "solvers/every_solver.h"

static void take_steps(ro_stepper *s, const fixture *f, double *x, int count)
{
    double cost, *grad = doubles(f->n * f->p);
    for (int k = 0; k < count; k++) {
        assert_ok(ro_problem_evaluate(f->problem, x, &cost, grad));
        assert_ok(ro_stepper_step(s, x, grad));
    }
}

static ro_stepper *stepper_for(const fixture *f, const char *name, const char *options)
{
    ro_stepper *s;
    assert_ok(ro_stepper_create(&s, f->manifold, name, options, RO_RIEMANNIAN));
    return s;
}

Test(stepper, is_the_solver)
{
    fixture *f = brockett(6, 2, 1);
    double *x = copy_of(12, f->x);
    ro_stepper *s = stepper_for(f, "sgd", "step=0.01 decay=0.1");
    take_steps(s, f, x, 9);
    ro_solve(f->problem, "sgd", "step=0.01 decay=0.1 max_iterations=9", f->x, NULL);
    cr_assert_eq(relative_error(12, x, f->x), 0);
    ro_stepper_destroy(s);
    release(f);
}

Test(stepper, finds_its_own_rate_at_any_scale)
{
    static const double scales[] = {1, 1e-13, 1e13};
    FOR_EVERY_SOLVER (name)
        for (size_t i = 0; is_loose(name) && i < LENGTH(scales); i++) {
            fixture *f = brockett(6, 2, scales[i]);
            ro_stepper *s = stepper_for(f, name, NULL);
            take_steps(s, f, f->x, 1000);
            cr_assert_leq(gap(f), 1e-3, "%s at %g: %g", name, scales[i], gap(f));
            ro_stepper_destroy(s);
            release(f);
        }
}

Test(stepper, goes_on_from_a_saved_state)
{
    FOR_EVERY_SOLVER (name) {
        if (!is_loose(name))
            continue;
        fixture *f = log_determinant(1);
        ro_stepper *first = stepper_for(f, name, NULL), *second = stepper_for(f, name, NULL);
        take_steps(first, f, f->x, 5);
        const size_t size = ro_stepper_state_size(first);
        double *state = doubles(size), *resumed = copy_of(4, f->x);
        ro_stepper_save(first, state);
        assert_refused(ro_stepper_load(second, size - 1, state), RO_BAD_ARGUMENT, name);
        assert_ok(ro_stepper_load(second, size, state));
        take_steps(first, f, f->x, 5);
        take_steps(second, f, resumed, 5);
        cr_assert_eq(relative_error(4, resumed, f->x), 0, "%s", name);
        ro_stepper_destroy(first);
        ro_stepper_destroy(second);
        release(f);
    }
}

Test(stepper, refuses_options_that_it_would_ignore)
{
    fixture *f = rayleigh(1);
    ro_stepper *s;
    assert_refused(ro_stepper_create(&s, f->manifold, "adam", "batch=32", 0), RO_BAD_OPTION,
                   "batch");
    assert_refused(ro_stepper_create(&s, f->manifold, "nag", "step=1 schedule=adaptive", 0),
                   RO_BAD_OPTION, "schedule");
    assert_refused(ro_stepper_create(&s, f->manifold, "sgd", "tol=1", 0), RO_BAD_OPTION, "tol");
    s = stepper_for(f, "sgd", "step=0.01 schedule=constant");
    assert_refused(ro_stepper_set_real(s, "decay", 1), RO_BAD_OPTION, "decay");
    assert_refused(ro_stepper_set_real(s, "batch", 1), RO_BAD_OPTION, "batch");
    assert_refused(ro_stepper_set_real(s, "momentum", 0.5), RO_BAD_OPTION, "no memory");

    /* Those changed nothing, and a heavy ball may give up its momentum. */
    ro_stepper *heavy = stepper_for(f, "sgd", "step=0.01 momentum=0.5");
    assert_ok(ro_stepper_set_real(heavy, "momentum", 0));
    double *x = copy_of(6, f->x);
    take_steps(s, f, f->x, 3);
    take_steps(heavy, f, x, 3);
    cr_assert_leq(relative_error(6, x, f->x), 1e-15);
    ro_stepper_destroy(heavy);
    ro_stepper_destroy(s);
    release(f);
}

/* The same subspaces must follow if the caller swaps and flips the columns between steps. */
Test(stepper, momentum_on_the_grassmannian_ignores_the_basis)
{
    fixture *f = small_pca(50, 6, 2, 1);
    ro_stepper *plain = stepper_for(f, "nag", "step=0.004"),
               *turned = stepper_for(f, "nag", "step=0.004");
    double *y = copy_of(12, f->x), *start = copy_of(12, f->x), apart, travelled;
    for (int k = 0; k < 20; k++) {
        take_steps(plain, f, f->x, 1);
        take_steps(turned, f, y, 1);
        y = plain_product(6, 2, 2, y, (double[]){0, 1, -1, 0});
    }
    assert_ok(ro_dist(f->manifold, f->x, y, &apart));
    assert_ok(ro_dist(f->manifold, f->x, start, &travelled));
    cr_assert_leq(apart, 0.01 * travelled);
    ro_stepper_destroy(plain);
    ro_stepper_destroy(turned);
    release(f);
}

Test(stepper, a_failure_changes_nothing)
{
    fixture *f = log_determinant(1);
    ro_stepper *s = stepper_for(f, "nag", "step=0.01");
    take_steps(s, f, f->x, 2);
    const size_t size = ro_stepper_state_size(s);
    double *before = doubles(size), *after = doubles(size), *x = copy_of(4, f->x);
    ro_stepper_save(s, before);
    assert_refused(ro_stepper_step(s, x, (double[]){0, NAN, 0, 0}), RO_BAD_ARGUMENT, "entry 1");
    assert_refused(ro_stepper_step(s, x, (double[]){-1e9, 0, 0, 0}), RO_UNDEFINED, "too long");
    ro_stepper_save(s, after);
    cr_assert(relative_error(size, after, before) == 0 && relative_error(4, x, f->x) == 0);
    ro_stepper_destroy(s);
    assert_refused(ro_stepper_create(&s, f->manifold, "cg", NULL, 0), RO_UNSUPPORTED, "cg");
    release(f);
}
