#include "nn/backbone/trunk_parts.h"
#include "nn/threads.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

map_shape trunk_shape(const trunk *t)
{
    const size_t last = t->net->count - 1;
    return (map_shape){t->net->nodes[last].channels, t->stages[last].side, t->stages[last].side};
}

static dimensions output_shape(const trunk *t, size_t index)
{
    const size_t side = t->stages[index].side;
    return DIMENSIONS(1, t->net->nodes[index].channels, side, side);
}

/* Whether a node before `index` has an output in `slot` that is still needed. */
static bool slot_is_taken(const trunk *t, size_t index, size_t slot)
{
    for (size_t i = index; i < t->net->count; i++) {
        const node *n = &t->net->nodes[i];
        if ((n->input < index && t->stages[n->input].slot == slot) ||
            (n->shortcut && n->shortcut < index && t->stages[n->shortcut].slot == slot))
            return true;
    }
    return false;
}

static ro_status plan_forward(trunk *t, size_t index)
{
    const node *n = &t->net->nodes[index];
    stage *s = &t->stages[index], *input = &t->stages[n->input];
    if (input->side + 2 * n->padding < n->kernel)
        return FAIL(RO_BAD_OPTION, "images of size %zu are too small for this backbone", t->size);
    s->side = (input->side + 2 * n->padding - n->kernel) / n->stride + 1;
    s->output = n->shortcut ? t->stages[n->shortcut].output : open_layout(output_shape(t, index));
    TRY(operation_forward(&t->all, n, &input->output, &s->output, t->training, &s->forward));
    input->output = *operation_layout(s->forward, DNNL_ARG_SRC);
    input->floats = layout_floats(&input->output);
    s->output = *operation_layout(s->forward, DNNL_ARG_DST);
    s->floats = layout_floats(&s->output);
    s->slot = t->training ? index : 0;
    while (slot_is_taken(t, index, s->slot))
        s->slot++;
    if (!n->weight)
        return RO_OK;
    const layout plain = plain_layout(n->weight->shape);
    const layout *packed = operation_layout(s->forward, DNNL_ARG_WEIGHTS);
    TRY(operation_reorder(&t->all, &plain, packed, &s->pack));
    TRY(allocate_floats(&s->weight, 1, layout_floats(packed)));
    return allocate_floats(&s->bias, 1, n->channels);
}

static ro_status plan(trunk *t)
{
    const size_t last = t->net->count - 1;
    t->stages[0].side = t->size;
    t->stages[0].output = open_layout(output_shape(t, 0));
    for (size_t i = 1; i <= last; i++) {
        TRY(plan_forward(t, i));
        if (t->training)
            TRY(plan_backward(t, i));
    }
    const layout pixels = plain_layout(output_shape(t, 0)),
                 maps = plain_layout(output_shape(t, last));
    TRY(operation_reorder(&t->all, &pixels, &t->stages[0].output, &t->enter));
    TRY(operation_reorder(&t->all, &maps, &t->stages[last].output, &t->enter_gradient));
    return operation_reorder(&t->all, &t->stages[last].output, &maps, &t->leave);
}

/* A lane gets its memory when it is first used. */
static ro_status allocate_lane(const trunk *t, lane *l)
{
    size_t floats[MAX_NODES] = {0};
    for (const stage *s = t->stages; s < t->stages + t->net->count; s++)
        if (s->floats > floats[s->slot])
            floats[s->slot] = s->floats;
    for (size_t slot = 0; slot < MAX_NODES && floats[slot]; slot++)
        TRY(allocate_floats(&l->slots[slot], 1, floats[slot]));
    if (t->training)
        TRY(allocate_backward(t, l));
    return allocate_floats(&l->scratch, 1, t->all.scratch_floats);
}

ro_status trunk_create(trunk **created, backbone *b, size_t size, size_t lanes, bool training)
{
    trunk *t = *created = calloc(1, sizeof *t);
    if (!t || !(t->lanes = calloc(lanes, sizeof(lane))))
        return FAIL_MEMORY();
    t->net = b;
    t->size = size;
    t->lane_count = lanes;
    t->training = training;
    for (parameter *p = b->parameters; training && p; p = p->next)
        TRY(parameter_start_gradient(p, 1));
    /* oneDNN plans for as many threads as OpenMP offers, and each image is to get one. */
    const int threads = omp_get_max_threads();
    omp_set_num_threads(1);
    const ro_status status = plan(t);
    omp_set_num_threads(threads);
    TRY(status);
    return trunk_refresh(t);
}

void trunk_free(trunk *t)
{
    if (!t)
        return;
    for (size_t i = 0; i < MAX_NODES; i++) {
        free(t->stages[i].weight);
        free(t->stages[i].bias);
        free(t->stages[i].backward_weight);
    }
    for (size_t k = 0; k < t->lane_count; k++) {
        lane *l = &t->lanes[k];
        for (size_t i = 0; i < MAX_NODES; i++) {
            free(l->slots[i]);
            free(l->gradients[i]);
            free(l->argmax[i]);
            free(l->sums[i]);
        }
        free(l->scratch);
        free(l->spare);
    }
    operations_free(&t->all);
    free(t->lanes);
    free(t);
}

static ro_status refresh_stage(void *context, size_t index)
{
    const trunk *t = context;
    const node *n = &t->net->nodes[index];
    const stage *s = &t->stages[index];
    if (!n->weight)
        return RO_OK;
    float *scratch;
    TRY(allocate_floats(&scratch, 1, t->all.scratch_floats + n->weight->count));
    float *folded = scratch + t->all.scratch_floats;
    node_fold(n, folded, s->bias);
    ro_status status =
        OPERATION_RUN(&t->all, s->pack, scratch, {DNNL_ARG_SRC, folded}, {DNNL_ARG_DST, s->weight});
    if (status == RO_OK && s->pack_backward)
        status = OPERATION_RUN(&t->all, s->pack_backward, scratch, {DNNL_ARG_SRC, folded},
                               {DNNL_ARG_DST, s->backward_weight});
    free(scratch);
    return status;
}

ro_status trunk_refresh(trunk *t)
{
    return parallel_for(t->net->count, refresh_stage, t);
}

ro_status trunk_forward(trunk *t, size_t lane_number, const float *pixels, float *maps)
{
    lane *l = &t->lanes[lane_number];
    if (!l->scratch)
        TRY(allocate_lane(t, l));
    float *out = l->slots[0];
    TRY(OPERATION_RUN(&t->all, t->enter, l->scratch, {DNNL_ARG_SRC, pixels}, {DNNL_ARG_DST, out}));
    for (size_t i = 1; i < t->net->count; i++) {
        const node *n = &t->net->nodes[i];
        const stage *s = &t->stages[i];
        out = l->slots[s->slot];
        if (n->shortcut)
            memcpy(out, l->slots[t->stages[n->shortcut].slot], s->floats * sizeof(float));
        const binding own = n->weight ? (binding){DNNL_ARG_WEIGHTS, s->weight}
                                      : (binding){DNNL_ARG_WORKSPACE, l->argmax[i]};
        TRY(OPERATION_RUN(&t->all, s->forward, l->scratch,
                          {DNNL_ARG_SRC, l->slots[t->stages[n->input].slot]}, own,
                          {DNNL_ARG_BIAS, s->bias}, {DNNL_ARG_DST, out}));
    }
    if (!maps)
        return RO_OK;
    return OPERATION_RUN(&t->all, t->leave, l->scratch, {DNNL_ARG_SRC, out}, {DNNL_ARG_DST, maps});
}
