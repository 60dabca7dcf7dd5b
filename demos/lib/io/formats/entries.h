/* A matrix from its entries in any order, as a dense one or in compressed sparse rows. */
#ifndef DEMOS_IO_FORMATS_ENTRIES_H
#define DEMOS_IO_FORMATS_ENTRIES_H

#include "io/array.h"

typedef struct {
    array *matrix;
    bool sparse;
    size_t count, capacity;
    struct entry *items;
} entries;

/* The array has the shape of its shard, and becomes zero. A complex one is always dense. */
ro_status entries_begin(entries *e, array *a, bool sparse);

/* Adds to an entry of the whole matrix, if the shard has its row. A complex value is two doubles.
 */
ro_status entries_add(entries *e, size_t row, size_t column, const double *value);

/* Finishes the matrix if `status` is RO_OK, and returns the first failure. */
ro_status entries_end(entries *e, ro_status status);

#endif
