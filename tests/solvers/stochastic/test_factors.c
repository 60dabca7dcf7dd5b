/* On a product, each factor moves as it would under a stepper of its own. */
#include "support/checks.h"

enum { COPIES = 40 };

typedef struct {
    ro_manifold *factor, *power;
    size_t size; /* of a factor's point, and of its gradient */
    double *x;
    ro_stepper *stepper;
} table;

static table table_of(ro_manifold *factor, const char *name, const char *options, unsigned flags)
{
    table t = {factor, .size = ro_point_size(factor)};
    t.x = doubles(COPIES * t.size);
    assert_ok(ro_power_create(&t.power, factor, COPIES, NULL));
    assert_ok(ro_random_point(t.power, 3, t.x));
    assert_ok(ro_stepper_create(&t.stepper, t.power, name, options, flags));
    return t;
}

static void drop(table *t)
{
    ro_stepper_destroy(t->stepper);
    ro_manifold_destroy(t->power);
}

static double *state_of(const table *t)
{
    double *state = doubles(ro_stepper_state_size(t->stepper));
    ro_stepper_save(t->stepper, state);
    return state;
}

/* Sparse steps with repeats, and every third step a dense one. */
static void check_against_own_steppers(ro_manifold *factor, const char *name, const char *options)
{
    enum { LISTED = 25 };
    table t = table_of(factor, name, options, 0);
    double *want = copy_of(COPIES * t.size, t.x);
    ro_stepper *own[COPIES];
    for (size_t i = 0; i < COPIES; i++)
        assert_ok(ro_stepper_create(own + i, factor, name, options, 0));
    for (size_t step = 0; step < 8; step++) {
        const bool dense = step % 3 == 2;
        const size_t count = dense ? COPIES : LISTED;
        const double *gradients = gaussians(count * t.size);
        double *sums = doubles(COPIES * t.size);
        size_t factors[COPIES];
        bool listed[COPIES] = {0};
        for (size_t k = 0; k < count; k++) {
            factors[k] = dense ? k : (k * k + 7 * step + 3 * k) % COPIES;
            listed[factors[k]] = true;
            for (size_t j = 0; j < t.size; j++)
                sums[factors[k] * t.size + j] += gradients[k * t.size + j];
        }
        const double *before = copy_of(COPIES * t.size, t.x);
        assert_ok(dense ? ro_stepper_step(t.stepper, t.x, gradients)
                        : ro_stepper_step_factors(t.stepper, t.x, count, factors, gradients));
        bool right = true;
        for (size_t i = 0, at = 0; i < COPIES; i++, at += t.size)
            right = right && (listed[i] ? ro_stepper_step(own[i], want + at, sums + at) == RO_OK
                                        : relative_error(t.size, t.x + at, before + at) == 0);
        cr_assert(right && relative_error(COPIES * t.size, t.x, want) < 1e-12,
                  "%s %s on %s, step %zu", name, options, ro_manifold_name(factor), step);
    }
    for (size_t i = 0; i < COPIES; i++)
        ro_stepper_destroy(own[i]);
    drop(&t);
}

Test(factors, step_as_under_their_own_steppers)
{
    ro_manifold *m[7];
    assert_ok(ro_poincare_create(m, 5, NULL));
    assert_ok(ro_hyperboloid_create(m + 1, 3, NULL));
    assert_ok(ro_sphere_create(m + 2, 3, NULL));
    assert_ok(ro_spd_create(m + 3, 2, NULL));
    assert_ok(ro_rigid_motions_create(m + 4, 3, NULL));
    assert_ok(ro_euclidean_create(m + 5, 20, NULL));
    assert_ok(ro_weighted_product_create(m + 6, 2, m + 2, (double[]){9, 0.5}, NULL));
    for (size_t i = 7; i-- > 0;) {
        check_against_own_steppers(m[i], "sgd", "step=0.01");
        check_against_own_steppers(m[i], "sgd", "step=0.01 momentum=0.7");
        check_against_own_steppers(m[i], "adam", "step=0.05 beta2=0.5");
        ro_manifold_destroy(m[i]);
    }
}

Test(factors, adams_step_is_the_length_of_each_leafs_move_at_any_scale)
{
    static const double scales[] = {1, 1e-200, 1e200};
    ro_manifold *parts[2], *m;
    assert_ok(ro_euclidean_create(parts, 2, NULL));
    assert_ok(ro_power_create(parts + 1, parts[0], 2, NULL));
    assert_ok(ro_weighted_product_create(&m, 2, parts, (double[]){4, 1}, NULL));
    for (size_t i = 0; i < LENGTH(scales); i++) {
        const double c = scales[i], gradient[] = {3 * c, 4 * c, 0, 0, 0, -1e-9 * c};
        double x[6] = {0};
        ro_stepper *s;
        assert_ok(ro_stepper_create(&s, m, "adam", "step=10", 0));
        for (int k = 0; k < 2; k++)
            assert_ok(ro_stepper_step(s, x, gradient));
        cr_assert_leq(relative_error(6, x, (double[]){-6, -8, 0, 0, 0, 20}), 1e-12, "at %g", c);
        ro_stepper_destroy(s);
    }
    ro_manifold_destroy(m);
    ro_manifold_destroy(parts[1]);
    ro_manifold_destroy(parts[0]);
}

Test(factors, adam_brings_a_weakly_pulled_one_home)
{
    static const char *const options[] = {"step=0.01", NULL};
    ro_manifold *circle, *m;
    assert_ok(ro_sphere_create(&circle, 2, NULL));
    assert_ok(ro_power_create(&m, circle, 2, NULL));
    for (size_t i = 0; i < LENGTH(options); i++) {
        double x[] = {1, 0, 1, 0};
        ro_stepper *s;
        assert_ok(ro_stepper_create(&s, m, "adam", options[i], 0));
        for (int k = 0; k < 1000; k++)
            assert_ok(ro_stepper_step(s, x, (double[]){0, -1000, 0, -1}));
        cr_assert_leq(relative_error(4, x, (double[]){0, 1, 0, 1}), 1e-3);
        ro_stepper_destroy(s);
    }
    ro_manifold_destroy(m);
    ro_manifold_destroy(circle);
}

Test(factors, the_schedule_counts_calls_and_a_state_resumes)
{
    ro_manifold *line;
    assert_ok(ro_euclidean_create(&line, 1, NULL));
    table first = table_of(line, "adam", "step=1 decay=1", RO_RIEMANNIAN);
    table second = table_of(line, "adam", "step=1 decay=1", RO_RIEMANNIAN);
    assert_ok(ro_stepper_step_factors(first.stepper, first.x, 1, (size_t[]){4}, (double[]){3}));
    assert_ok(ro_stepper_step_factors(first.stepper, first.x, 0, NULL, NULL));
    assert_ok(ro_stepper_step_factors(first.stepper, first.x, 1, (size_t[]){7}, (double[]){3}));
    cr_assert_float_eq(first.x[4], second.x[4] - 1, 1e-12);
    cr_assert_float_eq(first.x[7], second.x[7] - 0.5, 1e-12);

    memcpy(second.x, first.x, COPIES * sizeof(double));
    const size_t size = ro_stepper_state_size(first.stepper);
    assert_ok(ro_stepper_load(second.stepper, size, state_of(&first)));
    const double *gradients = gaussians(3);
    assert_ok(ro_stepper_step_factors(first.stepper, first.x, 3, (size_t[]){7, 0, 4}, gradients));
    assert_ok(ro_stepper_step_factors(second.stepper, second.x, 3, (size_t[]){7, 0, 4}, gradients));
    cr_assert_eq(relative_error(COPIES, second.x, first.x), 0);
    cr_assert_eq(relative_error(size, state_of(&second), state_of(&first)), 0);
    drop(&first);
    drop(&second);
    ro_manifold_destroy(line);
}

Test(factors, a_failure_names_its_factor_and_changes_nothing)
{
    ro_manifold *spd;
    assert_ok(ro_spd_create(&spd, 1, NULL));
    table t = table_of(spd, "sgd", "step=0.1 momentum=0.5", 0);
    const size_t factors[] = {5, 31, 5}, size = ro_stepper_state_size(t.stepper);
    assert_ok(ro_stepper_step_factors(t.stepper, t.x, 3, factors, (double[]){1, 1, 1}));
    t.x[9] = -1; /* which no step reads unless it is listed */
    const double *x = copy_of(COPIES, t.x), *state = state_of(&t);
    assert_refused(ro_stepper_step_factors(t.stepper, t.x, 3, factors, (double[]){1, -1e9, 1}),
                   RO_UNDEFINED, "factor 31");
    assert_refused(ro_stepper_step_factors(t.stepper, t.x, 3, factors, (double[]){1, 1, NAN}),
                   RO_BAD_ARGUMENT, "entry 2");
    assert_refused(ro_stepper_step_factors(t.stepper, t.x, 2, (size_t[]){5, 9}, x),
                   RO_NOT_ON_MANIFOLD, "factor 9");
    assert_refused(ro_stepper_step_factors(t.stepper, t.x, 2, (size_t[]){5, COPIES}, x),
                   RO_BAD_ARGUMENT, "factors[1] is 40");
    cr_assert(relative_error(COPIES, t.x, x) == 0 &&
              relative_error(size, state_of(&t), state) == 0);
    assert_ok(ro_stepper_step_factors(t.stepper, t.x, 3, factors, (double[]){1, 1, 1}));
    drop(&t);
    ro_manifold_destroy(spd);
}

Test(factors, need_a_power_and_a_given_step)
{
    ro_manifold *line;
    assert_ok(ro_euclidean_create(&line, 1, NULL));
    table nag = table_of(line, "nag", "step=1", 0), automatic = table_of(line, "adam", NULL, 0);
    ro_stepper *alone;
    assert_ok(ro_stepper_create(&alone, line, "sgd", "step=1", 0));
    const size_t first = 0;
    double x[COPIES] = {0};
    assert_refused(ro_stepper_step_factors(nag.stepper, x, 1, &first, x), RO_UNSUPPORTED, "nag");
    assert_refused(ro_stepper_step_factors(alone, x, 1, &first, x), RO_UNSUPPORTED, "power");
    assert_refused(ro_stepper_step_factors(automatic.stepper, x, 1, &first, x), RO_UNSUPPORTED,
                   "option step");
    assert_ok(ro_stepper_set_real(automatic.stepper, "step", 1));
    assert_ok(ro_stepper_step_factors(automatic.stepper, x, 1, &first, (double[]){1}));
    ro_stepper_destroy(alone);
    drop(&nag);
    drop(&automatic);
    ro_manifold_destroy(line);
}
