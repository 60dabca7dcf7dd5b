#include "solvers/driver/method.h"

#include <float.h>

/* Under this many roundings, a length is not worth telling from 0. */
static const double resolved = 1e4 * DBL_EPSILON;
/* A difference moves a curved unknown by at most this share of its size, unless noise needs more.
 */
static const double nearly_straight = 1e-3;
/* A cautious one moves a flat entry by its size over this, and so keeps its sign. */
static const double caution = 10;
/* No tolerance asks for less than this share of an entry; and a step under the next changes none.
 */
static const double finest = 16 * DBL_EPSILON, lost = DBL_EPSILON / 4;
/* The cost can make an entry's unit this much less than its size, and than the way it has come. */
static const double least_unit = 1e-3;
/* A step under this share of the gradient's noise is as good as none. */
static const double lost_in_noise = 0.1;

ro_units ro_units_allocate(ro_solver *s)
{
    ro_units units = {.unknowns = ro_unknowns_of(s->problem->manifold), .stretch = 1};
    const size_t count = units.unknowns.count;
    double **const arrays[] = {&units.roots, &units.compliances, &units.sizes, &units.numbers,
                               &units.more};
    const size_t kinds = sizeof arrays / sizeof *arrays;
    double *block = ro_store_array(&s->store, kinds * count, sizeof(double));
    for (size_t i = 0; block && i < kinds; i++)
        *arrays[i] = block + i * count;
    units.radii = ro_store_array(&s->store, units.unknowns.curved, sizeof(double));
    if (units.unknowns.curved < count)
        units.start_to_origin = ro_store_vector(&s->store);
    return units;
}

static void take_sizes(ro_solver *s)
{
    ro_units *u = &s->units;
    ro_unknowns_sizes(s->now.point, u->sizes, s->w);
    if (u->resized)
        ro_vec_combine(RO_TIMES, u->unknowns.curved, u->sizes, u->radii, u->sizes);
}

void ro_units_begin(ro_solver *s)
{
    s->units.resized = !s->problem->traits && ro_unknowns_radii(s->now.point, s->units.radii, s->w);
    take_sizes(s);
    if (s->units.start_to_origin)
        ro_unknowns_to_origin(s->now.point, s->units.start_to_origin);
}

double ro_solver_point_size(const ro_solver *s)
{
    const ro_units *u = &s->units;
    return u->resized ? ro_vec_norm(u->unknowns.count, u->sizes)
                      : ro_point_scale(s->now.point, s->w);
}

double ro_units_dual_norm(ro_solver *s, const double *g)
{
    const ro_units *u = &s->units;
    if (!u->scaled)
        return u->typical > 0 ? ro_solver_norm(s, g) / u->typical : 0;
    RO_ARENA_FRAME(&s->w->arena);
    double *lengths = ro_scratch(s->w, u->unknowns.count);
    ro_unknowns_lengths(s->now.point, g, lengths, s->w);
    ro_vec_combine(RO_OVER, u->unknowns.count, lengths, u->roots, lengths);
    return ro_vec_norm(u->unknowns.count, lengths);
}

void ro_units_update(ro_solver *s)
{
    ro_units *u = &s->units;
    ro_progress *p = &s->progress;
    const size_t count = u->unknowns.count, curved = u->unknowns.curved;
    double longest_curved = 0;
    take_sizes(s);
    for (size_t i = 0; i < count; i++)
        u->numbers[i] = ro_units_root(u, i) * u->sizes[i];
    for (size_t i = 0; i < curved; i++)
        longest_curved = u->numbers[i] > longest_curved ? u->numbers[i] : longest_curved;
    u->flat_size = ro_vec_norm(count - curved, u->numbers + curved);
    u->size = hypot(u->flat_size, ro_vec_norm(curved, u->numbers));
    u->gradient = s->now.grad ? ro_units_dual_norm(s, s->now.grad) : 0;

    /* A cost far above all that the unknowns can change is mostly a constant. */
    const double root_of_cost = sqrt(fabs(s->now.cost));
    const double fall = fmax(sqrt(fabs(p->first_cost - s->now.cost)), u->gradient);
    u->level = fmin(root_of_cost, fmax(fmax(u->size, fall), sqrt(resolved) * root_of_cost));
    u->travel = fmax(fall, u->level);
    const double extent = fmax(hypot(u->size, u->level), u->gradient);
    u->range = fmax(fmax(fmin(u->travel, extent), longest_curved), resolved * u->size);
    u->span = fmin(u->range, fmax(u->size, fall));
}

/* A cost near 0 may be the difference of large numbers, which its curvature betrays. */
double ro_units_cost_error(const ro_solver *s)
{
    const ro_units *u = &s->units;
    const double terms = fabs(s->now.cost) + u->range * u->range + u->size * u->level;
    return fmax(DBL_EPSILON * terms, s->progress.cost_noise);
}

double ro_units_central_spacing(const ro_solver *s)
{
    const ro_units *u = &s->units;
    return fmin(u->stretch * cbrt(ro_units_cost_error(s)) * cbrt(u->range),
                fmax(u->size, u->range));
}

double ro_units_gradient_error(const ro_solver *s)
{
    const ro_units *u = &s->units;
    if (!ro_problem_is_differenced(s->problem))
        return fmax(DBL_EPSILON * hypot(u->size, u->range), s->progress.gradient_noise);
    /* Each entry has the noise of two costs, over twice the spacing. */
    const double entries = (double)ro_manifold_dimension(s->problem->manifold);
    const double error = fmax(ro_units_cost_error(s), s->progress.cost_noise * sqrt(entries / 2));
    return fmax(error / ro_units_central_spacing(s), s->progress.gradient_noise);
}

double ro_units_multiple(ro_solver *s, const ro_point *x, const double *u, double length,
                         double share)
{
    RO_ARENA_FRAME(&s->w->arena);
    const ro_units *units = &s->units;
    double *lengths = ro_scratch(s->w, units->unknowns.count), longest = 0, bend = 0;
    ro_unknowns_lengths(x, u, lengths, s->w);
    for (size_t i = 0; i < units->unknowns.count; i++) {
        const double scaled = ro_units_root(units, i) * lengths[i];
        longest = scaled > longest ? scaled : longest;
    }
    for (size_t i = 0; i < units->unknowns.curved; i++)
        if (units->sizes[i] > 0 && lengths[i] > bend * units->sizes[i])
            bend = lengths[i] / units->sizes[i];
    /* A curved unknown that shrinks to a point, as a symmetric matrix may, has no size to go by. */
    return fmin(length / longest, fmax(share / bend, resolved * length / longest));
}

double ro_units_difference(ro_solver *s, const ro_point *x, const double *u, double length)
{
    const double needed = s->progress.noisy ? length / s->units.range : 0;
    return ro_units_multiple(s, x, u, length, fmax(nearly_straight, needed));
}

ro_spacing ro_units_spacing(void *solver, const ro_point *x, const double *u)
{
    ro_solver *s = solver;
    const ro_units *units = &s->units;
    RO_ARENA_FRAME(&s->w->arena);
    double *lengths = ro_scratch(s->w, units->unknowns.count), cautious = INFINITY;
    ro_unknowns_lengths(x, u, lengths, s->w);
    for (size_t i = units->unknowns.curved; i < units->unknowns.count; i++)
        if (units->sizes[i] < cautious * lengths[i])
            cautious = units->sizes[i] / lengths[i];
    if (!(units->typical > 0 && units->range > 0)) {
        for (size_t i = 0; i < units->unknowns.curved; i++)
            if (units->sizes[i] < cautious * lengths[i])
                cautious = units->sizes[i] / lengths[i];
        const double blind = cbrt(DBL_EPSILON) * ro_solver_point_size(s);
        return (ro_spacing){units->resized ? blind / ro_point_norm(x, u, s->w) : 0,
                            cautious * nearly_straight, sqrt(fabs(s->now.cost))};
    }
    return (ro_spacing){ro_units_difference(s, x, u, ro_units_central_spacing(s)),
                        units->stretch > 1 ? 0 : cautious / caution, units->range};
}

void ro_units_draw(ro_solver *s, int power, double *u)
{
    enum { LONG_VECTOR = 1 << 14 }; /* on which normal deviates would take longer than a pass */
    RO_ARENA_FRAME(&s->w->arena);
    ro_units *units = &s->units;
    const ro_manifold *m = s->problem->manifold;
    if (s->size < LONG_VECTOR) {
        ro_point_random_tangent(s->now.point, u, s->w);
    } else {
        double *z = ro_scratch(s->w, ro_ambient_size(m));
        for (size_t i = 0; i < ro_ambient_size(m); i++)
            z[i] = ro_random_uniform(s->w) - 0.5;
        ro_point_project(s->now.point, z, u, s->w);
    }
    /* Equal lengths would cancel exactly in a row of a Laplacian. */
    double *numbers = units->numbers;
    ro_unknowns_lengths(s->now.point, u, numbers, s->w);
    for (size_t i = 0; i < units->unknowns.count; i++) {
        const double root = units->scaled ? units->roots[i] : 1;
        const double length = (0.5 + ro_random_uniform(s->w)) * (power > 0 ? root : 1 / root);
        numbers[i] = numbers[i] > 0 ? length / numbers[i] : 0;
    }
    ro_unknowns_multiply(m, numbers, u, u);
}

/* A search finds half the digits, and so tells an entry from 0 only to its tolerance. */
ro_gauge ro_units_gauge(const ro_solver *s)
{
    const ro_units *u = &s->units;
    if (ro_method_searches(s->method))
        return (ro_gauge){fmin(u->span, u->size), false, false};
    return (ro_gauge){sqrt(fmin(s->progress.tol, 1)) * u->span, false, false};
}

ro_gauge ro_units_coarse_gauge(const ro_solver *s)
{
    return (ro_gauge){s->units.span, false, true};
}

/* Of unknown i. No entry is asked for more digits than it has. */
static inline double unit_of(const ro_solver *s, ro_gauge gauge, size_t i)
{
    const ro_units *u = &s->units;
    const double root = ro_units_root(u, i), size = u->sizes[i];
    if (root == 0 || (i < u->unknowns.curved && !gauge.lenient)) {
        const double vanished =
            (gauge.coarse && u->unknowns.count == 1 ? 1 : DBL_EPSILON) * s->progress.least_scale;
        return size > vanished ? size : vanished;
    }
    if (gauge.floor == 0 && size == 0) /* at an exact minimum of 0, at the origin */
        return s->progress.least_scale;
    if (gauge.floor > size * root)
        return gauge.floor / root;
    if (gauge.lenient || gauge.coarse || u->level >= size * root)
        return size;
    const double way = least_unit * fmin(u->travel, size * root);
    return fmax(fmax(fmax(u->level, way), gauge.floor) / root,
                fmin(1, finest / s->progress.tol) * size);
}

double ro_units_largest(const ro_solver *s, ro_gauge gauge, const double *lengths)
{
    double largest = 0;
    for (size_t i = 0; i < s->units.unknowns.count; i++) {
        const double unit = unit_of(s, gauge, i);
        if (!(lengths[i] <= largest * unit) && lengths[i] != 0)
            largest = isnan(lengths[i]) ? INFINITY : fmax(largest, lengths[i] / unit);
    }
    return largest;
}

void ro_solver_to_sizes(ro_solver *s, double *u)
{
    const ro_gauge gauge = ro_units_gauge(s);
    for (size_t i = 0; i < s->units.unknowns.count; i++)
        s->units.numbers[i] = unit_of(s, gauge, i);
    ro_unknowns_multiply(s->problem->manifold, s->units.numbers, u, u);
}

double ro_units_measure(ro_solver *s, ro_gauge gauge, const double *u)
{
    ro_unknowns_lengths(s->now.point, u, s->units.numbers, s->w);
    return ro_units_largest(s, gauge, s->units.numbers);
}

double ro_solver_relative_step(ro_solver *s, const double *u)
{
    return ro_units_measure(s, ro_units_gauge(s), u);
}

bool ro_solver_uses_units(const ro_solver *s)
{
    return s->units.scaled && s->settings.scaling == RO_SCALING_AUTO;
}

void ro_solver_scale(ro_solver *s, const double *u, double *out)
{
    if (ro_solver_uses_units(s))
        ro_unknowns_multiply(s->problem->manifold, s->units.compliances, u, out);
    else if (out != u)
        ro_vec_copy(s->size, u, out);
}

void ro_solver_shapes(ro_solver *s, double *shapes)
{
    const ro_units *u = &s->units;
    const bool used = ro_solver_uses_units(s);
    double softest = INFINITY;
    for (size_t i = 0; used && i < u->unknowns.count; i++)
        softest = fmin(softest, u->roots[i]);
    for (size_t i = 0; i < u->unknowns.count; i++)
        shapes[i] = used ? softest / u->roots[i] : 1;
}

static void reshape(ro_solver *s, bool undo, double *u)
{
    double *numbers = s->units.numbers;
    if (!ro_solver_uses_units(s))
        return;
    ro_solver_shapes(s, numbers);
    for (size_t i = 0; undo && i < s->units.unknowns.count; i++)
        numbers[i] = 1 / numbers[i];
    ro_unknowns_multiply(s->problem->manifold, numbers, u, u);
}

void ro_solver_shape(ro_solver *s, double *u)
{
    reshape(s, false, u);
}

void ro_solver_unshape(ro_solver *s, double *u)
{
    reshape(s, true, u);
}

/* The start counts too, or steps toward the origin would shrink with the point. */
double ro_solver_length_scale(ro_solver *s)
{
    const double size = fmax(ro_solver_point_size(s), s->progress.least_scale);
    return size > 0 ? size : 1;
}

double ro_solver_long_step(ro_solver *s, const double *d)
{
    const ro_units *u = &s->units;
    if (u->scaled && u->range > 0)
        return ro_units_multiple(s, s->now.point, d, fmax(u->size, u->range), 1);
    const double whole = ro_solver_length_scale(s) / ro_solver_norm(s, d);
    /* A few factors of many may take all of that step, and be thrown where the cost is flat. */
    return u->unknowns.curved > 1 && u->range > 0
               ? fmin(whole, ro_units_multiple(s, s->now.point, d, fmax(u->size, u->range), 1))
               : whole;
}

bool ro_solver_negligible(ro_solver *s, double length)
{
    return !(length > lost * ro_solver_point_size(s));
}

bool ro_solver_is_lost(ro_solver *s, double t, const double *d)
{
    const ro_units *u = &s->units;
    const double length = t * ro_solver_norm(s, d);
    if (s->progress.noisy &&
        t < ro_units_multiple(s, s->now.point, d, lost_in_noise * s->progress.gradient_noise, 1))
        return true;
    if (!s->examiner || u->unknowns.count == 1 || !(length > 0))
        return ro_solver_negligible(s, length);
    if (length > DBL_EPSILON * ro_vec_norm(u->unknowns.count, u->sizes))
        return false;
    /* An entry at 0 moves by any step, but the cost does not follow it so far. */
    const ro_gauge gauge = {sqrt(resolved) * u->range, true, false};
    return !(t * ro_units_measure(s, gauge, d) > lost);
}
