#include "nn/backbone/graph.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char nested[] = "backbone.";

typedef struct {
    graph *net;
    const tensors *file;
    const char *prefix;
    size_t stages, stage_ends[MAX_NODES]; /* the number of nodes up to the end of each */
} builder;

/* The name of a module, such as "layer1.0.conv2". */
typedef struct {
    char text[48];
} module;

static module numbered(const char *before, size_t number, const char *after)
{
    module m;
    snprintf(m.text, sizeof m.text, "%.20s%u%.16s", before, (unsigned)number, after);
    return m;
}

static const char *full_name(const builder *b, const char *name, const char *field,
                             char out[TENSOR_NAME_SIZE])
{
    snprintf(out, TENSOR_NAME_SIZE, "%s%s.%s", b->prefix, name, field);
    return out;
}

static bool has(const builder *b, const char *name, const char *field)
{
    char full[TENSOR_NAME_SIZE];
    return tensors_find(b->file, full_name(b, name, field, full)) != NULL;
}

static size_t last_node(const builder *b)
{
    return b->net->count - 1;
}

static void end_stage(builder *b)
{
    b->stage_ends[b->stages++] = b->net->count;
}

static ro_status add_node(builder *b, node n)
{
    if (b->net->count == MAX_NODES)
        return FAIL(RO_UNSUPPORTED, "the network has more than %d layers", MAX_NODES);
    b->net->nodes[b->net->count++] = n;
    return RO_OK;
}

static ro_status add_pooling(builder *b, size_t kernel, size_t padding)
{
    const size_t input = last_node(b);
    return add_node(b, (node){.input = input,
                              .channels = b->net->nodes[input].channels,
                              .kernel = kernel,
                              .stride = 2,
                              .padding = padding});
}

static ro_status add_norm(parameter **all, node *n, const char *name)
{
    const dimensions each = DIMENSIONS(n->channels);
    TRY(parameter_add(all, &n->scale, PARAMETER_FREE, each, "%s.weight", name));
    TRY(parameter_add(all, &n->shift, PARAMETER_FREE, each, "%s.bias", name));
    TRY(parameter_add(all, &n->mean, PARAMETER_FIXED, each, "%s.running_mean", name));
    return parameter_add(all, &n->variance, PARAMETER_FIXED, each, "%s.running_var", name);
}

/* Completes n from the weight's shape. `norm` may be NULL. */
static ro_status add_convolution(builder *b, node n, const char *name, const char *norm)
{
    char full[TENSOR_NAME_SIZE];
    dimensions shape;
    TRY(tensors_shape(b->file, full_name(b, name, "weight", full), 4, &shape));
    n.channels = shape.sizes[0];
    n.kernel = shape.sizes[2];
    n.padding = n.kernel / 2;
    if (n.kernel % 2 == 0 || shape.sizes[3] != n.kernel ||
        shape.sizes[1] != b->net->nodes[n.input].channels ||
        (n.shortcut && n.channels != b->net->nodes[n.shortcut].channels))
        return FAIL(RO_UNSUPPORTED, "the shape of %s fits no plain ResNet or VGG", full);
    parameter **all = &b->net->parameters;
    TRY(parameter_add(all, &n.weight, PARAMETER_FREE, shape, "%s.weight", name));
    if (has(b, name, "bias"))
        TRY(parameter_add(all, &n.bias, PARAMETER_FREE, DIMENSIONS(n.channels), "%s.bias", name));
    if (norm)
        TRY(add_norm(all, &n, norm));
    return add_node(b, n);
}

/* A basic block has two convolutions and strides in the first; a bottleneck has three and strides
 * in the second. */
static ro_status add_residual_block(builder *b, const char *block, size_t stride)
{
    module conv, norm, down;
    snprintf(conv.text, sizeof conv.text, "%.20s.conv", block);
    snprintf(norm.text, sizeof norm.text, "%.20s.bn", block);
    snprintf(down.text, sizeof down.text, "%.20s.downsample.", block);
    size_t input = last_node(b), shortcut = input;
    const module down_conv = numbered(down.text, 0, ""), down_norm = numbered(down.text, 1, "");
    if (stride > 1 || has(b, down_conv.text, "weight")) {
        TRY(add_convolution(b, (node){.input = input, .stride = stride}, down_conv.text,
                            down_norm.text));
        shortcut = last_node(b);
    }
    const size_t depth = has(b, block, "conv3.weight") ? 3 : 2;
    for (size_t k = 1; k <= depth; k++) {
        const node n = {.input = input,
                        .shortcut = k == depth ? shortcut : 0,
                        .stride = k == depth - 1 ? stride : 1,
                        .relu = true};
        const module own_conv = numbered(conv.text, k, ""), own_norm = numbered(norm.text, k, "");
        TRY(add_convolution(b, n, own_conv.text, own_norm.text));
        input = last_node(b);
    }
    return RO_OK;
}

static ro_status add_resnet(builder *b)
{
    TRY(add_convolution(b, (node){.stride = 2, .relu = true}, "conv1", "bn1"));
    TRY(add_pooling(b, 3, 1));
    for (size_t stage = 1; stage <= 4; stage++) {
        const module layer = numbered("layer", stage, ".");
        if (b->prefix == nested && !has(b, numbered(layer.text, 0, "").text, "conv1.weight"))
            break; /* one of our own files holds only the stages that it uses */
        for (size_t k = 0;; k++) {
            const module block = numbered(layer.text, k, "");
            if (k > 0 && !has(b, block.text, "conv1.weight"))
                break;
            TRY(add_residual_block(b, block.text, stage > 1 && k == 0 ? 2 : 1));
        }
        end_stage(b);
    }
    return RO_OK;
}

/* The modules are numbered in a row, so a gap after a ReLU is a pooling. The last one is left out:
 * VGG-16 ends with the ReLU of conv5-3. */
static ro_status add_vgg(builder *b)
{
    for (size_t k = 0;;) {
        const module conv = numbered("features.", k, ""), norm = numbered("features.", k + 1, "");
        const bool normed = has(b, norm.text, "running_mean");
        const node n = {.input = last_node(b), .stride = 1, .relu = true};
        TRY(add_convolution(b, n, conv.text, normed ? norm.text : NULL));
        k += normed ? 3 : 2;
        const module next = numbered("features.", k, ""), after = numbered("features.", k + 1, "");
        if (has(b, next.text, "weight"))
            continue;
        end_stage(b);
        if (!has(b, after.text, "weight"))
            return RO_OK;
        TRY(add_pooling(b, 2, 0));
        k++;
    }
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* A relative with more parts, such as an SE-ResNet, would give wrong features without a word. */
static ro_status check_all_used(const builder *b)
{
    for (size_t i = 0; i < b->file->count; i++) {
        const char *name = b->file->items[i].name;
        if (!starts_with(name, b->prefix) || strstr(name, "num_batches_tracked"))
            continue;
        name += strlen(b->prefix);
        const parameter *p = b->net->parameters;
        while (p && strcmp(p->name, name) != 0)
            p = p->next;
        if (!p && (starts_with(name, "layer") || starts_with(name, "features.")))
            return FAIL(RO_UNSUPPORTED, "the tensor %s has no place in a plain ResNet or VGG",
                        name);
    }
    return RO_OK;
}

static ro_status check_variances(const graph *b)
{
    for (const node *n = b->nodes; n < b->nodes + b->count; n++)
        for (size_t c = 0; n->variance && c < n->channels; c++)
            if (n->variance->values[c] < 0)
                return FAIL(RO_BAD_ARGUMENT, "%s has a negative entry", n->variance->name);
    return RO_OK;
}

/* The parameters are listed in the order of their nodes, each from its weight on. */
static ro_status keep_stages(const builder *b, size_t stages)
{
    graph *net = b->net;
    if (stages > b->stages)
        return FAIL(RO_BAD_OPTION, "it has no stage %zu, as it ends with stage %zu", stages,
                    b->stages);
    if (stages == LAST_STAGE || stages == b->stages)
        return RO_OK;
    net->last_stage = stages;
    net->count = b->stage_ends[stages - 1];
    const node *dropped = &net->nodes[net->count];
    dropped += !dropped->weight;
    parameter **link = &net->parameters;
    while (*link != dropped->weight)
        link = &(*link)->next;
    parameters_free(*link);
    *link = NULL;
    return RO_OK;
}

ro_status graph_load(graph *net, const tensors *file, size_t stage)
{
    builder b = {net, file, is_own_format(tensors_text(file, "format")) ? nested : "", 0, {0}};
    TRY(add_node(&b, (node){.channels = 3}));
    const bool resnet = has(&b, "conv1", "weight");
    if (resnet)
        TRY(add_resnet(&b));
    else if (has(&b, "features.0", "weight"))
        TRY(add_vgg(&b));
    else
        return FAIL(RO_UNSUPPORTED, "not the weights of a ResNet or a VGG as timm and torchvision "
                                    "name them: it has no conv1.weight or features.0.weight");
    TRY(check_all_used(&b));
    if (stage == DENSE_STAGE)
        stage = resnet && b.stages > 3 ? 3 : LAST_STAGE;
    TRY(keep_stages(&b, stage));
    TRY(parameters_load(net->parameters, file, b.prefix));
    return check_variances(net);
}

ro_status graph_view(const graph *b, tensors *file)
{
    return parameters_view(b->parameters, file, nested);
}

void graph_free(graph *b)
{
    parameters_free(b->parameters);
    *b = (graph){0};
}

/* With s = scale / deviation: weight' = s weight, and bias' = s (bias - mean) + shift. */
typedef struct {
    float deviation, factor, offset;
} channel_norm;

static channel_norm norm_of(const node *n, size_t c)
{
    const float bias = n->bias ? n->bias->values[c] : 0;
    if (!n->scale)
        return (channel_norm){1, 1, bias};
    const float deviation = sqrtf(n->variance->values[c] + 1e-5F);
    return (channel_norm){deviation, n->scale->values[c] / deviation, bias - n->mean->values[c]};
}

void node_fold(const node *n, float *weight, float *bias)
{
    const size_t inputs = n->weight->count / n->channels;
    for (size_t c = 0; c < n->channels; c++) {
        const channel_norm norm = norm_of(n, c);
#pragma omp simd
        for (size_t i = c * inputs; i < (c + 1) * inputs; i++)
            weight[i] = norm.factor * n->weight->values[i];
        bias[c] = norm.factor * norm.offset + (n->shift ? n->shift->values[c] : 0);
    }
}

void node_fold_backward(const node *n, const float *dweight, const float *dbias)
{
    const size_t inputs = n->weight->count / n->channels;
    for (size_t c = 0; c < n->channels; c++) {
        const channel_norm norm = norm_of(n, c);
        float dfactor = dbias[c] * norm.offset;
#pragma omp simd reduction(+ : dfactor)
        for (size_t i = c * inputs; i < (c + 1) * inputs; i++) {
            n->weight->gradient[i] += norm.factor * dweight[i];
            dfactor += dweight[i] * n->weight->values[i];
        }
        if (n->bias)
            n->bias->gradient[c] += norm.factor * dbias[c];
        if (n->scale) {
            n->scale->gradient[c] += dfactor / norm.deviation;
            n->shift->gradient[c] += dbias[c];
        }
    }
}
