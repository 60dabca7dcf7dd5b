/* Fisher's metric, sum u v / x, on positive arrays with fixed sums (Douik and Hassibi, 2019). P is
 * the projection that is orthogonal in it, and products go entry by entry. */
#include "manifolds/positive/positive.h"

ro_status ro_check_unit_sum(double sum, const char *line, size_t index)
{
    if (fabs(sum - 1) <= RO_SLACK)
        return RO_OK;
    ro_fail(RO_NOT_ON_MANIFOLD, "the entries sum to %.8g, not 1", sum);
    return line ? ro_blame_at(line, index, RO_NOT_ON_MANIFOLD) : RO_NOT_ON_MANIFOLD;
}

void ro_fisher_step(const ro_point *x, const double *u, double *y)
{
    const size_t n = ro_matrix(x).cols, size = x->manifold->sizes.point_size;
    ro_vec_combine(RO_OVER, size, u, x->values, y);
    for (double *row = y; row < y + size; row += n) {
        double most = -INFINITY;
        for (size_t j = 0; j < n; j++)
            most = row[j] > most ? row[j] : most;
        for (size_t j = 0; j < n; j++)
            row[j] -= most;
    }
    ro_vec_map(RO_EXP, size, y, y);
    ro_vec_combine(RO_TIMES, size, x->values, y, y);
    for (double *row = y; row < y + size; row += n) {
        const double share = 1 / ro_sum_terms(n, row);
#pragma omp simd
        for (size_t j = 0; j < n; j++)
            row[j] *= share;
    }
}

static double inner(const ro_point *x, const double *u, const double *v, ro_workspace *w)
{
    (void)w;
    enum { BLOCK = 256 };
    const size_t size = x->manifold->sizes.point_size;
    double ratios[BLOCK], sum = 0;
    for (size_t i = 0; i < size; i += BLOCK) {
        const size_t n = ro_min(size - i, BLOCK);
        ro_vec_combine(RO_OVER, n, u + i, x->values + i, ratios);
        sum += ro_vec_dot(n, ratios, v + i);
    }
    return sum;
}

static void random_tangent(const ro_point *x, double *u, ro_workspace *w)
{
    ro_random_normal(w, x->manifold->sizes.point_size, u);
    EACH_ENTRY (i, x)
        u[i] *= sqrt(x->values[i]);
    ro_point_project(x, u, u, w);
}

/* P(x egrad) */
static void convert_gradient(const ro_point *x, const double *egrad, double *grad, ro_workspace *w)
{
    EACH_ENTRY (i, x)
        grad[i] = x->values[i] * egrad[i];
    ro_point_project(x, grad, grad, w);
}

/* P(x ehess + u grad / (2 x)) */
static ro_status convert_hessian(const ro_point *x, const double *egrad, const double *ehess,
                                 const double *u, double *hess, ro_workspace *w)
{
    convert_gradient(x, egrad, hess, w);
    EACH_ENTRY (i, x)
        hess[i] = x->values[i] * ehess[i] + u[i] * (hess[i] / x->values[i]) / 2;
    ro_point_project(x, hess, hess, w);
    return RO_OK;
}

/* P(x log(y / x)), since P removes the scales of rows and columns that the retraction added. */
static ro_status inverse_retract(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    ro_positive_log(x, y, u, w);
    ro_point_project(x, u, u, w);
    return RO_OK;
}

/* P(u sqrt(y / x)), which never grows, however small an entry becomes. */
static ro_status transport(const ro_point *x, const ro_point *y, const double *u, double *v,
                           ro_workspace *w)
{
    const size_t size = x->manifold->sizes.point_size;
    ro_vec_combine(RO_OVER, size, y->values, x->values, v);
    ro_vec_map(RO_SQRT, size, v, v);
    ro_vec_combine(RO_TIMES, size, u, v, v);
    ro_point_project(y, v, v, w);
    return RO_OK;
}

ro_manifold_ops ro_fisher_operations(void)
{
    return (ro_manifold_ops){.size = sizeof(ro_manifold_ops),
                             .inner = inner,
                             .convert_gradient = convert_gradient,
                             .random_tangent = random_tangent,
                             .transport = transport,
                             .difference = inverse_retract,
                             .inverse_retract = inverse_retract,
                             .convert_hessian = convert_hessian};
}
