#include "statistics/pca/operator.h"

#include "linalg/vector.h"

#include <stdlib.h>

/* A thin product is bound by memory. Each thread then takes chunks of the samples, in blocks that
 * stay in its own cache. */
enum { THIN_COLUMNS = 48, THIN_ROWS = 48, CHUNK_ROWS = 240, FEWEST_SHARED_ROWS = 96 };

/* A sum holds S U, M and the trace, one after another. */
static size_t sum_width(size_t n, size_t k)
{
    return (n + k) * k + 1;
}

static ro_status allocate(ro_operator *S, size_t k)
{
    const ro_samples *s = &S->samples;
    S->centre = ro_doubles(3 * s->n);
    if (!S->centre)
        return ro_no_memory();
    S->sparse_centre = (ro_sparse_centre){S->centre + s->n, S->centre + 2 * s->n, false};
    if (ro_samples_are_sparse(s) || k > THIN_COLUMNS || s->shard.count < FEWEST_SHARED_ROWS)
        return RO_OK;
    const size_t scratch = (THIN_ROWS + 1) * (s->n + 2 * k) + 4UL * RO_ARENA_ALIGNMENT;
    return ro_thread_pool_create(&S->pool, ro_default_threads(), scratch, sum_width(s->n, k));
}

ro_status ro_operator_prepare(ro_operator *S, size_t k)
{
    ro_samples *s = &S->samples;
    if (S->given)
        return ro_operator_form(S);
    RO_TRY(ro_cluster_agree(s->shard.cluster, allocate(S, k)));
    RO_TRY(ro_samples_centre(s, S->centre, &S->trace, S->centre + s->n));
    S->near_origin =
        (double)s->shard.total * ro_vec_dot(s->n, S->centre, S->centre) < 16 * S->trace;
    S->entries = (double)s->shard.total * (double)s->n;
    if (!ro_samples_are_sparse(s))
        return RO_OK;
    S->entries = (double)(s->sparse.row_starts[s->sparse.rows] - s->sparse.row_starts[0]);
    RO_TRY(ro_cluster_sum(s->shard.cluster, 1, &S->entries));
    return ro_sparse_split_centre(s, &S->sparse_centre);
}

void ro_operator_free(ro_operator *S)
{
    ro_thread_pool_destroy(S->pool);
    free(S->centre);
    free(S->formed);
}

static ro_status deflate_given(const ro_operator *S, ro_mat C)
{
    ro_arena a;
    if (!ro_arena_init(&a, S->samples.deflated.cols * C.cols + RO_ARENA_ALIGNMENT))
        return ro_no_memory();
    ro_mat_copy(ro_mat_real(S->given, C.rows, C.cols), C);
    ro_samples_deflate(&S->samples, C, &a);
    ro_samples_deflate(&S->samples, ro_adj(C), &a);
    ro_mat_sym(C);
    ro_arena_free(&a);
    return RO_OK;
}

ro_status ro_operator_form(ro_operator *S)
{
    const ro_samples *s = &S->samples;
    S->matrix = S->given;
    if (!S->given || s->deflated.cols) {
        RO_TRY(ro_blame("the covariance", ro_check_shape(s->n, s->n)));
        S->formed = S->formed ? S->formed : ro_doubles(s->n * s->n);
        RO_TRY(ro_cluster_agree(s->shard.cluster, S->formed ? RO_OK : ro_no_memory()));
        RO_TRY(S->given ? deflate_given(S, ro_mat_real(S->formed, s->n, s->n))
                        : ro_samples_outer_products(s, S->formed));
        S->matrix = S->formed;
    }
    S->trace = ro_mat_trace(ro_mat_real(S->matrix, s->n, s->n));
    return RO_OK;
}

double ro_operator_flops(const ro_operator *S, size_t k)
{
    const double sparse_slowdown = 5;
    const ro_samples *s = &S->samples;
    const double n = (double)s->n, count = (double)s->shard.total;
    if (S->matrix)
        return 2 * n * n * (double)k;
    return 4 * (ro_samples_are_sparse(s) ? sparse_slowdown * (S->entries + n) : count * n) *
           (double)k;
}

size_t ro_operator_scratch(const ro_operator *S, size_t k)
{
    const size_t n = S->samples.n;
    return ro_samples_scratch(&S->samples, k) + sum_width(n, k) + (n + k) * k +
           3UL * RO_ARENA_ALIGNMENT;
}

typedef struct {
    const ro_samples *samples;
    const ro_batch *part;
    ro_mat U;
    bool in_place; /* the samples are read where they lie, and only their scores are centred */
} application;

/* A^T A U, M's lower triangle and the trace, over positions `begin` to `end` of the part. Over all
 * samples the scores add up to zero, so A^T scores is the same whether or not A is centred. */
static double apply_blocks(const application *job, size_t begin, size_t end, size_t rows,
                           ro_mat out, ro_mat M, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const ro_samples *s = job->samples;
    ro_mat room = ro_mat_take(a, RO_REAL, rows, s->n), offset = {0};
    if (job->in_place)
        offset = ro_mat_product(a, ro_mat_real(s->centre, 1, s->n), job->U);
    double trace = 0;
    for (size_t at = begin; at < end; at += rows) {
        RO_ARENA_FRAME(a);
        room.rows = ro_min(end - at, rows);
        const ro_mat A = job->in_place ? ro_mat_real(s->dense + at * s->n, room.rows, s->n)
                                       : ro_samples_gather(s, job->part, at, room, &trace, a);
        const ro_mat scores = ro_mat_product(a, A, job->U);
        for (size_t i = 0; job->in_place && i < A.rows; i++) {
            double *score = ro_mat_at(scores, i, 0);
            ro_vec_add(scores.cols, 1, score, -1, offset.v, score);
        }
        ro_mat_mul(1, ro_adj(A), scores, at > begin ? 1 : 0, out);
        if (M.v)
            ro_mat_gram_lower(1, scores, at > begin ? 1 : 0, M);
    }
    return trace;
}

static ro_status apply_chunk(void *context, size_t begin, size_t end, double *sum, ro_workspace *w)
{
    const application *job = context;
    const size_t n = job->U.rows, k = job->U.cols;
    sum[sum_width(n, k) - 1] = apply_blocks(job, begin, end, THIN_ROWS, ro_mat_real(sum, n, k),
                                            ro_mat_real(sum + n * k, k, k), &w->arena);
    return RO_OK;
}

static double apply_on_threads(ro_thread_pool *pool, application *job, size_t count, ro_mat out,
                               ro_mat M, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const size_t n = out.rows, k = out.cols, width = sum_width(n, k);
    double *sum = ro_scratch(w, width);
    ro_thread_pool_run(
        pool, ro_split_threads(),
        &(ro_job){apply_chunk, job, count, ro_min((count + 1) / 2, CHUNK_ROWS), width, sum});
    ro_mat_copy(ro_mat_real(sum, n, k), out);
    if (M.v)
        ro_mat_copy(ro_mat_real(sum + n * k, k, k), M);
    return sum[width - 1];
}

static double apply_dense(const ro_operator *S, const ro_batch *part, bool whole, ro_mat U,
                          ro_mat out, ro_mat M, ro_workspace *w)
{
    const ro_samples *s = &S->samples;
    application job = {s, part, U, S->near_origin && whole && !s->deflated.cols};
    const size_t count = part ? part->count : s->shard.count;
    if (S->pool && count >= FEWEST_SHARED_ROWS && count * U.rows * U.cols >= RO_SPLIT_FLOPS)
        return apply_on_threads(S->pool, &job, count, out, M, w);
    return apply_blocks(&job, 0, count, ro_samples_block(s, U.cols), out, M, &w->arena);
}

/* Deflation would fill the samples in, so it acts on U and on the result. */
static void apply_sparse(const ro_operator *S, const ro_batch *part, ro_mat U, ro_mat out,
                         ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const ro_samples *s = &S->samples;
    if (s->deflated.cols)
        ro_samples_deflate(s, U = ro_mat_clone(a, U), a);
    ro_sparse_apply(s, &S->sparse_centre, part, U, out, a);
    ro_samples_deflate(s, out, a);
}

static double apply_samples(const ro_operator *S, const ro_batch *b, bool whole, ro_mat U,
                            ro_mat out, ro_mat M, ro_workspace *w)
{
    const ro_samples *s = &S->samples;
    ro_batch own;
    const ro_batch *part = ro_samples_part(s, b, &own);
    double trace = 0;
    if (!ro_samples_are_sparse(s) || (s->deflated.cols && !whole)) {
        trace = apply_dense(S, part, whole, U, out, M, w);
    } else {
        apply_sparse(S, part, U, out, &w->arena);
        trace = whole ? 0 : ro_sparse_trace(s, &S->sparse_centre, part);
        if (M.v)
            ro_mat_mul_lower(1, ro_adj(U), out, 0, M);
    }
    const size_t count = part ? part->count : s->shard.count;
    if (M.v)
        ro_mat_mirror(M);
    ro_samples_total(s, count, &trace, out);
    ro_samples_total(s, count, NULL, M);
    return whole ? S->trace : trace;
}

double ro_operator_apply(const ro_operator *S, const ro_batch *b, ro_mat U, ro_mat out, ro_mat M,
                         ro_workspace *w)
{
    const ro_samples *s = &S->samples;
    const bool whole = !b || b->count == s->shard.total;
    double trace = S->trace;
    if (S->matrix && whole) {
        ro_mat_mul(1, ro_mat_real(S->matrix, s->n, s->n), U, 0, out);
        if (M.v)
            ro_mat_mul_hermitian(ro_adj(U), out, M);
    } else {
        trace = apply_samples(S, b, whole, U, out, M, w);
    }
    if (!s->deflated.cols)
        return trace;
    RO_ARENA_FRAME(&w->arena);
    const double lift = S->lift * (whole ? 1 : (double)b->count / (double)s->shard.total);
    const ro_mat along = ro_mat_product(&w->arena, ro_adj(s->deflated), U);
    ro_mat_mul(lift, s->deflated, along, 1, out);
    if (M.v)
        ro_mat_mul(lift, ro_adj(along), along, 1, M);
    return trace + lift * (double)s->deflated.cols;
}
