/* The line-search methods. A method fixes the direction of a step, and the search only conditions
 * on its length, so the length is read from the solver's iterate and held to those. */
#include "solvers/published/notation.h"

#include <riemopt/method.h>
#include <stdio.h>

enum { STEPS = 8 };
static const double rounding = 1e-9;

/* The t for which y = R_x(t d). */
static double step_along(vec x, vec d, vec y, const char *label)
{
    const vec step = inverse_retract(x, y);
    const double t = norm(x, step) / norm(x, d);
    assert_near(step, times(t, d), rounding, label);
    return t;
}

/* Armijo's condition and, for a flatness under 1, the strong Wolfe condition. */
static double searched_step(vec x, vec d, vec y, double flatness, const char *label)
{
    const double t = step_along(x, d, y, label), slope = inner(x, grad(x), d);
    cr_assert_leq(cost_at(y), cost_at(x) + 1e-4 * t * slope, "%s", label);
    if (flatness < 1)
        cr_assert_leq(fabs(inner(y, grad(y), transport(x, y, d))), flatness * -slope, "%s", label);
    return t;
}

Test(published, descent)
{
    static const struct {
        const char *options;
        double flatness;
    } cases[] = {{"line_search=armijo", 1},
                 {"line_search=wolfe", 0.5},
                 {"line_search=wolfe flatness=0.01", 0.01}};
    for (space which = SPHERE; enter_space(which); which++)
        for (size_t i = 0; i < LENGTH(cases); i++) {
            begin("descent", cases[i].options);
            vec x = start;
            for (int k = 0; k < STEPS; k++) {
                const vec y = iterate();
                searched_step(x, times(-1, grad(x)), y, cases[i].flatness, cases[i].options);
                x = y;
            }
        }
}

/* Barzilai and Borwein's two steps, chosen as in Frassoldati, Zanni and Zanghirati's ABBmin. A
 * product of two vectors from one point is taken there, before their transport. */
Test(published, bb)
{
    enum { WINDOW = 5, TAKEN = 14 };
    for (space which = SPHERE; enter_space(which); which++) {
        begin("bb", NULL);
        vec x = start, next = iterate();
        double short_steps[TAKEN];
        int long_ones = 0;
        for (int k = 0; k < TAKEN; k++) {
            const vec g = grad(x), s = times(-step_along(x, times(-1, g), next, "bb"), g);
            const vec y = minus(grad(next), transport(x, next, g));
            const double sy = inner(next, transport(x, next, s), grad(next)) - inner(x, s, g);
            const double long_step = inner(x, s, s) / sy;
            short_steps[k] = sy / inner(next, y, y);
            double t = long_step;
            for (int j = k; short_steps[k] < 0.8 * long_step && j >= 0 && j > k - WINDOW; j--)
                t = fmin(t, short_steps[j]);
            long_ones += t == long_step;
            x = next;
            next = iterate();
            cr_assert(visited(retract(x, times(-t, grad(x)))), "step %d on %d", k, which);
        }
        cr_assert(long_ones > 0 && long_ones < TAKEN, "the case does not reach both steps");
    }
}

Test(published, bb_is_monotone_with_a_memory_of_one)
{
    for (space which = SPHERE; enter_space(which); which++) {
        begin("bb", "memory=1");
        vec x = start;
        for (int k = 0; k < 2 * STEPS; k++) {
            const vec y = iterate();
            searched_step(x, times(-1, grad(x)), y, 1, "bb");
            x = y;
        }
    }
}

static const char *const rules[] = {
    "fletcher-reeves", "dai-yuan",    "polak-ribiere", "hestenes-stiefel",
    "liu-storey",      "hager-zhang", "hybrid"};

/* The rules in their Riemannian form (Sato, 2022), for a step along d from x to `next`, with
 * y = g - T(g_old). Each is cut off at 0, and the first two restart by Powell's test. */
static double beta_by(size_t rule, vec x, vec d, vec next)
{
    const vec g_old = grad(x), g = grad(next);
    const double gg = inner(next, g, g), old = inner(x, g_old, g_old);
    const double cross = inner(next, g, transport(x, next, g_old));
    const double gd = inner(next, g, transport(x, next, d)), slope = inner(x, g_old, d);
    const double gy = gg - cross, dy = gd - slope, yy = gg - 2 * cross + old;
    const double betas[] = {gg / old,
                            gg / dy,
                            gy / old,
                            gy / dy,
                            gy / -slope,
                            gy / dy - 2 * yy * gd / (dy * dy),
                            fmin(gy / dy, gg / dy)};
    const bool restart = (rule < 2 && cross > gg / 2) || betas[rule] * gd > gg / 2;
    return restart ? 0 : fmax(0, betas[rule]);
}

Test(published, cg)
{
    for (space which = SPHERE; enter_space(which); which++)
        for (size_t rule = 0; rule < LENGTH(rules); rule++) {
            char options[64];
            snprintf(options, sizeof options, "rule=%s flatness=0.3", rules[rule]);
            begin("cg", options);
            vec x = start, d = times(-1, grad(x));
            int conjugate = 0;
            for (int k = 0; k < STEPS; k++) {
                const vec y = iterate();
                searched_step(x, d, y, 0.3, options);
                const double beta = beta_by(rule, x, d, y);
                d = minus(times(beta, transport(x, y, d)), grad(y));
                x = y;
                conjugate += beta > 0;
            }
            cr_assert_geq(conjugate, STEPS / 2, "%s", options);
        }
}

typedef struct {
    vec s, y;
    double rho; /* 1 / <s, y>, when they were made */
} pair;

/* H v by the definition, H = (I - rho s y') H_earlier (I - rho y s') + rho s s', from gamma I. */
static vec inverse_hessian(vec x, const pair *pairs, int count, double gamma, vec v)
{
    if (count == 0)
        return times(gamma, v);
    const pair *p = pairs + count - 1;
    const double along = p->rho * inner(x, p->s, v);
    const vec h = inverse_hessian(x, pairs, count - 1, gamma, minus(v, times(along, p->y)));
    return plus(h, times(along - p->rho * inner(x, p->y, h), p->s));
}

/* Huang, Gallivan and Absil's LRBFGS; or on the sphere by default, BFGS in the space around it,
 * with the direction projected. The whole step is tried first. */
static void check_lbfgs(const char *options, bool in_place)
{
    enum { MEMORY = 3 };
    begin("lbfgs", options);
    pair pairs[STEPS];
    vec x = start;
    double gamma = 1;
    for (int k = 0; k < STEPS; k++) {
        const int kept = k < MEMORY ? k : MEMORY;
        const vec h = inverse_hessian(x, pairs + k - kept, kept, gamma, grad(x));
        const vec d = project(x, times(-1, h)), next = iterate();
        vec s = times(searched_step(x, d, next, 0.9, options), d), old = grad(x);
        cr_assert(k == 0 || visited(retract(x, d)), "%s, step %d", options, k);
        if (!in_place) {
            for (pair *p = pairs; p < pairs + k; p++)
                *p = (pair){transport(x, next, p->s), transport(x, next, p->y), p->rho};
            s = transport(x, next, s);
            old = transport(x, next, old);
        }
        const vec y = minus(grad(next), old);
        pairs[k] = (pair){s, y, 1 / inner(next, s, y)};
        gamma = inner(next, s, y) / inner(next, y, y);
        x = next;
    }
}

Test(published, lbfgs)
{
    for (space which = SPHERE; enter_space(which); which++) {
        check_lbfgs("memory=3 transport=always", false);
        check_lbfgs("memory=3", which == SPHERE);
    }
}

typedef struct {
    vec x, d;
    double t;
} line_of_step;

/* Halves t from 4 until Armijo's condition holds. It then samples further on, so that the step that
 * it returns is not the last that it saw. */
static ro_status own_search(ro_line *line, double slope, double *t, void *data)
{
    line_of_step *l = data;
    double change, end_slope;
    cr_assert_float_eq(slope, inner(l->x, grad(l->x), l->d), rounding * -slope);
    for (*t = 4;; *t /= 2) {
        const vec y = retract(l->x, times(*t, l->d));
        assert_ok(ro_line_sample(line, *t, &change, &end_slope));
        cr_assert_float_eq(change, cost_at(y) - cost_at(l->x), rounding * fabs(change));
        cr_assert_float_eq(end_slope, inner(y, grad(y), transport(l->x, y, l->d)),
                           rounding * (fabs(end_slope) - slope));
        if (change <= 0.3 * *t * slope)
            break;
    }
    l->t = *t;
    return ro_line_sample(line, 1.5 * *t, &change, &end_slope);
}

Test(published, a_line_search_of_ones_own)
{
    enum { POLAK_RIBIERE = 2 };
    for (space which = SPHERE; enter_space(which); which++)
        for (int conjugate = 0; conjugate < 2; conjugate++) {
            ro_solver *s = conjugate ? begin("cg", "rule=polak-ribiere") : begin("descent", NULL);
            line_of_step l = {start, times(-1, grad(start)), 0};
            assert_ok(ro_solver_set_line_search(s, own_search, &l));
            for (int k = 0; k < STEPS; k++) {
                const vec y = iterate();
                assert_near(y, retract(l.x, times(l.t, l.d)), rounding, "the user's step");
                const double beta = conjugate ? beta_by(POLAK_RIBIERE, l.x, l.d, y) : 0;
                l.d = minus(times(beta, transport(l.x, y, l.d)), grad(y));
                l.x = y;
            }
        }
}
