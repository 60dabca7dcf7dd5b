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
