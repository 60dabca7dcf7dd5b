/* RO_OK means solved: in any units, about any origin, from any start. */
#include "solvers/every_solver.h"

#include <gsl/gsl_randist.h>

enum { MOST = 40, CURVED = 3 };

/* With z = (x - origin) / unit - 1 on the flat entries, and the last three of z a unit vector less
 * its target, the cost is  offset + scale sum h((A z)_i)  for a convex h that is least at 0. */
typedef struct {
    size_t flat, n;
    double a[MOST][MOST], unit[MOST], origin[MOST], scale, offset, quartic;
} disguise;

static const double pole[CURVED] = {0.6, 0, 0.8};

static double plain(const disguise *d, const double *x, size_t j)
{
    return j < d->flat ? (x[j] - d->origin[j]) / d->unit[j] - 1 : x[j] - pole[j - d->flat];
}

static int disguised(const ro_batch *b, double *cost, double *grad, void *data)
{
    const disguise *d = data;
    double z[MOST], sum = 0;
    for (size_t j = 0; j < d->n; j++)
        z[j] = plain(d, b->x, j);
    for (size_t i = 0; i < d->n; i++) {
        double r = 0;
        for (size_t j = 0; j < d->n; j++)
            r += d->a[i][j] * z[j];
        sum += r * r * (0.5 + d->quartic * r * r / 4);
        for (size_t j = 0; grad && j < d->n; j++)
            grad[j] += d->scale * r * (1 + d->quartic * r * r) * d->a[i][j] /
                       (j < d->flat ? d->unit[j] : 1);
    }
    *cost = d->scale * (d->offset + sum);
    return 0;
}

static double decades(gsl_rng *rng, double low, double high)
{
    return pow(10, gsl_ran_flat(rng, low, high));
}

/* The unit vector is not coupled to the rest, so that there is one minimum. */
static void draw(gsl_rng *rng, size_t flat, bool curved, disguise *d, double *x)
{
    *d = (disguise){flat, flat + (curved ? CURVED : 0), .scale = decades(rng, -6, 6),
                    .offset = (double)gsl_rng_uniform_int(rng, 2),
                    .quartic = (double)gsl_rng_uniform_int(rng, 2)};
    const double away = decades(rng, -1, 3), shift = gsl_rng_uniform_int(rng, 2) ? 1e5 : 0;
    for (size_t i = 0; i < flat; i++) {
        for (size_t j = 0; j < flat; j++)
            d->a[i][j] = (i == j) + gsl_ran_gaussian(rng, 0.3 / sqrt((double)flat));
        d->unit[i] = decades(rng, -6, 6);
        d->origin[i] = d->unit[i] * gsl_ran_gaussian(rng, shift);
        x[i] = d->origin[i] + d->unit[i] * gsl_ran_gaussian(rng, away);
    }
    const double weight = decades(rng, -2, 2);
    for (size_t i = flat; i < d->n; i++)
        d->a[i][i] = weight;
    gsl_ran_dir_3d(rng, x + flat, x + flat + 1, x + flat + 2);
}

/* Returns the number that were solved. */
static int solve_disguises(const char *name, unsigned flags, size_t most, int trials)
{
    const double allowed = is_loose(name) ? 0.1 : is_search(name) ? 1e-3 : 1e-5;
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_taus2);
    int solved = 0;
    for (int trial = 0; trial < trials; trial++) {
        static disguise d;
        double x[MOST], miss = 0;
        ro_manifold *factors[2], *m;
        ro_problem *p;
        draw(rng, 1 + gsl_rng_uniform_int(rng, most), trial % 2, &d, x);
        assert_ok(ro_euclidean_create(factors, d.flat, NULL));
        assert_ok(ro_sphere_create(factors + 1, CURVED, NULL));
        assert_ok(ro_product_create(&m, d.n > d.flat ? 2 : 1, factors, NULL));
        assert_ok(ro_problem_create(&p, m, 1, disguised, &d, flags));
        const ro_status status = ro_solve(p, name, "max_passes=20000", x, NULL);
        for (size_t j = 0; j < d.n; j++)
            miss = fmax(miss, fabs(plain(&d, x, j)));
        cr_expect(status == RO_OK ? miss <= allowed : status == RO_NOT_CONVERGED,
                  "%s, trial %d: status %d, and off by %g units", name, trial, status, miss);
        solved += status == RO_OK;
        ro_problem_destroy(p);
        ro_manifold_destroy(m);
        ro_manifold_destroy(factors[0]);
        ro_manifold_destroy(factors[1]);
    }
    gsl_rng_free(rng);
    return solved;
}

Test(solved, no_solver_claims_what_it_has_not_reached)
{
    FOR_EVERY_SOLVER (name) {
        const int solved = solve_disguises(name, 0, 5, 40);
        cr_expect_geq(solved, is_loose(name) || is_search(name) ? 20 : 36, "%s: %d", name, solved);
    }
}

Test(solved, with_many_unknowns_and_without_a_gradient)
{
    static const char *const names[] = {"auto", "cg", "trust-regions"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        const int many = solve_disguises(names[i], 0, MOST - CURVED, 60);
        const int blind = solve_disguises(names[i], RO_COST_ONLY, 5, 60);
        cr_expect(many >= 58 && blind >= 58, "%s: %d, %d", names[i], many, blind);
    }
}
