/* The samples to fit or to test on, from whatever the user has. */
#ifndef PCA_SAMPLES_H
#define PCA_SAMPLES_H

#include "io/array.h"

/* `path` is an array or a folder of images of one size, which are read as grey from 0 to 1; or
 * NULL for the built-in example. Free `a` after a failure too. */
ro_status load_samples(const char *path, const read_request *request, array *a);

#endif
