/* The command line of riemopt-solve. */
#ifndef DEMOS_SOLVE_ARGUMENTS_H
#define DEMOS_SOLVE_ARGUMENTS_H

#include "compare/job.h"

typedef struct {
    job job;
    const char *minimize, *maximize, *least_squares; /* one of them; none for the example */
    flag_list unknowns, data, indices, constraints, starts, outputs;
    size_t first_index;
    const char *terms, *check;
} arguments;

/* Also checks, before any work, that each output can be written and replaces no input. */
ro_status parse_arguments(arguments *a, int argc, char **argv);

/* The FILE of [NAME=]FILE. */
const char *file_of(const char *text);

#endif
