/* The callbacks' noise, from the third differences of values along a line (Moré and Wild, 2011). */
#include "solvers/driver/method.h"

#include <float.h>
#include <gsl/gsl_statistics_double.h>

enum { POINTS = 10, THIRDS = POINTS - 3 };
/* Noise counts if it is this many times the rounding that was assumed. */
static const double well_above = 100;
/* From one measurement to the next it falls by at most this factor more than the cost; and a rise
 * by the next is no noise, but a line that has met a cliff. */
static const double most_fall = 10, most_rise = 1e4;

/* Equal spacings could keep step with the stairs of a rounded value. */
static double node(int k)
{
    return k + sin(k * k) / 3;
}

/* Of four values from node k on, with weights of norm 1. */
static double third_difference(const double *values, int k)
{
    double sum = 0, norm = 0;
    for (int i = k; i < k + 4; i++) {
        double weight = 1;
        for (int j = k; j < k + 4; j++)
            weight /= i == j ? 1 : node(i) - node(j);
        sum += weight * (values[i] - values[k]);
        norm = hypot(norm, weight);
    }
    return sum / norm;
}

/* A smooth function's differences keep their sign, and a kink spoils only a few. */
static double deviation(const double *values)
{
    const double normal_median = 0.6745; /* of a standard deviate's magnitude */
    double thirds[THIRDS];
    int turns = 0;
    for (int k = 0; k < THIRDS; k++) {
        thirds[k] = third_difference(values, k);
        turns += k > 0 && (thirds[k] > 0) != (thirds[k - 1] > 0);
    }
    for (int k = 0; k < THIRDS; k++)
        thirds[k] = fabs(thirds[k]);
    return turns >= 2 ? gsl_stats_median(thirds, 1, THIRDS) / normal_median : 0;
}

/* The worth of the last bit that is set. */
static double last_bit(double value)
{
    int exponent;
    const uint64_t digits = (uint64_t)ldexp(fabs(frexp(value, &exponent)), DBL_MANT_DIG);
    return digits ? ldexp((double)(digits & -digits), exponent - DBL_MANT_DIG) : INFINITY;
}

typedef struct {
    double costs[POINTS], slopes[POINTS];
    bool moves;     /* or else the cost stood still, and the line is not complete */
    double quantum; /* of which all the changes in cost were multiples */
} line;

static ro_status sample_line(ro_solver *s, double spacing, line *l)
{
    const bool sloped = !ro_problem_is_differenced(s->problem) || s->method->amend;
    ro_iterate *at = sloped ? &s->probe : &(ro_iterate){.point = s->probe.point};
    l->costs[0] = s->now.cost;
    l->slopes[0] = sloped ? ro_solver_inner(s, s->now.grad, s->direction) : 0;
    l->moves = true;
    for (int k = 1; k < POINTS && l->moves; k++) {
        ro_vec_scale(s->size, node(k) * spacing, s->direction, s->product);
        RO_TRY(ro_solver_try(s, s->product, at));
        if (sloped)
            RO_TRY(ro_point_transport(at->point, s->now.point, at->grad, s->product, s->w));
        l->costs[k] = at->cost;
        l->slopes[k] = sloped ? ro_solver_inner(s, s->product, s->direction) : 0;
        l->moves = at->cost != l->costs[k - 1];
        l->quantum = fmin(l->quantum, last_bit(at->cost - s->now.cost));
    }
    return RO_OK;
}

/* s->direction = a random one, of a scaled length near 1 in each unknown. But an entry on a plateau
 * would be thrown far off it, and so moves less. Returns the root mean square of those shares. */
static double draw_line(ro_solver *s)
{
    const double felt = 1e-2; /* of the range */
    const ro_units *u = &s->units;
    ro_units_draw(s, -1, s->direction);
    for (size_t i = 0; i < u->unknowns.count; i++) {
        const double share = ro_units_root(u, i) * u->sizes[i] / (felt * u->range);
        u->numbers[i] = i < u->unknowns.curved || u->size == 0 ? 1 : fmin(1, share);
    }
    ro_unknowns_multiply(s->problem->manifold, u->numbers, s->direction, s->direction);
    return ro_vec_norm(u->unknowns.count, u->numbers) / sqrt((double)u->unknowns.count);
}

ro_status ro_survey_noise(ro_solver *s, bool *found)
{
    /* Of the range: a smooth cost's third differences are then rounding, and a float moves. The
     * others are for a cost with so few digits that it stood still. */
    static const double spacings[] = {1e-5, 1e-3, 2e-2, 0.3};
    const ro_units *u = &s->units;
    ro_progress *p = &s->progress;
    line l = {.quantum = INFINITY};
    *found = false;
    if (!(u->typical > 0 && u->range > 0))
        return RO_OK;
    const double length = draw_line(s) * (u->scaled ? 1 : u->typical);
    for (size_t i = 0; i < sizeof spacings / sizeof *spacings && !l.moves && length > 0; i++) {
        const double t =
            ro_units_multiple(s, s->now.point, s->direction, spacings[i] * u->range, spacings[i]);
        const ro_status status = sample_line(s, t, &l);
        if (status != RO_OK)
            return status == RO_UNDEFINED ? RO_OK : status;
    }
    /* With a unit that is far too long, the line has left for other heights. */
    const double height = fabs(s->now.cost) + fabs(p->first_cost) + u->range * u->range;
    if (isinf(l.quantum) || (l.moves && fabs(l.costs[POINTS - 1]) > well_above * height))
        return RO_OK;
    /* Rounding to a quantum has a deviation of that over the root of 12. */
    const double of_cost = fmax(l.moves ? deviation(l.costs) : 0, l.quantum / sqrt(12));
    const double share =
        (double)ro_manifold_dimension(s->problem->manifold) / (double)u->unknowns.count;
    const double of_gradient = l.moves ? deviation(l.slopes) * sqrt(share) / length : 0;
    if (p->noisy && p->cost_noise > 0 && of_cost > most_rise * p->cost_noise)
        return RO_OK;
    *found = of_cost > well_above * ro_units_cost_error(s) ||
             of_gradient > well_above * ro_units_gradient_error(s);
    /* A few values can hide their noise by chance, but it does not vanish. */
    const double least = p->noisy ? fmin(1, fabs(s->now.cost) / p->listened_cost) / most_fall : 0;
    p->cost_noise = fmax(of_cost, least * p->cost_noise);
    p->gradient_noise = fmax(of_gradient, least * p->gradient_noise);
    return RO_OK;
}
