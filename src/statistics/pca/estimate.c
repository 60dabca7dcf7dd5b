#include "statistics/pca/estimate.h"

#include "linalg/decompose.h"
#include "linalg/eigen.h"
#include "linalg/vector.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum {
    SMALL_ORDER = 256, /* a problem with so few samples or variables is solved to rounding */
    USUAL_STEPS = 12,  /* of subspace iteration */
    MOST_STEPS = 300   /* after which the solver goes on */
};

typedef struct {
    ro_estimate *e;
    ro_operator *S;
    int method;
    ro_subspace_goal goal;
    double *magnitudes,
        *squares; /* of each column: its sum of squares about 0, and once deflated */
    ro_workspace *w;
} search;

static ro_status agree(const ro_operator *S, bool allocated)
{
    return ro_cluster_agree(S->samples.shard.cluster, allocated ? RO_OK : ro_no_memory());
}

/* ---- The routes. Their times count flops of a large dense product. */

/* Each step of the reduction reads the whole triangle, which is slow once no cache holds it. */
static double eigen_flops(size_t order, size_t p)
{
    enum { LARGEST_CACHED = 2500 };
    const double m = (double)order;
    return m * m * ((order > LARGEST_CACHED ? 6 : 2.5) * m + 5 * (double)p + 1000);
}

/* V = the leading eigenvectors of A, and columns of zeros if those are too few. */
static ro_status leading_pairs(ro_mat A, ro_mat V, ro_ritz *pairs, ro_arena *a)
{
    const size_t m = A.rows, p = V.cols, vectors = ro_min(p, m);
    double *values = ro_arena_take(a, p + 1);
    ro_vec_zero(p + 1, values);
    if (!ro_mat_leading_eigenpairs(A, ro_min(p + 1, m), values, ro_mat_block(V, 0, 0, m, vectors),
                                   a))
        return ro_fail(RO_UNDEFINED, "the variances overflow");
    ro_mat_zero(ro_mat_block(V, 0, vectors, m, p - vectors));
    ro_vec_copy(p, values, pairs->values);
    ro_vec_zero(p, pairs->errors);
    pairs->next = values[p];
    pairs->residual = 0;
    return RO_OK;
}

/* A matrix with deflated axes is the operator's own, and can hold their lift for a while. */
static void add_lift(const ro_operator *S, double sign)
{
    const ro_mat D = S->samples.deflated;
    if (D.cols)
        ro_mat_mul(sign * S->lift, D, ro_adj(D), 1, ro_mat_real(S->formed, D.rows, D.rows));
}

static ro_status from_covariance(const search *s, ro_arena *a)
{
    ro_ritz *pairs = &s->e->pairs;
    add_lift(s->S, 1);
    RO_TRY(
        leading_pairs(ro_mat_real(s->S->matrix, pairs->U.rows, pairs->U.rows), pairs->U, pairs, a));
    add_lift(s->S, -1);
    return RO_OK;
}

/* If A A^T = V diag(values) V^T, the columns of A^T V lie along the axes. */
static ro_status from_gram(const search *s, ro_arena *a)
{
    const ro_samples *samples = &s->S->samples;
    ro_ritz *pairs = &s->e->pairs;
    const size_t count = samples->shard.count;
    const size_t p = pairs->U.cols;
    const ro_mat G = ro_mat_real(ro_arena_take(a, count * ro_max(count, p)), count, count);
    const ro_mat V = ro_mat_real(G.v, count, p);
    RO_TRY(ro_samples_inner_products(samples, G.v));
    RO_TRY(leading_pairs(G, V, pairs, a));
    if (pairs->values[p - 1] > 1e-3 * pairs->values[0]) { /* then they are orthogonal to rounding */
        double *inverse_lengths = ro_arena_take(a, p);
        for (size_t j = 0; j < p; j++)
            inverse_lengths[j] = 1 / sqrt(pairs->values[j]);
        ro_mat_scale_cols(V, inverse_lengths, V);
        return ro_samples_combine(samples, V, pairs->U);
    }
    RO_TRY(ro_samples_combine(samples, V, pairs->U));
    for (size_t i = 0; i < pairs->U.rows; i++) /* any axis serves where nothing varies */
        for (size_t j = s->goal.rank; j < p; j++)
            *ro_mat_at(pairs->U, i, j) = ro_random_uniform(s->w) - 0.5;
    ro_mat_qf(pairs->U, &s->w->arena);
    return RO_OK;
}

static ro_status solve_directly(const search *s, size_t order,
                                ro_status (*route)(const search *, ro_arena *))
{
    ro_arena a;
    const size_t p = s->e->pairs.U.cols, gram = route == from_gram ? order * ro_max(order, p) : 0;
    const size_t size = gram + 2 * p + 5UL * RO_ARENA_ALIGNMENT + ro_eigenpairs_scratch(order);
    ro_status status = agree(s->S, ro_arena_init(&a, size));
    if (status == RO_OK)
        status = route(s, &a);
    ro_arena_free(&a);
    return status;
}

static double iteration_flops(const ro_operator *S, size_t p)
{
    const size_t k = ro_subspace_columns(S->samples.n, p);
    return USUAL_STEPS * ro_subspace_flops(S, p) + 2 * eigen_flops(k, k);
}

/* The matrix and its packed copy must be small, or fit in twice the room of the samples. */
static double covariance_flops(const ro_operator *S, size_t p)
{
    const size_t n = S->samples.n;
    if (n * n > RO_MOST_ENTRIES || (n > SMALL_ORDER && 1.5 * (double)(n * n) > 2 * S->entries))
        return INFINITY;
    const ro_operator formed = {S->samples, .matrix = S->centre};
    return (double)S->samples.shard.total * (double)(n * n) +
           fmin(eigen_flops(n, p), iteration_flops(&formed, p));
}

static double gram_flops(const ro_operator *S, size_t p)
{
    const ro_samples *s = &S->samples;
    const size_t count = s->shard.total;
    if (count > s->n || s->shard.cluster || ro_samples_are_sparse(s) || s->deflated.cols)
        return INFINITY;
    return (double)(count * s->n) * (double)(count + 2 * p) + eigen_flops(count, p);
}

static ro_status find_pairs(const search *s)
{
    ro_operator *S = s->S;
    const size_t n = S->samples.n, p = s->e->pairs.U.cols, count = S->samples.shard.total;
    const double iteration = iteration_flops(S, p) * (s->goal.tol > 0 ? 1 : 3); /* to rounding */
    const double covariance = covariance_flops(S, p), gram = gram_flops(S, p);
    const bool automatic = s->method == RO_PCA_AUTO && !S->given;
    if (automatic && gram < fmin(covariance, iteration))
        return solve_directly(s, count, from_gram);
    if (!S->given && (automatic ? covariance < iteration : s->method == RO_PCA_COVARIANCE))
        RO_TRY(ro_operator_form(S));
    if (S->matrix && (n <= SMALL_ORDER || eigen_flops(n, p) < iteration_flops(S, p)))
        return solve_directly(s, n, from_covariance);

    /* A flat spectrum may show that a direct route is the cheaper after all. */
    const double forming = (double)count * (double)(n * n);
    const double by_covariance = S->matrix                            ? eigen_flops(n, p)
                                 : automatic && covariance < INFINITY ? forming + eigen_flops(n, p)
                                                                      : INFINITY;
    const double direct = fmin(by_covariance, automatic ? gram : INFINITY);
    ro_subspace_goal goal = s->goal;
    goal.most_steps = direct < INFINITY ? direct / ro_subspace_flops(S, p) : MOST_STEPS;
    bool met;
    RO_TRY(ro_subspace_iterate(S, goal, &s->e->pairs, &met, s->w));
    if (met || direct == INFINITY)
        return RO_OK;
    if (direct < by_covariance)
        return solve_directly(s, count, from_gram);
    RO_TRY(S->matrix ? RO_OK : ro_operator_form(S));
    return solve_directly(s, n, from_covariance);
}

/* ---- Deflation */

/* Sets each column's sum of squares, with the axes that are now deflated. */
static ro_status column_squares(const search *s, double *squares)
{
    ro_operator *S = s->S;
    if (!S->given)
        return ro_samples_column_squares(&S->samples, squares);
    RO_TRY(ro_operator_form(S));
    for (size_t i = 0; i < S->samples.n; i++)
        squares[i] = S->matrix[i * (S->samples.n + 1)];
    return RO_OK;
}

static ro_status begin_deflating(search *s)
{
    const ro_samples *samples = &s->S->samples;
    const size_t n = samples->n;
    s->e->axes = ro_doubles(n * s->e->pairs.U.cols);
    s->magnitudes = ro_doubles(2 * n);
    RO_TRY(agree(s->S, s->e->axes && s->magnitudes));
    s->squares = s->magnitudes + n;
    RO_TRY(column_squares(s, s->magnitudes));
    for (size_t i = 0; !s->S->given && i < n; i++)
        s->magnitudes[i] += (double)samples->shard.total * pow(samples->centre[i], 2);
    return RO_OK;
}

/* Takes the Ritz vectors from `first` to `end` as axes. An error of theirs would leak their
 * variance into the rest, so two products with the samples themselves sharpen them. */
static ro_mat add_axes(const search *s, size_t first, size_t end)
{
    ro_arena *a = &s->w->arena;
    RO_ARENA_FRAME(a);
    const ro_ritz *pairs = &s->e->pairs;
    const size_t n = pairs->U.rows;
    ro_operator plain = *s->S;
    plain.matrix = plain.given ? plain.matrix : NULL;
    plain.lift = 0;
    plain.near_origin = false;
    const ro_mat Q = ro_mat_clone(a, ro_mat_block(pairs->U, 0, first, n, end - first));
    const ro_mat SQ = ro_mat_like(a, Q), axes = ro_mat_real(s->e->axes, n, pairs->U.cols);
    for (int pass = 0; pass < 2; pass++) {
        ro_operator_apply(&plain, NULL, Q, SQ, (ro_mat){0}, s->w);
        ro_mat_copy(SQ, Q);
        ro_mat_qf(Q, a);
    }
    ro_mat_copy(Q, ro_mat_block(axes, 0, first, n, end - first));
    ro_vec_copy(end - first, pairs->values + first, s->e->lifted + first);
    return ro_mat_block(axes, 0, 0, n, end);
}

/* Whether deflation left no more in any column than the rounding errors of its own entries, and
 * those of other columns that the projection brings in. A covariance holds their squares; one that
 * was rounded further, as in a file, is known by a remainder that no covariance could be. */
static bool only_rounding_is_left(const search *s)
{
    const ro_operator *S = s->S;
    const ro_mat D = S->samples.deflated;
    const double unit = S->given ? 256 * DBL_EPSILON : pow(256 * DBL_EPSILON, 2);
    if (S->given && !(ro_mat_norm(ro_mat_real(S->matrix, D.rows, D.rows)) < 2 * S->trace))
        return true;
    RO_ARENA_FRAME(&s->w->arena);
    double *along = ro_scratch(s->w, D.cols);
    ro_vec_zero(D.cols, along);
    for (size_t i = 0; i < D.rows; i++)
        for (size_t j = 0; j < D.cols; j++)
            along[j] += pow(*ro_mat_at(D, i, j), 2) * s->magnitudes[i];
    for (size_t i = 0; i < D.rows; i++) {
        double magnitude = s->magnitudes[i];
        for (size_t j = 0; j < D.cols; j++)
            magnitude += pow(*ro_mat_at(D, i, j), 2) * along[j];
        if (s->squares[i] > unit * magnitude)
            return false;
    }
    return true;
}

/* Each round finds the values within `range` of the largest that is left. If some lie below, it
 * deflates those that stand well clear of them, or finds that the rest are zero. */
static ro_status find_all(search *s)
{
    const double clearance = 1e3;
    ro_estimate *e = s->e;
    ro_operator *S = s->S;
    const double *values = e->pairs.values;
    for (size_t first = 0, end;; first = end) {
        RO_TRY(find_pairs(s));
        if (!(values[first] > 0))
            e->rank = first;
        if (e->rank == first || values[e->rank - 1] > s->goal.range * values[first])
            return RO_OK;
        for (end = first; values[end] > clearance * s->goal.range * values[first];)
            end++;
        RO_TRY(first ? RO_OK : begin_deflating(s));
        const ro_mat earlier = S->samples.deflated;
        S->samples.deflated = add_axes(s, first, end);
        RO_TRY(column_squares(s, s->squares));
        if (only_rounding_is_left(s)) {
            S->samples.deflated = earlier;
            e->rank = end;
            return S->given ? ro_operator_form(S) : RO_OK;
        }
        S->matrix = S->given ? S->matrix : NULL;
        S->trace = 0;
        for (size_t i = 0; i < S->samples.n; i++)
            S->trace += s->squares[i];
        S->lift = 4 * S->trace; /* above every eigenvalue that is left */
    }
}

ro_status ro_estimate_find(ro_estimate *e, ro_operator *S, size_t p, int method)
{
    const size_t n = S->samples.n, count = S->given ? n + 1 : S->samples.shard.total;
    RO_TRY(ro_operator_prepare(S, ro_subspace_columns(n, p)));
    double *room = ro_doubles((n + 3) * p);
    e->pairs.U = ro_mat_real(room, n, p);
    RO_TRY(agree(S, room != NULL));
    e->pairs.values = room + n * p;
    e->pairs.errors = e->pairs.values + p;
    e->lifted = e->pairs.errors + p;
    e->rank = ro_max(ro_min(p, count - 1), 1);

    /* A value has an error of about 1e-16 / range, and its axis that over its relative gap. */
    const bool small = ro_min(n, count) <= SMALL_ORDER;
    search s = {e,
                S,
                method,
                {small ? 0 : RO_PCA_TOLERANCE / 2, e->rank, small ? 1e-6 : 1e-8, 0},
                .w = NULL};
    ro_status status = ro_cluster_agree(
        S->samples.shard.cluster, ro_workspace_create_sized(&s.w, ro_subspace_scratch(S, p), 0));
    if (status == RO_OK)
        status = find_all(&s);
    ro_workspace_destroy(s.w);
    free(s.magnitudes);
    return status;
}

void ro_estimate_free(ro_estimate *e)
{
    free(e->pairs.U.v);
    free(e->axes);
}
