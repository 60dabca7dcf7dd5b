/* Marginal covariances: some columns of the inverse of J^T J, by a solve for each. */
#include "problem/blocks/normal.h"

#include "linalg/matrix.h"
#include "linalg/vector.h"

#include <math.h>

static const double accuracy = 1e-8;

typedef struct {
    size_t count;
    const size_t *factors;
    size_t size; /* of their tangent vectors together */
} selection;

static size_t tangent_size(const ro_block_factor *f)
{
    return ro_factor_sizes(f)->tangent_size;
}

/* out = the selected factors' parts of the tangent vector with these coordinates. */
static void expand_some(const ro_block_normal *n, const selection *chosen,
                        const double *coordinates, double *out)
{
    ro_vec_zero(chosen->size, out);
    for (size_t i = 0; i < chosen->count; i++) {
        ro_block_factor f = n->blocks->factors.list[chosen->factors[i]];
        f.tangent = 0;
        if (f.node >= 0)
            ro_factor_add_tangent(&f, n->bases, coordinates + ro_factor_row(n, &f), out);
        out += tangent_size(&f);
    }
}

/* The covariance is B H^-1 B^T for the bases B: the sum over the selected coordinates k of
 * (B e_k) (B H^-1 e_k)^T. This adds the terms of one factor to its rows. */
static ro_status add_rows(ro_block_normal *n, const ro_point *x, const selection *chosen,
                          size_t factor, double *rows, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_block_factor *f = &n->blocks->factors.list[factor];
    double *unit = n->gradient, *own = ro_scratch(w, tangent_size(f));
    double *column = ro_scratch(w, chosen->size);
    for (size_t k = 0; f->node >= 0 && k < ro_factor_sizes(f)->dimension; k++) {
        ro_vec_zero(n->system.H.order, unit);
        unit[ro_factor_row(n, f) + k] = 1;
        RO_TRY(ro_block_normal_solve(n, x, &(ro_block_request){unit, 0, accuracy, INFINITY}, w));
        expand_some(n, &(selection){1, &factor, tangent_size(f)}, unit, own);
        expand_some(n, chosen, n->solution, column);
        for (size_t i = 0; i < tangent_size(f); i++)
            ro_vec_add(chosen->size, 1, rows + i * chosen->size, own[i], column,
                       rows + i * chosen->size);
    }
    return RO_OK;
}

static ro_status invert(ro_block_normal *n, ro_point *x, const selection *chosen, double *out,
                        ro_workspace *w)
{
    ro_iterate at = {.point = x};
    bool gauge = false;
    RO_TRY(ro_block_equations.linearize(n, &at, w));
    RO_TRY(ro_block_normal_find_gauge(n, &at, &gauge, w));
    if (gauge)
        return ro_fail(RO_UNDEFINED,
                       "there is no covariance, as in some direction the cost does not rise: if x "
                       "is a minimum, fix a factor or add a prior");
    ro_vec_zero(chosen->size * chosen->size, out);
    double *rows = out;
    for (size_t i = 0; i < chosen->count; i++) {
        RO_TRY(add_rows(n, x, chosen, chosen->factors[i], rows, w));
        rows += tangent_size(&n->blocks->factors.list[chosen->factors[i]]) * chosen->size;
    }
    ro_mat_sym(ro_mat_real(out, chosen->size, chosen->size));
    return RO_OK;
}

static ro_status select_factors(const ro_block_factors *all, selection *chosen)
{
    for (size_t i = 0; i < chosen->count; i++) {
        const size_t factor = chosen->factors[i];
        if (factor >= all->count)
            return ro_fail(RO_BAD_ARGUMENT, "there is no factor %zu: the manifold has %zu", factor,
                           all->count);
        if (all->list[factor].node == RO_UNTOUCHED)
            return ro_fail(RO_UNDEFINED, "factor %zu has no covariance: it is in no block", factor);
        chosen->size += tangent_size(&all->list[factor]);
    }
    return RO_OK;
}

ro_status ro_blocks_covariance(const ro_problem *p, const double *x, size_t count,
                               const size_t *factors, double *covariance)
{
    RO_NEED(p);
    RO_NEED(x);
    RO_NEED(factors);
    RO_NEED(covariance);
    if (!ro_blocks_of(p))
        return ro_fail(RO_UNSUPPORTED, "the problem is not made of residual blocks");
    if (p->constraints.count || p->l1 > 0)
        return ro_fail(RO_UNSUPPORTED, "a covariance takes no constraints, and no l1 term");
    selection chosen = {count, factors, 0};
    RO_TRY(select_factors(&ro_blocks_of(p)->factors, &chosen));
    ro_workspace *w;
    ro_point point;
    void *normal = NULL;
    ro_status status = ro_problem_visit(p, x, 0, &point, &w);
    if (status == RO_OK)
        status = ro_block_equations.create(&normal, p);
    if (status == RO_OK && count)
        status = invert(normal, &point, &chosen, covariance, w);
    ro_block_equations.destroy(normal);
    ro_workspace_destroy(w);
    return status;
}
