/* The choice among the variables of a MATLAB or .npz file: the one that the request names, or else
 * the only stack, the only matrix or the only vector. Labels are a vector. */
#ifndef DEMOS_IO_FORMATS_VARIABLES_H
#define DEMOS_IO_FORMATS_VARIABLES_H

#include "io/array.h"

enum { NAME_SIZE = 256, LIST_SIZE = 400 };

/* Start with the request alone. */
typedef struct {
    const read_request *request;
    char best[NAME_SIZE], list[LIST_SIZE], refusal[2 * NAME_SIZE];
    size_t best_merit, rivals, count;
} variable_search;

/* `status` is that of finding the shape `a`. */
void search_consider(variable_search *q, const char *name, ro_status status, const array *a);

/* Fails unless there is one best variable. */
ro_status search_finish(const variable_search *q, const char *file);

#endif
