#include "solve/data.h"

#include "cli/memory.h"
#include "io/paths.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

ro_status split_name(const char *text, char name[NAME_SIZE], const char **rest)
{
    const size_t length = strcspn(text, "=");
    if (!text[length] || length == 0 || length >= NAME_SIZE)
        return FAIL(RO_BAD_OPTION, "'%s' does not begin with a name and =", text);
    snprintf(name, NAME_SIZE, "%.*s", (int)length, text);
    *rest = text + length + 1;
    return RO_OK;
}

const char *data_split_source(const char *source, char path[PATH_MAX])
{
    const char *colon = access(source, F_OK) == 0 ? NULL : strrchr(source, ':');
    snprintf(path, PATH_MAX, "%.*s", (int)(colon ? (size_t)(colon - source) : strlen(source)),
             source);
    return colon ? colon + 1 : NULL;
}

ro_status data_read(const char *source, read_request request, array *a)
{
    char path[PATH_MAX];
    const char *part = data_split_source(source, path);
    const bool numpy = text_contains(path_name(path), ".np");
    if (part)
        *(numpy || text_contains(path_name(path), ".mat") ? &request.variable : &request.columns) =
            part;
    request.complex_numbers = true;
    TRY(array_read(path, &request, a));
    if (!numpy && !a->columns && a->rank == 2 && (a->total == 1 || a->shape[1] == 1)) {
        a->shape[0] *= a->shape[1];
        a->total *= a->shape[1];
        a->rank = 1;
    }
    return RO_OK;
}

ro_status data_add(data_set *data, const char *name, const char *source,
                   const read_request *request)
{
    if (data_find(data, name))
        return FAIL(RO_BAD_OPTION, "%s is given twice", name);
    datum *d = &data->items[data->count++];
    snprintf(d->name, sizeof d->name, "%s", name);
    char *end;
    const double number = strtod(source, &end);
    if (*end || end == source || !isfinite(number))
        return data_read(source, *request, &d->array);
    TRY(resize_numbers(&d->array.values, 1));
    *d->array.values = number;
    return RO_OK;
}

ro_status data_make_indices(data_set *data, size_t first)
{
    datum *d = &data->items[data->count - 1];
    const array *a = &d->array;
    if (a->rank != 1 || a->is_complex)
        return FAIL(RO_BAD_ARGUMENT,
                    "%s: indices are one row or one column; FILE:2 takes the second", d->name);
    void *block = NULL;
    TRY(resize_block(&block, a->shape[0] + 1, sizeof *d->indices));
    d->indices = block;
    for (size_t k = 0; k < a->shape[0]; k++) {
        const double index = a->values[k] - (double)first;
        if (!(index >= 0 && index <= INT_MAX) || index != floor(index))
            return FAIL(RO_BAD_ARGUMENT,
                        "%s: entry %zu is %g, and indices are whole numbers from %zu", d->name,
                        a->first + k, a->values[k], first);
        d->indices[k] = (size_t)index;
    }
    return RO_OK;
}

static ro_status make_dense(array *a)
{
    array dense = *a;
    dense.values = NULL;
    dense.row_starts = dense.columns = NULL;
    TRY(array_allocate(&dense));
    memset(dense.values, 0, array_size(&dense) * sizeof *dense.values);
    for (size_t i = 0; i < a->shape[0]; i++)
        for (size_t k = a->row_starts[i]; k < a->row_starts[i + 1]; k++)
            dense.values[i * a->shape[1] + a->columns[k]] = a->values[k];
    array_free(a);
    *a = dense;
    return RO_OK;
}

ro_status data_make_dense(data_set *data)
{
    for (datum *d = data->items; d < data->items + data->count; d++)
        if (d->array.row_starts)
            TRY(blame(d->name, make_dense(&d->array)));
    return RO_OK;
}

const array *data_find(const data_set *data, const char *name)
{
    for (const datum *d = data->items; d < data->items + data->count; d++)
        if (strcmp(d->name, name) == 0)
            return &d->array;
    return NULL;
}

ro_status data_give(const data_set *data, ro_formula *f)
{
    for (const datum *d = data->items; d < data->items + data->count; d++) {
        const array *a = &d->array;
        if (d->indices)
            TRY(ro_formula_set_indices(f, d->name, a->shape[0], d->indices));
        else if (a->row_starts)
            TRY(ro_formula_set_sparse(f, d->name, a->shape[0], a->shape[1], a->row_starts,
                                      a->columns, a->values));
        else
            TRY((a->is_complex ? ro_formula_set_complex_array
                               : ro_formula_set_array)(f, d->name, a->rank, a->shape, a->values));
    }
    return RO_OK;
}

void data_free(data_set *data)
{
    for (datum *d = data->items; d < data->items + data->count; d++) {
        array_free(&d->array);
        free(d->indices);
    }
}
