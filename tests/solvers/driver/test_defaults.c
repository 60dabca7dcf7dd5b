/* With no options, every solver finds its own step, batch and stopping point. */
#include "solvers/every_solver.h"

static const double scales[] = {1, 1e-13, 1e13};

/* Solves at each scale from one start, and compares the answers and the work. */
static void check_at_every_scale(fixture *f, const char *name)
{
    const double *start = copy_of(f->n * f->p, f->x);
    double passes = 0;
    for (size_t i = 0; i < LENGTH(scales); i++) {
        memcpy(f->x, start, f->n * f->p * sizeof *start);
        f->scale = scales[i];
        const ro_result r = solve(f, name, NULL);
        cr_assert_leq(gap(f), is_loose(name) ? 1e-3 : 1e-8, "%s at %g: %g", name, f->scale, gap(f));
        passes = i ? passes : r.passes;
        cr_assert_leq(fabs(r.passes - passes), 0.3 * passes, "%s at %g: %g passes against %g", name,
                      f->scale, r.passes, passes);
    }
    release(f);
}

Test(defaults, pca_callback)
{
    FOR_EVERY_SOLVER (name) {
        check_at_every_scale(small_pca(400, 12, 3, 1), name);
        check_at_every_scale(small_pca(31, 6, 2, 1), name);
    }
}

/* Its steps across kinks are chaotic, and a smooth cost must not need them. */
Test(defaults, subgradients_from_many_starts)
{
    for (uint64_t seed = 2; seed < 22; seed++) {
        fixture *f = small_pca(100, 12, 3, 1);
        assert_ok(ro_random_point(f->manifold, seed, f->x));
        check_at_every_scale(f, "subgradient");
    }
}

/* A step that is not monotone can cycle, and one that is cut often has a chaotic count. */
Test(defaults, secant_steps_from_many_starts)
{
    for (uint64_t seed = 2; seed < 62; seed++) {
        fixture *f = small_pca(31, 6, 2, 1);
        assert_ok(ro_random_point(f->manifold, seed, f->x));
        solve(f, "bb", NULL);
        cr_assert_leq(gap(f), 1e-8);
        release(f);
        f = brockett(10, 3, 1);
        assert_ok(ro_random_point(f->manifold, seed, f->x));
        check_at_every_scale(f, "proximal");
    }
}

Test(defaults, sphere)
{
    FOR_EVERY_SOLVER (name)
        check_at_every_scale(rayleigh(1), name);
}

Test(defaults, stiefel)
{
    FOR_EVERY_SOLVER (name)
        check_at_every_scale(brockett(10, 3, 1), name);
}

Test(defaults, spd)
{
    FOR_EVERY_SOLVER (name)
        check_at_every_scale(log_determinant(1), name);
}

Test(defaults, one_seed_gives_one_result)
{
    fixture *f = small_pca(200, 8, 2, 1);
    const double *start = copy_of(16, f->x);
    FOR_EVERY_SOLVER (name) {
        double *x = copy_of(16, start), *y = copy_of(16, start);
        ro_solve(f->problem, name, "seed=7 max_iterations=3", x, NULL);
        ro_solve(f->problem, name, "seed=7 max_iterations=3", y, NULL);
        cr_assert_eq(relative_error(16, x, y), 0, "%s", name);
    }
    double *x = copy_of(16, start);
    ro_solve(f->problem, "sgd", "seed=7 max_iterations=1", x, NULL);
    ro_solve(f->problem, "sgd", "seed=4294967303 max_iterations=1", f->x, NULL);
    cr_assert_gt(relative_error(16, x, f->x), 0, "all 64 bits of a seed count");
    release(f);
}

Test(defaults, a_solution_is_recognized_at_once)
{
    FOR_EVERY_SOLVER (name) {
        fixture *f = small_pca(100, 8, 2, 1);
        solve(f, "trust-regions", "tol=0");
        const size_t iterations = solve(f, name, NULL).iterations;
        cr_assert(is_search(name) ? gap(f) < 1e-12 : iterations == 0, "%s", name);
        release(f);
    }
}

Test(defaults, auto_picks_what_the_manual_says)
{
    fixture *fixtures[] = {brockett(6, 2, 1), small_pca(20, 5, 2, 1), rayleigh(1)};
    static const char *const picks[] = {"trust-regions", "lbfgs", "lbfgs"};
    for (size_t i = 0; i < LENGTH(picks); i++) {
        ro_solver *s;
        assert_ok(ro_solver_create(&s, fixtures[i]->problem, "auto", NULL));
        cr_assert_str_eq(ro_solver_name(s), picks[i]);
        ro_solver_destroy(s);
        release(fixtures[i]);
    }
}
