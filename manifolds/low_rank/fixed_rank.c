/* Matrices of rank r under the Frobenius metric (Vandereycken, 2013), held as X = L V^T with an
 * orthonormal V. Arrays stack the part for L on the part for V. A tangent vector is the velocity
 * (dL, dV) with V^T dV = 0, so that dX = dL V^T + L dV^T and |dX|^2 = |dL|^2 + |dV T|^2, where
 * T T^T = L^T L = N. Euclidean derivatives are the ordinary ones with respect to the array.
 *
 * A point's factors are N and its inverse. */
#include "manifolds/frames/frame.h"

#include "geometry/stand_in.h"
#include "linalg/polar.h"

typedef struct {
    ro_shape shape; /* of L over V */
    size_t rows;    /* of X */
} fixed_rank;

typedef struct {
    ro_mat L, V;
} pair;

static pair split(const ro_manifold *m, const double *v)
{
    const fixed_rank *f = m->data;
    const size_t r = f->shape.cols;
    return (pair){ro_mat_real(v, f->rows, r),
                  ro_mat_real(v + f->rows * r, f->shape.rows - f->rows, r)};
}

static pair at(const ro_point *x, const double *v)
{
    return split(x->manifold, v);
}

static ro_mat gram(const ro_point *x)
{
    const size_t r = ro_matrix(x).cols;
    return ro_mat_real(x->factors, r, r);
}

static ro_mat inverse_gram(const ro_point *x)
{
    const size_t r = ro_matrix(x).cols;
    return ro_mat_real(x->factors + r * r, r, r);
}

static ro_mat cross(ro_arena *a, ro_mat A, ro_mat B)
{
    return ro_mat_product(a, ro_adj(A), B);
}

/* N is shifted by its rounding error, so that a solve may approach a matrix of lower rank. */
static ro_status factor(const ro_manifold *m, const double *x, double *factors, ro_workspace *w)
{
    const ro_point point = {m, (double *)x, factors};
    const ro_mat N = gram(&point), T = ro_mat_like(&w->arena, N);
    ro_mat_gram(split(m, x).L, N);
    ro_mat_shift(N, 8 * DBL_EPSILON * ro_mat_trace(N));
    ro_mat_copy(N, T);
    if (!ro_mat_cholesky(T))
        return ro_fail(RO_NOT_ON_MANIFOLD, "the factor L is zero, or its square overflows");
    ro_mat_invert_lower(T);
    ro_mat_gram(T, inverse_gram(&point));
    return RO_OK;
}

static ro_status contains(const ro_point *x, ro_workspace *w)
{
    return ro_blame("the factor V", ro_check_orthonormal(at(x, x->values).V, &w->arena));
}

static ro_status probe(const ro_point *x, ro_workspace *w)
{
    return ro_blame("the factor V", ro_probe_orthonormal(at(x, x->values).V, &w->arena));
}

/* The singular values are from 1 to 2. */
static ro_status random_point(const ro_manifold *m, double *x, ro_workspace *w)
{
    const pair X = split(m, x);
    double *values = ro_scratch(w, X.L.cols);
    ro_random_normal(w, m->sizes.point_size, x);
    for (size_t i = 0; i < X.L.cols; i++)
        values[i] = 1 + ro_random_uniform(w);
    RO_TRY(ro_frame_mend(X.L, &w->arena));
    ro_mat_scale_cols(X.L, values, X.L);
    return ro_frame_mend(X.V, &w->arena);
}

/* V = Q R becomes Q, and L takes R, which keeps L V^T. */
static ro_status project_point(const ro_manifold *m, const double *z, double *x, ro_workspace *w)
{
    const pair Z = split(m, z), X = split(m, x);
    const ro_mat R = ro_frame_square(Z.V, &w->arena);
    ro_mat_copy(Z.V, X.V);
    ro_mat_qr(X.V, R, &w->arena);
    ro_mat_mul(1, Z.L, ro_adj(R), 0, X.L);
    return RO_OK;
}

static double scale(const ro_point *x, ro_workspace *w)
{
    (void)w;
    return sqrt(ro_mat_trace(gram(x)));
}

static double inner(const ro_point *x, const double *u, const double *v, ro_workspace *w)
{
    const pair A = at(x, u), B = at(x, v);
    return ro_mat_dot(A.L, B.L) + ro_mat_dot(cross(&w->arena, A.V, B.V), gram(x));
}

/* The tangent vector that moves X as the velocity z of the factors does. */
static void project(const ro_point *x, const double *z, double *u, ro_workspace *w)
{
    const pair X = at(x, x->values), U = at(x, u);
    ro_flat_project(x, z, u, w);
    ro_mat_mul(1, X.L, ro_adj(ro_mat_deflate(X.V, U.V, U.V, &w->arena)), 1, U.L);
}

/* (G V, G^T L) becomes (G V, (I - V V^T) G^T L N^-1), the tangent part of G. `grad` may be egrad.
 */
static void convert_gradient(const ro_point *x, const double *egrad, double *grad, ro_workspace *w)
{
    const pair G = at(x, egrad), U = at(x, grad);
    const ro_mat scaled = ro_mat_product(&w->arena, G.V, inverse_gram(x));
    ro_mat_copy(G.L, U.L);
    ro_mat_deflate(at(x, x->values).V, scaled, U.V, &w->arena);
}

/* dV has no units, so it is divided by a typical singular value. */
static void random_tangent(const ro_point *x, double *u, ro_workspace *w)
{
    const ro_mat dV = at(x, u).V;
    ro_random_normal(w, x->manifold->sizes.tangent_size, u);
    ro_mat_scale(sqrt((double)dV.cols) / scale(x, w), dV, dV);
    ro_mat_deflate(at(x, x->values).V, dV, dV, &w->arena);
}

/* The gradient of ehess plus the derivative of <egrad, acceleration> / 2, where a geodesic has
 *   L'' = L dV^T dV  and  V'' = -V dV^T dV - 2 dV dL^T L N^-1. */
static ro_status convert_hessian(const ro_point *x, const double *egrad, const double *ehess,
                                 const double *u, double *hess, ro_workspace *w)
{
    ro_arena *a = &w->arena;
    const pair X = at(x, x->values), G = at(x, egrad), U = at(x, u), H = at(x, hess);
    const ro_mat S = cross(a, X.L, G.L);
    ro_mat_mul(-1, ro_adj(X.V), G.V, 1, S);
    ro_mat_sym(S);
    ro_flat_project(x, ehess, hess, w);
    ro_mat_mul(-1, X.L, ro_mat_product(a, inverse_gram(x), cross(a, G.V, U.V)), 1, H.L);
    ro_mat_mul(-1, G.V, ro_mat_product(a, inverse_gram(x), cross(a, X.L, U.L)), 1, H.V);
    ro_mat_mul(1, U.V, S, 1, H.V);
    convert_gradient(x, hess, hess, w);
    return RO_OK;
}

/* The truncated SVD of X + dX = B [V Q]^T, where dV = Q R and B = [L + dL, L R^T]. Of the bases of
 * its rows, the new V is the nearest to the old. */
static ro_status retract(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    ro_arena *a = &w->arena;
    const pair X = at(x, x->values), U = at(x, u), Y = at(x, y);
    const size_t m = X.L.rows, r = X.L.cols, height = m > 2 * r ? m : 2 * r;
    const ro_mat Q = ro_mat_clone(a, U.V), B = ro_mat_take(a, RO_REAL, height, 2 * r);
    RO_TRY(ro_frame_mend(Q, a));
    ro_mat_zero(ro_mat_block(B, m, 0, height - m, 2 * r));
    ro_mat_add(1, X.L, 1, U.L, ro_mat_block(B, 0, 0, m, r));
    ro_mat_mul(1, X.L, cross(a, U.V, Q), 0, ro_mat_block(B, 0, r, m, r));

    const ro_mat Z = ro_frame_square(B, a), turn = ro_frame_square(Q, a);
    RO_TRY(ro_factored(ro_mat_right_singular(B, r, ro_scratch(w, 2 * r), Z, a) &&
                       ro_mat_polar(ro_mat_clone(a, ro_mat_block(Z, 0, 0, r, r)), turn, a)));
    const ro_mat C = cross(a, ro_mat_block(Z, 0, 0, r, 2 * r), turn);
    ro_mat_mul(1, ro_mat_block(B, 0, 0, m, 2 * r), C, 0, Y.L);
    ro_mat_mul(1, X.V, ro_mat_block(C, 0, 0, r, r), 0, Y.V);
    ro_mat_mul(1, Q, ro_mat_block(C, r, 0, r, r), 1, Y.V);
    return ro_frame_mend(Y.V, a);
}

/* out = (G V, G^T L) + beta out at x, for G = A B^T. */
static void pull_back(const ro_point *x, ro_mat A, ro_mat B, double beta, double *out, ro_arena *a)
{
    const pair X = at(x, x->values), G = at(x, out);
    ro_mat_mul(1, A, cross(a, B, X.V), beta, G.L);
    ro_mat_mul(1, B, cross(a, A, X.L), beta, G.V);
}

static ro_status transport(const ro_point *x, const ro_point *y, const double *u, double *v,
                           ro_workspace *w)
{
    const pair X = at(x, x->values), U = at(x, u);
    pull_back(y, U.L, X.V, 0, v, &w->arena);
    pull_back(y, X.L, U.V, 1, v, &w->arena);
    convert_gradient(y, v, v, w);
    return RO_OK;
}

/* The tangent part of Y, less X, which is the tangent vector (L, 0). */
static ro_status difference(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    const pair Y = at(y, y->values), U = at(x, u);
    pull_back(x, Y.L, Y.V, 0, u, &w->arena);
    convert_gradient(x, u, u, w);
    ro_mat_add(1, U.L, -1, at(x, x->values).L, U.L);
    return RO_OK;
}

static size_t layouts(const ro_manifold *m, ro_layout *out)
{
    const fixed_rank *f = m->data;
    const size_t rank = f->shape.cols;
    ro_matrix_layouts(m, out);
    out[1] = (ro_layout){"L", 0, 2, .shape = {f->rows, rank}};
    out[2] = (ro_layout){"V", f->rows * rank, 2, .shape = {f->shape.rows - f->rows, rank}};
    return 3;
}

/* Any L and any orthonormal V. A column of V still turns where that of L has vanished. */
static ro_status add_closure(ro_stand_in *s, const ro_manifold *m, ro_role role)
{
    (void)role;
    const fixed_rank *f = m->data;
    const size_t first = s->count, rank = f->shape.cols;
    for (int part = 0; part < 3; part++)
        if (!ro_stand_in_next(s))
            return ro_no_memory();
    ro_manifold **parts = s->parts + first;
    RO_TRY(ro_euclidean_create(parts, f->rows * rank, NULL));
    parts[0]->ops.traits &= ~(unsigned)RO_FLAT; /* the entries turn with V, and share one unit */
    RO_TRY(ro_stiefel_create(parts + 1, f->shape.rows - f->rows, rank, NULL));
    return ro_product_create(parts + 2, 2, parts, NULL);
}

/* About the least singular value over the largest. */
static ro_depth depth(const ro_point *x, ro_workspace *w)
{
    (void)w;
    return (ro_depth){1, 1 / sqrt(ro_mat_trace(gram(x)) * ro_mat_trace(inverse_gram(x))), 1};
}

/* (dL, dV) becomes (dL, dV N + V dL^T L), which is (G V, G^T L). */
static bool lower(const ro_point *x, double *grad, ro_workspace *w)
{
    const pair X = at(x, x->values), G = at(x, grad);
    ro_mat_copy(ro_mat_product(&w->arena, G.V, gram(x)), G.V);
    ro_mat_mul(1, X.V, cross(&w->arena, G.L, X.L), 1, G.V);
    return true;
}

static const ro_roots roots = {.lower = lower};
static const ro_stand_ins stand_ins = {{[RO_CLOSURE] = add_closure}, depth, &roots};

ro_status ro_fixed_rank_create(ro_manifold **m, size_t rows, size_t cols, size_t rank,
                               const char *options)
{
    RO_TRY(ro_shape_begin(m, &(ro_shape){RO_REAL, rows, rank}, NULL, options, NULL));
    RO_TRY(ro_check_shape(cols, rank));
    if (rank > rows || rank > cols)
        return ro_fail(RO_BAD_ARGUMENT, "a %zu x %zu matrix cannot have rank %zu", rows, cols,
                       rank);
    const fixed_rank f = {{RO_REAL, rows + cols, rank}, rows};
    const ro_manifold_ops ops = {.size = sizeof ops,
                                 .name = "fixed-rank",
                                 .contains = contains,
                                 .random_point = random_point,
                                 .inner = inner,
                                 .project = project,
                                 .convert_gradient = convert_gradient,
                                 .retract = retract,
                                 .factor = factor,
                                 .probe = probe,
                                 .scale = scale,
                                 .random_tangent = random_tangent,
                                 .transport = transport,
                                 .difference = difference,
                                 .convert_hessian = convert_hessian,
                                 .project_point = project_point,
                                 .layouts = layouts};
    const ro_shape doubled = {RO_REAL, rows + cols, 2 * rank};
    const ro_manifold_sizes sizes = {(rows + cols - rank) * rank, ro_shape_size(f.shape),
                                     .factors_size = 2 * rank * rank,
                                     .scratch_size = ro_frame_scratch(doubled, 1, 3)};
    RO_TRY(ro_manifold_create(m, &ops, &sizes, &f, sizeof f));
    (*m)->stand_ins = &stand_ins;
    return RO_OK;
}
