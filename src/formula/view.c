#include "formula/graph.h"

#include <string.h>

const ro_axis_map ro_same_axes[RO_AXES] = {{0, 0, 1}, {1, 0, 1}, {2, 0, 1}, {3, 0, 1},
                                           {4, 0, 1}, {5, 0, 1}, {6, 0, 1}, {7, 0, 1}};

ptrdiff_t ro_entries_from(ro_extent shape, ptrdiff_t axis)
{
    ptrdiff_t entries = 1;
    for (ptrdiff_t k = axis; k < shape.axes; k++)
        entries *= shape.lengths[k];
    return entries;
}

bool ro_same_extent(ro_extent a, ro_extent b)
{
    return a.axes == b.axes &&
           memcmp(a.lengths, b.lengths, (size_t)a.axes * sizeof *a.lengths) == 0;
}

bool ro_common_extent(ro_extent a, ro_extent b, ro_extent *common)
{
    *common = a.axes > b.axes ? a : b;
    const ro_extent other = a.axes > b.axes ? b : a;
    for (ptrdiff_t k = 0; k < other.axes; k++) {
        ptrdiff_t *length = &common->lengths[k + common->axes - other.axes];
        if (*length == 1)
            *length = other.lengths[k];
        else if (other.lengths[k] != 1 && other.lengths[k] != *length)
            return false;
    }
    return true;
}

ro_tensor ro_tensor_whole(ro_node *node)
{
    ro_tensor x = {.node = node, .scale = 1, .shape = node->is.shape};
    for (ptrdiff_t k = 0; k < x.shape.axes; k++)
        x.map[k] = x.shape.lengths[k] == 1 ? (ro_axis_map){-1, 0, 0} : (ro_axis_map){k, 0, 1};
    return x;
}

ro_tensor ro_tensor_number(ro_graph *g, double number, ro_extent shape)
{
    return ro_tensor_broadcast((ro_tensor){.node = &g->one, .scale = number}, shape);
}

ro_tensor ro_tensor_scaled(ro_tensor x, double factor)
{
    x.scale *= factor;
    return x;
}

ro_tensor ro_tensor_view(ro_tensor x, ro_extent shape, const ro_axis_map *map)
{
    ro_tensor view = {.node = x.node, .scale = x.scale, .shape.axes = shape.axes};
    memcpy(view.shape.lengths, shape.lengths, (size_t)shape.axes * sizeof *shape.lengths);
    for (ptrdiff_t k = 0; k < x.node->is.shape.axes; k++) {
        const ro_axis_map own = x.map[k], then = own.axis < 0 ? own : map[own.axis];
        const bool moves = then.axis >= 0 && shape.lengths[then.axis] > 1;
        view.map[k] = (ro_axis_map){moves ? then.axis : -1, own.start + own.step * then.start,
                                    moves ? own.step * then.step : 0};
    }
    return view;
}

ro_tensor ro_tensor_broadcast(ro_tensor x, ro_extent shape)
{
    ro_axis_map map[RO_AXES] = {0};
    for (ptrdiff_t k = 0; k < x.shape.axes; k++)
        map[k] = (ro_axis_map){k + shape.axes - x.shape.axes, 0, 1};
    return ro_tensor_view(x, shape, map);
}

ro_tensor ro_tensor_insert_axis(ro_tensor x, ptrdiff_t axis)
{
    ro_extent shape = {1, {1}};
    for (ptrdiff_t k = 0; k < x.shape.axes; k++)
        shape.lengths[shape.axes++] = x.shape.lengths[k];
    return ro_tensor_move_axis(ro_tensor_broadcast(x, shape), 0, axis);
}

ro_tensor ro_tensor_drop_axes(ro_tensor x, unsigned mask)
{
    ro_extent shape = {0};
    ro_axis_map map[RO_AXES] = {0};
    for (ptrdiff_t k = 0; k < x.shape.axes; k++) {
        map[k] = (ro_axis_map){mask >> k & 1 ? -1 : shape.axes, 0, 1};
        if (map[k].axis >= 0)
            shape.lengths[shape.axes++] = x.shape.lengths[k];
    }
    return ro_tensor_view(x, shape, map);
}

ro_tensor ro_tensor_move_axis(ro_tensor x, ptrdiff_t from, ptrdiff_t to)
{
    from += from < 0 ? x.shape.axes : 0;
    to += to < 0 ? x.shape.axes : 0;
    ro_extent shape = x.shape;
    ro_axis_map map[RO_AXES] = {0};
    for (ptrdiff_t k = 0; k < x.shape.axes; k++) {
        const ptrdiff_t among_others = k - (k > from);
        map[k] = (ro_axis_map){k == from ? to : among_others + (among_others >= to), 0, 1};
        shape.lengths[map[k].axis] = x.shape.lengths[k];
    }
    return ro_tensor_view(x, shape, map);
}

unsigned ro_tensor_axes_used(ro_tensor x)
{
    unsigned used = 0;
    for (ptrdiff_t k = 0; k < x.node->is.shape.axes; k++)
        used |= x.map[k].axis < 0 ? 0 : 1U << x.map[k].axis;
    return used;
}

bool ro_tensor_same_view(ro_tensor a, ro_tensor b)
{
    return a.node == b.node && ro_same_extent(a.shape, b.shape) &&
           memcmp(a.map, b.map, sizeof a.map) == 0;
}

bool ro_maps_rows(const ro_axis_map *map, ro_extent read, ro_extent shape)
{
    for (ptrdiff_t k = 1; k < read.axes; k++)
        if (map[k].axis == 0)
            return false;
    return read.axes > 0 && map[0].axis == 0 && map[0].step == 1 &&
           shape.lengths[0] == read.lengths[0];
}
