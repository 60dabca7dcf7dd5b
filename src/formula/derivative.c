#include "formula/derivative.h"

#include "formula/value.h"

void ro_summands_add(ro_graph *g, ro_summand **list, ro_tensor value, ro_home home)
{
    if (ro_is_zero(value))
        return;
    for (ro_summand *s = *list; s; s = s->next)
        if (ro_tensor_same_view(s->value, value) && s->home.base == home.base &&
            s->home.offset == home.offset) {
            s->value.scale += value.scale;
            return;
        }
    ro_summand *s = ro_graph_allocate(g, 1, sizeof *s);
    if (s) {
        *s = (ro_summand){value, home, *list};
        *list = s;
    }
}

bool *ro_summands_need(ro_graph *g, const ro_summand *list)
{
    bool *needed = ro_graph_allocate(g, g->count, sizeof *needed);
    for (const ro_summand *s = list; needed && s; s = s->next)
        needed[s->value.node->id] = true;
    return ro_graph_needs(g, needed);
}

/* ---- What both directions share */

static ro_tensor direction_like(ro_graph *g, ro_extent shape, ro_home home, ro_role role)
{
    home.base = RO_BASE_DIRECTION;
    return ro_graph_leaf(g, shape, home, role);
}

/* The derivative of a function of each entry by its operand k. */
static ro_tensor partial(ro_graph *g, ro_node *node, unsigned k)
{
    const ro_computation *o = &node->is;
    const ro_value values[] = {ro_value_real(g, o->in[0]), ro_value_real(g, o->in[o->count - 1]),
                               ro_value_real(g, ro_tensor_whole(node))};
    const char *text = ro_entrywise_table[o->function].derivatives[k];
    return ro_tensor_broadcast(ro_expand(g, text, "xyf", values).re, o->space);
}

/* -Y A Y, which is the derivative of Y = X^-1 along A. */
static ro_tensor between(ro_graph *g, ro_tensor y, ro_tensor a)
{
    return ro_tensor_scaled(ro_tensor_matmul(g, y, ro_tensor_matmul(g, a, y)), -1);
}

/* X^-T, which is the gradient of log |det X|. */
static ro_tensor logdet_gradient(ro_graph *g, const ro_computation *o)
{
    return ro_tensor_transpose(ro_tensor_of_matrices(g, RO_NODE_INVERSE, 0, 1, o->in));
}

/* The next derivative of f(X), or of Df(X)[A], along a. */
static ro_tensor next_order(ro_graph *g, const ro_computation *o, ro_tensor a)
{
    ro_tensor in[] = {o->in[0], o->in[1], a};
    in[o->count] = a;
    return ro_is_zero(a) ? a : ro_tensor_of_matrices(g, o->op, o->function, o->count + 1, in);
}

/* The matrix of which a spectral function is taken. */
static ro_tensor argument_of(const ro_computation *o)
{
    return o->in[0].node->is.in[0];
}

/* ---- Backward */

typedef struct {
    ro_graph *graph;
    size_t count;          /* of the nodes that there were at the start */
    const bool *needed;    /* by the outputs */
    ro_summand **adjoints; /* of each node */
} backward;

/* An array that is the same for every term must still be formed only for those of a batch. */
static ro_tensor for_each_term(ro_graph *g, ro_tensor x, const ro_node *like, ptrdiff_t axis)
{
    if (like->role != RO_EACH_TERM || x.node->role == RO_EACH_TERM)
        return x;
    const ro_axis_map along = {axis, 0, 1};
    return ro_tensor_multiply(g, x, ro_tensor_view(ro_tensor_whole(g->term_ones), x.shape, &along));
}

static unsigned axes_unused(ro_tensor x)
{
    return ro_all_axes(x.shape) & ~ro_tensor_axes_used(x);
}

/* Adds to the adjoint of the node that x reads. `adjoint` is summed where x is broadcast. */
static void receive(backward *b, ro_tensor x, ro_tensor adjoint)
{
    ro_graph *g = b->graph;
    const ro_extent shape = x.node->is.shape;
    if (ro_entries_from(adjoint.shape, 0) < ro_entries_from(shape, 0))
        adjoint = for_each_term(g, adjoint, x.node, x.map[0].axis);
    adjoint = ro_tensor_embed(g, ro_tensor_scaled(adjoint, x.scale), shape, x.map);
    ro_summands_add(g, &b->adjoints[x.node->id], adjoint, (ro_home){0});
}

static void pass_back(backward *b, ro_tensor x, ro_tensor adjoint)
{
    receive(b, x, ro_tensor_sum(b->graph, adjoint, axes_unused(x)));
}

static double steps_of(ro_tensor x, ro_tensor y)
{
    const unsigned used = ro_tensor_axes_used(x) | ro_tensor_axes_used(y);
    double steps = 1;
    for (ptrdiff_t k = 0; k < x.shape.axes; k++)
        steps *= used >> k & 1 ? (double)x.shape.lengths[k] : 1;
    return steps;
}

/* A (X N) is (A X) N if the cost has formed A X, as a quadratic form does. */
static ro_tensor contract_reusing(const backward *b, ro_tensor a, ro_tensor adjoint,
                                  unsigned reduced)
{
    ro_graph *g = b->graph;
    ro_tensor factors[2];
    unsigned inner = 0;
    const bool is_product = !ro_is_number(a) && ro_tensor_factors(adjoint, factors, &inner);
    for (int k = 0; is_product && k < 2; k++) {
        const ro_tensor near = factors[k], far = factors[1 - k];
        const ro_tensor wide = ro_tensor_view(a, near.shape, ro_same_axes);
        const unsigned first = (reduced | inner) & ~ro_tensor_axes_used(far);
        if (!first || first & ~(ro_tensor_axes_used(wide) & ro_tensor_axes_used(near)))
            continue;
        const ro_tensor known = ro_tensor_find_contraction(g, wide, near, first);
        if (!known.node || known.node->id >= b->count || !b->needed[known.node->id])
            continue;
        const ro_tensor rest = ro_tensor_broadcast(far, known.shape);
        if (steps_of(known, rest) <= steps_of(a, adjoint))
            return ro_tensor_drop_axes(
                ro_tensor_contract(g, known, rest, (reduced | inner) & ~first), inner);
    }
    return ro_tensor_contract(g, a, adjoint, reduced);
}

/* An array of a node's shape, over its loops. */
static ro_tensor over_space(const ro_computation *o, ro_tensor x)
{
    ro_axis_map map[RO_AXES] = {0};
    for (ptrdiff_t k = 0, kept = 0; k < o->space.axes; k++)
        if (!(o->reduced >> k & 1))
            map[kept++] = (ro_axis_map){k, 0, 1};
    return ro_tensor_view(x, o->space, map);
}

static void pull_back(backward *b, ro_node *node, unsigned k, ro_tensor adjoint)
{
    ro_graph *g = b->graph;
    const ro_computation *o = &node->is;
    const ro_tensor x = o->in[k];
    switch (o->op) {
    case RO_NODE_MAP:
        receive(b, x, ro_tensor_contract(g, partial(g, node, k), adjoint, axes_unused(x)));
        return;
    case RO_NODE_PRODUCT:
        receive(b, x, contract_reusing(b, o->in[1 - k], over_space(o, adjoint), axes_unused(x)));
        return;
    case RO_NODE_COPY:
        pass_back(b, x, ro_tensor_reshape(g, for_each_term(g, adjoint, node, 0), o->space));
        return;
    case RO_NODE_EMBED:
        pass_back(b, x, ro_tensor_view(adjoint, o->space, o->place));
        return;
    case RO_NODE_GATHER:
        adjoint = for_each_term(g, adjoint, node, 0);
        pass_back(b, x, ro_tensor_scatter(g, o->selection, adjoint, x.shape.lengths[0]));
        return;
    case RO_NODE_SCATTER:
        pass_back(b, x, ro_tensor_gather(g, o->selection, adjoint));
        return;
    case RO_NODE_INVERSE:
        pass_back(b, x, between(g, ro_tensor_transpose(ro_tensor_whole(node)), adjoint));
        return;
    case RO_NODE_LOGDET:
        adjoint = ro_tensor_view(adjoint, x.shape, ro_same_axes);
        pass_back(b, x, ro_tensor_multiply(g, adjoint, logdet_gradient(g, o)));
        return;
    case RO_NODE_SPECTRAL:
        pass_back(b, argument_of(o), next_order(g, o, adjoint));
        return;
    default:
        return;
    }
}

static ro_tensor total_of(ro_graph *g, const ro_summand *list)
{
    ro_tensor total = list->value;
    for (const ro_summand *s = list->next; s; s = s->next)
        total = ro_tensor_add(g, total, s->value);
    return total;
}

ro_summand *ro_graph_gradient(ro_graph *g, const ro_summand *outputs, bool weighted)
{
    backward b = {g, g->count, ro_summands_need(g, outputs),
                  ro_graph_allocate(g, g->count, sizeof(ro_summand *))};
    if (!b.needed || !b.adjoints)
        return NULL;
    g->differentiating = true;
    for (const ro_summand *s = outputs; s; s = s->next)
        pass_back(&b, s->value,
                  weighted ? direction_like(g, s->value.shape, s->home, RO_NO_TERMS)
                           : ro_tensor_number(g, 1, s->value.shape));
    ro_summand *gradient = NULL;
    for (size_t id = b.count; id-- > 0 && !g->status;) {
        ro_node *node = g->nodes[id];
        if (!b.adjoints[id] || !(node->varies & RO_ON_POINT))
            continue;
        if (node->is.op == RO_NODE_LEAF) {
            ro_home home = node->home;
            home.base = home.base == RO_BASE_POINT ? RO_BASE_VECTOR : home.base + RO_MOST_SLOTS;
            for (const ro_summand *s = b.adjoints[id]; s; s = s->next)
                ro_summands_add(g, &gradient, s->value, home);
            continue;
        }
        const ro_tensor adjoint = total_of(g, b.adjoints[id]);
        for (unsigned k = 0; k < node->is.count && !ro_is_zero(adjoint); k++)
            if (node->is.in[k].node->varies & RO_ON_POINT)
                pull_back(&b, node, k, adjoint);
    }
    return gradient;
}

/* ---- Forward */

/* The derivative of x, given those of the nodes. */
static ro_tensor tangent_of(ro_graph *g, const ro_tensor *tangents, ro_tensor x)
{
    const ro_tensor whole = tangents[x.node->id];
    return whole.node ? ro_tensor_scaled(ro_tensor_view(whole, x.shape, x.map), x.scale)
                      : ro_tensor_number(g, 0, x.shape);
}

/* What the change t of operand k adds to the node's. */
static ro_tensor push_forward(ro_graph *g, ro_node *node, unsigned k, ro_tensor t)
{
    const ro_computation *o = &node->is;
    switch (o->op) {
    case RO_NODE_MAP:
        return ro_tensor_multiply(g, partial(g, node, k), t);
    case RO_NODE_PRODUCT:
        return ro_tensor_drop_axes(ro_tensor_contract(g, o->in[1 - k], t, o->reduced), o->reduced);
    case RO_NODE_COPY:
        return ro_tensor_reshape(g, t, o->shape);
    case RO_NODE_EMBED:
        return ro_tensor_embed(g, t, o->shape, o->place);
    case RO_NODE_GATHER:
        return ro_tensor_gather(g, o->selection, t);
    case RO_NODE_SCATTER:
        return ro_tensor_scatter(g, o->selection, for_each_term(g, t, o->in[0].node, 0),
                                 o->shape.lengths[0]);
    case RO_NODE_INVERSE:
        return between(g, ro_tensor_whole(node), t);
    case RO_NODE_LOGDET:
        return ro_tensor_drop_axes(
            ro_tensor_contract(g, logdet_gradient(g, o), t, 3U << o->space.axes),
            3U << o->space.axes);
    case RO_NODE_SPECTRAL:
        return k == 0 ? next_order(g, o, t)
                      : ro_tensor_of_matrices(g, o->op, o->function, 2, (ro_tensor[]){o->in[0], t});
    default:
        return ro_tensor_number(g, 0, o->shape);
    }
}

static ro_tensor tangent_of_node(ro_graph *g, const ro_tensor *tangents, ro_node *node)
{
    const ro_computation *o = &node->is;
    if (o->op == RO_NODE_LEAF)
        return direction_like(g, o->shape, node->home, node->role);
    ro_tensor total = ro_tensor_number(g, 0, o->shape);
    for (unsigned k = 0; k < o->count; k++) {
        const bool decomposed = o->op == RO_NODE_SPECTRAL && k == 0;
        const ro_tensor t = tangent_of(g, tangents, decomposed ? argument_of(o) : o->in[k]);
        if (!ro_is_zero(t))
            total = ro_tensor_add(g, total, push_forward(g, node, k, t));
    }
    return total;
}

ro_summand *ro_graph_tangents(ro_graph *g, const ro_summand *outputs)
{
    const size_t count = g->count;
    const bool *needed = ro_summands_need(g, outputs);
    ro_tensor *tangents = ro_graph_allocate(g, count, sizeof *tangents);
    if (!needed || !tangents)
        return NULL;
    g->differentiating = true;
    for (size_t id = 0; id < count && !g->status; id++)
        if (needed[id] && g->nodes[id]->varies & RO_ON_POINT)
            tangents[id] = tangent_of_node(g, tangents, g->nodes[id]);
    ro_summand *results = NULL;
    for (const ro_summand *s = outputs; s; s = s->next)
        ro_summands_add(g, &results, tangent_of(g, tangents, s->value), s->home);
    return results;
}
