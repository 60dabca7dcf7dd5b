/* The Jacobians of residual blocks against differences, entry by entry. In the gradient of a large
 * sum, one wrong kind of block may not show, and could not be named. */
#include "problem/blocks/blocks.h"
#include "check/slope.h"
#include "linalg/vector.h"

#include <math.h>
#include <stdio.h>

/* The errors of a difference, with a wide margin: of truncation, beside its column; and of
 * rounding, beside the numbers that cancel in its residual. */
static const double truncation = 1e-5, rounding = 1e-9;

/* Of the numbers in a residual with this row of [J r]. */
static double magnitude(const ro_kind_batch *b, size_t k, const double *row)
{
    double sum = fabs(row[b->kind->dimension]);
    for (size_t s = 0; s < b->kind->given.arity; s++) {
        const double *x = b->x->values + ro_batch_factor(b, k, s)->point;
        sum += ro_vec_norm(b->kind->slots[s].dimension, row + b->kind->slots[s].coordinate) *
               (1 + ro_vec_norm(b->kind->slots[s].point_size, x));
    }
    return sum;
}

static void compare_block(ro_probe *c, const ro_kind_batch *b, size_t k, const double *given,
                          const double *wanted)
{
    const ro_kind *kind = b->kind;
    const size_t rows = kind->given.residuals, width = kind->dimension + 1;
    for (size_t j = 0, slot = 0; j < kind->dimension; j++) {
        while (j >= kind->slots[slot].coordinate + kind->slots[slot].dimension)
            slot++;
        double size = 0;
        for (size_t i = 0; i < rows; i++)
            size = fmax(size, fmax(fabs(given[i * width + j]), fabs(wanted[i * width + j])));
        for (size_t i = 0; i < rows; i++) {
            const double error = fabs(given[i * width + j] - wanted[i * width + j]);
            if (error <= truncation * size || error / size <= c->defect ||
                error <= rounding * magnitude(b, k, wanted + i * width))
                continue;
            snprintf(c->own_flaw, sizeof c->own_flaw,
                     "has a wrong Jacobian (%s: block %zu: row %zu of jacobians[%zu])", kind->name,
                     b->indices[k], i, slot);
            ro_probe_note(c, error / size, c->own_flaw);
        }
    }
}

static ro_status compare_batch(ro_probe *c, const ro_kind_batch *b)
{
    RO_ARENA_FRAME(&c->w->arena);
    const size_t size = b->kind->given.residuals * (b->kind->dimension + 1);
    double *given = ro_scratch(c->w, b->count * size), *wanted = ro_scratch(c->w, b->count * size);
    double *jacobians[RO_MOST_ARITY];
    RO_TRY(ro_batch_linearize(b, jacobians, given, c->w));
    RO_TRY(ro_batch_linearize(b, NULL, wanted, c->w));
    for (size_t k = 0; k < b->count; k++)
        compare_block(c, b, k, given + k * size, wanted + k * size);
    return RO_OK;
}

ro_status ro_probe_blocks(ro_probe *c)
{
    const ro_blocks *blocks = ro_blocks_of(c->problem);
    if (!blocks)
        return RO_OK;
    for (size_t i = 0; i < blocks->factors.count; i++) {
        const ro_block_factor *f = &blocks->factors.list[i];
        if (f->node < 0)
            ro_vec_zero(ro_factor_sizes(f)->tangent_size, c->u + f->tangent);
    }
    RO_ARENA_FRAME(&c->w->arena);
    double *bases = ro_scratch(c->w, blocks->factors.bases_size);
    RO_TRY(ro_blocks_find_bases(blocks, &c->x, bases, c->w));
    for (const ro_kind *kind = blocks->kinds; kind < blocks->kinds + blocks->kind_count; kind++)
        for (size_t next = 0; next < kind->given.count && !(kind->given.flags & RO_COST_ONLY);) {
            ro_kind_batch b = {blocks, kind, &c->x, .bases = bases};
            while (b.count < kind->batch_size && next < kind->given.count)
                b.indices[b.count++] = next++;
            RO_TRY(compare_batch(c, &b));
        }
    return RO_OK;
}
