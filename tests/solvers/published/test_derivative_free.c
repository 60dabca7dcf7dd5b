/* The searches by costs alone. Their random choices are read from the points that they try. */
#include "solvers/published/notation.h"

typedef struct {
    vec u; /* at `start` */
    double cost;
} vertex;

static vertex tried(vec u)
{
    cr_assert(visited(retract(start, u)), "on %s", ro_manifold_name(manifold));
    return (vertex){u, cost_at(retract(start, u))};
}

static int by_cost(const void *a, const void *b)
{
    return ((const vertex *)a)->cost < ((const vertex *)b)->cost ? -1 : 1;
}

typedef enum { REFLECTION, EXPANSION, OUTSIDE, INSIDE, MOVES } move;

/* One iteration of Gao and Han's ANMS, which has no cause to shrink on this cost. */
static move nelder_mead_move(size_t n, vertex *v)
{
    const double beta = 1 + 2 / (double)n, gamma = 0.75 - 1 / (2 * (double)n);
    qsort(v, n + 1, sizeof *v, by_cost);
    vec centroid = {0};
    for (size_t i = 0; i < n; i++)
        centroid = plus(centroid, times(1 / (double)n, v[i].u));
    const vec away = minus(centroid, v[n].u);
    const vertex reflected = tried(plus(centroid, away));
    if (reflected.cost < v[0].cost) {
        const vertex expanded = tried(plus(centroid, times(beta, away)));
        v[n] = expanded.cost < reflected.cost ? expanded : reflected;
        return EXPANSION;
    }
    if (reflected.cost < v[n - 1].cost) {
        v[n] = reflected;
        return REFLECTION;
    }
    const bool outside = reflected.cost < v[n].cost;
    v[n] = tried(plus(centroid, times(outside ? gamma : -gamma, away)));
    return outside ? OUTSIDE : INSIDE;
}

/* Far from the minimizer the simplex expands, and around it the simplex contracts. */
Test(published, nelder_mead)
{
    enum { ITERATIONS = 5 };
    for (space which = SPHERE; enter_space(which); which++) {
        const size_t n = ro_manifold_dimension(manifold);
        int moves[MOVES] = {0};
        for (int near = 0; near < 2; near++) {
            if (near)
                assert_ok(ro_solve(problem, "lbfgs", "tol=1e-3", start.e, NULL));
            begin("nelder-mead", near ? "radius=0.2" : "radius=0.002");
            for (int k = 0; k < ITERATIONS; k++)
                iterate();
            vertex v[ENTRIES] = {{.cost = cost_at(start)}};
            for (size_t i = 1; i <= n; i++) {
                v[i] = tried(inverse_retract(start, next_visit()));
                cr_assert_float_eq(norm(start, v[i].u), near ? 0.2 : 0.002, 1e-12);
                cr_assert_float_eq(inner(start, v[i].u, v[i - 1].u), 0, 1e-12);
            }
            for (size_t k = 0; k < ITERATIONS * (n + 1); k++)
                moves[nelder_mead_move(n, v)]++;
        }
        for (move kind = 0; kind < MOVES; kind++)
            cr_assert_gt(moves[kind], 0, "the case has no move of kind %d", kind);
    }
}

/* Is v = r1 a + r2 b at x, for two numbers from 0 to `most`? */
static bool is_pulled_by(vec x, vec v, vec a, vec b, double most)
{
    const double aa = inner(x, a, a), ab = inner(x, a, b), bb = inner(x, b, b);
    const double va = inner(x, v, a), vb = inner(x, v, b), determinant = aa * bb - ab * ab;
    const bool apart = aa > 1e-20 && determinant > 1e-9 * aa * bb; /* else a is 0 or b */
    const double r1 = apart ? (va * bb - vb * ab) / determinant : 0;
    const double r2 = bb > 1e-20 ? (vb - r1 * ab) / bb : 0;
    return norm(x, minus(v, plus(times(r1, a), times(r2, b)))) < 1e-9 && r1 >= 0 && r2 >= 0 &&
           r1 <= most && r2 <= (apart ? most : 2 * most);
}

static vec lower(vec x, vec y)
{
    return cost_at(y) < cost_at(x) ? y : x;
}

/* Borckmans, Ishteva and Absil's update, with Clerc and Kennedy's coefficients. */
Test(published, particle_swarm)
{
    enum { PARTICLES = 5 };
    for (space which = SPHERE; enter_space(which); which++) {
        begin("particle-swarm", "particles=5 radius=0.3");
        vec x[PARTICLES], own_best[PARTICLES], v[PARTICLES], best = start;
        for (int k = 0; k < 8; k++) {
            const vec got = iterate();
            for (size_t i = 0; k == 0 && i < PARTICLES; i++)
                best = lower(best, own_best[i] = x[i] = next_visit());
            for (size_t i = 0; i < PARTICLES; i++) {
                const vec y = next_visit(), step = inverse_retract(x[i], y);
                cr_assert(k == 0 || is_pulled_by(x[i], minus(step, times(0.7298, v[i])),
                                                 difference(x[i], own_best[i]),
                                                 difference(x[i], best), 1.4962));
                v[i] = transport(x[i], y, step);
                x[i] = y;
                own_best[i] = lower(own_best[i], y);
                best = lower(lower(best, y), next_visit()); /* the probe about the best point */
            }
            assert_near(got, best, 0, "particle-swarm");
        }
    }
}
