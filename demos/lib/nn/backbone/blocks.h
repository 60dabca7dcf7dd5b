/* What backbone.c and backward.c share: a block of primitives for each node. */
#ifndef DEMOS_NN_BACKBONE_BLOCKS_H
#define DEMOS_NN_BACKBONE_BLOCKS_H

#include "nn/backbone/backbone.h"
#include "nn/backbone/primitive.h"

/* How one node is computed. */
typedef struct {
    size_t height, width, floats; /* of its output */
    size_t slot; /* the buffer that holds the output; nodes share them unless training */
    layout output;
    primitive forward, pack;
    float *weight, *bias; /* folded, and packed for `forward` */

    primitive backward_data, pack_backward, backward_weights, unpack;
    float *backward_weight;
    size_t sum_floats; /* of the weight's gradient, as backward_weights lays it out */
} block;

typedef struct {
    float *slots[MAX_NODES], *scratch;
    float *gradients[MAX_NODES], *argmax[MAX_NODES], *spare;
    float *sums[MAX_NODES]; /* the gradient of the folded weight, and then of the bias */
} lane;

struct backbone {
    graph *net;
    size_t lane_count;
    bool training;
    primitives all;
    primitive enter, leave, enter_gradient; /* to and from the plain layout */
    block blocks[MAX_NODES];
    lane *lanes;
};

ro_status plan_backward(backbone *b, size_t index);
ro_status allocate_backward(const backbone *b, lane *l);

#endif
