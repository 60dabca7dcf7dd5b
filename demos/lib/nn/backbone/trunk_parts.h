/* What trunk.c and trunk_backward.c share. */
#ifndef DEMOS_NN_BACKBONE_TRUNK_PARTS_H
#define DEMOS_NN_BACKBONE_TRUNK_PARTS_H

#include "nn/backbone/primitive.h"
#include "nn/backbone/trunk.h"

/* How one node is computed. */
typedef struct {
    size_t side, floats; /* of its output */
    size_t slot;         /* the buffer that holds the output; nodes share them unless training */
    layout output;
    operation forward, pack;
    float *weight, *bias; /* folded, and packed for `forward` */

    operation backward_data, pack_backward, backward_weights, unpack;
    float *backward_weight;
    size_t sum_floats; /* of the weight's gradient, as backward_weights lays it out */
} stage;

typedef struct {
    float *slots[MAX_NODES], *scratch;
    float *gradients[MAX_NODES], *argmax[MAX_NODES], *spare;
    float *sums[MAX_NODES]; /* the gradient of the folded weight, and then of the bias */
} lane;

struct trunk {
    backbone *net;
    size_t size, lane_count;
    bool training;
    operations all;
    operation enter, leave, enter_gradient; /* to and from the plain layout */
    stage stages[MAX_NODES];
    lane *lanes;
};

ro_status plan_backward(trunk *t, size_t index);
ro_status allocate_backward(const trunk *t, lane *l);

#endif
