#include "spdnet/head.h"

#include "cli/memory.h"
#include "cli/parallel.h"

#include <stdlib.h>
#include <string.h>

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
    free(h->frozen.outputs);
    free(h->frozen.known);
    h->frozen = (frozen_outputs){0};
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

ro_status head_remember(head *h, size_t samples)
{
    const size_t most_floats = (size_t)1 << 28; /* 1 GiB */
    frozen_outputs *f = &h->frozen;
    f->layers = chain_frozen(&h->layers);
    if (f->layers == 0)
        return RO_OK;
    f->floats = extent_floats(h->layers.layers[f->layers - 1].out);
    const size_t count = size_min(samples, most_floats / f->floats);
    TRY(allocate_floats(&f->outputs, count, f->floats));
    if (!(f->known = calloc(count, sizeof *f->known)))
        return FAIL_MEMORY();
    f->count = count;
    return RO_OK;
}

static bool has_room_for(const head *h, size_t slot)
{
    return h->frozen.count && h->samples[slot] < h->frozen.count;
}

bool head_knows(const head *h, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!has_room_for(h, i) || !h->frozen.known[h->samples[i]])
            return false;
    return true;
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
                   h->inputs + sample * extent_floats(in), 0};
}

static ro_status forward_slot(const head *h, size_t slot)
{
    visit v = visit_of(h, slot);
    if (!has_room_for(h, slot))
        return chain_forward(&h->layers, v);
    const frozen_outputs *f = &h->frozen;
    float *stored = f->outputs + h->samples[slot] * f->floats,
          *own = h->layers.outputs[f->layers - 1] + slot * f->floats;
    bool *known = &f->known[h->samples[slot]];
    if (*known) {
        memcpy(own, stored, f->floats * sizeof(float));
        v.done = f->layers;
        return chain_forward(&h->layers, v);
    }
    TRY(chain_forward(&h->layers, v));
    memcpy(stored, own, f->floats * sizeof(float));
    *known = true;
    return RO_OK;
}

static ro_status forward_shard(size_t shard, void *context)
{
    const batch *b = context;
    for (size_t i = shard; i < b->count; i += b->h->layers.shards)
        TRY(forward_slot(b->h, i));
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
