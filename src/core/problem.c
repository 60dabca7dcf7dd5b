#include "core/problem.h"

#include "linalg/vector.h"

#include <math.h>
#include <stdlib.h>

size_t ro_batch_index(const ro_batch *b, size_t k)
{
    return b->indices ? b->indices[k] : b->first + k;
}

ro_status ro_problem_create(ro_problem **p, const ro_manifold *m, size_t terms, ro_cost_fn fn,
                            void *data, unsigned flags)
{
    RO_NEED(p);
    *p = NULL;
    RO_NEED(m);
    RO_NEED(fn);
    if (terms == 0)
        return ro_fail(RO_BAD_ARGUMENT, "terms is 0: a cost that is not a sum has 1");
    if (flags & ~(unsigned)(RO_RIEMANNIAN | RO_REENTRANT))
        return ro_fail(RO_BAD_ARGUMENT, "flags has unknown bits: %#x", flags);
    *p = malloc(sizeof **p);
    if (!*p)
        return ro_no_memory();
    **p = (ro_problem){.manifold = m, .terms = terms, .flags = flags, .cost = fn, .data = data};
    return RO_OK;
}

void ro_problem_destroy(ro_problem *p)
{
    if (p && p->traits)
        p->traits->destroy(p->data);
    free(p);
}

ro_status ro_problem_set_hessian(ro_problem *p, ro_hessian_fn fn)
{
    RO_NEED(p);
    if (fn && !(p->flags & RO_RIEMANNIAN))
        RO_TRY(ro_manifold_require(p->manifold, RO_HAS_HESSIAN));
    p->hessian = fn;
    return RO_OK;
}

ro_status ro_problem_set_preconditioner(ro_problem *p, ro_preconditioner_fn fn)
{
    RO_NEED(p);
    p->preconditioner = fn;
    return RO_OK;
}

const ro_manifold *ro_problem_manifold(const ro_problem *p)
{
    return p->manifold;
}

ro_status ro_problem_workspace(const ro_problem *p, uint64_t seed, ro_workspace **w)
{
    return ro_workspace_create_sized(w, ro_workspace_size(p->manifold) + p->scratch, seed);
}

static ro_batch batch_of(ro_terms terms, const ro_point *x, ro_workspace *w)
{
    return (ro_batch){
        .x = x->values, .count = terms.count, .indices = terms.indices, .point = x, .workspace = w};
}

/* What a callback's return value means. A ready-made problem has set the message itself. */
static ro_status verdict(const ro_problem *p, const char *callback, int returned)
{
    if (returned == 0)
        return RO_OK;
    if (returned < 0)
        return ro_fail(RO_CANCELLED, "the %s callback returned %d", callback, returned);
    return p->traits ? RO_UNDEFINED
                     : ro_fail(RO_UNDEFINED, "the %s callback rejected the point", callback);
}

static double *zeroed(size_t size, double *v)
{
    ro_vec_zero(size, v);
    return v;
}

static ro_status to_mean(const char *name, size_t size, size_t count, double *sum)
{
    if (count > 1)
        ro_vec_scale(size, 1 / (double)count, sum, sum);
    return ro_check_finite(size, sum) == RO_OK ? RO_OK : ro_blame(name, RO_UNDEFINED);
}

/* The size of a gradient or a Hessian product, as the callbacks give it. */
static size_t raw_size(const ro_problem *p)
{
    return (p->flags & RO_RIEMANNIAN ? ro_tangent_size : ro_ambient_size)(p->manifold);
}

ro_status ro_problem_cost(const ro_problem *p, ro_terms terms, ro_iterate *at, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_batch b = batch_of(terms, at->point, w);
    const size_t size = raw_size(p);
    double *raw = at->grad;
    if (raw && !(p->flags & RO_RIEMANNIAN))
        raw = at->egrad ? at->egrad : ro_scratch(w, size);

    at->cost = 0;
    RO_TRY(verdict(p, "cost", p->cost(&b, &at->cost, raw ? zeroed(size, raw) : NULL, p->data)));
    if (!isfinite(at->cost))
        return ro_fail(RO_UNDEFINED, "the cost is %s", isnan(at->cost) ? "NaN" : "infinite");
    at->cost /= (double)terms.count;
    if (raw)
        RO_TRY(to_mean("the gradient", size, terms.count, raw));
    if (raw != at->grad)
        ro_point_convert_gradient(at->point, raw, at->grad, w);
    return RO_OK;
}

ro_status ro_problem_hessian(const ro_problem *p, const ro_iterate *at, const double *u,
                             double *out, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_batch b = batch_of(ro_all_terms(p), at->point, w);
    const size_t size = raw_size(p);
    double *raw = p->flags & RO_RIEMANNIAN ? out : ro_scratch(w, size);
    RO_TRY(verdict(p, "Hessian", p->hessian(&b, u, zeroed(size, raw), p->data)));
    RO_TRY(to_mean("the Hessian", size, p->terms, raw));
    return raw == out ? RO_OK : ro_point_convert_hessian(at->point, at->egrad, raw, u, out, w);
}

ro_status ro_problem_precondition(const ro_problem *p, const ro_point *x, const double *u,
                                  double *out, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const size_t size = ro_tangent_size(p->manifold);
    if (!p->preconditioner) {
        ro_vec_copy(size, u, out);
        return RO_OK;
    }
    const ro_batch b = batch_of(ro_all_terms(p), x, w);
    RO_TRY(verdict(p, "preconditioner", p->preconditioner(&b, u, out, p->data)));
    return to_mean("the preconditioner", size, 1, out);
}

ro_status ro_problem_start(const ro_problem *p, uint64_t seed, double *x)
{
    RO_NEED(p);
    RO_NEED(x);
    if (!p->traits)
        return ro_random_point(p->manifold, seed, x);
    ro_workspace *w;
    RO_TRY(ro_problem_workspace(p, seed, &w));
    const ro_status status = p->traits->start(p->data, x, w);
    ro_workspace_destroy(w);
    return status;
}

ro_status ro_problem_evaluate(const ro_problem *p, const double *x, double *cost, double *grad)
{
    RO_NEED(p);
    RO_NEED(x);
    RO_NEED(cost);
    ro_workspace *w;
    RO_TRY(ro_problem_workspace(p, 0, &w));
    ro_point point;
    ro_iterate at = {.point = &point, .grad = grad};
    ro_status status = ro_blame("x", ro_point_wrap(&point, p->manifold, x, w));
    if (status == RO_OK)
        status = ro_problem_cost(p, ro_all_terms(p), &at, w);
    if (status == RO_OK)
        *cost = at.cost;
    ro_workspace_destroy(w);
    return status;
}
