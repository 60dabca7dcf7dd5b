#include "problem/problem.h"

#include "linalg/vector.h"
#include "problem/blocks/equations.h"
#include "problem/difference.h"
#include "problem/functions.h"
#include "problem/jacobian.h"
#include "problem/sum.h"
#include "problem/unknowns.h"

#include <math.h>
#include <stdlib.h>

size_t ro_batch_index(const ro_batch *b, size_t k)
{
    return b->indices ? b->indices[k] : b->first + k;
}

uint64_t ro_batch_stamp(const ro_batch *b)
{
    return b->workspace ? ro_stamp_of(b->point, b->workspace) : 0;
}

static ro_status allocate(ro_problem **p, const ro_manifold *m, void *data, unsigned flags)
{
    RO_NEED(m);
    if (flags & ~(unsigned)(RO_RIEMANNIAN | RO_REENTRANT | RO_COST_ONLY))
        return ro_fail(RO_BAD_ARGUMENT, "flags has unknown bits: %#x", flags);
    *p = malloc(sizeof **p);
    if (!*p)
        return ro_no_memory();
    **p = (ro_problem){.manifold = m, .flags = flags, .data = data};
    return RO_OK;
}

ro_status ro_problem_make(ro_problem **p, const ro_cluster *c, const ro_manifold *m, size_t terms,
                          void *data, unsigned flags, ro_status status)
{
    ro_problem *made = *p = NULL;
    ro_shard shard;
    if (status == RO_OK)
        status = allocate(&made, m, data, flags);
    status = ro_shard_find(&shard, c, terms, made ? ro_raw_size(made) : 0, status);
    if (status == RO_OK && shard.total == 0)
        status = ro_fail(RO_BAD_ARGUMENT, "terms is 0: a cost that is not a sum has 1");
    if (status != RO_OK || !made) {
        free(made);
        return status == RO_OK ? RO_NO_MEMORY : status;
    }
    made->terms = shard.total;
    made->shard = shard;
    *p = made;
    return RO_OK;
}

ro_status ro_sharded_problem_create(ro_problem **p, const ro_cluster *c, const ro_manifold *m,
                                    size_t terms, ro_cost_fn fn, void *data, unsigned flags)
{
    RO_NEED(p);
    RO_TRY(ro_problem_make(p, c, m, terms, data, flags,
                           fn ? RO_OK : ro_fail(RO_BAD_ARGUMENT, "fn is NULL")));
    (*p)->cost = fn;
    return RO_OK;
}

ro_status ro_problem_create(ro_problem **p, const ro_manifold *m, size_t terms, ro_cost_fn fn,
                            void *data, unsigned flags)
{
    return ro_sharded_problem_create(p, NULL, m, terms, fn, data, flags);
}

void ro_problem_destroy(ro_problem *p)
{
    if (p && p->traits)
        p->traits->destroy(p->data);
    if (p && p->release)
        p->release(p->data);
    free(p);
}

ro_status ro_problem_set_hessian(ro_problem *p, ro_hessian_fn fn)
{
    RO_NEED(p);
    if (fn && p->flags & RO_COST_ONLY)
        return ro_fail(RO_BAD_ARGUMENT, "a Hessian needs the gradient, which RO_COST_ONLY denies");
    if (fn && !(p->flags & RO_RIEMANNIAN))
        RO_TRY(ro_manifold_require(p->manifold, RO_HAS_HESSIAN));
    p->revision += p->hessian != fn;
    p->hessian = fn;
    return RO_OK;
}

ro_status ro_problem_set_preconditioner(ro_problem *p, ro_preconditioner_fn fn)
{
    RO_NEED(p);
    p->revision += p->preconditioner != fn;
    p->preconditioner = fn;
    return RO_OK;
}

ro_status ro_problem_set_grain(ro_problem *p, size_t terms)
{
    RO_NEED(p);
    p->grain = terms;
    return RO_OK;
}

ro_status ro_problem_own(const ro_problem *p)
{
    RO_NEED(p);
    return p->traits ? ro_fail(RO_UNSUPPORTED, "a ready-made problem cannot be changed") : RO_OK;
}

ro_status ro_problem_set_l1(ro_problem *p, double weight)
{
    RO_TRY(ro_problem_own(p));
    if (!(weight >= 0 && weight < INFINITY))
        return ro_fail(RO_BAD_ARGUMENT, "the weight is %g: it is finite and not negative", weight);
    p->revision += p->l1 != weight;
    p->l1 = weight;
    return RO_OK;
}

const ro_manifold *ro_problem_manifold(const ro_problem *p)
{
    return p->manifold;
}

/* Differences nest a few points and vectors, and a rank picks its indices out of a batch. */
ro_status ro_problem_workspace(const ro_problem *p, uint64_t seed, ro_workspace **w)
{
    const size_t functions = p->residuals.count + p->constraints.count;
    const bool nested = functions || p->flags & RO_COST_ONLY;
    const size_t size = ro_workspace_size(p->manifold) * (nested ? 3 : 1) + 4 * functions +
                        2 * ro_unknowns_of(p->manifold).count + p->scratch + 2 * ro_raw_size(p) +
                        (p->shard.cluster ? p->terms : 0);
    return ro_workspace_create_sized(w, size, seed);
}

static ro_status to_mean(const char *name, size_t size, size_t count, double *sum)
{
    if (count > 1)
        ro_vec_scale(size, 1 / (double)count, sum, sum);
    return ro_check_finite(size, sum) == RO_OK ? RO_OK : ro_blame(name, RO_UNDEFINED);
}

typedef struct {
    const ro_problem *problem;
    ro_terms terms;
} some_terms;

static ro_status sum_terms(some_terms some, const ro_point *x, double *cost, double *raw,
                           ro_workspace *w)
{
    const ro_batch b = ro_batch_of(some.terms, x, w);
    RO_TRY(ro_sum_terms(some.problem, &b, NULL, cost, raw));
    if (!isfinite(*cost))
        return ro_fail(RO_UNDEFINED, "the cost is %s", isnan(*cost) ? "NaN" : "infinite");
    return RO_OK;
}

static ro_status sample_cost(const void *some, const ro_point *x, double *cost, ro_workspace *w)
{
    return sum_terms(*(const some_terms *)some, x, cost, NULL, w);
}

static double l1_term(const ro_problem *p, const double *x)
{
    double sum = 0;
    for (size_t j = 0; p->l1 > 0 && j < ro_point_size(p->manifold); j++)
        sum += fabs(x[j]);
    return p->l1 * sum;
}

void ro_l1_slopes(const ro_problem *p, const double *x, double *slopes)
{
    for (size_t j = 0; j < ro_point_size(p->manifold); j++)
        slopes[j] = p->l1 * ((x[j] > 0) - (x[j] < 0));
}

ro_status ro_problem_cost(const ro_problem *p, ro_terms terms, ro_iterate *at, ro_workspace *w)
{
    if (at->equations)
        return p->normal->linearize(at->equations, at, w);
    RO_ARENA_FRAME(&w->arena);
    const some_terms some = {p, terms};
    const bool differenced = p->flags & RO_COST_ONLY;
    const bool euclidean = differenced || !(p->flags & RO_RIEMANNIAN);
    const size_t size = (euclidean ? ro_ambient_size : ro_tangent_size)(p->manifold);
    double *raw = at->grad;
    if (raw && !at->egrad && !p->residuals.adjoint && ro_keeps_jacobian(p)) {
        RO_TRY(ro_residual_gradient(p, at->point, &at->cost, at->grad, w));
        at->cost += l1_term(p, at->point->values);
        return isfinite(at->cost) ? RO_OK : ro_fail(RO_UNDEFINED, "the cost is infinite");
    }
    if (euclidean && (raw || at->egrad))
        raw = at->egrad ? at->egrad : ro_scratch(w, size);

    RO_TRY(sum_terms(some, at->point, &at->cost, differenced ? NULL : raw, w));
    at->cost = at->cost / (double)terms.count + l1_term(p, at->point->values);
    if (!raw)
        return RO_OK;
    if (differenced)
        RO_TRY(ro_difference_gradient(&(ro_sampler){p, terms.count, 1, sample_cost, &some, true},
                                      at->point, raw, w));
    RO_TRY(to_mean("the gradient", size, terms.count, raw));
    if (euclidean && at->grad)
        ro_point_convert_gradient(at->point, raw, at->grad, w);
    return RO_OK;
}

ro_status ro_problem_raw_hessian(const ro_problem *p, const ro_point *x, const double *u,
                                 double *raw, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_batch b = ro_batch_of(ro_all_terms(p), x, w);
    RO_TRY(ro_sum_terms(p, &b, u, &(double){0}, raw));
    return to_mean("the Hessian", ro_raw_size(p), p->terms, raw);
}

ro_status ro_problem_hessian(const ro_problem *p, const ro_iterate *at, const double *u,
                             double *out, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    double *raw = p->flags & RO_RIEMANNIAN ? out : ro_scratch(w, ro_raw_size(p));
    RO_TRY(ro_problem_raw_hessian(p, at->point, u, raw, w));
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
    const ro_batch b = ro_batch_of(ro_all_terms(p), x, w);
    RO_TRY(ro_cluster_agree(p->traits ? NULL : p->shard.cluster,
                            RO_CALL(p, "preconditioner", p->preconditioner(&b, u, out, p->data))));
    return to_mean("the preconditioner", size, 1, out);
}

ro_status ro_problem_start(const ro_problem *p, uint64_t seed, double *x)
{
    RO_NEED(p);
    RO_NEED(x);
    if (!p->traits)
        return ro_random_point(p->manifold, seed, x);
    ro_workspace *w = NULL;
    ro_status status = ro_cluster_agree(p->shard.cluster, ro_problem_workspace(p, seed, &w));
    if (status == RO_OK)
        status = p->traits->start(p->data, x, w);
    ro_workspace_destroy(w);
    return status;
}

ro_status ro_problem_visit(const ro_problem *p, const double *x, uint64_t seed, ro_point *point,
                           ro_workspace **w)
{
    *w = NULL;
    ro_status status = ro_problem_workspace(p, seed, w);
    if (status == RO_OK)
        status = ro_problem_reserve_threads(p, *w);
    if (status == RO_OK)
        status = ro_blame("x", ro_point_wrap(point, p->manifold, x, *w));
    return ro_cluster_compare(p->shard.cluster, "x", ro_point_size(p->manifold), x, status);
}

ro_status ro_problem_evaluate(const ro_problem *p, const double *x, double *cost, double *grad)
{
    RO_NEED(p);
    RO_NEED(x);
    RO_NEED(cost);
    ro_workspace *w;
    ro_point point;
    ro_iterate at = {.point = &point, .grad = grad};
    ro_status status = ro_problem_visit(p, x, 0, &point, &w);
    if (status == RO_OK)
        status = ro_problem_cost(p, ro_all_terms(p), &at, w);
    if (status == RO_OK)
        *cost = at.cost;
    ro_workspace_destroy(w);
    return status;
}
