#include "nn/backbone/primitive.h"

#include "cli/memory.h"

#include <dnnl.h>
#include <dnnl_debug.h>
#include <stdlib.h>

typedef enum {
    REORDER,
    POOLING,
    POOLING_BACKWARD,
    CONVOLUTION,
    CONVOLUTION_BACKWARD_DATA,
    CONVOLUTION_BACKWARD_WEIGHTS
} primitive_kind;

/* The arrays of a forward pass. A backward pass has their gradients in the same layouts. */
enum { IN, OUT, WEIGHT, BIAS, ARRAYS };

typedef struct {
    primitive_kind kind;
    layout layouts[ARRAYS];
    dnnl_dims_t kernel, stride, padding;
    dnnl_prop_kind_t propagation;
    const_dnnl_primitive_desc_t forward; /* of a backward pass */
    bool sum, relu;                      /* after a convolution */
} request;

/* Version 3 made the memory descriptors opaque, and dropped those of operations. */
#if DNNL_VERSION_MAJOR >= 3

#define create_descriptor dnnl_memory_desc_create_with_tag
#define destroy_descriptor dnnl_memory_desc_destroy
#define descriptor_of(stored) (stored)
#define append_sum(after) dnnl_post_ops_append_sum(after, 1, 0, dnnl_data_type_undef)
#define append_relu(after) dnnl_post_ops_append_eltwise(after, dnnl_eltwise_relu, 0, 0)

static dnnl_status_t describe_node(dnnl_engine_t engine, const request *r, const void *const *a,
                                   dnnl_primitive_attr_t attributes, dnnl_primitive_desc_t *d)
{
    static const dnnl_dims_t undilated = {0};
    switch (r->kind) {
    case POOLING:
        return dnnl_pooling_forward_primitive_desc_create(
            d, engine, r->propagation, dnnl_pooling_max, a[IN], a[OUT], r->stride, r->kernel,
            undilated, r->padding, r->padding, attributes);
    case POOLING_BACKWARD:
        return dnnl_pooling_backward_primitive_desc_create(
            d, engine, dnnl_pooling_max, a[IN], a[OUT], r->stride, r->kernel, undilated, r->padding,
            r->padding, r->forward, attributes);
    case CONVOLUTION:
        return dnnl_convolution_forward_primitive_desc_create(
            d, engine, r->propagation, dnnl_convolution_direct, a[IN], a[WEIGHT], a[BIAS], a[OUT],
            r->stride, undilated, r->padding, r->padding, attributes);
    case CONVOLUTION_BACKWARD_DATA:
        return dnnl_convolution_backward_data_primitive_desc_create(
            d, engine, dnnl_convolution_direct, a[IN], a[WEIGHT], a[OUT], r->stride, undilated,
            r->padding, r->padding, r->forward, attributes);
    default:
        return dnnl_convolution_backward_weights_primitive_desc_create(
            d, engine, dnnl_convolution_direct, a[IN], a[WEIGHT], a[BIAS], a[OUT], r->stride,
            undilated, r->padding, r->padding, r->forward, attributes);
    }
}

#else

#define create_descriptor dnnl_memory_desc_init_by_tag
#define destroy_descriptor(stored) (void)(stored)
#define descriptor_of(stored) (&(stored))
#define append_sum(after) dnnl_post_ops_append_sum(after, 1)
#define append_relu(after) dnnl_post_ops_append_eltwise(after, 1, dnnl_eltwise_relu, 0, 0)

static dnnl_status_t describe_operation(const request *r, const void *const *a, void *operation)
{
    switch (r->kind) {
    case POOLING:
        return dnnl_pooling_forward_desc_init(operation, r->propagation, dnnl_pooling_max, a[IN],
                                              a[OUT], r->stride, r->kernel, r->padding, r->padding);
    case POOLING_BACKWARD:
        return dnnl_pooling_backward_desc_init(operation, dnnl_pooling_max, a[IN], a[OUT],
                                               r->stride, r->kernel, r->padding, r->padding);
    case CONVOLUTION:
        return dnnl_convolution_forward_desc_init(
            operation, r->propagation, dnnl_convolution_direct, a[IN], a[WEIGHT], a[BIAS], a[OUT],
            r->stride, r->padding, r->padding);
    case CONVOLUTION_BACKWARD_DATA:
        return dnnl_convolution_backward_data_desc_init(operation, dnnl_convolution_direct, a[IN],
                                                        a[WEIGHT], a[OUT], r->stride, r->padding,
                                                        r->padding);
    default:
        return dnnl_convolution_backward_weights_desc_init(operation, dnnl_convolution_direct,
                                                           a[IN], a[WEIGHT], a[BIAS], a[OUT],
                                                           r->stride, r->padding, r->padding);
    }
}

static dnnl_status_t describe_node(dnnl_engine_t engine, const request *r, const void *const *a,
                                   dnnl_primitive_attr_t attributes, dnnl_primitive_desc_t *d)
{
    union {
        dnnl_pooling_desc_t pooling;
        dnnl_convolution_desc_t convolution;
    } operation;
    const dnnl_status_t status = describe_operation(r, a, &operation);
    return status == dnnl_success
               ? dnnl_primitive_desc_create(d, &operation, attributes, engine, r->forward)
               : status;
}

#endif

static ro_status checked(dnnl_status_t status)
{
    return status == dnnl_success ? RO_OK
                                  : FAIL(RO_UNSUPPORTED, "oneDNN: %s", dnnl_status2str(status));
}

layout plain_layout(dimensions shape)
{
    return (layout){.shape = shape};
}

layout open_layout(dimensions shape)
{
    return (layout){.shape = shape, .open = true};
}

static const_dnnl_primitive_desc_t description_of(primitive p)
{
    const_dnnl_primitive_desc_t description = NULL;
    dnnl_primitive_get_primitive_desc(p, &description);
    return description;
}

layout primitive_layout(primitive p, int argument)
{
    return (layout){.chosen = dnnl_primitive_desc_query_md(description_of(p),
                                                           dnnl_query_exec_arg_md, argument)};
}

size_t primitive_floats(primitive p, int argument)
{
    const size_t bytes = dnnl_memory_desc_get_size(primitive_layout(p, argument).chosen);
    return (bytes + sizeof(float) - 1) / sizeof(float);
}

void primitives_free(primitives *all)
{
    for (size_t i = 0; i < all->count; i++)
        dnnl_primitive_destroy(all->items[i]);
    free(all->items);
    if (all->engine)
        dnnl_engine_destroy(all->engine);
    *all = (primitives){0};
}

/* What oneDNN allocates on the way to a primitive. */
typedef struct {
    dnnl_memory_desc_t descriptors[ARRAYS];
    dnnl_primitive_attr_t attributes;
    dnnl_post_ops_t after;
    dnnl_primitive_desc_t description;
} scaffold;

static ro_status describe_layout(const layout *l, dnnl_memory_desc_t *stored, const void **found)
{
    *found = l->chosen;
    if (l->chosen || l->shape.rank == 0)
        return RO_OK;
    dnnl_dims_t sizes;
    for (size_t i = 0; i < l->shape.rank; i++)
        sizes[i] = (dnnl_dim_t)l->shape.sizes[i];
    const dnnl_format_tag_t plain = l->shape.rank == 1 ? dnnl_a : dnnl_abcd;
    TRY(checked(create_descriptor(stored, (int)l->shape.rank, sizes, dnnl_f32,
                                  l->open ? dnnl_format_tag_any : plain)));
    *found = descriptor_of(*stored);
    return RO_OK;
}

static ro_status describe(dnnl_engine_t engine, const request *r, scaffold *s)
{
    const void *a[ARRAYS];
    for (size_t i = 0; i < ARRAYS; i++)
        TRY(describe_layout(&r->layouts[i], &s->descriptors[i], &a[i]));
    TRY(checked(dnnl_primitive_attr_create(&s->attributes)));
    TRY(checked(dnnl_post_ops_create(&s->after)));
    if (r->sum)
        TRY(checked(append_sum(s->after)));
    if (r->relu)
        TRY(checked(append_relu(s->after)));
    TRY(checked(dnnl_primitive_attr_set_post_ops(s->attributes, s->after)));
    TRY(checked(dnnl_primitive_attr_set_scratchpad_mode(s->attributes, dnnl_scratchpad_mode_user)));
    return checked(r->kind == REORDER
                       ? dnnl_reorder_primitive_desc_create(&s->description, a[IN], engine, a[OUT],
                                                            engine, s->attributes)
                       : describe_node(engine, r, a, s->attributes, &s->description));
}

static ro_status create(primitives *all, const request *r, primitive *p)
{
    if (!all->engine)
        TRY(checked(dnnl_engine_create(&all->engine, dnnl_cpu, 0)));
    TRY(resize_block((void **)&all->items, all->count + 1, sizeof(void *)));
    scaffold s = {0};
    ro_status status = describe(all->engine, r, &s);
    if (status == RO_OK)
        status = checked(dnnl_primitive_create(p, s.description));
    dnnl_primitive_desc_destroy(s.description);
    dnnl_post_ops_destroy(s.after);
    dnnl_primitive_attr_destroy(s.attributes);
    for (size_t i = 0; i < ARRAYS; i++)
        destroy_descriptor(s.descriptors[i]);
    TRY(status);
    all->items[all->count++] = *p;
    const size_t scratch = primitive_floats(*p, DNNL_ARG_SCRATCHPAD);
    if (scratch > all->scratch_floats)
        all->scratch_floats = scratch;
    return RO_OK;
}

ro_status primitive_reorder(primitives *all, layout from, layout to, primitive *p)
{
    return create(all, &(request){.kind = REORDER, .layouts = {from, to}}, p);
}

static request node_request(primitive_kind kind, const node *n, layout in, layout out)
{
    const dnnl_dim_t k = (dnnl_dim_t)n->kernel, s = (dnnl_dim_t)n->stride,
                     p = (dnnl_dim_t)n->padding;
    request r = {kind, {in, out}, .kernel = {k, k}, .stride = {s, s}, .padding = {p, p}};
    if (n->weight) {
        r.layouts[WEIGHT] = open_layout(n->weight->shape);
        r.layouts[BIAS] = plain_layout(DIMENSIONS(n->channels));
    }
    return r;
}

ro_status primitive_forward(primitives *all, const node *n, layout in, layout out, bool training,
                            primitive *p)
{
    request r = node_request(n->weight ? CONVOLUTION : POOLING, n, in, out);
    r.propagation = training ? dnnl_forward_training : dnnl_forward_inference;
    r.sum = n->shortcut != 0;
    r.relu = n->relu;
    return create(all, &r, p);
}

static ro_status create_backward(primitives *all, primitive_kind kind, const node *n,
                                 primitive forward, primitive *p)
{
    request r = node_request(kind, n, primitive_layout(forward, DNNL_ARG_SRC),
                             primitive_layout(forward, DNNL_ARG_DST));
    r.forward = description_of(forward);
    return create(all, &r, p);
}

ro_status primitive_backward_data(primitives *all, const node *n, primitive forward, primitive *p)
{
    return create_backward(all, n->weight ? CONVOLUTION_BACKWARD_DATA : POOLING_BACKWARD, n,
                           forward, p);
}

ro_status primitive_backward_weights(primitives *all, const node *n, primitive forward,
                                     primitive *p)
{
    return create_backward(all, CONVOLUTION_BACKWARD_WEIGHTS, n, forward, p);
}

ro_status primitive_run(const primitives *all, primitive p, float *scratch,
                        const binding bindings[MAX_BINDINGS])
{
    dnnl_exec_arg_t arguments[MAX_BINDINGS + 1];
    int count = 0;
    dnnl_stream_t stream = NULL;
    dnnl_status_t status = dnnl_stream_create(&stream, all->engine, dnnl_stream_default_flags);
    for (size_t i = 0; status == dnnl_success && i <= MAX_BINDINGS; i++) {
        const binding b = i < MAX_BINDINGS ? bindings[i] : (binding){DNNL_ARG_SCRATCHPAD, scratch};
        if (!b.data || primitive_floats(p, b.argument) == 0)
            continue;
        arguments[count] = (dnnl_exec_arg_t){b.argument, NULL};
        status =
            dnnl_memory_create(&arguments[count++].memory, primitive_layout(p, b.argument).chosen,
                               all->engine, (void *)b.data);
    }
    if (status == dnnl_success)
        status = dnnl_primitive_execute(p, stream, count, arguments);
    if (status == dnnl_success)
        status = dnnl_stream_wait(stream);
    while (count > 0)
        dnnl_memory_destroy(arguments[--count].memory);
    dnnl_stream_destroy(stream);
    return checked(status);
}
