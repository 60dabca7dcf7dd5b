#include "statistics/pca/samples.h"

#include "linalg/vector.h"
#include "statistics/pca/sparse.h"

enum {
    MOST_ROWS = 1024,       /* in a block */
    BLOCK_ENTRIES = 131072, /* what the second cache holds */
    SHARED_ORDER = 320,     /* up to which each thread forms a part of A^T A in its own cache */
    SHARED_ROWS = 128,
    STRIP = 256 /* the inner terms of a large product */
};

static size_t clamp(size_t x, size_t low, size_t high)
{
    return ro_min(ro_max(x, low), high);
}

static const double *dense_row(const ro_samples *s, size_t i)
{
    return s->dense + i * s->n;
}

static ro_status check_row(const ro_samples *s, size_t i)
{
    return ro_samples_are_sparse(s) ? ro_sparse_check_row(&s->sparse, i)
                                    : ro_check_finite(s->n, dense_row(s, i));
}

ro_status ro_samples_check(const ro_samples *s)
{
    for (size_t i = 0; i < s->shard.count; i++)
        RO_TRY(ro_blame_at("sample", s->shard.first + i, check_row(s, i)));
    return RO_OK;
}

/* Runs a job on a pool of its own. */
static ro_status run_here(const ro_job *job, size_t scratch)
{
    if (job->count == 0) {
        if (job->width)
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

static ro_status run_everywhere(const ro_samples *s, const ro_job *job, size_t scratch)
{
    RO_TRY(ro_cluster_agree(s->shard.cluster, run_here(job, scratch)));
    return ro_cluster_sum(s->shard.cluster, job->width, job->sum);
}

/* sum holds that of the samples less s->centre, and that of their squares. */
static ro_status offset_chunk(void *context, size_t begin, size_t end, double *sum, ro_workspace *w)
{
    const ro_samples *s = context;
    double *shifted = ro_scratch(w, s->n);
    for (size_t i = begin; i < end; i++) {
        ro_vec_add(s->n, 1, dense_row(s, i), -1, s->centre, shifted);
        ro_vec_add(s->n, 1, sum, 1, shifted, sum);
        sum[s->n] += ro_vec_dot(s->n, shifted, shifted);
    }
    return RO_OK;
}

/* The sums are taken about the first sample: a large offset then costs no digits, and a constant
 * column has exactly no variance. */
static ro_status sum_dense(const ro_samples *s, double *origin, double *sums)
{
    const size_t n = s->n, grain = ro_max(ro_grain(8 * n), 64);
    const bool first_here = s->shard.first == 0 && s->shard.count > 0;
    if (first_here)
        ro_vec_copy(n, s->dense, origin);
    RO_TRY(ro_cluster_spread(s->shard.cluster, first_here, n, origin));
    const ro_job job = {offset_chunk, (void *)s, s->shard.count, grain, n + 1, sums};
    return run_everywhere(s, &job, n + RO_ARENA_ALIGNMENT);
}

ro_status ro_samples_centre(ro_samples *s, double *centre, double *trace, double *sums)
{
    const size_t n = s->n;
    const double count = (double)s->shard.total;
    s->centre = centre;
    RO_TRY((ro_samples_are_sparse(s) ? ro_sparse_sums : sum_dense)(s, centre, sums));
    const double squares = sums[n];
    if (!(squares < 1e140))
        RO_TRY(ro_cluster_agree(s->shard.cluster, ro_samples_check(s)));
    if (!(squares < 1e140) || (squares < 1e-140 && (squares > 0 || ro_vec_norm(n, sums) > 0)))
        return ro_fail(RO_BAD_ARGUMENT,
                       "the spread of the samples is outside 1e-70 to 1e70: rescale them");
    *trace = squares - ro_vec_dot(n, sums, sums) / count;
    ro_vec_add(n, 1, centre, 1 / count, sums, centre);
    return RO_OK;
}

/* Enough rows to keep the product busy, and else what the cache holds. Sparse samples may be very
 * long. */
size_t ro_samples_block(const ro_samples *s, size_t k)
{
    const size_t least = ro_samples_are_sparse(s) ? 1 : clamp(2 * k, 64, MOST_ROWS);
    return clamp(clamp(BLOCK_ENTRIES / s->n, least, MOST_ROWS), 1, s->shard.total);
}

size_t ro_samples_scratch(const ro_samples *s, size_t k)
{
    const size_t rows = ro_samples_block(s, k);
    return rows * (s->n + 2 * k) + 3 * k + 8UL * RO_ARENA_ALIGNMENT;
}

const ro_batch *ro_samples_part(const ro_samples *s, const ro_batch *b, ro_batch *own)
{
    if (!b)
        return NULL;
    *own = ro_shard_batch(&s->shard, b);
    return own;
}

typedef struct {
    const ro_samples *samples;
    const ro_batch *part;
    size_t at;
    ro_mat rows;
    double *squares; /* of each row */
} gathering;

static void gather_piece(const void *context, double from, double to)
{
    const gathering *g = context;
    const ro_samples *s = g->samples;
    for (size_t k = ro_share(from, g->rows.rows); k < ro_share(to, g->rows.rows); k++) {
        const size_t i = g->part ? ro_batch_index(g->part, g->at + k) : g->at + k;
        double *row = ro_mat_at(g->rows, k, 0);
        if (ro_samples_are_sparse(s))
            ro_sparse_expand(s, i, row);
        else
            ro_vec_add(s->n, 1, dense_row(s, i), -1, s->centre, row);
        if (g->squares)
            g->squares[k] = ro_vec_dot(s->n, row, row);
    }
}

/* The second projection removes the rounding errors of the first, which may dwarf what is left. */
void ro_samples_deflate(const ro_samples *s, ro_mat Z, ro_arena *a)
{
    const ro_mat D = s->deflated;
    for (int pass = 0; D.cols && pass < 2; pass++) {
        RO_ARENA_FRAME(a);
        const ro_mat along = ro_mat_product(a, ro_adj(Z), D);
        if (Z.adjoint)
            ro_mat_mul(-1, along, ro_adj(D), 1, ro_adj(Z));
        else
            ro_mat_mul(-1, D, ro_adj(along), 1, Z);
    }
}

ro_mat ro_samples_gather(const ro_samples *s, const ro_batch *part, size_t at, ro_mat room,
                         double *trace, ro_arena *a)
{
    double squares[MOST_ROWS];
    room.rows = ro_min((part ? part->count : s->shard.count) - at, room.rows);
    ro_split(RO_FLOPS_AN_ENTRY * room.rows * s->n, gather_piece,
             &(gathering){s, part, at, room, trace ? squares : NULL});
    if (s->deflated.cols) {
        ro_samples_deflate(s, ro_adj(room), a);
        ro_rows_dot(room.rows, s->n, room.v, room.v, s->n, squares);
    }
    for (size_t k = 0; trace && k < room.rows; k++)
        *trace += squares[k];
    return room;
}

void ro_samples_total(const ro_samples *s, size_t count, double *number, ro_mat A)
{
    if (number)
        ro_cluster_sum(s->shard.cluster, 1, number);
    if (A.v)
        ro_cluster_spread(s->shard.cluster, count > 0, A.rows * A.cols, A.v);
}

/* ---- Passes over all samples, in blocks of rows */

typedef struct row_pass {
    const ro_samples *samples;
    size_t rows;
    void (*take)(const struct row_pass *pass, ro_mat A, size_t first, double *sum);
    ro_mat U;
    double *scores;
} row_pass;

static ro_status rows_chunk(void *context, size_t begin, size_t end, double *sum, ro_workspace *w)
{
    const row_pass *pass = context;
    ro_mat room = ro_mat_take(&w->arena, RO_REAL, pass->rows, pass->samples->n);
    for (size_t at = begin; at < end; at += pass->rows) {
        room.rows = ro_min(end - at, pass->rows);
        pass->take(pass, ro_samples_gather(pass->samples, NULL, at, room, NULL, &w->arena), at,
                   sum);
    }
    return RO_OK;
}

static ro_status run_rows(row_pass pass, size_t grain, size_t width, double *sum)
{
    const ro_samples *s = pass.samples;
    return run_everywhere(s, &(ro_job){rows_chunk, &pass, s->shard.count, grain, width, sum},
                          pass.rows * (s->n + s->deflated.cols) + 2UL * RO_ARENA_ALIGNMENT);
}

static void add_outer_products(const row_pass *pass, ro_mat A, size_t first, double *sum)
{
    (void)pass, (void)first;
    ro_mat_gram_lower(1, A, 1, ro_mat_real(sum, A.cols, A.cols));
}

/* For a small result each thread sums its own samples. A large one is itself split among them. */
ro_status ro_samples_outer_products(const ro_samples *s, double *out)
{
    const size_t n = s->n, count = s->shard.count;
    const bool small = n <= SHARED_ORDER;
    const size_t rows = small ? SHARED_ROWS : STRIP;
    RO_TRY(run_rows((row_pass){s, rows, .take = add_outer_products},
                    small ? ro_max(ro_max(4 * n, count / 32), 512) : count + 1, n * n, out));
    ro_mat_mirror(ro_mat_real(out, n, n));
    return RO_OK;
}

static void add_squares(const row_pass *pass, ro_mat A, size_t first, double *sum)
{
    (void)pass, (void)first;
    for (size_t i = 0; i < A.rows; i++)
        ro_vec_add_products(A.cols, ro_mat_at(A, i, 0), ro_mat_at(A, i, 0), sum);
}

ro_status ro_samples_column_squares(const ro_samples *s, double *out)
{
    const size_t rows = ro_samples_block(s, 1);
    return run_rows((row_pass){s, rows, .take = add_squares}, rows, s->n, out);
}

static void write_scores(const row_pass *pass, ro_mat A, size_t first, double *sum)
{
    (void)sum;
    const size_t p = pass->U.cols;
    ro_mat_mul(1, A, pass->U, 0, ro_mat_real(pass->scores + first * p, A.rows, p));
}

ro_status ro_samples_scores(const ro_samples *s, ro_mat U, double *out)
{
    const size_t rows = ro_samples_block(s, 1);
    return run_rows((row_pass){s, rows, write_scores, U, out}, rows, 0, NULL);
}

/* ---- Passes over few long samples, in strips of columns */

typedef struct {
    const ro_samples *samples;
    ro_mat V, out; /* absent for A A^T */
} column_pass;

static ro_status columns_chunk(void *context, size_t begin, size_t end, double *sum,
                               ro_workspace *w)
{
    enum { AHEAD = 2 }; /* rows that are fetched, as the processor sees no pattern in a strip */
    const column_pass *pass = context;
    const ro_samples *s = pass->samples;
    const size_t count = s->shard.count;
    double *room = ro_scratch(w, count * STRIP);
    for (size_t at = begin; at < end; at += STRIP) {
        const ro_mat A = ro_mat_real(room, count, ro_min(end - at, STRIP));
        for (size_t i = 0; i < count; i++) {
            for (size_t j = 0; i + AHEAD < count && j < A.cols; j += RO_ARENA_ALIGNMENT)
                __builtin_prefetch(dense_row(s, i + AHEAD) + at + j);
            ro_vec_add(A.cols, 1, dense_row(s, i) + at, -1, s->centre + at, ro_mat_at(A, i, 0));
        }
        if (pass->V.v)
            ro_mat_mul(1, ro_adj(A), pass->V, 0,
                       ro_mat_block(pass->out, at, 0, A.cols, pass->out.cols));
        else
            ro_mat_gram_lower(1, ro_adj(A), 1, ro_mat_real(sum, count, count));
    }
    return RO_OK;
}

static ro_status run_columns(column_pass pass, size_t grain, size_t width, double *sum)
{
    const ro_samples *s = pass.samples;
    return run_here(&(ro_job){columns_chunk, &pass, s->n, grain, width, sum},
                    s->shard.count * STRIP + RO_ARENA_ALIGNMENT);
}

/* Threads have sums of their own only while those are small beside the samples, and an even
 * number of equal chunks keeps two busy. */
ro_status ro_samples_inner_products(const ro_samples *s, double *out)
{
    const size_t count = s->shard.count,
                 chunks = clamp(s->n / ro_max(8 * count, STRIP) / 2 * 2, 1, 8);
    return run_columns((column_pass){.samples = s}, (s->n + chunks - 1) / chunks, count * count,
                       out);
}

ro_status ro_samples_combine(const ro_samples *s, ro_mat V, ro_mat out)
{
    return run_columns((column_pass){s, V, out}, STRIP, 0, NULL);
}

double ro_samples_residual(const ro_samples *s, const ro_batch *b, ro_mat U, ro_mat grad,
                           ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const ro_mat room = ro_mat_take(a, RO_REAL, ro_samples_block(s, U.cols), s->n);
    double sum = 0;
    ro_batch own;
    b = ro_samples_part(s, b, &own);
    const size_t count = b ? b->count : s->shard.count;
    for (size_t at = 0; at < count; at += room.rows) {
        RO_ARENA_FRAME(a);
        const ro_mat A = ro_samples_gather(s, b, at, room, NULL, a);
        const ro_mat scores = ro_mat_product(a, A, U);
        ro_mat_mul(-1, scores, ro_adj(U), 1, A);
        sum += ro_mat_dot(A, A);
        if (grad.v)
            ro_mat_mul(-2, ro_adj(A), scores, 1, grad);
    }
    ro_samples_total(s, count, &sum, grad);
    return sum;
}
