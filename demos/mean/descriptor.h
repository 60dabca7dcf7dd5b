/* The 5 x 5 region covariance of an image, as in Roy et al.'s experiment on textures. */
#ifndef MEAN_DESCRIPTOR_H
#define MEAN_DESCRIPTOR_H

#include "io/image.h"

enum { FEATURES = 5, DESCRIPTOR_SIZE = FEATURES * FEATURES };

/* Scales a grey image to 128 x 128, and gives the covariance over its interior pixels of
 * I, |dI/du|, |dI/dv|, |d2I/du2| and |d2I/dv2|, where u runs along a row. */
ro_status describe_image(const image *grey, double descriptor[DESCRIPTOR_SIZE]);

#endif
