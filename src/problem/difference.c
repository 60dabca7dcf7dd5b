#include "problem/difference.h"

#include "linalg/vector.h"

#include <math.h>

enum { MOST_WIDENINGS = 12 };

/* About the cube root of the rounding unit, where truncation and rounding weigh the same. */
static double first_length(const ro_point *x, ro_workspace *w)
{
    const double scale = fmax(ro_point_scale(x, w), w->least_scale);
    return 6e-6 * (scale > 0 ? scale : 1);
}

static ro_status sample(const ro_sampler *f, const ro_point *x, double t, const double *u,
                        double *out, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const size_t size = ro_tangent_size(x->manifold);
    ro_point y = ro_point_scratch(x->manifold, w);
    double *step = ro_scratch(w, size);
    ro_vec_scale(size, t, u, step);
    RO_TRY(ro_point_retract(x, step, &y, w));
    return f->evaluate(f->context, &y, out, w);
}

/* The values at x + t u and x - t u, for a step of `length`, or less near the domain's edge. */
static ro_status straddle(const ro_sampler *f, const ro_point *x, const double *u, double length,
                          double *t, double *ahead, double *behind, ro_workspace *w)
{
    ro_status status = RO_UNDEFINED;
    *t = length / ro_point_norm(x, u, w);
    for (int tries = 0; tries < 3 && status == RO_UNDEFINED; tries++) {
        *t /= tries ? 1000 : 1;
        status = sample(f, x, *t, u, ahead, w);
        if (status == RO_OK)
            status = sample(f, x, -*t, u, behind, w);
    }
    return status;
}

ro_status ro_difference_along(const ro_sampler *f, const ro_point *x, const double *u, double *out,
                              ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    double t, *behind = ro_scratch(w, f->count);
    ro_vec_zero(f->count, out);
    if (ro_point_norm(x, u, w) == 0)
        return RO_OK;
    RO_TRY(straddle(f, x, u, first_length(x, w), &t, out, behind, w));
    ro_vec_add(f->count, 1, out, -1, behind, out);
    ro_vec_scale(f->count, 0.5 / t, out, out);
    return RO_OK;
}

/* Entry i is the derivative along the tangent part of the i-th axis. *spread is the range of the
 * values seen, over their size. */
static ro_status sweep(const ro_sampler *f, const ro_point *x, double length, double *egrad,
                       double *spread, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const size_t size = ro_ambient_size(x->manifold);
    double *axis = ro_scratch(w, size), *u = ro_scratch(w, ro_tangent_size(x->manifold));
    double centre;
    RO_TRY(f->evaluate(f->context, x, &centre, w));
    ro_vec_zero(size, axis);
    *spread = centre == 0 ? INFINITY : 0;
    for (size_t i = 0; i < size; i++) {
        axis[i] = 1;
        ro_point_project(x, axis, u, w);
        axis[i] = egrad[i] = 0;
        if (ro_vec_norm(ro_tangent_size(x->manifold), u) < 1e-12) /* a normal axis */
            continue;
        double t, ahead, behind;
        RO_TRY(straddle(f, x, u, length, &t, &ahead, &behind, w));
        egrad[i] = (ahead - behind) / (2 * t);
        *spread = fmax(*spread, fmax(fabs(ahead / centre - 1), fabs(behind / centre - 1)));
    }
    return RO_OK;
}

/* A step so short that rounding hides every change would show a false minimum. */
ro_status ro_difference_gradient(const ro_sampler *f, const ro_point *x, double *egrad,
                                 ro_workspace *w)
{
    const double longest = x->manifold->ops.scale ? INFINITY : 0.1;
    double length = first_length(x, w), spread = 0;
    for (int k = 0; k <= MOST_WIDENINGS && spread < 1e-12 && length < longest; k++) {
        RO_TRY(sweep(f, x, length, egrad, &spread, w));
        length *= spread == 0 ? 1000 : 10;
    }
    return RO_OK;
}
