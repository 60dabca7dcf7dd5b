#include "statistics/pca/sparse.h"

#include "linalg/vector.h"

#include <math.h>
#include <stdlib.h>

static ro_sparse_row row_of(const ro_sparse *m, size_t i)
{
    const size_t first = m->row_starts[i], count = m->row_starts[i + 1] - first;
    return count ? (ro_sparse_row){count, m->columns + first, m->values + first}
                 : (ro_sparse_row){0};
}

ro_status ro_sparse_check(const ro_sparse *m)
{
    RO_NEED(m->row_starts);
    for (size_t i = 0; i < m->rows; i++)
        if (m->row_starts[i + 1] < m->row_starts[i])
            return ro_fail(RO_BAD_ARGUMENT, "row_starts falls after row %zu", i);
    if (m->row_starts[m->rows] == m->row_starts[0])
        return RO_OK;
    RO_NEED(m->columns);
    RO_NEED(m->values);
    for (size_t i = 0; i < m->rows; i++)
        for (size_t first = m->row_starts[i], e = first; e < m->row_starts[i + 1]; e++) {
            if (m->columns[e] >= m->cols)
                return ro_fail(RO_BAD_ARGUMENT, "row %zu has column %zu, and there are %zu", i,
                               m->columns[e], m->cols);
            if (e > first && m->columns[e] <= m->columns[e - 1])
                return ro_fail(RO_BAD_ARGUMENT,
                               "the columns of row %zu do not rise: sort them, and add up repeats",
                               i);
        }
    return RO_OK;
}

ro_status ro_sparse_check_row(const ro_sparse *m, size_t i)
{
    const ro_sparse_row a = row_of(m, i);
    for (size_t e = 0; e < a.count; e++)
        if (!isfinite(a.values[e]))
            return ro_fail(RO_BAD_ARGUMENT, "entry %zu is not finite", a.columns[e]);
    return RO_OK;
}

/* stored = point in the columns that every row stores, and 0 in the others. */
static ro_status keep_full_columns(const ro_samples *s, const double *point, double *stored)
{
    const ro_sparse *m = &s->sparse;
    ro_vec_zero(s->n, stored);
    for (size_t e = m->row_starts[0]; e < m->row_starts[m->rows]; e++)
        stored[m->columns[e]]++;
    RO_TRY(ro_cluster_sum(s->shard.cluster, s->n, stored));
    for (size_t j = 0; j < s->n; j++)
        stored[j] = stored[j] == (double)s->shard.total ? point[j] : 0;
    return RO_OK;
}

ro_status ro_sparse_sums(const ro_samples *s, double *origin, double *sums)
{
    const bool first_here = s->shard.first == 0 && s->shard.count > 0;
    const ro_sparse_row first = first_here ? row_of(&s->sparse, 0) : (ro_sparse_row){0};
    ro_vec_zero(s->n, sums);
    for (size_t e = 0; e < first.count; e++)
        sums[first.columns[e]] = first.values[e];
    RO_TRY(ro_cluster_sum(s->shard.cluster, s->n, sums));
    RO_TRY(keep_full_columns(s, sums, origin));

    ro_vec_zero(s->n + 1, sums);
    for (size_t i = 0; i < s->shard.count; i++) {
        const ro_sparse_row a = row_of(&s->sparse, i);
        double squares = 0;
        for (size_t e = 0; e < a.count; e++) {
            const double value = a.values[e] - origin[a.columns[e]];
            sums[a.columns[e]] += value;
            squares += value * value;
        }
        sums[s->n] += squares;
    }
    return ro_cluster_sum(s->shard.cluster, s->n + 1, sums);
}

void ro_sparse_expand(const ro_samples *s, size_t i, double *row)
{
    const ro_sparse_row a = row_of(&s->sparse, i);
    ro_vec_scale(s->n, -1, s->centre, row);
    for (size_t e = 0; e < a.count; e++)
        row[a.columns[e]] += a.values[e];
}

ro_status ro_sparse_split_centre(const ro_samples *s, ro_sparse_centre *c)
{
    RO_TRY(keep_full_columns(s, s->centre, c->stored));
    ro_vec_add(s->n, 1, s->centre, -1, c->stored, c->implicit);
    c->any_stored = !ro_vec_within(s->n, c->stored, 0, 0);
    return RO_OK;
}

enum { RUN = 256, MOST_COLUMNS = 64 };

/* The entries of a from `at`, less their stored centre: all, or as many as `room` holds. */
static ro_sparse_row run_of(ro_sparse_row a, const ro_sparse_centre *c, size_t at, double *room)
{
    if (!c->any_stored)
        return a;
    const ro_sparse_row run = {ro_min(a.count - at, RUN), a.columns + at, room};
    for (size_t e = 0; e < run.count; e++)
        room[e] = a.values[at + e] - c->stored[run.columns[e]];
    return run;
}

/* score = a U - offset */
static void score_row(ro_sparse_row a, const ro_sparse_centre *c, ro_mat U, const double *offset,
                      double *score)
{
    double room[RUN];
    ro_vec_scale(U.cols, -1, offset, score);
    for (size_t at = 0; at < a.count;) {
        const ro_sparse_row run = run_of(a, c, at, room);
        ro_kernels.dense->gather(&run, U.cols, U.v, U.stride, score);
        at += run.count;
    }
}

typedef struct {
    const ro_samples *samples;
    const ro_sparse_centre *centre;
    const ro_batch *part;
    ro_mat U, out;
    double *room; /* of their size */
} application;

static size_t rows_in(const ro_samples *s, const ro_batch *part)
{
    return part ? part->count : s->shard.count;
}

static ro_sparse_row row_at(const ro_samples *s, const ro_batch *part, size_t k)
{
    return row_of(&s->sparse, part ? ro_batch_index(part, k) : k);
}

static void apply_columns(const application *job, ro_mat U, ro_mat out)
{
    const ro_samples *s = job->samples;
    const ro_mat implicit = ro_mat_real(job->centre->implicit, 1, s->n);
    double offset[MOST_COLUMNS], score[MOST_COLUMNS], total[MOST_COLUMNS] = {0}, room[RUN];
    ro_mat_mul(1, implicit, U, 0, ro_mat_real(offset, 1, U.cols));
    ro_mat_zero(out);
    for (size_t k = 0; k < rows_in(s, job->part); k++) {
        const ro_sparse_row a = row_at(s, job->part, k);
        score_row(a, job->centre, U, offset, score);
        ro_vec_add(U.cols, 1, total, 1, score, total);
        for (size_t at = 0; at < a.count;) {
            const ro_sparse_row run = run_of(a, job->centre, at, room);
            ro_kernels.dense->scatter(&run, U.cols, score, out.v, out.stride);
            at += run.count;
        }
    }
    ro_mat_mul(-1, ro_adj(implicit), ro_mat_real(total, 1, U.cols), 1, out);
}

/* Each thread takes some columns of U through all the samples, so no sums are shared. All but the
 * first sum in rooms of their own, or prefetches would take their cache lines from each other. */
static void apply_piece(const void *context, double from, double to)
{
    const application *job = context;
    const size_t n = job->U.rows, first = ro_share(from, job->U.cols),
                 end = ro_share(to, job->U.cols);
    for (size_t j = first; j < end; j += MOST_COLUMNS) {
        const size_t width = ro_min(end - j, MOST_COLUMNS);
        const ro_mat out = ro_mat_block(job->out, 0, j, n, width);
        const ro_mat sums = first ? ro_mat_real(job->room + first * n, n, width) : out;
        apply_columns(job, ro_mat_block(job->U, 0, j, n, width), sums);
        if (first)
            ro_mat_copy(sums, out);
    }
}

void ro_sparse_apply(const ro_samples *s, const ro_sparse_centre *c, const ro_batch *part, ro_mat U,
                     ro_mat out, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const ro_sparse *m = &s->sparse;
    const size_t per_row = (m->row_starts[m->rows] - m->row_starts[0]) / ro_max(m->rows, 1) + 1;
    ro_split(RO_FLOPS_AN_ENTRY * (rows_in(s, part) * per_row + s->n) * U.cols, apply_piece,
             &(const application){s, c, part, U, out, ro_arena_take(a, s->n * U.cols)});
}

double ro_sparse_trace(const ro_samples *s, const ro_sparse_centre *c, const ro_batch *part)
{
    double sum = (double)rows_in(s, part) * ro_vec_dot(s->n, c->implicit, c->implicit);
    for (size_t k = 0; k < rows_in(s, part); k++) {
        const ro_sparse_row a = row_at(s, part, k);
        for (size_t e = 0; e < a.count; e++) {
            const double value = a.values[e] - c->stored[a.columns[e]];
            sum += value * (value - 2 * c->implicit[a.columns[e]]);
        }
    }
    return sum;
}

ro_status ro_sparse_scores(const ro_samples *s, ro_mat U, double *out, double *trace)
{
    const size_t n = s->n;
    double *room = ro_doubles(2 * n + U.cols);
    if (!room)
        return ro_no_memory();
    ro_sparse_centre c = {room, room + n, false};
    const ro_status status = ro_sparse_split_centre(s, &c);
    const ro_mat offset = ro_mat_real(room + 2 * n, 1, U.cols);
    ro_mat_mul(1, ro_mat_real(c.implicit, 1, n), U, 0, offset);
    for (size_t i = 0; i < s->shard.count; i++)
        score_row(row_of(&s->sparse, i), &c, U, offset.v, out + i * U.cols);
    *trace = ro_sparse_trace(s, &c, NULL);
    free(room);
    return status;
}
