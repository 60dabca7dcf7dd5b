/* Subspaces of dimension p, each held as any orthonormal basis X. A tangent vector has X^H U = 0,
 * and the metric is Frobenius's (Edelman, Arias and Smith, 1998). Every result turns with the
 * basis at which it stands, and depends on no other basis. */
#include "manifolds/frames/frame.h"

#include "linalg/exponential.h"
#include "linalg/polar.h"
#include "linalg/solve.h"

/* Z - X X^H Z */
static void project(const ro_point *x, const double *z, double *u, ro_workspace *w)
{
    ro_mat_deflate(ro_matrix(x), ro_at(x, z), ro_at(x, u), &w->arena);
}

/* (I - Y Y^H) U X^H Y */
static ro_status transport(const ro_point *x, const ro_point *y, const double *u, double *v,
                           ro_workspace *w)
{
    const ro_mat M = ro_mat_product(&w->arena, ro_adj(ro_matrix(x)), ro_matrix(y));
    ro_mat_mul(1, ro_at(x, u), M, 0, ro_at(y, v));
    project(y, v, v, w);
    return RO_OK;
}

/* (I - X X^H) Y Y^H X */
static ro_status difference(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    const ro_mat X = ro_matrix(x), W = ro_mat_like(&w->arena, X);
    const ro_mat M = ro_mat_deflate(X, ro_matrix(y), W, &w->arena);
    ro_mat_mul(1, W, ro_adj(M), 0, ro_at(x, u));
    return RO_OK;
}

/* The retraction turns a basis only at second order, so iterates share their bases, and ambient
 * sums can stand for the two maps above. A basis that is turned or flipped shows in its columns. */
static bool aligned(const ro_point *x, const ro_point *from, ro_workspace *w)
{
    const ro_mat X = ro_matrix(x);
    double *cosines = ro_scratch(w, X.field * X.cols);
    ro_mat_column_dots(X, ro_matrix(from), cosines);
    return ro_vec_within(X.cols, cosines, 0.9, INFINITY);
}

static ro_status extrapolate(const ro_point *x, const ro_point *from, double t, double *y,
                             ro_workspace *w)
{
    if (!aligned(x, from, w))
        return ro_default_extrapolate(x, from, t, y, w);
    ro_mat_add(1 + t, ro_matrix(x), -t, ro_matrix(from), ro_at(x, y));
    return ro_frame_mend(ro_at(x, y), &w->arena);
}

static ro_status retract_carried(const ro_point *x, const double *u, const ro_point *from,
                                 const double *v, double *y, ro_workspace *w)
{
    if (!aligned(x, from, w))
        return ro_default_retract_carried(x, u, from, v, y, w);
    ro_mat_add(1, ro_at(x, u), 1, ro_at(x, v), ro_at(x, y));
    return ro_frame_retract_qr(x, y, y, w);
}

static ro_status refuse_right_angle(void)
{
    return ro_fail(RO_UNDEFINED, "the subspaces are at a right angle: no one path is the shortest");
}

/* Y (X^H Y)^-1 - X */
static ro_status inverse_retract(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    const ro_mat X = ro_matrix(x), W = ro_mat_like(&w->arena, X);
    const ro_mat M = ro_mat_deflate(X, ro_matrix(y), W, &w->arena);
    if (!ro_mat_invert(M, &w->arena) || ro_mat_norm(M) * DBL_EPSILON * (double)X.rows > 1)
        return refuse_right_angle();
    ro_mat_mul(1, W, M, 0, ro_at(x, u));
    return RO_OK;
}

/* cos t and sinc t, as series in t^2. */
static double cosine_series(double k)
{
    return -1 / (2 * k * (2 * k - 1));
}

static double sinc_series(double k)
{
    return -1 / (2 * k * (2 * k + 1));
}

/* X cos T + U sinc T, where T^2 = U^H U. */
static ro_status exponential(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    ro_arena *a = &w->arena;
    const ro_mat U = ro_at(x, u), Y = ro_at(x, y), G = ro_frame_square(U, a);
    const ro_mat C = ro_mat_like(a, G), S = ro_mat_like(a, G);
    ro_mat_gram(U, G);
    if (!ro_mat_series(G, cosine_series, C, a) || !ro_mat_series(G, sinc_series, S, a)) {
        double *angles = ro_scratch(w, G.rows), *cosines = ro_scratch(w, G.rows);
        const size_t wanted = ro_mat_norm(G) < 1e3 ? 1 : G.rows; /* errors are eps |T|^2 */
        RO_TRY(ro_factored(ro_mat_right_singular(U, wanted, angles, G, a)));
        for (size_t i = 0; i < G.rows; i++) {
            cosines[i] = cos(angles[i]);
            angles[i] = ro_sinc(angles[i]);
        }
        ro_mat_compose(G, cosines, C, a);
        ro_mat_compose(G, angles, S, a);
    }
    ro_mat_mul(1, ro_matrix(x), C, 0, Y);
    ro_mat_mul(1, U, S, 1, Y);
    return ro_frame_mend(Y, a);
}

/* M = X^H Y = P diag(cosines) Rh, with falling cosines of the principal angles. */
typedef struct {
    ro_mat P, Rh;
    double *cosines;
} principal;

/* M is destroyed. */
static ro_status find_principal(ro_mat M, size_t n, principal *f, ro_arena *a)
{
    const size_t p = M.rows;
    *f = (principal){ro_mat_like(a, M), ro_mat_like(a, M), ro_arena_take(a, p)};
    RO_TRY(ro_factored(ro_mat_quick_svd(M, f->P, f->cosines, f->Rh, a)));
    return f->cosines[p - 1] < (double)n * DBL_EPSILON ? refuse_right_angle() : RO_OK;
}

/* (Y - X M) R (t / sin t) P^H. For near subspaces the last three make a series times M^H. */
static ro_status logarithm(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    ro_arena *a = &w->arena;
    const ro_mat X = ro_matrix(x), W = ro_mat_like(a, X), M = ro_mat_deflate(X, ro_matrix(y), W, a);
    const ro_mat T = ro_mat_like(a, M), F = ro_mat_like(a, M);
    ro_mat_gram_lower(-1, M, 0, T);
    ro_mat_mirror(T);
    ro_mat_shift(T, 1);
    if (ro_mat_series(T, ro_arc_series, F, a)) {
        ro_mat_mul(1, F, ro_adj(M), 0, T);
    } else {
        principal f;
        RO_TRY(find_principal(M, X.rows, &f, a));
        for (size_t i = 0; i < M.rows; i++)
            f.cosines[i] = 1 / ro_sinc(acos(fmin(f.cosines[i], 1)));
        ro_mat_scale_rows(f.cosines, f.Rh, f.Rh);
        ro_mat_mul(1, ro_adj(f.Rh), ro_adj(f.P), 0, T);
    }
    ro_mat_mul(1, W, T, 0, ro_at(x, u));
    return RO_OK;
}

/* (U - (X P + W / (1 + c)) W^H U) P Rh, where W = (Y - X M) R. */
static ro_status parallel_transport(const ro_point *x, const ro_point *y, const double *u,
                                    double *v, ro_workspace *w)
{
    ro_arena *a = &w->arena;
    const ro_mat X = ro_matrix(x), U = ro_at(x, u), V = ro_at(y, v), N = ro_mat_like(a, X);
    principal f;
    RO_TRY(find_principal(ro_mat_deflate(X, ro_matrix(y), N, a), X.rows, &f, a));
    const ro_mat turn = ro_mat_product(a, f.P, f.Rh);
    ro_mat_mul(1, U, turn, 0, V);
    const ro_mat along = ro_mat_product(a, f.Rh, ro_mat_product(a, ro_adj(N), V));
    ro_mat_mul(-1, X, ro_mat_product(a, f.P, along), 1, V);
    for (size_t i = 0; i < X.cols; i++)
        f.cosines[i] = 1 / (1 + f.cosines[i]);
    ro_mat_scale_rows(f.cosines, along, along);
    ro_mat_mul(-1, N, ro_mat_product(a, ro_adj(f.Rh), along), 1, V);
    return RO_OK;
}

/* The principal angles from their sines, which are the singular values of Y - X M. */
static bool small_angles(ro_mat X, ro_mat Y, ro_mat M, double *angles, ro_arena *a)
{
    const ro_mat W = ro_mat_clone(a, Y);
    ro_mat_mul(-1, X, M, 1, W);
    ro_mat_gram_lower(1, W, 0, M);
    if (!ro_mat_eigenvalues(M, angles, a))
        return false;
    for (size_t i = 0; i < M.rows; i++)
        angles[i] = asin(sqrt(fmax(angles[i], 0)));
    return true;
}

/* From their cosines. The Gram matrix leaves eps / c in an angle, and eps / (c d) in the
 * distance d, whose square is at least `sines`. */
static bool large_angles(ro_mat M, double sines, double *angles, ro_arena *a)
{
    const ro_mat G = ro_mat_like(a, M);
    ro_mat_gram_lower(1, M, 0, G);
    if (ro_mat_eigenvalues(G, angles, a) && angles[0] > fmax(1e-5 / (sines * sines), 1e-13)) {
        for (size_t i = 0; i < M.rows; i++)
            angles[i] = sqrt(angles[i]);
    } else if (!ro_mat_singular_values(M, angles, a)) {
        return false;
    }
    for (size_t i = 0; i < M.rows; i++)
        angles[i] = acos(fmin(angles[i], 1));
    return true;
}

static ro_status distance(const ro_point *x, const ro_point *y, double *d, ro_workspace *w)
{
    ro_arena *a = &w->arena;
    const ro_mat X = ro_matrix(x), Y = ro_matrix(y), M = ro_mat_product(a, ro_adj(X), Y);
    const double sines = (double)X.cols - ro_mat_dot(M, M); /* the sum of their squares */
    double *angles = ro_scratch(w, X.cols);
    RO_TRY(ro_factored(sines < 0.25 ? small_angles(X, Y, M, angles, a)
                                    : large_angles(M, sines, angles, a)));
    *d = ro_vec_norm(X.cols, angles);
    return RO_OK;
}

static ro_status create(ro_manifold **m, const char *name, ro_shape s, const char *options)
{
    RO_TRY(ro_shape_begin(m, &s, NULL, options, NULL));
    RO_TRY(ro_shape_check_tall(&s));
    const ro_manifold_ops ops = {.size = sizeof ops,
                                 .name = name,
                                 .contains = ro_frame_contains,
                                 .random_point = ro_frame_random,
                                 .inner = ro_flat_inner,
                                 .project = project,
                                 .convert_gradient = project,
                                 .retract = ro_frame_retract_qr,
                                 .probe = ro_frame_probe,
                                 .norm = ro_flat_norm,
                                 .transport = transport,
                                 .difference = difference,
                                 .extrapolate = extrapolate,
                                 .retract_carried = retract_carried,
                                 .exp = exponential,
                                 .log = logarithm,
                                 .dist = distance,
                                 .parallel_transport = parallel_transport,
                                 .inverse_retract = inverse_retract,
                                 .convert_hessian = ro_frame_convert_hessian,
                                 .project_point = ro_frame_project_point,
                                 .traits = RO_DOT_METRIC | RO_COMPACT | RO_ANY_BASIS,
                                 .layouts = ro_matrix_layouts,
                                 .prepare_hessian = ro_frame_prepare_hessian,
                                 .apply_hessian = ro_frame_apply_hessian};
    const ro_manifold_sizes sizes = {s.field * s.cols * (s.rows - s.cols), ro_shape_size(s),
                                     .scratch_size = ro_frame_scratch(s, 2, 10)};
    return ro_frame_create(m, &ops, sizes, s, RO_GRASSMANN, true);
}

ro_status ro_grassmann_create(ro_manifold **m, size_t n, size_t p, const char *options)
{
    return create(m, "grassmann", (ro_shape){RO_REAL, n, p}, options);
}

ro_status ro_complex_grassmann_create(ro_manifold **m, size_t n, size_t p, const char *options)
{
    return create(m, "complex-grassmann", (ro_shape){RO_COMPLEX, n, p}, options);
}
