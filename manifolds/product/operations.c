/* The operations of a product, leaf by leaf, under the metric sum w_i <u_i, v_i>. Numbers are
 * gathered first and then added in their order, so a result has the same bits on any number of
 * threads. */
#include "manifolds/product/operations.h"

#include "linalg/vector.h"

#include <math.h>

enum { LEAST_TERMS = 512 }; /* gathered at once, so that small products fill the vector lanes */

size_t ro_product_scratch(const ro_tree *tree)
{
    return ro_max(tree->total.leaf, LEAST_TERMS) + RO_ARENA_ALIGNMENT;
}

/* Inner products add; lengths add as squares. */
static ro_status gather(ro_operation op, const ro_many *b, ro_workspace *w)
{
    const size_t leaves = ro_leaf_count(b->manifold), block = ro_max(LEAST_TERMS / leaves, 1);
    const ro_strided terms = {ro_scratch(w, ro_min(block, b->count) * leaves), leaves};
    for (size_t first = 0; first < b->count; first += block) {
        ro_many some = ro_many_slice(b, first, ro_min(block, b->count - first));
        some.out = terms;
        RO_TRY(ro_leaves_run(op, &some, w));
        for (size_t i = 0; i < some.count; i++) {
            double *t = ro_item(terms, i), sum = 0;
            ro_leaves_weigh_numbers(b->manifold, op == RO_OP_INNER ? 1 : 0.5, t);
            for (size_t k = 0; op == RO_OP_INNER && k < leaves; k++)
                sum += t[k];
            *ro_item(b->out, first + i) = op == RO_OP_INNER ? sum : ro_vec_norm(leaves, t);
        }
    }
    return RO_OK;
}

static ro_status run(ro_operation op, const ro_many *b, ro_workspace *w)
{
    if (op == RO_OP_INNER || op == RO_OP_DIST || op == RO_OP_SCALE || op == RO_OP_RESOLUTION)
        return gather(op, b, w);
    RO_TRY(ro_leaves_run(op, b, w));
    if (op == RO_OP_CONVERT_GRADIENT || op == RO_OP_CONVERT_HESSIAN || op == RO_OP_APPLY_HESSIAN ||
        op == RO_OP_RANDOM_TANGENT)
        for (size_t i = 0; i < b->count; i++)
            ro_leaves_weigh_vector(b->manifold, op == RO_OP_RANDOM_TANGENT ? -0.5 : -1,
                                   ro_item(b->out, i));
    return RO_OK;
}

/* One point is a batch of one. */
static ro_status run_single(ro_operation op, const ro_point *x, const ro_point *y, const double *in,
                            double *out, ro_workspace *w)
{
    return run(op,
               &(ro_many){x->manifold,
                          1,
                          ro_point_repeated(x),
                          ro_point_repeated(y ? y : x),
                          {ro_strided_of(in, 0)},
                          .out = {out, 0}},
               w);
}

/* The operations come in a few shapes: (x); (x, z) -> u; (x, u) -> y; (x, y) -> u; (x, y, u) -> v;
 * and the Hessian's. */
#define TEST(name, op)                                                                             \
    static ro_status run_##name(const ro_point *x, ro_workspace *w)                                \
    {                                                                                              \
        return run_single(op, x, NULL, NULL, NULL, w);                                             \
    }
#define CONVERSION(name, op)                                                                       \
    static void run_##name(const ro_point *x, const double *z, double *u, ro_workspace *w)         \
    {                                                                                              \
        run_single(op, x, NULL, z, u, w);                                                          \
    }
#define STEP(name, op)                                                                             \
    static ro_status run_##name(const ro_point *x, const double *u, double *y, ro_workspace *w)    \
    {                                                                                              \
        return run_single(op, x, NULL, u, y, w);                                                   \
    }
#define AIM(name, op)                                                                              \
    static ro_status run_##name(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)  \
    {                                                                                              \
        return run_single(op, x, y, NULL, u, w);                                                   \
    }
#define CARRY(name, op)                                                                            \
    static ro_status run_##name(const ro_point *x, const ro_point *y, const double *u, double *v,  \
                                ro_workspace *w)                                                   \
    {                                                                                              \
        return run_single(op, x, y, u, v, w);                                                      \
    }
#define HESSIAN(name, op)                                                                          \
    static ro_status run_##name(const ro_point *x, const double *egrad, const double *ehess,       \
                                const double *u, double *hess, ro_workspace *w)                    \
    {                                                                                              \
        const ro_many b = {                                                                        \
            x->manifold, 1, ro_point_repeated(x),                                                  \
            .in = {ro_strided_of(egrad, 0), ro_strided_of(ehess, 0), ro_strided_of(u, 0)},         \
            .out = {hess, 0}};                                                                     \
        return run(op, &b, w);                                                                     \
    }

TEST(contains, RO_OP_CONTAINS)
TEST(probe, RO_OP_PROBE)
CONVERSION(project, RO_OP_PROJECT)
CONVERSION(convert_gradient, RO_OP_CONVERT_GRADIENT)
CONVERSION(prepare_hessian, RO_OP_PREPARE_HESSIAN)
STEP(retract, RO_OP_RETRACT)
STEP(exp, RO_OP_EXP)
AIM(difference, RO_OP_DIFFERENCE)
AIM(inverse_retract, RO_OP_INVERSE_RETRACT)
AIM(log, RO_OP_LOG)
AIM(dist, RO_OP_DIST)
CARRY(transport, RO_OP_TRANSPORT)
CARRY(parallel_transport, RO_OP_PARALLEL_TRANSPORT)
HESSIAN(convert_hessian, RO_OP_CONVERT_HESSIAN)
HESSIAN(apply_hessian, RO_OP_APPLY_HESSIAN)

static double run_inner(const ro_point *x, const double *u, const double *v, ro_workspace *w)
{
    double product = 0;
    const ro_many b = {x->manifold, 1, ro_point_repeated(x),
                       .in = {ro_strided_of(u, 0), ro_strided_of(v, 0)}, .out = {&product, 0}};
    run(RO_OP_INNER, &b, w);
    return product;
}

static ro_status factor(const ro_manifold *m, const double *x, double *factors, ro_workspace *w)
{
    return run_single(RO_OP_FACTOR, &(ro_point){m, (double *)x, factors}, NULL, NULL, NULL, w);
}

static ro_status random_point(const ro_manifold *m, double *x, ro_workspace *w)
{
    return run(RO_OP_RANDOM_POINT, &(ro_many){m, 1, .out = {x, 0}}, w);
}

static ro_status project_point(const ro_manifold *m, const double *z, double *x, ro_workspace *w)
{
    return run(RO_OP_PROJECT_POINT, &(ro_many){m, 1, .in = {ro_strided_of(z, 0)}, .out = {x, 0}},
               w);
}

static void random_tangent(const ro_point *x, double *u, ro_workspace *w)
{
    run_single(RO_OP_RANDOM_TANGENT, x, NULL, NULL, u, w);
}

static double scale(const ro_point *x, ro_workspace *w)
{
    double whole = 0;
    run_single(RO_OP_SCALE, x, NULL, NULL, &whole, w);
    return whole;
}

static double resolution(const ro_point *x, ro_workspace *w)
{
    double whole = 0;
    run_single(RO_OP_RESOLUTION, x, NULL, NULL, &whole, w);
    return whole;
}

/* The bases of the factors, one after another. */
static void basis(const ro_point *x, double *vectors, ro_workspace *w)
{
    const ro_tree *tree = x->manifold->tree;
    const size_t row = tree->total.tangent;
    ro_vec_zero(x->manifold->sizes.dimension * row, vectors);
    for (const ro_run *part = tree->parts; part < tree->parts + tree->part_count; part++)
        for (size_t i = 0; i < part->count; i++) {
            const ro_manifold_sizes *sizes = &part->manifold->sizes;
            const size_t size = sizes->tangent_size;
            const ro_position at = ro_run_at(part, i);
            /* It is written without gaps, and then spread from the last vector back. */
            ro_point_basis(
                &(ro_point){part->manifold, x->values + at.point, x->factors + at.factors}, vectors,
                w);
            for (size_t k = sizes->dimension; k-- > 0;) {
                double *from = vectors + k * size, *to = vectors + k * row + at.tangent;
                ro_vec_scale(size, 1 / sqrt(part->weight), from, from);
                ro_vec_copy(size, from, to);
                ro_vec_zero(ro_min(size, (size_t)(to - from)), from);
            }
            vectors += sizes->dimension * row;
        }
}

ro_manifold_ops ro_product_operations(void)
{
    ro_manifold_ops ops = {.size = sizeof ops,
                           .contains = run_contains,
                           .random_point = random_point,
                           .inner = run_inner,
                           .project = run_project,
                           .convert_gradient = run_convert_gradient,
                           .retract = run_retract,
                           .factor = factor,
                           .probe = run_probe,
                           .scale = scale,
                           .random_tangent = random_tangent,
                           .transport = run_transport,
                           .difference = run_difference,
                           .exp = run_exp,
                           .log = run_log,
                           .dist = run_dist,
                           .parallel_transport = run_parallel_transport,
                           .inverse_retract = run_inverse_retract,
                           .convert_hessian = run_convert_hessian,
                           .project_point = project_point,
                           .basis = basis,
                           .resolution = resolution,
                           .prepare_hessian = run_prepare_hessian,
                           .apply_hessian = run_apply_hessian};
    for (size_t op = 0; op <= RO_OP_PARALLEL_TRANSPORT; op++)
        ops.many[op] = op == RO_OP_BASIS ? NULL : run;
    return ops;
}
