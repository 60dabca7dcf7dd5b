/* The named arrays of riemopt-solve. */
#ifndef DEMOS_SOLVE_DATA_H
#define DEMOS_SOLVE_DATA_H

#include "cli/flags.h"
#include "io/array.h"

#include <limits.h>
#include <riemopt/formula.h>

enum { NAME_SIZE = 64 };

typedef struct {
    char name[NAME_SIZE];
    array array;
    size_t *indices; /* unless NULL, the array's values as indices */
} datum;

typedef struct {
    size_t count;
    datum items[2 * MAX_REPEATS];
} data_set;

/* Copies the NAME of NAME=REST, and points to the REST. */
ro_status split_name(const char *text, char name[NAME_SIZE], const char **rest);

/* A source is FILE or FILE:PART, where PART is a variable of the file or columns of its table. Sets
 * `path`, and returns the part or NULL. */
const char *data_split_source(const char *source, char path[PATH_MAX]);

/* One row or one column is a vector, unless the file is NumPy's and so says which it is. */
ro_status data_read(const char *source, read_request request, array *a);

/* Adds a number, or the array of a source. */
ro_status data_add(data_set *data, const char *name, const char *source,
                   const read_request *request);

/* Makes indices of the last one added, whose numbers count from `first`. */
ro_status data_make_indices(data_set *data, size_t first);

ro_status data_make_dense(data_set *data);

const array *data_find(const data_set *data, const char *name);
ro_status data_give(const data_set *data, ro_formula *f);
void data_free(data_set *data);

#endif
