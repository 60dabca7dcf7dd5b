/* Orthonormal coordinates in the tangent space of a reference point. Each metric has an isometry
 * that flattens a tangent vector to a Hermitian matrix under Frobenius's metric. */
#include "manifolds/spd/chart.h"

#include "geometry/many.h"
#include "linalg/polar.h"
#include "linalg/vector.h"
#include "manifolds/shape.h"

#include <riemopt/geodesic.h>

typedef struct {
    ro_point reference;
    ro_mat root, inverse_root; /* of the reference, for the affine-invariant metric */
    const double *in;
    double *out;
} job;

static ro_cone_metric metric_of(const ro_manifold *m)
{
    return ((const ro_cone *)m->data)->metric;
}

static bool is_charted(const ro_manifold *m)
{
    return metric_of(m) == RO_LOG_EUCLIDEAN || metric_of(m) == RO_LOG_CHOLESKY;
}

static void flatten(const job *j, ro_mat U, ro_arena *a)
{
    const ro_point *x = &j->reference;
    if (j->root.v)
        ro_mat_congruence(j->inverse_root, U, U, a);
    else
        (is_charted(x->manifold) ? ro_chart_of(x->manifold)->push : ro_bures_flatten)(x, U, a);
}

static void unflatten(const job *j, ro_mat W, ro_arena *a)
{
    const ro_point *x = &j->reference;
    if (j->root.v)
        ro_mat_congruence(j->root, W, W, a);
    else
        (is_charted(x->manifold) ? ro_chart_of(x->manifold)->pull : ro_bures_unflatten)(x, W, a);
}

static void write_triangle(ro_mat W, double *c)
{
    for (size_t i = 0; i < W.rows; i++) {
        const size_t rest = (W.cols - i - 1) * W.field;
        *c++ = *ro_mat_at(W, i, i);
        ro_vec_scale(rest, M_SQRT2, ro_mat_at(W, i, i + 1), c);
        c += rest;
    }
}

static void read_triangle(const double *c, ro_mat W)
{
    ro_mat_zero(W);
    for (size_t i = 0; i < W.rows; i++) {
        const size_t rest = (W.cols - i - 1) * W.field;
        *ro_mat_at(W, i, i) = *c++;
        ro_vec_scale(rest, M_SQRT2, c, ro_mat_at(W, i, i + 1));
        c += rest;
    }
    ro_mat_sym(W); /* halves the entries off the diagonal */
}

static ro_status encode(void *context, size_t first, size_t count, ro_workspace *w)
{
    const job *j = context;
    const ro_manifold *m = j->reference.manifold;
    double *u = ro_scratch(w, count * m->sizes.tangent_size);
    ro_many b = {m, count, ro_point_repeated(&j->reference), .out = {u, m->sizes.tangent_size}};
    RO_TRY(ro_block_wrap(&b.y, m, j->in, first, count, "sample", w));
    RO_TRY(ro_many_run_named(RO_OP_LOG, &b, "sample", first, w));
    for (size_t i = 0; i < count; i++) {
        const ro_mat U = ro_cone_matrix(&j->reference, u + i * m->sizes.tangent_size);
        flatten(j, U, &w->arena);
        write_triangle(U, j->out + (first + i) * m->sizes.dimension);
    }
    return RO_OK;
}

static ro_status decode(void *context, size_t first, size_t count, ro_workspace *w)
{
    const job *j = context;
    const ro_manifold *m = j->reference.manifold;
    const size_t dimension = m->sizes.dimension, size = m->sizes.point_size;
    const ro_many b = {m, count, ro_point_repeated(&j->reference),
                       .in = {{ro_scratch(w, count * size), size}},
                       .out = {j->out + first * size, size}};
    for (size_t i = first; i < first + count; i++) {
        const ro_mat W = ro_cone_matrix(&j->reference, ro_item(b.in[0], i - first));
        RO_TRY(ro_blame_at("sample", i, ro_check_finite(dimension, j->in + i * dimension)));
        read_triangle(j->in + i * dimension, W);
        unflatten(j, W, &w->arena);
    }
    return ro_block_exp(&b, first, w);
}

static ro_status convert(const ro_manifold *m, const double *reference, size_t count,
                         ro_sample_block_fn *fn, job j)
{
    RO_NEED(m);
    RO_NEED(reference);
    if (m->ops.family != &ro_cone_family)
        return ro_fail(RO_UNSUPPORTED, "the manifold %s is not of positive definite matrices",
                       m->ops.name);
    ro_workspace *w;
    RO_TRY(ro_workspace_borrow(&w, m));
    ro_status status = ro_blame("reference", ro_point_wrap(&j.reference, m, reference, w));
    if (status == RO_OK && metric_of(m) == RO_AFFINE)
        status =
            ro_cone_roots(ro_cone_factor_of(&j.reference), ro_cone_inverse_factor_of(&j.reference),
                          &j.root, &j.inverse_root, &w->arena);
    if (status == RO_OK && count > 0)
        status = ro_run_blocks(m, count, fn, &j, w);
    ro_workspace_return(w, m);
    return status;
}

ro_status ro_spd_to_coordinates(const ro_manifold *m, const double *reference, size_t count,
                                const double *points, double *coordinates)
{
    RO_NEED(points);
    RO_NEED(coordinates);
    return convert(m, reference, count, encode, (job){.in = points, .out = coordinates});
}

ro_status ro_spd_from_coordinates(const ro_manifold *m, const double *reference, size_t count,
                                  const double *coordinates, double *points)
{
    RO_NEED(coordinates);
    RO_NEED(points);
    return convert(m, reference, count, decode, (job){.in = coordinates, .out = points});
}
