#include "problems/scatter.h"

#include "linalg/vector.h"

#include <stdlib.h>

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
    return clamp(clamp(131072 / s->n, clamp(2 * k, 64, 1024), 1024), 1, s->count);
}

/* The centred samples of the batch from position `at`, as many as `room` holds. */
static ro_mat gather(const ro_scatter *s, const ro_batch *b, size_t at, ro_mat room)
{
    room.rows = clamp((b ? b->count : s->count) - at, 0, room.rows);
    for (size_t k = 0; k < room.rows; k++)
        ro_vec_add(s->n, 1, sample(s, b ? ro_batch_index(b, at + k) : at + k), -1, s->centre,
                   ro_mat_at(room, k, 0));
    return room;
}

ro_status ro_scatter_form(ro_scatter *s, double *matrix)
{
    const size_t rows = block_rows(s, s->n);
    const ro_mat room = ro_mat_real(ro_doubles(rows * s->n), rows, s->n);
    const ro_mat S = ro_mat_real(matrix, s->n, s->n);
    if (!room.v)
        return ro_no_memory();
    for (size_t at = 0; at < s->count; at += rows)
        ro_mat_gram_lower(1, gather(s, NULL, at, room), at ? 1 : 0, S);
    free(room.v);
    ro_mat_mirror(S);
    s->matrix = matrix;
    s->trace = ro_mat_trace(S);
    return RO_OK;
}

size_t ro_scatter_scratch(const ro_scatter *s, size_t k)
{
    return block_rows(s, k) * (s->n + k) + (size_t)2 * RO_ARENA_ALIGNMENT;
}

double ro_scatter_apply(const ro_scatter *s, const ro_batch *b, ro_mat U, ro_mat out, ro_arena *a)
{
    const size_t count = b ? b->count : s->count;
    if (s->matrix && count == s->count) {
        ro_mat_mul(1, ro_mat_real(s->matrix, s->n, s->n), U, 0, out);
        return s->trace;
    }
    RO_ARENA_FRAME(a);
    const ro_mat room = ro_mat_take(a, RO_REAL, block_rows(s, U.cols), s->n);
    double trace = 0;
    for (size_t at = 0; at < count; at += room.rows) {
        RO_ARENA_FRAME(a);
        const ro_mat A = gather(s, b, at, room);
        trace += ro_mat_dot(A, A);
        ro_mat_mul(1, ro_adj(A), ro_mat_product(a, A, U), at ? 1 : 0, out);
    }
    return trace;
}

double ro_scatter_residual(const ro_scatter *s, ro_mat U, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const ro_mat room = ro_mat_take(a, RO_REAL, block_rows(s, U.cols), s->n);
    double sum = 0;
    for (size_t at = 0; at < s->count; at += room.rows) {
        RO_ARENA_FRAME(a);
        const ro_mat A = gather(s, NULL, at, room);
        ro_mat_mul(-1, ro_mat_product(a, A, U), ro_adj(U), 1, A);
        sum += ro_mat_dot(A, A);
    }
    return sum;
}
