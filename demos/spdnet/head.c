#include "spdnet/head.h"

#include "cli/memory.h"
#include "cli/parallel.h"

#include <stdlib.h>

ro_status head_create(head *h, const char *layers, extent in, size_t classes, bool batch_norm)
{
    TRY(chain_create(&h->layers, layers, in));
    if (h->layers.out.form != FORM_VECTOR)
        return FAIL(RO_BAD_OPTION, "the layers must end in a vector: add %s",
                    h->layers.out.form == FORM_MAPS ? "rbf,triangle or average"
                                                    : "triangle or flatten");
    return classifier_create(&h->top, h->layers.out.columns, classes, batch_norm);
}

static void release_room(head *h)
{
    free(h->inputs);
    free(h->dvectors);
    h->inputs = h->dvectors = NULL;
}

void head_free(head *h)
{
    release_room(h);
    chain_free(&h->layers);
    classifier_free(&h->top);
}

ro_status head_reserve(head *h, size_t slots, size_t shards, bool training)
{
    release_room(h);
    TRY(chain_reserve(&h->layers, slots, size_min(shards, slots), training));
    TRY(classifier_reserve(&h->top, slots, training));
    if (training)
        TRY(allocate_floats(&h->dvectors, slots, h->top.features));
    return allocate_floats(&h->inputs, slots, extent_floats(h->layers.in));
}

typedef struct {
    const head *h;
    size_t count;
    float *dinputs;
} batch;

static visit visit_of(const head *h, size_t sample)
{
    const extent in = h->layers.in;
    return (visit){sample, sample % h->layers.shards, in.columns,
                   h->inputs + sample * extent_floats(in)};
}

static ro_status forward_shard(size_t shard, void *context)
{
    const batch *b = context;
    for (size_t i = shard; i < b->count; i += b->h->layers.shards)
        TRY(chain_forward(&b->h->layers, visit_of(b->h, i)));
    return RO_OK;
}

ro_status head_forward(head *h, size_t count, bool training)
{
    TRY(parallel_for(h->layers.shards, forward_shard, &(batch){h, count, NULL}));
    return classifier_forward(&h->top, count, chain_outputs(&h->layers), training);
}

static ro_status backward_shard(size_t shard, void *context)
{
    const batch *b = context;
    const chain *c = &b->h->layers;
    for (size_t i = shard; i < b->count; i += c->shards)
        TRY(chain_backward(c, visit_of(b->h, i), b->h->dvectors + i * c->out.columns,
                           b->dinputs ? b->dinputs + i * extent_floats(c->in) : NULL));
    return RO_OK;
}

ro_status head_backward(head *h, const size_t *labels, float *dinputs)
{
    TRY(classifier_backward(&h->top, chain_outputs(&h->layers), labels, h->dvectors));
    return parallel_for(h->layers.shards, backward_shard, &(batch){h, h->top.count, dinputs});
}
