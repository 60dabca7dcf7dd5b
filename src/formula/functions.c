/* The functions of the language, but for those of entrywise.h. */
#include "formula/value.h"

enum { MOST_PARAMETERS = 4 };

/* Each gets its arguments in the order of its parameters, with None for those left out. */
typedef ro_value function_fn(ro_graph *g, const ro_value *arguments);

/* ---- Over axes */

static ro_extent integers_of(ro_graph *g, const ro_value *x)
{
    ro_extent one = {.axes = 1};
    if (x->kind == RO_VALUE_TUPLE)
        return x->re.shape;
    ro_need_integer(g, x, one.lengths);
    return one;
}

static unsigned mask_of(ro_graph *g, ro_extent shape, const ro_value *axis)
{
    if (axis->kind == RO_VALUE_NONE)
        return ro_all_axes(shape);
    const ro_extent listed = integers_of(g, axis);
    unsigned mask = 0;
    for (ptrdiff_t i = 0; i < listed.axes && !g->status; i++) {
        const ptrdiff_t k = listed.lengths[i] + (listed.lengths[i] < 0 ? shape.axes : 0);
        if (k < 0 || k >= shape.axes)
            RO_GRAPH_FAIL(g, "%s has no axis %td", ro_describe_extent(shape).text,
                          listed.lengths[i]);
        else if (mask >> k & 1)
            RO_GRAPH_FAIL(g, "the axis %td is named twice", k);
        else
            mask |= 1U << k;
    }
    return g->status ? 0 : mask;
}

static ro_value as_asked(ro_graph *g, ro_value x, unsigned reduced, const ro_value *keepdims)
{
    ptrdiff_t keep = 0;
    if (keepdims->kind != RO_VALUE_NONE)
        ro_need_integer(g, keepdims, &keep);
    return keep ? x : ro_value_drop_axes(x, reduced);
}

static ro_value summed(ro_graph *g, ro_value x, unsigned reduced)
{
    x.re = ro_tensor_sum(g, x.re, reduced);
    x.im = ro_tensor_sum(g, x.im, reduced);
    return x;
}

static ro_value sum(ro_graph *g, const ro_value *a)
{
    const unsigned reduced = mask_of(g, a->re.shape, &a[1]);
    return as_asked(g, summed(g, *a, reduced), reduced, &a[2]);
}

static ro_value mean(ro_graph *g, const ro_value *a)
{
    const ro_value total = sum(g, a);
    return ro_value_scaled(total, (double)ro_entries_from(total.re.shape, 0) /
                                      (double)ro_entries_from(a->re.shape, 0));
}

static ro_value norm(ro_graph *g, const ro_value *a)
{
    const unsigned reduced = mask_of(g, a->re.shape, &a[2]);
    ptrdiff_t order = 2;
    if (a[1].kind != RO_VALUE_NONE && ro_need_integer(g, &a[1], &order) &&
        (order < 1 || order > 2 || __builtin_popcount(reduced) != 1))
        RO_GRAPH_FAIL(g, "ord is 1 or 2, and for vectors only; the axis is given as axis=");
    if (order == 1)
        return as_asked(g, summed(g, ro_value_map(g, RO_ENTRY_ABS, *a, *a), reduced), reduced,
                        &a[3]);
    const ro_tensor squares = ro_tensor_add(g, ro_tensor_contract(g, a->re, a->re, reduced),
                                            ro_tensor_contract(g, a->im, a->im, reduced));
    return as_asked(g, ro_value_real(g, ro_tensor_map(g, RO_ENTRY_ROOT, squares, squares)), reduced,
                    &a[3]);
}

/* The largest entry is taken out, so that nothing overflows. */
static ro_value logsumexp(ro_graph *g, const ro_value *a)
{
    const unsigned reduced = mask_of(g, a->re.shape, &a[1]);
    const ro_value peak = ro_value_real(g, ro_tensor_peak(g, a->re, reduced));
    const ro_value total =
        summed(g, ro_expand(g, "exp(x - m)", "xm", (ro_value[]){*a, peak}), reduced);
    return as_asked(g, ro_expand(g, "m + log(s)", "ms", (ro_value[]){peak, total}), reduced, &a[2]);
}

/* ---- Shapes */

static ptrdiff_t checked_length(ro_graph *g, ptrdiff_t length)
{
    if (length < 1 || (double)length > g->most_entries)
        RO_GRAPH_FAIL(g, "%td is not a length from 1 to max_entries", length);
    return g->status ? 1 : length;
}

static ro_value reshape(ro_graph *g, const ro_value *a)
{
    ro_extent shape = integers_of(g, &a[1]);
    ptrdiff_t left = ro_entries_from(a->re.shape, 0), *open = NULL;
    for (ptrdiff_t k = 0; k < shape.axes; k++) {
        const ptrdiff_t length = shape.lengths[k];
        if (length == -1 && !open)
            open = &shape.lengths[k];
        else
            left = length > 0 && left % length == 0 ? left / length : 0;
    }
    if (open ? left == 0 : left != 1)
        RO_GRAPH_FAIL(g, "%s cannot take the shape of %s", ro_describe_extent(a->re.shape).text,
                      ro_describe_extent(shape).text);
    if (open)
        *open = left;
    return g->status ? *a : ro_value_reshape(g, *a, shape);
}

static ro_value on_a_diagonal(ro_graph *g, ro_value x, ptrdiff_t rows, ptrdiff_t cols)
{
    const ro_axis_map diagonal[] = {{0, 0, 1}, {0, 0, 1}};
    x.re = ro_tensor_embed(g, x.re, (ro_extent){2, {rows, cols}}, diagonal);
    x.im = ro_tensor_embed(g, x.im, (ro_extent){2, {rows, cols}}, diagonal);
    return x;
}

static ro_value eye(ro_graph *g, const ro_value *a)
{
    ptrdiff_t rows, cols;
    ro_need_integer(g, &a[0], &rows);
    ro_need_integer(g, a[1].kind == RO_VALUE_NONE ? &a[0] : &a[1], &cols);
    rows = checked_length(g, rows);
    cols = checked_length(g, cols);
    const ro_extent ones = {1, {rows < cols ? rows : cols}};
    return on_a_diagonal(g, ro_value_real(g, ro_tensor_number(g, 1, ones)), rows, cols);
}

static ro_value diagonal_of(ro_value x)
{
    ro_extent shape = x.re.shape;
    const ptrdiff_t last = --shape.axes - 1;
    ro_axis_map map[RO_AXES];
    for (ptrdiff_t k = 0; k <= shape.axes; k++)
        map[k] = (ro_axis_map){k < last ? k : last, 0, 1};
    if (shape.lengths[last + 1] < shape.lengths[last])
        shape.lengths[last] = shape.lengths[last + 1];
    return ro_value_view(x, shape, map);
}

static ro_value diag(ro_graph *g, const ro_value *a)
{
    const ro_extent shape = a->re.shape;
    if (shape.axes == 0)
        RO_GRAPH_FAIL(g, "diag takes a vector or matrices, and this is a number");
    return shape.axes == 0   ? *a
           : shape.axes == 1 ? on_a_diagonal(g, *a, shape.lengths[0], shape.lengths[0])
                             : summed(g, diagonal_of(*a), 0);
}

/* ---- Matrices */

static ro_value trace(ro_graph *g, const ro_value *a)
{
    const unsigned last = 1U << (a->re.shape.axes - 2);
    return ro_value_drop_axes(summed(g, diagonal_of(*a), last), last);
}

/* The block of a 2 x 2 arrangement of matrices of x's shape. */
static void block_at(ro_extent shape, ptrdiff_t row, ptrdiff_t col, ro_axis_map *map)
{
    for (ptrdiff_t k = 0; k < shape.axes; k++)
        map[k] = ro_same_axes[k];
    map[shape.axes - 2].start = row * shape.lengths[shape.axes - 1];
    map[shape.axes - 1].start = col * shape.lengths[shape.axes - 1];
}

/* A + iB acts as [A -B; B A] does, and so does any function of it. */
static ro_tensor as_real_matrix(ro_graph *g, ro_value x)
{
    if (x.kind == RO_VALUE_REAL)
        return x.re;
    ro_extent shape = x.re.shape;
    shape.lengths[shape.axes - 2] = shape.lengths[shape.axes - 1] *= 2;
    ro_tensor total = ro_tensor_number(g, 0, shape);
    for (ptrdiff_t row = 0; row < 2; row++)
        for (ptrdiff_t col = 0; col < 2; col++) {
            ro_axis_map place[RO_AXES];
            block_at(x.re.shape, row, col, place);
            const ro_tensor part = row == col ? x.re : ro_tensor_scaled(x.im, (double)(row - col));
            total = ro_tensor_add(g, total, ro_tensor_embed(g, part, shape, place));
        }
    return total;
}

/* The result has the kind and the shape of x. */
static ro_value from_real_matrix(ro_tensor real, ro_value x)
{
    ro_axis_map map[RO_AXES];
    block_at(x.re.shape, 0, 0, map);
    x.re = ro_tensor_view(real, x.re.shape, map);
    block_at(x.re.shape, 1, 0, map);
    x.im = x.kind == RO_VALUE_REAL ? x.im : ro_tensor_view(real, x.re.shape, map);
    return x;
}

static ro_tensor of_matrices(ro_graph *g, ro_node_kind op, int function, ro_tensor x)
{
    return ro_tensor_of_matrices(g, op, function, 1, &x);
}

static ro_value inv(ro_graph *g, const ro_value *a)
{
    return from_real_matrix(of_matrices(g, RO_NODE_INVERSE, 0, as_real_matrix(g, *a)), *a);
}

static ro_value logdet(ro_graph *g, const ro_value *a)
{
    const ro_tensor real = of_matrices(g, RO_NODE_LOGDET, 0, as_real_matrix(g, *a));
    return ro_value_real(g, ro_tensor_scaled(real, a->kind == RO_VALUE_COMPLEX ? 0.5 : 1));
}

static ro_value spectral(ro_graph *g, ro_spectral f, ro_value x)
{
    const bool definite = f != RO_EXPM;
    const ro_tensor eigen = of_matrices(g, RO_NODE_EIGEN, definite, as_real_matrix(g, x));
    return from_real_matrix(of_matrices(g, RO_NODE_SPECTRAL, (int)f, eigen), x);
}

static ro_value logm(ro_graph *g, const ro_value *a)
{
    return spectral(g, RO_LOGM, *a);
}

static ro_value expm(ro_graph *g, const ro_value *a)
{
    return spectral(g, RO_EXPM, *a);
}

static ro_value sqrtm(ro_graph *g, const ro_value *a)
{
    return spectral(g, RO_SQRTM, *a);
}

/* ---- Complex numbers */

static ro_value real_part(ro_graph *g, const ro_value *a)
{
    return ro_value_real(g, a->re);
}

static ro_value imaginary_part(ro_graph *g, const ro_value *a)
{
    return ro_value_real(g, a->im);
}

static ro_value conjugate(ro_graph *g, const ro_value *a)
{
    (void)g;
    ro_value x = *a;
    x.im.scale = -x.im.scale;
    return x;
}

/* ---- The table */

typedef enum { ANY, REAL, MATRICES, SQUARE } demand; /* on the first argument */

typedef struct {
    const char *name;
    const char *parameters[MOST_PARAMETERS];
    size_t required, positional;
    demand demand;
    function_fn *build;
    const char *definition; /* in x and y, if there is no `build` */
} function;

static const function functions[] = {
    {"sum", {"a", "axis", "keepdims"}, 1, 2, ANY, sum, NULL},
    {"mean", {"a", "axis", "keepdims"}, 1, 2, ANY, mean, NULL},
    {"norm", {"x", "ord", "axis", "keepdims"}, 1, 4, ANY, norm, NULL},
    {"logsumexp", {"a", "axis", "keepdims"}, 1, 2, REAL, logsumexp, NULL},
    {"reshape", {"a", "shape"}, 2, 2, ANY, reshape, NULL},
    {"eye", {"N", "M"}, 1, 2, REAL, eye, NULL},
    {"diag", {"v"}, 1, 1, ANY, diag, NULL},
    {"trace", {"a"}, 1, 1, MATRICES, trace, NULL},
    {"inv", {"a"}, 1, 1, SQUARE, inv, NULL},
    {"solve", {"a", "b"}, 2, 2, SQUARE, NULL, "inv(x) @ y"},
    {"logdet", {"a"}, 1, 1, SQUARE, logdet, NULL},
    {"logm", {"a"}, 1, 1, SQUARE, logm, NULL},
    {"expm", {"a"}, 1, 1, SQUARE, expm, NULL},
    {"sqrtm", {"a"}, 1, 1, SQUARE, sqrtm, NULL},
    {"real", {"val"}, 1, 1, ANY, real_part, NULL},
    {"imag", {"val"}, 1, 1, ANY, imaginary_part, NULL},
    {"conj", {"x"}, 1, 1, ANY, conjugate, NULL},
    {"minimum", {"x1", "x2"}, 2, 2, REAL, NULL, "-maximum(-x, -y)"},
};

enum { FUNCTIONS = sizeof functions / sizeof *functions };

/* The functions of each entry come after the others. */
static function function_at(size_t index)
{
    if (index < FUNCTIONS)
        return functions[index];
    const ro_entrywise_rules *rules = &ro_entrywise_table[index - FUNCTIONS];
    const size_t count = rules->derivatives[1] ? 2 : 1;
    return (function){rules->name, {"x", count > 1 ? "y" : NULL}, count, count, ANY, NULL, NULL};
}

static size_t find_function(ro_graph *g, ro_span name)
{
    ro_span known[FUNCTIONS + RO_ENTRY_COUNT];
    for (size_t i = 0; i < FUNCTIONS + RO_ENTRY_COUNT; i++) {
        known[i] = ro_span_of(function_at(i).name);
        if (ro_span_is(name, known[i].start))
            return i;
    }
    ro_fail_unknown(g, "function", name, FUNCTIONS + RO_ENTRY_COUNT, known);
    return 0;
}

static size_t parameter_of(ro_graph *g, const function *f, const ro_syntax *argument, size_t place)
{
    if (!argument->label.start && place >= f->positional)
        RO_GRAPH_FAIL(g, "%s takes at most %zu without a keyword", f->name, f->positional);
    for (size_t k = 0; argument->label.start && k < MOST_PARAMETERS && f->parameters[k]; k++)
        if (ro_span_is(argument->label, f->parameters[k]))
            return k;
    if (argument->label.start)
        RO_GRAPH_FAIL(g, "%s has no parameter %.*s", f->name, RO_SPAN(argument->label));
    return g->status ? 0 : place;
}

static void check_arguments(ro_graph *g, const function *f, const ro_value *a, unsigned given)
{
    for (size_t k = 0; k < f->required; k++)
        if (!(given >> k & 1))
            RO_GRAPH_FAIL(g, "%s lacks its argument %s", f->name, f->parameters[k]);
    if (!ro_need_array(g, a))
        return;
    const ro_extent shape = a->re.shape;
    if (f->demand == REAL && a->kind == RO_VALUE_COMPLEX)
        RO_GRAPH_FAIL(g, "%s takes real numbers, and these are complex", f->name);
    if (f->demand >= MATRICES &&
        (shape.axes < 2 ||
         (f->demand == SQUARE && shape.lengths[shape.axes - 1] != shape.lengths[shape.axes - 2])))
        RO_GRAPH_FAIL(g, "%s takes %smatrices, and this is %s", f->name,
                      f->demand == SQUARE ? "square " : "", ro_describe_extent(shape).text);
}

/* x.reshape(2, 3) is reshape(x, (2, 3)). */
static ro_syntax with_a_tuple(const function *f, const ro_syntax *argument, size_t place)
{
    if (f->build != reshape || place != 1 || !argument->next)
        return *argument;
    return (ro_syntax){
        .kind = RO_SYNTAX_TUPLE, .text = argument->text, .first = (ro_syntax *)argument};
}

ro_value ro_value_call(ro_scope *s, const ro_syntax *call)
{
    ro_graph *g = s->graph;
    const size_t index = find_function(g, call->name);
    const function f = function_at(index);
    ro_value a[MOST_PARAMETERS];
    for (size_t k = 0; k < MOST_PARAMETERS; k++) {
        a[k] = ro_value_number(g, 0);
        a[k].kind = RO_VALUE_NONE;
    }
    unsigned given = 0;
    size_t place = 0;
    for (const ro_syntax *next = call->first; next && !g->status; place++) {
        const ro_syntax argument = with_a_tuple(&f, next, place);
        const size_t k = parameter_of(g, &f, &argument, place);
        if (given >> k & 1)
            RO_GRAPH_FAIL(g, "%s is given twice", f.parameters[k]);
        given |= 1U << k;
        a[k] = g->status ? a[k] : ro_value_of(s, &argument);
        next = argument.next;
    }
    check_arguments(g, &f, a, given);
    return g->status           ? *a
           : f.build           ? f.build(g, a)
           : index < FUNCTIONS ? ro_expand(g, f.definition, "xy", a)
                               : ro_value_map(g, (ro_entrywise)(index - FUNCTIONS), a[0], a[1]);
}

/* ---- Attributes */

static ro_value transposed(ro_graph *g, ro_value x, bool of_a_stack)
{
    const ro_extent shape = x.re.shape;
    if (x.kind != RO_VALUE_SPARSE && !ro_need_array(g, &x))
        return x;
    if (!of_a_stack && shape.axes > 2)
        RO_GRAPH_FAIL(g, "%s is a stack, whose matrices .mT transposes",
                      ro_describe_extent(shape).text);
    if (of_a_stack && shape.axes < 2)
        RO_GRAPH_FAIL(g, ".mT takes matrices, and this is %s", ro_describe_extent(shape).text);
    x.transposed = !x.transposed;
    return shape.axes < 2 ? x : ro_value_move_axis(x, -1, -2);
}

ro_value ro_value_attribute(ro_graph *g, ro_value x, ro_span name)
{
    for (size_t k = 0; x.kind == RO_VALUE_PARTS && k < 2; k++)
        if (ro_span_is(name, x.names[k]))
            return ro_value_real(g, k ? x.im : x.re);
    if (ro_span_is(name, "T") || ro_span_is(name, "mT"))
        return transposed(g, x, *name.start == 'm');
    const bool shaped = x.kind == RO_VALUE_INDICES || x.kind == RO_VALUE_SPARSE;
    if (ro_span_is(name, "shape") && (shaped || ro_need_array(g, &x)))
        x.kind = RO_VALUE_TUPLE;
    else if (ro_need_array(g, &x) && (ro_span_is(name, "real") || ro_span_is(name, "imag")))
        return ro_value_real(g, *name.start == 'r' ? x.re : x.im);
    else
        RO_GRAPH_FAIL(g, "an array has .T, .mT, .real, .imag and .shape, and no .%.*s",
                      RO_SPAN(name));
    return x;
}
