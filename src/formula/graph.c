#include "formula/graph.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* The header of a block, which its contents follow. */
struct ro_allocation {
    _Alignas(max_align_t) struct ro_allocation *previous;
};

ro_status ro_graph_create(ro_graph **g, double most_entries)
{
    static const double one = 1;
    *g = calloc(1, sizeof **g);
    ro_node **nodes = malloc(RO_MOST_NODES * sizeof(ro_node *));
    if (!*g || !nodes) {
        free(*g);
        free(nodes);
        *g = NULL;
        return ro_no_memory();
    }
    (*g)->one = (ro_node){.home = {.base = RO_BASE_DATA, .data = &one}, .ready = true};
    (*g)->nodes = nodes;
    nodes[(*g)->count++] = &(*g)->one;
    (*g)->most_entries = most_entries;
    return RO_OK;
}

void ro_graph_destroy(ro_graph *g)
{
    if (!g)
        return;
    while (g->allocations) {
        struct ro_allocation *last = g->allocations;
        g->allocations = last->previous;
        free(last);
    }
    free(g->nodes);
    free(g);
}

void *ro_graph_allocate(ro_graph *g, size_t count, size_t size)
{
    struct ro_allocation *block = g->status ? NULL : calloc(1, sizeof *block + count * size);
    if (!block) {
        g->status = g->status ? g->status : ro_no_memory();
        return NULL;
    }
    block->previous = g->allocations;
    g->allocations = block;
    return block + 1;
}

/* ---- Nodes */

/* FNV-1a, a word at a time. */
static size_t bucket_of(const ro_computation *operation)
{
    uint64_t words[sizeof *operation / sizeof(uint64_t)], hash = 0xcbf29ce484222325;
    memcpy(words, operation, sizeof words);
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        hash = (hash ^ words[i]) * 0x100000001b3;
    return (hash >> 32) % RO_BUCKETS;
}

ro_node *ro_graph_find(const ro_graph *g, const ro_computation *operation)
{
    ro_node *node = g->buckets[bucket_of(operation)];
    while (node && memcmp((const void *)&node->is, (const void *)operation, sizeof node->is) != 0)
        node = node->next_in_bucket;
    return node;
}

/* A batch gives an unbiased estimate only if the terms meet in nothing but sums. */
static ro_role role_of(ro_graph *g, const ro_computation *o)
{
    bool each = o->selection && o->selection->terms, apart = true;
    bool stranger = o->selection && !o->selection->terms;
    unsigned totals = 0;
    for (unsigned k = 0; k < o->count; k++) {
        const ro_tensor x = o->in[k];
        totals += x.node->role == RO_ALL_TERMS;
        if (x.node->role == RO_EACH_TERM) {
            each = true;
            apart = apart && ro_follows_rows(x) && o->op != RO_NODE_GATHER && o->space.axes > 0;
        } else {
            stranger = stranger || (o->op != RO_NODE_GATHER && ro_tensor_axes_used(x) & 1);
        }
    }
    const bool sums = o->reduced & 1,
               additive = o->op == RO_NODE_MAP && o->function == RO_ENTRY_PLUS;
    const bool linear = o->op != RO_NODE_MAP && o->op != RO_NODE_PEAK && o->op < RO_NODE_INVERSE;
    if (o->op == RO_NODE_EMBED)
        apart = apart && ro_maps_rows(o->place, o->shape, o->space);
    else if (!sums)
        apart = apart && o->shape.lengths[0] == o->space.lengths[0];
    if (each && (!apart || (sums && !linear)))
        RO_GRAPH_FAIL(g, "this mixes the terms, which only a sum or a mean over them may do");
    else if (each && stranger && !g->differentiating)
        RO_GRAPH_FAIL(g, "an array here has an entry for each term, and `terms` does not name it");
    else if (totals && (each || !(additive || (linear && totals == 1))))
        RO_GRAPH_FAIL(g, "this is not linear in the sum over the terms");
    return totals || (each && sums) ? RO_ALL_TERMS : each ? RO_EACH_TERM : RO_NO_TERMS;
}

static double entries_of(ro_extent shape)
{
    double entries = 1;
    for (ptrdiff_t k = 0; k < shape.axes; k++)
        entries *= (double)shape.lengths[k];
    return entries;
}

static ro_node *append(ro_graph *g, const ro_computation *o)
{
    const double most_steps_an_entry = 1e5; /* so that the steps, too, can be counted */
    const double entries = entries_of(o->shape);
    if (g->count == RO_MOST_NODES)
        RO_GRAPH_FAIL(g, "the formula and its derivatives take over %d operations", RO_MOST_NODES);
    if (o->op != RO_NODE_LEAF &&
        (entries > g->most_entries || entries_of(o->space) > most_steps_an_entry * g->most_entries))
        RO_GRAPH_FAIL(g, "an array of %.0f entries is over max_entries, %.0f",
                      entries > g->most_entries ? entries : entries_of(o->space), g->most_entries);
    const ro_role role = role_of(g, o);
    ro_node *node = ro_graph_allocate(g, 1, sizeof *node);
    if (!node)
        return NULL;
    *node = (ro_node){.is = *o, .id = g->count, .varies = role ? RO_ON_BATCH : 0, .role = role};
    for (unsigned k = 0; k < o->count; k++)
        node->varies |= o->in[k].node->varies;
    return g->nodes[g->count++] = node;
}

ro_tensor ro_graph_node(ro_graph *g, const ro_computation *operation)
{
    ro_node *node = ro_graph_find(g, operation);
    if (!node && (node = append(g, operation))) {
        ro_node **bucket = &g->buckets[bucket_of(operation)];
        node->next_in_bucket = *bucket;
        *bucket = node;
    }
    return node ? ro_tensor_whole(node) : ro_tensor_number(g, 0, operation->shape);
}

ro_tensor ro_graph_leaf(ro_graph *g, ro_extent shape, ro_home home, ro_role role)
{
    ro_node *node = append(g, &(ro_computation){.op = RO_NODE_LEAF, .shape = shape});
    if (!node)
        return ro_tensor_number(g, 0, shape);
    node->home = home;
    node->ready = true;
    node->role = role;
    node->varies = (home.base == RO_BASE_POINT ? RO_ON_POINT : 0U) |
                   (home.base == RO_BASE_DIRECTION ? RO_ON_DIRECTION : 0U) |
                   (role ? RO_ON_BATCH : 0U);
    return ro_tensor_whole(node);
}

/* Rows are scattered straight into their home. */
ro_node *ro_graph_store(ro_graph *g, ro_tensor x, ro_home home)
{
    if (ro_is_zero(x))
        return NULL;
    ro_computation o = {
        .op = RO_NODE_COPY, .count = 1, .space = x.shape, .shape = x.shape, .in = {x}};
    if (x.node->is.op == RO_NODE_SCATTER && ro_tensor_same_view(x, ro_tensor_whole(x.node)) &&
        ro_has_dense_rows(&(ro_node){.is.shape = x.shape, .home = home})) {
        o = x.node->is;
        o.in[0].scale *= x.scale;
    }
    ro_node *node = append(g, &o);
    if (node) {
        node->home = home;
        node->role = home.by_term ? RO_EACH_TERM : node->role;
    }
    return node;
}

bool *ro_graph_needs(const ro_graph *g, bool *needed)
{
    for (size_t id = g->count; needed && id-- > 0;) {
        const ro_node *node = g->nodes[id];
        for (unsigned k = 0; needed[id] && !node->ready && k < node->is.count; k++)
            needed[node->is.in[k].node->id] = true;
    }
    return needed;
}

/* ---- Homes */

ro_home ro_home_of(ro_base base, const double *data, ptrdiff_t offset, ro_extent shape)
{
    ro_home home = {.base = base, .data = data, .offset = offset};
    for (ptrdiff_t k = 0; k < shape.axes; k++)
        home.strides[k] = ro_entries_from(shape, k + 1);
    return home;
}

bool ro_has_dense_rows(const ro_node *node)
{
    const ro_extent shape = node->is.shape;
    for (ptrdiff_t k = 1; node->home.base && k < shape.axes; k++)
        if (shape.lengths[k] > 1 && node->home.strides[k] != ro_entries_from(shape, k + 1))
            return false;
    return true;
}

/* As far as rounding explains, which for a Gram matrix goes by its diagonal. */
static bool is_symmetric(ptrdiff_t n, const double *a)
{
    for (ptrdiff_t i = 0; i < n; i++)
        for (ptrdiff_t j = 0; j < i; j++) {
            const double gap = fabs(a[i * n + j] - a[j * n + i]) / (4 * DBL_EPSILON);
            if (!(gap <= fabs(a[i * n + j])) &&
                !(gap <= sqrt(fabs(a[i * n + i])) * sqrt(fabs(a[j * n + j]))))
                return false;
        }
    return true;
}

void ro_notice_symmetry(ro_node *node)
{
    const ro_extent shape = node->is.shape;
    if (shape.axes < 2 || shape.lengths[shape.axes - 1] != shape.lengths[shape.axes - 2])
        return;
    const ptrdiff_t n = shape.lengths[shape.axes - 1];
    node->symmetric = true;
    for (ptrdiff_t at = 0; node->symmetric && at < ro_entries_from(shape, 0); at += n * n)
        node->symmetric = is_symmetric(n, node->home.data + at);
}
