/* Points that lie one after another, without gaps, are the rows of one large point. */
#include "geometry/many.h"
#include "manifolds/positive/positive.h"

static bool is_gapless(const ro_many *b)
{
    const ro_manifold_sizes *sizes = &b->manifold->sizes;
    const ro_strided arrays[] = {b->x.values, b->y.values, b->in[0], b->in[1], b->in[2], b->out};
    bool so = true;
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        so = so && (!arrays[i].values || arrays[i].stride == sizes->point_size);
    return so && (!sizes->factors_size || b->x.factors.stride == sizes->factors_size);
}

static ro_status as_rows(ro_operation op, const ro_many *b, ro_workspace *w)
{
    if (!is_gapless(b)) {
        for (size_t i = 0; i < b->count; i++)
            RO_TRY(ro_many_item(op, b, i, w));
        return RO_OK;
    }
    ro_manifold whole = *b->manifold;
    ro_shape shape = {RO_REAL, b->count, whole.sizes.point_size};
    whole.data = &shape;
    whole.sizes.point_size = whole.sizes.tangent_size = whole.sizes.ambient_size =
        ro_shape_size(shape);
    ro_many one = *b;
    one.manifold = &whole;
    return ro_many_item(op, &one, 0, w);
}

/* sum u v / x^power, for each point. */
static ro_status inner(int power, const ro_many *b)
{
    const size_t n = b->manifold->sizes.point_size;
    for (size_t i = 0; i < b->count; i++) {
        const double *x = ro_item(b->x.values, i);
        const double *u = ro_item(b->in[0], i), *v = ro_item(b->in[1], i);
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (size_t j = 0; j < n; j++) {
            const double inverse = 1 / x[j];
            sum += u[j] * inverse * (v[j] * (power == 2 ? inverse : 1));
        }
        *ro_item(b->out, i) = sum;
    }
    return RO_OK;
}

static ro_status fisher_inner(ro_operation op, const ro_many *b, ro_workspace *w)
{
    (void)op, (void)w;
    return inner(1, b);
}

static ro_status logarithmic_inner(ro_operation op, const ro_many *b, ro_workspace *w)
{
    (void)op, (void)w;
    return inner(2, b);
}

void ro_positive_add_many(ro_manifold_ops *ops, bool has_sum)
{
    static const ro_operation by_rows[] = {
        RO_OP_FACTOR,          RO_OP_PROJECT,       RO_OP_CONVERT_GRADIENT, RO_OP_PREPARE_HESSIAN,
        RO_OP_CONVERT_HESSIAN, RO_OP_APPLY_HESSIAN, RO_OP_RETRACT,          RO_OP_DIFFERENCE,
        RO_OP_INVERSE_RETRACT, RO_OP_TRANSPORT};
    for (size_t i = 0; i < sizeof by_rows / sizeof *by_rows; i++)
        ops->many[by_rows[i]] = as_rows;
    ops->many[RO_OP_INNER] = has_sum ? fisher_inner : logarithmic_inner;
    if (!has_sum)
        ops->many[RO_OP_EXP] = ops->many[RO_OP_LOG] = ops->many[RO_OP_PARALLEL_TRANSPORT] = as_rows;
}
