#include "solvers/driver/audit.h"

enum {
    LENGTH_RATIO = 4,
    MOST_LENGTHS = 24, /* an unknown whose gradient stays 0 has a unit some 1e8 times too long */
    AGREEING_LENGTHS = 3
};
/* Two slopes agree within this share. */
static const double agreement = 0.1;
/* A change of basis may move the cost by this share of its range, as a float's rounding does. */
static const double basis_error = 1e-6;

/* A subgradient is no slope, and fixed factors have a gradient of 0 on purpose. */
static bool has_own_gradient(const ro_solver *s)
{
    const ro_problem *p = s->problem;
    return !ro_problem_is_differenced(p) && !ro_method_searches(s->method) && p->l1 == 0 &&
           !p->has_fixed;
}

/* Of each unknown, so that together they make a central difference. */
static double spacing(const ro_solver *s)
{
    return ro_units_central_spacing(s) / sqrt((double)s->units.unknowns.count);
}

/* s->direction = a random step of that length. False if there are no units. */
static bool draw_step(ro_solver *s)
{
    const ro_units *u = &s->units;
    if (!(u->typical > 0 && u->range > 0))
        return false;
    ro_units_draw(s, -1, s->direction);
    ro_vec_scale(s->size, ro_units_difference(s, s->now.point, s->direction, spacing(s)),
                 s->direction, s->direction);
    return true;
}

ro_status ro_audit_step(ro_solver *s, bool *agrees)
{
    ro_iterate *there = &s->probe;
    *agrees = !has_own_gradient(s) || !draw_step(s);
    if (*agrees)
        return RO_OK;
    ro_status status = ro_solver_try(s, s->direction, there);
    if (status == RO_OK)
        status = ro_point_transport(s->now.point, there->point, s->direction, s->product, s->w);
    if (status != RO_OK)
        return status == RO_UNDEFINED ? RO_OK : status;
    const double trapezoid = (ro_solver_inner(s, s->now.grad, s->direction) +
                              ro_point_inner(there->point, there->grad, s->product, s->w)) /
                             2;
    *agrees = fabs(there->cost - s->now.cost - trapezoid) <= ro_solver_cost_noise(s);
    return RO_OK;
}

/* Curvature and noise give another slope at each length, and at a kink the cost does not fall. */
ro_status ro_audit_slope(ro_solver *s, double *bias)
{
    *bias = 0;
    if (!draw_step(s))
        return RO_OK;
    const double stated = fabs(ro_solver_inner(s, s->now.grad, s->direction));
    const double least = ro_units_cost_error(s) / agreement;
    double t = LENGTH_RATIO, last = NAN;
    for (int k = 0, agreeing = 0; k < MOST_LENGTHS; k++, t /= LENGTH_RATIO) {
        double ahead, behind;
        RO_TRY(ro_solver_cost_change(s, s->direction, t, &s->probe, &ahead));
        RO_TRY(ro_solver_cost_change(s, s->direction, -t, &s->probe, &behind));
        const double slope = (ahead - behind) / (2 * t), excess = fabs(slope) - 2 * stated;
        if (excess * t <= least)
            return RO_OK;
        agreeing = fabs(slope / last - 1) < agreement ? agreeing + 1 : 1;
        last = slope;
        if (agreeing >= AGREEING_LENGTHS && fmin(ahead, behind) < -stated * t) {
            *bias = excess / spacing(s) / s->units.range;
            return RO_OK;
        }
    }
    return RO_OK;
}

ro_status ro_audit_basis(ro_solver *s, bool *invariant)
{
    ro_iterate other = ro_solver_for_cost(s, &s->probe);
    *invariant = true;
    if (!ro_unknowns_change_basis(s->original->manifold, s->now.point->values, other.point->values))
        return RO_OK;
    ro_status status = ro_point_refresh(other.point, s->w);
    if (status == RO_OK)
        status = ro_solver_evaluate(s, &other);
    if (status != RO_OK)
        return status == RO_UNDEFINED ? RO_OK : status;
    const double allowed = basis_error * (fabs(s->now.objective) + s->units.range * s->units.range);
    *invariant = fabs(other.objective - s->now.objective) <= fmax(allowed, ro_solver_cost_noise(s));
    return RO_OK;
}
