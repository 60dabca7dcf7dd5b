/* Back-propagation through the backbone, for fine-tuning. Node i's output is in slot i. */
#include "cli/parallel.h"
#include "nn/backbone/blocks.h"

#include <stdlib.h>
#include <string.h>

ro_status plan_backward(backbone *b, size_t index)
{
    const node *n = &b->net->nodes[index];
    block *s = &b->blocks[index];
    if (n->input)
        TRY(primitive_backward_data(&b->all, n, s->forward, &s->backward_data));
    if (!n->weight)
        return RO_OK;
    const layout plain = plain_layout(n->weight->shape);
    if (n->input) {
        const layout packed = primitive_layout(s->backward_data, DNNL_ARG_WEIGHTS);
        TRY(primitive_reorder(&b->all, plain, packed, &s->pack_backward));
        TRY(allocate_floats(&s->backward_weight, 1,
                            primitive_floats(s->backward_data, DNNL_ARG_WEIGHTS)));
    }
    TRY(primitive_backward_weights(&b->all, n, s->forward, &s->backward_weights));
    const layout sum = primitive_layout(s->backward_weights, DNNL_ARG_DIFF_WEIGHTS);
    s->sum_floats = primitive_floats(s->backward_weights, DNNL_ARG_DIFF_WEIGHTS);
    return primitive_reorder(&b->all, sum, plain, &s->unpack);
}

ro_status allocate_backward(const backbone *b, lane *l)
{
    size_t spare = 0;
    for (size_t i = 1; i < b->net->count; i++) {
        const node *n = &b->net->nodes[i];
        const block *s = &b->blocks[i];
        const size_t sums = s->sum_floats + n->channels;
        TRY(allocate_floats(&l->gradients[i], 1, s->floats));
        if (n->weight)
            TRY(allocate_floats(&l->sums[i], 1, sums));
        else
            TRY(allocate_floats(&l->argmax[i], 1,
                                primitive_floats(s->forward, DNNL_ARG_WORKSPACE)));
        spare = sums > spare ? sums : spare;
        spare = s->floats > spare ? s->floats : spare;
    }
    return allocate_floats(&l->spare, 1, spare);
}

static void add(size_t count, const float *term, float *sum)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        sum[i] += term[i];
}

static ro_status backward_node(const backbone *b, const lane *l, size_t index)
{
    const node *n = &b->net->nodes[index];
    const block *s = &b->blocks[index];
    float *gradient = l->gradients[index];
    if (n->relu) {
        const float *out = l->slots[index];
#pragma omp simd
        for (size_t i = 0; i < s->floats; i++) {
            const float passed = gradient[i];
            gradient[i] = out[i] > 0 ? passed : 0;
        }
    }
    if (n->shortcut)
        add(s->floats, gradient, l->gradients[n->shortcut]);
    if (n->weight) {
        TRY(PRIMITIVE_RUN(&b->all, s->backward_weights, l->scratch,
                          {DNNL_ARG_SRC, l->slots[n->input]}, {DNNL_ARG_DIFF_DST, gradient},
                          {DNNL_ARG_DIFF_WEIGHTS, l->spare},
                          {DNNL_ARG_DIFF_BIAS, l->spare + s->sum_floats}));
        add(s->sum_floats + n->channels, l->spare, l->sums[index]);
    }
    if (n->input) {
        TRY(PRIMITIVE_RUN(&b->all, s->backward_data, l->scratch, {DNNL_ARG_DIFF_DST, gradient},
                          {DNNL_ARG_WEIGHTS, s->backward_weight},
                          {DNNL_ARG_WORKSPACE, l->argmax[index]}, {DNNL_ARG_DIFF_SRC, l->spare}));
        add(b->blocks[n->input].floats, l->spare, l->gradients[n->input]);
    }
    memset(gradient, 0, s->floats * sizeof(float));
    return RO_OK;
}

ro_status backbone_backward(backbone *b, size_t lane_number, const float *dmaps)
{
    const lane *l = &b->lanes[lane_number];
    const size_t last = b->net->count - 1;
    TRY(PRIMITIVE_RUN(&b->all, b->enter_gradient, l->scratch, {DNNL_ARG_SRC, dmaps},
                      {DNNL_ARG_DST, l->gradients[last]}));
    for (size_t i = last; i > 0; i--)
        TRY(backward_node(b, l, i));
    return RO_OK;
}

static ro_status collect_node(size_t index, void *context)
{
    const backbone *b = context;
    const node *n = &b->net->nodes[index];
    const block *s = &b->blocks[index];
    if (!n->weight)
        return RO_OK;
    const size_t floats = s->sum_floats + n->channels;
    float *scratch;
    TRY(allocate_floats(&scratch, 1, b->all.scratch_floats + floats + n->weight->count));
    float *total = scratch + b->all.scratch_floats, *plain = total + floats;
    for (const lane *l = b->lanes; l < b->lanes + b->lane_count; l++)
        if (l->sums[index]) {
            add(floats, l->sums[index], total);
            memset(l->sums[index], 0, floats * sizeof(float));
        }
    const ro_status status =
        PRIMITIVE_RUN(&b->all, s->unpack, scratch, {DNNL_ARG_SRC, total}, {DNNL_ARG_DST, plain});
    if (status == RO_OK)
        node_fold_backward(n, plain, total + s->sum_floats);
    free(scratch);
    return status;
}

ro_status backbone_collect(backbone *b)
{
    return parallel_for(b->net->count, collect_node, b);
}
