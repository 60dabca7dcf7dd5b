/* oneDNN's primitives, for one image on one thread. primitive.c makes every call to oneDNN, of
 * version 2 or 3. Threads may run one primitive at once, each with scratch of its own. */
#ifndef DEMOS_NN_BACKBONE_PRIMITIVE_H
#define DEMOS_NN_BACKBONE_PRIMITIVE_H

#include "nn/backbone/graph.h"

#include <dnnl_types.h>

/* The shape of an array and its order in memory. */
typedef struct {
    const void *chosen; /* a primitive's own descriptor; if NULL, the other fields count */
    dimensions shape;
    bool open;
} layout;

layout plain_layout(dimensions shape); /* row-major */
layout open_layout(dimensions shape);  /* whichever order the primitive likes best */

/* The owner of primitives. Start from {0}. */
typedef struct {
    dnnl_engine_t engine;
    size_t count;
    dnnl_primitive_t *items;
    size_t scratch_floats; /* the most that any of them needs */
} primitives;

typedef dnnl_primitive_t primitive;

void primitives_free(primitives *all);

ro_status primitive_reorder(primitives *all, layout from, layout to, primitive *p);

/* The node's function. A shortcut is what the output holds beforehand. */
ro_status primitive_forward(primitives *all, const node *n, layout in, layout out, bool training,
                            primitive *p);

/* The gradients of a node's pooling or convolution: of its input; and of its weight and bias. */
ro_status primitive_backward_data(primitives *all, const node *n, primitive forward, primitive *p);
ro_status primitive_backward_weights(primitives *all, const node *n, primitive forward,
                                     primitive *p);

/* The layout that a primitive chose for an argument, such as DNNL_ARG_WEIGHTS, and its size. */
layout primitive_layout(primitive p, int argument);
size_t primitive_floats(primitive p, int argument);

typedef struct {
    int argument;
    const void *data;
} binding;

enum { MAX_BINDINGS = 4 };

/* Bindings whose data is NULL are passed over. */
ro_status primitive_run(const primitives *all, primitive p, float *scratch,
                        const binding bindings[MAX_BINDINGS]);

#define PRIMITIVE_RUN(all, p, scratch, ...)                                                        \
    primitive_run(all, p, scratch, (binding[MAX_BINDINGS]){__VA_ARGS__})

#endif
