/* Turns scheduled steps into instructions, and gives each value its memory.
 *
 * Rows of a few entries, such as 3 x 3 rotations, fill no vector. A block of those is kept in
 * lanes: transposed, so that the vectors run across the rows. */
#include "formula/program.h"

#include <math.h>

enum {
    NARROW = 16,         /* a last axis is shorter than this, */
    WIDEST_LANES = 128,  /* and a row has at most so many entries, to be kept in lanes */
    NEAR_ENTRIES = 1024, /* of a block, so that a few stay in the first cache */
    FAR_ENTRIES = 32768, /* and so that those of the data stay in the second */
    FEWEST_BLOCK_ROWS = 32
};

/* Where a node is now. */
typedef struct {
    ro_home home;
    bool in_block, in_lanes;
} location;

/* Memory within a chunk, which is free after the step at `last_use`. */
typedef struct slot {
    ptrdiff_t offset, size;
    size_t last_use;
    struct slot *next;
} slot;

typedef struct {
    ro_graph *graph;
    const ro_step *steps;
    bool listed;
    location *made, *loaded; /* by id: a node's own place, and that of a copy in this stage */
    ptrdiff_t frame_size;

    /* The stage at hand. */
    ro_stage *stage;
    size_t position, end;
    bool uses_lanes;
    slot *slots;
    ro_instruction **tail;
} compiler;

static bool has_rows(ro_tensor x)
{
    return ro_tensor_axes_used(x) & 1;
}

/* ---- Layouts */

static bool is_narrow(ro_extent shape)
{
    return shape.axes < 2 ||
           (shape.lengths[shape.axes - 1] < NARROW && ro_entries_from(shape, 1) <= WIDEST_LANES);
}

static bool suits_lanes(const ro_computation *o)
{
    bool suits = o->op < RO_NODE_INVERSE && (o->reduced & 1 || is_narrow(o->shape));
    for (unsigned k = 0; k < o->count && o->op != RO_NODE_GATHER; k++) {
        const ro_tensor x = o->in[k];
        suits = suits && (!has_rows(x) || x.map[0].axis != 0 || is_narrow(x.node->is.shape));
    }
    return suits;
}

/* Lanes are worth their transposes unless whole rows go through as they are, or into a gemm. */
static bool gains_by_lanes(const ro_computation *o)
{
    if (!suits_lanes(o) || ro_entries_from(o->space, 1) == 1 || o->op == RO_NODE_COPY)
        return false;
    const unsigned all = ro_all_axes(o->space), x = ro_tensor_axes_used(o->in[0]);
    const unsigned y = ro_tensor_axes_used(o->in[o->count - 1]);
    const bool plain = (x == all || !x) && (y == all || !y) && (!o->reduced || o->reduced == all);
    const bool gemm = o->space.axes == 3 && x != all && y != all && (x & y) == o->reduced;
    return o->op > RO_NODE_PEAK || !(plain || gemm);
}

static ro_home block_home(const compiler *c, ptrdiff_t offset, ro_extent shape, bool lanes)
{
    ro_home home = ro_home_of(RO_BASE_CHUNK, NULL, offset, shape);
    for (ptrdiff_t k = 0; lanes && k < shape.axes; k++)
        home.strides[k] = k ? home.strides[k] * c->stage->block : 1;
    return home;
}

/* ---- Memory */

static ptrdiff_t take_slot(compiler *c, ptrdiff_t size, size_t last_use)
{
    slot *best = NULL;
    for (slot *s = c->slots; s; s = s->next)
        if (s->last_use < c->position && s->size >= size && (!best || s->size < best->size))
            best = s;
    if (!best) {
        best = ro_graph_allocate(c->graph, 1, sizeof *best);
        if (!best)
            return 0;
        *best = (slot){c->stage->chunk_size, ro_aligned(size), 0, c->slots};
        c->slots = best;
        c->stage->chunk_size += best->size;
    }
    best->last_use = last_use;
    return best->offset;
}

static location take_block(compiler *c, ro_extent shape, bool lanes, size_t last_use)
{
    const ptrdiff_t offset = take_slot(c, c->stage->block * ro_entries_from(shape, 1), last_use);
    return (location){block_home(c, offset, shape, lanes), true, lanes};
}

static location place_result(compiler *c, const ro_step *step, bool lanes)
{
    const ro_node *node = step->node;
    if (node->home.base)
        return (location){.home = node->home};
    if (!step->escapes)
        return take_block(c, node->is.shape, lanes, step->last_use);
    const location kept = {.home = ro_home_of(RO_BASE_FRAME, NULL, c->frame_size, node->is.shape)};
    c->frame_size += ro_aligned(ro_entries_from(node->is.shape, 0));
    return kept;
}

/* From a node's first entry to just past its last. */
static ptrdiff_t span_of(const ro_home *home, ro_extent shape)
{
    ptrdiff_t span = 1;
    for (ptrdiff_t k = 0; k < shape.axes; k++)
        span += (shape.lengths[k] - 1) * home->strides[k];
    return span;
}

/* Where the blocks add up a sum over the rows that belongs at `home`. */
static ro_home place_total(compiler *c, ro_home home, ro_extent shape, bool add)
{
    const ptrdiff_t size = span_of(&home, shape);
    ro_total *t = c->stage->totals;
    while (t && !(add && t->at.base == home.base && t->at.offset == home.offset && t->size == size))
        t = t->next;
    if (!t && (t = ro_graph_allocate(c->graph, 1, sizeof *t))) {
        *t = (ro_total){{home.base, home.data, home.offset, 0}, size, 0, add, c->stage->totals};
        c->stage->totals = t;
        t->partial = c->stage->chunk_size;
        c->stage->chunk_size += c->stage->chunks > 1 ? ro_aligned(size) : 0;
    }
    if (t && c->stage->chunks > 1) {
        home.base = RO_BASE_CHUNK;
        home.offset = t->partial;
    }
    return home;
}

/* ---- Instructions */

static void append(compiler *c, const ro_instruction *ins)
{
    ro_instruction *kept = ro_graph_allocate(c->graph, 1, sizeof *kept);
    if (kept) {
        *kept = *ins;
        *c->tail = kept;
        c->tail = &kept->next;
    }
}

/* An instruction with a loop for each axis. */
static ro_instruction looping_over(const compiler *c, ro_action action, ro_extent space)
{
    ro_instruction ins = {.action = action, .scales = {1, 1, 1}, .loop_count = (size_t)space.axes};
    for (ptrdiff_t k = 0; k < space.axes; k++)
        ins.loops[k].length = space.lengths[k];
    if (c->steps[c->position].looped)
        ins.loops[0] = (ro_loop){.length = 1, .by_rows = true};
    return ins;
}

/* Makes the view `map` of an array with these axes operand k. */
static void bind(ro_instruction *ins, size_t k, const location *l, ptrdiff_t axes,
                 const ro_axis_map *map)
{
    ins->at[k] = (ro_address){l->home.base, l->home.data, l->home.offset, 0};
    for (ptrdiff_t j = 0; j < axes; j++) {
        ins->at[k].offset += map[j].start * l->home.strides[j];
        if (map[j].axis >= 0)
            ins->loops[map[j].axis].strides[k] += map[j].step * l->home.strides[j];
    }
    ins->at[k].advance = ins->loops[0].by_rows && !l->in_block ? ins->loops[0].strides[k] : 0;
}

/* Operand 0 of a gather or a scatter is the block, and operand 1 the table. */
static ro_instruction transfer(const compiler *c, ro_action action, ro_extent shape,
                               const location *block, const location *table)
{
    const ptrdiff_t width = ro_entries_from(shape, 1);
    ro_instruction ins = looping_over(c, action, (ro_extent){2, {shape.lengths[0], width}});
    bind(&ins, 0, block, 1, ro_same_axes);
    bind(&ins, 1, table, 1, ro_same_axes);
    ins.loops[1].strides[0] = block->in_lanes && width > 1 ? c->stage->block : 1;
    return ins;
}

static size_t last_use_in_stage(const compiler *c, const ro_node *node)
{
    for (size_t i = c->end; --i > c->position;)
        for (unsigned k = 0; k < c->steps[i].node->is.count; k++)
            if (c->steps[i].node->is.in[k].node == node)
                return i;
    return c->position;
}

/* Where to read x. The rows of a listed batch, and rows that are wanted in lanes, are copied. */
static location operand(compiler *c, ro_tensor x, bool lanes)
{
    const ro_node *node = x.node;
    const location own = node->ready ? (location){.home = node->home} : c->made[node->id];
    const bool scattered =
        c->listed && node->ready && node->role == RO_EACH_TERM && !own.home.by_term;
    if (!c->steps[c->position].looped || !ro_follows_rows(x) || own.home.strides[0] == 0 ||
        !ro_has_dense_rows(node) || !(scattered || (lanes && own.home.strides[0] != 1)))
        return own;
    location *copy = &c->loaded[node->id];
    if (!copy->in_block) {
        *copy = take_block(c, node->is.shape, lanes, last_use_in_stage(c, node));
        ro_instruction ins = transfer(c, RO_DO_GATHER, node->is.shape, copy, &own);
        ins.by_batch = scattered;
        ins.at[1].advance = scattered ? 0 : ins.at[1].advance;
        append(c, &ins);
    }
    return *copy;
}

static void clear(compiler *c, const location *l, ro_extent shape)
{
    const bool by_rows = c->steps[c->position].looped && !l->in_lanes;
    const ptrdiff_t width = ro_entries_from(shape, 1);
    const ptrdiff_t size = l->in_lanes ? c->stage->block * width : ro_entries_from(shape, 0);
    append(c, &(ro_instruction){.action = RO_DO_CLEAR,
                                .at = {{l->home.base, l->home.data, l->home.offset,
                                        by_rows && !l->in_block ? width : 0}},
                                .loops = {{.length = by_rows ? width : size, .by_rows = by_rows}}});
}

/* A copy is a product with 1. */
static ro_instruction sweep(compiler *c, const ro_computation *o, const location *in, location out)
{
    const ro_action action = o->op == RO_NODE_MAP    ? RO_DO_MAP
                             : o->op == RO_NODE_PEAK ? RO_DO_PEAKS
                                                     : RO_DO_PRODUCTS;
    ro_instruction ins = looping_over(c, action, o->space);
    bind(&ins, 2, &(location){.home = c->graph->one.home}, 0, NULL);
    for (unsigned k = 0; k < o->count; k++)
        bind(&ins, k + 1, &in[k], o->in[k].node->is.shape.axes, o->in[k].map);
    if (o->op == RO_NODE_EMBED) {
        clear(c, &out, o->shape);
        bind(&ins, 0, &out, o->shape.axes, o->place);
    } else if (o->op == RO_NODE_COPY) {
        if (!ro_same_extent(o->space, o->shape))
            out.home = out.in_block
                           ? block_home(c, out.home.offset, o->space, out.in_lanes)
                           : ro_home_of(out.home.base, out.home.data, out.home.offset, o->space);
        bind(&ins, 0, &out, o->space.axes, ro_same_axes);
    } else {
        ro_axis_map kept[RO_AXES] = {0};
        for (ptrdiff_t k = 0, j = 0; k < o->space.axes; k++)
            if (!(o->reduced >> k & 1))
                kept[j++] = ro_same_axes[k];
        bind(&ins, 0, &out, o->shape.axes, kept);
    }
    ro_arrange_loops(&ins, c->stage->block);
    return ins;
}

static ro_instruction on_matrices(compiler *c, const ro_computation *o, const location *in,
                                  const location *out)
{
    ro_instruction all = looping_over(c, RO_DO_MATRIX, o->in[0].shape);
    bind(&all, 0, out, o->shape.axes, ro_same_axes);
    for (unsigned k = 0; k < o->count; k++)
        bind(&all, k + 1, &in[k], o->in[k].node->is.shape.axes, o->in[k].map);
    ro_instruction ins = all;
    ins.loops[0] = all.loops[o->space.axes];
    ins.loops[1] = all.loops[o->space.axes + 1];
    ins.loop_count = RO_INNER_LOOPS;
    for (ptrdiff_t k = o->space.axes; k-- > 0;)
        ins.loops[ins.loop_count++] = all.loops[k];
    ins.scratch_size = (ptrdiff_t)ro_matrix_scratch(ins.loops[1].length);
    ins.scratch = take_slot(c, ins.scratch_size, c->position);
    return ins;
}

static void compile_step(compiler *c, const ro_step *step)
{
    const ro_computation *o = &step->node->is;
    const bool lanes = c->uses_lanes && suits_lanes(o), sums_rows = o->reduced & 1;
    const ro_base base = step->node->home.base;
    const bool is_output =
        base == RO_BASE_VALUES || base == RO_BASE_VECTOR || base >= RO_BASE_JACOBIAN;
    location in[RO_OPERANDS - 1];
    for (unsigned k = 0; k < o->count; k++)
        in[k] = operand(c, o->in[k], lanes && !o->selection && !is_output);
    location out = c->made[step->node->id] = place_result(c, step, lanes);
    const bool adds_up = sums_rows && (step->looped || o->op == RO_NODE_SCATTER);
    if (adds_up)
        out.home = place_total(c, out.home, o->shape, is_output);

    ro_instruction ins = o->op == RO_NODE_GATHER    ? transfer(c, RO_DO_GATHER, o->space, &out, in)
                         : o->op == RO_NODE_SCATTER ? transfer(c, RO_DO_SCATTER, o->space, in, &out)
                         : o->op >= RO_NODE_INVERSE ? on_matrices(c, o, in, &out)
                                                    : sweep(c, o, in, out);
    for (unsigned k = 0; k < o->count; k++)
        ins.scales[k] = o->in[k].scale;
    ins.operation = o;
    ins.selection = o->selection;
    ins.by_batch = o->selection != NULL;
    ins.at[1].advance = ins.by_batch ? 0 : ins.at[1].advance;
    ins.add = adds_up || is_output;
    ins.is_output = is_output;
    ins.sums_terms = step->terms && sums_rows;
    append(c, &ins);
}

/* ---- Stages */

/* About the cycles that a step takes. */
static double work_of(const ro_graph *g, const ro_computation *o)
{
    const double in_gemm = 0.15, in_vectors = 0.4, moved = 1.5, transcendental = 4, factored = 4;
    const double steps = (double)ro_entries_from(o->space, 0);
    const ro_selection *s = o->selection;
    if (o->op >= RO_NODE_INVERSE)
        return factored * steps * pow((double)o->in[0].shape.lengths[o->space.axes + 1] + 3, 3);
    if (s && s->starts) {
        const ptrdiff_t rows = s->terms ? g->held_terms : s->rows;
        return moved * steps * (double)s->starts[rows] / (double)(rows + 1);
    }
    if (o->op == RO_NODE_MAP && o->function != RO_ENTRY_PLUS)
        return transcendental * steps;
    return steps * (s ? moved : o->reduced && o->space.axes > 2 ? in_gemm : in_vectors);
}

static ptrdiff_t larger(ptrdiff_t a, ptrdiff_t b)
{
    return a > b ? a : b;
}

/* Sets the rows of a block, whether lanes are used, and the number of chunks. */
static void size_loop(compiler *c)
{
    const double least_work = 4e4, work_for_a_partial_sum = 24; /* cycles of a chunk */
    ptrdiff_t widest = 1, widest_read = 1;
    double work = 0, totals = 0;
    bool sparse = false;
    for (const ro_step *step = c->steps + c->position; step < c->steps + c->end; step++) {
        const ro_computation *o = &step->node->is;
        work += work_of(c->graph, o);
        c->uses_lanes = c->uses_lanes || gains_by_lanes(o);
        sparse = sparse || (o->selection && o->selection->starts);
        if (o->reduced & 1)
            totals += (double)ro_entries_from(o->shape, 0);
        else
            widest = larger(widest, ro_entries_from(o->shape, 1));
        for (unsigned k = 0; k < o->count; k++)
            if (ro_follows_rows(o->in[k]))
                widest_read = larger(widest_read, ro_entries_from(o->in[k].node->is.shape, 1));
    }
    c->uses_lanes = c->uses_lanes && !sparse;

    ro_stage *stage = c->stage;
    stage->rows = c->steps[c->position].node->is.space.lengths[0];
    const ptrdiff_t near = larger(NEAR_ENTRIES / widest, FEWEST_BLOCK_ROWS);
    const ptrdiff_t far = FAR_ENTRIES / larger(widest_read, 4 * widest);
    stage->block = near < far ? near : larger(far, 1);
    stage->block = ro_aligned(stage->block < stage->rows ? stage->block : stage->rows);
    while (stage->chunks < RO_MOST_CHUNKS && 2 * stage->chunks * stage->block <= stage->rows &&
           work >= 2 * (double)(stage->chunks * stage->chunks) *
                       fmax(least_work, work_for_a_partial_sum * totals))
        stage->chunks *= 2;
}

static void compile_stage(compiler *c, size_t count)
{
    const size_t first = c->position;
    while (c->end < count && c->steps[c->end].stage == first)
        c->end++;
    *c->stage = (ro_stage){.rows = 1, .block = 1, .over_terms = c->steps[first].terms, .chunks = 1};
    c->tail = &c->stage->instructions;
    c->slots = NULL;
    c->uses_lanes = false;
    if (c->steps[first].looped)
        size_loop(c);
    for (; c->position < c->end; c->position++)
        compile_step(c, &c->steps[c->position]);
    for (size_t i = first; i < c->end; i++)
        for (unsigned k = 0; k < c->steps[i].node->is.count; k++)
            c->loaded[c->steps[i].node->is.in[k].node->id].in_block = false;
}

ro_program ro_compile(ro_graph *g, const bool *needed, ptrdiff_t reserved, bool listed)
{
    ro_program program = {.kernels = ro_formula_kernels_in_use()};
    size_t count = 0;
    compiler c = {.graph = g,
                  .steps = needed ? ro_schedule(g, needed, &count) : NULL,
                  .listed = listed,
                  .made = ro_graph_allocate(g, g->count, sizeof(location)),
                  .loaded = ro_graph_allocate(g, g->count, sizeof(location)),
                  .frame_size = ro_aligned(reserved)};
    ptrdiff_t chunks_size = 0;
    for (ro_stage **tail = &program.stages; c.position < count; tail = &c.stage->next) {
        c.stage = *tail = ro_graph_allocate(g, 1, sizeof(ro_stage));
        if (!c.stage || !c.steps || !c.made || !c.loaded)
            break;
        compile_stage(&c, count);
        chunks_size = larger(chunks_size, c.stage->chunks * c.stage->chunk_size);
    }
    program.chunks_at = c.frame_size;
    program.size = c.frame_size + chunks_size;
    return program;
}
