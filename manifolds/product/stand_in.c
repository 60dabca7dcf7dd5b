/* The stand-in of a product or a power is that of its factors' stand-ins. */
#include "geometry/stand_in.h"

#include "geometry/leaves.h"

#include <math.h>
#include <stdlib.h>

static bool any_leaf_has(const ro_manifold *m, ro_role role)
{
    for (size_t i = 0; i < m->tree->run_count; i++) {
        const ro_stand_ins *own = m->tree->runs[i].manifold->stand_ins;
        if (own && own->add[role])
            return true;
    }
    return false;
}

static ro_status add_parts(ro_stand_in *s, const ro_tree *tree, ro_role role, ro_manifold **factors,
                           double *weights)
{
    for (size_t i = 0; i < tree->part_count; i++) {
        const size_t before = s->count;
        RO_TRY(ro_stand_in_add(s, tree->parts[i].manifold, role));
        factors[i] =
            s->count > before ? ro_stand_in_last(s) : (ro_manifold *)tree->parts[i].manifold;
        weights[i] = tree->parts[i].weight;
    }
    ro_manifold **whole = ro_stand_in_next(s);
    if (!whole)
        return ro_no_memory();
    if (tree->parts->count > 1)
        return ro_power_create(whole, *factors, tree->parts->count, NULL);
    return ro_weighted_product_create(whole, tree->part_count, factors, weights, NULL);
}

static ro_status add(ro_stand_in *s, const ro_manifold *m, ro_role role)
{
    if (!any_leaf_has(m, role))
        return RO_OK;
    ro_manifold **factors = (ro_manifold **)calloc(m->tree->part_count, sizeof(ro_manifold *));
    double *weights = calloc(m->tree->part_count, sizeof *weights);
    const ro_status status =
        factors && weights ? add_parts(s, m->tree, role, factors, weights) : ro_no_memory();
    free((void *)factors);
    free(weights);
    return status;
}

static ro_depth depth(const ro_point *x, ro_workspace *w)
{
    const ro_tree *tree = x->manifold->tree;
    ro_depth least = {1, 1, 1};
    for (const ro_run *r = tree->runs; r < tree->runs + tree->run_count; r++)
        for (size_t i = 0; r->manifold->stand_ins && i < r->count; i++) {
            const ro_position at = ro_run_at(r, i);
            const ro_point leaf = {r->manifold, x->values + at.point, x->factors + at.factors};
            const ro_depth d = ro_point_depth(&leaf, w);
            least = (ro_depth){fmin(least.of_set, d.of_set), fmin(least.of_rank, d.of_rank),
                               fmin(least.of_factor, d.of_factor)};
        }
    return least;
}

const ro_stand_ins ro_product_stand_ins = {{add, add}, depth, NULL};
