/* With the scatter S, M = U^T S U and the residual R = S U - U M, the summed cost is
 *
 *     f = tr S - tr M,    grad = -2 R,    Hess V = -2 ((I - U U^T) S V - V M).
 *
 * The preconditioner V M^-1 / 2 takes out the spread of the leading variances: a unit step along
 * it is a step of subspace iteration. */
#include "statistics/pca/problem.h"

#include "base/parallel.h"
#include "linalg/decompose.h"
#include "linalg/vector.h"
#include "statistics/pca/sketch.h"

#include <float.h>
#include <math.h>
#include <riemopt/manifolds.h>
#include <riemopt/pca.h>
#include <stdlib.h>

enum { ESTIMATE, RANDOM };
enum { CHEAPER, COVARIANCE, SAMPLES };

static const ro_option option_table[] = {
    {"start", RO_OPTION_CHOICE, offsetof(ro_pca_choices, start), "estimate",
     .choices = "estimate|random", .help = "a few steps of subspace iteration, or a random basis"},
    {"method", RO_OPTION_CHOICE, offsetof(ro_pca_choices, method), "auto",
     .choices = "auto|covariance|samples",
     .help = "form the n x n covariance, or work on the samples; auto takes the cheaper"},
    {0}};

const ro_option *ro_pca_options(void)
{
    return option_table;
}

typedef struct {
    ro_pca_choices choices;
    ro_scatter scatter;
    ro_manifold *manifold;
    double separation; /* from the sketch */
    double *centre, *matrix;

    /* Kept from the sketch or the last full evaluation, at U. */
    ro_mat U, SU, M;
    ro_mat whitener; /* L^-1, where M + shift I = L L^T */
    bool kept, factored;
} pca;

static ro_mat basis(const pca *p, const double *values)
{
    return ro_mat_real(values, p->U.rows, p->U.cols);
}

static void keep(pca *p, ro_mat U)
{
    ro_mat_copy(U, p->U);
    p->kept = true;
    p->factored = false;
}

/* Brings p->SU and p->M to the basis x. */
static ro_mat moments(pca *p, const double *x, ro_workspace *w)
{
    if (!p->kept || !ro_vec_equal(p->U.rows * p->U.cols, x, p->U.v)) {
        ro_scatter_apply(&p->scatter, NULL, basis(p, x), p->SU, p->M, w);
        keep(p, basis(p, x));
    }
    return p->M;
}

static int cost(const ro_batch *b, double *sum, double *grad, void *data)
{
    pca *p = data;
    ro_arena *a = &b->workspace->arena;
    const bool whole = b->count == p->scatter.count;
    const ro_mat U = basis(p, b->x);
    if (!whole && b->count < U.cols) { /* it is cheaper to project the samples than S U */
        *sum = ro_scatter_residual(&p->scatter, b, U, basis(p, grad), a);
        return 0;
    }
    const ro_mat G = grad ? basis(p, grad) : ro_mat_like(a, U);
    const ro_mat M = whole ? moments(p, b->x, b->workspace) : ro_mat_like(a, p->M);
    *sum = whole ? p->scatter.trace : ro_scatter_apply(&p->scatter, b, U, G, M, b->workspace);
    *sum = fmax(*sum - ro_mat_trace(M), 0);
    if (grad && whole)
        ro_mat_copy(p->SU, G);
    if (grad)
        ro_mat_mul(2, U, M, -2, G);
    return 0;
}

static int hessian(const ro_batch *b, const double *v, double *out, void *data)
{
    pca *p = data;
    const ro_mat M = moments(p, b->x, b->workspace), V = basis(p, v), H = basis(p, out);
    ro_scatter_apply(&p->scatter, NULL, V, H, (ro_mat){0}, b->workspace);
    ro_mat_mul(2, V, M, -2, H);
    ro_mat_deflate(basis(p, b->x), H, H, &b->workspace->arena);
    return 0;
}

/* M is singular when p is above the rank: the shift is the least that lets it factor. */
static ro_mat whitener(pca *p, const double *x, ro_workspace *w)
{
    const ro_mat M = moments(p, x, w);
    double shift = 16 * DBL_EPSILON * p->scatter.trace + DBL_MIN;
    while (!p->factored && shift < INFINITY) {
        ro_mat_copy(M, p->whitener);
        ro_mat_shift(p->whitener, shift);
        p->factored = ro_mat_cholesky(p->whitener);
        if (p->factored)
            ro_mat_invert_lower(p->whitener);
        shift *= 16;
    }
    return p->whitener;
}

static int precondition(const ro_batch *b, const double *v, double *out, void *data)
{
    pca *p = data;
    const ro_mat W = whitener(p, b->x, b->workspace), P = basis(p, out);
    ro_mat_scale((double)p->scatter.count / 2, basis(p, v), P);
    ro_mat_lower_right(P, ro_adj(W), &b->workspace->arena);
    ro_mat_lower_right(P, W, &b->workspace->arena);
    return 0;
}

static ro_status start(void *data, double *x, ro_workspace *w)
{
    pca *p = data;
    RO_THREAD_LIMIT(w->threads);
    if (p->choices.start == RANDOM)
        return ro_point_randomize(&(ro_point){p->manifold, x, NULL}, w);
    p->kept = false;
    RO_TRY(ro_sketch(&p->scatter, basis(p, x), p->SU, &p->separation, w));
    ro_mat_mul_hermitian(ro_adj(basis(p, x)), p->SU, p->M);
    keep(p, basis(p, x));
    return RO_OK;
}

static double total_variance(const pca *p)
{
    return p->scatter.trace / (double)p->scatter.count;
}

/* The gap. A residual r between variances a > b leaves r^2 / (a - b) of the cost, and the
 * decrement d = tr(R M^-1 R^T) holds r^2 / a. So the excess is at most d / separation; and however
 * near the tie, at most a - b, which bounds it by sqrt(d a). */
static double error(void *data, const ro_iterate *at, ro_workspace *w)
{
    pca *p = data;
    RO_ARENA_FRAME(&w->arena);
    const double count = (double)p->scatter.count, total = total_variance(p);
    if (fmin(at->cost / 4, at->grad_norm) <= 4 * DBL_EPSILON * total) /* all rounding */
        return 0;
    const ro_mat W = whitener(p, at->point->values, w);
    const ro_mat whitened = ro_mat_clone(&w->arena, basis(p, at->grad));
    ro_mat_lower_right(whitened, ro_adj(W), &w->arena);
    const double decrement = count * ro_mat_dot(whitened, whitened) / 4;
    double pivot = 0; /* 1 / pivot^2 is no less than the last variance kept */
    for (size_t j = 0; j < W.rows; j++)
        pivot = fmax(pivot, *ro_mat_at(W, j, j));
    const double near_tie = 2 * sqrt(decrement / count) / pivot;
    const double excess = 2 * decrement + fmin(4 * decrement / p->separation, near_tie);
    return excess / fmax(at->cost, 1e-9 * total);
}

static double tolerance(void *data, const ro_iterate *at, ro_standard standard, ro_workspace *w)
{
    (void)w;
    if (standard == RO_ROUNDING) /* no gradient resolves an excess of 1e-14 of the variance */
        return fmax(1e-6, 1e-14 / fmax(at->cost / total_variance(data), 1e-9));
    return standard == RO_LOOSE ? 1e-3 : 1e-6;
}

static void destroy(void *data)
{
    pca *p = data;
    ro_manifold_destroy(p->manifold);
    ro_thread_pool_destroy(p->scatter.pool);
    free(p->centre);
    free(p->matrix);
    free(p);
}

static const ro_problem_traits traits = {start, error, tolerance, destroy, false};

/* Forming S takes count n^2 operations, and a product 2 n^2 k with it or 4 count n k without. */
static bool covariance_is_cheaper(const ro_scatter *s, size_t p)
{
    const double products = 16, count = (double)s->count, n = (double)s->n;
    const double k = (double)ro_sketch_columns(s->n, p);
    return n * n <= RO_MOST_ENTRIES && n * (count + 2 * products * k) < 4 * products * count * k;
}

static ro_status allocate(pca *p, size_t rank)
{
    const ro_scatter *s = &p->scatter;
    const size_t n = s->n;
    RO_TRY(ro_grassmann_create(&p->manifold, n, rank, NULL));
    p->centre = ro_doubles(n + 2 * (n + rank) * rank);
    if (!p->centre)
        return ro_no_memory();
    p->U = ro_mat_real(p->centre + n, n, rank);
    p->SU = ro_mat_real(p->U.v + n * rank, n, rank);
    p->M = ro_mat_real(p->SU.v + n * rank, rank, rank);
    p->whitener = ro_mat_real(p->M.v + rank * rank, rank, rank);
    if (s->matrix)
        return RO_OK;
    RO_TRY(ro_scatter_reserve_threads(&p->scatter, ro_sketch_columns(n, rank)));
    if (p->choices.method == SAMPLES ||
        (p->choices.method == CHEAPER && !covariance_is_cheaper(s, rank)))
        return RO_OK;
    RO_TRY(ro_blame("the covariance", ro_check_shape(n, n)));
    p->matrix = ro_doubles(n * n);
    return p->matrix ? RO_OK : ro_no_memory();
}

static ro_status fill(pca *p, size_t rank)
{
    ro_scatter *s = &p->scatter;
    RO_TRY(ro_cluster_agree(s->shard.cluster, allocate(p, rank)));
    if (!s->matrix)
        RO_TRY(ro_scatter_centre(s, p->centre, p->U.v)); /* U and SU are free */
    return p->matrix ? ro_scatter_form(s, p->matrix) : RO_OK;
}

ro_status ro_pca_problem_of(ro_problem **problem, ro_scatter scatter, size_t rank,
                            ro_pca_choices choices)
{
    const ro_shard *shard = &scatter.shard;
    pca *p = calloc(1, sizeof *p);
    if (!p)
        return ro_cluster_agree(shard->cluster, ro_no_memory());
    p->choices = choices;
    p->scatter = scatter;
    ro_status status = fill(p, rank);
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
    (*problem)->scratch = ro_sketch_scratch(&p->scatter, rank);
    return RO_OK;
}

const ro_scatter *ro_pca_scatter(const ro_problem *problem)
{
    return problem->traits == &traits ? &((const pca *)problem->data)->scatter : NULL;
}

ro_mat ro_pca_moments(const ro_problem *problem, const double *x, ro_workspace *w)
{
    return moments(problem->data, x, w);
}
