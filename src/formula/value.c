#include "formula/value.h"

#include <math.h>
#include <stdio.h>

ro_value ro_value_real(ro_graph *g, ro_tensor x)
{
    return (ro_value){.kind = RO_VALUE_REAL, .re = x, .im = ro_tensor_number(g, 0, x.shape)};
}

ro_value ro_value_number(ro_graph *g, double number)
{
    return ro_value_real(g, ro_tensor_number(g, number, (ro_extent){0}));
}

bool ro_need_array(ro_graph *g, const ro_value *x)
{
    if (x->kind == RO_VALUE_PARTS)
        RO_GRAPH_FAIL(g, "this point is no one array: take its part .%s or .%s", x->names[0],
                      x->names[1]);
    else if (x->kind == RO_VALUE_INDICES)
        RO_GRAPH_FAIL(g, "indices serve only within [ ]");
    else if (x->kind == RO_VALUE_SPARSE)
        RO_GRAPH_FAIL(g, "a sparse matrix takes only @, .T and a constant factor");
    else if (x->kind > RO_VALUE_COMPLEX)
        RO_GRAPH_FAIL(g, "expected an array or a number");
    return !g->status;
}

static bool is_number(const ro_value *x)
{
    return x->kind == RO_VALUE_REAL && ro_is_number(x->re) && x->re.shape.axes == 0;
}

bool ro_need_integer(ro_graph *g, const ro_value *x, ptrdiff_t *integer)
{
    const double number = x->re.scale, largest = 0x1p53;
    if (!is_number(x) || number != rint(number) || fabs(number) > largest)
        RO_GRAPH_FAIL(g, "expected a constant whole number");
    *integer = g->status ? 1 : (ptrdiff_t)number;
    return !g->status;
}

bool ro_need_axes(ro_graph *g, ptrdiff_t axes)
{
    if (axes > RO_ARRAY_AXES)
        RO_GRAPH_FAIL(g, "an array has at most %d axes", RO_ARRAY_AXES);
    return !g->status;
}

ro_extent_words ro_describe_extent(ro_extent shape)
{
    ro_extent_words words = {"a number"};
    for (ptrdiff_t k = 0, used = 0; k < shape.axes; k++)
        used += snprintf(words.text + used, sizeof words.text - (size_t)used, "%s%td",
                         shape.axes == 1 ? "a vector of "
                         : k             ? " × "
                                         : "",
                         shape.lengths[k]);
    return words;
}

/* ---- The same on both parts */

ro_value ro_value_view(ro_value x, ro_extent shape, const ro_axis_map *map)
{
    x.re = ro_tensor_view(x.re, shape, map);
    x.im = ro_tensor_view(x.im, shape, map);
    return x;
}

ro_value ro_value_move_axis(ro_value x, ptrdiff_t from, ptrdiff_t to)
{
    x.re = ro_tensor_move_axis(x.re, from, to);
    x.im = ro_tensor_move_axis(x.im, from, to);
    return x;
}

ro_value ro_value_drop_axes(ro_value x, unsigned mask)
{
    x.re = ro_tensor_drop_axes(x.re, mask);
    x.im = ro_tensor_drop_axes(x.im, mask);
    return x;
}

ro_value ro_value_reshape(ro_graph *g, ro_value x, ro_extent shape)
{
    x.re = ro_tensor_reshape(g, x.re, shape);
    x.im = ro_tensor_reshape(g, x.im, shape);
    return x;
}

ro_value ro_value_scaled(ro_value x, double factor)
{
    x.re.scale *= ro_is_zero(x.re) ? 1 : factor;
    x.im.scale *= ro_is_zero(x.im) ? 1 : factor;
    return x;
}

/* ---- Entry by entry */

static bool broadcast_together(ro_graph *g, ro_value *x, ro_value *y)
{
    ro_extent shape;
    if (!ro_need_array(g, x) || !ro_need_array(g, y))
        return false;
    if (!ro_common_extent(x->re.shape, y->re.shape, &shape)) {
        RO_GRAPH_FAIL(g, "%s does not broadcast with %s", ro_describe_extent(x->re.shape).text,
                      ro_describe_extent(y->re.shape).text);
        return false;
    }
    ro_tensor *const parts[] = {&x->re, &x->im, &y->re, &y->im};
    for (size_t i = 0; i < 4; i++)
        *parts[i] = ro_tensor_broadcast(*parts[i], shape);
    x->kind = x->kind == RO_VALUE_COMPLEX ? x->kind : y->kind;
    return true;
}

/* Its root is a norm, which has a kink at 0 where the root of anything else has a cusp. */
static bool is_sum_of_squares(ro_tensor x, unsigned depth)
{
    const ro_computation *o = &x.node->is;
    if (x.scale < 0 || ro_is_number(x) || depth == 0)
        return x.scale >= 0 && depth > 0;
    if (o->op == RO_NODE_PRODUCT && ro_tensor_same_view(o->in[0], o->in[1]))
        return true;
    if (o->op == RO_NODE_MAP && o->function == RO_ENTRY_MAXIMUM)
        return ro_is_zero(o->in[0]) || ro_is_zero(o->in[1]);
    return (o->op == RO_NODE_PRODUCT || (o->op == RO_NODE_MAP && o->function == RO_ENTRY_PLUS)) &&
           is_sum_of_squares(o->in[0], depth - 1) && is_sum_of_squares(o->in[1], depth - 1);
}

ro_value ro_value_map(ro_graph *g, ro_entrywise f, ro_value x, ro_value y)
{
    enum { SEARCHED_DEPTH = 8 };
    const ro_entrywise_rules *rules = &ro_entrywise_table[f];
    y = rules->derivatives[1] ? y : x;
    if (!broadcast_together(g, &x, &y))
        return x;
    if (x.kind == RO_VALUE_COMPLEX && rules->on_complex)
        return ro_expand(g, rules->on_complex, "zxy",
                         (ro_value[]){x, ro_value_real(g, x.re), ro_value_real(g, x.im)});
    if (x.kind == RO_VALUE_COMPLEX)
        RO_GRAPH_FAIL(g, "%s takes real numbers, and these are complex", rules->name);
    f = f == RO_ENTRY_SQRT && is_sum_of_squares(x.re, SEARCHED_DEPTH) ? RO_ENTRY_ROOT : f;
    return ro_value_real(g, ro_tensor_map(g, f, x.re, y.re));
}

static ro_value times(ro_graph *g, ro_value x, ro_value y)
{
    if (!broadcast_together(g, &x, &y))
        return x;
    const ro_tensor re = ro_tensor_add(g, ro_tensor_multiply(g, x.re, y.re),
                                       ro_tensor_scaled(ro_tensor_multiply(g, x.im, y.im), -1));
    x.im = ro_tensor_add(g, ro_tensor_multiply(g, x.re, y.im), ro_tensor_multiply(g, x.im, y.re));
    x.re = re;
    return x;
}

/* That of a norm or an absolute value is smooth, and is found without the kink. */
static ro_value square(ro_graph *g, ro_value x)
{
    const ro_computation *o = &x.re.node->is;
    if (x.kind != RO_VALUE_REAL || o->op != RO_NODE_MAP ||
        (o->function != RO_ENTRY_ROOT && o->function != RO_ENTRY_ABS))
        return times(g, x, x);
    const ro_tensor inner = ro_tensor_view(o->in[0], x.re.shape, x.re.map);
    const ro_tensor squared =
        o->function == RO_ENTRY_ROOT ? inner : ro_tensor_multiply(g, inner, inner);
    return ro_value_real(g, ro_tensor_scaled(squared, x.re.scale * x.re.scale));
}

static ro_value whole_power(ro_graph *g, ro_value x, unsigned n)
{
    if (n < 2)
        return n ? x : ro_value_real(g, ro_tensor_number(g, 1, x.re.shape));
    const ro_value even = whole_power(g, square(g, x), n / 2);
    return n % 2 ? times(g, even, x) : even;
}

static ro_value power(ro_graph *g, ro_value x, ro_value y)
{
    const double most_multiplied = 64, n = y.re.scale;
    const bool constant = y.kind == RO_VALUE_REAL && ro_is_number(y.re);
    if (!broadcast_together(g, &x, &y))
        return x;
    const bool numbers = x.kind == RO_VALUE_REAL && ro_is_number(x.re);
    if (constant && !numbers && (fabs(n) == 0.5 || (n == rint(n) && fabs(n) <= most_multiplied))) {
        x = n == rint(n) ? whole_power(g, x, (unsigned)fabs(n))
                         : ro_value_map(g, RO_ENTRY_SQRT, x, x);
        return n < 0 ? ro_value_map(g, RO_ENTRY_RECIPROCAL, x, x) : x;
    }
    return x.kind == RO_VALUE_COMPLEX ? ro_expand(g, "exp(y * log(x))", "xy", (ro_value[]){x, y})
                                      : ro_value_map(g, RO_ENTRY_POWER, x, y);
}

ro_value ro_value_arithmetic(ro_graph *g, char sign, ro_value x, ro_value y)
{
    if (sign == '/' && is_number(&x) && is_number(&y))
        return ro_value_number(g, x.re.scale / y.re.scale);
    if (sign == '/')
        y = ro_value_map(g, RO_ENTRY_RECIPROCAL, y, y);
    if (sign == '*' || sign == '/') {
        if (x.kind == RO_VALUE_SPARSE && is_number(&y))
            return ro_value_scaled(x, y.re.scale);
        if (y.kind == RO_VALUE_SPARSE && is_number(&x))
            return ro_value_scaled(y, x.re.scale);
        return times(g, x, y);
    }
    if (sign == '^')
        return power(g, x, y);
    y = ro_value_scaled(y, sign == '-' ? -1 : 1);
    if (broadcast_together(g, &x, &y)) {
        x.re = ro_tensor_add(g, x.re, y.re);
        x.im = ro_tensor_add(g, x.im, y.im);
    }
    return x;
}
