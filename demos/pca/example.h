/* The built-in example, the same on every run. */
#ifndef PCA_EXAMPLE_H
#define PCA_EXAMPLE_H

#include "io/array.h"

ro_status make_example(array *a);

#endif
