/* The built-in example: generated textures, seen through a small backbone with random weights. */
#ifndef DEMOS_NN_DATA_TEXTURES_H
#define DEMOS_NN_DATA_TEXTURES_H

#include "nn/data/dataset.h"
#include "nn/random.h"

enum { TEXTURE_KINDS = 8, TEXTURE_SIZE = 48 };

extern const char *const texture_names[TEXTURE_KINDS];

/* Paints an RGB image, with a random angle, scale, phase, colours and noise. */
void paint_texture(size_t kind, gsl_rng *random, const image *picture);

/* The weights of a VGG of three layers. */
ro_status random_vgg(tensors *file, gsl_rng *random);

/* The feature maps of `each` textures of each kind. */
ro_status texture_dataset(dataset *d, extractor *e, size_t each);

#endif
