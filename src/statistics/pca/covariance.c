#include "statistics/pca/covariance.h"

#include "base/parallel.h"
#include "linalg/vector.h"

#include <stdlib.h>

enum {
    MOST_ROWS = 1024,   /* in a block */
    SHARED_ORDER = 320, /* up to which each thread forms a part of S in its own cache */
    /* A thin product is bound by memory. Each thread then takes chunks of the samples, in blocks
     * that stay in its own cache. */
    THIN_COLUMNS = 48,
    THIN_ROWS = 48,
    CHUNK_ROWS = 240,
    FEWEST_SHARED_ROWS = 96
};

static const double *sample(const ro_scatter *s, size_t i)
{
    return s->samples + i * s->n;
}

static ro_status check_samples(const ro_scatter *s)
{
    for (size_t i = 0; i < s->shard.count; i++)
        RO_TRY(ro_blame_at("sample", s->shard.first + i, ro_check_finite(s->n, sample(s, i))));
    return RO_OK;
}

/* Runs a job over this rank's samples, on a pool of its own. */
static ro_status run_once(const ro_job *job, size_t scratch)
{
    if (job->count == 0) {
        ro_vec_zero(job->width, job->sum);
        return RO_OK;
    }
    ro_thread_pool *pool;
    const bool shared = job->count > job->grain;
    const size_t threads = shared ? ro_split_threads() : 1;
    RO_TRY(ro_thread_pool_create(&pool, threads, scratch, shared ? job->width : 0));
    const ro_status status = ro_thread_pool_run(pool, threads, job);
    ro_thread_pool_destroy(pool);
    return status;
}

/* sum holds that of the samples less s->centre, and that of their squares. */
static ro_status offset_chunk(void *context, size_t begin, size_t end, double *sum, ro_workspace *w)
{
    const ro_scatter *s = context;
    double *shifted = ro_scratch(w, s->n);
    for (size_t i = begin; i < end; i++) {
        ro_vec_add(s->n, 1, sample(s, i), -1, s->centre, shifted);
        ro_vec_add(s->n, 1, sum, 1, shifted, sum);
        sum[s->n] += ro_vec_dot(s->n, shifted, shifted);
    }
    return RO_OK;
}

/* The sums are taken about the first sample: a large offset then costs no digits, and a constant
 * column has exactly no variance. */
ro_status ro_scatter_centre(ro_scatter *s, double *centre, double *sums)
{
    const ro_cluster *c = s->shard.cluster;
    const size_t n = s->n, grain = ro_max(ro_grain(8 * n), 64);
    const bool first_here = s->shard.first == 0 && s->shard.count > 0;
    if (first_here)
        ro_vec_copy(n, sample(s, 0), centre);
    RO_TRY(ro_cluster_spread(c, first_here, n, centre));
    s->centre = centre;
    const ro_job job = {offset_chunk, s, s->shard.count, grain, n + 1, sums};
    RO_TRY(ro_cluster_agree(c, run_once(&job, n + RO_ARENA_ALIGNMENT)));
    RO_TRY(ro_cluster_sum(c, n + 1, sums));
    const double squares = sums[n];
    if (!(squares < 1e140))
        RO_TRY(ro_cluster_agree(c, check_samples(s)));
    if (!(squares < 1e140) || (squares < 1e-140 && (squares > 0 || ro_vec_norm(n, sums) > 0)))
        return ro_fail(RO_BAD_ARGUMENT,
                       "the spread of the samples is outside 1e-70 to 1e70: rescale them");
    s->trace = squares - ro_vec_dot(n, sums, sums) / (double)s->count;
    ro_vec_add(n, 1, centre, 1 / (double)s->count, sums, centre);
    s->near_origin = (double)s->count * ro_vec_dot(n, centre, centre) < 16 * s->trace;
    return RO_OK;
}

static size_t clamp(size_t x, size_t low, size_t high)
{
    return ro_min(ro_max(x, low), high);
}

/* Enough rows to keep a product with k columns busy, and else what the cache holds. */
static size_t block_rows(const ro_scatter *s, size_t k)
{
    return clamp(clamp(131072 / s->n, clamp(2 * k, 64, MOST_ROWS), MOST_ROWS), 1, s->count);
}

typedef struct {
    const ro_scatter *scatter;
    const ro_batch *batch;
    size_t at;
    ro_mat rows;
    double *squares; /* of each row */
} gathering;

static void gather_piece(const void *context, double from, double to)
{
    const gathering *g = context;
    const size_t n = g->rows.cols;
    for (size_t k = ro_share(from, g->rows.rows); k < ro_share(to, g->rows.rows); k++) {
        const size_t i = g->batch ? ro_batch_index(g->batch, g->at + k) : g->at + k;
        double *row = ro_mat_at(g->rows, k, 0);
        ro_vec_add(n, 1, sample(g->scatter, i), -1, g->scatter->centre, row);
        if (g->squares)
            g->squares[k] = ro_vec_dot(n, row, row);
    }
}

/* The centred samples of the batch from position `at`, as many as `room` holds. Their squared
 * lengths are added to *trace, unless that is NULL. */
static ro_mat gather(const ro_scatter *s, const ro_batch *b, size_t at, ro_mat room, double *trace)
{
    double squares[MOST_ROWS];
    room.rows = clamp((b ? b->count : s->shard.count) - at, 0, room.rows);
    ro_split(RO_FLOPS_AN_ENTRY * room.rows * s->n, gather_piece,
             &(gathering){s, b, at, room, trace ? squares : NULL});
    for (size_t k = 0; trace && k < room.rows; k++)
        *trace += squares[k];
    return room;
}

/* Sums over the ranks what `count` samples gave here: a number, and a matrix unless it is absent.
 * A failure leaves NaN. */
static void total(const ro_scatter *s, size_t count, double *number, ro_mat A)
{
    if (number)
        ro_cluster_sum(s->shard.cluster, 1, number);
    if (A.v)
        ro_cluster_spread(s->shard.cluster, count > 0, A.rows * A.cols, A.v);
}

/* The part of b that lies here, in *own; NULL for all samples. */
static const ro_batch *part_of(const ro_scatter *s, const ro_batch *b, ro_batch *own)
{
    if (!b)
        return NULL;
    *own = ro_shard_batch(&s->shard, b);
    return own;
}

/* Few enough that a block stays in the second cache, unless S has left it anyway. */
static size_t forming_rows(const ro_scatter *s)
{
    return s->n <= SHARED_ORDER ? 128 : block_rows(s, s->n);
}

/* sum holds S's lower triangle. */
static ro_status form_chunk(void *context, size_t begin, size_t end, double *sum, ro_workspace *w)
{
    const ro_scatter *s = context;
    const size_t rows = forming_rows(s);
    ro_mat room = ro_mat_take(&w->arena, RO_REAL, rows, s->n);
    for (size_t at = begin; at < end; at += rows) {
        room.rows = ro_min(end - at, rows);
        ro_mat_gram_lower(1, gather(s, NULL, at, room, NULL), 1, ro_mat_real(sum, s->n, s->n));
    }
    return RO_OK;
}

/* For a small S each thread sums its own samples. A large one is itself split among them. */
ro_status ro_scatter_form(ro_scatter *s, double *matrix)
{
    const size_t n = s->n, count = s->shard.count;
    const size_t grain = n <= SHARED_ORDER ? ro_max(ro_max(4 * n, count / 32), 512) : count + 1;
    const ro_job job = {form_chunk, s, count, grain, n * n, matrix};
    RO_TRY(ro_cluster_agree(s->shard.cluster,
                            run_once(&job, forming_rows(s) * n + RO_ARENA_ALIGNMENT)));
    const ro_mat S = ro_mat_real(matrix, n, n);
    ro_mat_mirror(S);
    s->matrix = matrix;
    total(s, count, NULL, S);
    s->trace = ro_mat_trace(S);
    return RO_OK;
}

size_t ro_scatter_scratch(const ro_scatter *s, size_t k)
{
    return block_rows(s, k) * (s->n + k) + (s->n + k + 1) * k + 5UL * RO_ARENA_ALIGNMENT;
}

typedef struct {
    const ro_scatter *scatter;
    const ro_batch *batch;
    ro_mat U;
    bool in_place; /* the samples are read where they lie, and only their scores are centred */
} application;

/* A block of samples, and their centred scores in `scores`. Over all samples the scores add up to
 * zero, so A^T scores is the same whether or not A is centred. */
static ro_mat score(const application *job, size_t at, ro_mat room, ro_mat offset, ro_mat scores,
                    double *trace)
{
    const ro_scatter *s = job->scatter;
    const ro_mat A = job->in_place ? ro_mat_real(sample(s, at), room.rows, s->n)
                                   : gather(s, job->batch, at, room, trace);
    ro_mat_mul(1, A, job->U, 0, scores);
    for (size_t i = 0; job->in_place && i < A.rows; i++)
        ro_vec_add(scores.cols, 1, ro_mat_at(scores, i, 0), -1, offset.v, ro_mat_at(scores, i, 0));
    return A;
}

/* S U, M's lower triangle and the trace, over positions `begin` to `end` of the batch. */
static double apply_blocks(const application *job, size_t begin, size_t end, size_t rows,
                           ro_mat out, ro_mat M, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    ro_mat room = ro_mat_take(a, RO_REAL, rows, job->U.rows), offset = {0};
    if (job->in_place)
        offset = ro_mat_product(a, ro_mat_real(job->scatter->centre, 1, room.cols), job->U);
    double trace = 0;
    for (size_t at = begin; at < end; at += rows) {
        RO_ARENA_FRAME(a);
        room.rows = clamp(end - at, 0, rows);
        const ro_mat scores = ro_mat_take(a, RO_REAL, room.rows, job->U.cols);
        const ro_mat A = score(job, at, room, offset, scores, &trace);
        ro_mat_mul(1, ro_adj(A), scores, at > begin ? 1 : 0, out);
        if (M.v)
            ro_mat_gram_lower(1, scores, at > begin ? 1 : 0, M);
    }
    return trace;
}

/* A sum holds S U, M and the trace, one after another. */
static size_t sum_width(size_t n, size_t k)
{
    return (n + k) * k + 1;
}

static ro_status apply_chunk(void *context, size_t begin, size_t end, double *sum, ro_workspace *w)
{
    const application *job = context;
    const size_t n = job->U.rows, k = job->U.cols;
    sum[sum_width(n, k) - 1] = apply_blocks(job, begin, end, THIN_ROWS, ro_mat_real(sum, n, k),
                                            ro_mat_real(sum + n * k, k, k), &w->arena);
    return RO_OK;
}

ro_status ro_scatter_reserve_threads(ro_scatter *s, size_t k)
{
    if (k > THIN_COLUMNS || s->shard.count < FEWEST_SHARED_ROWS)
        return RO_OK;
    const size_t scratch = (THIN_ROWS + 1) * (s->n + k) + 3UL * RO_ARENA_ALIGNMENT;
    return ro_thread_pool_create(&s->pool, ro_default_threads(), scratch, sum_width(s->n, k));
}

static double apply_on_threads(application *job, size_t count, ro_mat out, ro_mat M,
                               ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const size_t n = out.rows, k = out.cols, width = sum_width(n, k);
    double *sum = ro_scratch(w, width);
    ro_thread_pool_run(
        job->scatter->pool, ro_workspace_threads(w),
        &(ro_job){apply_chunk, job, count, ro_min((count + 1) / 2, CHUNK_ROWS), width, sum});
    ro_mat_copy(ro_mat_real(sum, n, k), out);
    if (M.v)
        ro_mat_copy(ro_mat_real(sum + n * k, k, k), M);
    return sum[width - 1];
}

double ro_scatter_apply(const ro_scatter *s, const ro_batch *b, ro_mat U, ro_mat out, ro_mat M,
                        ro_workspace *w)
{
    const bool whole = !b || b->count == s->count;
    if (s->matrix && whole) {
        ro_mat_mul(1, ro_mat_real(s->matrix, s->n, s->n), U, 0, out);
        if (M.v) {
            ro_mat_mul_lower(1, ro_adj(U), out, 0, M);
            ro_mat_mirror(M);
        }
        return s->trace;
    }
    ro_batch own;
    application job = {s, part_of(s, b, &own), U, s->near_origin && whole};
    const size_t count = b ? own.count : s->shard.count;
    double trace =
        s->pool && count >= FEWEST_SHARED_ROWS && count * U.rows * U.cols >= RO_SPLIT_FLOPS
            ? apply_on_threads(&job, count, out, M, w)
            : apply_blocks(&job, 0, count, block_rows(s, U.cols), out, M, &w->arena);
    if (M.v)
        ro_mat_mirror(M);
    total(s, count, &trace, out);
    total(s, count, NULL, M);
    return job.in_place ? s->trace : trace;
}

double ro_scatter_residual(const ro_scatter *s, const ro_batch *b, ro_mat U, ro_mat grad,
                           ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const ro_mat room = ro_mat_take(a, RO_REAL, block_rows(s, U.cols), s->n);
    double sum = 0;
    ro_batch own;
    b = part_of(s, b, &own);
    const size_t count = b ? b->count : s->shard.count;
    for (size_t at = 0; at < count; at += room.rows) {
        RO_ARENA_FRAME(a);
        const ro_mat A = gather(s, b, at, room, NULL), scores = ro_mat_product(a, A, U);
        ro_mat_mul(-1, scores, ro_adj(U), 1, A);
        sum += ro_mat_dot(A, A);
        if (grad.v)
            ro_mat_mul(-2, ro_adj(A), scores, 1, grad);
    }
    total(s, count, &sum, grad);
    return sum;
}
