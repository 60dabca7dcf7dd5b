/* Makes the nodes. Each is put in one standard form, so that work which is the same but for a
 * transpose, a broadcast or a factor is found to be the same. */
#include "formula/graph.h"

#include "formula/kernels.h"

enum {
    FEW_ENTRIES = 32, /* beside a long axis, which then counts the rows wherever it stands */
    MOST_MERGES = 16  /* of products within products, to bound the recursion */
};

static ro_extent reduced_extent(ro_extent shape, unsigned reduced)
{
    for (ptrdiff_t k = 0; k < shape.axes; k++)
        shape.lengths[k] = reduced >> k & 1 ? 1 : shape.lengths[k];
    return shape;
}

static double entries_read(ro_tensor x)
{
    const ro_extent read = reduced_extent(x.shape, ~ro_tensor_axes_used(x));
    return (double)ro_entries_from(read, 0);
}

/* ---- The order of the loops */

/* The operand that sets it. */
static bool leads(ro_tensor x, ro_tensor y)
{
    if ((x.node->role == RO_EACH_TERM) != (y.node->role == RO_EACH_TERM))
        return x.node->role == RO_EACH_TERM;
    return entries_read(x) != entries_read(y) ? entries_read(x) > entries_read(y)
                                              : x.node->id <= y.node->id;
}

static ptrdiff_t row_axis(ro_tensor x)
{
    ptrdiff_t first = -1, longest = -1;
    for (ptrdiff_t k = x.node->is.shape.axes; k-- > 0;) {
        const ptrdiff_t axis = x.map[k].axis;
        first = axis < 0 ? first : axis;
        if (axis >= 0 && (longest < 0 || x.shape.lengths[axis] >= x.shape.lengths[longest]))
            longest = axis;
    }
    if (first < 0 || x.node->role == RO_EACH_TERM)
        return first;
    const double length = (double)x.shape.lengths[longest];
    return length > FEW_ENTRIES && entries_read(x) <= FEW_ENTRIES * length ? longest : first;
}

/* The axes in use: the rows, and then the others as they lie in the operands' memory. */
static ptrdiff_t order_axes(ro_tensor leader, ro_tensor other, ptrdiff_t order[RO_AXES])
{
    const ptrdiff_t rows = row_axis(leader);
    ptrdiff_t count = 0;
    if (rows < 0)
        return 0;
    order[count++] = rows;
    const unsigned of_leader = ro_tensor_axes_used(leader);
    unsigned placed = 1U << rows;
    for (ptrdiff_t from_end = RO_AXES; from_end > 0; from_end--)
        for (int side = 0; side < 2; side++) {
            const ro_tensor *x = side ? &other : &leader;
            const ptrdiff_t k = x->node->is.shape.axes - from_end;
            if (k < 0 || x->map[k].axis < 0 ||
                (placed | (side ? of_leader : 0)) >> x->map[k].axis & 1)
                continue;
            placed |= 1U << x->map[k].axis;
            order[count++] = x->map[k].axis;
        }
    return count;
}

/* The node of an operation whose operands and mask are set. An axis along which no operand varies
 * is left out of it, and comes back as a broadcast. */
static ro_tensor in_standard_form(ro_graph *g, ro_computation o, bool make)
{
    const ro_tensor x = o.in[0], y = o.in[o.count - 1];
    const unsigned reduced = o.reduced;
    ptrdiff_t order[RO_AXES];
    o.space.axes = leads(x, y) ? order_axes(x, y, order) : order_axes(y, x, order);
    o.reduced = 0;
    ro_axis_map inward[RO_AXES], outward[RO_AXES] = {0};
    for (ptrdiff_t k = 0; k < RO_AXES; k++)
        inward[k] = (ro_axis_map){-1, 0, 0};
    for (ptrdiff_t k = 0; k < o.space.axes; k++) {
        o.space.lengths[k] = x.shape.lengths[order[k]];
        inward[order[k]] = (ro_axis_map){k, 0, 1};
        if (reduced >> order[k] & 1) {
            o.reduced |= 1U << k;
        } else {
            outward[o.shape.axes] = (ro_axis_map){order[k], 0, 1};
            o.shape.lengths[o.shape.axes++] = o.space.lengths[k];
        }
    }
    for (unsigned k = 0; k < o.count; k++)
        o.in[k] = ro_tensor_view(o.in[k], o.space, inward);
    if (!make && !ro_graph_find(g, &o))
        return (ro_tensor){0};
    return ro_tensor_view(ro_graph_node(g, &o), reduced_extent(x.shape, reduced), outward);
}

/* ---- Entry by entry */

static double of_numbers(ro_entrywise f, double x, double y)
{
    const ro_stride once = {.length = 1};
    double out = 0;
    ro_formula_kernels_in_use()->map(f, &(ro_sweep){&out, &x, &y, once, once, once, 1, 1, false});
    return out;
}

ro_tensor ro_tensor_map(ro_graph *g, ro_entrywise f, ro_tensor x, ro_tensor y)
{
    const bool binary = ro_entrywise_table[f].derivatives[1];
    if (ro_is_number(x) && (!binary || ro_is_number(y)))
        return ro_tensor_number(g, of_numbers(f, x.scale, y.scale), x.shape);
    double factor = 1;
    if (f == RO_ENTRY_RECIPROCAL && !ro_is_zero(x)) {
        factor = 1 / x.scale;
        x.scale = 1;
    }
    ro_computation o = {.op = RO_NODE_MAP, .function = (int)f, .count = binary ? 2 : 1, .in = {x}};
    if (binary)
        o.in[1] = y;
    return ro_tensor_scaled(in_standard_form(g, o, true), factor);
}

ro_tensor ro_tensor_add(ro_graph *g, ro_tensor x, ro_tensor y)
{
    if (ro_is_zero(x) || ro_is_zero(y))
        return ro_is_zero(x) ? y : x;
    if (ro_tensor_same_view(x, y)) {
        x.scale += y.scale;
        return ro_is_zero(x) ? ro_tensor_number(g, 0, x.shape) : x;
    }
    return leads(x, y) ? ro_tensor_map(g, RO_ENTRY_PLUS, x, y)
                       : ro_tensor_map(g, RO_ENTRY_PLUS, y, x);
}

/* ---- Products and sums */

static ro_tensor product_node(ro_graph *g, ro_tensor x, ro_tensor y, unsigned reduced, bool make)
{
    const double scale = x.scale * y.scale;
    x.scale = y.scale = 1;
    const bool first = leads(x, y);
    const ro_computation o = {.op = RO_NODE_PRODUCT,
                              .reduced = reduced,
                              .count = 2,
                              .in = {first ? x : y, first ? y : x}};
    return ro_tensor_scaled(in_standard_form(g, o, make), scale);
}

/* The same entries of a symmetric node, from the other side of its diagonal. */
static ro_tensor mirrored(ro_tensor x)
{
    ro_axis_map *last = &x.map[x.node->is.shape.axes - 1];
    const ro_axis_map kept = last[0];
    last[0] = last[-1];
    last[-1] = kept;
    return x;
}

ro_tensor ro_tensor_find_contraction(ro_graph *g, ro_tensor x, ro_tensor y, unsigned reduced)
{
    ro_tensor found = product_node(g, x, y, reduced, false);
    if (!found.node && x.node->symmetric)
        found = product_node(g, mirrored(x), y, reduced, false);
    if (!found.node && y.node->symmetric)
        found = product_node(g, x, mirrored(y), reduced, false);
    return found;
}

bool ro_tensor_factors(ro_tensor x, ro_tensor factors[2], unsigned *reduced)
{
    const ro_computation *o = &x.node->is;
    if (o->op != RO_NODE_PRODUCT || x.node->ready ||
        x.shape.axes + o->space.axes - o->shape.axes > RO_AXES)
        return false;
    ro_extent shape = x.shape;
    ro_axis_map map[RO_AXES] = {0};
    *reduced = 0;
    for (ptrdiff_t k = 0, kept = 0; k < o->space.axes; k++) {
        map[k] = o->reduced >> k & 1 ? (ro_axis_map){shape.axes, 0, 1} : x.map[kept++];
        if (o->reduced >> k & 1) {
            *reduced |= 1U << shape.axes;
            shape.lengths[shape.axes++] = o->space.lengths[k];
        }
    }
    factors[0] = ro_tensor_scaled(ro_tensor_view(o->in[0], shape, map), x.scale);
    factors[1] = ro_tensor_view(o->in[1], shape, map);
    return true;
}

static bool reads_a_diagonal(ro_tensor x)
{
    ptrdiff_t moving = 0;
    for (ptrdiff_t k = 0; k < x.node->is.shape.axes; k++)
        moving += x.map[k].axis >= 0;
    return moving > __builtin_popcount(ro_tensor_axes_used(x));
}

/* Neither sum(A * B) nor diag(A @ B) forms what is in the brackets. */
static ro_tensor sum_of(ro_graph *g, ro_tensor x, unsigned reduced)
{
    ro_tensor factors[2];
    unsigned inner;
    if (g->merges < MOST_MERGES && ro_tensor_factors(x, factors, &inner) &&
        (inner ? reads_a_diagonal(x) : reduced)) {
        g->merges++;
        const ro_tensor merged = ro_tensor_contract(g, factors[0], factors[1], reduced | inner);
        g->merges--;
        return ro_tensor_drop_axes(merged, inner);
    }
    return reduced ? product_node(g, x, ro_tensor_number(g, 1, x.shape), reduced, true) : x;
}

ro_tensor ro_tensor_contract(ro_graph *g, ro_tensor x, ro_tensor y, unsigned reduced)
{
    if (ro_is_zero(x) || ro_is_zero(y))
        return ro_tensor_number(g, 0, reduced_extent(x.shape, reduced));
    const unsigned of_x = ro_tensor_axes_used(x), of_y = ro_tensor_axes_used(y);
    const unsigned idle = reduced & ~(of_x | of_y), shared = reduced & of_x & of_y;
    for (ptrdiff_t k = 0; k < x.shape.axes; k++)
        x.scale *= idle >> k & 1 ? (double)x.shape.lengths[k] : 1;

    /* An axis that only one operand has is summed in that one. */
    const ro_extent shape = reduced_extent(x.shape, reduced & ~shared);
    x = ro_tensor_broadcast(sum_of(g, x, reduced & of_x & ~of_y), shape);
    y = ro_tensor_broadcast(sum_of(g, y, reduced & of_y & ~of_x), shape);
    if (ro_is_number(x) || ro_is_number(y))
        return ro_is_number(x) ? ro_tensor_scaled(y, x.scale) : ro_tensor_scaled(x, y.scale);
    const ro_tensor found = ro_tensor_find_contraction(g, x, y, shared);
    return found.node ? found : product_node(g, x, y, shared, true);
}

ro_tensor ro_tensor_multiply(ro_graph *g, ro_tensor x, ro_tensor y)
{
    return ro_tensor_contract(g, x, y, 0);
}

ro_tensor ro_tensor_sum(ro_graph *g, ro_tensor x, unsigned reduced)
{
    return ro_tensor_contract(g, x, ro_tensor_number(g, 1, x.shape), reduced);
}

ro_tensor ro_tensor_peak(ro_graph *g, ro_tensor x, unsigned reduced)
{
    if (!(reduced & ro_tensor_axes_used(x)))
        return ro_tensor_broadcast(x, reduced_extent(x.shape, reduced));
    return in_standard_form(
        g, (ro_computation){.op = RO_NODE_PEAK, .reduced = reduced, .count = 1, .in = {x}}, true);
}

/* Over the axes (..., i, k, j). */
ro_tensor ro_tensor_matmul(ro_graph *g, ro_tensor x, ro_tensor y)
{
    x = ro_tensor_insert_axis(x, -1);
    y = ro_tensor_insert_axis(y, -3);
    ro_extent shape;
    ro_common_extent(x.shape, y.shape, &shape);
    const unsigned inner = 1U << (shape.axes - 2);
    return ro_tensor_drop_axes(
        ro_tensor_contract(g, ro_tensor_broadcast(x, shape), ro_tensor_broadcast(y, shape), inner),
        inner);
}

/* ---- Moving entries */

/* A node of one operand, whose scale stays outside. */
static ro_tensor linear_node(ro_graph *g, ro_computation o)
{
    const double scale = o.in[0].scale;
    if (scale == 0)
        return ro_tensor_number(g, 0, o.shape);
    o.count = 1;
    o.in[0].scale = 1;
    return ro_tensor_scaled(ro_graph_node(g, &o), scale);
}

static ro_tensor copy_of(ro_graph *g, ro_tensor x, ro_extent shape)
{
    return linear_node(
        g, (ro_computation){.op = RO_NODE_COPY, .space = x.shape, .shape = shape, .in = {x}});
}

static unsigned axes_of_one(ro_extent shape)
{
    unsigned mask = 0;
    for (ptrdiff_t k = 0; k < shape.axes; k++)
        mask |= shape.lengths[k] == 1 ? 1U << k : 0;
    return mask;
}

ro_tensor ro_tensor_dense(ro_graph *g, ro_tensor x)
{
    const bool dense = ro_tensor_same_view(x, ro_tensor_whole(x.node)) && ro_has_dense_rows(x.node);
    return dense ? x : copy_of(g, x, x.shape);
}

ro_tensor ro_tensor_reshape(ro_graph *g, ro_tensor x, ro_extent shape)
{
    if (!ro_tensor_axes_used(x))
        return ro_tensor_broadcast(ro_tensor_drop_axes(x, ro_all_axes(x.shape)), shape);
    const ro_extent bare =
        ro_tensor_drop_axes(ro_tensor_number(g, 0, shape), axes_of_one(shape)).shape;
    x = ro_tensor_drop_axes(x, axes_of_one(x.shape));
    if (!ro_same_extent(x.shape, bare))
        x = copy_of(g, x, bare);
    for (ptrdiff_t k = 0; k < shape.axes; k++)
        x = shape.lengths[k] == 1 ? ro_tensor_insert_axis(x, k) : x;
    return x;
}

ro_tensor ro_tensor_embed(ro_graph *g, ro_tensor x, ro_extent shape, const ro_axis_map *place)
{
    ro_computation o = {.op = RO_NODE_EMBED, .shape = shape};
    ro_axis_map inward[RO_AXES], outward[RO_AXES] = {0};
    for (ptrdiff_t k = 0; k < RO_AXES; k++)
        inward[k] = (ro_axis_map){-1, 0, 0};
    bool fills = true;
    for (ptrdiff_t k = 0; k < shape.axes; k++) {
        const ptrdiff_t axis = place[k].axis, length = axis < 0 ? 1 : x.shape.lengths[axis];
        fills = fills && length == shape.lengths[k];
        o.place[k] = (ro_axis_map){-1, place[k].start, 0};
        if (length == 1)
            continue;
        fills = fills && inward[axis].axis < 0 && place[k].step == 1;
        if (inward[axis].axis < 0) {
            outward[o.space.axes] = (ro_axis_map){k, 0, 1};
            inward[axis] = (ro_axis_map){o.space.axes, 0, 1};
            o.space.lengths[o.space.axes++] = length;
        }
        o.place[k] = (ro_axis_map){inward[axis].axis, place[k].start, place[k].step};
    }
    o.in[0] = ro_tensor_view(x, o.space, inward);
    return fills ? ro_tensor_view(o.in[0], shape, outward) : linear_node(g, o);
}

ro_tensor ro_tensor_gather(ro_graph *g, const ro_selection *s, ro_tensor x)
{
    ro_extent shape = x.shape;
    shape.lengths[0] = s->rows;
    return linear_node(g, (ro_computation){.op = RO_NODE_GATHER,
                                           .space = shape,
                                           .shape = shape,
                                           .in = {ro_tensor_dense(g, x)},
                                           .selection = s});
}

ro_tensor ro_tensor_scatter(ro_graph *g, const ro_selection *s, ro_tensor x, ptrdiff_t rows)
{
    if (s->symmetric)
        return ro_tensor_gather(g, s, x);
    ro_extent shape = x.shape;
    shape.lengths[0] = rows;
    return linear_node(g, (ro_computation){.op = RO_NODE_SCATTER,
                                           .reduced = 1,
                                           .space = x.shape,
                                           .shape = shape,
                                           .in = {ro_tensor_dense(g, x)},
                                           .selection = s});
}

ro_tensor ro_tensor_of_matrices(ro_graph *g, ro_node_kind op, int function, unsigned count,
                                const ro_tensor *in)
{
    ro_computation o = {.op = op, .function = function, .count = count, .shape = in->shape};
    const ptrdiff_t rows = o.shape.axes - 2;
    o.space = ro_tensor_drop_axes(*in, 3U << rows).shape;
    o.shape.lengths[rows] = o.shape.lengths[rows + 1] + (op == RO_NODE_EIGEN);
    o.shape = op == RO_NODE_LOGDET ? o.space : o.shape;
    for (unsigned k = 0; k < count; k++)
        o.in[k] = in[k];
    return ro_graph_node(g, &o);
}
