/* The operator @: on vectors, matrices, stacks and sparse matrices, and in chains. */
#include "formula/value.h"

#include <math.h>

/* The shape of a product of stacks of matrices. */
static bool matrices_extent(ro_extent x, ro_extent y, ro_extent *product)
{
    if (x.lengths[x.axes - 1] != y.lengths[y.axes - 2])
        return false;
    x.lengths[x.axes - 1] = y.lengths[y.axes - 2] = 1;
    return ro_common_extent(x, y, product);
}

/* A vector is a row on the left and a column on the right. */
static ro_value as_matrix(ro_value x, bool left)
{
    if (x.re.shape.axes == 1) {
        x.re = ro_tensor_insert_axis(x.re, left ? 0 : 1);
        x.im = ro_tensor_insert_axis(x.im, left ? 0 : 1);
    }
    return x;
}

/* Takes away the axes that as_matrix gave to the first and the last operand. */
static ro_value as_given(ro_value product, const ro_value *first, const ro_value *last)
{
    const unsigned mask =
        (first->re.shape.axes == 1 ? 1U : 0) | (last->re.shape.axes == 1 ? 2U : 0);
    return ro_value_drop_axes(product, mask << (product.re.shape.axes - 2));
}

bool ro_matmul_extent(ro_graph *g, ro_value *x, const ro_value *y)
{
    if ((x->kind != RO_VALUE_SPARSE && !ro_need_array(g, x)) ||
        (y->kind != RO_VALUE_SPARSE && !ro_need_array(g, y)))
        return false;
    ro_extent shape;
    if (x->re.shape.axes == 0 || y->re.shape.axes == 0 ||
        !matrices_extent(as_matrix(*x, true).re.shape, as_matrix(*y, false).re.shape, &shape)) {
        RO_GRAPH_FAIL(g, "%s by %s", ro_describe_extent(x->re.shape).text,
                      ro_describe_extent(y->re.shape).text);
        return false;
    }
    *x = as_given(ro_value_real(g, ro_tensor_number(g, 0, shape)), x, y);
    return true;
}

/* The sparse matrix, or its transpose, acts along one axis of x. */
static ro_tensor apply_sparse(ro_graph *g, const ro_value *sparse, bool transposed, ro_tensor x,
                              ptrdiff_t axis)
{
    const ro_selection *s = sparse->selection;
    x = ro_tensor_move_axis(ro_tensor_scaled(x, sparse->re.scale), axis, 0);
    x = transposed ? ro_tensor_scatter(g, s, x, s->cols) : ro_tensor_gather(g, s, x);
    return ro_tensor_move_axis(x, 0, axis);
}

static ro_value multiply(ro_graph *g, ro_value x, ro_value y)
{
    if (x.kind == RO_VALUE_SPARSE && y.kind == RO_VALUE_SPARSE)
        RO_GRAPH_FAIL(g, "a sparse matrix multiplies only a dense array");
    if (g->status)
        return x;
    if (x.kind == RO_VALUE_SPARSE) {
        y.re = apply_sparse(g, &x, x.transposed, y.re, -2);
        y.im = apply_sparse(g, &x, x.transposed, y.im, -2);
        return y;
    }
    if (y.kind == RO_VALUE_SPARSE) {
        x.re = apply_sparse(g, &y, !y.transposed, x.re, -1);
        x.im = apply_sparse(g, &y, !y.transposed, x.im, -1);
        return x;
    }
    const ro_tensor re = ro_tensor_add(g, ro_tensor_matmul(g, x.re, y.re),
                                       ro_tensor_scaled(ro_tensor_matmul(g, x.im, y.im), -1));
    x.im = ro_tensor_add(g, ro_tensor_matmul(g, x.re, y.im), ro_tensor_matmul(g, x.im, y.re));
    x.re = re;
    x.kind = x.kind == RO_VALUE_COMPLEX ? x.kind : y.kind;
    return x;
}

/* ---- The cheapest order, by dynamic programming (Godbole, 1973) */

/* The best way to the product of a run of the operands. */
typedef struct {
    double flops;
    size_t split; /* the first operand of the right factor */
    ro_extent shape;
    bool varies;
    double density; /* of a sparse matrix; else 1 */
} way;

typedef struct {
    ro_value operands[RO_LONGEST_CHAIN];
    way ways[RO_LONGEST_CHAIN][RO_LONGEST_CHAIN]; /* by the first and the last operand */
} chain;

static way way_of(const ro_graph *g, const ro_value *x)
{
    const ro_selection *s = x->selection;
    way w = {.shape = x->re.shape, .varies = x->re.node->varies | x->im.node->varies, .density = 1};
    if (x->kind == RO_VALUE_SPARSE) {
        w.varies = s->terms;
        w.density = (double)s->starts[s->terms ? g->held_terms : s->rows] /
                    ((double)s->rows * (double)s->cols + 1);
    }
    return w;
}

static way joined(const way *left, const way *right, size_t split)
{
    const double evaluations = 100; /* about the fewest that share a constant's cost */
    way w = {.split = split, .varies = left->varies || right->varies, .density = 1};
    matrices_extent(left->shape, right->shape, &w.shape);
    double flops = (double)left->shape.lengths[left->shape.axes - 1];
    for (ptrdiff_t k = 0; k < w.shape.axes; k++)
        flops *= (double)w.shape.lengths[k];
    flops *= left->density * right->density / (w.varies ? 1 : evaluations);
    w.flops =
        left->density < 1 && right->density < 1 ? INFINITY : left->flops + right->flops + flops;
    return w;
}

static ro_value product_of(ro_graph *g, const chain *c, size_t first, size_t last)
{
    if (first == last)
        return c->operands[first];
    const size_t split = c->ways[first][last].split;
    const ro_value right = product_of(g, c, split, last);
    return multiply(g, product_of(g, c, first, split - 1), right);
}

/* A tie goes to the order from the right, in which A @ X reads A along its rows. */
static __attribute__((noinline)) ro_value ordered_product(ro_graph *g, size_t count,
                                                          const ro_value *operands)
{
    chain room, *c = &room;
    for (size_t first = count; first-- > 0;) {
        c->operands[first] = as_matrix(operands[first], first == 0);
        c->ways[first][first] = way_of(g, &c->operands[first]);
        for (size_t last = first + 1; last < count; last++)
            for (size_t split = first + 1; split <= last; split++) {
                const way w = joined(&c->ways[first][split - 1], &c->ways[split][last], split);
                if (split == first + 1 || w.flops < c->ways[first][last].flops)
                    c->ways[first][last] = w;
            }
    }
    const ro_value product = product_of(g, c, 0, count - 1);
    return g->status ? product : as_given(product, &operands[0], &operands[count - 1]);
}

/* With a vector in the middle, or one on the left of a stack, @ is not associative. */
ro_value ro_value_matmul(ro_graph *g, size_t count, const ro_value *operands)
{
    bool associative = true;
    for (size_t i = 1; i < count; i++) {
        const ptrdiff_t axes = operands[i].re.shape.axes;
        associative = associative && (axes > 1 || i + 1 == count) &&
                      (axes <= 2 || operands[0].re.shape.axes > 1);
    }
    if (associative || count == 2)
        return ordered_product(g, count, operands);
    ro_value pair[2] = {operands[0]};
    for (size_t i = 1; i < count && !g->status; i++) {
        pair[1] = operands[i];
        pair[0] = ordered_product(g, 2, pair);
    }
    return pair[0];
}
