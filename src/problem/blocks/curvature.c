/* Residuals that are affine in the factors' arrays, as R_j - R_i M is, have the Euclidean Hessian
 * J^T J. The Riemannian one adds S, which the manifold finds from the Euclidean gradient alone, and
 * which has only a diagonal block for each leaf (Absil, Mahony and Trumpf, 2013). It matters: to
 * turn a piece of a graph turns its residuals, and J^T J takes that for a change in the cost. */
#include "problem/blocks/normal.h"

#include "linalg/vector.h"

#include <math.h>
#include <stdlib.h>

static bool is_curved(const ro_factor_leaf *leaf)
{
    return !leaf->flat && leaf->manifold->ops.apply_hessian;
}

ro_status ro_curvature_init(ro_curvature *c, const ro_blocks *blocks)
{
    bool curved = false;
    for (size_t i = 0; i < blocks->factors.type_count; i++)
        for (size_t l = 0; l < blocks->factors.types[i]->leaf_count; l++)
            curved = curved || is_curved(&blocks->factors.types[i]->leaves[l]);
    *c = (ro_curvature){.affine = calloc(blocks->kind_count, sizeof *c->affine),
                        .checksums = calloc(blocks->kind_count, sizeof *c->checksums),
                        .egrad = curved ? ro_doubles(ro_ambient_size(blocks->manifold)) : NULL};
    return c->affine && c->checksums && (c->egrad || !curved) ? RO_OK : ro_no_memory();
}

void ro_curvature_free(ro_curvature *c)
{
    free(c->affine);
    free(c->checksums);
    free(c->egrad);
}

/* Of the Jacobians of a few blocks from all over the kind. To misjudge it costs only speed. */
static ro_status find_checksum(ro_kind_batch *b, double *checksum, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_block_kind *given = &b->kind->given;
    ro_batch_spread(b);
    double *x[RO_MOST_ARITY], *jacobians[RO_MOST_ARITY];
    ro_batch_gather(b, x, jacobians, w);
    RO_TRY(ro_batch_call(b, x, ro_scratch(w, b->count * given->residuals), jacobians, w));
    *checksum = 0;
    for (size_t s = 0; s < given->arity; s++)
        for (size_t i = 0; i < b->count * given->residuals * b->kind->slots[s].ambient_size; i++)
            *checksum += jacobians[s][i] * (double)(i + s + 1);
    return RO_OK;
}

ro_status ro_curvature_begin(ro_curvature *c, const ro_blocks *blocks, const ro_point *x,
                             ro_workspace *w)
{
    c->known = false;
    c->share = 0;
    for (size_t i = 0; c->egrad && i < blocks->kind_count; i++) {
        const ro_kind *kind = &blocks->kinds[i];
        if (!kind->given.count || kind->given.flags & RO_COST_ONLY || isnan(c->checksums[i]))
            continue;
        double checksum = 0;
        const ro_status status =
            find_checksum(&(ro_kind_batch){blocks, kind, .x = x}, &checksum, w);
        if (status == RO_UNDEFINED) /* the pass will say why */
            return RO_OK;
        RO_TRY(status);
        c->affine[i] = c->points > 0 && checksum == c->checksums[i];
        c->checksums[i] = c->points == 0 || c->affine[i] ? checksum : NAN;
        c->known = c->known || c->affine[i];
    }
    c->points++;
    if (c->known)
        ro_vec_zero(ro_ambient_size(blocks->manifold), c->egrad);
    return RO_OK;
}

void ro_curvature_add_gradient(ro_curvature *c, const ro_kind_batch *b, size_t k,
                               const double *egrad)
{
    for (size_t s = 0; s < b->kind->given.arity; s++) {
        double *sum = c->egrad + ro_batch_factor(b, k, s)->ambient;
        for (size_t j = 0; j < b->kind->slots[s].ambient_size; j++)
            sum[j] += *egrad++;
    }
}

typedef struct {
    const ro_block_normal *normal;
    const ro_point *x;
    double share;
} addition;

static ro_status add_leaf(const addition *job, const ro_block_factor *f, const ro_factor_leaf *leaf,
                          ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_block_normal *n = job->normal;
    const ro_manifold_sizes *sizes = &leaf->manifold->sizes;
    const size_t d = leaf->dimension, size = sizes->tangent_size;
    const ro_point here = ro_leaf_point(f, leaf, job->x);
    const double *columns = n->bases + f->bases + leaf->basis;
    double *prepared = ro_scratch(w, 2 * sizes->ambient_size + (d + 1) * size);
    double *zero = prepared + sizes->ambient_size, *image = zero + sizes->ambient_size;
    double *basis = image + size;
    ro_vec_zero(sizes->ambient_size, zero);
    ro_point_prepare_hessian(&here, n->curvature.egrad + f->ambient + leaf->at.ambient, prepared,
                             w);

    const size_t place = (size_t)n->system.place[f->node],
                 height = (size_t)n->system.H.height[place];
    double *block = ro_block_at(&n->system.H, place, place) + leaf->coordinate * (height + 1);
    for (size_t k = 0; k < d; k++) {
        for (size_t j = 0; j < size; j++)
            basis[k * size + j] = columns[j * d + k];
        RO_TRY(ro_point_apply_hessian(&here, prepared, zero, basis + k * size, image, w));
        for (size_t l = 0; l <= k; l++) {
            const double entry = job->share * ro_point_inner(&here, basis + l * size, image, w);
            block[k * height + l] += entry;
            block[l * height + k] += l < k ? entry : 0;
        }
    }
    return RO_OK;
}

static ro_status add_factors(void *context, size_t begin, size_t end, double *sum, ro_workspace *w)
{
    (void)sum;
    const addition *job = context;
    for (size_t i = begin; i < end; i++) {
        const ro_block_factor *f = &job->normal->blocks->factors.list[i];
        for (size_t l = 0; f->node >= 0 && l < f->type->leaf_count; l++)
            if (is_curved(&f->type->leaves[l]))
                RO_TRY(add_leaf(job, f, &f->type->leaves[l], w));
    }
    return RO_OK;
}

ro_status ro_curvature_set_share(ro_block_normal *n, const ro_point *x, double share,
                                 ro_workspace *w)
{
    ro_curvature *c = &n->curvature;
    addition job = {n, x, c->known ? share - c->share : 0};
    if (job.share != 0) {
        RO_TRY(ro_blocks_each_factor(n->blocks, add_factors, &job, w));
        c->share = share;
        ro_system_changed(&n->system);
    }
    n->system.indefinite = c->share > 0;
    return RO_OK;
}
