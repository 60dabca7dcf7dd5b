/* oneDNN's primitives, for one image on one thread. operation.c makes every call to oneDNN.
 * Threads may run one operation at once, each with scratch of its own. */
#ifndef DEMOS_NN_BACKBONE_PRIMITIVE_H
#define DEMOS_NN_BACKBONE_PRIMITIVE_H

#include "nn/backbone/backbone.h"

#include <dnnl_types.h>

/* The shape of an array and its order in memory. */
typedef dnnl_memory_desc_t layout;

layout plain_layout(dimensions shape); /* row-major */
layout open_layout(dimensions shape);  /* whichever order the operation likes best */
size_t layout_floats(const layout *l);

/* The owner of operations. Start from {0}. */
typedef struct {
    dnnl_engine_t engine;
    size_t count;
    dnnl_primitive_t *items;
    size_t scratch_floats; /* the most that any of them needs */
} operations;

typedef dnnl_primitive_t operation;

void operations_free(operations *all);

ro_status operation_reorder(operations *all, const layout *from, const layout *to, operation *op);

/* The node's function. A shortcut is what the output holds beforehand. */
ro_status operation_forward(operations *all, const node *n, const layout *in, const layout *out,
                            bool training, operation *op);

/* The gradients of a node's pooling or convolution: of its input; and of its weight and bias. */
ro_status operation_backward_data(operations *all, const node *n, operation forward, operation *op);
ro_status operation_backward_weights(operations *all, const node *n, operation forward,
                                     operation *op);

/* The layout that an operation chose for an argument, such as DNNL_ARG_WEIGHTS. */
const layout *operation_layout(operation op, int argument);

typedef struct {
    int argument;
    const void *data;
} binding;

enum { MAX_BINDINGS = 4 };

/* Bindings whose data is NULL are passed over. */
ro_status operation_run(const operations *all, operation op, float *scratch,
                        const binding bindings[MAX_BINDINGS]);

#define OPERATION_RUN(all, op, scratch, ...)                                                       \
    operation_run(all, op, scratch, (binding[MAX_BINDINGS]){__VA_ARGS__})

#endif
