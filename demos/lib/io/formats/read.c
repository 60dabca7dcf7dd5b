/* array_read: the choice of a reader, and what follows for every format. */
#include "cli/memory.h"
#include "io/formats/entries.h"
#include "io/formats/formats.h"
#include "io/paths.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The public collections write the banner with one % or two, and in either case. */
static bool has_matrix_market_banner(span start)
{
    const char *text = start.data + strspn(start.data, "\xEF\xBB\xBF \t\r\n");
    return *text == '%' && strncasecmp(text + strspn(text, "% "), "MatrixMarket", 12) == 0;
}

ro_status choose_reader(source *s, reader_fn *reader)
{
    span start;
    TRY(source_peek(s, 64, &start));
    if (start.size == 0)
        return FAIL(RO_IO_ERROR, "the file is empty");
    if (span_starts_with(start, "PK\3\4"))
        *reader = read_npz;
    else if (span_starts_with(start, "\x93NUMPY"))
        *reader = read_npy;
    else if (has_matrix_market_banner(start))
        *reader = read_matrix_market;
    else if (path_ends_with(s->name, ".mat") ||
             (span_starts_with(start, "MATLAB ") && strstr(start.data, "MAT-f")))
        *reader = read_matlab;
    else if (start.size >= 4 && !start.data[0] && !start.data[1] && start.data[2] >= 0x08)
        *reader = read_idx;
    else if (path_has_ending_among(s->name, "npy|npz|mtx") || path_ends_with(s->name, ".mtx.gz"))
        return FAIL(RO_IO_ERROR, "the file does not start as a %s file does",
                    strrchr(s->name, '.'));
    else
        *reader = read_table;
    return RO_OK;
}

/* Takes the request's shard of a whole sparse matrix, or of its transpose. */
static ro_status reshape_sparse(array *a, const read_request *request, bool transposed)
{
    array whole = *a;
    *a = (array){2, {whole.shape[transposed], whole.shape[!transposed]}, .stored = whole.stored};
    array_choose_shard(a, request);
    entries e;
    ro_status status = entries_begin(&e, a, true);
    for (size_t i = 0; i < whole.shape[0]; i++)
        for (size_t k = whole.row_starts[i]; status == RO_OK && k < whole.row_starts[i + 1]; k++)
            status = entries_add(&e, transposed ? whole.columns[k] : i,
                                 transposed ? i : whole.columns[k], &whole.values[k]);
    array_free(&whole);
    return entries_end(&e, status);
}

static ro_status move_last_axis_first(array *a, annotations *notes)
{
    enum { TILE = 32 };
    const size_t parts = a->is_complex ? 2 : 1, columns = a->shape[a->rank - 1];
    const size_t rows = array_size(a) / parts / columns;
    double *moved = NULL;
    TRY(resize_numbers(&moved, array_size(a)));
    for (size_t top = 0; top < rows; top += TILE)
        for (size_t j = 0; j < columns; j++)
            for (size_t i = top; i < size_min(top + TILE, rows); i++)
                for (size_t p = 0; p < parts; p++)
                    moved[(j * rows + i) * parts + p] = a->values[(i * columns + j) * parts + p];
    free(a->values);
    a->values = moved;
    memmove(a->shape + 1, a->shape, (a->rank - 1) * sizeof *a->shape);
    a->total = a->shape[0] = columns;
    const text_list names = notes->rows;
    notes->rows = notes->columns;
    notes->columns = names;
    return RO_OK;
}

/* Each search goes on from the last place found, so equal headings keep their order. */
ro_status match_headings(const text_list *wanted, const text_list *headings, size_t *order)
{
    const size_t width = headings->count;
    bool *taken = calloc(width, sizeof *taken);
    if (!taken)
        return FAIL_MEMORY();
    size_t k = 0;
    for (size_t j = 0, tried = 0; k < wanted->count && tried < width; j = (j + 1) % width) {
        const bool found = !taken[j] && strcmp(headings->items[j], wanted->items[k]) == 0;
        tried = found ? 0 : tried + 1;
        if (found)
            taken[order[k++] = j] = true;
    }
    free(taken);
    if (k == wanted->count)
        return RO_OK;
    return FAIL(RO_IO_ERROR,
                "it lacks '%.60s', a variable of the fitted samples; --by-position pairs the "
                "variables whatever their names",
                wanted->items[k]);
}

ro_status keep_columns(array *a, size_t width, const size_t *order)
{
    const size_t count = a->shape[1];
    double *row = NULL;
    TRY(resize_numbers(&row, count));
    bool all = count == width;
    for (size_t k = 0; k < count; k++)
        all &= order[k] == k;
    for (size_t i = 0; i < a->shape[0] && !all; i++) {
        for (size_t k = 0; k < count; k++)
            row[k] = a->values[i * width + order[k]];
        memcpy(a->values + i * count, row, count * sizeof *row);
    }
    free(row);
    return array_allocate(a); /* gives back the spare room */
}

static ro_status reorder_columns(array *a, const text_list *wanted, const text_list *headings)
{
    size_t *order = NULL;
    TRY(resize_block((void **)&order, wanted->count, sizeof *order));
    ro_status status = match_headings(wanted, headings, order);
    a->shape[1] = wanted->count;
    if (status == RO_OK)
        status = keep_columns(a, headings->count, order);
    free(order);
    return status;
}

static void drop_text(text_list *list, size_t index, size_t kept, bool dropped)
{
    if (index >= list->count)
        return;
    char *text = list->items[index];
    list->items[index] = NULL;
    if (dropped)
        free(text);
    else
        list->items[kept] = text;
}

static ro_status drop_incomplete(array *a, annotations *notes, const char *file)
{
    const size_t size = array_sample_size(a);
    size_t kept = 0;
    TRY(resize_block((void **)&notes->dropped, a->total, sizeof *notes->dropped));
    for (size_t i = 0; i < a->total; i++) {
        bool gap = false;
        for (size_t j = 0; j < size; j++)
            gap |= isnan(a->values[i * size + j]) != 0;
        drop_text(&notes->rows, i, kept, gap);
        drop_text(&notes->labels, i, kept, gap);
        if (gap)
            notes->dropped[notes->dropped_count++] = i;
        else
            memmove(a->values + kept++ * size, a->values + i * size, size * sizeof *a->values);
    }
    notes->rows.count = size_min(notes->rows.count, kept);
    notes->labels.count = size_min(notes->labels.count, kept);
    if (kept == 0)
        return FAIL(RO_BAD_ARGUMENT, "every sample has a missing value; pick other --columns");
    if (kept < a->total)
        note("%s: left out %zu of %zu samples, which have gaps", file, a->total - kept, a->total);
    a->total = a->shape[0] = kept;
    return RO_OK;
}

static ro_status check_finite(const array *a, const read_request *request)
{
    const size_t size = a->row_starts ? a->row_starts[a->shape[0]] : array_size(a);
    size_t k = 0, row = 0;
    while (k < size && isfinite(a->values[k]))
        k++;
    if (k == size)
        return RO_OK;
    while (a->row_starts && a->row_starts[row + 1] <= k)
        row++;
    const size_t sample = array_sample_size(a);
    return FAIL(RO_BAD_ARGUMENT, "sample %zu: entry %zu is %s (counting from 0)%s",
                a->first + (a->row_starts ? row : k / sample),
                a->row_starts ? a->columns[k] : k % sample >> a->is_complex,
                isnan(a->values[k]) ? "NaN, a missing value" : "infinite",
                isnan(a->values[k]) && request->may_drop && !a->row_starts
                    ? "; --drop-incomplete goes on without such samples"
                    : "");
}

/* Turning an array, and dropping samples, need all of it before a shard can be told. */
static ro_status read_and_rearrange(source *s, reader_fn reader, read_request request, array *a)
{
    read_request whole = request;
    const bool turned = request.samples_last == YES;
    whole.shard = whole.shards = 0;
    whole.row_names |= turned;
    whole.headings = turned ? NULL : request.headings;
    TRY(reader(s, &whole, a));
    if (turned && request.annotations->labels.count)
        return FAIL(RO_BAD_OPTION,
                    "where the samples are columns, their labels need --labels FILE");
    if (a->row_starts)
        return reshape_sparse(a, &request, turned);
    if (turned && (reader != read_matlab || a->rank == 2))
        TRY(move_last_axis_first(a, request.annotations));
    if (turned && request.headings && request.headings->count && request.annotations->columns.count)
        TRY(reorder_columns(a, request.headings, &request.annotations->columns));
    if (request.drop_incomplete)
        TRY(drop_incomplete(a, request.annotations, s->name));
    array_keep_shard(a, &request);
    return RO_OK;
}

ro_status read_source(source *s, const read_request *request, array *a)
{
    reader_fn reader;
    TRY(choose_reader(s, &reader));
    if (request->variable && reader != read_matlab && reader != read_npz)
        return FAIL(RO_BAD_OPTION, "%s names a variable, which only MATLAB and .npz files have",
                    request->variable_flag ? request->variable_flag : "--variable");
    if ((request->columns || request->header_given) && reader != read_table)
        return FAIL(RO_BAD_OPTION, "--columns and --header are for text tables, and this is none");
    TRY(request->samples_last == YES || request->drop_incomplete
            ? read_and_rearrange(s, reader, *request, a)
            : reader(s, request, a));
    if (holds_text(a))
        return RO_OK;
    if (a->is_complex && !request->complex_numbers)
        return FAIL(RO_IO_ERROR, "the array is complex, and only real numbers are read");
    if (!a->total || !array_sample_size(a))
        return FAIL(RO_IO_ERROR, "the array is empty");
    return check_finite(a, request);
}

ro_status array_read(const char *path, const read_request *request, array *a)
{
    *a = (array){.stored = {.kind = 'f', .size = sizeof(double)}};
    annotations unwanted = {0};
    read_request full = request ? *request : (read_request){0};
    full.annotations = full.annotations ? full.annotations : &unwanted;
    full.vector_names = full.vector_names ? full.vector_names : "";
    source s;
    TRY(source_open(&s, path));
    ro_status status = read_source(&s, &full, a);
    if (status == RO_OK && holds_text(a))
        status = FAIL(RO_IO_ERROR, "the array holds text, not numbers");
    source_close(&s);
    annotations_free(&unwanted);
    if (status != RO_OK)
        array_free(a);
    return blame(input_name(path), status);
}
