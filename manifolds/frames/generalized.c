/* Frames with X^T B X = I, and their spans, under the metric tr U^T B V. With B = L L^T, the map
 * X -> L^T X is an isometry to the plain manifold, which does all the geometry. A point's factors
 * are its image there. */
#include "linalg/vector.h"
#include "manifolds/frames/frame.h"

#include <stdlib.h>

typedef struct {
    ro_shape shape;
    ro_manifold *plain;
    ro_mat L, inverse; /* in one allocation */
} weighted;

static const weighted *weights(const ro_point *x)
{
    return ro_point_data(x);
}

/* The image of a point. */
#define PLAIN(x) (&(const ro_point){weights(x)->plain, (x)->factors, NULL})

/* T v, in new scratch. */
static double *mapped(ro_mat T, const ro_point *x, const double *v, ro_workspace *w)
{
    const ro_mat V = ro_mat_clone(&w->arena, ro_at(x, v));
    ro_mat_lower_left(T, V, &w->arena);
    return V.v;
}

/* The image of a vector, and of a Euclidean gradient. */
static double *image(const ro_point *x, const double *u, ro_workspace *w)
{
    return mapped(ro_adj(weights(x)->L), x, u, w);
}

static double *dual_image(const ro_point *x, const double *egrad, ro_workspace *w)
{
    return mapped(weights(x)->inverse, x, egrad, w);
}

/* Brings the result v of a plain operation back, and passes its status on. */
static ro_status back(const ro_manifold *m, ro_status status, double *v, ro_workspace *w)
{
    const weighted *g = m->data;
    if (status == RO_OK)
        ro_mat_lower_left(ro_adj(g->inverse), ro_shaped(m, v), &w->arena);
    return status;
}

static const ro_manifold_ops *plain(const ro_point *x)
{
    return &weights(x)->plain->ops;
}

static ro_status factor(const ro_manifold *m, const double *x, double *factors, ro_workspace *w)
{
    const weighted *g = m->data;
    ro_vec_copy(m->sizes.point_size, x, factors);
    ro_mat_lower_left(ro_adj(g->L), ro_shaped(m, factors), &w->arena);
    return RO_OK;
}

static ro_status contains(const ro_point *x, ro_workspace *w)
{
    return ro_blame("under B", ro_frame_contains(PLAIN(x), w));
}

static ro_status random_point(const ro_manifold *m, double *x, ro_workspace *w)
{
    return back(m, ro_frame_random(m, x, w), x, w);
}

static ro_status project_point(const ro_manifold *m, const double *z, double *x, ro_workspace *w)
{
    double *mapped_z = ro_scratch(w, m->sizes.point_size);
    RO_TRY(factor(m, z, mapped_z, w));
    return back(m, ro_frame_project_point(m, mapped_z, x, w), x, w);
}

static void random_tangent(const ro_point *x, double *u, ro_workspace *w)
{
    ro_point_random_tangent(PLAIN(x), u, w);
    back(x->manifold, RO_OK, u, w);
}

static double inner(const ro_point *x, const double *u, const double *v, ro_workspace *w)
{
    const double *first = image(x, u, w);
    return ro_point_inner(PLAIN(x), first, u == v ? first : image(x, v, w), w);
}

static void project(const ro_point *x, const double *z, double *u, ro_workspace *w)
{
    ro_point_project(PLAIN(x), image(x, z, w), u, w);
    back(x->manifold, RO_OK, u, w);
}

static void convert_gradient(const ro_point *x, const double *egrad, double *grad, ro_workspace *w)
{
    ro_point_convert_gradient(PLAIN(x), dual_image(x, egrad, w), grad, w);
    back(x->manifold, RO_OK, grad, w);
}

static ro_status convert_hessian(const ro_point *x, const double *egrad, const double *ehess,
                                 const double *u, double *hess, ro_workspace *w)
{
    RO_TRY(ro_point_convert_hessian(PLAIN(x), dual_image(x, egrad, w), dual_image(x, ehess, w),
                                    image(x, u, w), hess, w));
    return back(x->manifold, RO_OK, hess, w);
}

static ro_status retract(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    return back(x->manifold, plain(x)->retract(PLAIN(x), image(x, u, w), y, w), y, w);
}

static ro_status exponential(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    return back(x->manifold, plain(x)->exp(PLAIN(x), image(x, u, w), y, w), y, w);
}

static ro_status difference(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    return back(x->manifold, ro_point_difference(PLAIN(x), PLAIN(y), u, w), u, w);
}

static ro_status inverse_retract(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    return back(x->manifold, ro_point_inverse_retract(PLAIN(x), PLAIN(y), u, w), u, w);
}

static ro_status logarithm(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    return back(x->manifold, ro_point_log(PLAIN(x), PLAIN(y), u, w), u, w);
}

static ro_status distance(const ro_point *x, const ro_point *y, double *d, ro_workspace *w)
{
    return ro_point_dist(PLAIN(x), PLAIN(y), d, w);
}

static ro_status transport(const ro_point *x, const ro_point *y, const double *u, double *v,
                           ro_workspace *w)
{
    return back(x->manifold, ro_point_transport(PLAIN(x), PLAIN(y), image(x, u, w), v, w), v, w);
}

static ro_status parallel_transport(const ro_point *x, const ro_point *y, const double *u,
                                    double *v, ro_workspace *w)
{
    RO_TRY(ro_point_parallel_transport(PLAIN(x), PLAIN(y), image(x, u, w), v, w));
    return back(x->manifold, RO_OK, v, w);
}

static void destroy(void *data)
{
    weighted *g = data;
    ro_manifold_destroy(g->plain);
    free(g->L.v);
}

static ro_status factor_weights(weighted *g, const double *b)
{
    const size_t n = g->shape.rows;
    RO_NEED(b);
    RO_TRY(ro_check_shape(n, n));
    RO_TRY(ro_blame("b", ro_check_finite(n * n, b)));
    RO_TRY(ro_blame("b", ro_check_reflection(ro_mat_real(b, n, n), 1)));
    g->L = ro_mat_real(ro_doubles(2 * n * n), n, n);
    if (!g->L.v)
        return ro_no_memory();
    g->inverse = ro_mat_real(g->L.v + n * n, n, n);
    ro_vec_copy(n * n, b, g->L.v);
    ro_mat_sym(g->L);
    if (!ro_mat_cholesky(g->L))
        return ro_fail(RO_BAD_ARGUMENT, "b: not positive definite");
    ro_mat_copy(g->L, g->inverse);
    ro_mat_invert_lower(g->inverse);
    return RO_OK;
}

/* Takes over the plain manifold that *m holds. */
static ro_status weigh(ro_manifold **m, const char *name, const double *b)
{
    const ro_manifold_ops ops = {.size = sizeof ops,
                                 .name = name,
                                 .contains = contains,
                                 .random_point = random_point,
                                 .inner = inner,
                                 .project = project,
                                 .convert_gradient = convert_gradient,
                                 .retract = retract,
                                 .factor = factor,
                                 .random_tangent = random_tangent,
                                 .transport = transport,
                                 .difference = difference,
                                 .destroy = destroy,
                                 .exp = exponential,
                                 .log = logarithm,
                                 .dist = distance,
                                 .parallel_transport = parallel_transport,
                                 .inverse_retract = inverse_retract,
                                 .convert_hessian = convert_hessian,
                                 .project_point = project_point,
                                 .traits = RO_COMPACT | ((*m)->ops.traits & RO_ANY_BASIS),
                                 .layouts = ro_matrix_layouts};
    weighted g = {*(const ro_shape *)(*m)->data, .plain = *m};
    ro_manifold_sizes sizes = g.plain->sizes;
    sizes.factors_size = sizes.point_size;
    sizes.scratch_size += 3 * (sizes.point_size + RO_ARENA_ALIGNMENT);
    *m = NULL;
    ro_status status = factor_weights(&g, b);
    if (status == RO_OK)
        status = ro_manifold_create(m, &ops, &sizes, &g, sizeof g);
    if (status != RO_OK)
        destroy(&g);
    return status;
}

ro_status ro_generalized_stiefel_create(ro_manifold **m, size_t n, size_t p, const double *b,
                                        const char *options)
{
    RO_TRY(ro_stiefel_create(m, n, p, options));
    return weigh(m, "generalized-stiefel", b);
}

ro_status ro_generalized_grassmann_create(ro_manifold **m, size_t n, size_t p, const double *b,
                                          const char *options)
{
    RO_TRY(ro_grassmann_create(m, n, p, options));
    return weigh(m, "generalized-grassmann", b);
}
