/* PCA's public functions: their checks. */
#include "base/options.h"
#include "base/parallel.h"
#include "linalg/vector.h"
#include "solvers/solver.h"
#include "statistics/pca/estimate.h"
#include "statistics/pca/problem.h"

#include <math.h>
#include <riemopt/pca.h>
#include <string.h>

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

/* This rank's samples as they were given: `count` dense ones, or else those of `sparse`. */
typedef struct {
    size_t count, n;
    const double *dense;
    const ro_sparse *sparse;
} input;

static input sparse_input(const ro_sparse *samples)
{
    return (input){samples ? samples->rows : 1, samples ? samples->cols : 1, NULL, samples};
}

static ro_status check_input(input in, size_t p)
{
    if (in.count > 0 && !in.dense && !in.sparse)
        return ro_fail(RO_BAD_ARGUMENT, "samples is NULL");
    RO_TRY(check_sizes(in.count ? in.count : 1, in.n, p));
    return in.sparse ? ro_blame("samples", ro_sparse_check(in.sparse)) : RO_OK;
}

static ro_status samples_of(ro_samples *s, const ro_cluster *c, input in, size_t p)
{
    *s = (ro_samples){in.n, .dense = in.dense, .sparse = in.sparse ? *in.sparse : (ro_sparse){0}};
    RO_TRY(ro_shard_find(&s->shard, c, in.count, in.n << 20 ^ p, check_input(in, p)));
    return s->shard.total > 0 ? RO_OK : check_sizes(0, in.n, p);
}

static ro_status pose(ro_problem **problem, const ro_cluster *c, input in, size_t p,
                      const char *options)
{
    RO_NEED(problem);
    *problem = NULL;
    ro_operator S = {0};
    ro_pca_choices choices;
    RO_TRY(samples_of(&S.samples, c, in, p));
    RO_TRY(ro_cluster_agree(c, ro_options_parse(ro_pca_options(), options, &choices)));
    return ro_pca_problem_of(problem, S, p, choices);
}

ro_status ro_sharded_pca_problem_create(ro_problem **problem, const ro_cluster *c, size_t count,
                                        size_t n, const double *samples, size_t p,
                                        const char *options)
{
    return pose(problem, c, (input){count, n, samples, NULL}, p, options);
}

ro_status ro_pca_problem_create(ro_problem **problem, size_t count, size_t n, const double *samples,
                                size_t p, const char *options)
{
    return ro_sharded_pca_problem_create(problem, NULL, count, n, samples, p, options);
}

ro_status ro_sparse_pca_problem_create(ro_problem **problem, const ro_cluster *c,
                                       const ro_sparse *samples, size_t p, const char *options)
{
    return pose(problem, c, sparse_input(samples), p, options);
}

static ro_status read_options(const char *options, const double *basis, ro_settings *settings,
                              ro_pca_choices *choices)
{
    RO_NEED(basis);
    RO_TRY(ro_settings_read(options, ro_pca_options(), settings));
    return ro_options_pick(ro_pca_options(), options, choices);
}

/* A solver holds several copies of the basis. None is made where it would have nothing to do. */
static bool suffices(const ro_result *estimate, const ro_settings *s, ro_pca_choices choices)
{
    return choices.start == RO_PCA_ESTIMATE && strcmp(s->solver, "auto") == 0 && !s->trace[0] &&
           s->gradient_tol == 0 && s->target == -INFINITY &&
           estimate->error <= (isnan(s->tol) ? RO_PCA_TOLERANCE : s->tol);
}

static ro_status solve(ro_operator S, size_t p, const char *options, double *basis, double *centre,
                       double *variances, ro_result *result)
{
    ro_settings settings = {0};
    ro_pca_choices choices = {0};
    RO_TRY(ro_cluster_agree(S.samples.shard.cluster,
                            read_options(options, basis, &settings, &choices)));
    RO_THREAD_LIMIT(settings.threads);
    ro_problem *problem = NULL;
    RO_TRY(ro_pca_problem_of(&problem, S, p, choices));
    const ro_result estimate = ro_pca_estimate_result(problem);
    ro_status status;
    if (suffices(&estimate, &settings, choices)) {
        status = ro_pca_estimate_axes(problem, basis, centre, variances);
        if (status == RO_OK && result)
            *result = estimate;
    } else {
        status = ro_solve_from_start(problem, options, ro_pca_options(), basis, result);
        const ro_status turned =
            ro_has_answer(status) ? ro_pca_axes(problem, basis, basis, centre, variances) : RO_OK;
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
    ro_operator S = {0};
    RO_TRY(samples_of(&S.samples, c, (input){count, n, samples, NULL}, p));
    return solve(S, p, options, basis, centre, variances, result);
}

ro_status ro_sparse_pca(const ro_sparse *samples, size_t p, const char *options, double *basis,
                        double *centre, double *variances, ro_result *result)
{
    ro_result_clear(result);
    ro_operator S = {0};
    RO_TRY(samples_of(&S.samples, NULL, sparse_input(samples), p));
    return solve(S, p, options, basis, centre, variances, result);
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
    return solve((ro_operator){{n, .shard = {NULL, 0, 1, 1}}, .given = covariance}, p, options,
                 basis, NULL, variances, result);
}

/* Samples to be measured against axes that are known. */
static ro_status new_samples(ro_samples *s, input in, size_t p, const double *basis,
                             const double *centre)
{
    RO_TRY(samples_of(s, NULL, in, p));
    RO_NEED(basis);
    RO_NEED(centre);
    RO_TRY(ro_blame("basis", ro_check_finite(in.n * p, basis)));
    RO_TRY(ro_blame("centre", ro_check_finite(in.n, centre)));
    s->centre = centre;
    return ro_samples_check(s);
}

ro_status ro_pca_error(size_t count, size_t n, const double *samples, size_t p, const double *basis,
                       const double *centre, double *error)
{
    ro_samples s;
    RO_TRY(new_samples(&s, (input){count, n, samples, NULL}, p, basis, centre));
    RO_NEED(error);
    ro_arena a;
    if (!ro_arena_init(&a, ro_samples_scratch(&s, p)))
        return ro_no_memory();
    *error =
        ro_samples_residual(&s, NULL, ro_mat_real(basis, n, p), (ro_mat){0}, &a) / (double)count;
    ro_arena_free(&a);
    return RO_OK;
}

ro_status ro_pca_scores(size_t count, size_t n, const double *samples, size_t p,
                        const double *basis, const double *centre, double *scores)
{
    ro_samples s;
    RO_TRY(new_samples(&s, (input){count, n, samples, NULL}, p, basis, centre));
    RO_NEED(scores);
    return ro_samples_scores(&s, ro_mat_real(basis, n, p), scores);
}

ro_status ro_sparse_pca_scores(const ro_sparse *samples, size_t p, const double *basis,
                               const double *centre, double *scores, double *error)
{
    ro_samples s;
    RO_TRY(new_samples(&s, sparse_input(samples), p, basis, centre));
    RO_NEED(scores);
    double trace;
    RO_TRY(ro_sparse_scores(&s, ro_mat_real(basis, s.n, p), scores, &trace));
    const size_t count = s.shard.count;
    if (error)
        *error = fmax(trace - ro_vec_dot(count * p, scores, scores), 0) / (double)count;
    return RO_OK;
}
