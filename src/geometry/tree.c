/* The factors of a product, and its leaves as runs of evenly spaced copies of one manifold. */
#include "geometry/leaves.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

size_t ro_leaf_count(const ro_manifold *m)
{
    return m->tree ? m->tree->total.leaf : 1;
}

const ro_run *ro_leaf_runs(const ro_manifold *m, size_t *count)
{
    *count = m->tree ? m->tree->run_count : 1;
    return m->tree ? m->tree->runs : &m->itself;
}

size_t ro_factor_count(const ro_manifold *m)
{
    return m->tree ? m->tree->part_count * m->tree->parts[0].count : 1;
}

ro_factor ro_factor_at(const ro_manifold *m, size_t index)
{
    if (index >= ro_factor_count(m))
        return (ro_factor){NULL, m->sizes.point_size, m->sizes.tangent_size, m->sizes.ambient_size};
    if (!m->tree)
        return (ro_factor){.manifold = m};
    const bool power = m->tree->part_count == 1;
    const ro_run *part = &m->tree->parts[power ? 0 : index];
    const ro_position at = ro_run_at(part, power ? index : 0);
    return (ro_factor){part->manifold, at.point, at.tangent, at.ambient};
}

/* a + t b */
static ro_position moved(ro_position a, size_t t, ro_position b)
{
    return ro_run_at(&(ro_run){.first = a, .stride = b}, t);
}

static bool same(ro_position a, ro_position b)
{
    return a.leaf == b.leaf && a.point == b.point && a.factors == b.factors &&
           a.tangent == b.tangent && a.ambient == b.ambient;
}

/* Appends a run, or lengthens the last one if this one continues it. */
static void append(ro_tree *t, ro_run r)
{
    ro_run *last = &t->runs[t->run_count ? t->run_count - 1 : 0];
    if (t->run_count && last->manifold == r.manifold && last->weight == r.weight &&
        same(last->stride, r.stride) && same(ro_run_at(last, last->count), r.first))
        last->count += r.count;
    else
        t->runs[t->run_count++] = r;
}

/* Copies of a run make a grid. It is one run if it has no gaps, and else is cut along its longer
 * side. */
static size_t grid_runs(const ro_run *part, const ro_run *inner)
{
    const bool gapless = same(moved((ro_position){0}, inner->count, inner->stride), part->stride);
    return gapless ? 1 : ro_min(part->count, inner->count);
}

static void append_grid(ro_tree *t, const ro_run *part, const ro_run *inner)
{
    const size_t runs = grid_runs(part, inner);
    const bool across = runs == inner->count && part->count > 1;
    for (size_t i = 0; i < runs; i++)
        append(t, (ro_run){inner->manifold, part->count * inner->count / runs,
                           moved(moved(part->first, 1, inner->first), i,
                                 across ? inner->stride : part->stride),
                           across ? part->stride : inner->stride,
                           .weight = part->weight * inner->weight});
}

static ro_status find_runs(ro_tree *t)
{
    size_t most = 0, count;
    for (size_t i = 0; i < t->part_count; i++) {
        const ro_run *inner = ro_leaf_runs(t->parts[i].manifold, &count);
        for (size_t r = 0; r < count; r++)
            most += grid_runs(&t->parts[i], &inner[r]);
    }
    t->runs = calloc(ro_max(most, 1), sizeof *t->runs);
    if (!t->runs)
        return ro_no_memory();
    for (size_t i = 0; i < t->part_count; i++) {
        const ro_run *inner = ro_leaf_runs(t->parts[i].manifold, &count);
        for (size_t r = 0; r < count; r++)
            append_grid(t, &t->parts[i], &inner[r]);
    }
    return RO_OK;
}

static ro_status add_part(ro_tree *t, const ro_manifold *m, size_t copies, double weight)
{
    const size_t index = t->part_count++;
    if (!m)
        return ro_fail(RO_BAD_ARGUMENT, "factor %zu is NULL", index);
    if (!(weight > 0 && isfinite(weight)))
        return ro_fail(RO_BAD_ARGUMENT, "weight %zu is %g, not a positive number", index, weight);
    RO_TRY(ro_check_shape(copies, m->sizes.point_size));
    t->parts[index] = (ro_run){m, copies, t->total, m->itself.stride, .weight = weight};
    t->parts[index].stride.leaf = ro_leaf_count(m);
    t->total = ro_run_at(&t->parts[index], copies);
    return ro_check_shape(t->total.point, 1);
}

/* A pool, if the costliest operation on some run fills several chunks. */
static ro_status add_pool(ro_tree *t)
{
    size_t scratch = 0;
    bool pays = false;
    for (const ro_run *r = t->runs; r < t->runs + t->run_count; r++) {
        scratch = ro_max(scratch, ro_workspace_size(r->manifold));
        pays = pays || r->count > ro_grain(ro_operation_flops(r->manifold, RO_OP_LOG));
    }
    const size_t threads = ro_default_threads();
    return pays && threads > 1 ? ro_thread_pool_create(&t->pool, threads, scratch, 0) : RO_OK;
}

ro_status ro_tree_create(ro_tree **tree, size_t count, const ro_manifold *const *factors,
                         size_t copies, const double *weights)
{
    ro_tree *t = *tree = calloc(1, sizeof *t);
    if (!t || !(t->parts = calloc(count, sizeof *t->parts)))
        return ro_no_memory();
    atomic_init(&t->busy, false);
    for (size_t i = 0; i < count; i++)
        RO_TRY(add_part(t, factors[i], copies, weights ? weights[i] : 1));
    RO_TRY(find_runs(t));
    return add_pool(t);
}

void ro_tree_destroy(ro_tree *tree)
{
    if (!tree)
        return;
    ro_thread_pool_destroy(tree->pool);
    free(tree->parts);
    free(tree->runs);
    free(tree);
}
