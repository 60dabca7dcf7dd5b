/* Costs on which a test of the gradient alone is deceived. */
#include "solvers/every_solver.h"

#include <stdio.h>
#include <time.h>

static ro_status solve_flat(size_t n, ro_cost_fn fn, void *data, unsigned flags,
                            const char *options, double *x, ro_result *r)
{
    fixture f = {0};
    assert_ok(ro_euclidean_create(&f.manifold, n, NULL));
    assert_ok(ro_problem_create(&f.problem, f.manifold, 1, fn, data, flags));
    const ro_status status = ro_solve(f.problem, NULL, options, x, r);
    release(&f);
    return status;
}

static int parabola_in_the_year(const ro_batch *b, double *f, double *g, void *data)
{
    (void)data;
    for (int year = 1980; year <= 2020; year++) {
        const double t = year;
        const double r = (b->x[0] * t + b->x[1]) * t + b->x[2] - 0.002 * pow(t - 1990, 2) - 3;
        *f += r * r / 2;
        for (int j = 0; g && j < 3; j++)
            g[j] += r * pow(t, 2 - j);
    }
    return 0;
}

Test(hard_costs, a_condition_of_1e20)
{
    double x[3] = {0};
    assert_ok(solve_flat(3, parabola_in_the_year, NULL, 0, NULL, x, NULL));
    cr_assert_leq(fabs(x[0] / 0.002 - 1), 1e-6);
}

static int bowl(const ro_batch *b, double *f, double *g, void *answer)
{
    for (int i = 0; i < 5; i++) {
        const double w = pow(10, i / 2.0), e = b->x[i] - ((double *)answer)[i];
        *f += w * e * e / 2;
        g[i] = w * e;
    }
    return 0;
}

Test(hard_costs, a_small_answer_a_far_start_and_zeros)
{
    static const double sizes[][2] = {{1e-9, 1}, {1, 1e12}, {0, 1}};
    for (size_t c = 0; c < LENGTH(sizes); c++) {
        double answer[5], x[5];
        for (int i = 0; i < 5; i++) {
            answer[i] = sizes[c][0] * (i - 2);
            x[i] = sizes[c][1] * cos(i);
        }
        assert_ok(solve_flat(5, bowl, answer, 0, NULL, x, NULL));
        for (int i = 0; i < 5; i++)
            cr_assert_leq(fabs(x[i] - answer[i]), 1e-7 * sizes[c][0], "%zu: %g", c, x[i]);
    }
}

static double minus_log(double x)
{
    return -log(x);
}

static double minus_inverse(double x)
{
    return -1 / x;
}

static double decay(double x)
{
    return 1 + exp(-x);
}

static double decay_slope(double x)
{
    return -exp(-x);
}

static int corner(const ro_batch *b, double *f, double *g, void *data)
{
    (void)data;
    *f = b->x[0] * b->x[2];
    if (g) {
        g[0] = b->x[2];
        g[2] = b->x[0];
    }
    return 0;
}

static int gutter(const ro_batch *b, double *f, double *g, void *data)
{
    (void)data;
    *f = exp(-b->x[0]) + pow(b->x[1] - 1, 2);
    if (g) {
        g[0] = -exp(-b->x[0]);
        g[1] = 2 * (b->x[1] - 1);
    }
    return 0;
}

/* Its minima are flat, but they are minima. */
static int hinge(const ro_batch *b, double *f, double *g, void *data)
{
    (void)data;
    const double short_by = fmax(0, 1 - b->x[0]);
    *f = short_by * short_by + pow(b->x[1] - 1, 4);
    g[0] = -2 * short_by;
    g[1] = 4 * pow(b->x[1] - 1, 3);
    return 0;
}

Test(hard_costs, without_a_minimum)
{
    static const char *const names[] = {"cg", "lbfgs", "trust-regions", "bb"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        fixture rank_one = {.x = (double[]){1, 2, 0.6, 0.8}};
        assert_ok(ro_fixed_rank_create(&rank_one.manifold, 2, 2, 1, NULL));
        assert_ok(ro_problem_create(&rank_one.problem, rank_one.manifold, 1, corner, NULL, 0));
        fixture *all[] = {on_a_line(minus_log, minus_inverse, 1), on_a_line(decay, decay_slope, 1),
                          &rank_one};
        for (size_t j = 0; j < sizeof all / sizeof(fixture *); j++) {
            cr_expect_eq(ro_solve(all[j]->problem, names[i], NULL, all[j]->x, NULL),
                         RO_NOT_CONVERGED, "%s on %zu: %s", names[i], j, ro_last_error());
            release(all[j]);
        }
        char options[32];
        snprintf(options, sizeof options, "solver=%s", names[i]);
        for (unsigned flags = 0; flags <= RO_COST_ONLY; flags += RO_COST_ONLY)
            cr_expect_eq(solve_flat(2, gutter, NULL, flags, options, (double[]){1, 2}, NULL),
                         RO_NOT_CONVERGED, "%s, flags %u", names[i], flags);
        assert_ok(solve_flat(2, hinge, NULL, 0, options, (double[]){-3, 2}, NULL));
    }
}

typedef struct {
    int kind;
    double unit[2], origin[2], offset;
} slide;

/* A tail that falls for ever, or a bump, beside a parabola. */
static int sliding(const ro_batch *b, double *f, double *g, void *data)
{
    const slide *k = data;
    const double x = b->x[0] / k->unit[0] - k->origin[0], y = b->x[1] / k->unit[1] - k->origin[1];
    const double height = k->kind == 0 ? exp(-x) : k->kind == 1 ? log1p(exp(-x)) : exp(-x * x / 2);
    *f = k->offset + height + y * y;
    if (g) {
        g[0] = -(k->kind == 0 ? height : k->kind == 1 ? 1 / (1 + exp(x)) : x * height) / k->unit[0];
        g[1] = 2 * y / k->unit[1];
    }
    return 0;
}

Test(hard_costs, without_a_minimum_in_any_units_and_about_any_origin)
{
    static const char *const solvers[] = {"solver=lbfgs", "solver=trust-regions", "solver=cg"};
    for (int trial = 0; trial < 144; trial++) {
        slide k = {trial % 3, .offset = trial / 3 % 2};
        double x[2];
        for (int i = 0; i < 2; i++) {
            k.unit[i] = pow(10, 6 * sin(trial * trial + i));
            k.origin[i] = 50 * cos(trial * (i + 2));
            x[i] = k.unit[i] * (k.origin[i] + 1);
        }
        cr_expect_eq(solve_flat(2, sliding, &k, trial / 6 % 2 ? RO_COST_ONLY : 0,
                                solvers[trial / 12 % 3], x, NULL),
                     RO_NOT_CONVERGED, "trial %d", trial);
    }
}

/* Two classes that a line separates, in raw units. */
static int logistic(const ro_batch *b, double *f, double *g, void *data)
{
    for (int i = 0; i < 100; i++) {
        const double u = sin(i * i + *(const int *)data), v = cos(3 * i), sign = copysign(1, u + v);
        const double features[] = {1e4 * (u + 5), 1e-3 * v, 1};
        const double margin = sign * (features[0] * b->x[0] + features[1] * b->x[1] + b->x[2]);
        *f += fmax(0, -margin) + log1p(exp(-fabs(margin)));
        for (int j = 0; g && j < 3; j++)
            g[j] -= sign * features[j] / (1 + exp(margin));
    }
    return 0;
}

/* The mean and the logarithm of the deviation of one sample. */
static int one_sample(const ro_batch *b, double *f, double *g, void *data)
{
    (void)data;
    const double miss = b->x[0] - 1, precision = exp(-2 * b->x[1]);
    *f = miss * miss * precision / 2 + b->x[1];
    if (g) {
        g[0] = miss * precision;
        g[1] = 1 - miss * miss * precision;
    }
    return 0;
}

Test(hard_costs, likelihoods_without_a_maximum)
{
    for (unsigned flags = 0; flags <= RO_COST_ONLY; flags += RO_COST_ONLY) {
        ro_result r;
        for (int seed = 0; seed < 40; seed += 3)
            cr_expect_eq(solve_flat(3, logistic, &seed, flags, NULL, doubles(3), &r),
                         RO_NOT_CONVERGED, "seed %d: %s at %g, error %g, %g passes", seed,
                         ro_stop_name(r.stop), r.cost, r.error, r.passes);
        cr_expect_eq(solve_flat(2, one_sample, NULL, flags, NULL, doubles(2), &r),
                     RO_NOT_CONVERGED);
        cr_expect_lt(r.cost, 0);
    }
}

Test(hard_costs, a_start_at_a_saddle_or_a_maximum_moves_off)
{
    FOR_EVERY_SOLVER (name)
        for (size_t axis = 1; axis < 6; axis += 4) {
            fixture *f = rayleigh(1);
            for (size_t i = 0; i < 6; i++)
                f->x[i] = i == axis;
            solve(f, name, NULL);
            cr_assert_leq(gap(f), 1e-3, "%s from axis %zu", name, axis);
            release(f);
        }
}

/* Tyler's estimator, which a multiple of S leaves as it is. */
static int tyler(const ro_batch *b, double *f, double *g, void *data)
{
    (void)data;
    enum { COUNT = 30 };
    const double *s = b->x, det = s[0] * s[3] - s[1] * s[2];
    const double inverse[] = {s[3] / det, -s[1] / det, -s[2] / det, s[0] / det};
    *f = -log(det);
    for (int k = 0; k < COUNT; k++) {
        const double a[] = {3 * cos(k), sin(k * k) + cos(k)};
        const double q = s[0] * a[0] * a[0] + 2 * s[1] * a[0] * a[1] + s[3] * a[1] * a[1];
        *f += 2 * log(q) / COUNT;
        for (int e = 0; e < 4; e++)
            g[e] += (2 * a[e / 2] * a[e % 2] / q - inverse[e]) / COUNT;
    }
    return 0;
}

Test(hard_costs, a_symmetry_is_not_an_error)
{
    static const char *const names[] = {"cg", "lbfgs", "trust-regions", "arc"};
    fixture f = {.x = doubles(4)};
    assert_ok(ro_spd_create(&f.manifold, 2, NULL));
    assert_ok(ro_problem_create(&f.problem, f.manifold, 1, tyler, NULL, 0));
    for (size_t trial = 0; trial < 80; trial++) {
        assert_ok(ro_random_point(f.manifold, trial, f.x));
        const ro_result r = solve(&f, names[trial % 4], NULL);
        cr_expect(r.passes < 100 && r.gradient_norm < 1e-7, "%zu: %g passes", trial, r.passes);
    }
    release(&f);
}

/* Four corners of a square that is turned by 20 degrees about its centre. */
static int rigid_misfit(const ro_batch *b, double *f, double *g, void *offset)
{
    const double centre = *(double *)offset, c = cos(M_PI / 9), s = sin(M_PI / 9), *x = b->x;
    for (int k = 0; k < 4; k++) {
        const double u = k & 1 ? 10 : -10, v = k & 2 ? 10 : -10;
        const double from[] = {centre + u, v}, to[] = {centre + c * u - s * v, s * u + c * v};
        for (size_t i = 0; i < 2; i++) {
            const double miss = x[2 * i] * from[0] + x[2 * i + 1] * from[1] + x[4 + i] - to[i];
            *f += miss * miss / 2;
            g[2 * i] += miss * from[0];
            g[2 * i + 1] += miss * from[1];
            g[4 + i] += miss;
        }
    }
    return 0;
}

Test(hard_costs, a_rigid_fit_far_from_the_origin)
{
    for (int decade = 2; decade <= 5; decade++) {
        fixture f = {.x = (double[]){1, 0, 0, 1, 0, 0}};
        assert_ok(ro_rigid_motions_create(&f.manifold, 2, NULL));
        assert_ok(ro_problem_create(&f.problem, f.manifold, 1, rigid_misfit,
                                    &(double){pow(10, decade)}, 0));
        solve(&f, "auto", NULL);
        cr_assert_leq(fabs(atan2(f.x[2], f.x[0]) - M_PI / 9), 1e-7, "1e%d", decade);
        release(&f);
    }
}

/* Points 10 m apart in map coordinates, turned by a radian about their centre. */
static int map_misfit(const ro_batch *b, double *out, void *data)
{
    (void)data;
    const double centre[] = {5e5, 5.4e6}, *x = b->x;
    for (size_t k = 0; k < 8; k++) {
        const double u = 10 * sin((double)(k * k)), v = 10 * cos((double)k);
        const double turned[] = {cos(1) * u - sin(1) * v, sin(1) * u + cos(1) * v};
        for (size_t i = 0; i < 2; i++)
            out[2 * k + i] = x[2 * i] * (centre[0] + u) + x[2 * i + 1] * (centre[1] + v) +
                             x[4 + i] - centre[i] - turned[i];
    }
    return 0;
}

Test(hard_costs, least_squares_along_a_curved_valley)
{
    fixture f = {.x = (double[]){1, 0, 0, 1, 0, 0}};
    assert_ok(ro_rigid_motions_create(&f.manifold, 2, NULL));
    assert_ok(ro_least_squares_create(&f.problem, f.manifold,
                                      &(ro_functions){.count = 16, .values = map_misfit}, NULL, 0));
    cr_assert_leq(solve(&f, "auto", NULL).iterations, 300);
    cr_assert_float_eq(atan2(f.x[2], f.x[0]), 1, 1e-7);
    release(&f);
}

static int direction_and_time(const ro_batch *b, double *f, double *g, void *time)
{
    const double target[] = {0, 1, *(double *)time};
    for (int i = 0; i < 3; i++) {
        *f += pow(b->x[i] - target[i], 2);
        g[i] = 2 * (b->x[i] - target[i]);
    }
    return 0;
}

Test(hard_costs, a_large_factor_does_not_excuse_a_small_one)
{
    double time = 1.7e12;
    ro_manifold *factors[2];
    fixture f = {.x = (double[]){0.8, 0.6, time + 1}};
    assert_ok(ro_sphere_create(factors, 2, NULL));
    assert_ok(ro_euclidean_create(factors + 1, 1, NULL));
    assert_ok(ro_product_create(&f.manifold, 2, factors, NULL));
    assert_ok(ro_problem_create(&f.problem, f.manifold, 1, direction_and_time, &time, 0));
    solve(&f, "auto", NULL);
    cr_assert(fabs(f.x[0]) <= 1e-7 && fabs(f.x[2] - time) <= 1e-2);
    release(&f);
    ro_manifold_destroy(factors[0]);
    ro_manifold_destroy(factors[1]);
}

typedef struct {
    int kind;
    double first, step, truth[2], start[2];
} fit;

static double curve(const fit *f, const double *b, int i)
{
    const double t = f->first + i * f->step;
    return f->kind == 0   ? b[0] * (1 - exp(-b[1] * t))
           : f->kind == 1 ? b[0] * t / (b[1] + t)
                          : b[0] * t + b[1];
}

static int curve_misfit(const ro_batch *b, double *out, void *data)
{
    const fit *f = data;
    for (int i = 0; i < 14; i++)
        out[i] = curve(f, b->x, i) - curve(f, f->truth, i);
    return 0;
}

/* Saturation, and the same from a start that leads onto its plateau; enzyme kinetics in mol/l; and
 * a line over Unix time. */
Test(hard_costs, everyday_fits)
{
    fit fits[] = {{0, 75, 52, {240, 5.5e-4}, {500, 1e-4}},
                  {0, 1, 1, {214, 0.55}, {1, 100}},
                  {1, 1e-6, 3e-6, {200, 5e-6}, {100, 1e-6}},
                  {2, 1.7e9, 2.6e6, {6e-7, -1000}, {0, 0}}};
    for (size_t i = 0; i < LENGTH(fits); i++) {
        fixture f = {.x = fits[i].start};
        assert_ok(ro_euclidean_create(&f.manifold, 2, NULL));
        assert_ok(ro_least_squares_create(&f.problem, f.manifold,
                                          &(ro_functions){.count = 14, .values = curve_misfit},
                                          fits + i, 0));
        solve(&f, "auto", NULL);
        for (size_t j = 0; j < 2; j++)
            cr_expect_leq(fabs(f.x[j] / fits[i].truth[j] - 1), 1e-6, "fit %zu", i);
        release(&f);
    }
}

static int two_decays(const ro_batch *b, double *out, void *data)
{
    (void)data;
    const double *x = b->x;
    for (int i = 0; i < 33; i++) {
        const double t = 10 * i;
        const double y = 0.4 + 2 * exp(-0.013 * t) - 1.5 * exp(-0.022 * t) + 1e-3 * sin(i * i);
        out[i] = x[0] + x[1] * exp(-x[3] * t) + x[2] * exp(-x[4] * t) - y;
    }
    return 0;
}

/* The rates meet in a valley that falls by far less than the rounding of the first cost. */
Test(hard_costs, a_soft_valley_without_a_jacobian)
{
    fixture f = {.x = (double[]){50, 150, -100, 1, 2}};
    assert_ok(ro_euclidean_create(&f.manifold, 5, NULL));
    assert_ok(ro_least_squares_create(&f.problem, f.manifold,
                                      &(ro_functions){.count = 33, .values = two_decays}, NULL, 0));
    solve(&f, "auto", NULL);
    cr_assert_float_eq(fmin(f.x[3], f.x[4]), 0.013, 1e-3);
    release(&f);
}

static int slow(const ro_batch *b, double *f, double *g, void *calls)
{
    (void)g;
    ++*(double *)calls;
    nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    *f = b->x[0] * b->x[0];
    return 0;
}

Test(hard_costs, limits_hold_inside_a_difference)
{
    static double x[5000] = {2};
    double calls = 0;
    ro_result r;
    assert_refused(solve_flat(LENGTH(x), slow, &calls, RO_COST_ONLY, "max_seconds=0.01", x, &r),
                   RO_NOT_CONVERGED, "time limit");
    cr_assert(calls <= 101 && r.passes == calls && r.cost == 4);
}

static int first_entry(const ro_batch *b, double *out, void *data)
{
    (void)data;
    for (int i = 0; i < 100; i++)
        out[i] = b->x[0] * b->x[0] - 0.25;
    return 0;
}

Test(hard_costs, a_problem_that_changes_midway_is_followed_or_refused)
{
    static const char *const names[] = {"augmented-lagrangian", "cg"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        fixture *f = rayleigh(1);
        ro_solver *s;
        assert_ok(ro_solver_create(&s, f->problem, names[i], NULL));
        assert_ok(ro_solver_set(s, f->x));
        assert_ok(ro_solver_iterate(s));
        assert_ok(ro_problem_set_constraints(
            f->problem, &(ro_functions){.count = 100, .values = first_entry}, 0));
        cr_assert_eq(ro_solver_run(s), i == 0 ? RO_OK : RO_UNSUPPORTED, "%s", ro_last_error());
        if (i == 0)
            cr_assert_float_eq(ro_solver_result(s)->cost, 1.75, 1e-6);
        ro_solver_destroy(s);
        release(f);
    }
}

Test(hard_costs, a_gradient_tolerance_is_the_stop)
{
    fixture *f = rayleigh(1e6);
    const ro_result r = solve(f, "auto", "gradient_tol=1e-6");
    cr_assert(r.stop == RO_STOP_GRADIENT && r.gradient_norm <= 1e-6);
    release(f);
}
