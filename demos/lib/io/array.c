#include "io/array.h"

#include "cli/memory.h"
#include "io/formats/formats.h"
#include "io/paths.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

size_t array_sample_size(const array *a)
{
    size_t size = 1;
    for (size_t axis = 1; axis < a->rank; axis++)
        size = size_product(size, a->shape[axis]);
    return size;
}

size_t array_size(const array *a)
{
    return size_product(a->shape[0], array_sample_size(a));
}

ro_status array_allocate(array *a)
{
    if (array_size(a) == SIZE_MAX)
        return FAIL(RO_NO_MEMORY, "the array's size overflows");
    return resize_numbers(&a->values, array_size(a));
}

void array_free(array *a)
{
    free(a->values);
    a->values = NULL;
}

const char *array_shape_text(const array *a, char text[SHAPE_TEXT_SIZE])
{
    int length = sprintf(text, "%zu", a->total ? a->total : a->shape[0]);
    for (size_t axis = 1; axis < a->rank; axis++)
        length += sprintf(text + length, " x %zu", a->shape[axis]);
    return text;
}

const char *input_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

void array_choose_shard(array *a, const read_request *request)
{
    a->total = a->shape[0];
    const bool squares =
        request->whole_squares && a->rank == 2 && a->shape[1] && a->total % a->shape[1] == 0;
    const size_t rows = squares ? a->shape[1] : 1, groups = a->total / rows;
    const size_t shards = request->shards ? request->shards : 1, shard = request->shard;
    const size_t longer = groups % shards;
    a->first = rows * (shard * (groups / shards) + size_min(shard, longer));
    a->shape[0] = rows * (groups / shards + (shard < longer));
}

void array_keep_shard(array *a, const read_request *request)
{
    array_choose_shard(a, request);
    if (a->first)
        memmove(a->values, a->values + a->first * array_sample_size(a),
                array_size(a) * sizeof *a->values);
    resize_numbers(&a->values, array_size(a)); /* a failure to shrink does no harm */
}

static ro_status check_finite(const array *a)
{
    const size_t size = array_size(a), sample = array_sample_size(a);
    for (size_t i = 0; i < size; i++)
        if (!isfinite(a->values[i]))
            return FAIL(RO_BAD_ARGUMENT, "sample %zu: entry %zu is %s (counting from 0)",
                        a->first + i / sample, i % sample,
                        isnan(a->values[i]) ? "NaN, a missing value" : "infinite");
    return RO_OK;
}

static ro_status choose_reader(source *s, reader_fn *reader)
{
    span start;
    TRY(source_peek(s, 16, &start));
    if (start.size == 0)
        return FAIL(RO_IO_ERROR, "the file is empty");
    if (span_starts_with(start, "PK\3\4"))
        return FAIL(RO_IO_ERROR, "this is a zip archive: unzip an .npz file to get its .npy "
                                 "files, or save a spreadsheet as CSV");
    if (span_starts_with(start, "\x93NUMPY"))
        *reader = read_npy;
    else if (span_starts_with(start, "%%MatrixMarket"))
        *reader = read_matrix_market;
    else if (path_ends_with(s->name, ".mat") ||
             (span_starts_with(start, "MATLAB ") && strstr(start.data, "MAT-f")))
        *reader = read_matlab;
    else if (start.size >= 4 && !start.data[0] && !start.data[1] && start.data[2] >= 0x08)
        *reader = read_idx;
    else if (path_ends_with(s->name, ".npy"))
        return FAIL(RO_IO_ERROR, "the file does not start as a .npy file does");
    else
        *reader = read_table;
    return RO_OK;
}

static ro_status read_source(source *s, const read_request *request, array *a)
{
    reader_fn reader;
    TRY(choose_reader(s, &reader));
    if (request->variable && reader != read_matlab)
        return FAIL(RO_BAD_OPTION, "--variable is for MATLAB files, and this is not one");
    if ((request->columns || request->header_given) && reader != read_table)
        return FAIL(RO_BAD_OPTION, "--columns and --header are for text tables, and this is none");
    TRY(reader(s, request, a));
    if (!a->total || !array_sample_size(a))
        return FAIL(RO_IO_ERROR, "the array is empty");
    return check_finite(a);
}

ro_status array_read(const char *path, const read_request *request, array *a)
{
    *a = (array){.stored = {.kind = 'f', .size = sizeof(double)}};
    source s;
    TRY(source_open(&s, path));
    const ro_status status = read_source(&s, request ? request : &(read_request){0}, a);
    source_close(&s);
    if (status != RO_OK)
        array_free(a);
    return blame(input_name(path), status);
}
