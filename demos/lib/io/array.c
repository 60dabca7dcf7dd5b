#include "io/array.h"

#include "cli/memory.h"

#include <stdlib.h>
#include <string.h>

size_t array_sample_size(const array *a)
{
    size_t size = a->is_complex ? 2 : 1;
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
    free(a->row_starts);
    free(a->columns);
    a->values = NULL;
    a->row_starts = a->columns = NULL;
}

void annotations_free(annotations *notes)
{
    text_list_free(&notes->columns);
    text_list_free(&notes->rows);
    text_list_free(&notes->labels);
    free(notes->dropped);
    *notes = (annotations){0};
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
