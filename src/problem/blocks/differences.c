/* Jacobians by central differences along each tangent coordinate of a slot, for all the blocks of a
 * batch at once. The units of a flat coordinate are unknown, so each block's step starts long,
 * where rounding is no worry, and shrinks for as long as the residuals bend less over it. */
#include "problem/blocks/blocks.h"

#include "linalg/vector.h"

#include <math.h>

enum { MOST_TRIES = 8 };

/* The cube root of the rounding unit, at which truncation and rounding weigh the same. */
static const double relative_step = 6e-6;

/* The bend is a second difference over the first, and its square is about the relative error. */
static const double small_bend = 1e-4, most_shrinking = 1e-3;

/* Over this share of the size of a point, so little is rounding. */
static const double long_step = 0.01, no_bend = 1e-9;

typedef struct {
    const ro_factor_leaf *leaf; /* NULL once the block is done */
    double step, bend;          /* the least so far */
} probe;

typedef struct {
    const ro_kind_batch *batch;
    size_t slot, coordinate;
    double *const *x;
    probe probes[RO_BLOCK_BATCH];
} column;

static probe first_probe(const column *c, size_t k, ro_workspace *w)
{
    const ro_block_factor *f = ro_batch_factor(c->batch, k, c->slot);
    if (f->node < 0)
        return (probe){0};
    const ro_factor_leaf *leaf = f->type->leaves;
    while (c->coordinate >= leaf->coordinate + leaf->dimension)
        leaf++;
    const ro_point here = ro_leaf_point(f, leaf, c->batch->x);
    return (probe){leaf, relative_step * fmax(ro_point_scale(&here, w), 1), INFINITY};
}

/* Moves block k's gathered values by t along the coordinate. *moved is what rounding left of t. */
static ro_status move(const column *c, size_t k, double t, double *moved, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_block_factor *f = ro_batch_factor(c->batch, k, c->slot);
    const ro_factor_leaf *leaf = c->probes[k].leaf;
    const ro_point here = ro_leaf_point(f, leaf, c->batch->x);
    const size_t j = c->coordinate - leaf->coordinate, size = ro_tangent_size(leaf->manifold);
    double *y = c->x[c->slot] + k * ro_factor_sizes(f)->point_size + leaf->at.point;
    if (leaf->flat) {
        y[j] = here.values[j] + t;
        *moved = y[j] - here.values[j];
        return RO_OK;
    }
    const double *basis = c->batch->bases + f->bases + leaf->basis;
    double *u = ro_scratch(w, size);
    for (size_t i = 0; i < size; i++)
        u[i] = t * basis[i * leaf->dimension + j];
    *moved = t;
    return leaf->manifold->ops.retract(&here, u, y, w);
}

/* The residuals a step ahead, or behind. The gathered values end as they began. */
static ro_status sample(const column *c, double sign, double *moved, double *r, ro_workspace *w)
{
    const ro_kind_batch *b = c->batch;
    const size_t size = b->kind->slots[c->slot].point_size;
    ro_status status = RO_OK;
    for (size_t k = 0; k < b->count && status == RO_OK; k++)
        if (c->probes[k].leaf)
            status = move(c, k, sign * c->probes[k].step, &moved[k], w);
    if (status == RO_OK)
        status = ro_batch_call(b, c->x, r, NULL, w);
    for (size_t k = 0; k < b->count; k++)
        ro_vec_copy(size, b->x->values + ro_batch_factor(b, k, c->slot)->point,
                    c->x[c->slot] + k * size);
    return status;
}

/* Keeps the quotient of n differences if it is the best so far, and picks the next step. */
static void judge(probe *p, size_t n, const double *ahead, const double *r, const double *behind,
                  double span, double *out, size_t stride)
{
    double first = 0, second = 0;
    for (size_t i = 0; i < n; i++) {
        first += fabs(ahead[i] - behind[i]);
        second += fabs((ahead[i] - r[i]) + (behind[i] - r[i]));
    }
    if (!isfinite(first)) {
        p->step *= most_shrinking;
        return;
    }
    /* A step that overshoots all that happens bends by 1 or more, however long it is. */
    const double bend = second == 0 ? 0 : fmin(second / first, 1);
    const bool better =
        span > 0 && (isinf(p->bend) || (first > 0 && (bend < p->bend || p->bend > 0.5)));
    for (size_t i = 0; better && i < n; i++)
        out[i * stride] = (ahead[i] - behind[i]) / span;
    p->bend = bend;
    if (better && bend > small_bend)
        p->step *= fmax(relative_step / bend, most_shrinking);
    else
        p->leaf = NULL;
}

static ro_status difference(column *c, const double *r, double *out, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_kind_batch *b = c->batch;
    const size_t n = b->kind->given.residuals, width = b->kind->dimension + 1;
    double *ahead = ro_scratch(w, b->count * n), *behind = ro_scratch(w, b->count * n);
    double forward[RO_BLOCK_BATCH] = {0}, back[RO_BLOCK_BATCH] = {0};
    for (size_t k = 0; k < b->count; k++)
        c->probes[k] = first_probe(c, k, w);
    bool busy = true;
    for (int tries = 0; busy && tries < MOST_TRIES; tries++) {
        ro_status status = sample(c, 1, forward, ahead, w);
        if (status == RO_OK)
            status = sample(c, -1, back, behind, w);
        if (status != RO_OK && status != RO_UNDEFINED)
            return status;
        busy = false;
        for (size_t k = 0; k < b->count; k++) {
            probe *p = &c->probes[k];
            if (p->leaf && status == RO_OK)
                judge(p, n, ahead + k * n, r + k * n, behind + k * n, forward[k] - back[k],
                      out + k * n * width, width);
            else
                p->step *= most_shrinking;
            busy = busy || p->leaf;
        }
    }
    for (size_t k = 0; k < b->count; k++)
        if (isinf(c->probes[k].bend))
            return ro_fail(RO_UNDEFINED, "%s: block %zu: no difference stays within the domain",
                           b->kind->name, b->indices[k]);
    return RO_OK;
}

ro_status ro_batch_difference(const ro_kind_batch *b, size_t slot, double *const *x,
                              const double *r, double *out, ro_workspace *w)
{
    column c = {.batch = b, .slot = slot, .x = x};
    for (; c.coordinate < b->kind->slots[slot].dimension; c.coordinate++)
        RO_TRY(difference(&c, r, out + b->kind->slots[slot].coordinate + c.coordinate, w));
    return RO_OK;
}

ro_status ro_batch_is_straight(const ro_kind_batch *b, size_t slot, size_t coordinate,
                               bool *straight, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const size_t n = b->count * b->kind->given.residuals;
    double *x[RO_MOST_ARITY], moved[RO_BLOCK_BATCH], first = 0, second = 0;
    ro_batch_gather(b, x, NULL, w);
    double *r = ro_scratch(w, n), *ahead = ro_scratch(w, n), *behind = ro_scratch(w, n);
    column c = {b, slot, coordinate, .x = x};
    for (size_t k = 0; k < b->count; k++) {
        c.probes[k] = first_probe(&c, k, w);
        c.probes[k].step *= long_step / relative_step;
    }
    ro_status status = ro_batch_call(b, x, r, NULL, w);
    if (status == RO_OK)
        status = sample(&c, 1, moved, ahead, w);
    if (status == RO_OK)
        status = sample(&c, -1, moved, behind, w);
    for (size_t i = 0; status == RO_OK && i < n; i++) {
        first += fabs(ahead[i] - behind[i]);
        second += fabs((ahead[i] - r[i]) + (behind[i] - r[i]));
    }
    *straight = status == RO_OK && second <= no_bend * first;
    return status == RO_UNDEFINED ? RO_OK : status;
}
