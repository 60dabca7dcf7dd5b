/* Arrays with positive entries, under the metric sum u v / x^2. The logarithm of each entry is an
 * isometry to Euclidean space. */
#include "manifolds/positive/positive.h"

ro_status ro_positive_factor(const ro_manifold *m, const double *x, double *factors,
                             ro_workspace *w)
{
    (void)factors, (void)w;
    if (ro_vec_within(m->sizes.point_size, x, DBL_MIN, INFINITY))
        return RO_OK;
    size_t i = 0;
    while (x[i] >= DBL_MIN)
        i++;
    return ro_fail(RO_NOT_ON_MANIFOLD, "entry %zu is %g, %s", i, x[i],
                   x[i] > 0 ? "which underflows" : "not positive");
}

ro_status ro_positive_project_point(const ro_manifold *m, const double *z, double *x,
                                    ro_workspace *w)
{
    ro_vec_copy(m->sizes.point_size, z, x);
    return ro_positive_factor(m, x, NULL, w);
}

/* `factor` has made the test. */
static ro_status contains(const ro_point *x, ro_workspace *w)
{
    (void)x, (void)w;
    return RO_OK;
}

static ro_status random_point(const ro_manifold *m, double *x, ro_workspace *w)
{
    ro_random_normal(w, m->sizes.point_size, x);
    ro_vec_map(RO_EXP, m->sizes.point_size, x, x);
    return RO_OK;
}

/* i runs over the starts of blocks of n entries, so that several passes stay in the cache. */
enum { BLOCK = 512 };

static size_t block_at(const ro_point *x, size_t i)
{
    return ro_min(x->manifold->sizes.point_size - i, BLOCK);
}

#define EACH_BLOCK(i, n, x) for (size_t i = 0, (n) = 0; ((n) = block_at(x, i)) > 0; (i) += (n))

static void random_tangent(const ro_point *x, double *u, ro_workspace *w)
{
    ro_random_normal(w, x->manifold->sizes.point_size, u);
    ro_vec_combine(RO_TIMES, x->manifold->sizes.point_size, x->values, u, u);
}

static double inner(const ro_point *x, const double *u, const double *v, ro_workspace *w)
{
    double *a = ro_scratch(w, BLOCK), *b = u == v ? a : ro_scratch(w, BLOCK), sum = 0;
    EACH_BLOCK (i, n, x) {
        ro_vec_combine(RO_OVER, n, u + i, x->values + i, a);
        if (u != v)
            ro_vec_combine(RO_OVER, n, v + i, x->values + i, b);
        sum += ro_vec_dot(n, a, b);
    }
    return sum;
}

/* x^2 egrad */
static void convert_gradient(const ro_point *x, const double *egrad, double *grad, ro_workspace *w)
{
    (void)w;
    EACH_BLOCK (i, n, x) {
        ro_vec_combine(RO_TIMES, n, x->values + i, egrad + i, grad + i);
        ro_vec_combine(RO_TIMES, n, x->values + i, grad + i, grad + i);
    }
}

/* x (x ehess + u egrad) */
static ro_status convert_hessian(const ro_point *x, const double *egrad, const double *ehess,
                                 const double *u, double *hess, ro_workspace *w)
{
    double *bend = ro_scratch(w, BLOCK);
    EACH_BLOCK (i, n, x) {
        ro_vec_combine(RO_TIMES, n, u + i, egrad + i, bend);
        ro_vec_combine(RO_TIMES, n, x->values + i, ehess + i, hess + i);
        ro_vec_add(n, 1, hess + i, 1, bend, hess + i);
        ro_vec_combine(RO_TIMES, n, x->values + i, hess + i, hess + i);
    }
    return RO_OK;
}

/* x exp(u / x) */
static ro_status exponential(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    (void)w;
    EACH_BLOCK (i, n, x) {
        ro_vec_combine(RO_OVER, n, u + i, x->values + i, y + i);
        ro_vec_map(RO_EXP, n, y + i, y + i);
        ro_vec_combine(RO_TIMES, n, x->values + i, y + i, y + i);
    }
    return RO_OK;
}

ro_status ro_positive_log(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    (void)w;
    EACH_BLOCK (i, n, x) {
        ro_vec_combine(RO_LOG_RATIO, n, y->values + i, x->values + i, u + i);
        ro_vec_combine(RO_TIMES, n, x->values + i, u + i, u + i);
    }
    return RO_OK;
}

static ro_status distance(const ro_point *x, const ro_point *y, double *d, ro_workspace *w)
{
    double *logs = ro_scratch(w, BLOCK), square = 0;
    EACH_BLOCK (i, n, x) {
        ro_vec_combine(RO_LOG_RATIO, n, y->values + i, x->values + i, logs);
        square += ro_vec_dot(n, logs, logs);
    }
    *d = sqrt(square);
    return RO_OK;
}

/* u y / x */
static ro_status transport(const ro_point *x, const ro_point *y, const double *u, double *v,
                           ro_workspace *w)
{
    (void)w;
    EACH_BLOCK (i, n, x) {
        ro_vec_combine(RO_OVER, n, u + i, x->values + i, v + i);
        ro_vec_combine(RO_TIMES, n, y->values + i, v + i, v + i);
    }
    return RO_OK;
}

/* Along the axes, so that a small entry keeps its digits. */
static void basis(const ro_point *x, double *vectors, ro_workspace *w)
{
    (void)w;
    const size_t n = x->manifold->sizes.point_size;
    ro_vec_zero(n * n, vectors);
    EACH_ENTRY (i, x)
        vectors[i * n + i] = x->values[i];
}

ro_status ro_positive_create(ro_manifold **m, size_t n, const char *options)
{
    const ro_shape s = {RO_REAL, n, 1};
    RO_TRY(ro_shape_begin(m, &s, NULL, options, NULL));
    ro_manifold_ops ops = {.size = sizeof ops,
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
                           .dist = distance,
                           .parallel_transport = transport,
                           .inverse_retract = ro_positive_log,
                           .convert_hessian = convert_hessian,
                           .project_point = ro_positive_project_point,
                           .basis = basis};
    ro_positive_add_many(&ops, false);
    const ro_manifold_sizes sizes = {n, n, .scratch_size = (size_t)2 * BLOCK};
    RO_TRY(ro_manifold_create(m, &ops, &sizes, &s, sizeof s));
    (*m)->stand_ins = &ro_positive_stand_ins;
    return RO_OK;
}
