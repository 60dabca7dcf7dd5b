/* Prepared points, and dispatch through the vtable. Each call frees the scratch that it took. */
#include "geometry/manifold.h"
#include "linalg/vector.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static const ro_manifold_ops *ops(const ro_point *x)
{
    return &x->manifold->ops;
}

ro_status ro_point_create(ro_point **x, const ro_manifold *m)
{
    RO_NEED(x);
    *x = NULL;
    RO_NEED(m);
    double *block = ro_doubles(RO_ARENA_ALIGNMENT + m->sizes.point_size + m->sizes.factors_size);
    if (!block)
        return ro_no_memory();
    double *values = block + RO_ARENA_ALIGNMENT;
    *x = (ro_point *)block;
    **x = (ro_point){m, values, values + m->sizes.point_size};
    return RO_OK;
}

void ro_point_destroy(ro_point *x)
{
    free(x);
}

ro_point ro_point_scratch(const ro_manifold *m, ro_workspace *w)
{
    double *values = ro_scratch(w, m->sizes.point_size + m->sizes.factors_size);
    return (ro_point){m, values, values + m->sizes.point_size};
}

ro_status ro_point_refresh(ro_point *x, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    return ops(x)->factor ? ops(x)->factor(x->manifold, x->values, x->factors, w) : RO_OK;
}

ro_status ro_point_wrap(ro_point *x, const ro_manifold *m, const double *values, ro_workspace *w)
{
    *x = (ro_point){m, (double *)values, ro_scratch(w, m->sizes.factors_size)};
    RO_ARENA_FRAME(&w->arena);
    RO_TRY(ro_check_finite(m->sizes.point_size, values));
    RO_TRY(ro_point_refresh(x, w));
    return m->ops.probe(x, w);
}

ro_status ro_point_set(ro_point *x, const double *values, ro_workspace *w)
{
    RO_NEED(x);
    RO_NEED(values);
    RO_NEED(w);
    RO_ARENA_FRAME(&w->arena);
    RO_TRY(ro_check_finite(x->manifold->sizes.point_size, values));
    ro_vec_copy(x->manifold->sizes.point_size, values, x->values);
    RO_TRY(ro_point_refresh(x, w));
    return ops(x)->contains(x, w);
}

ro_status ro_point_randomize(ro_point *x, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    RO_TRY(ops(x)->random_point(x->manifold, x->values, w));
    return ro_point_refresh(x, w);
}

void ro_point_copy(const ro_point *from, ro_point *to)
{
    ro_vec_copy(from->manifold->sizes.point_size, from->values, to->values);
    ro_vec_copy(from->manifold->sizes.factors_size, from->factors, to->factors);
}

const double *ro_point_values(const ro_point *x)
{
    return x->values;
}

const double *ro_point_factors(const ro_point *x)
{
    return x->factors;
}

const void *ro_point_data(const ro_point *x)
{
    return x->manifold->data;
}

double ro_point_inner(const ro_point *x, const double *u, const double *v, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    return ops(x)->inner(x, u, v, w);
}

double ro_point_norm(const ro_point *x, const double *u, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    return ops(x)->norm(x, u, w);
}

double ro_point_scale(const ro_point *x, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    return ops(x)->scale ? ops(x)->scale(x, w) : 1;
}

double ro_point_resolution(const ro_point *x, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    return ops(x)->resolution(x, w);
}

void ro_point_random_tangent(const ro_point *x, double *u, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const size_t size = x->manifold->sizes.tangent_size;
    if (x->manifold->sizes.dimension == 0) {
        ro_vec_zero(size, u);
        return;
    }
    ops(x)->random_tangent(x, u, w);
    ro_vec_scale(size, 1 / ro_point_norm(x, u, w), u, u);
}

void ro_point_basis(const ro_point *x, double *basis, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    ops(x)->basis(x, basis, w);
}

void ro_point_project(const ro_point *x, const double *z, double *u, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    ops(x)->project(x, z, u, w);
}

void ro_point_convert_gradient(const ro_point *x, const double *egrad, double *grad,
                               ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    ops(x)->convert_gradient(x, egrad, grad, w);
}

ro_status ro_point_convert_hessian(const ro_point *x, const double *egrad, const double *ehess,
                                   const double *u, double *hess, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    if (!ops(x)->convert_hessian)
        return ro_manifold_require(x->manifold, RO_HAS_HESSIAN);
    return ops(x)->convert_hessian(x, egrad, ehess, u, hess, w);
}

void ro_point_prepare_hessian(const ro_point *x, const double *egrad, double *prepared,
                              ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    ops(x)->prepare_hessian(x, egrad, prepared, w);
}

ro_status ro_point_apply_hessian(const ro_point *x, const double *prepared, const double *ehess,
                                 const double *u, double *hess, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    if (!ops(x)->convert_hessian)
        return ro_manifold_require(x->manifold, RO_HAS_HESSIAN);
    return ops(x)->apply_hessian(x, prepared, ehess, u, hess, w);
}

static inline bool is_finite(size_t size, const double *values)
{
    enum { SHORT = 12 }; /* a call to the kernel costs more than so many entries */
    if (size > SHORT)
        return ro_vec_finite(size, values);
    bool finite = true;
    for (size_t i = 0; i < size; i++)
        finite &= fabs(values[i]) <= DBL_MAX;
    return finite;
}

/* Ends a step that wrote y->values, and took the scratch past `mark`. */
static inline ro_status arrive(ro_point *y, size_t mark, ro_workspace *w)
{
    ro_arena_release(&w->arena, mark);
    if (!is_finite(y->manifold->sizes.point_size, y->values))
        return ro_fail(RO_UNDEFINED, "the step is too long: its end overflows");
    if (ops(y)->factor && ops(y)->factor(y->manifold, y->values, y->factors, w) != RO_OK)
        return ro_fail(RO_UNDEFINED, "the step is too long: at its end %s", ro_last_error());
    return RO_OK;
}

ro_status ro_point_retract(const ro_point *x, const double *u, ro_point *y, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    RO_TRY(ops(x)->retract(x, u, y->values, w));
    return arrive(y, frame_.mark, w);
}

ro_status ro_point_extrapolate(const ro_point *x, const ro_point *from, double t, ro_point *y,
                               ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    RO_TRY(ops(x)->extrapolate(x, from, t, y->values, w));
    return arrive(y, frame_.mark, w);
}

ro_status ro_point_retract_carried(const ro_point *x, const double *u, const ro_point *from,
                                   const double *v, ro_point *y, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    RO_TRY(ops(x)->retract_carried(x, u, from, v, y->values, w));
    return arrive(y, frame_.mark, w);
}

ro_status ro_point_exp(const ro_point *x, const double *u, ro_point *y, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    if (!ops(x)->exp)
        return ro_manifold_require(x->manifold, RO_HAS_EXP);
    RO_TRY(ops(x)->exp(x, u, y->values, w));
    return arrive(y, frame_.mark, w);
}

ro_status ro_point_inverse_retract(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    if (!ops(x)->inverse_retract)
        return ro_manifold_require(x->manifold, RO_HAS_INVERSE_RETRACTION);
    return ops(x)->inverse_retract(x, y, u, w);
}

ro_status ro_point_difference(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    return ops(x)->difference(x, y, u, w);
}

ro_status ro_point_log(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    if (!ops(x)->log)
        return ro_manifold_require(x->manifold, RO_HAS_LOG);
    return ops(x)->log(x, y, u, w);
}

ro_status ro_point_dist(const ro_point *x, const ro_point *y, double *d, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    if (!ops(x)->dist)
        return ro_manifold_require(x->manifold, RO_HAS_DIST);
    return ops(x)->dist(x, y, d, w);
}

ro_status ro_point_transport(const ro_point *x, const ro_point *y, const double *u, double *v,
                             ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    return ops(x)->transport(x, y, u, v, w);
}

ro_status ro_point_parallel_transport(const ro_point *x, const ro_point *y, const double *u,
                                      double *v, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    if (!ops(x)->parallel_transport)
        return ro_manifold_require(x->manifold, RO_HAS_PARALLEL_TRANSPORT);
    return ops(x)->parallel_transport(x, y, u, v, w);
}
