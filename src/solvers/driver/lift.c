#include "solvers/driver/lift.h"

#include "geometry/leaves.h"
#include "problem/blocks/blocks.h"
#include "problem/functions.h"
#include "problem/sum.h"

/* A gradient that is extrapolated from this far inside, and twice as far, is off by the square of
 * that share, and by the rounding unit over it. */
static const double inside_share = 1e-5;

/* r is a run of the leaves of m that have roots, and i runs over its copies. */
#define EACH(r, i, m)                                                                              \
    for (const ro_run *(r) = ro_leaf_runs(m, &(size_t){0}), *end_ = runs_end(m); (r) < end_;       \
         (r)++)                                                                                    \
        for (size_t i = 0; roots_of(r) && (i) < (r)->count; (i)++)

static const ro_run *runs_end(const ro_manifold *m)
{
    size_t count;
    const ro_run *runs = ro_leaf_runs(m, &count);
    return runs + count;
}

static const ro_roots *roots_of(const ro_run *r)
{
    return r->manifold->stand_ins ? r->manifold->stand_ins->roots : NULL;
}

static ro_point leaf_of(const ro_point *x, const ro_run *r, size_t i)
{
    const ro_position at = ro_run_at(r, i);
    return (ro_point){r->manifold, x->values + at.point, x->factors + at.factors};
}

ro_status ro_lift_root(const ro_lift *lift, double *y)
{
    const ro_point *x = lift->solver->now.point;
    ro_workspace *w = lift->solver->w;
    ro_vec_copy(ro_point_size(x->manifold), x->values, y);
    EACH (r, i, x->manifold) {
        RO_ARENA_FRAME(&w->arena);
        const ro_point leaf = leaf_of(x, r, i);
        if (roots_of(r)->root)
            RO_TRY(roots_of(r)->root(&leaf, y + ro_run_at(r, i).point, w));
    }
    return RO_OK;
}

/* Fixed factors keep their bits, whatever their roots do. */
ro_status ro_lift_square(ro_lift *lift, const double *y, double inward)
{
    const ro_solver *s = lift->solver;
    const ro_blocks *blocks = ro_blocks_of(s->problem);
    double *x = lift->x->values;
    ro_vec_copy(ro_point_size(lift->x->manifold), y, x);
    EACH (r, i, lift->x->manifold) {
        const size_t at = ro_run_at(r, i).point;
        if (roots_of(r)->square)
            roots_of(r)->square(r->manifold, y + at, inward, x + at);
    }
    for (size_t k = 0; blocks && k < blocks->factors.count; k++) {
        const ro_block_factor *f = &blocks->factors.list[k];
        if (f->node < 0)
            ro_vec_copy(ro_factor_sizes(f)->point_size, s->now.point->values + f->point,
                        x + f->point);
    }
    const ro_status status = ro_point_refresh(lift->x, s->w);
    return status == RO_NOT_ON_MANIFOLD ? RO_UNDEFINED : status;
}

/* ---- Gradients. Each is of the cost or, given `weights`, of that sum of the constraints. */

static void add_l1_slopes(const ro_lift *lift, double *raw)
{
    const ro_solver *s = lift->solver;
    const ro_problem *p = s->problem;
    RO_ARENA_FRAME(&s->w->arena);
    double *slopes = ro_scratch(s->w, ro_point_size(p->manifold)), *converted = slopes;
    ro_l1_slopes(p, lift->x->values, slopes);
    if (p->flags & RO_RIEMANNIAN) {
        converted = ro_scratch(s->w, s->size);
        ro_point_convert_gradient(lift->x, slopes, converted, s->w);
    }
    ro_vec_add(ro_raw_size(p), 1, raw, 1, converted, raw);
}

/* At lift->x, and as the callbacks give it. `raw` may be NULL. */
static ro_status evaluate(const ro_lift *lift, const double *weights, double *cost, double *raw)
{
    const ro_problem *p = lift->solver->problem;
    ro_workspace *w = lift->solver->w;
    if (weights)
        return ro_functions_adjoint(p, &p->constraints, lift->x, weights, raw, w);
    ro_iterate at = {.point = lift->x};
    *(p->flags & RO_RIEMANNIAN ? &at.grad : &at.egrad) = raw;
    RO_TRY(ro_problem_charge(p, p->terms));
    RO_TRY(ro_problem_cost(p, ro_all_terms(p), &at, w));
    *cost = at.cost;
    if (raw && p->l1 > 0)
        add_l1_slopes(lift, raw);
    return RO_OK;
}

/* Makes the rooted leaves' parts Euclidean. Returns whether they all kept enough digits. */
static bool lower(const ro_lift *lift, double *grad)
{
    ro_workspace *w = lift->solver->w;
    bool accurate = true;
    EACH (r, i, lift->x->manifold) {
        RO_ARENA_FRAME(&w->arena);
        const ro_point leaf = leaf_of(lift->x, r, i);
        accurate = roots_of(r)->lower(&leaf, grad + ro_run_at(r, i).tangent, w) && accurate;
    }
    return accurate;
}

static ro_status extrapolate(ro_lift *lift, const double *y, const double *weights, double *grad)
{
    double *const *inside = lift->gradients;
    for (int k = 0; k < 2; k++) {
        RO_TRY(ro_lift_square(lift, y, (k + 1) * inside_share));
        RO_TRY(evaluate(lift, weights, &(double){0}, inside[k]));
        lower(lift, inside[k]);
    }
    ro_vec_add(lift->solver->size, 2, inside[0], -1, inside[1], grad);
    return RO_OK;
}

static void pull_back(const ro_lift *lift, const ro_run *r, const double *y, double *egrad)
{
    ro_workspace *w = lift->solver->w;
    RO_ARENA_FRAME(&w->arena);
    if (roots_of(r)->pull_back)
        roots_of(r)->pull_back(r->manifold, y, egrad, w);
}

/* The other leaves' parts are Riemannian already. Those of the roots are converted all at once. */
static ro_status lift_riemannian(ro_lift *lift, const ro_batch *b, const double *weights,
                                 double *grad)
{
    if (!lower(lift, grad))
        RO_TRY(extrapolate(lift, b->x, weights, grad));
    double *egrad = lift->gradients[0], *converted = lift->gradients[1];
    ro_vec_zero(ro_ambient_size(lift->x->manifold), egrad);
    EACH (r, i, lift->x->manifold) {
        const ro_position at = ro_run_at(r, i);
        ro_vec_scale(r->manifold->sizes.tangent_size, r->weight, grad + at.tangent,
                     egrad + at.ambient);
        pull_back(lift, r, b->x + at.point, egrad + at.ambient);
    }
    ro_point_convert_gradient(b->point, egrad, converted, b->workspace);
    EACH (r, i, lift->x->manifold) {
        const size_t at = ro_run_at(r, i).tangent;
        ro_vec_copy(r->manifold->sizes.tangent_size, converted + at, grad + at);
    }
    return RO_OK;
}

static ro_status evaluate_lifted(ro_lift *lift, const ro_batch *b, const double *weights,
                                 double *cost, double *raw)
{
    RO_TRY(ro_lift_square(lift, b->x, 0));
    RO_TRY(evaluate(lift, weights, cost, raw));
    if (!raw)
        return RO_OK;
    if (lift->solver->problem->flags & RO_RIEMANNIAN)
        return lift_riemannian(lift, b, weights, raw);
    EACH (r, i, lift->x->manifold)
        pull_back(lift, r, b->x + ro_run_at(r, i).point, raw + ro_run_at(r, i).ambient);
    return RO_OK;
}

/* ---- The callbacks. */

static int verdict(ro_lift *lift, ro_status status)
{
    if (status == RO_OK || status == RO_UNDEFINED)
        return status != RO_OK;
    lift->failure = status;
    snprintf(lift->message, sizeof lift->message, "%s", ro_last_error());
    return -1;
}

ro_status ro_lift_status(ro_lift *lift, ro_status status)
{
    const ro_status failure = lift->failure;
    lift->failure = RO_OK;
    return failure == RO_OK ? status : ro_fail(failure, "%s", lift->message);
}

static int lifted_cost(const ro_batch *b, double *cost, double *raw, void *lift)
{
    return verdict(lift, evaluate_lifted(lift, b, NULL, cost, raw));
}

static int lifted_adjoint(const ro_batch *b, const double *weights, double *raw, void *lift)
{
    return verdict(lift, evaluate_lifted(lift, b, weights, NULL, raw));
}

static int lifted_constraints(const ro_batch *b, double *out, void *data)
{
    ro_lift *lift = data;
    const ro_problem *p = lift->solver->problem;
    ro_status status = ro_lift_square(lift, b->x, 0);
    if (status == RO_OK)
        status = ro_functions_values(p, &p->constraints, lift->x, out, lift->solver->w);
    return verdict(lift, status);
}

/* Differences are taken of the roots, which no step leads out of the set. */
ro_status ro_lift_create(ro_lift *lift, ro_solver *s)
{
    const ro_problem *p = s->problem;
    *lift = (ro_lift){.solver = s};
    RO_TRY(ro_stand_in_create(&lift->closure, p->manifold, RO_CLOSURE));
    if (!lift->closure.count)
        return RO_OK;
    lift->x = ro_store_point(&s->store);
    for (size_t i = 0; p->flags & RO_RIEMANNIAN && i < 2; i++)
        lift->gradients[i] = ro_store_array(
            &s->store, ro_max(s->size, ro_ambient_size(p->manifold)), sizeof(double));
    if (s->store.failed)
        return ro_no_memory();
    const unsigned flags =
        (p->flags & RO_RIEMANNIAN) | (ro_problem_is_differenced(p) ? RO_COST_ONLY : 0);
    RO_TRY(ro_problem_create(&lift->problem, ro_stand_in_last(&lift->closure), 1, lifted_cost, lift,
                             flags));
    const ro_functions constraints = {p->constraints.count, lifted_constraints,
                                      p->constraints.adjoint ? lifted_adjoint : NULL, NULL};
    return ro_problem_set_constraints(lift->problem, constraints.count ? &constraints : NULL,
                                      p->equalities);
}

void ro_lift_free(ro_lift *lift)
{
    ro_problem_destroy(lift->problem);
    ro_stand_in_free(&lift->closure);
}
