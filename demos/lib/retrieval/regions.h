/* The parts of an image that instance search compares with a query. */
#ifndef DEMOS_RETRIEVAL_REGIONS_H
#define DEMOS_RETRIEVAL_REGIONS_H

#include "nn/data/dataset.h"

/* In the image's pixels, from its top left corner. */
typedef struct {
    float x, y, width, height;
} box;

/* "x,y,width,height" */
ro_status parse_box(const char *text, box *b);

box whole_box(image_size size);

/* Cuts a box to the image. Fails if nothing is left. */
ro_status clip_box(box *b, image_size size);

/* Level l, from 1, is a grid of (l + 1)^2 boxes that overlap by half. */
size_t grid_count(size_t levels);
void grid_boxes(size_t levels, image_size size, box *boxes);

/* Copies the cells of `maps` that a box covers, and returns how many each map then has. */
size_t crop_maps(map_shape shape, const float *maps, image_size size, box b, float *cropped);

/* A new image of the pixels that a box covers. */
ro_status crop_image(const image *whole, box b, image *part);

typedef struct {
    size_t row, line; /* of the image in its data set, and of the file */
    box box;
} proposal;

/* Reads lines of an image's name, x, y, width and height, and sorts them by row. Free *found
 * whatever happens. */
ro_status read_proposals(const char *path, const dataset *d, size_t *count, proposal **found);

#endif
