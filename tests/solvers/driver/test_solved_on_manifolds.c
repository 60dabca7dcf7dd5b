/* RO_OK means solved on products and powers of all kinds of manifolds, each factor with a weight of
 * its own, and each entry that may have a unit or an origin with those too. */
#include "solvers/every_solver.h"

#include <gsl/gsl_randist.h>

enum { MOST_FACTORS = 3, MOST_COPIES = 3, MOST = 12 * MOST_FACTORS * MOST_COPIES };
typedef enum { STIEFEL, ROTATIONS, RIGID, SPD, POINCARE, HYPERBOLOID, POSITIVE, FLAT, KINDS } kind;

/* With z = (x - answer) / unit and a coupling c, the cost is
 * scale (offset + sum weight (z^2 - pull answer z) + <c, z>^2). Frames alone are pulled, along
 * their normal, so that the answer stays the one minimum, and the Euclidean gradient is not 0
 * there. */
typedef struct {
    size_t n;
    double answer[MOST], unit[MOST], weight[MOST], pull[MOST], coupling[MOST], x[MOST];
    double scale, offset;
} target;

static int distance(const ro_batch *b, double *cost, double *grad, void *data)
{
    const target *t = data;
    double sum = 0, along = 0;
    for (size_t j = 0; j < t->n; j++) {
        const double z = (b->x[j] - t->answer[j]) / t->unit[j];
        sum += t->weight[j] * z * (z - t->pull[j]);
        along += t->coupling[j] * z;
    }
    for (size_t j = 0; grad && j < t->n; j++) {
        const double z = (b->x[j] - t->answer[j]) / t->unit[j];
        grad[j] = t->scale * (t->weight[j] * (2 * z - t->pull[j]) + 2 * along * t->coupling[j]) /
                  t->unit[j];
    }
    *cost = t->scale * (t->offset + sum + along * along);
    return 0;
}

static double decades(gsl_rng *rng, double most)
{
    return pow(10, gsl_ran_flat(rng, -most, most));
}

static ro_manifold *create(kind which, gsl_rng *rng)
{
    static const char *const metrics[] = {"metric=affine", "metric=log-euclidean",
                                          "metric=log-cholesky", "metric=bures-wasserstein"};
    ro_manifold *m = NULL;
    assert_ok(which == STIEFEL       ? ro_stiefel_create(&m, 4, 2, NULL)
              : which == ROTATIONS   ? ro_rotations_create(&m, 3, NULL)
              : which == RIGID       ? ro_rigid_motions_create(&m, 3, NULL)
              : which == SPD         ? ro_spd_create(&m, 2, metrics[gsl_rng_uniform_int(rng, 4)])
              : which == POINCARE    ? ro_poincare_create(&m, 3, NULL)
              : which == HYPERBOLOID ? ro_hyperboloid_create(&m, 2, NULL)
              : which == POSITIVE    ? ro_positive_create(&m, 3, NULL)
                                     : ro_euclidean_create(&m, 2, NULL));
    return m;
}

/* Appends a point of m to the answer, and another to the start. */
static void plant(gsl_rng *rng, kind which, const ro_manifold *m, double spread, target *t)
{
    const size_t first = t->n, size = ro_point_size(m);
    const double weight = decades(rng, spread), pull = (double)gsl_rng_uniform_int(rng, 2);
    const double sides[] = {decades(rng, 2), decades(rng, 2)}, away = 30 * decades(rng, 1.5);
    const double shift = gsl_rng_uniform_int(rng, 2) ? 1e5 : 0;
    assert_ok(ro_random_point(m, gsl_rng_get(rng), t->answer + first));
    assert_ok(ro_random_point(m, gsl_rng_get(rng), t->x + first));
    for (size_t i = 0, j = first; i < size; i++, j++) {
        const bool flat = which == FLAT || (which == RIGID && i >= 9);
        const double origin = flat ? gsl_ran_gaussian(rng, shift) : 0;
        t->unit[j] = flat || which == POSITIVE ? decades(rng, 6)
                     : which == SPD            ? sides[i / 2] * sides[i % 2]
                                               : 1;
        t->weight[j] = weight;
        t->pull[j] = which <= RIGID && !flat ? pull * t->answer[j] : 0;
        t->coupling[j] = gsl_ran_gaussian(rng, 0.05 * sqrt(weight));
        t->answer[j] = t->unit[j] * (origin + t->answer[j]);
        t->x[j] = t->unit[j] * (origin + (flat || which == POSITIVE ? away : 1) * t->x[j]);
    }
    t->n += size;
}

/* Was it solved? Without a gradient, or by a search, a light factor is lost in the cost's rounding,
 * so the weights differ less. */
static bool solve_one(const char *name, unsigned flags, unsigned long seed)
{
    static target t;
    const bool by_costs = flags || is_search(name);
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_taus2);
    gsl_rng_set(rng, seed + 1);
    const size_t count = 1 + gsl_rng_uniform_int(rng, by_costs ? 2 : MOST_FACTORS);
    ro_manifold *leaves[MOST_FACTORS], *powers[MOST_FACTORS];
    fixture f = {.x = t.x};
    t = (target){.scale = decades(rng, 6), .offset = (double)gsl_rng_uniform_int(rng, 2)};
    for (size_t k = 0; k < count; k++) {
        const kind which = (kind)(k ? gsl_rng_uniform_int(rng, KINDS) : seed % KINDS);
        const size_t copies = 1 + gsl_rng_uniform_int(rng, by_costs ? 1 : MOST_COPIES);
        leaves[k] = create(which, rng);
        assert_ok(ro_power_create(powers + k, leaves[k], copies, NULL));
        for (size_t i = 0; i < copies; i++)
            plant(rng, which, leaves[k], by_costs ? 1 : 4, &t);
    }
    assert_ok(ro_product_create(&f.manifold, count, powers, NULL));
    assert_ok(ro_problem_create(&f.problem, f.manifold, 1, distance, &t, flags));
    ro_result r;
    const ro_status status = ro_solve(f.problem, name, "max_passes=5000", t.x, &r);
    double miss = 0;
    for (size_t j = 0; j < t.n; j++)
        miss = fmax(miss, fabs(t.x[j] - t.answer[j]) / t.unit[j]);
    const double allowed = is_loose(name) ? 0.1 : is_search(name) ? 1e-2 : 1e-5;
    cr_expect(status == RO_OK ? miss <= allowed : status == RO_NOT_CONVERGED,
              "%s, flags %u, seed %lu: %s, and off by %g units", name, flags, seed,
              ro_stop_name(r.stop), miss);
    release(&f);
    for (size_t k = 0; k < count; k++) {
        ro_manifold_destroy(powers[k]);
        ro_manifold_destroy(leaves[k]);
    }
    gsl_rng_free(rng);
    return status == RO_OK;
}

static unsigned long solve_many(const char *name, unsigned flags, unsigned long first,
                                unsigned long trials)
{
    unsigned long solved = 0;
    for (unsigned long seed = first; seed < first + trials; seed++)
        solved += solve_one(name, flags, seed);
    return solved;
}

Test(solved_on_manifolds, no_solver_claims_what_it_has_not_reached)
{
    unsigned long first = 0;
    FOR_EVERY_SOLVER (name)
        solve_many(name, 0, first += KINDS, KINDS);
}

Test(solved_on_manifolds, the_smooth_solvers_get_there)
{
    static const char *const names[] = {"auto", "cg", "trust-regions"};
    enum { TRIALS = 12 * KINDS };
    for (size_t i = 0; i < LENGTH(names); i++) {
        const unsigned long solved = solve_many(names[i], 0, 1000 * (i + 1), TRIALS);
        const unsigned long blind = solve_many(names[i], RO_COST_ONLY, 1000 * (i + 1), TRIALS / 2);
        cr_expect(solved >= TRIALS - 1 && blind >= TRIALS / 2 - 1, "%s: %lu, %lu", names[i], solved,
                  blind);
    }
}
