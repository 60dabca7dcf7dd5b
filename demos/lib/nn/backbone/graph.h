/* A convolutional network without its classifier, recognized from the names and shapes of its
 * tensors as timm and torchvision save them: a ResNet or a VGG of any depth and width. */
#ifndef DEMOS_NN_BACKBONE_GRAPH_H
#define DEMOS_NN_BACKBONE_GRAPH_H

#include "nn/parameters.h"

enum { MAX_NODES = 256 };

/* Node 0 is the image. Each later one is a max pooling of its input, or
 * relu(norm(convolution(input)) + shortcut), where all but the convolution are optional. */
typedef struct {
    size_t input, shortcut; /* earlier nodes; shortcut 0 means none */
    size_t channels, kernel, stride, padding;
    bool relu;
    parameter *weight; /* NULL for a pooling */
    parameter *bias;
    parameter *scale, *shift, *mean, *variance; /* batch normalization, with frozen statistics */
} node;

/* Start from {0}, and end with graph_free whatever happens. */
typedef struct {
    size_t count;
    node nodes[MAX_NODES];
    parameter *parameters;
    size_t last_stage; /* LAST_STAGE unless the file had more */
} graph;

/* A stage is a run of layers at one resolution: a ResNet has 4, and a VGG 5. The maps of a ResNet's
 * last are few and nine tenths zeros, and those of the one before have more to covary. */
#define LAST_STAGE 0
#define DENSE_STAGE SIZE_MAX /* the third of a ResNet, and otherwise the last */

/* `file` holds weights, or is a model or an index, where their names follow "backbone.". The graph
 * ends with the given stage, counted from 1. */
ro_status graph_load(graph *net, const tensors *file, size_t stage);
ro_status graph_view(const graph *b, tensors *file);
void graph_free(graph *b);

/* The weight and bias of the single convolution that equals a node's convolution and norm. */
void node_fold(const node *n, float *weight, float *bias);

/* Adds to the node's own gradients, from those with respect to the outputs of node_fold. */
void node_fold_backward(const node *n, const float *dweight, const float *dbias);

#endif
