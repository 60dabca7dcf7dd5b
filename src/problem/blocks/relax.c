/* A step in only those unknowns in which the residuals are affine, as they are in the translations
 * of poses. Samples show which they are; to misjudge it costs only speed. */
#include "problem/blocks/normal.h"

#include "linalg/vector.h"

/* What is to be undone may be a billion times what the step before it gained. */
static const double accuracy = 1e-9;

static ro_status mark_slot(ro_block_normal *n, const ro_kind_batch *b, size_t slot, ro_workspace *w)
{
    const ro_block_kind *given = &b->kind->given;
    for (size_t c = 0; c < b->kind->slots[slot].dimension; c++) {
        bool straight;
        RO_TRY(ro_batch_is_straight(b, slot, c, &straight, w));
        for (size_t i = 0; !straight && i < given->count; i++) {
            const ro_block_factor *f =
                &b->blocks->factors.list[given->factors[i * given->arity + slot]];
            if (f->node >= 0)
                n->bent[ro_factor_row(n, f) + c] = true;
        }
    }
    return RO_OK;
}

static ro_status mark_bent(ro_block_normal *n, const ro_point *x, ro_workspace *w)
{
    for (size_t i = 0; i < n->blocks->kind_count; i++) {
        ro_kind_batch b = {n->blocks, &n->blocks->kinds[i], x, .bases = n->bases};
        ro_batch_spread(&b);
        for (size_t s = 0; b.count && s < b.kind->given.arity; s++)
            RO_TRY(mark_slot(n, &b, s, w));
    }
    n->marked = true;
    return RO_OK;
}

/* The others are held by springs so stiff that their moves are lost in rounding. */
ro_status ro_block_normal_relax(void *state, const ro_iterate *at, double *u, double *decrease,
                                ro_workspace *w)
{
    ro_block_normal *n = state;
    ro_system *s = &n->system;
    const size_t order = s->H.order;
    *decrease = 0;
    if (!n->marked)
        RO_TRY(mark_bent(n, at->point, w));
    if (!memchr(n->bent, true, order) || !memchr(n->bent, false, order))
        return RO_OK;
    double *diagonal = n->solution, *b = u;
    ro_block_matrix_get_diagonal(&s->H, diagonal);
    for (size_t k = 0; k < order; k++) {
        diagonal[k] += n->bent[k] ? s->scale[k] / DBL_EPSILON : 0;
        b[k] = n->bent[k] ? 0 : -n->gradient[k];
    }
    ro_block_matrix_set_diagonal(&s->H, diagonal);
    ro_secant_forget(&n->secant);
    ro_system_forget(s);
    const ro_status status = ro_system_solve(s, 0, accuracy, b, n->solution);
    ro_system_forget(s);
    RO_TRY(status);
    *decrease = ro_vec_dot(order, b, n->solution) / 2;
    ro_block_normal_expand(n, n->solution, u);
    return RO_OK;
}
