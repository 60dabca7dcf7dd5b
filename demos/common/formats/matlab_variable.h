/* One variable of a MATLAB file as an array. */
#ifndef DEMOS_MATLAB_VARIABLE_H
#define DEMOS_MATLAB_VARIABLE_H

#include "common/array.h"

#include <matio.h>

/* Sets the rank, the shape and the stored type from the variable's description alone, or says why
 * it is no array of real numbers. The samples of a stack, which MATLAB keeps last, come first;
 * those of a cell array are its cells. */
ro_status variable_shape(matvar_t *v, array *a);

/* Fills the allocated array from a variable that has been read in full. */
ro_status variable_values(matvar_t *v, array *a);

#endif
