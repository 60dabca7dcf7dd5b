/* A callback with few digits stops near its noise, in about the passes of an exact one. */
#include "solvers/every_solver.h"

enum { MOST = 30, TRIALS = 8 };

typedef struct {
    size_t n;
    bool single;
    double noise, offset, calls, answer[MOST];
} bowl;

static double spoil(bowl *k, double value)
{
    k->calls++;
    return k->single ? (float)value : value + k->noise * sin(k->calls * k->calls);
}

static int bowl_cost(const ro_batch *b, double *f, double *g, void *data)
{
    bowl *k = data;
    for (size_t i = 0; i < k->n; i++) {
        const double w = 1 + 9 * (double)i / (double)k->n;
        const double e = (k->single ? (float)b->x[i] : b->x[i]) - k->answer[i];
        *f += w * e * e / 2;
        if (g)
            g[i] = spoil(k, w * e);
    }
    *f = spoil(k, k->offset + *f);
    return 0;
}

static double mean_passes(bowl k, const char *name, unsigned flags, double allowed)
{
    fixture f = {0};
    double passes = 0;
    assert_ok(ro_euclidean_create(&f.manifold, k.n, NULL));
    assert_ok(ro_problem_create(&f.problem, f.manifold, 1, bowl_cost, &k, flags));
    for (size_t trial = 0; trial < TRIALS; trial++) {
        f.x = doubles(k.n);
        k.offset = (double)(trial % 2);
        for (size_t i = 0; i < k.n; i++) {
            k.answer[i] = sin((double)(i + trial + 1));
            f.x[i] = cos((double)(i * trial));
        }
        const ro_result r = solve(&f, name, NULL);
        const double error = relative_error(k.n, f.x, k.answer);
        cr_expect(r.stop == (k.single || k.noise ? RO_STOP_ROUNDING : RO_STOP_TOLERANCE) &&
                      error <= allowed,
                  "%s, noise %g, trial %zu: %s, off by %g", name, k.noise, trial,
                  ro_stop_name(r.stop), error);
        passes += r.passes / TRIALS;
    }
    release(&f);
    return passes;
}

/* Measuring the noise takes some 10 passes, once or twice, and a Newton method first loses a step
 * or two to it. */
static void compare(const char *name, size_t n, unsigned flags)
{
    static const double noises[] = {0, 1e-7, 1e-4};
    const double exact = mean_passes((bowl){.n = n}, name, flags, 1e-7);
    for (size_t i = 0; i < LENGTH(noises); i++) {
        const double level = i ? noises[i] : 1e-7,
                     allowed = 10 * (flags ? pow(level, 2.0 / 3) : level);
        const double passes =
            mean_passes((bowl){n, i == 0, .noise = noises[i]}, name, flags, allowed);
        cr_expect_leq(passes, flags ? 2 * exact : exact + 50, "%s, noise %g: %g passes for %g",
                      name, noises[i], passes, exact);
    }
}

Test(noise, with_a_gradient)
{
    static const char *const names[] = {"lbfgs", "cg", "bb", "trust-regions", "arc"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        compare(names[i], 3, 0);
        compare(names[i], MOST, 0);
    }
}

Test(noise, without_one)
{
    compare("auto", 3, RO_COST_ONLY);
    compare("auto", 12, RO_COST_ONLY);
}
