#include "manifolds/spd/chart.h"

#include "manifolds/shape.h"

static ro_status factor(const ro_manifold *m, const double *x, double *factors, ro_workspace *w)
{
    RO_TRY(ro_cone_factor(m, x, factors, w));
    return ro_chart_of(m)->place(&(const ro_point){m, (double *)x, factors}, &w->arena);
}

/* A tangent vector, and a Euclidean gradient, in the chart. Both are in new scratch. */
static ro_mat push(const ro_point *x, const double *u, ro_workspace *w)
{
    const ro_mat Z = ro_cone_hermitian(x, u, w);
    ro_chart_of(x->manifold)->push(x, Z, &w->arena);
    return Z;
}

static ro_mat dual(const ro_point *x, const double *egrad, ro_workspace *w)
{
    const ro_mat Z = ro_cone_hermitian(x, egrad, w);
    ro_chart_of(x->manifold)->dual(x, Z, &w->arena);
    return Z;
}

static ro_status pull(const ro_point *x, ro_mat Z, double *u, ro_workspace *w)
{
    ro_mat_copy(Z, ro_cone_matrix(x, u));
    ro_chart_of(x->manifold)->pull(x, ro_cone_matrix(x, u), &w->arena);
    return RO_OK;
}

static double inner(const ro_point *x, const double *u, const double *v, ro_workspace *w)
{
    const ro_mat Z = push(x, u, w);
    return ro_mat_dot(Z, u == v ? Z : push(x, v, w));
}

/* Against which the rounding of the image is small. */
static double scale(const ro_point *x, ro_workspace *w)
{
    (void)w;
    const ro_mat Z = ro_chart_image(x);
    double off_diagonal = 0;
    for (size_t i = 1; i < Z.rows; i++)
        off_diagonal = hypot(off_diagonal, ro_mat_norm(ro_mat_block(Z, i, 0, 1, i)));
    return hypot(1, off_diagonal);
}

static void random_tangent(const ro_point *x, double *u, ro_workspace *w)
{
    ro_random_normal(w, x->manifold->sizes.point_size, u);
    pull(x, ro_cone_hermitian(x, u, w), u, w);
}

static void convert_gradient(const ro_point *x, const double *egrad, double *grad, ro_workspace *w)
{
    pull(x, dual(x, egrad, w), grad, w);
}

static ro_status convert_hessian(const ro_point *x, const double *egrad, const double *ehess,
                                 const double *u, double *hess, ro_workspace *w)
{
    const ro_mat H = ro_cone_hermitian(x, egrad, w);
    ro_chart_of(x->manifold)->bend(x, push(x, u, w), H, &w->arena);
    ro_mat_add(1, H, 1, dual(x, ehess, w), H);
    return pull(x, H, hess, w);
}

static ro_status exponential(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    const ro_mat Y = ro_cone_matrix(x, y);
    ro_mat_add(1, ro_chart_image(x), 1, push(x, u, w), Y);
    return ro_factored(ro_chart_of(x->manifold)->leave(Y, &w->arena));
}

static ro_mat chord(const ro_point *x, const ro_point *y, ro_workspace *w)
{
    const ro_mat D = ro_mat_like(&w->arena, ro_chart_image(x));
    ro_mat_add(1, ro_chart_image(y), -1, ro_chart_image(x), D);
    return D;
}

static ro_status logarithm(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    return pull(x, chord(x, y, w), u, w);
}

static ro_status distance(const ro_point *x, const ro_point *y, double *d, ro_workspace *w)
{
    *d = ro_mat_norm(chord(x, y, w));
    return RO_OK;
}

static ro_status transport(const ro_point *x, const ro_point *y, const double *u, double *v,
                           ro_workspace *w)
{
    return pull(y, push(x, u, w), v, w);
}

ro_status ro_chart_create(ro_manifold **m, ro_cone cone, const ro_chart *chart)
{
    ro_manifold_ops ops = {.size = sizeof ops,
                           .name = chart->names[cone.field == RO_COMPLEX],
                           .contains = ro_cone_contains,
                           .random_point = ro_cone_random_point,
                           .inner = inner,
                           .project = ro_cone_project,
                           .convert_gradient = convert_gradient,
                           .retract = exponential,
                           .factor = factor,
                           .scale = scale,
                           .random_tangent = random_tangent,
                           .transport = transport,
                           .difference = logarithm,
                           .pairwise_dist = ro_chart_pairwise_dist,
                           .cloud = &ro_chart_mean,
                           .exp = exponential,
                           .log = logarithm,
                           .dist = distance,
                           .parallel_transport = transport,
                           .inverse_retract = logarithm,
                           .convert_hessian = convert_hessian};
    ro_manifold_sizes sizes = ro_cone_sizes(cone, 8);
    sizes.factors_size += chart->extras * sizes.point_size;
    ro_cone_add_lanes(cone, &ops, &sizes);
    return ro_manifold_create(m, &ops, &sizes, &(ro_charted){cone, chart}, sizeof(ro_charted));
}
