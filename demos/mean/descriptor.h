/* The 5 x 5 region covariance of an image, as in Roy et al.'s experiment on textures. A grey image
 * is scaled to 128 x 128, and gives the covariance over its interior pixels of I, |dI/du|, |dI/dv|,
 * |d2I/du2| and |d2I/dv2|, where u runs along a row. */
#ifndef MEAN_DESCRIPTOR_H
#define MEAN_DESCRIPTOR_H

#include "io/array.h"

enum { FEATURES = 5, DESCRIPTOR_SIZE = FEATURES * FEATURES };

/* Of the shard of the files whose range is set in `a`. */
ro_status describe_files(const text_list *files, array *a);

/* Replaces a stack of count x height x width by its descriptors. */
ro_status describe_stack(array *a);

/* The value of white in a stack of 8 or 16 unsigned bits; otherwise 0. */
unsigned levels_of(element_type type);

#endif
