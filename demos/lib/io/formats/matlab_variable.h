/* One variable of a MATLAB file as an array. */
#ifndef DEMOS_IO_FORMATS_MATLAB_VARIABLE_H
#define DEMOS_IO_FORMATS_MATLAB_VARIABLE_H

#include "io/array.h"

#include <matio.h>

/* Sets the rank, the shape and the stored type from the variable's description alone, or says why
 * it is no array of numbers or of labels. The samples of a stack come first; those of a cell array
 * are its cells. */
ro_status variable_shape(matvar_t *v, const read_request *request, array *a);

/* Fails if the request must say which axis of this stack counts the samples. */
ro_status check_sample_axis(mat_t *file, const matvar_t *v, const read_request *request);

/* Reads the samples of a shard, given the variable's description. */
ro_status variable_values(mat_t *file, matvar_t *v, const read_request *request, array *a);

#endif
