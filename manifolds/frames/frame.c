#include "manifolds/frames/frame.h"

ro_status ro_frame_contains(const ro_point *x, ro_workspace *w)
{
    const ro_mat X = ro_matrix(x), G = ro_mat_take(&w->arena, X.field, X.cols, X.cols);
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

/* |X v| = |v| for one v with no pattern, in O(np). A suspect gets the full test. */
ro_status ro_frame_probe(const ro_point *x, ro_workspace *w)
{
    const ro_mat X = ro_matrix(x), v = ro_mat_take(&w->arena, X.field, X.cols, 1);
    uint32_t bits = 1;
    for (size_t j = 0; j < X.cols * X.field; j++) {
        bits = bits * 1664525U + 1013904223U;
        v.v[j] = 1 + bits * 0x1p-32;
    }
    const ro_mat image = ro_mat_product(&w->arena, X, v);
    const bool kept = fabs(ro_mat_dot(image, image) - ro_mat_dot(v, v)) <= RO_SLACK;
    return kept ? RO_OK : ro_frame_contains(x, w);
}

ro_status ro_frame_random(const ro_manifold *m, double *x, ro_workspace *w)
{
    ro_random_normal(w, m->sizes.point_size, x);
    return ro_factored(ro_mat_qf(ro_shaped(m, x), &w->arena));
}

ro_status ro_frame_retract_qr(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    ro_flat_step(x, u, y, w);
    return ro_factored(ro_mat_qf(ro_at(x, y), &w->arena));
}

ro_mat ro_frame_split(ro_mat X, ro_mat Z, ro_mat out, ro_arena *a)
{
    const ro_mat along = ro_mat_product(a, ro_adj(X), Z);
    if (out.v != Z.v)
        ro_mat_copy(Z, out);
    ro_mat_mul(-1, X, along, 1, out);
    return along;
}

size_t ro_frame_scratch(ro_shape s, size_t tall, size_t square)
{
    return tall * (ro_shape_size(s) + RO_ARENA_ALIGNMENT) +
           square * (s.field * s.cols * s.cols + RO_ARENA_ALIGNMENT) +
           ro_mat_scratch(s.field, s.rows, s.cols);
}
