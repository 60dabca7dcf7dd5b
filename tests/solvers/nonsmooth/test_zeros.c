/* Sparse PCA: the entries that the l1 term removes are exactly 0, and the frame is orthonormal. */
#include "solvers/every_solver.h"

static void check_zeros(ro_manifold *m, size_t n, size_t p, double weight, const char *options)
{
    fixture *f = small_pca(3 * n, n, p, 1);
    ro_problem *problem;
    assert_ok(ro_problem_create(&problem, m, 3 * n, pca_cost, f, 0));
    assert_ok(ro_problem_set_l1(problem, weight));
    assert_ok(ro_solve(problem, NULL, options, f->x, NULL));
    size_t zeros = 0, tiny = 0;
    for (size_t e = 0; e < n * p; e++) {
        zeros += f->x[e] == 0;
        tiny += f->x[e] != 0 && fabs(f->x[e]) < 1e-7;
    }
    cr_expect(zeros >= p && tiny == 0, "weight %g, %s: %zu zeros and %zu tiny entries", weight,
              options, zeros, tiny);
    double *gram = plain_product(p, n, p, transposed(n, p, f->x), f->x);
    for (size_t j = 0; j < p; j++)
        gram[j * (p + 1)] -= 1;
    cr_expect_leq(relative_error(p * p, gram, doubles(p * p)), 1e-13);
    ro_problem_destroy(problem);
    release(f);
}

Test(l1, exact_zeros_on_stiefel_under_each_retraction_and_a_loose_tolerance)
{
    static const char *const retractions[] = {"retraction=qr", "retraction=polar",
                                              "retraction=cayley"};
    static const double weights[] = {0.01, 0.05, 0.3};
    for (size_t i = 0; i < LENGTH(retractions); i++) {
        ro_manifold *m;
        assert_ok(ro_stiefel_create(&m, 14, 3, retractions[i]));
        for (size_t k = 0; k < LENGTH(weights); k++) {
            check_zeros(m, 14, 3, weights[k], "tol=auto");
            check_zeros(m, 14, 3, weights[k], "tol=1e-3");
        }
        ro_manifold_destroy(m);
    }
}
