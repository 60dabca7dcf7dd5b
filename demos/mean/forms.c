#include "mean/forms.h"

#include "cli/memory.h"
#include "compare/ranks.h"
#include "mean/descriptor.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { JUDGED = 100 }; /* the first blocks of a file, by which its form is judged */

static size_t parts_of(const array *a)
{
    return a->is_complex ? 2 : 1;
}

/* Starts a stack of n x n for the samples of `a`. */
static ro_status allocate_stack(const array *a, size_t n, array *stack)
{
    *stack = (array){3,         {a->shape[0], n, n},        NULL, a->first, a->total,
                     a->stored, .is_complex = a->is_complex};
    return array_allocate(stack);
}

/* The file's first n x n blocks that lie on this rank. */
static size_t judged_blocks(const array *a, size_t n)
{
    const size_t block = n * n * parts_of(a), first = a->first * array_sample_size(a) / block;
    return size_min(array_size(a) / block, JUDGED - size_min(first, JUDGED));
}

/* ---- Triangles */

static bool has_empty_lower_triangle(const array *a, size_t n, const double *x)
{
    for (size_t i = 1; i < n; i++)
        for (size_t j = 0; j < i * parts_of(a); j++)
            if (x[i * n * parts_of(a) + j] != 0)
                return false;
    return true;
}

static ro_status mirror_upper_triangles(array *a)
{
    const size_t n = a->shape[1], parts = parts_of(a);
    for (size_t k = 0; k < a->shape[0]; k++) {
        double *x = a->values + k * n * n * parts;
        if (!has_empty_lower_triangle(a, n, x))
            return FAIL(RO_BAD_ARGUMENT,
                        "sample %zu (counting from 0) has entries below its diagonal, which "
                        "--upper would lose",
                        a->first + k);
        for (size_t i = 1; i < n; i++)
            for (size_t j = 0; j < i; j++)
                for (size_t p = 0; p < parts; p++)
                    x[(i * n + j) * parts + p] = (p ? -1 : 1) * x[(j * n + i) * parts + p];
    }
    return RO_OK;
}

/* The n for which n (n + 1) / 2 is `entries`, or 0. */
static size_t triangle_order(size_t entries)
{
    const size_t n = (size_t)sqrt(2 * (double)entries);
    return n * (n + 1) / 2 == entries ? n : 0;
}

static ro_status unpack_triangles(array *a, size_t n)
{
    array stack;
    TRY(allocate_stack(a, n, &stack));
    const size_t parts = parts_of(a);
    const double *next = a->values;
    memset(stack.values, 0, array_size(&stack) * sizeof *next);
    for (size_t row = 0; row < a->shape[0] * n; row++) {
        const size_t length = (n - row % n) * parts;
        memcpy(stack.values + (row + 1) * n * parts - length, next, length * sizeof *next);
        next += length;
    }
    array_free(a);
    *a = stack;
    return RO_OK;
}

/* ---- Tables */

/* The share of the file's first n x n blocks that are symmetric, or with `upper` triangular. */
static ro_status fitting_share(const array *a, size_t n, bool upper, double *share)
{
    double counts[2] = {0, (double)judged_blocks(a, n)};
    for (size_t i = 0; i < judged_blocks(a, n); i++) {
        const double *x = a->values + i * n * n * parts_of(a);
        counts[0] += upper ? has_empty_lower_triangle(a, n, x)
                           : ro_covariance_check_symmetry(n, a->is_complex, x) == RO_OK;
    }
    TRY(ranks_sum(2, counts));
    *share = counts[0] / counts[1];
    return RO_OK;
}

/* A table has a matrix in each row, or its matrices one under another. Where its shape allows
 * both, symmetry tells. */
static ro_status fold_table(array *a, bool upper)
{
    const size_t width = array_sample_size(a) / parts_of(a),
                 root = (size_t)lround(sqrt((double)width));
    const bool in_rows = root * root == width, stacked = a->total % width == 0;
    double for_rows = in_rows, for_stack = stacked;
    if (in_rows && (stacked || upper))
        TRY(fitting_share(a, root, upper, &for_rows));
    if (stacked && (in_rows || upper))
        TRY(fitting_share(a, width, upper, &for_stack));
    if (upper && triangle_order(width) && for_rows < 1 && for_stack < 1)
        return unpack_triangles(a, triangle_order(width));
    if (!in_rows && !stacked)
        return FAIL(RO_BAD_ARGUMENT,
                    "this is no set of square matrices: a table needs the n^2 entries of a matrix "
                    "in each row, its upper triangle with --upper, or matrices of n rows one under "
                    "another");
    const bool by_rows = in_rows && for_rows >= for_stack;
    const size_t rows = by_rows ? 1 : width;
    a->rank = 3;
    a->first /= rows;
    a->total /= rows;
    a->shape[0] /= rows;
    a->shape[1] = a->shape[2] = by_rows ? root : width;
    return RO_OK;
}

static ro_status check_square(const array *a)
{
    if (a->rank == 3 && a->shape[1] == a->shape[2])
        return RO_OK;
    if (a->rank == 3 && a->total == a->shape[1])
        return FAIL(RO_BAD_ARGUMENT,
                    "the first axis must count the matrices, or say --sample-axis last");
    return FAIL(RO_BAD_ARGUMENT,
                "matrices need the shape count x n x n; add --series for trials x channels x "
                "times, or --images for grey images, count x height x width");
}

/* ---- Time series */

static void transpose_trials(const array *a, double *spare)
{
    const size_t rows = a->shape[1], columns = a->shape[2], parts = parts_of(a),
                 size = array_sample_size(a);
    for (double *x = a->values; x < a->values + array_size(a); x += size) {
        memcpy(spare, x, size * sizeof *x);
        for (size_t i = 0; i < rows; i++)
            for (size_t j = 0; j < columns; j++)
                for (size_t p = 0; p < parts; p++)
                    x[(j * rows + i) * parts + p] = spare[(i * columns + j) * parts + p];
    }
}

static ro_status put_channels_first(array *a, const form *f, bool named_columns)
{
    const size_t rows = a->shape[1], columns = a->shape[2];
    const size_t channels = f->channels ? f->channels : named_columns ? columns : rows;
    if (channels != rows && channels != columns)
        return FAIL(RO_BAD_ARGUMENT, "no axis of a trial has the %zu of --channels", channels);
    if (!f->channels && channels > rows + columns - channels)
        return FAIL(
            RO_BAD_ARGUMENT,
            "a trial would have more channels than times: say --channels %zu or --channels %zu",
            size_min(rows, columns), channels);
    if (channels == rows && !(named_columns && rows == columns))
        return RO_OK;
    double *spare = NULL;
    TRY(resize_numbers(&spare, array_sample_size(a)));
    transpose_trials(a, spare);
    free(spare);
    a->shape[1] = columns;
    a->shape[2] = rows;
    return RO_OK;
}

static ro_status estimate_covariances(array *a, const form *f, bool named_columns)
{
    if (a->rank != 3)
        return FAIL(RO_BAD_ARGUMENT, "time series have the shape trials x channels x times");
    TRY(put_channels_first(a, f, named_columns));
    array series = *a;
    ro_status status = allocate_stack(&series, series.shape[1], a);
    if (status == RO_OK)
        status = ro_covariance_estimate(a->shape[1], a->is_complex, a->shape[0], series.shape[2],
                                        series.values, f->series_options, a->values, NULL);
    array_free(&series);
    a->stored = (element_type){.kind = 'f', .size = sizeof(double)};
    return status;
}

/* ---- Images */

enum { TO_NEIGHBOUR, TO_MIRROR, UPPER, LOWER, DIAGONAL, MEASURES };

static void measure_square(size_t n, const double *x, double sums[MEASURES])
{
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++) {
            sums[TO_NEIGHBOUR] += fabs(x[i * n + j] - x[i * n + (j ? j - 1 : 1)]);
            sums[TO_MIRROR] += fabs(x[i * n + j] - x[j * n + i]);
            sums[i < j ? UPPER : i > j ? LOWER : DIAGONAL] += x[i * n + j];
        }
}

/* Unsigned pixels of 8 or 16 bits. Squares may be counts, as of a connectome, so they must have
 * both triangles and a diagonal, and an entry must be nearer to its neighbour than to its mirror
 * image. */
static ro_status looks_like_images(const array *a, bool *is)
{
    enum { MOST_CHANNELS = 4 }; /* height x width x 3 is one colour image */
    static const double smooth = 0.7;
    const size_t n = a->shape[2];
    *is = a->rank == 3 && levels_of(a->stored) && n > MOST_CHANNELS;
    if (!*is || a->shape[1] != n) {
        *is = *is && a->total != a->shape[1];
        return RO_OK;
    }
    double sums[MEASURES] = {0};
    for (size_t i = 0; i < judged_blocks(a, n); i++)
        measure_square(n, a->values + i * n * n, sums);
    TRY(ranks_sum(MEASURES, sums));
    *is = sums[UPPER] > 0 && sums[LOWER] > 0 && sums[DIAGONAL] > 0 &&
          sums[TO_NEIGHBOUR] < smooth * sums[TO_MIRROR];
    return RO_OK;
}

/* ---- Any form */

static void make_one_sample(array *a)
{
    memmove(a->shape + 1, a->shape, a->rank++ * sizeof *a->shape);
    a->total = a->shape[0] = 1;
}

ro_status make_stack(array *a, form *f, bool named_columns)
{
    if (f->series && a->rank == 2 && !ranks_cluster())
        make_one_sample(a);
    if (f->series)
        return estimate_covariances(a, f, named_columns);
    if (!f->images && !f->upper)
        TRY(looks_like_images(a, &f->images));
    if (f->images)
        return describe_stack(a);
    TRY(a->rank <= 2 ? fold_table(a, f->upper) : check_square(a));
    return f->upper ? mirror_upper_triangles(a) : RO_OK;
}

ro_status make_one_matrix(array *a, const form *f, bool named_columns)
{
    const size_t entries = array_size(a) / parts_of(a);
    const bool vector = a->shape[0] == entries || a->shape[a->rank - 1] == entries;
    if (a->rank <= 2)
        make_one_sample(a);
    if (a->total != 1)
        return FAIL(RO_BAD_ARGUMENT, "each of several files must hold one sample");
    if (f->series)
        return estimate_covariances(a, f, named_columns);
    if (f->upper && vector && triangle_order(entries))
        TRY(unpack_triangles(a, triangle_order(entries)));
    if (a->rank != 3 || a->shape[1] != a->shape[2])
        return FAIL(
            RO_BAD_ARGUMENT,
            "this is no square matrix; add --series for a time series, or --upper for a triangle");
    return f->upper ? mirror_upper_triangles(a) : RO_OK;
}
