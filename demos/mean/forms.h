/* From the forms in which users keep them to a stack of matrices. */
#ifndef MEAN_FORMS_H
#define MEAN_FORMS_H

#include "io/array.h"

/* What the flags say of the input. */
typedef struct {
    bool images, upper, series, by_position;
    const char *estimator;    /* NULL for the library's default */
    char series_options[128]; /* for the library, from that */
    size_t channels;          /* of a series, or 0 */
} form;

/* Makes the ranks' shards of a file count x n x n, and sets f->images if that is what they were.
 * `named_columns` tells that it was a table with a header. It meets the other ranks. */
ro_status make_stack(array *a, form *f, bool named_columns);

/* Makes all of a file that holds one sample 1 x n x n. */
ro_status make_one_matrix(array *a, const form *f, bool named_columns);

#endif
