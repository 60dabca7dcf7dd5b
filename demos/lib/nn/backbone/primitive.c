#include "nn/backbone/primitive.h"

#include "cli/memory.h"

#include <dnnl.h>
#include <dnnl_debug.h>
#include <stdlib.h>

static ro_status checked(dnnl_status_t status)
{
    return status == dnnl_success ? RO_OK
                                  : FAIL(RO_UNSUPPORTED, "oneDNN: %s", dnnl_status2str(status));
}

static layout tagged_layout(dimensions shape, dnnl_format_tag_t tag)
{
    dnnl_dims_t sizes;
    for (size_t i = 0; i < shape.rank; i++)
        sizes[i] = (dnnl_dim_t)shape.sizes[i];
    layout l = {0}; /* which any operation refuses */
    dnnl_memory_desc_init_by_tag(&l, (int)shape.rank, sizes, dnnl_f32, tag);
    return l;
}

layout plain_layout(dimensions shape)
{
    return tagged_layout(shape, shape.rank == 1 ? dnnl_a : dnnl_abcd);
}

layout open_layout(dimensions shape)
{
    return tagged_layout(shape, dnnl_format_tag_any);
}

size_t layout_floats(const layout *l)
{
    return (dnnl_memory_desc_get_size(l) + sizeof(float) - 1) / sizeof(float);
}

static const_dnnl_primitive_desc_t description_of(operation op)
{
    const_dnnl_primitive_desc_t description = NULL;
    dnnl_primitive_get_primitive_desc(op, &description);
    return description;
}

const layout *operation_layout(operation op, int argument)
{
    return dnnl_primitive_desc_query_md(description_of(op), dnnl_query_exec_arg_md, argument);
}

void operations_free(operations *all)
{
    for (size_t i = 0; i < all->count; i++)
        dnnl_primitive_destroy(all->items[i]);
    free(all->items);
    if (all->engine)
        dnnl_engine_destroy(all->engine);
    *all = (operations){0};
}

/* A reorder from `from` to `to`, or else `work` with an optional sum and ReLU after it. */
typedef struct {
    const layout *from, *to;
    const void *work;
    operation forward;
    bool sum, relu;
} request;

static ro_status describe(const operations *all, request r, dnnl_primitive_attr_t attributes,
                          dnnl_post_ops_t after, dnnl_primitive_desc_t *description)
{
    if (r.sum)
        TRY(checked(dnnl_post_ops_append_sum(after, 1)));
    if (r.relu)
        TRY(checked(dnnl_post_ops_append_eltwise(after, 1, dnnl_eltwise_relu, 0, 0)));
    TRY(checked(dnnl_primitive_attr_set_post_ops(attributes, after)));
    TRY(checked(dnnl_primitive_attr_set_scratchpad_mode(attributes, dnnl_scratchpad_mode_user)));
    if (!r.work)
        return checked(dnnl_reorder_primitive_desc_create(description, r.from, all->engine, r.to,
                                                          all->engine, attributes));
    return checked(dnnl_primitive_desc_create(description, r.work, attributes, all->engine,
                                              r.forward ? description_of(r.forward) : NULL));
}

static ro_status create(operations *all, request r, operation *op)
{
    if (!all->engine)
        TRY(checked(dnnl_engine_create(&all->engine, dnnl_cpu, 0)));
    TRY(resize_block((void **)&all->items, all->count + 1, sizeof(void *)));
    dnnl_primitive_attr_t attributes = NULL;
    dnnl_post_ops_t after = NULL;
    dnnl_primitive_desc_t description = NULL;
    dnnl_primitive_attr_create(&attributes);
    dnnl_post_ops_create(&after);
    ro_status status = describe(all, r, attributes, after, &description);
    if (status == RO_OK)
        status = checked(dnnl_primitive_create(op, description));
    dnnl_primitive_desc_destroy(description);
    dnnl_post_ops_destroy(after);
    dnnl_primitive_attr_destroy(attributes);
    TRY(status);
    all->items[all->count++] = *op;
    const size_t scratch = layout_floats(operation_layout(*op, DNNL_ARG_SCRATCHPAD));
    if (scratch > all->scratch_floats)
        all->scratch_floats = scratch;
    return RO_OK;
}

ro_status operation_reorder(operations *all, const layout *from, const layout *to, operation *op)
{
    return create(all, (request){.from = from, .to = to}, op);
}

typedef struct {
    dnnl_dims_t kernel, stride, padding;
    layout weight, bias;
} window;

static window window_of(const node *n)
{
    const dnnl_dim_t k = (dnnl_dim_t)n->kernel, s = (dnnl_dim_t)n->stride,
                     p = (dnnl_dim_t)n->padding;
    window w = {{k, k}, {s, s}, {p, p}, {0}, plain_layout(DIMENSIONS(n->channels))};
    if (n->weight)
        w.weight = open_layout(n->weight->shape);
    return w;
}

ro_status operation_forward(operations *all, const node *n, const layout *in, const layout *out,
                            bool training, operation *op)
{
    const window w = window_of(n);
    const dnnl_prop_kind_t kind = training ? dnnl_forward_training : dnnl_forward_inference;
    dnnl_convolution_desc_t convolution;
    dnnl_pooling_desc_t pooling;
    if (!n->weight) {
        TRY(checked(dnnl_pooling_forward_desc_init(&pooling, kind, dnnl_pooling_max, in, out,
                                                   w.stride, w.kernel, w.padding, w.padding)));
        return create(all, (request){.work = &pooling}, op);
    }
    TRY(checked(dnnl_convolution_forward_desc_init(&convolution, kind, dnnl_convolution_direct, in,
                                                   &w.weight, &w.bias, out, w.stride, w.padding,
                                                   w.padding)));
    return create(all, (request){.work = &convolution, .sum = n->shortcut != 0, .relu = n->relu},
                  op);
}

ro_status operation_backward_data(operations *all, const node *n, operation forward, operation *op)
{
    const window w = window_of(n);
    const layout *in = operation_layout(forward, DNNL_ARG_SRC),
                 *out = operation_layout(forward, DNNL_ARG_DST);
    dnnl_convolution_desc_t convolution;
    dnnl_pooling_desc_t pooling;
    if (!n->weight) {
        TRY(checked(dnnl_pooling_backward_desc_init(&pooling, dnnl_pooling_max, in, out, w.stride,
                                                    w.kernel, w.padding, w.padding)));
        return create(all, (request){.work = &pooling, .forward = forward}, op);
    }
    TRY(checked(dnnl_convolution_backward_data_desc_init(&convolution, dnnl_convolution_direct, in,
                                                         &w.weight, out, w.stride, w.padding,
                                                         w.padding)));
    return create(all, (request){.work = &convolution, .forward = forward}, op);
}

ro_status operation_backward_weights(operations *all, const node *n, operation forward,
                                     operation *op)
{
    const window w = window_of(n);
    dnnl_convolution_desc_t convolution;
    TRY(checked(dnnl_convolution_backward_weights_desc_init(
        &convolution, dnnl_convolution_direct, operation_layout(forward, DNNL_ARG_SRC), &w.weight,
        &w.bias, operation_layout(forward, DNNL_ARG_DST), w.stride, w.padding, w.padding)));
    return create(all, (request){.work = &convolution, .forward = forward}, op);
}

ro_status operation_run(const operations *all, operation op, float *scratch,
                        const binding bindings[MAX_BINDINGS])
{
    dnnl_exec_arg_t arguments[MAX_BINDINGS + 1];
    int count = 0;
    dnnl_stream_t stream = NULL;
    dnnl_status_t status = dnnl_stream_create(&stream, all->engine, dnnl_stream_default_flags);
    for (size_t i = 0; status == dnnl_success && i <= MAX_BINDINGS; i++) {
        const binding b = i < MAX_BINDINGS ? bindings[i] : (binding){DNNL_ARG_SCRATCHPAD, scratch};
        if (!b.data || layout_floats(operation_layout(op, b.argument)) == 0)
            continue;
        arguments[count] = (dnnl_exec_arg_t){b.argument, NULL};
        status = dnnl_memory_create(&arguments[count++].memory, operation_layout(op, b.argument),
                                    all->engine, (void *)b.data);
    }
    if (status == dnnl_success)
        status = dnnl_primitive_execute(op, stream, count, arguments);
    if (status == dnnl_success)
        status = dnnl_stream_wait(stream);
    while (count > 0)
        dnnl_memory_destroy(arguments[--count].memory);
    dnnl_stream_destroy(stream);
    return checked(status);
}
