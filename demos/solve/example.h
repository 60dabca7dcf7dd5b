/* The built-in example of riemopt-solve. */
#ifndef DEMOS_SOLVE_EXAMPLE_H
#define DEMOS_SOLVE_EXAMPLE_H

#include "solve/arguments.h"
#include "solve/data.h"

/* Sets the formula, the unknown and the terms, and adds the data. */
ro_status make_example(arguments *a, data_set *data);

#endif
