/* Users keep steppers' states in their checkpoints, so old ones must load for ever. */
#include "support/checks.h"

#include <stdio.h>

enum { MOST_STORED = 32 };

typedef struct {
    size_t size;
    double values[MOST_STORED];
} row;

/* As release 0.1.0 wrote them: a state and its x, a gradient, and where the next step went. */
typedef struct {
    char manifold[16], solver[16], options[64];
    row state, x, gradient, next;
} stored_case;

static bool read_row(FILE *file, row *r)
{
    bool read = fscanf(file, "%zu", &r->size) == 1 && r->size <= MOST_STORED;
    for (size_t i = 0; read && i < r->size; i++)
        read = fscanf(file, "%lf", r->values + i) == 1;
    return read;
}

static bool read_case(FILE *file, stored_case *c)
{
    return fscanf(file, "%15s %15s %63[^\n]", c->manifold, c->solver, c->options) == 3 &&
           read_row(file, &c->state) && read_row(file, &c->x) && read_row(file, &c->gradient) &&
           read_row(file, &c->next);
}

static double angle(const double *x)
{
    return atan2(x[1], x[0]);
}

/* The second circle is pulled a thousandth as hard, and version 1 hardly moved it. */
static void check_each_circle_goes_on(ro_stepper *s, const stored_case *c, double *x)
{
    const double moved = angle(c->next.values) - angle(c->x.values);
    for (size_t i = 0; i < 4; i += 2) {
        const double ratio = (angle(x + i) - angle(c->x.values + i)) / moved;
        cr_assert(ratio > 0.7 && ratio < 1.01, "%s: %g", c->options, ratio);
    }
    for (int k = 0; k < 1000; k++)
        assert_ok(ro_stepper_step(s, x, c->gradient.values));
    cr_assert_leq(relative_error(4, x, (double[]){0, 1, 0, 1}), 1e-3, "%s", c->options);
}

Test(stepper_state, version_1_goes_on_as_it_would_have)
{
    ro_manifold *circle, *circles, *spd;
    assert_ok(ro_sphere_create(&circle, 2, NULL));
    assert_ok(ro_power_create(&circles, circle, 2, NULL));
    assert_ok(ro_spd_create(&spd, 2, NULL));
    FILE *file = fopen(SOURCE_DIR "/tests/solvers/stochastic/stored/stepper-1.txt", "r");
    cr_assert_not_null(file);
    int count = 0;
    for (stored_case c; read_case(file, &c); count++) {
        const ro_manifold *m = strcmp(c.manifold, "spd") == 0 ? spd : circles;
        double *x = copy_of(4, c.x.values);
        ro_stepper *s;
        assert_ok(ro_stepper_create(&s, m, c.solver, c.options, 0));
        assert_ok(ro_stepper_load(s, c.state.size, c.state.values));
        assert_ok(ro_stepper_step(s, x, c.gradient.values));
        if (m == circles && strcmp(c.solver, "adam") == 0) {
            check_each_circle_goes_on(s, &c, x);
        } else {
            cr_assert_eq(ro_stepper_state_size(s), c.state.size);
            cr_assert_leq(relative_error(4, x, c.next.values), 1e-14, "%s", c.options);
        }
        ro_stepper_destroy(s);
    }
    cr_assert_eq(count, 10);
    fclose(file);
    ro_manifold_destroy(circles);
    ro_manifold_destroy(circle);
    ro_manifold_destroy(spd);
}

Test(stepper_state, version_2_is_as_the_manual_lists_it)
{
    /* clang-format off */
    double state[] = {2, 9, 0, 0, 0, 0, 0, /* origin */ 0, 0, /* x */ 0, 0, /* m */ 2, 0,
                      /* steps, root and largest root of each factor */ 1, 1, 6, 0, 0, 0};
    /* clang-format on */
    ro_manifold *line, *m;
    ro_stepper *s;
    double x[] = {5, 5}, saved[LENGTH(state)];
    assert_ok(ro_euclidean_create(&line, 1, NULL));
    assert_ok(ro_power_create(&m, line, 2, NULL));
    assert_ok(ro_stepper_create(&s, m, "adam", "step=1 beta1=0.5 beta2=0", 0));
    assert_ok(ro_stepper_load(s, LENGTH(state), state));

    state[15] = -6;
    assert_refused(ro_stepper_load(s, LENGTH(state), state), RO_BAD_ARGUMENT, "adam");
    state[15] = 6, state[11] = NAN;
    assert_refused(ro_stepper_load(s, LENGTH(state), state), RO_BAD_ARGUMENT, "entry 11");
    state[11] = 2, state[0] = 3;
    assert_refused(ro_stepper_load(s, LENGTH(state), state), RO_BAD_ARGUMENT, "version 3");
    state[0] = 2;
    assert_refused(ro_stepper_load(s, 0, state), RO_BAD_ARGUMENT, "adam");
    ro_stepper_save(s, saved);
    cr_assert_arr_eq(saved, state, sizeof state);

    assert_ok(ro_stepper_step(s, x, (double[]){4, 4}));
    cr_assert_leq(relative_error(2, x, (double[]){5 - 3 / 0.75 / 6, 5 - 1}), 1e-15);
    ro_stepper_destroy(s);
    ro_manifold_destroy(m);
    ro_manifold_destroy(line);
}
