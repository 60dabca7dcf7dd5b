/* Layers in a row, from a description such as "conv:512,rbf,transform:128,triangle,power,l2". */
#ifndef DEMOS_NN_LAYERS_CHAIN_H
#define DEMOS_NN_LAYERS_CHAIN_H

#include "nn/layers/layer.h"

enum { MAX_LAYERS = 32, CHAIN_TEXT_SIZE = MAX_LAYERS * 40 };

/* Start from {0}, and end with chain_free whatever happens. */
typedef struct {
    size_t count;
    layer layers[MAX_LAYERS];
    extent in, out;
    parameter *parameters;
    char text[CHAIN_TEXT_SIZE]; /* the description, with no value left to a default */

    /* A slot keeps one sample from its forward pass to its backward pass. A shard has the scratch
     * and the parameters' gradients of one thread. */
    size_t slots, shards, widest;
    float *outputs[MAX_LAYERS], *memos[MAX_LAYERS], *scratch;
} chain;

/* A wrong description is RO_BAD_OPTION. */
ro_status chain_create(chain *c, const char *description, extent in);
void chain_free(chain *c);

/* Gives the parameters their values for the start of training. */
ro_status chain_initialize(const chain *c, gsl_rng *random);

/* Makes room to run. With `training`, the parameters get gradients. */
ro_status chain_reserve(chain *c, size_t slots, size_t shards, bool training);

/* The outputs of all slots, in a row. */
float *chain_outputs(const chain *c);

typedef struct {
    size_t slot, shard;
    size_t locations; /* of the input's maps, at most those that the chain was made for */
    const float *in;
    size_t done; /* the first layers, whose last output the slot holds already */
} visit;

/* How many layers come before the first that learns. */
size_t chain_frozen(const chain *c);

ro_status chain_forward(const chain *c, visit v);

/* Adds to the shard's gradients. It may overwrite `dout`; `din` may be NULL. */
ro_status chain_backward(const chain *c, visit v, float *dout, float *din);

/* Lists the layers, for --help. */
void print_layer_help(void);

#endif
