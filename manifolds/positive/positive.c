/* Arrays with positive entries, under the metric sum u v / x^2. The logarithm of each entry is an
 * isometry to Euclidean space. */
#include "manifolds/positive/positive.h"

ro_status ro_positive_factor(const ro_manifold *m, const double *x, double *factors,
                             ro_workspace *w)
{
    (void)factors, (void)w;
    double least = INFINITY;
#pragma omp simd reduction(min : least)
    for (size_t i = 0; i < m->sizes.point_size; i++)
        least = x[i] < least ? x[i] : least;
    if (least >= DBL_MIN)
        return RO_OK;
    size_t i = 0;
    while (x[i] > least)
        i++;
    return ro_fail(RO_NOT_ON_MANIFOLD, "entry %zu is %g, %s", i, x[i],
                   least > 0 ? "which underflows" : "not positive");
}

static ro_status contains(const ro_point *x, ro_workspace *w)
{
    return ro_positive_factor(x->manifold, x->values, NULL, w);
}

static ro_status random_point(const ro_manifold *m, double *x, ro_workspace *w)
{
    ro_random_normal(w, m->sizes.point_size, x);
    for (size_t i = 0; i < m->sizes.point_size; i++)
        x[i] = exp(x[i]);
    return RO_OK;
}

static void random_tangent(const ro_point *x, double *u, ro_workspace *w)
{
    ro_random_normal(w, x->manifold->sizes.point_size, u);
    EACH_ENTRY (i, x)
        u[i] *= x->values[i];
}

static double inner(const ro_point *x, const double *u, const double *v, ro_workspace *w)
{
    (void)w;
    double sum = 0;
    EACH_ENTRY (i, x) {
        const double inverse = 1 / x->values[i];
        sum += (u[i] * inverse) * (v[i] * inverse);
    }
    return sum;
}

/* x^2 egrad */
static void convert_gradient(const ro_point *x, const double *egrad, double *grad, ro_workspace *w)
{
    (void)w;
    EACH_ENTRY (i, x)
        grad[i] = x->values[i] * egrad[i] * x->values[i];
}

/* x^2 ehess + x u egrad */
static ro_status convert_hessian(const ro_point *x, const double *egrad, const double *ehess,
                                 const double *u, double *hess, ro_workspace *w)
{
    (void)w;
    EACH_ENTRY (i, x)
        hess[i] = x->values[i] * (x->values[i] * ehess[i] + u[i] * egrad[i]);
    return RO_OK;
}

/* x exp(u / x) */
static ro_status exponential(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    (void)w;
    EACH_ENTRY (i, x)
        y[i] = x->values[i] * exp(u[i] / x->values[i]);
    return RO_OK;
}

/* The last factor corrects the rounding of a ratio near 1. */
static double log_ratio(double y, double x)
{
    const double ratio = y / x;
    if (ratio > 0.5 && ratio < 2)
        return ratio == 1 ? (y - x) / x : log(ratio) * ((y - x) / (x * (ratio - 1)));
    return isnormal(ratio) ? log(ratio) : log(y) - log(x);
}

ro_status ro_positive_log(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    (void)w;
    EACH_ENTRY (i, x)
        u[i] = x->values[i] * log_ratio(y->values[i], x->values[i]);
    return RO_OK;
}

/* u y / x */
static ro_status transport(const ro_point *x, const ro_point *y, const double *u, double *v,
                           ro_workspace *w)
{
    (void)w;
    EACH_ENTRY (i, x)
        v[i] = u[i] / x->values[i] * y->values[i];
    return RO_OK;
}

ro_status ro_positive_create(ro_manifold **m, size_t n, const char *options)
{
    const ro_shape s = {RO_REAL, n, 1};
    RO_TRY(ro_shape_begin(m, &s, NULL, options, NULL));
    const ro_manifold_ops ops = {.size = sizeof ops,
                                 .name = "positive",
                                 .contains = contains,
                                 .random_point = random_point,
                                 .inner = inner,
                                 .project = ro_flat_project,
                                 .convert_gradient = convert_gradient,
                                 .retract = exponential,
                                 .factor = ro_positive_factor,
                                 .random_tangent = random_tangent,
                                 .transport = transport,
                                 .difference = ro_positive_log,
                                 .exp = exponential,
                                 .log = ro_positive_log,
                                 .dist = ro_dist_by_log,
                                 .parallel_transport = transport,
                                 .inverse_retract = ro_positive_log,
                                 .convert_hessian = convert_hessian};
    const ro_manifold_sizes sizes = {n, n, .scratch_size = n + RO_ARENA_ALIGNMENT};
    return ro_manifold_create(m, &ops, &sizes, &s, sizeof s);
}
