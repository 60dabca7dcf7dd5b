/* Positive semidefinite matrices Y Y^T, held as the n x p factor Y up to Y -> Y Q for an orthogonal
 * Q (Journée, Bach, Absil and Sepulchre, 2010). The factor lies in a total space: all matrices,
 * those with unit rows (the elliptope), or those of norm 1 (the spectrahedron). A tangent vector is
 * tangent to that space and horizontal: Y^T U is symmetric. The metric is Frobenius's.
 *
 * Solvers run on the total space itself, where a cost of Y Y^T has the same gradient. */
#include "manifolds/frames/frame.h"

#include "geometry/stand_in.h"
#include "linalg/decompose.h"
#include "linalg/polar.h"
#include "linalg/solve.h"

typedef enum { ANY_FACTOR, UNIT_ROWS, UNIT_NORM } constraint;

typedef struct {
    ro_shape shape;
    constraint kind;
    ro_manifold *total;
} quotient;

static const ro_manifold *total(const ro_manifold *m)
{
    return ((const quotient *)m->data)->total;
}

/* The array y as a point of x's total space, which keeps no factors. */
#define LIFT(x, y) (&(const ro_point){total((x)->manifold), (y), NULL})

static ro_status contains(const ro_point *x, ro_workspace *w)
{
    RO_TRY(total(x->manifold)->ops.contains(LIFT(x, x->values), w));
    if (ro_mat_norm(ro_matrix(x)) > 0)
        return RO_OK;
    return ro_fail(RO_NOT_ON_MANIFOLD, "the factor is zero, and no gradient leads away from it");
}

static ro_status random_point(const ro_manifold *m, double *x, ro_workspace *w)
{
    return total(m)->ops.random_point(total(m), x, w);
}

static ro_status project_point(const ro_manifold *m, const double *z, double *x, ro_workspace *w)
{
    RO_TRY(total(m)->ops.project_point(total(m), z, x, w));
    return contains(&(const ro_point){m, x, NULL}, w);
}

static double scale(const ro_point *x, ro_workspace *w)
{
    return ro_point_scale(LIFT(x, x->values), w);
}

/* U -= Y W, where Y^T Y W + W Y^T Y = Y^T U - U^T Y. Minimizers often have a lower rank than p, so
 * the directions that Y has lost are left alone. */
static void make_horizontal(const ro_point *x, double *u, ro_arena *a)
{
    const ro_mat Y = ro_matrix(x), U = ro_at(x, u), W = ro_mat_product(a, ro_adj(Y), U);
    const size_t p = Y.cols;
    const ro_mat V = ro_mat_like(a, W);
    double *d = ro_arena_take(a, p);
    ro_mat_gram_lower(1, Y, 0, V);
    if (!ro_mat_eigh(V, d, a))
        return;
    ro_mat_skew(W);
    ro_mat_lyapunov(V, d, 1e-13 * d[p - 1], W, a);
    ro_mat_skew(W);
    ro_mat_mul(-2, Y, W, 1, U);
}

static void project(const ro_point *x, const double *z, double *u, ro_workspace *w)
{
    ro_point_project(LIFT(x, x->values), z, u, w);
    make_horizontal(x, u, &w->arena);
}

static ro_status convert_hessian(const ro_point *x, const double *egrad, const double *ehess,
                                 const double *u, double *hess, ro_workspace *w)
{
    RO_TRY(ro_point_convert_hessian(LIFT(x, x->values), egrad, ehess, u, hess, w));
    make_horizontal(x, hess, &w->arena);
    return RO_OK;
}

static ro_status retract(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    return total(x->manifold)->ops.retract(LIFT(x, x->values), u, y, w);
}

/* A geodesic that starts horizontal stays so. */
static ro_status exponential(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    return total(x->manifold)->ops.exp(LIFT(x, x->values), u, y, w);
}

/* *turned = v Q, in new scratch, for the orthogonal Q that brings `from` nearest to `to`. */
static ro_status align(const ro_point *from, const ro_point *to, const double *v, double **turned,
                       ro_arena *a)
{
    const ro_mat M = ro_mat_product(a, ro_adj(ro_matrix(from)), ro_matrix(to));
    const ro_mat Q = ro_mat_like(a, M);
    RO_TRY(ro_factored(ro_mat_polar(M, Q, a)));
    *turned = ro_mat_product(a, ro_at(from, v), Q).v;
    return RO_OK;
}

static ro_status transport(const ro_point *x, const ro_point *y, const double *u, double *v,
                           ro_workspace *w)
{
    double *turned;
    RO_TRY(align(x, y, u, &turned, &w->arena));
    project(y, turned, v, w);
    return RO_OK;
}

/* An operation of the total space, between x and the factor of y that is nearest to it. */
static ro_status toward(ro_status (*op)(const ro_point *, const ro_point *, double *,
                                        ro_workspace *),
                        const ro_point *x, const ro_point *y, double *out, ro_workspace *w)
{
    double *nearest;
    RO_TRY(align(y, x, y->values, &nearest, &w->arena));
    return op(LIFT(x, x->values), LIFT(x, nearest), out, w);
}

static ro_status difference(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    RO_TRY(toward(ro_point_difference, x, y, u, w));
    make_horizontal(x, u, &w->arena);
    return RO_OK;
}

static ro_status inverse_retract(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    return toward(ro_point_inverse_retract, x, y, u, w);
}

static ro_status logarithm(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    return toward(ro_point_log, x, y, u, w);
}

static ro_status distance(const ro_point *x, const ro_point *y, double *d, ro_workspace *w)
{
    return toward(ro_point_dist, x, y, d, w);
}

static void destroy(void *data)
{
    ro_manifold_destroy(((quotient *)data)->total);
}

static ro_status create_total(ro_manifold **m, const quotient *q)
{
    const size_t n = q->shape.rows, p = q->shape.cols;
    return q->kind == UNIT_ROWS   ? ro_oblique_create(m, n, p, NULL)
           : q->kind == UNIT_NORM ? ro_sphere_create(m, n * p, NULL)
                                  : ro_euclidean_create(m, n * p, NULL);
}

static ro_status add_space(ro_stand_in *s, const ro_manifold *quotient_manifold)
{
    ro_manifold **space = ro_stand_in_next(s);
    if (!space)
        return ro_no_memory();
    RO_TRY(create_total(space, quotient_manifold->data));
    (*space)->ops.traits &= ~(unsigned)RO_FLAT; /* the entries turn with Q, and share one unit */
    return RO_OK;
}

/* The total space holds the factors of lower rank already, and is its own closure. */
static ro_status add_closure(ro_stand_in *s, const ro_manifold *m, ro_role role)
{
    (void)role;
    return add_space(s, m->original);
}

/* The least eigenvalue of Y^T Y over the largest. */
static ro_depth depth(const ro_point *x, ro_workspace *w)
{
    const ro_mat Y = ro_shaped(x->manifold->original, x->values);
    const ro_mat G = ro_mat_take(&w->arena, RO_REAL, Y.cols, Y.cols);
    double *d = ro_scratch(w, Y.cols);
    ro_mat_gram_lower(1, Y, 0, G);
    const bool found = ro_mat_eigenvalues(G, d, &w->arena) && d[Y.cols - 1] > 0;
    return (ro_depth){1, 1, found ? fabs(d[0]) / d[Y.cols - 1] : 1};
}

static ro_status add_total_space(ro_stand_in *s, const ro_manifold *m, ro_role role)
{
    (void)role;
    static const ro_stand_ins of_total_space = {{[RO_CLOSURE] = add_closure}, depth, NULL};
    RO_TRY(add_space(s, m));
    if (((const quotient *)m->data)->kind == ANY_FACTOR) {
        ro_stand_in_last(s)->original = m;
        ro_stand_in_last(s)->stand_ins = &of_total_space;
    }
    return RO_OK;
}

static const ro_stand_ins stand_ins = {{[RO_TOTAL_SPACE] = add_total_space}, NULL, NULL};

static ro_status create(ro_manifold **m, const char *name, size_t n, size_t p, constraint c,
                        const char *options)
{
    quotient q = {.shape = {RO_REAL, n, p}, c};
    RO_TRY(ro_shape_begin(m, &q.shape, NULL, options, NULL));
    RO_TRY(ro_shape_check_tall(&q.shape));
    RO_TRY(create_total(&q.total, &q));
    /* With unit rows, the nearest factor is not the one at the least distance. */
    const bool procrustes = c != UNIT_ROWS;
    const ro_manifold_ops ops = {.size = sizeof ops,
                                 .name = name,
                                 .contains = contains,
                                 .random_point = random_point,
                                 .inner = ro_flat_inner,
                                 .project = project,
                                 .convert_gradient = project,
                                 .retract = retract,
                                 .norm = ro_flat_norm,
                                 .scale = scale,
                                 .transport = transport,
                                 .difference = c == ANY_FACTOR ? logarithm : difference,
                                 .destroy = destroy,
                                 .project_point = project_point,
                                 .exp = exponential,
                                 .log = procrustes ? logarithm : NULL,
                                 .dist = procrustes ? distance : NULL,
                                 .inverse_retract = procrustes ? inverse_retract : NULL,
                                 .convert_hessian = convert_hessian,
                                 .traits = RO_DOT_METRIC | RO_ANY_BASIS |
                                           (c == ANY_FACTOR ? 0 : RO_COMPACT),
                                 .layouts = ro_matrix_layouts};
    const ro_manifold_sizes sizes = {ro_manifold_dimension(q.total) - p * (p - 1) / 2, n * p,
                                     .scratch_size = ro_frame_scratch(q.shape, 3, 6)};
    const ro_status status = ro_manifold_create(m, &ops, &sizes, &q, sizeof q);
    if (status != RO_OK)
        destroy(&q);
    else
        (*m)->stand_ins = &stand_ins;
    return status;
}

ro_status ro_psd_create(ro_manifold **m, size_t n, size_t p, const char *options)
{
    return create(m, "psd", n, p, ANY_FACTOR, options);
}

ro_status ro_elliptope_create(ro_manifold **m, size_t n, size_t p, const char *options)
{
    return create(m, "elliptope", n, p, UNIT_ROWS, options);
}

ro_status ro_spectrahedron_create(ro_manifold **m, size_t n, size_t p, const char *options)
{
    return create(m, "spectrahedron", n, p, UNIT_NORM, options);
}
