/* A manifold's retraction and transport over short steps. */
#include "check/slope.h"
#include "linalg/vector.h"

#include <math.h>

static ro_status check_manifold(const ro_slope_check *check, const ro_manifold *m, const double *x,
                                const char *options, ro_check_report *report)
{
    return ro_check_slope(check, &(ro_problem){.manifold = m}, x, options, report);
}

static ro_status prepare_retraction(ro_probe *c)
{
    c->magnitude = c->scale;
    return RO_OK;
}

static ro_status retraction_error(ro_probe *c, double t, double *error)
{
    (void)t;
    RO_ARENA_FRAME(&c->w->arena);
    const ro_manifold *m = c->x.manifold;
    RO_TRY(ro_point_retract(&c->x, c->step, &c->y, c->w));
    if (m->ops.contains(&c->y, c->w) != RO_OK)
        ro_probe_note(c, 1, "leaves the manifold");
    ro_point geodesic = ro_point_scratch(m, c->w);
    const ro_point *from = m->ops.exp ? &geodesic : &c->x;
    if (m->ops.exp)
        RO_TRY(ro_point_exp(&c->x, c->step, &geodesic, c->w));
    RO_TRY(ro_point_difference(from, &c->y, c->first, c->w));
    ro_vec_add(c->size, 1, c->first, m->ops.exp ? 0 : -1, c->step, c->first);
    *error = ro_point_norm(from, c->first, c->w);
    return RO_OK;
}

ro_status ro_check_retraction(const ro_manifold *m, const double *x, const char *options,
                              ro_check_report *report)
{
    static const ro_slope_check check = {"retraction", 2, prepare_retraction, retraction_error};
    return check_manifold(&check, m, x, options, report);
}

static ro_status transport(ro_probe *c, const double *u, double *out)
{
    return ro_point_transport(&c->x, &c->y, u, out, c->w);
}

/* The exact laws are tried over a step of fair length. */
static ro_status prepare_transport(ro_probe *c)
{
    c->magnitude = 1;
    ro_vec_scale(c->size, c->scale / 10, c->u, c->step);
    RO_TRY(ro_point_retract(&c->x, c->step, &c->y, c->w));
    RO_TRY(transport(c, c->u, c->first));
    RO_TRY(transport(c, c->v, c->second));
    ro_probe_tangent(c, &c->y, c->first);
    ro_vec_add(c->size, 2, c->first, -3, c->second, c->first);
    ro_vec_add(c->size, 2, c->u, -3, c->v, c->step);
    RO_TRY(transport(c, c->step, c->second));
    ro_probe_equal(c, c->first, c->second, "is not linear");
    ro_point_copy(&c->x, &c->y);
    RO_TRY(transport(c, c->v, c->first));
    ro_probe_equal(c, c->first, c->v, "changes a vector that stays where it is");
    return RO_OK;
}

static ro_status transport_error(ro_probe *c, double t, double *error)
{
    (void)t;
    RO_TRY(ro_point_retract(&c->x, c->step, &c->y, c->w));
    RO_TRY(transport(c, c->v, c->first));
    RO_TRY(ro_point_transport(&c->y, &c->x, c->first, c->second, c->w));
    ro_vec_add(c->size, 1, c->second, -1, c->v, c->second);
    *error = ro_point_norm(&c->x, c->second, c->w);
    return RO_OK;
}

ro_status ro_check_transport(const ro_manifold *m, const double *x, const char *options,
                             ro_check_report *report)
{
    static const ro_slope_check check = {"transport", 1, prepare_transport, transport_error};
    return check_manifold(&check, m, x, options, report);
}
