/* The weights rho, in whatever units the cost, the unknowns and the constraints come. */
#include "solvers/constrained/lagrangian.h"

#include "problem/functions.h"
#include "solvers/constrained/slopes.h"

/* The first rho, over the cost's curvature: a turn of the multipliers then cuts a miss to a
 * quarter. With 10, the inner solves on hundreds of inequalities took twice the passes. */
static const double first_stiffness = 3;
/* A rho that is this many times what the cost now calls for is why the inner solve is slow. */
static const double too_stiff = 1e3;

double ro_weights_norm(ro_solver *s, ro_lagrangian *l, const double *gradient)
{
    ro_vec_combine(RO_TIMES, s->size, gradient, l->units, l->pull);
    return ro_solver_norm(s, l->pull);
}

/* The size of the point in those units. The start counts too, as for any long step. */
static double size_in_units(ro_solver *s, const ro_lagrangian *l)
{
    const double origin_ratio = 100;
    double size = 0;
    for (size_t i = 0; i < s->units.unknowns.count; i++)
        size =
            hypot(size, fmax(s->units.sizes[i], l->first_sizes[i] / origin_ratio) / l->shapes[i]);
    return size > 0 ? size : ro_solver_length_scale(s);
}

void ro_weights_anchor(ro_solver *s, ro_lagrangian *l)
{
    ro_point_copy(s->now.point, l->anchor);
    l->anchor_size =
        ro_vec_norm(s->units.unknowns.count, s->units.sizes) > 0 ? size_in_units(s, l) : 0;
    /* The slopes were measured over a probe, and say nothing beyond it. */
    l->reach = l->anchor_size > 0 ? fmax(ro_longest_probe * l->anchor_size,
                                         first_stiffness * ro_penalty_distance(s->problem, l))
                                  : INFINITY;
}

void ro_weights_follow(ro_solver *s, ro_lagrangian *l)
{
    const double size = size_in_units(s, l);
    if (size < 2 * l->anchor_size ||
        ro_penalty_distance(s->problem, l) > ro_longest_probe * l->reach)
        return;
    l->moved = l->moved || size * ro_longest_probe > l->anchor_size;
    ro_weights_anchor(s, l);
}

/* The cost's curvature in a random direction, or what would stop its slope within a long step. */
static ro_status measure_stiffness(ro_solver *s, ro_lagrangian *l, double *stiffness)
{
    RO_ARENA_FRAME(&s->w->arena);
    double *u = ro_scratch(s->w, s->size), *product = ro_scratch(s->w, s->size);
    ro_point_random_tangent(s->now.point, u, s->w);
    ro_vec_combine(RO_TIMES, s->size, u, l->units, u);
    const ro_status status = ro_solver_hessian(s, u, product);
    *stiffness = fmax(status == RO_OK ? ro_weights_norm(s, l, product) : 0,
                      ro_weights_norm(s, l, s->now.grad) / size_in_units(s, l));
    return status == RO_UNDEFINED ? RO_OK : status;
}

/* A constraint with a multiplier is about met, and its slope is best taken nearby. */
static ro_status measure_slopes(ro_solver *s, ro_lagrangian *l, double *slopes)
{
    RO_ARENA_FRAME(&s->w->arena);
    const double nearby = 1e-4, length = ro_longest_probe * size_in_units(s, l);
    const ro_problem *p = s->problem;
    const size_t count = p->constraints.count;
    RO_TRY(ro_functions_values(p, &p->constraints, s->now.point, l->values, s->w));
    for (size_t i = 0; i < count; i++)
        slopes[i] = l->values[i] != 0 ? fabs(l->values[i]) / length : 1;
    ro_slope_request request = {l->values, l->units, length, false};
    RO_TRY(ro_constraint_slopes(s, &request, slopes));
    if (ro_vec_norm(count, l->multipliers) == 0)
        return RO_OK;
    double *local = ro_scratch(s->w, count);
    ro_vec_copy(count, slopes, local);
    request.length *= nearby;
    RO_TRY(ro_constraint_slopes(s, &request, local));
    for (size_t i = 0; i < count; i++)
        slopes[i] = l->multipliers[i] != 0 ? local[i] : slopes[i];
    return RO_OK;
}

ro_status ro_weights_set(ro_solver *s, ro_lagrangian *l)
{
    const ro_problem *p = s->problem;
    for (size_t j = 0; j < s->size; j++)
        l->units[j] = 1;
    ro_solver_shape(s, l->units);
    ro_vec_copy(s->units.unknowns.count, s->units.sizes, l->first_sizes);
    ro_solver_shapes(s, l->shapes);
    const double size = size_in_units(s, l);
    double stiffness;
    RO_TRY(measure_stiffness(s, l, &stiffness));
    RO_TRY(measure_slopes(s, l, l->slopes));
    for (size_t i = 0; i < p->constraints.count; i++) {
        l->rho[i] = !isnan(l->given_rho) ? l->given_rho * l->slopes[i] * l->slopes[i]
                    : stiffness > 0      ? first_stiffness * stiffness
                                         : 1;
        l->first_rho = fmax(l->first_rho, l->rho[i]);
        l->lambda[i] = l->multipliers[i] * l->slopes[i];
        if (fabs(l->lambda[i]) > too_stiff * stiffness * size) /* inherited */
            l->lambda[i] = 0;
        l->relative_slopes[i] = 0;
        l->last_misses[i] = INFINITY;
    }
    ro_weights_anchor(s, l);
    l->steps = 0;
    l->strayed = false;
    s->progress.surveyed_at = -INFINITY; /* a linear cost shows no units without the penalty */
    return ro_penalty_reevaluate(s, l);
}

/* A constraint such as exp(x) <= 1 is far steeper at the start than at the answer. */
ro_status ro_weights_renew_slopes(ro_solver *s, ro_lagrangian *l, double distance)
{
    RO_ARENA_FRAME(&s->w->arena);
    const size_t count = s->problem->constraints.count;
    const double scale = size_in_units(s, l);
    const double length = scale * fmin(fmax(distance / scale, ro_shortest_probe), ro_longest_probe);
    double *slopes = ro_scratch(s->w, count);
    ro_vec_copy(count, l->slopes, slopes);
    RO_TRY(
        ro_constraint_slopes(s, &(ro_slope_request){l->values, l->units, length, false}, slopes));
    for (size_t i = 0; i < count; i++)
        if (fmax(slopes[i] / l->slopes[i], l->slopes[i] / slopes[i]) > ro_slope_drift) {
            l->lambda[i] *= slopes[i] / l->slopes[i];
            l->slopes[i] = slopes[i];
            l->inner.count = 0;
        }
    return RO_OK;
}

/* least_i = the rho at which the multiplier shifts its constraint by less than the point's own size
 * would. It holds also where the cost says nothing of the units. */
static ro_status find_least_rho(ro_solver *s, const ro_lagrangian *l, double *least)
{
    RO_ARENA_FRAME(&s->w->arena);
    const size_t count = s->problem->constraints.count;
    double *sizes = ro_scratch(s->w, s->size), *extents = s->units.numbers;
    for (size_t i = 0; i < s->units.unknowns.count; i++)
        extents[i] = fmax(s->units.sizes[i], l->first_sizes[i]);
    for (size_t j = 0; j < s->size; j++)
        sizes[j] = 1;
    ro_unknowns_multiply(s->problem->manifold, extents, sizes, sizes);
    for (size_t i = 0; i < count; i++)
        least[i] = INFINITY;
    RO_TRY(ro_constraint_slopes(s, &(ro_slope_request){l->values, sizes, ro_longest_probe, false},
                                least));
    for (size_t i = 0; i < count; i++)
        least[i] =
            first_stiffness * fabs(l->multipliers[i]) * l->slopes[i] * l->slopes[i] / least[i];
    return RO_OK;
}

/* The start may have misled: the origin has no size, and a far point is steep. */
ro_status ro_weights_excess(ro_solver *s, ro_lagrangian *l, double *enough, double *excess)
{
    RO_ARENA_FRAME(&s->w->arena);
    const size_t count = s->problem->constraints.count;
    const double first_rho = l->first_rho;
    double stiffness, *slopes = ro_scratch(s->w, count);
    l->first_rho = 0;
    ro_status status = ro_solver_reevaluate(s);
    if (status == RO_OK)
        status = measure_stiffness(s, l, &stiffness);
    l->first_rho = first_rho;
    RO_TRY(status);
    RO_TRY(find_least_rho(s, l, enough));
    RO_TRY(measure_slopes(s, l, slopes));
    const double size = size_in_units(s, l);
    *excess = 0;
    for (size_t i = 0; stiffness > 0 && i < count; i++) {
        enough[i] = fmax(enough[i], first_stiffness * stiffness * pow(l->slopes[i] / slopes[i], 2));
        const double pull = fabs(l->multipliers[i]) * slopes[i] / stiffness / size;
        *excess = fmax(*excess, fmax(l->rho[i] / enough[i], pull));
    }
    return ro_solver_reevaluate(s);
}

/* The weights were set, and the driver learnt its units and its noise, at another kind of point. So
 * all is forgotten, but for multipliers that balance the cost's gradient. */
ro_status ro_weights_forget(ro_solver *s, ro_lagrangian *l)
{
    const size_t count = s->problem->constraints.count;
    const double imbalance = ro_units_dual_norm(s, s->now.grad);
    l->first_rho = 0;
    l->growths = 0;
    l->fresh_starts++;
    RO_TRY(ro_solver_reevaluate(s));
    if (!(imbalance <= ro_inner_accuracy * ro_units_dual_norm(s, s->now.grad)))
        ro_vec_zero(count, l->multipliers);
    s->infeasibility =
        s->result.violation > 0 || ro_vec_norm(count, l->multipliers) > 0 ? INFINITY : 0;
    const double typical = s->units.typical;
    ro_progress_begin(s);
    s->units.typical = typical;
    s->restart_due = false;
    s->doubt = NULL;
    return RO_OK;
}

/* An inner solve that is slow, or that the driver had to move, may be held by a stiff penalty. */
ro_status ro_weights_relax(ro_solver *s, ro_lagrangian *l)
{
    RO_ARENA_FRAME(&s->w->arena);
    const size_t count = s->problem->constraints.count;
    double *enough = ro_scratch(s->w, count), excess;
    l->moved = false;
    RO_TRY(ro_weights_excess(s, l, enough, &excess));
    if (excess <= too_stiff)
        return RO_OK;
    for (size_t i = 0; i < count; i++)
        l->rho[i] = l->rho[i] > too_stiff * enough[i] ? enough[i] : l->rho[i];
    l->inner.count = 0;
    ro_weights_anchor(s, l);
    return ro_penalty_reevaluate(s, l);
}
