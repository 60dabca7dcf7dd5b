/* Residual blocks as a problem. */
#include "problem/blocks/normal.h"

#include "linalg/vector.h"

#include <stdlib.h>

enum { ROUND_DOUBLES = 1 << 16 }; /* long enough to wake threads for, and in the second cache */

/* A problem's cost is the mean of its terms, so each is its block's cost times their number. */
static int sum_terms(const ro_batch *terms, double *cost, double *grad, void *data)
{
    const ro_blocks *blocks = data;
    ro_block_pass pass = {.wanted = RO_COSTS};
    if (grad)
        pass =
            (ro_block_pass){RO_GRADIENTS, ro_scratch(terms->workspace, blocks->factors.bases_size),
                            ro_blocks_add_gradients, .sum = grad};
    const ro_status status = ro_blocks_run(blocks, terms, &pass, cost);
    if (status != RO_OK)
        return status == RO_UNDEFINED ? 1 : -1;
    *cost *= (double)blocks->terms;
    if (grad) {
        ro_vec_scale(ro_tangent_size(blocks->manifold), (double)blocks->terms, grad, grad);
        ro_leaves_weigh_vector(blocks->manifold, -1, grad);
    }
    return 0;
}

const ro_blocks *ro_blocks_of(const ro_problem *p)
{
    return p->normal == &ro_block_equations ? p->data : NULL;
}

static void destroy(void *data)
{
    ro_blocks *blocks = data;
    for (size_t k = 0; k < blocks->kind_count; k++) {
        ro_kind *kind = &blocks->kinds[k];
        if (blocks->owns_data && kind->given.destroy)
            kind->given.destroy(kind->given.data);
        ro_kind_free(kind);
    }
    ro_block_factors_free(&blocks->factors);
    free(blocks->kinds);
    free(blocks);
}

/* A factor moves if a block touches it, and it is not fixed. */
static ro_status number_nodes(ro_blocks *blocks, size_t fixed_count, const size_t *fixed)
{
    ro_block_factor *factors = blocks->factors.list;
    for (const ro_kind *kind = blocks->kinds; kind < blocks->kinds + blocks->kind_count; kind++)
        for (size_t i = 0; i < kind->given.count * kind->given.arity; i++)
            factors[kind->given.factors[i]].node = 0;
    for (size_t i = 0; i < fixed_count; i++) {
        if (fixed[i] >= blocks->factors.count)
            return ro_fail(RO_BAD_ARGUMENT, "fixed[%zu] is %zu: the manifold has %zu factors", i,
                           fixed[i], blocks->factors.count);
        factors[fixed[i]].node = RO_FIXED;
    }
    for (ro_block_factor *f = factors; f < factors + blocks->factors.count; f++)
        if (f->node == 0)
            f->node = ro_factor_sizes(f)->dimension ? (int)blocks->nodes++ : RO_FIXED;
    return RO_OK;
}

static ro_status build(ro_problem **p, ro_blocks *blocks, size_t kind_count,
                       const ro_block_kind *kinds, size_t fixed_count, const size_t *fixed)
{
    RO_TRY(ro_block_factors_init(&blocks->factors, blocks->manifold));
    if (!(blocks->kinds = calloc(kind_count + 1, sizeof *blocks->kinds)))
        return ro_no_memory();
    size_t scratch = blocks->factors.scratch;
    for (size_t i = 0; i < kind_count; i++) {
        ro_kind *kind = &blocks->kinds[blocks->kind_count++];
        RO_TRY(ro_kind_init(kind, i, &kinds[i], &blocks->factors));
        kind->first_term = blocks->terms;
        blocks->terms += kind->given.count;
        blocks->reentrant = blocks->reentrant && kind->given.flags & RO_REENTRANT;
        blocks->differenced = blocks->differenced || kind->given.flags & RO_COST_ONLY;
        const size_t most =
            ro_max(ro_products_size(kind, RO_NORMALS), ro_products_size(kind, RO_ROWS));
        blocks->round_size = ro_max(blocks->round_size, kind->batch_size * most);
        scratch = ro_max(scratch, kind->scratch);
    }
    if (blocks->terms == 0)
        return ro_fail(RO_BAD_ARGUMENT, "there are no blocks");
    RO_TRY(number_nodes(blocks, fixed_count, fixed));
    RO_TRY(ro_problem_create(p, blocks->manifold, blocks->terms, sum_terms, blocks,
                             RO_RIEMANNIAN | (blocks->reentrant ? RO_REENTRANT : 0)));
    blocks->owns_data = true;
    (*p)->release = destroy;
    (*p)->normal = &ro_block_equations;
    (*p)->has_fixed = fixed_count > 0;
    (*p)->thread_scratch = scratch;
    (*p)->scratch = scratch + blocks->factors.bases_size + 2 * blocks->round_size;
    return RO_OK;
}

ro_status ro_blocks_problem_create(ro_problem **p, const ro_manifold *m, size_t kind_count,
                                   const ro_block_kind *kinds, size_t fixed_count,
                                   const size_t *fixed)
{
    RO_NEED(p);
    *p = NULL;
    RO_NEED(m);
    RO_NEED(kinds);
    if (fixed_count)
        RO_NEED(fixed);
    ro_blocks *blocks = malloc(sizeof *blocks);
    if (!blocks)
        return ro_no_memory();
    *blocks = (ro_blocks){.manifold = m, .reentrant = true, .round_size = ROUND_DOUBLES};
    const ro_status status = build(p, blocks, kind_count, kinds, fixed_count, fixed);
    if (status != RO_OK)
        destroy(blocks);
    return status;
}
