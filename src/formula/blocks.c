/* A formula over gathered factors, such as R[j] - R[i] @ M, as residual blocks. The blocks are its
 * terms, each gather becomes an input, and each row of the Jacobians is a gradient. */
#include "formula/evaluator.h"
#include "formula/formula.h"

#include "linalg/vector.h"

#include <riemopt/combinators.h>
#include <stdlib.h>

enum { MOST_RESIDUALS = 256 }; /* of a block, as each adds its gradient to the graph */

/* The factors of one unknown that one array of indices picks. */
typedef struct {
    const size_t *indices;
    size_t first; /* the number of the unknown's first factor */
    ptrdiff_t size;
} slot;

typedef struct {
    ro_evaluator evaluator;
    ro_program values, with_jacobians;
    slot slots[RO_MOST_SLOTS];
    size_t arity;
    ptrdiff_t residuals;
    size_t *factors;
    ro_manifold *product;
} block_formula;

static void destroy(void *data)
{
    block_formula *b = data;
    ro_evaluator_free(&b->evaluator);
    ro_manifold_destroy(b->product);
    free(b->factors);
    free(b);
}

static int evaluate(const ro_block_batch *batch, void *data)
{
    block_formula *b = data;
    ro_call call = {.bases[RO_BASE_VALUES] = batch->r,
                    .count = batch->count,
                    .indices = batch->indices,
                    .term_weight = 1,
                    .output_weight = 1};
    for (size_t s = 0; s < b->arity; s++) {
        call.bases[RO_BASE_FACTOR + s] = (double *)batch->x[s];
        call.bases[RO_BASE_JACOBIAN + s] = batch->jacobians ? batch->jacobians[s] : NULL;
    }
    ro_vec_zero(batch->count * (size_t)b->residuals, batch->r);
    return ro_evaluator_call(&b->evaluator, batch->jacobians ? &b->with_jacobians : &b->values,
                             call);
}

/* ---- Gathers as inputs */

/* The copies in a power, or 0 for any other manifold. */
static size_t copies_of(const ro_manifold *m)
{
    ro_layout layouts[RO_MOST_LAYOUTS];
    ro_manifold_layouts(m, layouts);
    return layouts->axes > 1 && layouts->shape[0] == ro_factor_count(m) ? layouts->shape[0] : 0;
}

/* The slot of a gather from the part of the point at *offset, which becomes that within a factor.
 */
static slot slot_at(const ro_formula *f, const ro_selection *picks, ptrdiff_t *offset)
{
    slot s = {.indices = picks->columns};
    for (const ro_binding *b = f->bindings; b; b = b->next) {
        const size_t size = b->manifold ? ro_point_size(b->manifold) : 0;
        const size_t copies = b->manifold ? copies_of(b->manifold) : 0;
        if ((size_t)*offset < size) {
            s.size = copies ? (ptrdiff_t)(size / copies) : 0;
            break;
        }
        *offset -= (ptrdiff_t)size;
        s.first += b->manifold ? ro_max(copies, 1) : 0;
    }
    return s;
}

static void make_input(block_formula *b, const ro_formula *f, ro_node *node)
{
    const ro_node *source = node->is.in[0].node;
    if (node->is.op != RO_NODE_GATHER || node->is.selection->starts || !node->is.selection->terms ||
        source->home.base != RO_BASE_POINT)
        return;
    ro_home home = source->home;
    const slot picked = slot_at(f, node->is.selection, &home.offset);
    size_t s = 0;
    while (s < b->arity &&
           (b->slots[s].indices != picked.indices || b->slots[s].first != picked.first))
        s++;
    if (picked.size == 0 || s == RO_MOST_SLOTS)
        return;
    b->slots[s] = picked;
    b->arity += s == b->arity;
    home.base = (ro_base)(RO_BASE_FACTOR + s);
    home.by_term = true;
    node->home = home;
    node->ready = true;
    node->is.op = RO_NODE_LEAF;
    node->is.count = 0;
}

static void make_inputs(block_formula *b, const ro_formula *f, const ro_summand *values)
{
    ro_graph *g = b->evaluator.graph;
    const bool *needed = ro_summands_need(g, values);
    for (size_t id = 0; needed && id < g->count; id++)
        if (needed[id])
            make_input(b, f, g->nodes[id]);
    needed = ro_summands_need(g, values);
    for (size_t id = 0; needed && id < g->count; id++)
        if (b->arity == 0 || (needed[id] && g->nodes[id]->home.base == RO_BASE_POINT))
            RO_GRAPH_FAIL(g,
                          "blocks use unknowns only as X[i], for a real power X, in up to %d ways",
                          RO_MOST_SLOTS);
}

/* ---- Residuals and their Jacobians */

static void append_part(block_formula *b, ro_summand **values, ro_tensor x)
{
    ro_graph *g = b->evaluator.graph;
    if (x.node->role != RO_EACH_TERM || !ro_follows_rows(x))
        RO_GRAPH_FAIL(g, "the first axis of the residuals must count the blocks");
    ro_home home = ro_home_of(RO_BASE_VALUES, NULL, b->residuals, x.shape);
    home.by_term = true;
    ro_summands_add(g, values, x, home);
    b->residuals += ro_entries_from(x.shape, 1);
    if (b->residuals > MOST_RESIDUALS)
        RO_GRAPH_FAIL(g, "a block has over %d residuals", MOST_RESIDUALS);
}

static ro_summand *residuals_of(block_formula *b, ro_scope *s, const ro_syntax *last)
{
    ro_summand *values = NULL;
    for (const ro_syntax *part = ro_first_result(last); part; part = part->next) {
        const ro_value x = ro_value_of(s, part);
        if (ro_need_array(s->graph, &x))
            append_part(b, &values, x.re);
        if (x.kind == RO_VALUE_COMPLEX)
            append_part(b, &values, x.im);
        ro_scope_blame(s, part->text.start, part->text);
    }
    for (ro_summand *v = values; v; v = v->next)
        v->home.strides[0] = b->residuals;
    return values;
}

/* The 1 at one entry of a row, and zeros. */
static ro_tensor unit_at(ro_graph *g, ro_tensor like, ptrdiff_t entry)
{
    const ro_extent row = ro_tensor_drop_axes(like, 1).shape;
    ro_axis_map place[RO_AXES];
    for (ptrdiff_t k = row.axes; k-- > 0; entry /= row.lengths[k])
        place[k] = (ro_axis_map){-1, entry % row.lengths[k], 0};
    return ro_tensor_broadcast(
        ro_tensor_embed(g, ro_tensor_number(g, 1, (ro_extent){0}), row, place), like.shape);
}

static ro_summand *jacobians_of(const block_formula *b, const ro_summand *values)
{
    ro_graph *g = b->evaluator.graph;
    ro_summand *all = NULL;
    for (const ro_summand *v = values; v; v = v->next)
        for (ptrdiff_t entry = 0; entry < ro_entries_from(v->value.shape, 1); entry++) {
            const ro_summand one = {
                .value = ro_tensor_multiply(g, v->value, unit_at(g, v->value, entry))};
            for (const ro_summand *s = ro_graph_gradient(g, &one, false); s; s = s->next) {
                ro_home home = s->home;
                const ptrdiff_t size = b->slots[home.base - RO_BASE_JACOBIAN].size;
                home.offset += (v->home.offset + entry) * size;
                home.strides[0] = b->residuals * size;
                ro_summands_add(g, &all, s->value, home);
            }
        }
    return all;
}

/* ---- The kind */

static ro_status compile(block_formula *b, const ro_formula *f, const ro_term_arrays *terms)
{
    ro_scope s = {.graph = b->evaluator.graph};
    ro_scope_bind(&s, f, terms);
    const ro_syntax *last = ro_scope_enter(&s, &f->parsed);
    const ro_summand *values = residuals_of(b, &s, last);
    make_inputs(b, f, values);
    RO_TRY(s.graph->status);
    b->values = ro_evaluator_compile(&b->evaluator, values, NULL, true);
    b->with_jacobians = ro_evaluator_compile(&b->evaluator, values, jacobians_of(b, values), true);
    RO_TRY(ro_evaluator_finish(&b->evaluator));

    const size_t count = (size_t)terms->held;
    b->factors = malloc(count * b->arity * sizeof *b->factors);
    for (size_t k = 0; b->factors && k < count * b->arity; k++)
        b->factors[k] = b->slots[k % b->arity].first + b->slots[k % b->arity].indices[k / b->arity];
    return b->factors ? RO_OK : ro_no_memory();
}

ro_status ro_formula_blocks(ro_block_kind *kind, const ro_manifold **m, const ro_formula *f,
                            double most_entries)
{
    const ro_binding *indices = f->bindings;
    while (indices && indices->kind != RO_BOUND_INDICES)
        indices = indices->next;
    if (!indices || f->constraints || indices->shape.lengths[0] == 0)
        return ro_fail(RO_BAD_ARGUMENT, "blocks need indices, and take no constraints");
    const ptrdiff_t count = indices->shape.lengths[0];
    const ro_term_arrays terms = {NULL, count,
                                  count > 1 ? count : 2}; /* so that one is a row too */
    block_formula *b = calloc(1, sizeof *b);
    if (!b)
        return ro_no_memory();
    ro_status status = ro_evaluator_init(&b->evaluator, most_entries);
    status = status ? status : ro_formula_manifold(f, m, &b->product);
    status = status ? status : compile(b, f, &terms);
    if (status != RO_OK) {
        destroy(b);
        return status;
    }
    *kind = (ro_block_kind){.count = (size_t)count,
                            .arity = b->arity,
                            .residuals = (size_t)b->residuals,
                            .factors = b->factors,
                            .batch = evaluate,
                            .data = b,
                            .flags = RO_REENTRANT,
                            .destroy = destroy};
    return RO_OK;
}

ro_status ro_formula_block_kind(ro_block_kind *kind, const ro_formula *f)
{
    RO_NEED(kind);
    RO_NEED(f);
    const ro_manifold *m;
    return ro_formula_blocks(kind, &m, f, INT32_MAX);
}
