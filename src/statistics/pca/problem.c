/* With the covariance operator S, M = U^T S U and the residual R = S U - U M, the summed cost is
 *
 *     f = tr S - tr M,    grad = -2 R,    Hess V = -2 ((I - U U^T) S V - V M).
 *
 * The preconditioner V M^-1 / 2 takes out the spread of the leading variances: a unit step along
 * it is a step of subspace iteration. */
#include "statistics/pca/problem.h"

#include "linalg/decompose.h"
#include "linalg/vector.h"
#include "statistics/pca/estimate.h"

#include <float.h>
#include <math.h>
#include <riemopt/manifolds.h>
#include <riemopt/pca.h>
#include <stdlib.h>

static const ro_option option_table[] = {
    {"start", RO_OPTION_CHOICE, offsetof(ro_pca_choices, start), "estimate",
     .choices = "estimate|random",
     .help = "the axes from an eigensolver or from subspace iteration, or a random basis"},
    {"method", RO_OPTION_CHOICE, offsetof(ro_pca_choices, method), "auto",
     .choices = "auto|covariance|samples",
     .help = "form the n x n covariance, or work on the samples; auto takes the cheapest of these "
             "and the samples' Gram matrix"},
    {0}};

const ro_option *ro_pca_options(void)
{
    return option_table;
}

typedef struct {
    ro_pca_choices choices;
    ro_operator S;
    ro_estimate estimate;
    ro_manifold *manifold;

    /* Kept from the last full evaluation, at U, with M = V^T diag(values) V. At an exact estimate
     * M is diagonal, and U and R are not written. */
    ro_mat U, R, M, V, inverse;
    double *values;
    enum { NOWHERE, AT_ESTIMATE, AT_U } kept;
    bool diagonalized, inverted;
} pca;

static ro_mat frame(const pca *p, const double *values)
{
    return ro_mat_real(values, p->U.rows, p->U.cols);
}

/* Brings what is kept to the basis x. */
static void visit(pca *p, const double *x, ro_workspace *w)
{
    const ro_ritz *known = &p->estimate.pairs;
    const ro_mat U = frame(p, x);
    const size_t size = U.rows * U.cols;
    const bool exact = known->residual == 0 && ro_vec_equal(size, x, known->U.v);
    if (exact ? p->kept == AT_ESTIMATE : p->kept == AT_U && ro_vec_equal(size, x, p->U.v))
        return;
    if (exact) {
        ro_vec_copy(U.cols, known->values, p->values);
        ro_mat_identity(p->V);
        ro_mat_scale_rows(p->values, p->V, p->M);
    } else {
        ro_operator_apply(&p->S, NULL, U, p->R, p->M, w);
        ro_mat_mul(-1, U, p->M, 1, p->R);
        ro_mat_copy(U, p->U);
    }
    p->kept = exact ? AT_ESTIMATE : AT_U;
    p->diagonalized = exact;
    p->inverted = false;
}

/* The eigenvectors of -M rise in the order in which the variances fall. */
static bool diagonalize(pca *p, const double *x, ro_workspace *w)
{
    visit(p, x, w);
    if (!p->diagonalized) {
        ro_mat_scale(-1, p->M, p->V);
        p->diagonalized = ro_mat_eigh(p->V, p->values, &w->arena);
        ro_vec_scale(p->M.rows, -1, p->values, p->values);
    }
    return p->diagonalized;
}

static double whole_cost(pca *p, const ro_batch *b, double *grad)
{
    visit(p, b->x, b->workspace);
    if (grad && p->kept == AT_U)
        ro_mat_scale(-2, p->R, frame(p, grad));
    return ro_operator_trace(&p->S) - ro_mat_trace(p->M);
}

static double batch_cost(const pca *p, const ro_batch *b, double *grad)
{
    ro_arena *a = &b->workspace->arena;
    const ro_samples *s = &p->S.samples;
    const ro_mat U = frame(p, b->x);
    /* It is cheaper to project a few samples than S U. */
    if (b->count < U.cols && !ro_samples_are_sparse(s) && !s->deflated.cols)
        return ro_samples_residual(s, b, U, frame(p, grad), a);
    const ro_mat G = grad ? frame(p, grad) : ro_mat_like(a, U), M = ro_mat_like(a, p->M);
    const double trace = ro_operator_apply(&p->S, b, U, G, M, b->workspace);
    if (grad)
        ro_mat_mul(2, U, M, -2, G);
    return trace - ro_mat_trace(M);
}

static int cost(const ro_batch *b, double *sum, double *grad, void *data)
{
    pca *p = data;
    const bool whole = b->count == p->S.samples.shard.total;
    *sum = whole ? whole_cost(p, b, grad) : batch_cost(p, b, grad);
    *sum = *sum < 0 ? 0 : *sum;
    return 0;
}

static int hessian(const ro_batch *b, const double *v, double *out, void *data)
{
    pca *p = data;
    const ro_mat V = frame(p, v), H = frame(p, out);
    visit(p, b->x, b->workspace);
    ro_operator_apply(&p->S, NULL, V, H, (ro_mat){0}, b->workspace);
    ro_mat_mul(2, V, p->M, -2, H);
    ro_mat_deflate(frame(p, b->x), H, H, &b->workspace->arena);
    return 0;
}

/* What rounding leaves in a value, or in a residual. */
static double noise(const pca *p)
{
    return 16 * DBL_EPSILON * ro_operator_trace(&p->S) + DBL_MIN;
}

static int precondition(const ro_batch *b, const double *v, double *out, void *data)
{
    pca *p = data;
    if (!diagonalize(p, b->x, b->workspace))
        return 1;
    if (!p->inverted) {
        double *inverses = ro_scratch(b->workspace, p->M.rows);
        for (size_t j = 0; j < p->M.rows; j++)
            inverses[j] = 1 / (fmax(p->values[j], 0) + noise(p));
        ro_mat_compose(p->V, inverses, p->inverse, &b->workspace->arena);
        p->inverted = true;
    }
    ro_mat_mul((double)p->S.samples.shard.total / 2, frame(p, v), p->inverse, 0, frame(p, out));
    return 0;
}

static ro_status start(void *data, double *x, ro_workspace *w)
{
    const pca *p = data;
    if (p->choices.start == RO_PCA_RANDOM)
        return ro_point_randomize(&(ro_point){p->manifold, x, NULL}, w);
    ro_mat_copy(p->estimate.pairs.U, frame(p, x));
    return RO_OK;
}

static double total_variance(const pca *p)
{
    return ro_operator_trace(&p->S) / (double)p->S.samples.shard.total;
}

/* A value lacks at least what the estimate's has more, and at most that and the estimate's error.
 * Its residual tells the finer errors. */
static double error(void *data, const ro_iterate *at, ro_workspace *w)
{
    pca *p = data;
    RO_ARENA_FRAME(&w->arena);
    const ro_ritz *known = &p->estimate.pairs;
    if (!diagonalize(p, at->point->values, w))
        return INFINITY;
    if (p->kept == AT_ESTIMATE)
        return 0;
    double *errors = ro_scratch(w, p->M.rows);
    const ro_mat residuals = ro_mat_product(&w->arena, p->R, ro_adj(p->V));
    ro_mat_column_dots(residuals, residuals, errors);
    for (size_t j = 0; j < p->M.rows; j++) {
        const double lack = known->values[j] - p->values[j];
        const double square = sqrt(errors[j]) > noise(p) ? errors[j] : 0;
        errors[j] = fmax(lack - noise(p), fmin(fmax(lack, 0) + known->errors[j] + noise(p),
                                               ro_ritz_error(p->values[j], square, known->next)));
    }
    const double trace = ro_operator_trace(&p->S);
    return ro_ritz_measure(p->estimate.rank, p->values, errors, trace - ro_mat_trace(p->M), trace);
}

static double tolerance(void *data, const ro_iterate *at, ro_standard standard, ro_workspace *w)
{
    (void)w;
    if (standard == RO_ROUNDING) /* no gradient resolves an excess of 1e-14 of the variance */
        return fmax(RO_PCA_TOLERANCE, 1e-14 / fmax(at->cost / total_variance(data), 1e-9));
    return standard == RO_LOOSE ? 1e-3 : RO_PCA_TOLERANCE;
}

static void destroy(void *data)
{
    pca *p = data;
    ro_manifold_destroy(p->manifold);
    ro_operator_free(&p->S);
    ro_estimate_free(&p->estimate);
    free(p->U.v);
    free(p);
}

static const ro_problem_traits traits = {
    .start = start, .error = error, .tolerance = tolerance, .destroy = destroy};

static ro_status allocate(pca *p, size_t rank)
{
    const size_t n = p->S.samples.n;
    RO_TRY(ro_grassmann_create(&p->manifold, n, rank, NULL));
    p->U = ro_mat_real(ro_doubles((2 * n + 3 * rank + 1) * rank), n, rank);
    if (!p->U.v)
        return ro_no_memory();
    p->R = ro_mat_real(p->U.v + n * rank, n, rank);
    p->M = ro_mat_real(p->R.v + n * rank, rank, rank);
    p->V = ro_mat_real(p->M.v + rank * rank, rank, rank);
    p->inverse = ro_mat_real(p->V.v + rank * rank, rank, rank);
    p->values = p->inverse.v + rank * rank;
    return RO_OK;
}

ro_status ro_pca_problem_of(ro_problem **problem, ro_operator S, size_t rank,
                            ro_pca_choices choices)
{
    const ro_shard *shard = &S.samples.shard;
    pca *p = calloc(1, sizeof *p);
    if (!p)
        return ro_cluster_agree(shard->cluster, ro_no_memory());
    p->choices = choices;
    p->S = S;
    ro_status status = ro_cluster_agree(shard->cluster, allocate(p, rank));
    if (status == RO_OK)
        status = ro_estimate_find(&p->estimate, &p->S, rank, choices.method);
    if (status == RO_OK)
        status = ro_problem_make(problem, shard->cluster, p->manifold, shard->count, p,
                                 RO_RIEMANNIAN, RO_OK);
    if (status != RO_OK) {
        destroy(p);
        return status;
    }
    (*problem)->cost = cost;
    (*problem)->hessian = hessian;
    (*problem)->preconditioner = precondition;
    (*problem)->traits = &traits;
    (*problem)->cost_scale = total_variance(p);
    (*problem)->scratch = ro_subspace_scratch(&p->S, rank);
    return RO_OK;
}

/* out = U, with the largest entry of each column made positive. */
static void fix_signs(ro_mat U, ro_mat out, double *signs)
{
    ro_vec_zero(U.cols, signs);
    for (size_t i = 0; i < U.rows; i++) {
        const double *row = ro_mat_at(U, i, 0);
#pragma omp simd
        for (size_t j = 0; j < U.cols; j++)
            signs[j] = fabs(row[j]) > fabs(signs[j]) ? row[j] : signs[j];
    }
    ro_vec_map(RO_SIGN, U.cols, signs, signs);
    for (size_t i = 0; i < U.rows; i++)
        ro_vec_combine(RO_TIMES, U.cols, ro_mat_at(U, i, 0), signs, ro_mat_at(out, i, 0));
}

typedef struct {
    double *basis, *centre, *variances;
} outputs;

/* From Ritz pairs. The operator gives the deflated axes one value, so they come from the estimate.
 */
static void write_outputs(const pca *p, ro_mat U, const double *values, outputs out, ro_arena *a)
{
    const ro_mat D = p->S.samples.deflated, axes = frame(p, out.basis);
    if (D.cols) {
        ro_mat_scale(1, U, axes);
        ro_mat_copy(D, ro_mat_block(axes, 0, 0, D.rows, D.cols));
        ro_mat_qf(U = axes, a);
    }
    fix_signs(U, axes, ro_arena_take(a, axes.cols));
    for (size_t j = 0; out.variances && j < axes.cols; j++) {
        const double value = j < D.cols ? p->estimate.lifted[j] : values[j];
        const double divisor = fmax(1, (double)p->S.samples.shard.total - 1);
        out.variances[j] = j < p->estimate.rank ? fmax(0, value) / divisor : 0;
    }
    if (out.centre)
        ro_vec_copy(axes.rows, p->S.centre, out.centre);
}

static ro_status find_axes(pca *p, const double *x, outputs out, ro_workspace *w)
{
    if (!diagonalize(p, x, w))
        return ro_fail(RO_UNDEFINED, "the variances overflow");
    const ro_mat axes = p->kept == AT_U ? frame(p, out.basis) : p->estimate.pairs.U;
    if (p->kept == AT_U)
        ro_mat_mul(1, p->U, ro_adj(p->V), 0, axes);
    write_outputs(p, axes, p->values, out, &w->arena);
    return RO_OK;
}

ro_status ro_pca_axes(const ro_problem *problem, const double *x, double *basis, double *centre,
                      double *variances)
{
    RO_NEED(problem);
    RO_NEED(x);
    RO_NEED(basis);
    if (problem->traits != &traits)
        return ro_fail(RO_BAD_ARGUMENT, "the problem is not from ro_pca_problem_create");
    ro_workspace *w;
    ro_point point;
    ro_status status = ro_problem_visit(problem, x, 0, &point, &w);
    if (status == RO_OK)
        status = find_axes(problem->data, x, (outputs){basis, centre, variances}, w);
    ro_workspace_destroy(w);
    return status;
}

ro_result ro_pca_estimate_result(const ro_problem *problem)
{
    const pca *p = problem->data;
    const ro_ritz *known = &p->estimate.pairs;
    const double trace = ro_operator_trace(&p->S), count = (double)p->S.samples.shard.total;
    double cost = trace;
    for (size_t j = 0; j < known->U.cols; j++)
        cost -= known->values[j];
    return (ro_result){
        .cost = fmax(cost, 0) / count,
        .gradient_norm = 2 * known->residual / count,
        .passes = 1,
        .evaluations = 1,
        .stop = RO_STOP_TOLERANCE,
        .error = ro_ritz_measure(p->estimate.rank, known->values, known->errors, cost, trace)};
}

ro_status ro_pca_estimate_axes(const ro_problem *problem, double *basis, double *centre,
                               double *variances)
{
    const pca *p = problem->data;
    ro_workspace *w;
    const ro_status status =
        ro_cluster_agree(problem->shard.cluster, ro_problem_workspace(problem, 0, &w));
    if (status == RO_OK)
        write_outputs(p, p->estimate.pairs.U, p->estimate.pairs.values,
                      (outputs){basis, centre, variances}, &w->arena);
    ro_workspace_destroy(w);
    return status;
}
