#include "solvers/constrained/slopes.h"

#include "problem/functions.h"

enum { PROBES = 8 };

static ro_status values_at(ro_solver *s, const double *u, double *values)
{
    RO_ARENA_FRAME(&s->w->arena);
    ro_point probe = ro_point_scratch(s->problem->manifold, s->w);
    RO_TRY(ro_point_retract(s->now.point, u, &probe, s->w));
    return ro_functions_values(s->problem, &s->problem->constraints, &probe, values, s->w);
}

/* The changes over u, which it spoils. */
static ro_status change_over(ro_solver *s, const ro_slope_request *request, double *u, double *out)
{
    RO_ARENA_FRAME(&s->w->arena);
    const size_t count = s->problem->constraints.count;
    RO_TRY(values_at(s, u, out));
    if (!request->central) {
        ro_vec_add(count, 1, out, -1, request->values, out);
        return RO_OK;
    }
    double *behind = ro_scratch(s->w, count);
    ro_vec_scale(s->size, -1, u, u);
    RO_TRY(values_at(s, u, behind));
    ro_vec_add(count, 0.5, out, -0.5, behind, out);
    return RO_OK;
}

/* For a random direction u of length 1, the mean of <u, v>^2 is |v|^2 over the dimension. */
ro_status ro_constraint_slopes(ro_solver *s, const ro_slope_request *request, double *slopes)
{
    RO_ARENA_FRAME(&s->w->arena);
    const size_t count = s->problem->constraints.count;
    const double weight = sqrt((double)ro_manifold_dimension(s->problem->manifold) / PROBES);
    double *u = ro_scratch(s->w, s->size), *change = ro_scratch(s->w, count);
    double *changes = ro_scratch(s->w, count);
    ro_vec_zero(count, changes);
    for (int k = 0; k < PROBES; k++) {
        ro_point_random_tangent(s->now.point, u, s->w);
        ro_vec_combine(RO_TIMES, s->size, u, request->units, u);
        ro_vec_scale(s->size, request->length, u, u);
        const ro_status status = change_over(s, request, u, change);
        if (status != RO_OK && status != RO_UNDEFINED)
            return status;
        for (size_t i = 0; status == RO_OK && i < count; i++)
            changes[i] = hypot(changes[i], change[i]);
    }
    for (size_t i = 0; i < count; i++)
        if (changes[i] > 0)
            slopes[i] = weight * changes[i] / request->length;
    return RO_OK;
}
