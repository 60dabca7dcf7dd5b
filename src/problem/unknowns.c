#include "problem/unknowns.h"

#include "geometry/leaves.h"
#include "linalg/vector.h"

#include <math.h>

#define EACH(r, m) for (const ro_run *(r) = first_run(m), *end_ = last_run(m); (r) <= end_; (r)++)

static const ro_run *first_run(const ro_manifold *m)
{
    return ro_leaf_runs(m, &(size_t){0});
}

static const ro_run *last_run(const ro_manifold *m)
{
    size_t count;
    const ro_run *runs = ro_leaf_runs(m, &count);
    return runs + count - 1;
}

static bool is_flat(const ro_run *r)
{
    return r->manifold->ops.traits & RO_FLAT;
}

ro_unknowns ro_unknowns_of(const ro_manifold *m)
{
    ro_unknowns n = {0};
    EACH (r, m) {
        n.count += r->count * (is_flat(r) ? r->manifold->sizes.tangent_size : 1);
        n.curved += is_flat(r) ? 0 : r->count;
    }
    return n;
}

/* From a number for each leaf, those of the curved ones. */
static void pick_curved(const ro_manifold *m, const double *of_leaves, double *out)
{
    EACH (r, m)
        for (size_t i = 0; !is_flat(r) && i < r->count; i++)
            *out++ = of_leaves[r->first.leaf + i * r->stride.leaf];
}

/* The magnitudes of the flat entries of the tangent vector u, or of x if u is NULL. */
static void pick_flat(const ro_point *x, const double *u, double *out)
{
    EACH (r, x->manifold) {
        const size_t size = r->manifold->sizes.tangent_size;
        const double weight = sqrt(r->weight);
        for (size_t i = 0; is_flat(r) && i < r->count; i++) {
            const ro_position at = ro_run_at(r, i);
            const double *entries = u ? u + at.tangent : x->values + at.point;
            for (size_t j = 0; j < size; j++)
                out[j] = weight * fabs(entries[j]);
            out += size;
        }
    }
}

void ro_unknowns_lengths(const ro_point *x, const double *u, double *lengths, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_unknowns n = ro_unknowns_of(x->manifold);
    if (n.count == 1) {
        *lengths = ro_point_norm(x, u, w);
        return;
    }
    if (n.curved) {
        double *squares = ro_scratch(w, ro_leaf_count(x->manifold));
        ro_leaves_inner(x, u, u, squares, w);
        pick_curved(x->manifold, squares, lengths);
        for (size_t i = 0; i < n.curved; i++)
            lengths[i] = sqrt(fabs(lengths[i]));
    }
    pick_flat(x, u, lengths + n.curved);
}

void ro_unknowns_sizes(const ro_point *x, double *sizes, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_unknowns n = ro_unknowns_of(x->manifold);
    if (n.curved) {
        double *scales = ro_scratch(w, ro_leaf_count(x->manifold));
        ro_leaves_scale(x, scales, w);
        pick_curved(x->manifold, scales, sizes);
    }
    pick_flat(x, NULL, sizes + n.curved);
}

static ro_point leaf_of(const ro_point *x, const ro_run *r, size_t index)
{
    const ro_position at = ro_run_at(r, index);
    return (ro_point){r->manifold, x->values + at.point, x->factors + at.factors};
}

/* Do a few steps of this length end where they were aimed? */
static bool is_straight(const ro_point *x, double length, ro_workspace *w)
{
    enum { DIRECTIONS = 2 };
    const double most_bend = 0.02; /* a fifth of a circle's radius bends so much */
    RO_ARENA_FRAME(&w->arena);
    const size_t size = ro_tangent_size(x->manifold);
    double *u = ro_scratch(w, size), *taken = ro_scratch(w, size);
    ro_point y = ro_point_scratch(x->manifold, w);
    for (int k = 0; k < DIRECTIONS; k++) {
        ro_point_random_tangent(x, u, w);
        ro_vec_scale(size, length / ro_point_norm(x, u, w), u, u);
        if (ro_point_retract(x, u, &y, w) != RO_OK || ro_point_difference(x, &y, taken, w) != RO_OK)
            return false;
        ro_vec_add(size, 1, taken, -1, u, taken);
        if (!(ro_point_norm(x, taken, w) <= most_bend * length))
            return false;
    }
    return true;
}

/* An open set bends at its boundary, which says nothing of its size. If no length is straight, the
 * bend is rounding; and if all are, the manifold is flat. */
static double bend_radius(const ro_point *leaf, ro_workspace *w)
{
    enum { SHORT = -2, LONG = 3, MOST_DECADES = 40 };
    const ro_manifold *m = leaf->manifold;
    if (m->ops.scale || m->stand_ins || m->original || m->sizes.dimension == 0)
        return 1;
    for (int decade = SHORT; decade >= -MOST_DECADES; decade--)
        if (is_straight(leaf, pow(10, decade), w)) {
            if (decade < SHORT)
                return pow(10, decade + 1);
            break;
        }
    const double magnitude = ro_vec_norm(m->sizes.point_size, leaf->values);
    for (int decade = LONG; pow(10, decade - 1) <= magnitude; decade++)
        if (!is_straight(leaf, pow(10, decade), w))
            return decade > LONG ? pow(10, decade) : 1;
    return 1;
}

bool ro_unknowns_radii(const ro_point *x, double *factors, ro_workspace *w)
{
    const uint64_t stream = w->rng_state; /* which a solve's own draws are to start from */
    bool any = false;
    EACH (r, x->manifold) {
        if (is_flat(r))
            continue;
        const ro_point first = leaf_of(x, r, 0);
        const double factor = bend_radius(&first, w);
        for (size_t i = 0; i < r->count; i++)
            *factors++ = factor;
        any = any || factor != 1;
    }
    w->rng_state = stream;
    return any;
}

static bool may_have_ends(const ro_run *r)
{
    return !(r->manifold->ops.traits & (RO_COMPACT | RO_DOT_METRIC));
}

/* Toward an end the metric grows, so that the same array is much longer at y. */
bool ro_unknowns_are_thrown(const ro_point *x, const double *u, const ro_point *y, ro_workspace *w)
{
    const double most_growth = 10;
    RO_ARENA_FRAME(&w->arena);
    double *here = NULL, *there = NULL;
    EACH (r, x->manifold) {
        if (may_have_ends(r) && !here) {
            ro_leaves_inner(x, u, u, here = ro_scratch(w, ro_leaf_count(x->manifold)), w);
            ro_leaves_inner(y, u, u, there = ro_scratch(w, ro_leaf_count(x->manifold)), w);
        }
        for (size_t i = 0; may_have_ends(r) && i < r->count; i++) {
            const size_t leaf = ro_run_at(r, i).leaf;
            if (here[leaf] > 0 && there[leaf] > most_growth * most_growth * here[leaf])
                return true;
        }
    }
    return false;
}

double ro_unknowns_coarseness(const ro_point *x, ro_workspace *w)
{
    double most = 0;
    EACH (r, x->manifold)
        for (size_t i = 0; may_have_ends(r) && !r->manifold->ops.scale && i < r->count; i++) {
            const ro_point leaf = leaf_of(x, r, i);
            most = fmax(most, ro_point_resolution(&leaf, w));
        }
    return most;
}

/* Each row of a matrix, times I - 2 v v^T / v^T v for v = (1, 2, 3, ...). */
static void reflect_rows(const ro_layout *matrix, double *x)
{
    const size_t p = matrix->shape[1], parts = matrix->is_complex ? 2 : 1;
    const double square = (double)p * (double)(p + 1) * (double)(2 * p + 1) / 6;
    for (size_t k = 0; k < matrix->shape[0] * parts; k++) {
        double *row = x + k / parts * parts * p + k % parts, along = 0;
        for (size_t j = 0; j < p; j++)
            along += (double)(j + 1) * row[j * parts];
        for (size_t j = 0; j < p; j++)
            row[j * parts] -= 2 * along / square * (double)(j + 1);
    }
}

bool ro_unknowns_change_basis(const ro_manifold *m, const double *x, double *y)
{
    bool any = false;
    EACH (r, m) {
        ro_layout layouts[RO_MOST_LAYOUTS];
        if (!(r->manifold->ops.traits & RO_ANY_BASIS))
            continue;
        if (!any)
            ro_vec_copy(ro_point_size(m), x, y);
        any = true;
        ro_manifold_layouts(r->manifold, layouts);
        for (size_t i = 0; i < r->count; i++)
            reflect_rows(layouts, y + ro_run_at(r, i).point);
    }
    return any;
}

void ro_unknowns_multiply(const ro_manifold *m, const double *numbers, const double *u, double *out)
{
    const double *of_flat = numbers + ro_unknowns_of(m).curved;
    EACH (r, m) {
        const size_t size = r->manifold->sizes.tangent_size;
        for (size_t i = 0; i < r->count; i++) {
            const size_t at = ro_run_at(r, i).tangent;
            if (is_flat(r)) {
                for (size_t j = 0; j < size; j++)
                    out[at + j] = of_flat[j] * u[at + j];
                of_flat += size;
            } else {
                const double number = *numbers++;
                for (size_t j = 0; j < size; j++)
                    out[at + j] = number * u[at + j];
            }
        }
    }
}

void ro_unknowns_to_origin(const ro_point *x, double *u)
{
    ro_vec_zero(x->manifold->sizes.tangent_size, u);
    EACH (r, x->manifold)
        for (size_t i = 0; is_flat(r) && i < r->count; i++) {
            const ro_position at = ro_run_at(r, i);
            ro_vec_scale(r->manifold->sizes.tangent_size, -1, x->values + at.point, u + at.tangent);
        }
}
