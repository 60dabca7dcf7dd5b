/* Decides which nodes share a loop over rows. A node joins the loop of an operand that it reads row
 * for row; any other use must wait for that loop to end, and begins a new phase. Each phase has the
 * nodes that run once, and then a loop for each number of rows. */
#include "formula/program.h"

#include <stdlib.h>

enum {
    FEWEST_ROWS = 32,      /* that are worth a loop */
    LARGEST_SHARED = 16384 /* entries of a matrix that every block can afford to read or add to */
};

static bool is_looped(const ro_node *node)
{
    const ro_computation *o = &node->is;
    if (o->space.axes == 0 || o->space.lengths[0] < FEWEST_ROWS)
        return false;
    if (o->op == RO_NODE_EMBED)
        return ro_maps_rows(o->place, o->shape, o->space);
    if (o->op == RO_NODE_COPY)
        return o->shape.lengths[0] == o->space.lengths[0];
    if (o->op == RO_NODE_PEAK)
        return !(o->reduced & 1);
    if (o->op != RO_NODE_PRODUCT || !o->reduced)
        return true;
    for (unsigned k = 0; k < o->count; k++)
        if (!(ro_tensor_axes_used(o->in[k]) & 1) &&
            ro_entries_from(o->in[k].node->is.shape, 0) > LARGEST_SHARED)
            return false;
    return !(o->reduced & 1) || ro_entries_from(o->shape, 0) <= LARGEST_SHARED;
}

static bool runs_over_terms(const ro_node *node)
{
    bool terms = node->role == RO_EACH_TERM;
    for (unsigned k = 0; k < node->is.count; k++)
        terms = terms || node->is.in[k].node->role == RO_EACH_TERM;
    return terms;
}

/* Whether the reader can take x a block at a time, from the step that makes it. */
static bool fuses(const ro_step *maker, const ro_step *reader, ro_tensor x)
{
    return maker->looped && reader->looped && maker->terms == reader->terms &&
           !(maker->node->is.reduced & 1) && reader->node->is.op != RO_NODE_GATHER &&
           ro_follows_rows(x);
}

static ptrdiff_t delay(const ro_step *maker, const ro_step *reader, ro_tensor x)
{
    return maker->looped && !fuses(maker, reader, x);
}

/* As early as may be. The terms come after all that does not need them, to be in one loop. */
static void place_early(const ro_graph *g, ro_step *steps)
{
    for (ro_step *step = steps; step < steps + g->count; step++) {
        const ro_computation *o = step->node ? &step->node->is : NULL;
        step->phase = step->terms ? (ptrdiff_t)g->count : 0;
        for (unsigned k = 0; o && k < o->count; k++) {
            const ro_step *maker = &steps[o->in[k].node->id];
            const ptrdiff_t earliest = maker->phase + delay(maker, step, o->in[k]);
            step->phase = earliest > step->phase ? earliest : step->phase;
        }
    }
}

/* A node that takes nothing from its loop, such as a gather, waits for its first reader. */
static void postpone(const ro_graph *g, ro_step *steps, ptrdiff_t *latest)
{
    for (size_t id = 0; id < g->count; id++)
        latest[id] = PTRDIFF_MAX;
    for (size_t id = g->count; id-- > 0;) {
        ro_step *step = &steps[id];
        const ro_computation *o = step->node ? &step->node->is : NULL;
        bool anchored = !step->looped || step->terms || latest[id] == PTRDIFF_MAX;
        for (unsigned k = 0; o && k < o->count; k++) {
            const ro_step *maker = &steps[o->in[k].node->id];
            anchored = anchored || (fuses(maker, step, o->in[k]) && maker->phase == step->phase);
        }
        step->phase = anchored ? step->phase : latest[id];
        for (unsigned k = 0; o && k < o->count; k++) {
            const size_t maker = o->in[k].node->id;
            const ptrdiff_t due = step->phase - delay(&steps[maker], step, o->in[k]);
            latest[maker] = due < latest[maker] ? due : latest[maker];
        }
    }
}

static ptrdiff_t rows_of(const ro_step *step)
{
    return step->terms ? PTRDIFF_MAX : step->looped ? step->node->is.space.lengths[0] : 0;
}

static int by_stage(const ro_step *a, const ro_step *b)
{
    if (a->phase != b->phase)
        return a->phase < b->phase ? -1 : 1;
    return (rows_of(a) > rows_of(b)) - (rows_of(a) < rows_of(b));
}

static int by_position(const void *first, const void *second)
{
    const ro_step *a = first, *b = second;
    return by_stage(a, b) ? by_stage(a, b) : a->node->id < b->node->id ? -1 : 1;
}

static void trace_uses(ro_step *steps, size_t count, ptrdiff_t *positions)
{
    for (size_t i = 0; i < count; i++) {
        ro_step *step = &steps[i];
        const ro_computation *o = &step->node->is;
        positions[step->node->id] = (ptrdiff_t)i;
        step->stage = i && by_stage(step - 1, step) == 0 ? step[-1].stage : i;
        step->escapes = !step->looped || o->reduced & 1 || step->node->home.base;
        for (unsigned k = 0; k < o->count; k++) {
            if (o->in[k].node->ready)
                continue;
            ro_step *maker = &steps[positions[o->in[k].node->id]];
            maker->escapes = maker->escapes || maker->stage != step->stage;
            maker->last_use = i;
        }
    }
}

ro_step *ro_schedule(ro_graph *g, const bool *needed, size_t *count)
{
    ro_step *steps = ro_graph_allocate(g, g->count, sizeof *steps);
    ptrdiff_t *scratch = ro_graph_allocate(g, g->count, sizeof *scratch);
    *count = 0;
    if (!steps || !scratch)
        return NULL;
    for (size_t id = 0; id < g->count; id++) {
        ro_node *node = g->nodes[id];
        const bool terms = runs_over_terms(node);
        if (needed[id] && !node->ready)
            steps[id] = (ro_step){.node = node, .looped = terms || is_looped(node), .terms = terms};
    }
    place_early(g, steps);
    postpone(g, steps, scratch);
    for (size_t id = 0; id < g->count; id++)
        if (steps[id].node)
            steps[(*count)++] = steps[id];
    qsort(steps, *count, sizeof *steps, by_position);
    trace_uses(steps, *count, scratch);
    return steps;
}
