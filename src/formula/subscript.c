/* X[...], as in NumPy: arrays of indices pick rows, and the other indices are a view of those. */
#include "formula/value.h"

enum { MOST_INDICES = 2 * RO_ARRAY_AXES + 1 };

typedef struct {
    enum { INTEGER, SLICE, PICK, NEW_AXIS, ELLIPSIS } kind;
    ptrdiff_t bounds[3]; /* an integer; or the start, stop and step of a slice */
    bool given[3];
    const ro_selection *selection;
} item;

typedef struct {
    item items[MOST_INDICES];
    size_t count;
    ptrdiff_t consumed; /* axes */
} subscript;

static item item_of(ro_scope *s, const ro_syntax *index)
{
    if (index->kind == RO_SYNTAX_NONE || index->kind == RO_SYNTAX_ELLIPSIS)
        return (item){.kind = index->kind == RO_SYNTAX_NONE ? NEW_AXIS : ELLIPSIS};
    item it = {.kind = index->kind == RO_SYNTAX_SLICE ? SLICE : INTEGER};
    const ro_syntax *part = it.kind == SLICE ? index->first : index;
    for (size_t k = 0; k < (it.kind == SLICE ? 3U : 1U); k++, part = part->next) {
        if (!(it.given[k] = part->kind != RO_SYNTAX_NONE))
            continue;
        const ro_value x = ro_value_of(s, part);
        if (it.kind == INTEGER && x.kind == RO_VALUE_INDICES)
            return (item){.kind = PICK, .selection = x.selection};
        if (x.kind == RO_VALUE_REAL && x.re.shape.axes > 0)
            RO_GRAPH_FAIL(s->graph, "this was given as an array of numbers, and not as indices");
        ro_need_integer(s->graph, &x, &it.bounds[k]);
        ro_scope_blame(s, part->text.start, part->text);
    }
    return it;
}

/* One ellipsis always ends up among the items. */
static bool read_subscript(ro_scope *s, const ro_syntax *indices, subscript *all)
{
    size_t ellipses = 0;
    for (const ro_syntax *index = indices; index && !s->graph->status; index = index->next) {
        const item it = item_of(s, index);
        ellipses += it.kind == ELLIPSIS;
        all->consumed += it.kind <= PICK;
        if (ellipses > 1 || all->count == MOST_INDICES - 1)
            RO_GRAPH_FAIL(s->graph, "there are too many indices");
        else
            all->items[all->count++] = it;
    }
    if (!ellipses)
        all->items[all->count++] = (item){.kind = ELLIPSIS};
    return !s->graph->status;
}

static ptrdiff_t checked_index(ro_graph *g, ptrdiff_t index, ptrdiff_t length)
{
    if (index < -length || index >= length)
        RO_GRAPH_FAIL(g, "the index %td is outside an axis of length %td", index, length);
    return g->status ? 0 : index < 0 ? index + length : index;
}

static ptrdiff_t clipped(ptrdiff_t bound, ptrdiff_t length, ptrdiff_t least)
{
    bound += bound < 0 ? length : 0;
    return bound < least ? least : bound > length + least ? length + least : bound;
}

/* Sets the start and step of `map`, and returns the length. */
static ptrdiff_t slice_of(ro_graph *g, const item *it, ptrdiff_t length, ro_axis_map *map)
{
    const ptrdiff_t step = it->given[2] ? it->bounds[2] : 1, least = step < 0 ? -1 : 0;
    const ptrdiff_t start = it->given[0] ? clipped(it->bounds[0], length, least)
                            : step < 0   ? length - 1
                                         : 0;
    const ptrdiff_t stop = it->given[1] ? clipped(it->bounds[1], length, least)
                           : step < 0   ? -1
                                        : length;
    const ptrdiff_t count = step ? (stop - start + step + (step < 0 ? 1 : -1)) / step : 0;
    if (count <= 0)
        RO_GRAPH_FAIL(g, "the slice of an axis of length %td is empty", length);
    map->start = start;
    map->step = count > 1 ? step : 1;
    return count;
}

/* ---- Arrays of indices */

static ptrdiff_t held_rows(const ro_graph *g, const ro_selection *s)
{
    return s->terms ? g->held_terms : s->rows;
}

/* The picks as one, of rows that run over `next`'s axis within those of `earlier`. */
static const ro_selection *combined(ro_graph *g, const ro_selection *earlier,
                                    const ro_selection *next, ptrdiff_t length)
{
    const ptrdiff_t rows = held_rows(g, next);
    for (ptrdiff_t k = 0; k < rows && !g->status; k++)
        if (next->columns[k] >= (size_t)length)
            RO_GRAPH_FAIL(g, "index %td is %zu, and the axis has the length %td", k,
                          next->columns[k], length);
    if (earlier && earlier->rows != next->rows)
        RO_GRAPH_FAIL(g, "%td indices go with %td", earlier->rows, next->rows);
    else if (earlier && earlier->terms != next->terms)
        RO_GRAPH_FAIL(g, "`terms` names only one of these arrays of indices");
    if (!earlier)
        return next;
    ro_selection *both = ro_graph_allocate(g, 1, sizeof *both);
    size_t *columns = ro_graph_allocate(g, (size_t)rows, sizeof *columns);
    if (!both || !columns)
        return next;
    for (ptrdiff_t k = 0; k < rows; k++)
        columns[k] = earlier->columns[k] * (size_t)length + next->columns[k];
    *both = (ro_selection){.rows = next->rows, .columns = columns, .terms = next->terms};
    return both;
}

/* Replaces the axes that are picked from by a new first one. */
static ro_tensor pick(ro_graph *g, ro_tensor x, const subscript *all, ptrdiff_t spanned)
{
    const ro_selection *s = NULL;
    ptrdiff_t picked = 0, axis = 0;
    for (const item *it = all->items; it < all->items + all->count; it++) {
        if (it->kind == PICK) {
            s = combined(g, s, it->selection, x.shape.lengths[axis]);
            x = ro_tensor_move_axis(x, axis, picked++);
        }
        axis += it->kind == ELLIPSIS ? spanned : it->kind != NEW_AXIS;
    }
    if (!s || g->status)
        return x;
    ro_extent shape = ro_tensor_drop_axes(x, (1U << (picked - 1)) - 1).shape;
    shape.lengths[0] = ro_entries_from(x.shape, 0) / ro_entries_from(x.shape, picked);
    return ro_tensor_gather(g, s, ro_tensor_reshape(g, x, shape));
}

/* Whether arrays of indices, and the integers that then count among them, stand side by side. */
static bool picks_in_one_place(const subscript *all)
{
    size_t runs = 0;
    bool in_run = false;
    for (const item *it = all->items; it < all->items + all->count; it++) {
        const bool advanced = it->kind == PICK || it->kind == INTEGER;
        runs += advanced && !in_run;
        in_run = advanced;
    }
    return runs == 1;
}

/* The subscript covers the first `axes` of x. */
static ro_tensor index_tensor(ro_graph *g, ro_tensor x, const subscript *all, ptrdiff_t axes)
{
    const ptrdiff_t spanned = axes - all->consumed;
    bool picks = false;
    for (size_t i = 0; i < all->count; i++)
        picks = picks || all->items[i].kind == PICK;
    x = pick(g, x, all, spanned);
    ptrdiff_t lengths[2 * MOST_INDICES], out = 0, in = picks;
    ro_axis_map map[RO_AXES] = {0};
    bool placed = !picks;
#define KEEP(axis) (map[axis] = (ro_axis_map){out, 0, 1}, lengths[out++] = x.shape.lengths[axis])
    for (const item *it = all->items; it < all->items + all->count && !g->status; it++) {
        if (!placed && (it->kind == PICK || it->kind == INTEGER || !picks_in_one_place(all))) {
            KEEP(0);
            placed = true;
        }
        if (it->kind == INTEGER) {
            map[in] = (ro_axis_map){-1, checked_index(g, it->bounds[0], x.shape.lengths[in]), 0};
            in++;
        } else if (it->kind == SLICE) {
            map[in].axis = out;
            lengths[out++] = slice_of(g, it, x.shape.lengths[in], &map[in]);
            in++;
        } else if (it->kind == NEW_AXIS) {
            lengths[out++] = 1;
        }
        for (ptrdiff_t k = 0; it->kind == ELLIPSIS && k < spanned; k++, in++)
            KEEP(in);
    }
    for (; in < x.shape.axes; in++)
        KEEP(in);
    if (!ro_need_axes(g, out))
        return x;
    ro_extent shape = {.axes = out};
    for (ptrdiff_t k = 0; k < out; k++)
        shape.lengths[k] = lengths[k];
    return ro_tensor_view(x, shape, map);
}

/* i[a:b], and i[j]. */
static ro_value index_indices(ro_graph *g, ro_value x, const subscript *all)
{
    const ro_selection *from = x.selection, *by = all->items->selection;
    ro_axis_map map = {0};
    if (all->count != 2 || (all->items->kind != SLICE && !by) || from->terms)
        RO_GRAPH_FAIL(g, "indices take only a slice or other indices, and the terms' take neither");
    if (g->status)
        return x;
    ro_selection picked = by ? *combined(g, NULL, by, from->rows)
                             : (ro_selection){.rows = slice_of(g, all->items, from->rows, &map)};
    const ptrdiff_t rows = g->status ? 0 : held_rows(g, &picked);
    ro_selection *kept = ro_graph_allocate(g, 1, sizeof *kept);
    size_t *columns = ro_graph_allocate(g, (size_t)rows, sizeof *columns);
    if (!kept || !columns)
        return x;
    for (ptrdiff_t k = 0; k < rows; k++)
        columns[k] = from->columns[by ? by->columns[k] : (size_t)(map.start + k * map.step)];
    picked.columns = columns;
    *kept = picked;
    x.selection = kept;
    x.re = x.im = ro_tensor_number(g, 0, (ro_extent){1, {picked.rows}});
    return x;
}

ro_value ro_value_subscript(ro_scope *s, ro_value x, const ro_syntax *indices)
{
    ro_graph *g = s->graph;
    subscript all = {0};
    if (!read_subscript(s, indices, &all))
        return x;
    if (x.kind == RO_VALUE_INDICES)
        return index_indices(g, x, &all);
    const ro_extent shape = x.re.shape;
    if (x.kind == RO_VALUE_TUPLE && all.count == 2 && all.items->kind == INTEGER)
        return ro_value_number(
            g, (double)shape.lengths[checked_index(g, all.items->bounds[0], shape.axes)]);
    const bool parts = x.kind == RO_VALUE_PARTS;
    const ptrdiff_t axes = parts ? x.shared : shape.axes;
    if ((!parts || all.consumed > axes) && !ro_need_array(g, &x))
        return x;
    if (all.consumed > axes) {
        RO_GRAPH_FAIL(g, "%td indices are too many for %s", all.consumed,
                      ro_describe_extent(shape).text);
        return x;
    }
    x.re = index_tensor(g, x.re, &all, axes);
    x.im = x.kind == RO_VALUE_REAL ? ro_tensor_number(g, 0, x.re.shape)
                                   : index_tensor(g, x.im, &all, axes);
    x.shared += x.re.shape.axes - shape.axes;
    return x;
}
