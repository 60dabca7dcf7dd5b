/* Measuring the cost around s->now: its curvature along each unknown, and how long a difference
 * may be. */
#include "problem/jacobian.h"
#include "solvers/driver/method.h"

#include <float.h>
#include <gsl/gsl_statistics_double.h>

enum {
    FEW_UNKNOWNS = 24, /* get a product each; random products would take as many */
    TEST_PRODUCTS = 2,
    FINAL_PRODUCTS = 8, /* of random ones, which leave a stiffness uncertain by a quarter */
    MOST_ROUNDS = 8
};
/* Stiffnesses within this factor are as good as equal, and a change within the next is ignored. */
static const double even = 100, minor = 10;
/* The most by which a round changes a stiffness: beyond it a difference was too short or too long
 * to be believed. */
static const double leap = 1e8;

/* The curvature alone needs few digits, and a long difference is safe from noise. */
static ro_status rough_product(ro_solver *s, const double *u, double *out)
{
    s->rough = true;
    const ro_status status = ro_solver_gauss_newton(s, u, out);
    s->rough = false;
    if (status == RO_UNDEFINED)
        ro_vec_zero(s->size, out);
    return status == RO_UNDEFINED ? RO_OK : status;
}

/* Where the cost is nearly linear, its slope stands in for its curvature, so that a step stays
 * within ten times the size, or ten times the way to a cost of 0. */
static double at_least_linear(const ro_solver *s, double curvature, double slope, double size)
{
    const double longest = 10;
    const double linear = fmin(slope / size, slope / fabs(s->now.cost) * slope) / longest;
    return fmax(isfinite(curvature) ? curvature : 0, isfinite(linear) ? linear : 0);
}

/* A difference is taken again if what it finds calls for quite another spacing. */
ro_status ro_survey_curvature(ro_solver *s)
{
    ro_progress *p = &s->progress;
    ro_units *u = &s->units;
    const bool differenced = ro_problem_is_differenced(s->problem);
    double *d = s->direction, misfit = INFINITY;
    /* A point too near the origin for the cost to feel it says nothing of how far to look. */
    if (differenced && u->typical == 0 &&
        s->now.grad_norm * ro_solver_length_scale(s) * leap < fabs(s->now.cost)) {
        u->typical = s->now.grad_norm / sqrt(fabs(s->now.cost));
        ro_units_update(s);
    }
    p->measured_size = ro_vec_norm(u->unknowns.count, u->sizes);
    for (int round = 0; round < MOST_ROUNDS && misfit > sqrt(leap); round++) {
        if (differenced && misfit < INFINITY)
            RO_TRY(ro_solver_reevaluate(s));
        ro_solver_scale(s, s->now.grad, d);
        if (!(ro_solver_norm(s, d) > DBL_MIN))
            ro_point_random_tangent(s->now.point, d, s->w);
        ro_vec_scale(s->size, 1 / ro_solver_norm(s, d), d, d);
        const double spacing = ro_solver_spacing(s, d, true);
        RO_TRY(rough_product(s, d, s->product));
        const double curvature = fabs(ro_solver_inner(s, d, s->product));
        p->curvature = isfinite(curvature) ? curvature : 0;
        p->measured_at = s->now.grad_norm;
        if (u->scaled)
            break;
        u->typical =
            sqrt(at_least_linear(s, curvature, s->now.grad_norm, ro_solver_length_scale(s)));
        ro_units_update(s);
        if (ro_solver_has_exact_products(s) && !differenced)
            break;
        const double ratio = ro_solver_spacing(s, d, true) / spacing;
        misfit = fmax(ratio, 1 / ratio);
    }
    return RO_OK;
}

/* rows_i = the norm of row i of the Hessian, whose columns are in their present units, from random
 * products (Bradley and Murray, 2011). */
static ro_status sample_rows(ro_solver *s, int products, double *rows)
{
    ro_units *u = &s->units;
    ro_vec_zero(u->unknowns.count, rows);
    for (int k = 0; k < products; k++) {
        ro_units_draw(s, -1, s->direction);
        RO_TRY(rough_product(s, s->direction, s->product));
        ro_unknowns_lengths(s->now.point, s->product, u->numbers, s->w);
        for (size_t i = 0; i < u->unknowns.count; i++)
            rows[i] = hypot(rows[i], u->numbers[i] / sqrt(products));
    }
    return RO_OK;
}

/* Well scaled: few rows are small beside the whole, and none is smaller than chance explains. */
static ro_status test_scaling(ro_solver *s, bool *well_scaled)
{
    const size_t count = s->units.unknowns.count;
    double *rows = s->units.more;
    RO_TRY(sample_rows(s, TEST_PRODUCTS, rows));
    const double total = ro_vec_norm(count, rows), mean = total / sqrt((double)count);
    size_t small = 0;
    *well_scaled = total > 0 && total < INFINITY;
    for (size_t i = 0; i < count; i++) {
        small += rows[i] < mean / sqrt(even);
        *well_scaled = *well_scaled && rows[i] > mean / even / sqrt((double)count);
    }
    *well_scaled = *well_scaled && small <= count / 4;
    return RO_OK;
}

/* s->direction = a random move of unknown i alone. Returns its length. */
static double draw_one(ro_solver *s, size_t i)
{
    ro_units *u = &s->units;
    ro_units_draw(s, -1, s->direction);
    ro_vec_zero(u->unknowns.count, u->numbers);
    u->numbers[i] = 1;
    ro_unknowns_multiply(s->problem->manifold, u->numbers, s->direction, s->direction);
    return ro_solver_norm(s, s->direction);
}

/* found_i = the curvature along unknown i alone. */
static ro_status measure_each(ro_solver *s, double *found)
{
    ro_units *u = &s->units;
    for (size_t i = 0; i < u->unknowns.count; i++) {
        const double length = draw_one(s, i);
        RO_TRY(rough_product(s, s->direction, s->product));
        ro_unknowns_lengths(s->now.point, s->product, u->numbers, s->w);
        found[i] = length > 0 ? u->numbers[i] / length : 0;
    }
    return RO_OK;
}

/* Ruiz's equilibration (2001), whose rounds halve the logarithm of what is amiss. */
static ro_status measure_at_random(ro_solver *s, int products, double *found)
{
    RO_TRY(sample_rows(s, products, found));
    ro_vec_combine(RO_TIMES, s->units.unknowns.count, found, s->units.roots, found);
    return RO_OK;
}

/* As if each unknown changed the cost by its own magnitude over its own size. */
static void guess(ro_solver *s)
{
    ro_units *u = &s->units;
    ro_unknowns_lengths(s->now.point, s->now.grad, u->numbers, s->w);
    double cost = fabs(s->now.cost);
    for (size_t i = 0; i < u->unknowns.count; i++)
        cost = fmax(cost, u->numbers[i] * u->sizes[i]);
    const double root = cost > 0 ? sqrt(cost) : u->typical > 0 ? u->typical : 1;
    for (size_t i = 0; i < u->unknowns.count; i++)
        u->roots[i] = u->sizes[i] > 0                 ? root / u->sizes[i]
                      : u->numbers[i] > 0 && cost > 0 ? u->numbers[i] / root
                                                      : root;
    u->typical = 1;
    u->scaled = true;
    ro_units_update(s);
}

typedef struct {
    double largest, mean; /* factors by which the stiffnesses changed */
} change;

/* Takes the stiffnesses that were found, within a factor `most` and above a share of the old. */
static change adopt(ro_solver *s, const double *found, double most, double least_share,
                    bool for_verdict)
{
    ro_units *u = &s->units;
    double largest = 0, sum = 0;
    ro_unknowns_lengths(s->now.point, s->now.grad, u->numbers, s->w);
    for (size_t i = 0; i < u->unknowns.count; i++) {
        const double old = u->roots[i] * u->roots[i], unfelt = u->range / u->sizes[i];
        double d = at_least_linear(s, found[i], u->numbers[i], u->sizes[i]);
        /* A difference of costs may just have been too short, unless only constraints feel it. */
        if (d == 0 &&
            (s->problem->residuals.count || (s->problem->constraints.count && u->sizes[i] > 0) ||
             !ro_problem_is_differenced(s->problem)))
            d = for_verdict ? fmin(old, DBL_EPSILON * unfelt * unfelt) : old;
        d = fmin(fmax(d, old * fmax(1 / most, least_share)), old * most);
        d = fmin(fmax(d, DBL_MIN / DBL_EPSILON), DBL_MAX * DBL_EPSILON);
        const double step = fabs(log(d / old));
        largest = fmax(largest, step);
        sum += step;
        u->roots[i] = sqrt(d);
        u->compliances[i] = 1 / d;
    }
    ro_units_update(s);
    return (change){exp(largest), exp(sum / (double)u->unknowns.count)};
}

/* Each round spaces its differences by the last one's stiffnesses. */
static ro_status measure(ro_solver *s, bool for_verdict, bool *changed)
{
    ro_units *u = &s->units;
    const bool few = u->unknowns.count <= FEW_UNKNOWNS || ro_keeps_jacobian(s->problem);
    const bool differenced = ro_problem_is_differenced(s->problem);
    const bool exact = !differenced && ro_solver_has_exact_products(s);
    int products = *changed ? TEST_PRODUCTS : FINAL_PRODUCTS;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        if (differenced && *changed)
            RO_TRY(ro_solver_reevaluate(s));
        RO_TRY(few ? measure_each(s, u->more) : measure_at_random(s, products, u->more));
        const change c = adopt(s, u->more, few && exact ? INFINITY : leap, 0, for_verdict);
        *changed = *changed || (few ? c.largest : c.mean * c.mean) > minor;
        if (few ? exact || c.largest < sqrt(leap) : products == FINAL_PRODUCTS && c.mean < minor)
            break;
        if (c.mean * c.mean < minor || round == MOST_ROUNDS - 2)
            products = FINAL_PRODUCTS;
    }
    return differenced && *changed ? ro_solver_reevaluate(s) : RO_OK;
}

static bool is_even(const ro_units *u)
{
    double least, most;
    gsl_stats_minmax(&least, &most, u->roots, 1, u->unknowns.count);
    return most <= sqrt(even) * least;
}

ro_status ro_survey(ro_solver *s, bool for_verdict)
{
    ro_units *u = &s->units;
    const bool was_scaled = u->scaled;
    bool changed = !was_scaled, well_scaled = u->unknowns.count == 1;
    s->progress.surveyed_at = s->result.passes;
    ro_units_update(s);
    /* Constraints are weighed in these units, which the test misjudges for a multilinear cost. */
    if (!was_scaled && !well_scaled && !ro_keeps_jacobian(s->problem) &&
        !(s->problem->constraints.count && u->unknowns.count <= FEW_UNKNOWNS))
        RO_TRY(test_scaling(s, &well_scaled));
    if (well_scaled)
        return RO_OK;
    const double typical = u->typical;
    if (!was_scaled)
        guess(s);
    const ro_status status = measure(s, for_verdict, &changed);
    if (!was_scaled && (status != RO_OK || is_even(u))) {
        u->scaled = changed = false;
        u->typical = status == RO_OK ? gsl_stats_mean(u->roots, 1, u->unknowns.count) : typical;
    }
    RO_TRY(status);
    s->restart_due = s->restart_due || (changed && ro_solver_uses_units(s));
    s->progress.survey_passes = s->result.passes - s->progress.surveyed_at;
    s->progress.surveyed_at = s->result.passes;
    return ro_survey_curvature(s);
}

/* |f(t d) + f(-t d) - 2 f(0)| along s->direction; infinite outside the domain. */
static ro_status second_difference(ro_solver *s, double t, double *bend)
{
    ro_iterate at = {.point = s->probe.point};
    double sum = 0;
    for (int sign = -1; sign <= 1; sign += 2) {
        ro_vec_scale(s->size, sign * t, s->direction, s->product);
        RO_TRY(ro_outside_is_infinite(ro_solver_try(s, s->product, &at), &at.cost));
        sum += at.cost - s->now.cost;
    }
    *bend = fabs(sum);
    return RO_OK;
}

/* The curvature along entry i, over the length at which the second difference is about `aim`. It
 * stays as it is if there is no such length. */
static ro_status bracket_curvature(ro_solver *s, size_t i, double aim, double *curvature)
{
    enum { MOST_LENGTHS = 32 };
    const ro_units *u = &s->units;
    const double shortest = sqrt(leap) * DBL_EPSILON * u->sizes[i], norm = draw_one(s, i);
    double low = 0, high = INFINITY, length = sqrt(aim / *curvature), bend;
    for (int k = 0; k < MOST_LENGTHS && norm > 0; k++) {
        length = fmax(length, shortest);
        RO_TRY(second_difference(s, length / norm, &bend));
        const bool short_of_it = bend < aim;
        if (fabs(log(bend / aim)) < log(minor) || (!short_of_it && length == shortest) ||
            high < 2 * low) {
            *curvature = isfinite(bend) && bend > 0 ? bend / length / length : *curvature;
            break;
        }
        *(short_of_it ? &low : &high) = length;
        /* Noise or a plateau tells no distance, so leap further each time. */
        const double factor = fmax(fmin(sqrt(fmax(aim / bend, bend / aim)), leap), pow(minor, k));
        length = low > 0 && high < INFINITY ? sqrt(low) * sqrt(high)
                 : short_of_it              ? length * factor
                                            : length / factor;
    }
    return RO_OK;
}

ro_status ro_survey_by_costs(ro_solver *s, bool *changed)
{
    ro_units *u = &s->units;
    const double noise = ro_units_cost_error(s);
    const double aim = fmax(sqrt(noise) * sqrt(fabs(s->now.cost)), even * minor * noise);
    *changed = false;
    if (s->method->amend || !(u->typical > 0 && aim > 0))
        return RO_OK;
    for (size_t i = 0; i < u->unknowns.count; i++) {
        const double old = ro_units_root(u, i) * ro_units_root(u, i);
        u->more[i] = old;
        if (i >= u->unknowns.curved)
            RO_TRY(bracket_curvature(s, i, aim, u->more + i));
        *changed = *changed || fabs(log(u->more[i] / old)) > log(even * minor);
    }
    if (!*changed)
        return RO_OK;
    for (size_t i = 0; i < u->unknowns.count; i++) {
        const double d = fmin(fmax(u->more[i], DBL_MIN / DBL_EPSILON), DBL_MAX * DBL_EPSILON);
        u->roots[i] = sqrt(d);
        u->compliances[i] = 1 / d;
    }
    u->scaled = s->restart_due = true;
    u->typical = 1;
    s->progress.surveyed_at = s->result.passes;
    ro_units_update(s);
    RO_TRY(ro_solver_reevaluate(s));
    return ro_survey_curvature(s);
}

/* s->probe = s->now, with its gradient from differences that are so many times as long. *agrees
 * says whether rounding explains the change in it. */
static ro_status compare_spacing(ro_solver *s, double factor, bool *agrees)
{
    const double stretch = s->units.stretch, error = ro_units_gradient_error(s) / fmin(factor, 1);
    ro_point_copy(s->now.point, s->probe.point);
    s->units.stretch *= factor;
    const ro_status status = ro_solver_evaluate(s, &s->probe);
    s->units.stretch = stretch;
    *agrees = false;
    if (status != RO_OK)
        return status == RO_UNDEFINED ? RO_OK : status;
    ro_vec_add(s->size, 1, s->probe.grad, -1, s->now.grad, s->product);
    *agrees = ro_units_dual_norm(s, s->product) <= minor * error;
    return RO_OK;
}

ro_status ro_survey_truncation(ro_solver *s, bool *negligible)
{
    return compare_spacing(s, 1 / even, negligible);
}

ro_status ro_survey_linearity(ro_solver *s, bool *changed)
{
    ro_units *u = &s->units;
    bool agrees = !s->method->amend && u->unknowns.curved == 0;
    *changed = false;
    while (agrees && minor * ro_units_central_spacing(s) < fmax(u->size, u->range)) {
        RO_TRY(compare_spacing(s, even, &agrees));
        if (agrees) {
            u->stretch *= even;
            ro_solver_move_to(s, &s->probe);
            ro_units_update(s);
            *changed = s->restart_due = true;
        }
    }
    return RO_OK;
}

ro_status ro_survey_columns(ro_solver *s, double share)
{
    if (!ro_keeps_jacobian(s->problem) || s->units.unknowns.count == 1)
        return RO_OK;
    if (!s->units.scaled) {
        guess(s);
        share = 0;
    }
    RO_TRY(measure_each(s, s->units.more));
    adopt(s, s->units.more, INFINITY, share * share, false);
    s->units.followed = true;
    return RO_OK;
}
