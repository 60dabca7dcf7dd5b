/* Residual blocks on small problems whose answers are known. */
#include "tests/problem/blocks/graphs.h"

static ro_manifold *vectors(size_t n, size_t count)
{
    ro_manifold *one, *all;
    assert_ok(ro_euclidean_create(&one, n, NULL));
    assert_ok(ro_power_create(&all, kept(one), count, NULL));
    return kept(all);
}

static ro_problem *problem(const ro_manifold *m, size_t count, const ro_block_kind *kinds)
{
    ro_problem *p;
    assert_ok(ro_blocks_problem_create(&p, m, count, kinds, 0, NULL));
    return kept(p);
}

typedef struct {
    size_t n;
    const double *samples;
} targets;

/* x - a sample */
static int offset(size_t index, const double *const *x, double *r, double *const *jacobians,
                  void *data)
{
    const targets *t = data;
    for (size_t k = 0; k < t->n; k++) {
        r[k] = x[0][k] - t->samples[index * t->n + k];
        if (jacobians)
            jacobians[0][k * t->n + k] = 1;
    }
    return 0;
}

/* x_1 - x_0 - 1, for many blocks at once. */
static int steps(const ro_block_batch *b, void *data)
{
    (void)data;
    for (size_t k = 0; k < b->count; k++) {
        b->r[k] = b->x[1][k] - b->x[0][k] - 1;
        if (b->jacobians)
            b->jacobians[0][k] = -(b->jacobians[1][k] = 1);
    }
    return 0;
}

static const size_t zeros[64];

/* (A + 2 B)^-1 = [4 -1; -1 4] / 15, with B only semidefinite. */
Test(blocks, information_and_weights_give_the_weighted_mean_and_its_covariance)
{
    const double information[] = {2, -1, -1, 2, 1, 1, 1, 1}, weights[] = {1, 2};
    const ro_block_kind kind = {2,
                                1,
                                2,
                                zeros,
                                offset,
                                .data = &(targets){2, (double[]){1, 0, 0, 3}},
                                .weights = weights,
                                .information = information};
    const ro_problem *p = problem(vectors(2, 1), 1, &kind);
    double x[2] = {0}, covariance[4];
    assert_ok(ro_solve(p, NULL, NULL, x, NULL));
    cr_assert_lt(relative_error(2, x, (double[]){27.0 / 15, 12.0 / 15}), 1e-7);
    assert_ok(ro_blocks_covariance(p, x, 1, zeros, covariance));
    cr_assert_lt(
        relative_error(4, covariance, (double[]){4.0 / 15, -1.0 / 15, -1.0 / 15, 4.0 / 15}), 1e-8);
}

/* A random walk from a prior has the covariance 1 + min(i, j). Factor 50 is in no block. */
Test(blocks, a_chain_with_a_prior_is_a_random_walk)
{
    size_t ends[98];
    for (size_t k = 0; k < 98; k++)
        ends[k] = (k + 1) / 2;
    const ro_block_kind kinds[] = {{49, 2, 1, ends, .batch = steps},
                                   {0, 1, 1, NULL, .block = offset},
                                   {1, 1, 1, zeros, offset, .data = &(targets){1, (double[]){7}}}};
    const ro_problem *p = problem(vectors(1, 51), 3, kinds);
    double *x = gaussians(51), covariance[4];
    const double untouched = x[50];
    assert_ok(ro_solve(p, NULL, NULL, x, NULL));
    for (size_t i = 0; i < 50; i++)
        cr_assert_float_eq(x[i], 7 + (double)i, 1e-10);
    cr_assert_eq(x[50], untouched);
    assert_ok(ro_blocks_covariance(p, x, 2, (size_t[]){40, 9}, covariance));
    cr_assert_lt(relative_error(4, covariance, (double[]){41, 10, 10, 10}), 1e-8);
    assert_refused(ro_blocks_covariance(p, x, 1, (size_t[]){50}, covariance), RO_UNDEFINED,
                   "in no block");
    assert_refused(ro_blocks_covariance(p, x, 1, (size_t[]){51}, covariance), RO_BAD_ARGUMENT,
                   "no factor 51");
}

/* Three samples at 0 pull with x each, and the outlier with the scale. */
Test(blocks, the_losses_have_their_formulas)
{
    const ro_block_kind kind = {4,
                                1,
                                1,
                                zeros,
                                offset,
                                .data = &(targets){1, (double[]){0, 0, 0, 100}},
                                .loss = ro_huber_loss,
                                .loss_scale = 1.5};
    double x = 50, slope;
    ro_result result;
    assert_ok(ro_solve(problem(vectors(1, 1), 1, &kind), NULL, NULL, &x, &result));
    cr_assert_float_eq(x, 0.5, 1e-7);
    cr_assert_float_eq(result.cost, (3 * 0.25 + 3 * 99.5 - 2.25) / 2, 1e-10);
    cr_assert_float_eq(ro_cauchy_loss(12, 2, &slope), 4 * log(4), 1e-14);
    cr_assert_float_eq(slope, 0.25, 1e-15);
}

/* The nearest point of each factor to a point of it is that point. */
Test(blocks, any_manifold_serves_in_a_product_of_powers)
{
    ro_manifold *m[7], *parts[2], *all;
    assert_ok(ro_sphere_create(&m[0], 4, NULL));
    assert_ok(ro_spd_create(&m[1], 3, NULL));
    assert_ok(ro_spd_create(&m[2], 2, "metric=log-euclidean"));
    assert_ok(ro_hyperboloid_create(&m[3], 2, NULL));
    assert_ok(ro_stiefel_create(&m[4], 4, 2, NULL));
    assert_ok(ro_simplex_create(&m[5], 3, NULL));
    assert_ok(ro_weighted_product_create(&m[6], 2, m, (double[]){100, 0.5}, NULL));
    for (size_t i = 0; i < 14; i++) {
        const size_t n = ro_point_size(m[i / 2]);
        parts[0] = vectors(1, 3);
        assert_ok(ro_power_create(&parts[1], kept(m[i / 2]), 2, NULL));
        assert_ok(ro_product_create(&all, 2, parts, NULL));
        kept(parts[1]), kept(all);
        double *x = doubles(3 + 2 * n), *want = doubles(3 + 2 * n);
        assert_ok(ro_random_point(all, 1, x));
        assert_ok(ro_random_point(all, 2, want));
        const ro_block_kind kind = {2,
                                    1,
                                    n,
                                    (size_t[]){3, 4},
                                    offset,
                                    .data = &(targets){n, want + 3},
                                    .flags = i % 2 ? RO_COST_ONLY : 0};
        const ro_problem *p = problem(all, 1, &kind);
        assert_ok(ro_check_gradient(p, NULL, NULL, NULL));
        assert_ok(ro_solve(p, NULL, NULL, x, NULL));
        cr_assert_lt(relative_error(2 * n, x + 3, want + 3), 1e-9, "%s",
                     ro_manifold_name(m[i / 2]));
    }
}

/* The gradient of (x - 3)^2 / 2 at 0, in a metric of weight 4, has the norm 3 / 2. */
Test(blocks, the_gradient_is_in_the_metric_of_a_weighted_product)
{
    ro_manifold *m;
    assert_ok(ro_weighted_product_create(&m, 2, (ro_manifold *[]){vectors(1, 1), vectors(1, 1)},
                                         (double[]){4, 1}, NULL));
    const ro_block_kind kind = {1, 1, 1, zeros, offset, .data = &(targets){1, (double[]){3}}};
    ro_result result;
    assert_ok(ro_solve(problem(kept(m), 1, &kind), NULL, "target=5", (double[2]){0}, &result));
    cr_assert_float_eq(result.gradient_norm, 1.5, 1e-14);
}

/* a exp(-b t), where a and b have units of their own. */
static int decay(size_t index, const double *const *x, double *r, double *const *jacobians,
                 void *data)
{
    (void)jacobians;
    const double *units = data, t = (double)index / 8;
    *r = x[0][0] / units[0] * exp(-x[0][1] / units[1] * t) - 3 * exp(-0.7 * t);
    return 0;
}

/* At a = 0 the rate has no influence, which must not be taken for a gauge. */
Test(blocks, differences_and_steps_follow_the_units)
{
    for (int i = 0; i < 18; i++) {
        double units[] = {pow(1e6, i % 3 - 1), pow(1e6, i / 3 % 3 - 1)};
        double x[] = {i < 9 ? units[0] : 0, 2 * units[1]};
        const ro_block_kind kind = {40, 1, 1, zeros, decay, .data = units, .flags = RO_COST_ONLY};
        assert_ok(ro_solve(problem(vectors(2, 1), 1, &kind), NULL, NULL, x, NULL));
        cr_assert_float_eq(x[0] / units[0], 3, 1e-7, "case %d", i);
        cr_assert_float_eq(x[1] / units[1], 0.7, 1e-7, "case %d", i);
    }
}

/* The same in single precision, with data that are off by *data. */
static int coarse_decay(size_t index, const double *const *x, double *r, double *const *jacobians,
                        void *data)
{
    const double t = (double)index / 8, fall = exp(-x[0][1] * t);
    *r = (float)(x[0][0] * fall) - 3 * exp(-0.7 * t) + *(const double *)data * sin(64 * t * t);
    if (jacobians)
        memcpy(jacobians[0], (double[]){fall, -t * x[0][0] * fall}, 2 * sizeof *r);
    return 0;
}

Test(blocks, single_precision_stops_near_its_noise_in_few_passes)
{
    for (int i = 0; i < 9; i++) {
        double misfit = (double[]){0, 1e-4, 1e-2}[i % 3], x[] = {1 + i, 1};
        const ro_block_kind kind = {40, 1, 1, zeros, coarse_decay, .data = &misfit};
        assert_ok(ro_solve(problem(vectors(2, 1), 1, &kind), NULL, "max_passes=60", x, NULL));
        cr_assert_float_eq(x[1], 0.7 - 0.1195 * misfit, 1e-6 + 1e-3 * misfit);
    }
}

static int root_of(size_t index, const double *const *x, double *r, double *const *jacobians,
                   void *data)
{
    (void)index;
    *r = x[0][0] * x[0][0] - *(const double *)data;
    if (jacobians)
        jacobians[0][0] = 2 * x[0][0];
    return 0;
}

Test(blocks, a_faint_factor_is_solved_beside_a_loud_one)
{
    const ro_block_kind kinds[] = {
        {2, 1, 1, zeros, offset, .data = &(targets){1, (double[]){-1, 3}}},
        {1, 1, 1, (size_t[]){1}, root_of, .data = &(double){2}, .weights = &(double){1e-16}}};
    double x[] = {0, 30};
    assert_ok(ro_solve(problem(vectors(1, 2), 2, kinds), NULL, NULL, x, NULL));
    cr_assert_lt(relative_error(2, x, (double[]){1, sqrt(2)}), 1e-7);
}

/* The first step is huge, and so is the damping that tames it: its failures are not noise. */
Test(blocks, a_start_where_the_jacobian_nearly_vanishes_is_solved)
{
    const ro_block_kind kind = {2, 1, 1, (size_t[]){0, 1}, root_of, .data = &(double){4}};
    for (int k = 1; k <= 12; k++) {
        double x[] = {pow(0.1, k), 2.5};
        assert_ok(ro_solve(problem(vectors(1, 2), 1, &kind), NULL, NULL, x, NULL));
        cr_assert_lt(relative_error(2, (double[]){fabs(x[0]), x[1]}, (double[]){2, 2}), 1e-7,
                     "case %d", k);
    }
}

Test(blocks, a_start_at_a_maximum_moves_off_it)
{
    double x[] = {0, 5};
    const ro_block_kind kind = {2, 1, 1, (size_t[]){0, 1}, root_of, .data = &(double){4}};
    assert_ok(ro_solve(problem(vectors(1, 2), 1, &kind), NULL, NULL, x, NULL));
    cr_assert_float_eq(fabs(x[0]), 2, 1e-7);

    ro_manifold *sphere;
    assert_ok(ro_sphere_create(&sphere, 3, NULL));
    double y[] = {-0.6, 0, -0.8}, pole[] = {0.6, 0, 0.8};
    const ro_block_kind far = {1, 1, 3, zeros, offset, .data = &(targets){3, pole}};
    assert_ok(ro_solve(problem(sphere, 1, &far), NULL, NULL, y, NULL));
    cr_assert_lt(relative_error(3, y, pole), 1e-7);
}

/* log x, with the fault that *data picks. */
static int logarithm(size_t index, const double *const *x, double *r, double *const *jacobians,
                     void *data)
{
    const int fault = index == 1 ? *(const int *)data : 0;
    if (x[0][0] <= 0)
        return 1;
    *r = fault == 1 ? NAN : fault == 5 ? logf((float)x[0][0]) - 1 : log(x[0][0]);
    if (jacobians)
        jacobians[0][0] = fault == 2 ? INFINITY : fault == 4 ? -3 / x[0][0] : 1 / x[0][0];
    return fault == 3 ? -(int)ro_fail(RO_IO_ERROR, "the sensor is gone") : 0;
}

Test(blocks, a_callback_may_reject_stop_be_noisy_or_be_wrong)
{
    int fault = 0;
    const ro_block_kind kind = {2, 1, 1, zeros, logarithm, .data = &fault, .name = "logs"};
    const ro_problem *p = problem(vectors(1, 1), 1, &kind);
    double x = 100;
    assert_ok(ro_solve(p, NULL, NULL, &x, NULL));
    cr_assert_float_eq(x, 1, 1e-12);
    const char *causes[] = {"logs: block 1: the residuals are not finite",
                            "logs: block 1: the Jacobians are not finite", "the sensor is gone",
                            "did not converge"};
    const ro_status statuses[] = {RO_UNDEFINED, RO_UNDEFINED, RO_CANCELLED, RO_NOT_CONVERGED};
    for (fault = 1; fault <= 4; fault++)
        assert_refused(ro_solve(p, NULL, NULL, &(double){3}, NULL), statuses[fault - 1],
                       causes[fault - 1]);
    assert_ok(ro_solve(p, NULL, NULL, &x, NULL));
    cr_assert_float_eq(x, exp(0.5), 1e-5);
}

static void count_destruction(void *data)
{
    ++*(int *)data;
}

Test(blocks, mistakes_are_named_and_the_data_is_freed_once)
{
    ro_manifold *m;
    assert_ok(ro_product_create(&m, 2, (ro_manifold *[]){vectors(2, 2), vectors(3, 1)}, NULL));
    kept(m);
    int destroyed = 0;
    const ro_block_kind good = {
        2, 1, 2, zeros, offset, .data = &destroyed, .destroy = count_destruction};
    ro_block_kind k;
    ro_problem *p;
#define EXPECT_REFUSED(change, words)                                                              \
    k = good, change;                                                                              \
    assert_refused(ro_blocks_problem_create(&p, m, 1, &k, 0, NULL), RO_BAD_ARGUMENT, words)
    EXPECT_REFUSED(k.factors = ((size_t[]){0, 3}), "kind 0: block 1: there is no factor 3");
    EXPECT_REFUSED(k.factors = ((size_t[]){0, 2}), "factor 2 differs in size");
    EXPECT_REFUSED(k.weights = ((double[]){1, -1}), "block 1: the weight is -1");
    EXPECT_REFUSED(k.information = ((double[]){1, 0, 0, 1, 1, 2, 2, 1}),
                   "not positive semidefinite");
    EXPECT_REFUSED(k.information = ((double[]){1, 0.5, 0, 1, 1, 0, 0, 1}), "not symmetric");
    EXPECT_REFUSED(k.loss = ro_huber_loss, "loss_scale");
    EXPECT_REFUSED(k.batch = steps, "exactly one");
    EXPECT_REFUSED(k.arity = 0, "arity");
    EXPECT_REFUSED(k.count = 0, "no blocks");
    assert_refused(ro_blocks_problem_create(&p, m, 1, &good, 1, (size_t[]){9}), RO_BAD_ARGUMENT,
                   "fixed[0] is 9");
    cr_assert_eq(destroyed, 0);
    ro_problem_destroy(problem(m, 1, &good));
    cr_assert_eq(destroyed, 1);
}

Test(blocks, with_every_factor_fixed_there_is_nothing_to_do)
{
    const ro_block_kind kind = {1, 1, 1, zeros, offset, .data = &(targets){1, (double[]){2}}};
    ro_problem *p;
    assert_ok(ro_blocks_problem_create(&p, vectors(1, 1), 1, &kind, 1, zeros));
    kept(p);
    double x = 5, variance = 1;
    ro_result result;
    assert_ok(ro_solve(p, NULL, NULL, &x, &result));
    assert_ok(ro_blocks_covariance(p, &x, 1, zeros, &variance));
    cr_assert(x == 5 && result.cost == 4.5 && variance == 0);
}

/* R_j - R_i M for a quarter of a turn and a bit, in the plane. */
static int turn(size_t index, const double *const *x, double *r, double *const *jacobians,
                void *data)
{
    (void)data;
    const double c = cos(1.5 + 0.1 * (double)index), s = sin(1.5 + 0.1 * (double)index);
    r[0] = x[1][0] - c * x[0][0] + s * x[0][1];
    r[1] = x[1][1] - s * x[0][0] - c * x[0][1];
    if (jacobians) {
        memcpy(jacobians[0], (double[]){-c, s, -s, -c}, 4 * sizeof *r);
        jacobians[1][0] = jacobians[1][3] = 1;
    }
    return 0;
}

/* To turn them all turns the residuals, so J^T J is not singular, though the cost is level. */
Test(blocks, a_gauge_that_turns_the_residuals_has_no_covariance)
{
    ro_manifold *circle, *all;
    assert_ok(ro_sphere_create(&circle, 2, NULL));
    assert_ok(ro_power_create(&all, circle, 4, NULL));
    const ro_block_kind kind = {4, 2, 2, (size_t[]){0, 1, 1, 2, 2, 3, 3, 0}, .block = turn};
    const ro_problem *p = problem(all, 1, &kind);
    double x[] = {1, 0, 0, 1, -1, 0, 0, -1}, covariance[4];
    ro_result result;
    assert_ok(ro_solve(p, NULL, NULL, x, &result));
    cr_assert_float_eq(result.cost, 4 * (1 - cos((6.6 - 2 * M_PI) / 4)), 1e-13);
    assert_refused(ro_blocks_covariance(p, x, 1, zeros, covariance), RO_UNDEFINED, "fix a factor");
}

/* Such a residual for headings that are angles. */
static int turn_by_angles(size_t index, const double *const *x, double *r, double *const *jacobians,
                          void *data)
{
    const double angle = 1.5707963267948966 + *(const double *)data * (double)(index + 1);
    const double a = x[0][0] + angle, b = x[1][0];
    r[0] = cos(b) - cos(a);
    r[1] = sin(b) - sin(a);
    if (jacobians) {
        memcpy(jacobians[0], (double[]){sin(a), -cos(a)}, 2 * sizeof *r);
        memcpy(jacobians[1], (double[]){-sin(b), cos(b)}, 2 * sizeof *r);
    }
    return 0;
}

/* Also beside a fixed factor that does not hold the loop. With one that does, J^T J is
 * tridiagonal, with 2 and -cos of the miss of each edge. */
Test(blocks, nor_has_a_gauge_that_turns_bent_residuals)
{
    const size_t ends[] = {0, 1, 1, 2, 2, 3, 3, 0}, fixed[] = {4, 0};
    for (size_t i = 0; i < 18; i++) {
        const size_t fixed_count = i % 3;
        double misfit = 0.1 * pow(0.03, (double)(i / 3 % 3)), x[] = {0, 1.6, 3.1, 4.7, 0}, variance;
        const ro_block_kind kind = {
            4, 2, 2, ends, turn_by_angles, .data = &misfit, .flags = i < 9 ? 0 : RO_COST_ONLY};
        ro_problem *p;
        assert_ok(ro_blocks_problem_create(&p, vectors(1, 5), 1, &kind, fixed_count, fixed));
        assert_ok(ro_solve(kept(p), NULL, NULL, x, NULL));
        const ro_status status = ro_blocks_covariance(p, x, 1, (size_t[]){2}, &variance);
        cr_assert_eq(status, fixed_count < 2 ? RO_UNDEFINED : RO_OK, "case %zu", i);
        if (status == RO_OK)
            cr_assert_float_eq(variance, 1 / (2 - pow(cos(2.5 * misfit), 2)), 1e-7);
    }
}
