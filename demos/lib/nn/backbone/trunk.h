/* A backbone, made ready to run on square images of one size. Each lane takes one image at a time
 * on one thread, so an image's features do not depend on its batch or on the number of threads. */
#ifndef DEMOS_NN_BACKBONE_TRUNK_H
#define DEMOS_NN_BACKBONE_TRUNK_H

#include "nn/backbone/backbone.h"

typedef struct trunk trunk;

typedef struct {
    size_t channels, height, width;
} map_shape;

/* `b` must outlive the trunk. With `training`, its parameters get gradients. On failure too, end
 * with trunk_free. */
ro_status trunk_create(trunk **created, backbone *b, size_t size, size_t lanes, bool training);
void trunk_free(trunk *t);

map_shape trunk_shape(const trunk *t);

/* Takes up the backbone's parameters, after they have changed. */
ro_status trunk_refresh(trunk *t);

/* From 3 x size x size pixels to channels x height x width maps, which may be NULL.
 * Call this and trunk_backward from a task of parallel_for. */
ro_status trunk_forward(trunk *t, size_t lane_number, const float *pixels, float *maps);

/* Adds up the gradient for the lane's last image, given that of its maps. */
ro_status trunk_backward(trunk *t, size_t lane_number, const float *dmaps);

/* Moves the lanes' sums, in order, into the gradients of the backbone's parameters. */
ro_status trunk_collect(trunk *t);

#endif
