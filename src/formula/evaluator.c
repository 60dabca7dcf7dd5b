#include "formula/evaluator.h"

#include "linalg/vector.h"

#include <stdlib.h>

ro_status ro_evaluator_init(ro_evaluator *e, double most_entries)
{
    *e = (ro_evaluator){.lock = PTHREAD_MUTEX_INITIALIZER};
    return ro_graph_create(&e->graph, most_entries);
}

void ro_evaluator_free(ro_evaluator *e)
{
    for (ro_frame *frame = e->spare, *next; frame; frame = next) {
        next = frame->next;
        free(frame->memory);
        free(frame);
    }
    ro_graph_destroy(e->graph);
}

/* ---- Compiling */

/* Marks the needed nodes that vary with none of `changing`, but are read by something that does.
 * Rows that are merely picked are picked again, which is as fast as to read a copy. */
static bool *frontier(ro_graph *g, const ro_summand *list, unsigned changing, bool picks_again)
{
    bool *anew = ro_graph_allocate(g, g->count, sizeof *anew);
    bool *kept = ro_graph_allocate(g, g->count, sizeof *kept);
    if (!anew || !kept)
        return NULL;
    for (const ro_summand *s = list; s; s = s->next)
        anew[s->value.node->id] = true;
    for (size_t id = g->count; id-- > 0;) {
        const ro_node *node = g->nodes[id];
        const ro_computation *o = &node->is;
        if (!anew[id] || node->ready)
            continue;
        const bool picked = o->op == RO_NODE_GATHER && !o->selection->starts;
        kept[id] = !(node->varies & changing) && !(picked && picks_again);
        for (unsigned k = 0; !kept[id] && k < o->count; k++)
            anew[o->in[k].node->id] = true;
    }
    return kept;
}

/* The marked nodes that have a home are ready from now on. */
static void make_ready(ro_graph *g, const bool *kept, size_t count)
{
    for (size_t id = 0; kept && id < count; id++)
        g->nodes[id]->ready = g->nodes[id]->ready || (kept[id] && g->nodes[id]->home.base);
}

void ro_evaluator_fold(ro_evaluator *e, const ro_summand *list)
{
    ro_graph *g = e->graph;
    bool *kept = frontier(g, list, ~0U, false);
    for (size_t id = 0; kept && id < g->count; id++) {
        const ro_extent shape = g->nodes[id]->is.shape;
        if (kept[id])
            g->nodes[id]->home = ro_home_of(
                RO_BASE_DATA,
                ro_graph_allocate(g, (size_t)ro_entries_from(shape, 0), sizeof(double)), 0, shape);
    }
    const ro_program program = ro_compile(g, ro_graph_needs(g, kept), 0, false);
    make_ready(g, kept, g->count);
    if (g->status || !kept || !program.stages)
        return;
    ro_call call = {.bases[RO_BASE_FRAME] = ro_doubles((size_t)program.size)};
    g->status = call.bases[RO_BASE_FRAME] ? ro_program_run(&program, &call) : ro_no_memory();
    free(call.bases[RO_BASE_FRAME]);
    if (g->status == RO_UNDEFINED)
        g->status =
            ro_fail(RO_BAD_ARGUMENT, "in a constant part of the formula, %s", ro_last_error());
    for (size_t id = 0; !g->status && id < g->count; id++)
        if (kept[id] && g->nodes[id]->ready && g->nodes[id]->is.op != RO_NODE_LEAF)
            ro_notice_symmetry(g->nodes[id]);
}

/* It also fills the homes of the nodes that `kept` marks, among the first `count`. */
static ro_program compile(ro_evaluator *e, const ro_summand *const lists[2], const bool *kept,
                          size_t count, bool listed)
{
    ro_graph *g = e->graph;
    const size_t stores = g->count;
    for (size_t i = 0; i < 2; i++)
        for (const ro_summand *s = lists[i]; s; s = s->next)
            ro_graph_store(g, s->value, s->home);
    bool *needed = ro_graph_allocate(g, g->count, sizeof *needed);
    for (size_t id = 0; needed && id < g->count; id++)
        needed[id] = id >= stores || (kept && id < count && kept[id]);
    const ro_program program = ro_compile(g, ro_graph_needs(g, needed), e->reserved, listed);
    e->size = program.size > e->size ? program.size : e->size;
    return program;
}

ro_program ro_evaluator_compile(ro_evaluator *e, const ro_summand *first, const ro_summand *second,
                                bool listed)
{
    ro_evaluator_fold(e, first);
    ro_evaluator_fold(e, second);
    return compile(e, (const ro_summand *[]){first, second}, NULL, 0, listed);
}

/* The point, and then the kept nodes, lie beyond the memory of the programs that came earlier. */
ro_directional ro_evaluator_compile_directional(ro_evaluator *e, const ro_summand *value,
                                                const ro_summand *list, size_t point_size)
{
    ro_graph *g = e->graph;
    const ro_summand *derivative = ro_graph_tangents(g, list);
    ro_evaluator_fold(e, derivative);
    ro_directional d = {.point_at = e->size, .point_size = point_size};
    e->reserved = ro_aligned(e->size + (ptrdiff_t)point_size);
    const size_t count = g->count;
    const bool *kept = frontier(g, derivative, RO_ON_DIRECTION, true);
    for (size_t id = 0; kept && id < count; id++) {
        ro_node *node = g->nodes[id];
        ro_extent held = node->is.shape;
        held.lengths[0] = node->role == RO_EACH_TERM ? g->held_terms : held.lengths[0];
        if (kept[id]) {
            node->home = ro_home_of(RO_BASE_FRAME, NULL, e->reserved, node->is.shape);
            e->reserved += ro_aligned(ro_entries_from(held, 0));
        }
    }
    d.prepare = compile(e, (const ro_summand *[]){NULL, NULL}, kept, count, false);
    d.evaluate = compile(e, (const ro_summand *[]){value, list}, kept, count, false);
    make_ready(g, kept, count);
    d.apply = compile(e, (const ro_summand *[]){derivative, NULL}, NULL, 0, false);
    return d;
}

/* ---- Running */

static ro_frame *take_frame(ro_evaluator *e, ro_call *call)
{
    pthread_mutex_lock(&e->lock);
    ro_frame *frame = e->spare;
    e->spare = frame ? frame->next : NULL;
    pthread_mutex_unlock(&e->lock);
    if (!frame && (frame = calloc(1, sizeof *frame)) &&
        !(frame->memory = ro_doubles((size_t)e->size))) {
        free(frame);
        return NULL;
    }
    call->bases[RO_BASE_FRAME] = frame ? frame->memory : NULL;
    return frame;
}

static ro_status return_frame(ro_evaluator *e, ro_frame *frame, ro_status status)
{
    pthread_mutex_lock(&e->lock);
    frame->next = e->spare;
    e->spare = frame;
    pthread_mutex_unlock(&e->lock);
    return status;
}

ro_status ro_evaluator_finish(ro_evaluator *e)
{
    RO_TRY(e->graph->status);
    ro_frame *frame = take_frame(e, &(ro_call){0});
    return frame ? return_frame(e, frame, RO_OK) : ro_no_memory();
}

static int verdict(ro_status status)
{
    return status == RO_OK ? 0 : status == RO_UNDEFINED ? 1 : -1;
}

int ro_evaluator_call(ro_evaluator *e, const ro_program *program, ro_call call)
{
    ro_frame *frame = take_frame(e, &call);
    if (!frame)
        return verdict(ro_no_memory());
    return verdict(return_frame(e, frame, ro_program_run(program, &call)));
}

/* Runs a program that fills the kept nodes, for all the terms that are held here. */
static ro_status prepare(const ro_directional *d, const ro_program *program, ro_frame *frame,
                         const ro_call *call)
{
    const ro_status status = ro_program_run(program, call);
    ro_vec_copy(d->point_size, call->bases[RO_BASE_POINT], frame->memory + d->point_at);
    frame->prepared = status == RO_OK;
    return status;
}

int ro_evaluator_call_keeping(ro_evaluator *e, const ro_program *plain, const ro_directional *d,
                              ro_call call)
{
    ro_frame *frame = take_frame(e, &call);
    if (!frame)
        return verdict(ro_no_memory());
    const bool keeps = frame->wanted && !call.indices && call.count == (size_t)e->graph->held_terms;
    frame->wanted = false;
    return verdict(return_frame(
        e, frame, keeps ? prepare(d, &d->evaluate, frame, &call) : ro_program_run(plain, &call)));
}

int ro_evaluator_call_directional(ro_evaluator *e, const ro_directional *d, ro_call call)
{
    ro_frame *frame = take_frame(e, &call);
    if (!frame)
        return verdict(ro_no_memory());
    ro_status status = RO_OK;
    frame->wanted = d->prepare.stages != NULL;
    if (frame->wanted && !(frame->prepared && ro_vec_equal(d->point_size, call.bases[RO_BASE_POINT],
                                                           frame->memory + d->point_at))) {
        ro_call whole = call;
        whole.count = (size_t)e->graph->held_terms;
        whole.first = 0;
        whole.term_weight = call.term_weight * (double)call.count / (double)whole.count;
        status = prepare(d, &d->prepare, frame, &whole);
    }
    return verdict(return_frame(e, frame, status ? status : ro_program_run(&d->apply, &call)));
}
