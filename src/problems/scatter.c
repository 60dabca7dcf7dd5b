#include "problems/scatter.h"

#include "linalg/split.h"
#include "linalg/vector.h"

#include <stdlib.h>

enum { MOST_ROWS = 1024 }; /* in a block */

static const double *sample(const ro_scatter *s, size_t i)
{
    return s->samples + i * s->n;
}

/* The sums are taken about the first sample: a large offset then costs no digits, and a constant
 * column has exactly no variance. */
ro_status ro_scatter_centre(ro_scatter *s, double *centre)
{
    const size_t n = s->n;
    double *shifted = ro_doubles(n);
    if (!shifted)
        return ro_no_memory();
    double squares = 0;
    ro_vec_zero(n, centre);
    for (size_t i = 0; i < s->count; i++) {
        ro_vec_add(n, 1, sample(s, i), -1, sample(s, 0), shifted);
        ro_vec_add(n, 1, centre, 1, shifted, centre);
        squares += ro_vec_dot(n, shifted, shifted);
    }
    free(shifted);
    for (size_t i = 0; !(squares < 1e140) && i < s->count; i++)
        RO_TRY(ro_blame_at("sample", i, ro_check_finite(n, sample(s, i))));
    if (!(squares < 1e140) || (squares < 1e-140 && (squares > 0 || ro_vec_norm(n, centre) > 0)))
        return ro_fail(RO_BAD_ARGUMENT,
                       "the spread of the samples is outside 1e-70 to 1e70: rescale them");
    s->trace = squares - ro_vec_dot(n, centre, centre) / (double)s->count;
    ro_vec_add(n, 1, sample(s, 0), 1 / (double)s->count, centre, centre);
    s->centre = centre;
    return RO_OK;
}

static size_t clamp(size_t x, size_t low, size_t high)
{
    return x < low ? low : x > high ? high : x;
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
        g->squares[k] = ro_vec_dot(n, row, row);
    }
}

/* The centred samples of the batch from position `at`, as many as `room` holds. Their squared
 * lengths are added to *trace. */
static ro_mat gather(const ro_scatter *s, const ro_batch *b, size_t at, ro_mat room, double *trace)
{
    enum { FLOPS_A_READ = 32 }; /* from memory */
    double squares[MOST_ROWS] = {0}, sum = 0;
    room.rows = clamp((b ? b->count : s->count) - at, 0, room.rows);
    ro_split(FLOPS_A_READ * room.rows * s->n, gather_piece, &(gathering){s, b, at, room, squares});
    for (size_t k = 0; k < room.rows; k++)
        sum += squares[k];
    *trace += sum;
    return room;
}

ro_status ro_scatter_form(ro_scatter *s, double *matrix)
{
    const size_t rows = block_rows(s, s->n);
    const ro_mat room = ro_mat_real(ro_doubles(rows * s->n), rows, s->n);
    const ro_mat S = ro_mat_real(matrix, s->n, s->n);
    if (!room.v)
        return ro_no_memory();
    s->trace = 0;
    for (size_t at = 0; at < s->count; at += rows)
        ro_mat_gram_lower(1, gather(s, NULL, at, room, &s->trace), at ? 1 : 0, S);
    free(room.v);
    ro_mat_mirror(S);
    s->matrix = matrix;
    return RO_OK;
}

size_t ro_scatter_scratch(const ro_scatter *s, size_t k)
{
    return block_rows(s, k) * (s->n + k) + (size_t)2 * RO_ARENA_ALIGNMENT;
}

double ro_scatter_apply(const ro_scatter *s, const ro_batch *b, ro_mat U, ro_mat out, ro_mat M,
                        ro_arena *a)
{
    const size_t count = b ? b->count : s->count;
    if (s->matrix && count == s->count) {
        ro_mat_mul(1, ro_mat_real(s->matrix, s->n, s->n), U, 0, out);
        if (M.v) {
            ro_mat_mul_lower(1, ro_adj(U), out, 0, M);
            ro_mat_mirror(M);
        }
        return s->trace;
    }
    RO_ARENA_FRAME(a);
    const ro_mat room = ro_mat_take(a, RO_REAL, block_rows(s, U.cols), s->n);
    double trace = 0;
    for (size_t at = 0; at < count; at += room.rows) {
        RO_ARENA_FRAME(a);
        const ro_mat A = gather(s, b, at, room, &trace), scores = ro_mat_product(a, A, U);
        ro_mat_mul(1, ro_adj(A), scores, at ? 1 : 0, out);
        if (M.v)
            ro_mat_gram_lower(1, scores, at ? 1 : 0, M);
    }
    if (M.v)
        ro_mat_mirror(M);
    return trace;
}

double ro_scatter_residual(const ro_scatter *s, const ro_batch *b, ro_mat U, ro_mat grad,
                           ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const ro_mat room = ro_mat_take(a, RO_REAL, block_rows(s, U.cols), s->n);
    double sum = 0, trace = 0;
    for (size_t at = 0; at < (b ? b->count : s->count); at += room.rows) {
        RO_ARENA_FRAME(a);
        const ro_mat A = gather(s, b, at, room, &trace), scores = ro_mat_product(a, A, U);
        ro_mat_mul(-1, scores, ro_adj(U), 1, A);
        sum += ro_mat_dot(A, A);
        if (grad.v)
            ro_mat_mul(-2, ro_adj(A), scores, 1, grad);
    }
    return sum;
}
