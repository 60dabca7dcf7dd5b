/* One variable of a MATLAB file as an array. */
#ifndef DEMOS_IO_FORMATS_MATLAB_VARIABLE_H
#define DEMOS_IO_FORMATS_MATLAB_VARIABLE_H

#include "io/array.h"

#include <matio.h>

/* Sets the rank, the shape and the stored type from the variable's description alone, or says why
 * it is no array of real numbers. The samples of a stack, which MATLAB keeps last, come first;
 * those of a cell array are its cells. */
ro_status variable_shape(matvar_t *v, array *a);

/* Reads the samples of an allocated shard, given the variable's description. */
ro_status variable_values(mat_t *file, matvar_t *v, array *a);

#endif
