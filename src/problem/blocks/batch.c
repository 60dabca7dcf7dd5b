/* The residuals and Jacobians of a batch of blocks. */
#include "problem/blocks/blocks.h"

#include "linalg/vector.h"

static ro_status verdict(const ro_kind *kind, const char *which, size_t index, int returned)
{
    if (returned == 0)
        return RO_OK;
    const char *own = ro_last_error();
    return ro_fail(returned < 0 ? RO_CANCELLED : RO_UNDEFINED,
                   "%s: %s %zu: the callback returned %d%s%s", kind->name, which, index, returned,
                   *own ? ": " : "", own);
}

ro_status ro_batch_call(const ro_kind_batch *b, double *const *x, double *r,
                        double *const *jacobians, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_kind *kind = b->kind;
    const ro_block_kind *given = &kind->given;
    ro_vec_zero(b->count * given->residuals, r);
    ro_clear_error();
    if (given->batch) {
        const ro_block_batch batch = {b->count, b->indices, (const double *const *)x,
                                      r,        jacobians,  w};
        return verdict(kind, "the batch from block", b->indices[0],
                       given->batch(&batch, given->data));
    }
    const double *own_x[RO_MOST_ARITY];
    double *own_jacobians[RO_MOST_ARITY];
    for (size_t k = 0; k < b->count; k++) {
        for (size_t s = 0; s < given->arity; s++) {
            own_x[s] = x[s] + k * kind->slots[s].point_size;
            if (jacobians)
                own_jacobians[s] =
                    jacobians[s] + k * given->residuals * kind->slots[s].ambient_size;
        }
        RO_TRY(verdict(kind, "block", b->indices[k],
                       given->block(b->indices[k], own_x, r + k * given->residuals,
                                    jacobians ? own_jacobians : NULL, given->data)));
    }
    return RO_OK;
}

static void gather_from(const ro_kind_batch *b, const ro_point *from, double *const *x)
{
    for (size_t s = 0; s < b->kind->given.arity; s++) {
        const size_t size = b->kind->slots[s].point_size;
        for (size_t k = 0; k < b->count; k++)
            memcpy(x[s] + k * size, from->values + ro_batch_factor(b, k, s)->point,
                   size * sizeof(double));
    }
}

void ro_batch_gather(const ro_kind_batch *b, double **x, double **jacobians, ro_workspace *w)
{
    for (size_t s = 0; s < b->kind->given.arity; s++) {
        x[s] = ro_scratch(w, b->count * b->kind->slots[s].point_size);
        if (jacobians) {
            const size_t entries =
                b->count * b->kind->given.residuals * b->kind->slots[s].ambient_size;
            jacobians[s] = ro_scratch(w, entries + RO_PANEL_SLACK);
            ro_vec_zero(entries, jacobians[s]);
        }
    }
    gather_from(b, b->x, x);
}

void ro_batch_spread(ro_kind_batch *b)
{
    enum { SAMPLES = 8 };
    const size_t all = b->kind->given.count;
    b->count = ro_min(ro_min(all, b->kind->batch_size), SAMPLES);
    for (size_t k = 0; k < b->count; k++)
        b->indices[k] = (2 * k + 1) * all / (2 * b->count);
}

static void pull_back(const ro_kind_batch *b, size_t slot, const double *jacobians, double *out)
{
    const ro_kind *kind = b->kind;
    const size_t rows = kind->given.residuals, width = kind->dimension + 1;
    for (size_t k = 0; k < b->count; k++) {
        const ro_block_factor *f = ro_batch_factor(b, k, slot);
        if (f->node >= 0)
            ro_factor_pull_back(f, b->bases, rows,
                                jacobians + k * rows * kind->slots[slot].ambient_size,
                                out + k * rows * width + kind->slots[slot].coordinate, width);
    }
}

ro_status ro_batch_linearize(const ro_kind_batch *b, double **jacobians, double *out,
                             ro_workspace *w)
{
    const ro_kind *kind = b->kind;
    const size_t rows = b->count * kind->given.residuals, width = kind->dimension + 1;
    double *x[RO_MOST_ARITY];
    ro_batch_gather(b, x, b->bases ? jacobians : NULL, w);
    if (!b->bases)
        return ro_batch_call(b, x, out, NULL, w);
    double *r = ro_scratch(w, rows);
    RO_TRY(ro_batch_call(b, x, r, jacobians, w));
    ro_vec_zero(rows * width, out);
    for (size_t s = 0; s < kind->given.arity; s++)
        if (jacobians)
            pull_back(b, s, jacobians[s], out);
        else
            RO_TRY(ro_batch_difference(b, s, x, r, out, w));
    if (b->held) {
        gather_from(b, b->held, x);
        RO_TRY(ro_batch_call(b, x, r, NULL, w));
    }
    for (size_t i = 0; i < rows; i++)
        out[i * width + kind->dimension] = r[i];
    return RO_OK;
}
