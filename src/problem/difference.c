#include "problem/difference.h"

#include "linalg/vector.h"

#include <math.h>

enum {
    MOST_WIDENINGS = 12,
    MOST_NARROWINGS = 3 /* at the edge of the domain, each a thousandfold */
};
/* A change under this share of the value is mostly rounding. */
static const double visible = 1e-12;

/* Where no solver knows the units: about the cube root of the rounding unit, at which truncation
 * and rounding weigh the same. */
static double first_length(const ro_point *x, ro_workspace *w)
{
    const double scale = ro_point_scale(x, w);
    return 6e-6 * (scale > 0 ? scale : 1);
}

static ro_spacing known_spacing(const ro_sampler *f, const ro_point *x, const double *u)
{
    const ro_solve_context *solve = f->problem->solve;
    return solve ? solve->spacing(solve->solver, x, u) : (ro_spacing){0};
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
    RO_TRY(ro_problem_charge(f->problem, f->terms));
    return f->evaluate(f->context, &y, out, w);
}

/* An entry on a plateau has a long unit, and a step of that length can leave the plateau. */
static bool overshoots(const ro_sampler *f, ro_spacing spacing, const double *ahead,
                       const double *behind)
{
    const double most = spacing.range * (f->is_cost ? spacing.range : 1) / 100;
    for (size_t i = 0; i < f->count; i++)
        if (fabs(ahead[i] - behind[i]) > most)
            return true;
    return false;
}

/* The values at x + t u and x - t u, for the t that is given, or less if that goes too far. */
static ro_status straddle(const ro_sampler *f, const ro_point *x, const double *u,
                          ro_spacing spacing, double *t, double *ahead, double *behind,
                          ro_workspace *w)
{
    for (int tries = 1;; tries++) {
        ro_status status = sample(f, x, *t, u, ahead, w);
        if (status == RO_OK)
            status = sample(f, x, -*t, u, behind, w);
        const bool bold = spacing.cautious > 0 && *t > spacing.cautious;
        if (bold && (status == RO_UNDEFINED || (!status && overshoots(f, spacing, ahead, behind))))
            *t = spacing.cautious;
        else if (status == RO_UNDEFINED && tries < MOST_NARROWINGS)
            *t /= 1000;
        else
            return status;
    }
}

ro_status ro_difference_along(const ro_sampler *f, const ro_point *x, const double *u, double *out,
                              ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    double *behind = ro_scratch(w, f->count);
    ro_vec_zero(f->count, out);
    if (ro_point_norm(x, u, w) == 0)
        return RO_OK;
    const ro_spacing known = known_spacing(f, x, u);
    double t = known.best > 0 ? known.best : first_length(x, w) / ro_point_norm(x, u, w);
    RO_TRY(straddle(f, x, u, known, &t, out, behind, w));
    ro_vec_add(f->count, 1, out, -1, behind, out);
    ro_vec_scale(f->count, 0.5 / t, out, out);
    return RO_OK;
}

/* Entry i is the derivative along the tangent part of the i-th axis. *spread is the range of the
 * values seen, over their size; it is infinite if the steps were a solver's. */
static ro_status sweep(const ro_sampler *f, const ro_point *x, double length, double *egrad,
                       double *spread, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const size_t size = ro_ambient_size(x->manifold);
    double *axis = ro_scratch(w, size), *u = ro_scratch(w, ro_tangent_size(x->manifold));
    ro_vec_zero(size, axis);
    *spread = 0;
    for (size_t i = 0; i < size; i++) {
        axis[i] = 1;
        ro_point_project(x, axis, u, w);
        axis[i] = egrad[i] = 0;
        if (ro_vec_norm(ro_tangent_size(x->manifold), u) < 1e-12) /* a normal axis */
            continue;
        const ro_spacing known = known_spacing(f, x, u);
        double t = known.best > 0 ? known.best : length / ro_point_norm(x, u, w), ahead, behind;
        RO_TRY(straddle(f, x, u, known, &t, &ahead, &behind, w));
        egrad[i] = (ahead - behind) / (2 * t);
        *spread = known.best > 0 || ahead == 0 ? INFINITY : fmax(*spread, fabs(behind / ahead - 1));
    }
    return RO_OK;
}

/* A step so short that rounding hides every change would show a false minimum. */
ro_status ro_difference_gradient(const ro_sampler *f, const ro_point *x, double *egrad,
                                 ro_workspace *w)
{
    const double longest = x->manifold->ops.scale ? INFINITY : 0.1;
    double length = first_length(x, w), spread = 0;
    for (int k = 0; k <= MOST_WIDENINGS && spread < visible && length < longest; k++) {
        RO_TRY(sweep(f, x, length, egrad, &spread, w));
        length *= spread == 0 ? 1000 : 10;
    }
    return RO_OK;
}
