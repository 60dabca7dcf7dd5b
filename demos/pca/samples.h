/* The samples to fit or to test on, from whatever the user has. */
#ifndef PCA_SAMPLES_H
#define PCA_SAMPLES_H

#include "compare/sample_set.h"

/* s->path is an array, which stays sparse if it is; or a folder of images of one size, which are
 * read as grey from 0 to 1; or NULL for the built-in example. */
ro_status load_samples(const job *j, sample_set *s);

#endif
