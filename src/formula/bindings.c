/* The unknowns and the data of a formula, as the leaves of a graph. */
#include "formula/formula.h"

#include "linalg/vector.h"

#include <string.h>

/* ---- Terms */

static ro_span next_name(const char **list)
{
    *list += strspn(*list, ", ");
    const ro_span name = {*list, *list + strcspn(*list, ", ")};
    *list = name.end;
    return name;
}

bool ro_counts_terms(const ro_term_arrays *terms, const ro_binding *b)
{
    if (!terms->names)
        return b->shape.axes > 0 && b->shape.lengths[0] == terms->held;
    for (const char *list = terms->names; *list;)
        if (ro_span_is(next_name(&list), b->name))
            return true;
    return false;
}

ro_status ro_count_terms(const ro_formula *f, ro_term_arrays *terms)
{
    const ro_binding *first = NULL;
    const char *list = terms->names;
    for (ro_span name = next_name(&list); name.start < name.end; name = next_name(&list)) {
        const ro_binding *b = f->bindings;
        while (b && !ro_span_is(name, b->name))
            b = b->next;
        if (!b || b->shape.axes == 0)
            return ro_fail(RO_BAD_OPTION, "terms: %.*s is not an array of data", RO_SPAN(name));
        first = first ? first : b;
        if (b->shape.lengths[0] != first->shape.lengths[0])
            return ro_fail(RO_BAD_OPTION, "terms: %s has %td rows, and %s has %td", first->name,
                           first->shape.lengths[0], b->name, b->shape.lengths[0]);
    }
    terms->held = first ? first->shape.lengths[0] : 1;
    return RO_OK;
}

/* ---- Arrays */

/* A complex array is a real one with a last axis of 2. Its parts are copied apart, once for a
 * constant, so that the kernels find them without gaps. */
static ro_value leaf_value(ro_graph *g, ro_extent shape, ro_home home, bool is_complex,
                           ro_role role)
{
    if (!is_complex)
        return ro_value_real(g, ro_graph_leaf(g, shape, home, role));
    ro_extent pairs = shape;
    home.strides[pairs.axes] = 1;
    pairs.lengths[pairs.axes++] = 2;
    const ro_tensor both = ro_graph_leaf(g, pairs, home, role);
    ro_axis_map map[RO_AXES];
    memcpy(map, ro_same_axes, sizeof map);
    ro_tensor parts[2];
    for (ptrdiff_t k = 0; k < 2; k++) {
        map[shape.axes] = (ro_axis_map){-1, k, 0};
        parts[k] = ro_tensor_dense(g, ro_tensor_view(both, shape, map));
    }
    return (ro_value){.kind = RO_VALUE_COMPLEX, .re = parts[0], .im = parts[1]};
}

static ro_value of_layout(ro_graph *g, const ro_layout *layout, size_t offset)
{
    ro_extent shape = {.axes = (ptrdiff_t)layout->axes};
    ro_home home = {.base = RO_BASE_POINT, .offset = (ptrdiff_t)(offset + layout->offset)};
    if (!ro_need_axes(g, shape.axes))
        return ro_value_number(g, 0);
    for (size_t k = 0; k < layout->axes; k++) {
        shape.lengths[k] = (ptrdiff_t)layout->shape[k];
        home.strides[k] = (ptrdiff_t)layout->strides[k];
    }
    return leaf_value(g, shape, home, layout->is_complex, RO_NO_TERMS);
}

static ro_value of_unknown(ro_graph *g, const ro_manifold *m, size_t offset)
{
    ro_layout layouts[RO_MOST_LAYOUTS];
    if (ro_ambient_size(m) != ro_point_size(m) || ro_tangent_size(m) != ro_point_size(m))
        RO_GRAPH_FAIL(g, "a formula needs vectors that are laid out as the points are");
    if (ro_manifold_layouts(m, layouts) < 3)
        return of_layout(g, layouts, offset);
    return (ro_value){.kind = RO_VALUE_PARTS,
                      .re = of_layout(g, &layouts[1], offset).re,
                      .im = of_layout(g, &layouts[2], offset).re,
                      .names = {layouts[1].name, layouts[2].name},
                      .shared = (ptrdiff_t)layouts[1].axes - 2}; /* the first part is a matrix */
}

static ro_value of_array(ro_graph *g, const ro_binding *b, ro_extent shape, ro_role role)
{
    const ptrdiff_t field = b->kind == RO_BOUND_COMPLEX ? 2 : 1;
    if (ro_check_finite((size_t)(field * ro_entries_from(b->shape, 0)), b->values) != RO_OK)
        RO_GRAPH_FAIL(g, "%s", ro_last_error());
    if (field == 1 && shape.axes == 0)
        return ro_value_number(g, *b->values);
    ro_home home = ro_home_of(RO_BASE_DATA, b->values, 0, shape);
    for (ptrdiff_t k = 0; k < shape.axes; k++)
        home.strides[k] *= field;
    const ro_value x = leaf_value(g, shape, home, field == 2, role);
    if (field == 1 && !g->status &&
        (role == RO_NO_TERMS || (shape.axes > 2 && ro_same_extent(shape, b->shape))))
        ro_notice_symmetry(x.re.node);
    return x;
}

/* ---- Indices and sparse matrices */

static void check_sparse(ro_graph *g, const ro_binding *b)
{
    const size_t rows = (size_t)b->shape.lengths[0], cols = (size_t)b->shape.lengths[1];
    for (size_t i = 0; i < rows && !g->status; i++)
        if (b->starts[0] != 0 || b->starts[i + 1] < b->starts[i])
            RO_GRAPH_FAIL(g, "row_starts must begin at 0 and never fall, and does at row %zu", i);
    for (size_t k = 0; !g->status && k < b->starts[rows]; k++)
        if (b->columns[k] >= cols)
            RO_GRAPH_FAIL(g, "entry %zu is in column %zu, and there are %zu", k, b->columns[k],
                          cols);
    if (!g->status && ro_check_finite(b->starts[rows], b->values) != RO_OK)
        RO_GRAPH_FAIL(g, "%s", ro_last_error());
}

/* With its columns in order, the entries of row j are met in their order as those of column j. */
static bool is_symmetric(ro_graph *g, const ro_selection *s)
{
    size_t *met = s->rows == s->cols ? ro_graph_allocate(g, (size_t)s->rows, sizeof *met) : NULL;
    for (size_t i = 0; met && i < (size_t)s->rows; i++)
        for (size_t k = s->starts[i]; k < s->starts[i + 1]; k++) {
            const size_t j = s->columns[k], mirror = s->starts[j] + met[j]++;
            if (mirror >= s->starts[j + 1] || s->columns[mirror] != i ||
                s->weights[mirror] != s->weights[k])
                return false;
        }
    return met != NULL;
}

static ro_value of_selection(ro_graph *g, const ro_binding *b, ro_extent shape, ro_role role)
{
    const bool sparse = b->kind == RO_BOUND_SPARSE;
    if (sparse)
        check_sparse(g, b);
    ro_value x = ro_value_real(g, ro_tensor_number(g, 1, shape));
    ro_selection *s = ro_graph_allocate(g, 1, sizeof *s);
    if (s) {
        *s = (ro_selection){shape.lengths[0], shape.lengths[1],     b->starts, b->columns,
                            b->values,        role == RO_EACH_TERM, false};
        s->symmetric = sparse && !s->terms && is_symmetric(g, s);
        x.kind = sparse ? RO_VALUE_SPARSE : RO_VALUE_INDICES;
        x.selection = s;
    }
    return x;
}

void ro_scope_bind(ro_scope *s, const ro_formula *f, const ro_term_arrays *terms)
{
    ro_graph *g = s->graph;
    const ro_home one = g->one.home;
    g->held_terms = terms->held;
    if (terms->total > 1)
        g->term_ones = ro_graph_leaf(g, (ro_extent){1, {terms->total}}, one, RO_EACH_TERM).node;
    size_t offset = 0;
    for (const ro_binding *b = f->bindings; b && !g->status; b = b->next) {
        const ro_role role =
            terms->total > 1 && ro_counts_terms(terms, b) ? RO_EACH_TERM : RO_NO_TERMS;
        ro_extent shape = b->shape;
        shape.lengths[0] = role == RO_EACH_TERM ? terms->total : shape.lengths[0];
        if (ro_entries_from(shape, 0) == 0)
            RO_GRAPH_FAIL(g, "it has no entries");
        else
            ro_scope_define(s, ro_span_of(b->name),
                            b->kind == RO_BOUND_UNKNOWN   ? of_unknown(g, b->manifold, offset)
                            : b->kind >= RO_BOUND_INDICES ? of_selection(g, b, shape, role)
                                                          : of_array(g, b, shape, role));
        offset += b->manifold ? ro_point_size(b->manifold) : 0;
        ro_blame(b->name, g->status);
    }
}
