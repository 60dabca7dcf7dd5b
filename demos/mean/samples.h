/* The matrices to average, from whatever the user has. */
#ifndef MEAN_SAMPLES_H
#define MEAN_SAMPLES_H

#include "io/array.h"
#include "io/paths.h"

/* Start from {0}, and free after a failure too. */
typedef struct {
    array matrices;   /* count x n x n */
    text_list images; /* that they describe, if these came from a folder */
} samples;

/* `path` is a file of matrices, a stack of images, an image or a folder of them; or NULL for the
 * built-in example. With `as_images` a stack holds images, whatever it looks like. */
ro_status load_samples(const char *path, const read_request *request, bool as_images, samples *s);

/* Symmetrizes and shrinks each matrix. Refuses, by its index, one that is then not definite. */
ro_status prepare_samples(samples *s, double shrinkage);

void samples_free(samples *s);

#endif
