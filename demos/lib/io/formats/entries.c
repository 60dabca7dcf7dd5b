#include "io/formats/entries.h"

#include "cli/memory.h"

#include <stdlib.h>
#include <string.h>

struct entry {
    size_t row, column;
    double value;
};

ro_status entries_begin(entries *e, array *a, bool sparse)
{
    *e = (entries){.matrix = a, .sparse = sparse && !a->is_complex};
    if (e->sparse)
        return resize_block((void **)&a->row_starts, a->shape[0] + 2, sizeof *a->row_starts);
    TRY(array_allocate(a));
    memset(a->values, 0, array_size(a) * sizeof *a->values);
    return RO_OK;
}

ro_status entries_add(entries *e, size_t row, size_t column, const double *value)
{
    const array *a = e->matrix;
    const size_t parts = a->is_complex ? 2 : 1;
    if (row < a->first || row - a->first >= a->shape[0])
        return RO_OK;
    if (e->sparse) {
        TRY(reserve_block((void **)&e->items, &e->capacity, e->count + 1, sizeof *e->items));
        e->items[e->count++] = (struct entry){row - a->first, column, *value};
    }
    for (size_t part = 0; !e->sparse && part < parts; part++)
        a->values[((row - a->first) * a->shape[1] + column) * parts + part] += value[part];
    return RO_OK;
}

static int by_column(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    return (a->column > b->column) - (a->column < b->column);
}

/* A counting sort, which keeps each row's entries in their order. */
static void place_in_rows(const entries *e, array *a)
{
    size_t *next = memset(a->row_starts, 0, (a->shape[0] + 2) * sizeof *next);
    for (size_t k = 0; k < e->count; k++)
        next[e->items[k].row + 2]++;
    for (size_t i = 2; i <= a->shape[0]; i++)
        next[i] += next[i - 1];
    for (size_t k = 0; k < e->count; k++) {
        const size_t place = next[e->items[k].row + 1]++;
        a->columns[place] = e->items[k].column;
        a->values[place] = e->items[k].value;
    }
}

/* Sorts each row, in the room of the entries, and sums those of one column. */
static void tidy_rows(struct entry *spare, array *a)
{
    size_t kept = 0, from = 0;
    for (size_t i = 0; i < a->shape[0]; i++) {
        const size_t count = a->row_starts[i + 1] - from;
        bool sorted = true;
        for (size_t k = 0; k < count; k++, from++) {
            spare[k] = (struct entry){i, a->columns[from], a->values[from]};
            sorted &= k == 0 || spare[k - 1].column <= spare[k].column;
        }
        if (!sorted)
            qsort(spare, count, sizeof *spare, by_column);
        for (size_t k = 0; k < count; k++) {
            const bool repeated = k && spare[k].column == spare[k - 1].column;
            kept -= repeated;
            a->columns[kept] = spare[k].column;
            a->values[kept] = spare[k].value + (repeated ? a->values[kept] : 0);
            kept++;
        }
        a->row_starts[i + 1] = kept;
    }
}

static ro_status compress(const entries *e, array *a)
{
    TRY(resize_block((void **)&a->columns, e->count, sizeof *a->columns));
    TRY(resize_numbers(&a->values, e->count));
    place_in_rows(e, a);
    if (e->items)
        tidy_rows(e->items, a);
    return RO_OK;
}

ro_status entries_end(entries *e, ro_status status)
{
    if (status == RO_OK && e->sparse)
        status = compress(e, e->matrix);
    free(e->items);
    return status;
}
