/* A graph, made ready to run on images of one size. Each lane takes one image at a time
 * on one thread, so an image's features do not depend on its batch or on the number of threads. */
#ifndef DEMOS_NN_BACKBONE_BACKBONE_H
#define DEMOS_NN_BACKBONE_BACKBONE_H

#include "nn/backbone/graph.h"

typedef struct backbone backbone;

typedef struct {
    size_t channels, height, width;
} map_shape;

/* `net` must outlive the backbone. With `training`, its parameters get gradients. On failure too,
 * end with backbone_free. */
ro_status backbone_create(backbone **created, graph *net, size_t height, size_t width, size_t lanes,
                          bool training);
void backbone_free(backbone *b);

map_shape backbone_shape(const backbone *b);

/* Takes up the backbone's parameters, after they have changed. */
ro_status backbone_refresh(backbone *b);

/* From three planes of pixels to the maps, which may be NULL.
 * Call this and backbone_backward from a task of parallel_for. */
ro_status backbone_forward(backbone *b, size_t lane_number, const float *pixels, float *maps);

/* Adds up the gradient for the lane's last image, given that of its maps. */
ro_status backbone_backward(backbone *b, size_t lane_number, const float *dmaps);

/* Moves the lanes' sums, in order, into the gradients of the backbone's parameters. */
ro_status backbone_collect(backbone *b);

#endif
