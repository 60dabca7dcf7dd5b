/* PCA's public functions: their checks, and the axes at the end. */
#include "base/options.h"
#include "base/parallel.h"
#include "linalg/decompose.h"
#include "linalg/vector.h"
#include "solvers/solver.h"
#include "statistics/pca/problem.h"

#include <riemopt/pca.h>
#include <stdlib.h>

static ro_status check_sizes(size_t count, size_t n, size_t p)
{
    if (count == 0 || count > RO_MOST_ENTRIES)
        return ro_fail(RO_BAD_ARGUMENT, "count is %zu, and must be from 1 to %zu", count,
                       RO_MOST_ENTRIES);
    if (p == 0 || p > n)
        return ro_fail(RO_BAD_ARGUMENT, "the rank p is %zu, and must be from 1 to n, which is %zu",
                       p, n);
    return ro_check_shape(n, p);
}

static ro_status check_shard(size_t count, size_t n, const double *samples, size_t p)
{
    RO_TRY(check_sizes(count ? count : 1, n, p));
    if (count > 0)
        RO_NEED(samples);
    return RO_OK;
}

static ro_status scatter_of(ro_scatter *s, const ro_cluster *c, size_t count, size_t n,
                            const double *samples, size_t p)
{
    ro_shard shard;
    RO_TRY(ro_shard_find(&shard, c, count, n << 20 ^ p, check_shard(count, n, samples, p)));
    *s = (ro_scatter){shard.total, n, samples, .shard = shard};
    return shard.total > 0 ? RO_OK : check_sizes(0, n, p);
}

ro_status ro_sharded_pca_problem_create(ro_problem **problem, const ro_cluster *c, size_t count,
                                        size_t n, const double *samples, size_t p,
                                        const char *options)
{
    RO_NEED(problem);
    *problem = NULL;
    ro_scatter scatter;
    ro_pca_choices choices;
    RO_TRY(scatter_of(&scatter, c, count, n, samples, p));
    RO_TRY(ro_cluster_agree(c, ro_options_parse(ro_pca_options(), options, &choices)));
    return ro_pca_problem_of(problem, scatter, p, choices);
}

ro_status ro_pca_problem_create(ro_problem **problem, size_t count, size_t n, const double *samples,
                                size_t p, const char *options)
{
    return ro_sharded_pca_problem_create(problem, NULL, count, n, samples, p, options);
}

static void make_largest_entries_positive(ro_mat U, double *signs)
{
    ro_vec_zero(U.cols, signs);
    for (size_t i = 0; i < U.rows; i++)
        for (size_t j = 0; j < U.cols; j++)
            if (fabs(*ro_mat_at(U, i, j)) > fabs(signs[j]))
                signs[j] = *ro_mat_at(U, i, j);
    for (size_t j = 0; j < U.cols; j++)
        signs[j] = copysign(1, signs[j]);
    ro_mat_scale_cols(U, signs, U);
}

/* The eigenvectors of -M rise in the order in which the variances fall. */
static ro_status find_axes(const ro_problem *problem, const double *x, double *basis,
                           double *variances, ro_workspace *w)
{
    ro_arena *a = &w->arena;
    const ro_scatter *s = ro_pca_scatter(problem);
    const ro_mat V = ro_mat_clone(a, ro_pca_moments(problem, x, w));
    const size_t p = V.rows;
    double *values = ro_scratch(w, p);
    ro_mat_scale(-1 / fmax(1, (double)s->count - 1), V, V);
    if (!ro_mat_eigh(V, values, a))
        return ro_fail(RO_UNDEFINED, "the variances overflow");
    for (size_t j = 0; variances && j < p; j++)
        variances[j] = fmax(0, -values[j]);
    const ro_mat axes = ro_mat_product(a, ro_mat_real(x, s->n, p), ro_adj(V));
    make_largest_entries_positive(axes, values);
    ro_vec_copy(s->n * p, axes.v, basis);
    return RO_OK;
}

ro_status ro_pca_axes(const ro_problem *problem, const double *x, double *basis, double *centre,
                      double *variances)
{
    RO_NEED(problem);
    RO_NEED(x);
    RO_NEED(basis);
    const ro_scatter *s = ro_pca_scatter(problem);
    if (!s)
        return ro_fail(RO_BAD_ARGUMENT, "the problem is not from ro_pca_problem_create");
    ro_workspace *w;
    ro_point point;
    ro_status status = ro_problem_visit(problem, x, 0, &point, &w);
    if (status == RO_OK)
        status = find_axes(problem, x, basis, variances, w);
    ro_workspace_destroy(w);
    if (status == RO_OK && centre)
        ro_vec_copy(s->n, s->centre, centre);
    return status;
}

static ro_status read_options(const char *options, const double *basis, ro_settings *settings,
                              ro_pca_choices *choices)
{
    RO_NEED(basis);
    RO_TRY(ro_settings_read(options, ro_pca_options(), settings));
    return ro_options_pick(ro_pca_options(), options, choices);
}

static ro_status solve(ro_scatter scatter, size_t p, const char *options, double *basis,
                       double *centre, double *variances, ro_result *result)
{
    ro_settings settings = {0};
    ro_pca_choices choices = {0};
    RO_TRY(
        ro_cluster_agree(scatter.shard.cluster, read_options(options, basis, &settings, &choices)));
    RO_THREAD_LIMIT(settings.threads);
    ro_problem *problem = NULL;
    RO_TRY(ro_pca_problem_of(&problem, scatter, p, choices));
    ro_status status = ro_solve_from_start(problem, options, ro_pca_options(), basis, result);
    if (ro_has_answer(status)) {
        const ro_status turned = ro_pca_axes(problem, basis, basis, centre, variances);
        status = turned == RO_OK ? status : turned;
    }
    ro_problem_destroy(problem);
    return status;
}

ro_status ro_sharded_pca(const ro_cluster *c, size_t count, size_t n, const double *samples,
                         size_t p, const char *options, double *basis, double *centre,
                         double *variances, ro_result *result)
{
    ro_result_clear(result);
    ro_scatter scatter;
    RO_TRY(scatter_of(&scatter, c, count, n, samples, p));
    return solve(scatter, p, options, basis, centre, variances, result);
}

ro_status ro_pca(size_t count, size_t n, const double *samples, size_t p, const char *options,
                 double *basis, double *centre, double *variances, ro_result *result)
{
    return ro_sharded_pca(NULL, count, n, samples, p, options, basis, centre, variances, result);
}

/* What shows at a glance that C is no covariance: |C_ij| is at most (C_ii + C_jj) / 2. */
static ro_status check_covariance(ro_mat C)
{
    RO_TRY(ro_check_finite(C.rows * C.cols, C.v));
    for (size_t i = 0; i < C.rows; i++)
        for (size_t j = 0; j <= i; j++) {
            const double entry = *ro_mat_at(C, i, j);
            const double bound = (*ro_mat_at(C, i, i) + *ro_mat_at(C, j, j)) / 2;
            if (fabs(entry) > (1 + 1e-5) * bound)
                return ro_fail(RO_BAD_ARGUMENT, "entry (%zu, %zu) gives it a negative eigenvalue",
                               i, j);
            if (fabs(entry - *ro_mat_at(C, j, i)) > 1e-5 * bound)
                return ro_fail(RO_BAD_ARGUMENT, "it is not symmetric at (%zu, %zu)", i, j);
        }
    const double trace = ro_mat_trace(C);
    if (trace > 1e140 || (trace > 0 && trace < 1e-140))
        return ro_fail(RO_BAD_ARGUMENT, "its trace is outside 1e-140 to 1e140: rescale it");
    return RO_OK;
}

ro_status ro_pca_of_covariance(size_t n, const double *covariance, size_t p, const char *options,
                               double *basis, double *variances, ro_result *result)
{
    ro_result_clear(result);
    RO_TRY(check_sizes(1, n, p));
    RO_TRY(ro_check_shape(n, n));
    RO_NEED(covariance);
    const ro_mat C = ro_mat_real(covariance, n, n);
    RO_TRY(ro_blame("covariance", check_covariance(C)));
    return solve((ro_scatter){1, n, .matrix = covariance, .trace = ro_mat_trace(C),
                              .shard = {NULL, 0, 1, 1}},
                 p, options, basis, NULL, variances, result);
}

ro_status ro_pca_error(size_t count, size_t n, const double *samples, size_t p, const double *basis,
                       const double *centre, double *error)
{
    RO_TRY(check_sizes(count, n, p));
    RO_NEED(samples);
    RO_NEED(basis);
    RO_NEED(centre);
    RO_NEED(error);
    RO_TRY(ro_blame("basis", ro_check_finite(n * p, basis)));
    RO_TRY(ro_blame("centre", ro_check_finite(n, centre)));
    for (size_t i = 0; i < count; i++)
        RO_TRY(ro_blame_at("sample", i, ro_check_finite(n, samples + i * n)));
    const ro_scatter scatter = {count, n, samples, .centre = centre,
                                .shard = {NULL, 0, count, count}};
    ro_arena a;
    if (!ro_arena_init(&a, ro_scatter_scratch(&scatter, p)))
        return ro_no_memory();
    *error = ro_scatter_residual(&scatter, NULL, ro_mat_real(basis, n, p), (ro_mat){0}, &a) /
             (double)count;
    ro_arena_free(&a);
    return RO_OK;
}
