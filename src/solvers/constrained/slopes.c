#include "solvers/constrained/slopes.h"

#include "problem/functions.h"

enum { PROBES = 8 };

/* For a random direction u of length 1, the mean of <u, v>^2 is |v|^2 over the dimension. */
ro_status ro_constraint_slopes(ro_solver *s, const ro_slope_request *request, double *slopes)
{
    RO_ARENA_FRAME(&s->w->arena);
    const ro_problem *p = s->problem;
    const size_t count = p->constraints.count;
    const double weight = sqrt((double)ro_manifold_dimension(p->manifold) / PROBES);
    double *u = ro_scratch(s->w, s->size), *values = ro_scratch(s->w, count);
    double *changes = ro_scratch(s->w, count);
    ro_point probe = ro_point_scratch(p->manifold, s->w);
    ro_vec_zero(count, changes);
    for (int k = 0; k < PROBES; k++) {
        ro_point_random_tangent(s->now.point, u, s->w);
        ro_vec_combine(RO_TIMES, s->size, u, request->units, u);
        ro_vec_scale(s->size, request->length, u, u);
        ro_status status = ro_point_retract(s->now.point, u, &probe, s->w);
        if (status == RO_OK)
            status = ro_functions_values(p, &p->constraints, &probe, values, s->w);
        if (status != RO_OK && status != RO_UNDEFINED)
            return status;
        for (size_t i = 0; status == RO_OK && i < count; i++)
            changes[i] = hypot(changes[i], values[i] - request->values[i]);
    }
    for (size_t i = 0; i < count; i++)
        if (changes[i] > 0)
            slopes[i] = weight * changes[i] / request->length;
    return RO_OK;
}
