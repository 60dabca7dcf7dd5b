#include "cli/memory.h"
#include "cli/parallel.h"
#include "nn/backbone/blocks.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

map_shape backbone_shape(const backbone *b)
{
    const size_t last = b->net->count - 1;
    return (map_shape){b->net->nodes[last].channels, b->blocks[last].height, b->blocks[last].width};
}

static dimensions output_shape(const backbone *b, size_t index)
{
    const block *s = &b->blocks[index];
    return DIMENSIONS(1, b->net->nodes[index].channels, s->height, s->width);
}

/* Whether a node before `index` has an output in `slot` that is still needed. */
static bool slot_is_taken(const backbone *b, size_t index, size_t slot)
{
    for (size_t i = index; i < b->net->count; i++) {
        const node *n = &b->net->nodes[i];
        if ((n->input < index && b->blocks[n->input].slot == slot) ||
            (n->shortcut && n->shortcut < index && b->blocks[n->shortcut].slot == slot))
            return true;
    }
    return false;
}

static ro_status plan_forward(backbone *b, size_t index)
{
    const node *n = &b->net->nodes[index];
    block *s = &b->blocks[index], *input = &b->blocks[n->input];
    if (size_min(input->height, input->width) + 2 * n->padding < n->kernel)
        return FAIL(RO_BAD_OPTION, "images of %zu x %zu pixels are too small for this backbone",
                    b->blocks[0].width, b->blocks[0].height);
    s->height = (input->height + 2 * n->padding - n->kernel) / n->stride + 1;
    s->width = (input->width + 2 * n->padding - n->kernel) / n->stride + 1;
    s->output = n->shortcut ? b->blocks[n->shortcut].output : open_layout(output_shape(b, index));
    TRY(primitive_forward(&b->all, n, input->output, s->output, b->training, &s->forward));
    input->output = primitive_layout(s->forward, DNNL_ARG_SRC);
    input->floats = primitive_floats(s->forward, DNNL_ARG_SRC);
    s->output = primitive_layout(s->forward, DNNL_ARG_DST);
    s->floats = primitive_floats(s->forward, DNNL_ARG_DST);
    s->slot = b->training ? index : 0;
    while (slot_is_taken(b, index, s->slot))
        s->slot++;
    if (!n->weight)
        return RO_OK;
    TRY(primitive_reorder(&b->all, plain_layout(n->weight->shape),
                          primitive_layout(s->forward, DNNL_ARG_WEIGHTS), &s->pack));
    TRY(allocate_floats(&s->weight, 1, primitive_floats(s->forward, DNNL_ARG_WEIGHTS)));
    return allocate_floats(&s->bias, 1, n->channels);
}

static ro_status plan(backbone *b)
{
    const size_t last = b->net->count - 1;
    b->blocks[0].output = open_layout(output_shape(b, 0));
    for (size_t i = 1; i <= last; i++) {
        TRY(plan_forward(b, i));
        if (b->training)
            TRY(plan_backward(b, i));
    }
    const layout pixels = plain_layout(output_shape(b, 0)),
                 maps = plain_layout(output_shape(b, last));
    TRY(primitive_reorder(&b->all, pixels, b->blocks[0].output, &b->enter));
    TRY(primitive_reorder(&b->all, maps, b->blocks[last].output, &b->enter_gradient));
    return primitive_reorder(&b->all, b->blocks[last].output, maps, &b->leave);
}

/* A lane gets its memory when it is first used. */
static ro_status allocate_lane(const backbone *b, lane *l)
{
    size_t floats[MAX_NODES] = {0};
    for (const block *s = b->blocks; s < b->blocks + b->net->count; s++)
        if (s->floats > floats[s->slot])
            floats[s->slot] = s->floats;
    for (size_t slot = 0; slot < MAX_NODES && floats[slot]; slot++)
        TRY(allocate_floats(&l->slots[slot], 1, floats[slot]));
    if (b->training)
        TRY(allocate_backward(b, l));
    return allocate_floats(&l->scratch, 1, b->all.scratch_floats);
}

ro_status backbone_create(backbone **created, graph *net, size_t height, size_t width, size_t lanes,
                          bool training)
{
    backbone *b = *created = calloc(1, sizeof *b);
    if (!b || !(b->lanes = calloc(lanes, sizeof(lane))))
        return FAIL_MEMORY();
    b->net = net;
    b->blocks[0].height = height;
    b->blocks[0].width = width;
    b->lane_count = lanes;
    b->training = training;
    for (parameter *p = net->parameters; training && p; p = p->next)
        TRY(parameter_start_gradient(p, 1));
    /* oneDNN plans for as many threads as OpenMP offers, and each image is to get one. */
    const int threads = omp_get_max_threads();
    omp_set_num_threads(1);
    const ro_status status = plan(b);
    omp_set_num_threads(threads);
    TRY(status);
    return backbone_refresh(b);
}

void backbone_free(backbone *b)
{
    if (!b)
        return;
    for (size_t i = 0; i < MAX_NODES; i++) {
        free(b->blocks[i].weight);
        free(b->blocks[i].bias);
        free(b->blocks[i].backward_weight);
    }
    for (size_t k = 0; k < b->lane_count; k++) {
        lane *l = &b->lanes[k];
        for (size_t i = 0; i < MAX_NODES; i++) {
            free(l->slots[i]);
            free(l->gradients[i]);
            free(l->argmax[i]);
            free(l->sums[i]);
        }
        free(l->scratch);
        free(l->spare);
    }
    primitives_free(&b->all);
    free(b->lanes);
    free(b);
}

static ro_status refresh_block(size_t index, void *context)
{
    const backbone *b = context;
    const node *n = &b->net->nodes[index];
    const block *s = &b->blocks[index];
    if (!n->weight)
        return RO_OK;
    float *scratch;
    TRY(allocate_floats(&scratch, 1, b->all.scratch_floats + n->weight->count));
    float *folded = scratch + b->all.scratch_floats;
    node_fold(n, folded, s->bias);
    ro_status status =
        PRIMITIVE_RUN(&b->all, s->pack, scratch, {DNNL_ARG_SRC, folded}, {DNNL_ARG_DST, s->weight});
    if (status == RO_OK && s->pack_backward)
        status = PRIMITIVE_RUN(&b->all, s->pack_backward, scratch, {DNNL_ARG_SRC, folded},
                               {DNNL_ARG_DST, s->backward_weight});
    free(scratch);
    return status;
}

ro_status backbone_refresh(backbone *b)
{
    return parallel_for(b->net->count, refresh_block, b);
}

ro_status backbone_forward(backbone *b, size_t lane_number, const float *pixels, float *maps)
{
    lane *l = &b->lanes[lane_number];
    if (!l->scratch)
        TRY(allocate_lane(b, l));
    float *out = l->slots[0];
    TRY(PRIMITIVE_RUN(&b->all, b->enter, l->scratch, {DNNL_ARG_SRC, pixels}, {DNNL_ARG_DST, out}));
    for (size_t i = 1; i < b->net->count; i++) {
        const node *n = &b->net->nodes[i];
        const block *s = &b->blocks[i];
        out = l->slots[s->slot];
        if (n->shortcut)
            memcpy(out, l->slots[b->blocks[n->shortcut].slot], s->floats * sizeof(float));
        const binding own = n->weight ? (binding){DNNL_ARG_WEIGHTS, s->weight}
                                      : (binding){DNNL_ARG_WORKSPACE, l->argmax[i]};
        TRY(PRIMITIVE_RUN(&b->all, s->forward, l->scratch,
                          {DNNL_ARG_SRC, l->slots[b->blocks[n->input].slot]}, own,
                          {DNNL_ARG_BIAS, s->bias}, {DNNL_ARG_DST, out}));
    }
    if (!maps)
        return RO_OK;
    return PRIMITIVE_RUN(&b->all, b->leave, l->scratch, {DNNL_ARG_SRC, out}, {DNNL_ARG_DST, maps});
}
