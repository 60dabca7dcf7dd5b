/* Problems on which a difference of the usual length sees nothing, or only rounding. */
#include "solvers/every_solver.h"

enum { SAMPLES = 50 };
typedef enum { LINE, PEAK, RANGES } model;

/* A line over a minute of Unix time; a resonance 8 Hz wide at 9 GHz; ranges in map coordinates. */
static const struct {
    size_t n;
    double answer[3], start[3], allowed[3];
} fits[] = {[LINE] = {2, {20 - 1.7e7, 0.01}, {0, 0}, {1e2, 1e-7}},
            [PEAK] = {3, {1, 9192631773, 8}, {0.5, 9192631770, 15}, {1e-5, 1e-4, 1e-4}},
            [RANGES] = {2, {500003, 5400007}, {0, 0}, {1e-5, 1e-5}}};

static double value(model which, const double *x, int i)
{
    return which == LINE ? x[0] + x[1] * (1.7e9 + 1.2 * i)
           : which == PEAK
               ? x[0] / (1 + pow((9192631720.0 + 2 * i - x[1]) / x[2], 2))
               : hypot(x[0] - 5e5 - 30 * cos(i / 10.0), x[1] - 5.4e6 - 40 * sin(i / 10.0));
}

static int residuals(const ro_batch *b, double *out, void *data)
{
    const model which = *(model *)data;
    for (int i = 0; i < SAMPLES; i++)
        out[i] = value(which, b->x, i) - value(which, fits[which].answer, i);
    return 0;
}

/* Only the line has a gradient. */
static int squares(const ro_batch *b, double *f, double *g, void *data)
{
    double r[SAMPLES];
    residuals(b, r, data);
    for (int i = 0; i < SAMPLES; i++) {
        *f += r[i] * r[i] / 2;
        for (int j = 0; g && j < 2; j++)
            g[j] += r[i] * (j ? 1.7e9 + 1.2 * i : 1);
    }
    return 0;
}

Test(differences, far_from_the_origin)
{
    enum { RESIDUALS, COST, GRADIENT };
    for (model which = LINE; which <= RANGES; which++)
        for (int given = RESIDUALS; given <= (which == LINE ? GRADIENT : COST); given++) {
            fixture f = {.x = doubles(3)};
            memcpy(f.x, fits[which].start, sizeof fits->start);
            assert_ok(ro_euclidean_create(&f.manifold, fits[which].n, NULL));
            const ro_functions r = {.count = SAMPLES, .values = residuals};
            assert_ok(given == RESIDUALS
                          ? ro_least_squares_create(&f.problem, f.manifold, &r, &which, 0)
                          : ro_problem_create(&f.problem, f.manifold, 1, squares, &which,
                                              given == COST ? RO_COST_ONLY : 0));
            solve(&f, "auto", NULL);
            for (size_t j = 0; j < fits[which].n; j++)
                cr_expect_leq(fabs(f.x[j] - fits[which].answer[j]), fits[which].allowed[j],
                              "model %d, given %d: %.15g", which, given, f.x[j]);
            release(&f);
        }
}

static int rough_valley(const ro_batch *b, double *f, double *g, void *calls)
{
    (void)g;
    const double k = *(double *)calls += *(double *)calls > 0;
    *f = 100 * pow(b->x[1] - b->x[0] * b->x[0], 2) + pow(1 - b->x[0], 2);
    *f = k > 0 ? *f + 1e-8 * sin(k * k) : (float)(100 + *f);
    return 0;
}

Test(differences, of_a_noisy_cost_from_the_origin)
{
    for (int trial = 0; trial < 6; trial++) {
        fixture f = {.x = doubles(2)};
        assert_ok(ro_euclidean_create(&f.manifold, 2, NULL));
        assert_ok(ro_problem_create(&f.problem, f.manifold, 1, rough_valley,
                                    &(double){1000.0 * trial}, RO_COST_ONLY));
        cr_expect_eq(solve(&f, "auto", NULL).stop, RO_STOP_ROUNDING);
        cr_expect_leq(fabs(f.x[0] - 1), trial ? 1e-3 : 3e-2, "%d: %g", trial, f.x[0]);
        release(&f);
    }
}

static int stiff_quotient(const ro_batch *b, double *f, double *g, void *data)
{
    (void)data;
    static const double weights[] = {1, 2, 1e9};
    for (int i = 0; i < 3; i++) {
        *f += weights[i] * b->x[i] * b->x[i];
        g[i] = 2 * weights[i] * b->x[i];
    }
    return 0;
}

Test(differences, a_saddle_beside_a_stiff_direction)
{
    fixture f = {.x = (double[]){0, 1, 0}};
    assert_ok(ro_sphere_create(&f.manifold, 3, NULL));
    assert_ok(ro_problem_create(&f.problem, f.manifold, 1, stiff_quotient, NULL, 0));
    cr_assert_float_eq(solve(&f, "auto", NULL).cost, 1, 1e-9);
    release(&f);
}
