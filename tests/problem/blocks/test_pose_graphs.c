/* Residual blocks on pose graphs, against the same cost by the plain interface. */
#include "config.h"

#include "tests/problem/blocks/graphs.h"

static const size_t first[] = {0};

static ro_result solved(const ro_problem *p, const char *options, double *x)
{
    ro_result result;
    assert_ok(ro_solve(p, NULL, options, x, &result));
    return result;
}

Test(pose_graphs, cost_and_gradient_are_the_plain_ones)
{
    for (size_t i = 0; i < 4; i++) {
        test_graph *g = make_graph(2 + i % 2, 50, 0.1);
        g->kind.flags |= i < 2 ? 0 : RO_COST_ONLY;
        const size_t size = g->count * g->size;
        double *x = near_truth(g, 0.3), *got = doubles(size), *want = doubles(size), costs[2];
        assert_ok(ro_problem_evaluate(graph_problem(g, 0, NULL), x, &costs[0], got));
        assert_ok(ro_problem_evaluate(plain_problem(g), x, &costs[1], want));
        cr_assert_float_eq(costs[0] / costs[1], 1, 1e-13);
        cr_assert_lt(relative_error(size, got, want), i < 2 ? 1e-13 : 1e-8);
    }
}

Test(pose_graphs, reach_the_least_cost_with_any_gauge_and_with_differences)
{
    for (size_t d = 2; d <= 3; d++) {
        test_graph *g = make_graph(d, 25, 0.1);
        const double least = solved(plain_problem(g), NULL, near_truth(g, 0)).cost;
        for (size_t i = 0; i < 4; i++) {
            g->kind.flags = i < 2 ? 0 : RO_COST_ONLY;
            double *x = near_truth(g, 0.3), *start = copy_of(g->size, x);
            const ro_result result = solved(graph_problem(g, i % 2, first), NULL, x);
            cr_assert_float_eq(result.cost / least, 1, 1e-11);
            cr_assert_lt(result.passes, 40);
#ifdef HAVE_CHOLMOD
            cr_assert_leq(result.passes, (double)result.iterations + 10, "a gauge needs no QR");
#endif
            if (i % 2)
                cr_assert_lt(relative_error(g->size, x, start), 1e-14);
        }
    }
}

Test(pose_graphs, a_loose_tolerance_stops_sooner)
{
    test_graph *g = make_graph(3, 25, 0.1);
    const ro_problem *p = graph_problem(g, 1, first);
    double *x = near_truth(g, 0.3);
    const ro_result tight = solved(p, NULL, copy_of(g->count * g->size, x));
    const ro_result loose = solved(p, "tol=0.1", x);
    cr_assert(tight.error <= 1e-8 && loose.error <= 0.1 && loose.error > 1e-5);
    cr_assert_lt(loose.iterations + 1, tight.iterations);
}

/* The second step is the first with the curvature of the manifold. */
Test(pose_graphs, information_that_only_scales_the_cost_leaves_the_steps_alone)
{
    test_graph *g = make_graph(2, 20, 0.1);
    const size_t size = g->count * g->size, entries = g->size * g->size;
    double *x = near_truth(g, 0.02), *y = copy_of(size, x);
    double *information = doubles(g->edge_count * entries);
    for (size_t k = 0; k < g->edge_count * entries; k++)
        information[k] = k % entries % (g->size + 1) ? 0 : 16;
    ro_solve(graph_problem(g, 1, first), NULL, "max_iterations=3", x, NULL);
    g->kind.information = information;
    ro_solve(graph_problem(g, 1, first), NULL, "max_iterations=3", y, NULL);
    cr_assert_lt(relative_error(size, y, x), 1e-12);
}

Test(pose_graphs, exact_measurements_give_the_truth)
{
    test_graph *g = make_graph(3, 60, 0);
    double *x = near_truth(g, 0.3);
    memcpy(x, g->truth, g->size * sizeof *x);
    solved(graph_problem(g, 1, first), NULL, x);
    cr_assert_lt(relative_error(g->count * g->size, x, g->truth), 1e-12);
}

Test(pose_graphs, the_origin_does_not_matter)
{
    for (size_t d = 2; d <= 3; d++) {
        test_graph *g = make_graph(d, 100, 0.02);
        double *x = near_truth(g, 0.1), *far = copy_of(g->count * g->size, x);
        for (size_t i = 1; i <= g->count; i++)
            far[i * g->size - 1] += 5e6, far[i * g->size - 2] -= 3e6;
        const ro_problem *p = graph_problem(g, 0, NULL);
        const ro_result here = solved(p, NULL, x), there = solved(p, NULL, far);
        cr_assert_float_eq(there.cost / here.cost, 1, 1e-9);
        cr_assert_leq(there.passes, here.passes + 5);
    }
}

#ifdef HAVE_CHOLMOD
/* Gauss-Newton alone takes hundreds of passes to swing this chain about its end. */
Test(pose_graphs, a_long_chain_converges_in_few_passes_and_alike_on_threads)
{
    test_graph *g = make_graph(2, 3000, 0.1);
    const ro_problem *p = graph_problem(g, 1, first);
    double *x = near_truth(g, 0.01), *y = copy_of(g->count * g->size, x);
    cr_assert_lt(solved(p, "threads=1", x).passes, 80);
    solved(p, "threads=3", y);
    cr_assert_arr_eq(x, y, g->count * g->size * sizeof *x);
}
#endif

Test(pose_graphs, a_robust_loss_lets_go_of_false_closures)
{
    test_graph *g = make_graph(3, 100, 0.001);
    for (size_t e = g->count + 4; e < g->edge_count; e += 10)
        assert_ok(ro_random_point(g->pose, e, g->measured + e * g->size));
    double errors[2];
    for (int robust = 0; robust < 2; robust++) {
        g->kind.loss = robust ? ro_cauchy_loss : NULL;
        g->kind.loss_scale = 0.003;
        double *x = near_truth(g, 0);
        const ro_problem *p = graph_problem(g, 1, first);
        assert_ok(ro_check_gradient(p, near_truth(g, 0.002), NULL, NULL));
        solved(p, NULL, x);
        errors[robust] = relative_error(g->count * g->size, x, g->truth);
    }
    cr_assert_gt(errors[0], 0.1);
    cr_assert_lt(errors[1], 0.005);
}

Test(pose_graphs, blocks_are_terms_for_the_other_solvers)
{
    test_graph *g = make_graph(2, 12, 0.05);
    const ro_problem *p = graph_problem(g, 0, NULL);
    ro_solver *s;
    assert_ok(ro_solver_create(&s, p, NULL, NULL));
    cr_assert_str_eq(ro_solver_name(s), "levenberg-marquardt");
    ro_solver_destroy(s);
    const double least = solved(p, NULL, near_truth(g, 0.2)).cost;
    cr_assert_float_eq(solved(p, "solver=lbfgs", near_truth(g, 0.2)).cost / least, 1, 1e-9);
    ro_result result;
    ro_solve(p, "svrg", "batch=2 max_passes=1500", near_truth(g, 0.2), &result);
    cr_assert_float_eq(result.cost / least, 1, 1e-4, "%g", result.cost / least);
    assert_refused(ro_solve(graph_problem(g, 1, first), "nelder-mead", NULL, g->truth, NULL),
                   RO_UNSUPPORTED, "fixed");
}

static ro_block_fn right_edge;

static int wrong_edge(size_t index, const double *const *x, double *r, double *const *jacobians,
                      void *data)
{
    right_edge(index, x, r, jacobians, data);
    if (jacobians && index == 41)
        jacobians[1][10 * 12 + 10] *= 1.001;
    return 0;
}

Test(pose_graphs, the_checker_names_a_wrong_jacobian)
{
    test_graph *g = make_graph(3, 40, 0.05);
    assert_ok(ro_check_gradient(graph_problem(g, 1, first), NULL, NULL, NULL));
    right_edge = g->kind.block;
    g->kind.block = wrong_edge;
    g->kind.name = "edges";
    assert_refused(ro_check_gradient(graph_problem(g, 0, NULL), NULL, NULL, NULL), RO_BAD_ARGUMENT,
                   "edges: block 41: row 10 of jacobians[1]");
}

/* With exact measurements, the pose after a fixed one in a bare chain has one edge's covariance:
 * the identity for its translation, and for its rotation the projection onto the tangent space. */
Test(pose_graphs, covariance_of_a_rotation_lies_in_its_tangent_space)
{
    test_graph *g = make_graph(3, 12, 0);
    g->kind.count = g->count - 1;
    double got[144], want[144], axis[12] = {0};
    assert_ok(ro_blocks_covariance(graph_problem(g, 1, first), g->truth, 1, (size_t[]){1}, got));
    for (size_t k = 0; k < 12; axis[k++] = 0) {
        axis[k] = 1;
        assert_ok(ro_project(g->pose, g->truth + 12, axis, want + 12 * k));
    }
    cr_assert_lt(relative_error(144, got, want), 1e-8);
    assert_refused(ro_blocks_covariance(graph_problem(g, 0, NULL), g->truth, 1, first, got),
                   RO_UNDEFINED, "fix a factor");
}

/* Their residuals turn with the graph, and a long chain is nearly as free to swing. */
Test(pose_graphs, noisy_measurements_have_a_covariance_only_if_a_pose_is_fixed)
{
    for (size_t d = 2; d <= 3; d++) {
        test_graph *g = make_graph(d, 100, 0.05);
        double *x = near_truth(g, 0), covariance[144];
        const ro_problem *held = graph_problem(g, 1, first);
        solved(held, NULL, x);
        assert_ok(ro_blocks_covariance(held, x, 1, (size_t[]){99}, covariance));
        assert_refused(ro_blocks_covariance(graph_problem(g, 0, NULL), x, 1, first, covariance),
                       RO_UNDEFINED, "fix a factor");
    }
}
