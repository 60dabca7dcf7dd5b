/* The methods that minimize a model. The radius or the weight in force is read from the step, and
 * the step is then held to the published inner solver. */
#include "solvers/published/notation.h"

enum { STEPS = 5 };

typedef vec linear_map(vec x, vec u);

static double model(vec x, linear_map *H, vec u)
{
    return inner(x, grad(x), u) + inner(x, u, H(x, u)) / 2;
}

/* The true decrease over the model's. */
static double agreement(vec x, linear_map *H, vec u)
{
    return (cost_at(retract(x, u)) - cost_at(x)) / model(x, H, u);
}

/* Steihaug and Toint's truncated CG on (H + shift) u = -grad: Absil, Baker and Gallivan's
 * Algorithm 2. */
static vec truncated_cg(vec x, linear_map *H, double shift, double radius, size_t most)
{
    vec u = {0}, r = grad(x), d = times(-1, r);
    for (size_t j = 0; j < most; j++) {
        const vec Hd = plus(H(x, d), times(shift, d));
        const double rr = inner(x, r, r), dHd = inner(x, d, Hd), alpha = rr / dHd;
        if (dHd <= 0 || norm(x, plus(u, times(alpha, d))) >= radius) {
            const double ud = inner(x, u, d), dd = inner(x, d, d);
            const double tau = (sqrt(ud * ud + dd * (radius * radius - inner(x, u, u))) - ud) / dd;
            return plus(u, times(tau, d));
        }
        u = plus(u, times(alpha, d));
        r = plus(r, times(alpha, Hd));
        d = minus(times(inner(x, r, r) / rr, d), r);
    }
    return u;
}

/* The next step that the solver accepts from x. */
static vec accepted_step(vec x, vec *y, int *refused)
{
    for (*refused = 0; *y = iterate(), relative_error(ENTRIES, y->e, x.e) == 0; ++*refused)
        cr_assert_lt(*refused, 20);
    return inverse_retract(x, *y);
}

/* Wherever it stops, a step is the point of Steihaug's path that has its length. Differences of
 * gradients give the Hessian where the transport is parallel to first order, as on the sphere. */
Test(published, trust_regions)
{
    for (space which = SPHERE; enter_space(which); which++)
        for (size_t i = 0; i < (which == SPHERE ? 3 : 2); i++) {
            if (i == 2)
                assert_ok(ro_problem_set_hessian(problem, NULL));
            begin("trust-regions", i == 1 ? "max_inner=2" : NULL);
            vec x = start, y;
            for (int k = 0, refused; k < STEPS && norm(x, grad(x)) > 1e-4; k++, x = y) {
                const vec u = accepted_step(x, &y, &refused);
                const vec path = truncated_cg(x, hess, 0, norm(x, u), i == 1 ? 2 : ENTRIES);
                assert_near(u, path, i == 2 ? 1e-3 : 1e-6, "trust-regions");
                cr_assert_gt(agreement(x, hess, u), 0.1);
            }
        }
}

/* A radius that is far too small grows after each good step, up to its bound. */
Test(published, the_trust_region_grows)
{
    for (space which = SPHERE; enter_space(which); which++) {
        begin("trust-regions", "radius=0.001 max_radius=0.1");
        vec x = start;
        double radius = 0.001;
        for (int k = 0; k < STEPS; k++) {
            const vec y = iterate(), u = inverse_retract(x, y);
            const double ratio = agreement(x, hess, u);
            cr_assert(fabs(norm(x, u) / radius - 1) < 1e-9 && ratio > 0.75, "step %d", k);
            radius = fmin(0.1, radius * (fabs(ratio - 1) < 0.01 ? 8 : 2));
            x = y;
        }
        cr_assert_eq(radius, 0.1);
    }
}

/* A weight falls after a step that agrees with the model, and rises after one that does not. */
static void assert_weight_follows(double before, double ratio, int refused, double after)
{
    if (refused == 0 && ratio > 0.75)
        cr_assert_lt(after, 0.9 * before);
    else if (refused == 0 && ratio < 0.25)
        cr_assert_gt(after, 1.1 * before);
}

/* Agarwal, Boumal, Bullins and Cartis's ARC. With one Hessian product a step is the Cauchy point,
 * where the model's slope <g, u> + <u, H u> + sigma |u|^3 vanishes, which tells sigma. */
Test(published, arc)
{
    for (space which = SPHERE; enter_space(which); which++) {
        begin("arc", "max_inner=1");
        vec x = start, y;
        double first_sigma = 0, sigma = 0, ratio = 0;
        for (int k = 0, refused; k < 3; k++, x = y) {
            const vec u = accepted_step(x, &y, &refused), g = grad(x);
            assert_near(u, times(-norm(x, u) / norm(x, g), g), 1e-9, "arc");
            const double next = -inner(x, plus(g, hess(x, u)), u) / pow(norm(x, u), 3);
            cr_assert(next > 0 && refused == 0);
            if (k > 0) { /* by a power of 2, which a wrong power of |u| would not give */
                assert_weight_follows(sigma, ratio, refused, next);
                cr_assert_float_eq(log2(next / sigma), round(log2(next / sigma)), 1e-6);
            }
            first_sigma = k == 0 ? next : first_sigma;
            sigma = next;
            ratio = agreement(x, hess, u);
        }

        /* With all products, the gradient of that same first model is small. */
        begin("arc", NULL);
        const vec u = inverse_retract(start, iterate()), g = grad(start);
        const vec slope = plus(plus(g, hess(start, u)), times(first_sigma * norm(start, u), u));
        cr_assert_leq(norm(start, slope), 0.1 * norm(start, g));
    }
}

/* Adachi, Okuno and Takeda's method. A CG iterate for (J'J + mu) u = -g is orthogonal to its
 * residual, which tells mu. */
Test(published, levenberg_marquardt)
{
    for (space which = SPHERE; enter_space(which); which++) {
        use_residuals();
        begin("levenberg-marquardt", NULL);
        vec x = start, y;
        double mu = 0, ratio = NAN;
        for (int k = 0, refused; k < 4; k++, x = y) {
            const vec u = accepted_step(x, &y, &refused);
            const double next = -inner(x, plus(grad(x), gauss_newton(x, u)), u) / inner(x, u, u);
            cr_assert_geq(next, -1e-9);
            assert_near(u, truncated_cg(x, gauss_newton, next, norm(x, u), ENTRIES), 1e-6, "LM");
            assert_weight_follows(mu, ratio, refused, next);
            mu = next;
            ratio = agreement(x, gauss_newton, u);
        }
    }
}
