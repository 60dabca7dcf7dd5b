#include "manifolds/shape.h"

#include "geometry/many.h"

ro_status ro_shape_begin(ro_manifold **m, const ro_shape *s, const ro_option *table,
                         const char *options, void *values)
{
    RO_NEED(m);
    *m = NULL;
    RO_TRY(ro_options_parse(table, options, values));
    return ro_check_shape(s->rows, s->cols);
}

size_t ro_matrix_layouts(const ro_manifold *m, ro_layout *layouts)
{
    const ro_shape *s = m->data;
    *layouts =
        (ro_layout){.axes = 2, .shape = {s->rows, s->cols}, .is_complex = s->field == RO_COMPLEX};
    return 1;
}

size_t ro_vector_layouts(const ro_manifold *m, ro_layout *layouts)
{
    const ro_shape *s = m->data;
    *layouts =
        (ro_layout){.axes = 1, .shape = {s->rows * s->cols}, .is_complex = s->field == RO_COMPLEX};
    return 1;
}

ro_status ro_shape_check_tall(const ro_shape *s)
{
    if (s->cols > s->rows)
        return ro_fail(RO_BAD_ARGUMENT, "p = %zu is more than n = %zu", s->cols, s->rows);
    return RO_OK;
}

ro_status ro_check_reflection(ro_mat A, int sign)
{
    const double slack = RO_SLACK * ro_mat_norm(A);
    for (size_t i = 0; i < A.rows; i++)
        for (size_t j = 0; j <= i; j++) {
            const double lower = *ro_mat_at(A, i, j), upper = *ro_mat_at(A, j, i);
            if (fabs(lower - sign * upper) > slack)
                return ro_fail(RO_NOT_ON_MANIFOLD,
                               "not %s: entry (%zu, %zu) is %g, and entry (%zu, %zu) is %g",
                               sign > 0 ? "symmetric" : "skew", i, j, lower, j, i, upper);
        }
    return RO_OK;
}

ro_status ro_factored(bool success)
{
    return success ? RO_OK : ro_fail(RO_UNDEFINED, "the result overflows");
}

double ro_flat_inner(const ro_point *x, const double *u, const double *v, ro_workspace *w)
{
    (void)w;
    return ro_vec_dot(x->manifold->sizes.tangent_size, u, v);
}

double ro_flat_norm(const ro_point *x, const double *u, ro_workspace *w)
{
    (void)w;
    return ro_vec_norm(x->manifold->sizes.tangent_size, u);
}

ro_status ro_flat_contains(const ro_point *x, ro_workspace *w)
{
    (void)x, (void)w;
    return RO_OK;
}

void ro_flat_project(const ro_point *x, const double *z, double *u, ro_workspace *w)
{
    (void)w;
    ro_vec_copy(x->manifold->sizes.tangent_size, z, u);
}

double ro_flat_scale(const ro_point *x, ro_workspace *w)
{
    return ro_flat_norm(x, x->values, w);
}

ro_status ro_flat_step(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    (void)w;
    ro_vec_add(x->manifold->sizes.point_size, 1, x->values, 1, u, y);
    return RO_OK;
}

ro_status ro_flat_transport(const ro_point *x, const ro_point *y, const double *u, double *v,
                            ro_workspace *w)
{
    (void)y;
    ro_flat_project(x, u, v, w);
    return RO_OK;
}

ro_status ro_flat_many(ro_operation op, const ro_many *b, ro_workspace *w)
{
    (void)w;
    const size_t size = b->manifold->sizes.point_size;
    const bool hessian = op == RO_OP_CONVERT_HESSIAN || op == RO_OP_APPLY_HESSIAN;
    if (op == RO_OP_RETRACT || op == RO_OP_EXP)
        ro_many_add(b->count, size, b->x.values, 1, b->in[0], b->out);
    else if (op == RO_OP_DIFFERENCE || op == RO_OP_INVERSE_RETRACT || op == RO_OP_LOG)
        ro_many_add(b->count, size, b->y.values, -1, b->x.values, b->out);
    else if (op != RO_OP_CONTAINS && op != RO_OP_PROBE)
        ro_many_add(b->count, size, b->in[hessian], 0, b->in[hessian], b->out);
    return RO_OK;
}

ro_status ro_dist_by_log(const ro_point *x, const ro_point *y, double *d, ro_workspace *w)
{
    double *u = ro_scratch(w, x->manifold->sizes.tangent_size);
    RO_TRY(ro_point_log(x, y, u, w));
    *d = ro_point_norm(x, u, w);
    return RO_OK;
}
