/* The methods for an l1 term, for kinks and for constraints. */
#include "solvers/published/notation.h"

static const double l1 = 0.15;

/* Chen, Ma, So and Zhang's subproblem on the sphere: x + v = shrink(x - t (g + nu x), t l1), for
 * the multiplier nu that makes v tangent. */
static vec proximal_step(vec x, double t)
{
    const vec g = grad(x);
    double low = -10, high = 10;
    vec v;
    for (int halving = 0; halving < 60; halving++) {
        const double nu = (low + high) / 2;
        double normal = 0;
        for (size_t j = 0; j < ENTRIES; j++) {
            const double z = x.e[j] - t * (g.e[j] + nu * x.e[j]);
            v.e[j] = copysign(fmax(fabs(z) - t * l1, 0), z) - x.e[j];
            normal += v.e[j] * x.e[j];
        }
        *(normal > 0 ? &low : &high) = nu;
    }
    return v;
}

/* The solver chooses t, which the step's length tells, and solves the subproblem to a hundredth. */
Test(published, proximal)
{
    enter_space(SPHERE);
    assert_ok(ro_problem_set_l1(problem, l1));
    begin("proximal", NULL);
    vec x = start;
    for (int k = 0; k < 3; k++) {
        const vec y = iterate(), step = inverse_retract(x, y);
        double low = 0, high = 100;
        for (int halving = 0; halving < 40; halving++) {
            const double t = (low + high) / 2;
            *(norm(x, proximal_step(x, t)) < norm(x, step) ? &low : &high) = t;
        }
        assert_near(step, proximal_step(x, low), 0.02, "proximal");
        x = y;
    }
    enter_space(SPACES);
}

/* Wolfe's conjugate subgradients: a step goes against the shortest vector on the segment from the
 * last such vector to the new gradient. The second step starts afresh. */
Test(published, subgradient)
{
    for (space which = SPHERE; enter_space(which); which++) {
        begin("subgradient", NULL);
        vec x = start, a = grad(x);
        for (int k = 0; k < 6; k++) {
            const vec y = iterate(), step = inverse_retract(x, y);
            assert_near(step, times(-norm(x, step) / norm(x, a), a), 1e-9, "subgradient");
            a = transport(x, y, a);
            const vec edge = minus(grad(y), a);
            const double share = k == 0 ? 1 : fmin(1, -inner(y, a, edge) / inner(y, edge, edge));
            a = plus(a, times(share, edge));
            x = y;
        }
    }
}

static double kinked_cost(vec x)
{
    double sum = 0;
    for (size_t j = 0; j < ENTRIES; j++)
        sum += fabs(x.e[j]);
    return cost_at(x) + l1 * sum;
}

static vec subgradient(vec x)
{
    vec signs;
    for (size_t j = 0; j < ENTRIES; j++)
        signs.e[j] = copysign(l1, x.e[j]);
    return plus(grad(x), project(x, signs));
}

/* Wolfe's null steps: each that fails turns the aggregate toward the subgradient at its end.
 * Returns their number before the one that ends at *y, or -1 if none does. */
static int null_steps(vec x, double length, vec *y)
{
    vec a = subgradient(x);
    for (int k = 0; k < 200; k++) {
        *y = retract(x, times(-length / norm(x, a), a));
        if (kinked_cost(*y) <= kinked_cost(x) - 0.1 * length * norm(x, a))
            return k;
        const vec edge = minus(transport(*y, x, subgradient(*y)), a);
        if (-inner(x, a, edge) <= 0.25 * inner(x, a, a))
            break;
        a = plus(a, times(fmin(1, -inner(x, a, edge) / inner(x, edge, edge)), edge));
    }
    return -1;
}

/* The first length after a line search is the solver's, and is read from its step. */
Test(published, subgradient_at_kinks)
{
    enter_space(SPHERE);
    assert_ok(ro_problem_set_l1(problem, l1));
    begin("subgradient", "tol=0 scaling=none");
    vec x = start, want;
    double length = NAN;
    int predicted = 0, turned = 0, halved = 0;
    for (int k = 0; k < 30; k++) {
        const vec y = iterate(), step = inverse_retract(x, y);
        if (relative_error(ENTRIES, y.e, x.e) == 0) {
            cr_assert(isnan(length) || null_steps(x, length, &want) < 0, "step %d", k);
            halved += !isnan(length);
            length /= 2;
            continue;
        }
        const double slope = inner(y, subgradient(y), transport(x, y, step));
        const bool searched = fabs(slope) <= -0.1 * inner(x, subgradient(x), step);
        const double tried = isnan(length) ? norm(x, step) : length;
        const int nulls = null_steps(x, tried, &want);
        const bool same = nulls >= 0 && relative_error(ENTRIES, y.e, want.e) < 1e-9;
        cr_assert(same || searched, "step %d", k);
        predicted += same && !isnan(length);
        turned += same && nulls > 1;
        length = !same || (searched && isnan(length)) ? NAN : tried * (nulls ? 1.2 : 2);
        x = y;
    }
    cr_assert(predicted > 8 && turned > 4 && halved > 2, "%d, %d, %d", predicted, turned, halved);
    enter_space(SPACES);
}

/* Neither 0 nor negative at the start or at the free minimizer. */
static double constraint(vec x)
{
    return x.e[0] * x.e[0] + x.e[5] + x.e[7] / 2 + 0.3 - x.e[8] * x.e[8] * 4;
}

static int constraint_values(const ro_batch *b, double *out, void *data)
{
    (void)data;
    vec x;
    memcpy(x.e, b->x, sizeof x.e);
    *out = constraint(x);
    return 0;
}

/* Liu and Boumal's Algorithm 1. When its outer loop turns is the solver's choice, and shows in the
 * multiplier that it reports, v = lambda + rho c. */
Test(published, augmented_lagrangian)
{
    for (space which = SPHERE; enter_space(which); which++)
        for (size_t equalities = 0; equalities < 2; equalities++) {
            assert_ok(ro_problem_set_constraints(
                problem, &(ro_functions){.count = 1, .values = constraint_values}, equalities));
            const ro_solver *s = begin("augmented-lagrangian",
                                       "penalty=0.01 penalty_growth=3 infeasibility_ratio=0.5");
            const double least = equalities ? -INFINITY : 0;
            double lambda = 0, rho = 0.01, sigma = INFINITY, v = 0, got;
            int turns = 0, growths = 0;
            vec x = start;
            while (turns < 6) {
                const vec y = iterate();
                assert_ok(ro_solver_multipliers(s, &got));
                if (fabs(got - fmax(least, lambda + rho * constraint(y))) > 1e-12) {
                    const double latest = fabs(fmax(constraint(x), least - lambda / rho));
                    lambda = v;
                    growths += latest > 0.5 * sigma;
                    rho *= latest > 0.5 * sigma ? 3 : 1;
                    sigma = latest;
                    turns++;
                }
                const double before = fmax(least, lambda + rho * constraint(x));
                v = fmax(least, lambda + rho * constraint(y));
                cr_assert_float_eq(got, v, 1e-12);
                cr_assert_leq(cost_at(y) + v * v / (2 * rho),
                              cost_at(x) + before * before / (2 * rho));
                cr_assert_float_eq(ro_solver_result(s)->cost, cost_at(y), 1e-14);
                x = y;
            }
            cr_assert(growths > 0 && growths < turns - 1, "rho grew %d times", growths);
        }
}
