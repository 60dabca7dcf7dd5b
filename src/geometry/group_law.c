#include "geometry/group_law.h"

static ro_point identity_in_scratch(const ro_manifold *m, ro_workspace *w)
{
    const ro_point e = ro_point_scratch(m, w);
    m->law->identity(m, e.values);
    return e;
}

ro_status ro_group_exp_by_geodesic(const ro_manifold *m, const double *u, double *x,
                                   ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_point e = identity_in_scratch(m, w);
    return ro_point_exp(&e, u, &(ro_point){m, x, NULL}, w);
}

ro_status ro_group_log_by_geodesic(const ro_manifold *m, const double *x, double *u,
                                   ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_point e = identity_in_scratch(m, w);
    return ro_point_log(&e, &(ro_point){m, (double *)x, NULL}, u, w);
}

static void identity(const ro_manifold *m, double *x)
{
    for (size_t i = 0; i < ro_factor_count(m); i++) {
        const ro_factor f = ro_factor_at(m, i);
        f.manifold->law->identity(f.manifold, x + f.point);
    }
}

static ro_status compose(const ro_manifold *m, const double *x, const double *y, double *z,
                         ro_workspace *w)
{
    for (size_t i = 0; i < ro_factor_count(m); i++) {
        RO_ARENA_FRAME(&w->arena);
        const ro_factor f = ro_factor_at(m, i);
        RO_TRY(ro_blame_at(
            "factor", i,
            f.manifold->law->compose(f.manifold, x + f.point, y + f.point, z + f.point, w)));
    }
    return RO_OK;
}

static void invert(const ro_manifold *m, const double *x, double *y)
{
    for (size_t i = 0; i < ro_factor_count(m); i++) {
        const ro_factor f = ro_factor_at(m, i);
        f.manifold->law->invert(f.manifold, x + f.point, y + f.point);
    }
}

static ro_status exponential(const ro_manifold *m, const double *u, double *x, ro_workspace *w)
{
    for (size_t i = 0; i < ro_factor_count(m); i++) {
        RO_ARENA_FRAME(&w->arena);
        const ro_factor f = ro_factor_at(m, i);
        RO_TRY(ro_blame_at("factor", i,
                           f.manifold->law->exp(f.manifold, u + f.tangent, x + f.point, w)));
    }
    return RO_OK;
}

static ro_status logarithm(const ro_manifold *m, const double *x, double *u, ro_workspace *w)
{
    for (size_t i = 0; i < ro_factor_count(m); i++) {
        RO_ARENA_FRAME(&w->arena);
        const ro_factor f = ro_factor_at(m, i);
        RO_TRY(ro_blame_at("factor", i,
                           f.manifold->law->log(f.manifold, x + f.point, u + f.tangent, w)));
    }
    return RO_OK;
}

const ro_group_law ro_product_law = {identity, compose, invert, exponential, logarithm};
