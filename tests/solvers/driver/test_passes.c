/* Larger problems, whose work must not depend on their origin or units, nor exceed a peer's. */
#include "solvers/every_solver.h"

enum { POSES = 30 };
static const double turn = 2 * M_PI / POSES, radius = 10;

/* A ring of planar poses whose measurements agree. Moving all together changes nothing. */
static int ring(const ro_batch *b, double *f, double *g, void *data)
{
    (void)data;
    const double measured[2][3] = {{cos(turn), -sin(turn), radius * (cos(turn) - 1)},
                                   {sin(turn), cos(turn), radius * sin(turn)}};
    for (size_t e = 0; e < POSES; e++)
        for (size_t row = 0; row < 2; row++)
            for (size_t q = 0; q < 3; q++) {
                const size_t i = 6 * e, r = i + 2 * row, entry = q < 2 ? 2 * row + q : 4 + row;
                const size_t j = 6 * ((e + 1) % POSES) + entry;
                const double miss = b->x[j] - (q < 2 ? 0 : b->x[i + entry]) -
                                    b->x[r] * measured[0][q] - b->x[r + 1] * measured[1][q];
                *f += miss * miss / 2;
                g[j] += miss;
                g[i + entry] -= q < 2 ? 0 : miss;
                g[r] -= miss * measured[0][q];
                g[r + 1] -= miss * measured[1][q];
            }
    return 0;
}

Test(passes, poses_in_map_coordinates)
{
    ro_manifold *motions;
    fixture f = {.x = doubles((size_t)6 * POSES)};
    assert_ok(ro_rigid_motions_create(&motions, 2, NULL));
    assert_ok(ro_power_create(&f.manifold, motions, POSES, NULL));
    assert_ok(ro_problem_create(&f.problem, f.manifold, 1, ring, NULL, 0));
    for (size_t i = 0; i < POSES; i++) {
        const double c = cos(turn * (double)i), s = sin(turn * (double)i);
        const double pose[] = {c, -s, s, c, 5e5 + radius * c, 4.5e6 + 0.9 * radius * s};
        memcpy(f.x + 6 * i, pose, sizeof pose);
    }
    solve(&f, "auto", NULL);
    for (size_t i = 0; i < POSES / 2; i++) {
        const double *a = f.x + 6 * i + 4, *opposite = a + (size_t)3 * POSES;
        cr_assert_float_eq(hypot(a[0] - opposite[0], a[1] - opposite[1]), 2 * radius, 1e-3);
    }
    release(&f);
    ro_manifold_destroy(motions);
}

enum { SAMPLES = 50 };

static double sample(const double *units, int t, int c)
{
    return units[c] * (1 + sin(t * (c + 1.0)) + cos(t) / 2);
}

/* The likelihood of a mean and a precision matrix in the plane. */
static int gaussian(const ro_batch *b, double *f, double *g, void *units)
{
    const double *p = b->x + 2, det = p[0] * p[3] - p[1] * p[2];
    const double inverse[] = {p[3] / det, -p[1] / det, -p[2] / det, p[0] / det};
    *f = -log(det) / 2;
    for (int t = 0; t < SAMPLES; t++)
        for (int e = 0; e < 4; e++) {
            const double u = sample(units, t, e / 2) - b->x[e / 2];
            const double v = sample(units, t, e % 2) - b->x[e % 2];
            *f += u * p[e] * v / (2 * SAMPLES);
            g[e / 2] -= p[e] * v / SAMPLES;
            g[2 + e] += (u * v - inverse[e]) / (2 * SAMPLES);
        }
    return 0;
}

Test(passes, a_gaussian_in_raw_units)
{
    double units[2][2] = {{1, 1}, {1e-2, 1e3}}, passes[2];
    ro_manifold *factors[2];
    assert_ok(ro_euclidean_create(factors, 2, NULL));
    assert_ok(ro_spd_create(factors + 1, 2, NULL));
    for (size_t k = 0; k < 2; k++) {
        fixture f = {.x = (double[]){0, 0, pow(units[k][0], -2), 0, 0, pow(units[k][1], -2)}};
        assert_ok(ro_product_create(&f.manifold, 2, factors, NULL));
        assert_ok(ro_problem_create(&f.problem, f.manifold, 1, gaussian, units[k], 0));
        passes[k] = solve(&f, "auto", NULL).passes;
        for (int c = 0; c < 2; c++) {
            double mean = 0;
            for (int t = 0; t < SAMPLES; t++)
                mean += sample(units[k], t, c) / SAMPLES;
            cr_assert_float_eq(f.x[c], mean, 1e-7 * mean);
        }
        release(&f);
    }
    cr_assert_leq(passes[1], 3 * passes[0]);
    ro_manifold_destroy(factors[0]);
    ro_manifold_destroy(factors[1]);
}

enum { NODES = 400, RANK = 29, EDGES = 5 * NODES };
static size_t ends[EDGES][2];

static int adjacency(const ro_batch *b, const double *u, double *out, void *data)
{
    (void)b, (void)data;
    for (size_t e = 0; e < EDGES; e++)
        for (size_t c = 0, i = ends[e][0] * RANK, j = ends[e][1] * RANK; c < RANK; c++) {
            out[i + c] += u[j + c] / 2;
            out[j + c] += u[i + c] / 2;
        }
    return 0;
}

static int cut(const ro_batch *b, double *f, double *g, void *data)
{
    adjacency(b, b->x, g, data);
    for (size_t i = 0; i < (size_t)NODES * RANK; i++)
        *f += b->x[i] * g[i] / 2;
    return 0;
}

/* Pymanopt 2.2.1's trust regions take 3577 on these three graphs. */
Test(passes, trust_regions_on_max_cut)
{
    fixture f = {.x = doubles((size_t)NODES * RANK)};
    uint64_t state = 1;
    double passes = 0;
    assert_ok(ro_oblique_create(&f.manifold, NODES, RANK, NULL));
    assert_ok(ro_problem_create(&f.problem, f.manifold, 1, cut, NULL, 0));
    assert_ok(ro_problem_set_hessian(f.problem, adjacency));
    for (int graph = 0; graph < 3; graph++) {
        for (size_t e = 0; e < EDGES; e++) {
            state = state * 48271 % 2147483647;
            ends[e][0] = state % NODES;
            state = state * 48271 % 2147483647;
            ends[e][1] = (ends[e][0] + 1 + state % (NODES - 1)) % NODES;
        }
        assert_ok(ro_random_point(f.manifold, 1, f.x));
        passes += solve(&f, "auto", "gradient_tol=1e-6").passes;
    }
    cr_assert_leq(passes, 3577, "%g", passes);
    release(&f);
}
