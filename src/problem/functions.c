#include "problem/functions.h"

#include "linalg/vector.h"
#include "problem/difference.h"
#include "problem/jacobian.h"
#include "problem/sum.h"

static ro_status check_functions(const ro_functions *f)
{
    RO_NEED(f->values);
    return ro_blame("count", ro_check_shape(f->count, 1));
}

ro_status ro_least_squares_create(ro_problem **p, const ro_manifold *m,
                                  const ro_functions *residuals, void *data, unsigned flags)
{
    RO_NEED(p);
    *p = NULL;
    RO_NEED(residuals);
    RO_TRY(check_functions(residuals));
    RO_TRY(ro_problem_make(p, NULL, m, 1, data, flags, RO_OK));
    (*p)->residuals = *residuals;
    return RO_OK;
}

ro_status ro_problem_set_constraints(ro_problem *p, const ro_functions *constraints,
                                     size_t equalities)
{
    RO_TRY(ro_problem_own(p));
    if (constraints) {
        RO_TRY(check_functions(constraints));
        if (equalities > constraints->count)
            return ro_fail(RO_BAD_ARGUMENT, "there are %zu equalities among %zu constraints",
                           equalities, constraints->count);
    }
    p->constraints = constraints ? *constraints : (ro_functions){0};
    p->equalities = equalities;
    p->revision++;
    return RO_OK;
}

/* Each rank of a cluster evaluates the functions in full, so they need only agree. */
static ro_status settle(const ro_problem *p, const char *name, size_t count, const double *out,
                        ro_status status)
{
    if (status == RO_OK && ro_check_finite(count, out) != RO_OK)
        status = ro_blame(name, RO_UNDEFINED);
    return ro_cluster_agree(p->shard.cluster, status);
}

ro_status ro_functions_values(const ro_problem *p, const ro_functions *f, const ro_point *x,
                              double *out, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_batch b = ro_batch_of((ro_terms){1, NULL}, x, w);
    const char *name = f == &p->residuals ? "residuals" : "constraints";
    ro_vec_zero(f->count, out);
    return settle(p, name, f->count, out, RO_CALL(p, name, f->values(&b, out, p->data)));
}

typedef struct {
    const ro_problem *problem;
    const ro_functions *functions;
    const double *weights;
} combination;

static ro_status each_value(const void *context, const ro_point *x, double *out, ro_workspace *w)
{
    const combination *c = context;
    return ro_functions_values(c->problem, c->functions, x, out, w);
}

static ro_status weighted_sum(const void *context, const ro_point *x, double *out, ro_workspace *w)
{
    const combination *c = context;
    RO_ARENA_FRAME(&w->arena);
    double *values = ro_scratch(w, c->functions->count);
    RO_TRY(each_value(c, x, values, w));
    *out = ro_vec_dot(c->functions->count, c->weights, values);
    return RO_OK;
}

ro_status ro_functions_adjoint(const ro_problem *p, const ro_functions *f, const ro_point *x,
                               const double *v, double *raw, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    if (f->adjoint) {
        const ro_batch b = ro_batch_of((ro_terms){1, NULL}, x, w);
        ro_vec_zero(ro_raw_size(p), raw);
        return settle(p, "the adjoint", ro_raw_size(p), raw,
                      RO_CALL(p, "adjoint", f->adjoint(&b, v, raw, p->data)));
    }
    double *egrad = p->flags & RO_RIEMANNIAN ? ro_scratch(w, ro_ambient_size(p->manifold)) : raw;
    const ro_sampler sum = {p, f == &p->residuals, 1, weighted_sum, &(combination){p, f, v}, true};
    RO_TRY(ro_difference_gradient(&sum, x, egrad, w));
    if (egrad != raw)
        ro_point_convert_gradient(x, egrad, raw, w);
    return RO_OK;
}

ro_status ro_functions_gradient(const ro_problem *p, const ro_functions *f, const ro_point *x,
                                const double *v, double *grad, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    if (f == &p->residuals && !f->adjoint && ro_keeps_jacobian(p))
        return ro_jacobian_adjoint(p, x, v, grad, w);
    double *raw = p->flags & RO_RIEMANNIAN ? grad : ro_scratch(w, ro_raw_size(p));
    RO_TRY(ro_functions_adjoint(p, f, x, v, raw, w));
    if (raw != grad)
        ro_point_convert_gradient(x, raw, grad, w);
    return RO_OK;
}

ro_status ro_residual_cost(const ro_problem *p, const ro_point *x, double *cost, double *raw,
                           ro_workspace *w)
{
    const ro_functions *f = &p->residuals;
    double *r = ro_scratch(w, f->count);
    RO_TRY(ro_functions_values(p, f, x, r, w));
    *cost = ro_vec_dot(f->count, r, r) / 2;
    return raw ? ro_functions_adjoint(p, f, x, r, raw, w) : RO_OK;
}

ro_status ro_residual_gradient(const ro_problem *p, const ro_point *x, double *cost, double *grad,
                               ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_functions *f = &p->residuals;
    double *r = ro_scratch(w, f->count);
    RO_TRY(ro_functions_values(p, f, x, r, w));
    *cost = ro_vec_dot(f->count, r, r) / 2;
    return ro_functions_gradient(p, f, x, r, grad, w);
}

ro_status ro_residual_derivative(const ro_problem *p, const ro_point *x, const double *u,
                                 double *out, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_functions *f = &p->residuals;
    if (!f->derivative) {
        const ro_sampler each = {p, 1, f->count, each_value, &(combination){p, f, NULL}, false};
        return ro_difference_along(&each, x, u, out, w);
    }
    const ro_batch b = ro_batch_of(ro_all_terms(p), x, w);
    RO_TRY(ro_problem_charge(p, 1));
    ro_vec_zero(f->count, out);
    return settle(p, "the derivative", f->count, out,
                  RO_CALL(p, "derivative", f->derivative(&b, u, out, p->data)));
}

ro_status ro_gauss_newton(const ro_problem *p, const ro_point *x, const double *u, double *out,
                          ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    double *change = ro_scratch(w, p->residuals.count);
    if (ro_keeps_jacobian(p)) {
        RO_TRY(ro_jacobian_apply(p, x, u, change, w));
        return ro_jacobian_adjoint(p, x, change, out, w);
    }
    RO_TRY(ro_residual_derivative(p, x, u, change, w));
    return ro_functions_gradient(p, &p->residuals, x, change, out, w);
}
