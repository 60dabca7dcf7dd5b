/* All that follows the backbone: a chain of layers for each sample, and then the classifier. */
#ifndef SPDNET_HEAD_H
#define SPDNET_HEAD_H

#include "nn/layers/chain.h"
#include "spdnet/classifier.h"

/* What the layers before the first that learns gave for the first `count` samples of a data set. */
typedef struct {
    size_t layers, floats, count;
    float *outputs;
    bool *known;
} frozen_outputs;

/* Start from {0}, and end with head_free whatever happens. */
typedef struct {
    chain layers;
    classifier top;
    float *inputs;         /* the batch, which the caller fills */
    float *dvectors;       /* the gradient of the chain's outputs */
    const size_t *samples; /* the batch's places in the data set, if there is `frozen` */
    frozen_outputs frozen;
} head;

ro_status head_create(head *h, const char *layers, extent in, size_t classes, bool batch_norm);
void head_free(head *h);

/* Makes room for batches of `slots` samples. Shard s takes the samples s, s + shards, ... in turn,
 * so a gradient depends on the number of shards, in its rounding, but not on that of threads. */
ro_status head_reserve(head *h, size_t slots, size_t shards, bool training);

/* Until the next head_reserve, the layers that do not learn run only once for each of a data set's
 * samples, as far as memory allows. The inputs then must not change, nor get a gradient. */
ro_status head_remember(head *h, size_t samples);

/* Whether head_forward would read none of the first `count` inputs. */
bool head_knows(const head *h, size_t count);

/* Runs the first `count` inputs. The results are in h->top. */
ro_status head_forward(head *h, size_t count, bool training);

/* Adds the gradient of the last batch's mean loss. `dinputs` may be NULL. */
ro_status head_backward(head *h, const size_t *labels, float *dinputs);

#endif
