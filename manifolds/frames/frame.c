#include "manifolds/frames/frame.h"

#include "linalg/exponential.h"

ro_status ro_check_orthonormal(ro_mat X, ro_arena *a)
{
    const ro_mat G = ro_frame_square(X, a);
    ro_mat_gram_lower(1, X, 0, G);
    for (size_t i = 0; i < G.rows; i++) {
        const double square = *ro_mat_at(G, i, i);
        if (!(fabs(square - 1) <= RO_SLACK))
            return ro_fail(RO_NOT_ON_MANIFOLD, "not orthonormal: column %zu has length %.8g", i,
                           sqrt(square));
        const double *row = ro_mat_at(G, i, 0);
        for (size_t j = 0; j < i * G.field; j++)
            if (!(fabs(row[j]) <= RO_SLACK))
                return ro_fail(RO_NOT_ON_MANIFOLD,
                               "not orthonormal: columns %zu and %zu have inner product %g",
                               j / G.field, i, row[j]);
    }
    return RO_OK;
}

/* |X v|^2, with X read as a real matrix. */
static double image_square(ro_mat X, const double *v)
{
    enum { BLOCK = 256 };
    double image[BLOCK], square = 0;
    for (size_t i = 0; i < X.rows; i += BLOCK) {
        const size_t rows = ro_min(X.rows - i, BLOCK);
        ro_rows_dot(rows, X.cols * X.field, ro_mat_at(X, i, 0), v, 0, image);
        square += ro_vec_dot(rows, image, image);
    }
    return square;
}

/* |X v| = |v| for one v with no pattern. A suspect gets the full test. A complex row times v is
 * two real products: with conj(v) for the real part, and with i conj(v) for the imaginary one. */
ro_status ro_probe_orthonormal(ro_mat X, ro_arena *a)
{
    const size_t n = X.cols * X.field;
    double *v = ro_arena_take(a, n), square = 0;
    uint32_t bits = 1;
    for (size_t j = 0; j < n; j++) {
        bits = bits * 1664525U + 1013904223U;
        v[j] = 1 + bits * 0x1p-32;
        square += v[j] * v[j];
    }
    square -= image_square(X, v);
    if (X.field == RO_COMPLEX) {
        for (size_t j = 0; j < n; j += 2) {
            const double real = v[j];
            v[j] = -v[j + 1];
            v[j + 1] = real;
        }
        square -= image_square(X, v);
    }
    return fabs(square) <= RO_SLACK ? RO_OK : ro_check_orthonormal(X, a);
}

ro_status ro_frame_contains(const ro_point *x, ro_workspace *w)
{
    return ro_check_orthonormal(ro_matrix(x), &w->arena);
}

ro_status ro_frame_probe(const ro_point *x, ro_workspace *w)
{
    return ro_probe_orthonormal(ro_matrix(x), &w->arena);
}

ro_status ro_frame_random(const ro_manifold *m, double *x, ro_workspace *w)
{
    ro_random_normal(w, m->sizes.point_size, x);
    return ro_frame_mend(ro_shaped(m, x), &w->arena);
}

ro_status ro_frame_project_point(const ro_manifold *m, const double *z, double *x, ro_workspace *w)
{
    ro_arena *a = &w->arena;
    const ro_mat Z = ro_mat_clone(a, ro_shaped(m, z)), U = ro_mat_like(a, Z);
    const ro_mat Vh = ro_frame_square(Z, a);
    double *values = ro_scratch(w, Z.cols);
    RO_TRY(ro_factored(ro_mat_svd(Z, U, values, Vh, a)));
    if (!(values[Z.cols - 1] > (double)Z.rows * DBL_EPSILON * values[0]))
        return ro_fail(RO_NOT_ON_MANIFOLD, "the columns are dependent, so no one frame is nearest");
    ro_mat_mul(1, U, Vh, 0, ro_shaped(m, x));
    return RO_OK;
}

void ro_frame_prepare_hessian(const ro_point *x, const double *egrad, double *prepared,
                              ro_workspace *w)
{
    (void)w;
    const ro_mat X = ro_matrix(x), S = ro_mat_view(X.field, prepared, X.cols, X.cols);
    ro_mat_mul(1, ro_adj(X), ro_at(x, egrad), 0, S);
    ro_mat_sym(S);
}

ro_status ro_frame_apply_hessian(const ro_point *x, const double *prepared, const double *ehess,
                                 const double *u, double *hess, ro_workspace *w)
{
    const ro_mat U = ro_at(x, u);
    ro_flat_project(x, ehess, hess, w);
    ro_mat_mul(-1, U, ro_mat_view(U.field, prepared, U.cols, U.cols), 1, ro_at(x, hess));
    ro_point_project(x, hess, hess, w);
    return RO_OK;
}

ro_status ro_frame_convert_hessian(const ro_point *x, const double *egrad, const double *ehess,
                                   const double *u, double *hess, ro_workspace *w)
{
    double *prepared = ro_frame_square(ro_matrix(x), &w->arena).v;
    ro_frame_prepare_hessian(x, egrad, prepared, w);
    return ro_frame_apply_hessian(x, prepared, ehess, u, hess, w);
}

ro_status ro_frame_mend(ro_mat Y, ro_arena *a)
{
    return ro_factored(ro_mat_qf(Y, a));
}

size_t ro_frame_scratch(ro_shape s, size_t tall, size_t square)
{
    return tall * (ro_shape_size(s) + RO_ARENA_ALIGNMENT) +
           (square + RO_SERIES_SQUARES) * (s.field * s.cols * s.cols + RO_ARENA_ALIGNMENT) +
           ro_mat_scratch(s.field, s.rows, s.cols);
}

ro_status ro_frame_create(ro_manifold **m, const ro_manifold_ops *ops, ro_manifold_sizes sizes,
                          ro_shape s, ro_geometry geometry, bool qr)
{
    if (s.field != RO_REAL || !(ops->traits & RO_DOT_METRIC) ||
        sizes.point_size > RO_LARGEST_FRAME_IN_LANES)
        return ro_manifold_create(m, ops, &sizes, &s, sizeof s);
    return ro_closed_create(
        m, &(ro_closed){s, {geometry, sizes.point_size, .p = s.cols}, !qr, *ops}, sizes);
}
