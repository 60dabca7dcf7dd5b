/* The matrices to average, from whatever the user has. */
#ifndef MEAN_SAMPLES_H
#define MEAN_SAMPLES_H

#include "compare/sample_set.h"
#include "mean/forms.h"

/* Adds the paths in a text file, which are relative to its folder. */
ro_status add_listed_files(const char *list, text_list *files);

/* Makes s->data count x n x n. The samples are s->files, each of which may be a folder, if any are
 * listed; or else s->path; or else the built-in example. */
ro_status load_samples(const job *j, form f, sample_set *s);

/* A weight for each sample, none negative. */
ro_status load_weights(const char *path, const sample_set *s, array *weights);

#endif
