/* The laws of the entries that describe a manifold, or give another way to one of its results. */
#include "check/conformance.h"

#include "geometry/many.h"
#include "linalg/vector.h"

#include <math.h>

enum {
    LARGEST_DIMENSION = 100, /* for a basis, whose test takes its square in inner products */
    LARGEST_POINT = 2000     /* for batches, beyond which the draws alone would be slow */
};

static double basis_is_orthonormal(ro_trial *t)
{
    const size_t dimension = t->m->sizes.dimension, size = t->m->sizes.tangent_size;
    if (dimension > LARGEST_DIMENSION)
        return 0;
    double *basis = ro_scratch(t->store, dimension * size), worst = 0;
    ro_point_basis(&t->x, basis, t->w);
    for (size_t i = 0; i < dimension; i++) {
        RO_ARENA_FRAME(&t->store->arena);
        worst = ro_worse(worst, ro_trial_normal_part(t, &t->x, basis + i * size));
        for (size_t j = 0; j <= i; j++)
            worst = ro_worse(
                worst,
                fabs(ro_point_inner(&t->x, basis + i * size, basis + j * size, t->w) - (i == j)));
    }
    return worst;
}

/* The move of the projection of z from x, over the size of x. */
static double projection_moves(ro_trial *t, const double *z)
{
    const size_t size = t->m->sizes.point_size;
    double *y = ro_trial_zeros(t);
    ro_point member = ro_point_scratch(t->m, t->store);
    if (ro_trial_note(t, ro_project_point(t->m, z, y)))
        ro_trial_note(t, ro_point_set(&member, y, t->w));
    return ro_trial_mismatch(t, size, y, t->x.values, ro_vec_norm(size, t->x.values));
}

static double projection_keeps_points(ro_trial *t)
{
    return t->m->ops.project_point ? projection_moves(t, t->x.values) : 0;
}

/* As a multiple of the error, which is of four decimals. */
static double projection_mends_points(ro_trial *t)
{
    const double error = 1e-4;
    double *z = ro_trial_noise(t);
    for (size_t i = 0; i < t->m->sizes.point_size; i++)
        z[i] = t->x.values[i] * (1 + error * z[i]);
    return t->m->ops.project_point ? projection_moves(t, z) / error : 0;
}

static double traits_hold(ro_trial *t)
{
    const ro_manifold_sizes *s = &t->m->sizes;
    double error = 0;
    if (t->m->ops.traits & (RO_DOT_METRIC | RO_FLAT))
        error =
            fabs(ro_point_inner(&t->x, t->u, t->v, t->w) - ro_vec_dot(s->tangent_size, t->u, t->v));
    if (!(t->m->ops.traits & RO_FLAT))
        return error;
    if (s->dimension != s->point_size || s->tangent_size != s->point_size)
        return INFINITY;
    const ro_point y = ro_trial_move(t, ro_point_retract, &t->x, t->step, t->u);
    const double *sum = ro_trial_mix(t, 1, t->x.values, t->step, t->u);
    return ro_worse(error, ro_trial_mismatch(t, s->point_size, y.values, sum, t->scale));
}

static double layouts_fit(ro_trial *t)
{
    ro_layout layouts[RO_MOST_LAYOUTS];
    const size_t count = ro_manifold_layouts(t->m, layouts), size = t->m->sizes.point_size;
    double misfits = 0;
    for (const ro_layout *l = layouts; l < layouts + count; l++) {
        size_t entries = l->is_complex ? 2 : 1, end = l->offset + entries;
        for (size_t axis = 0; axis < l->axes; axis++) {
            entries *= l->shape[axis];
            end += (l->shape[axis] - 1) * l->strides[axis];
        }
        misfits += l == layouts ? entries != size || end != size : !l->name || end > size;
    }
    return misfits;
}

static double resolution_is_small(ro_trial *t)
{
    ro_workspace *w;
    if (!ro_trial_note(t, ro_workspace_borrow(&w, t->m))) /* with room for the default */
        return 0;
    const double resolution = ro_point_resolution(&t->x, w);
    ro_workspace_return(w, t->m);
    return resolution >= 0 ? resolution / t->scale : INFINITY;
}

static double hessian_steps_agree(ro_trial *t)
{
    const size_t size = t->m->sizes.tangent_size;
    const double *egrad = ro_trial_noise(t), *ehess = ro_trial_noise(t);
    double *prepared = ro_trial_zeros(t), *got = ro_trial_zeros(t), *want = ro_trial_zeros(t);
    ro_point_prepare_hessian(&t->x, egrad, prepared, t->w);
    ro_trial_note(t, ro_point_apply_hessian(&t->x, prepared, ehess, t->u, got, t->w));
    ro_trial_note(t, ro_point_convert_hessian(&t->x, egrad, ehess, t->u, want, t->w));
    return ro_trial_mismatch(t, size, got, want, ro_vec_norm(size, want) + ro_vec_norm(size, t->u));
}

/* ---- The batched entries */

enum { ITEMS = RO_MOST_LANES + 3 }; /* full packs of lanes, and a rest */

/* Items with a gap after each. */
static ro_strided spaced(ro_trial *t, size_t size)
{
    const ro_strided array = {ro_scratch(t->store, ITEMS * (size + 1)), size + 1};
    ro_vec_zero(ITEMS * array.stride, array.values);
    return array;
}

static ro_strided_points spaced_points(ro_trial *t)
{
    return (ro_strided_points){spaced(t, t->m->sizes.point_size),
                               spaced(t, t->m->sizes.factors_size)};
}

/* Different points near x, each with a neighbour y and three tangent vectors. */
static ro_many draw_items(ro_trial *t)
{
    const size_t longest = ro_trial_longest(t->m), size = t->m->sizes.tangent_size;
    const ro_many b = {t->m, ITEMS, spaced_points(t), spaced_points(t),
                       .in = {spaced(t, longest), spaced(t, longest), spaced(t, longest)}};
    for (size_t i = 0; i < ITEMS; i++) {
        RO_ARENA_FRAME(&t->store->arena);
        ro_point x = ro_item_point(t->m, b.x, i), y = ro_item_point(t->m, b.y, i);
        const ro_point moved =
            ro_trial_move(t, ro_point_retract, &t->x, t->step * (double)i / ITEMS, t->u);
        ro_point_copy(&moved, &x);
        for (size_t k = 0; k < 3; k++) {
            ro_point_random_tangent(&x, ro_item(b.in[k], i), t->w);
            ro_vec_scale(size, t->step / 4, ro_item(b.in[k], i), ro_item(b.in[k], i));
        }
        const ro_point neighbour = ro_trial_move(t, ro_point_retract, &x, 1, ro_item(b.in[1], i));
        ro_point_copy(&neighbour, &y);
    }
    return b;
}

/* Whether the operation exists, and has a result that can be compared. */
static bool is_comparable(const ro_manifold *m, ro_operation op)
{
    static const unsigned needs[RO_MOST_OPERATIONS] = {
        [RO_OP_CONVERT_HESSIAN] = RO_HAS_HESSIAN,
        [RO_OP_APPLY_HESSIAN] = RO_HAS_HESSIAN,
        [RO_OP_EXP] = RO_HAS_EXP,
        [RO_OP_INVERSE_RETRACT] = RO_HAS_INVERSE_RETRACTION,
        [RO_OP_LOG] = RO_HAS_LOG,
        [RO_OP_DIST] = RO_HAS_DIST,
        [RO_OP_PARALLEL_TRANSPORT] = RO_HAS_PARALLEL_TRANSPORT};
    return m->ops.many[op] && !(needs[op] & ~ro_manifold_capabilities(m)) &&
           op != RO_OP_RANDOM_POINT && op != RO_OP_RANDOM_TANGENT &&
           (op != RO_OP_PROJECT_POINT || m->ops.project_point) &&
           (op != RO_OP_BASIS || m->sizes.dimension <= LARGEST_DIMENSION) &&
           (op != RO_OP_FACTOR || m->ops.factor);
}

static double batch_agrees(ro_trial *t, ro_operation op, ro_many b)
{
    RO_ARENA_FRAME(&t->store->arena);
    const ro_manifold_sizes *s = &t->m->sizes;
    const size_t size = op == RO_OP_FACTOR
                            ? s->factors_size
                            : (op == RO_OP_BASIS ? s->dimension : 1) * ro_trial_longest(t->m);
    const ro_strided got = spaced(t, size), want = spaced(t, size);
    ro_strided *out = op == RO_OP_FACTOR ? &b.x.factors : &b.out;
    if (op == RO_OP_PROJECT_POINT)
        b.in[0] = b.y.values;
    *out = want;
    for (size_t i = 0; i < ITEMS; i++)
        ro_trial_note(t, ro_many_item(op, &b, i, t->w));
    *out = got;
    const size_t mark = t->w->arena.used, all = ITEMS * got.stride;
    ro_trial_note(t, t->m->ops.many[op](op, &b, t->w));
    ro_arena_release(&t->w->arena, mark);
    ro_vec_add(all, 1, got.values, -1, want.values, got.values);
    const double miss = ro_vec_norm(all, got.values);
    return miss == 0 ? 0 : miss / (ro_vec_norm(all, want.values) + 1e-3 * t->step);
}

static double batches_agree(ro_trial *t)
{
    if (t->m->sizes.point_size > LARGEST_POINT)
        return 0;
    const ro_many b = draw_items(t);
    double worst = 0;
    for (ro_operation op = RO_OP_FACTOR; op <= RO_OP_PARALLEL_TRANSPORT; op++)
        if (is_comparable(t->m, op))
            worst = ro_worse(worst, batch_agrees(t, op, b));
    return worst;
}

size_t ro_structural_vectors(const ro_manifold *m)
{
    enum { OPERANDS = 9 }; /* two points with their factors, three inputs and two outputs */
    const size_t basis = m->sizes.dimension <= LARGEST_DIMENSION ? m->sizes.dimension : 0;
    return m->sizes.point_size <= LARGEST_POINT ? ITEMS * (OPERANDS + 2 * basis) : basis;
}

#define EXACT 1e-9

const ro_law_rule ro_structural_laws[] = {
    {"traits", "are true", traits_hold, EXACT, 0},
    {"layouts", "lie within a point, and the first fills it", layouts_fit, 0, 0},
    {"basis", "is tangent and orthonormal", basis_is_orthonormal, EXACT, 0},
    {"project_point", "keeps points", projection_keeps_points, EXACT, 0},
    {"project_point", "takes a nearly valid point to one nearby", projection_mends_points, 100, 0},
    {"resolution", "is small beside `scale`", resolution_is_small, 1e-6, 0},
    {"apply_hessian", "agrees with `convert_hessian`", hessian_steps_agree, EXACT, RO_HAS_HESSIAN},
    {"many", "agrees with the operations on one point", batches_agree, EXACT, 0},
    {0}};
