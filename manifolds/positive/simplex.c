/* Positive vectors that sum to 1, under Fisher's metric. The square root of each entry takes them
 * to a part of the unit sphere and halves all lengths, so the geodesics are the sphere's. A point's
 * factors are those roots. */
#include "manifolds/positive/positive.h"

#include "manifolds/sphere.h"

/* The point on the sphere, whose operations read only the shape from the manifold. */
#define ROOT(x) (&(const ro_point){(x)->manifold, (x)->factors, NULL})

static ro_status factor(const ro_manifold *m, const double *x, double *factors, ro_workspace *w)
{
    RO_TRY(ro_positive_factor(m, x, NULL, w));
    ro_vec_map(RO_SQRT, m->sizes.point_size, x, factors);
    return RO_OK;
}

static ro_status contains(const ro_point *x, ro_workspace *w)
{
    (void)w;
    return ro_check_unit_sum(ro_sum_terms(ro_matrix(x).cols, x->values), NULL, 0);
}

/* Uniform: exponential variates, normalized. */
static ro_status random_point(const ro_manifold *m, double *x, ro_workspace *w)
{
    const size_t n = m->sizes.point_size;
    for (size_t i = 0; i < n; i++)
        x[i] = DBL_EPSILON - log1p(-ro_random_uniform(w));
    ro_vec_scale(n, 1 / ro_sum_terms(n, x), x, x);
    return RO_OK;
}

static ro_status project_point(const ro_manifold *m, const double *z, double *x, ro_workspace *w)
{
    const size_t n = m->sizes.point_size;
    RO_TRY(ro_positive_project_point(m, z, x, w));
    ro_vec_scale(n, 1 / ro_sum_terms(n, x), x, x);
    return RO_OK;
}

/* z - (sum z) x, in each row. */
static void project(const ro_point *x, const double *z, double *u, ro_workspace *w)
{
    (void)w;
    const ro_mat X = ro_matrix(x);
    for (size_t i = 0; i < X.rows; i++, z += X.cols, u += X.cols) {
        const double *row = ro_mat_at(X, i, 0), sum = ro_sum_terms(X.cols, z);
#pragma omp simd
        for (size_t j = 0; j < X.cols; j++)
            u[j] = z[j] - sum * row[j];
    }
}

static ro_status retract(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    (void)w;
    ro_fisher_step(x, u, y);
    return RO_OK;
}

/* The tangent vector u on the sphere, in new scratch; and back, in place. */
static double *to_sphere(const ro_point *x, const double *u, ro_workspace *w)
{
    double *image = ro_scratch(w, ro_matrix(x).cols);
    EACH_ENTRY (i, x)
        image[i] = u[i] / (2 * x->factors[i]);
    return image;
}

static void from_sphere(const ro_point *x, double *u)
{
    EACH_ENTRY (i, x)
        u[i] *= 2 * x->factors[i];
}

static ro_status exponential(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    const double *velocity = to_sphere(x, u, w);
    bool inside = ro_flat_norm(x, velocity, w) < M_PI_2;
    RO_TRY(ro_sphere_ops.exp(ROOT(x), velocity, y, w));
    EACH_ENTRY (i, x) {
        inside = inside && y[i] > 0;
        y[i] *= y[i];
    }
    return inside ? RO_OK : ro_fail(RO_UNDEFINED, "the step is too long: it leaves the simplex");
}

static ro_status logarithm(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    RO_TRY(ro_sphere_ops.log(ROOT(x), ROOT(y), u, w));
    from_sphere(x, u);
    return RO_OK;
}

static ro_status parallel_transport(const ro_point *x, const ro_point *y, const double *u,
                                    double *v, ro_workspace *w)
{
    RO_TRY(ro_sphere_ops.parallel_transport(ROOT(x), ROOT(y), to_sphere(x, u, w), v, w));
    from_sphere(y, v);
    return RO_OK;
}

ro_status ro_simplex_create(ro_manifold **m, size_t n, const char *options)
{
    const ro_shape s = {RO_REAL, 1, n};
    RO_TRY(ro_shape_begin(m, &s, NULL, options, NULL));
    ro_manifold_ops ops = ro_fisher_operations();
    ops.name = "simplex";
    ops.contains = contains;
    ops.random_point = random_point;
    ops.project = project;
    ops.retract = retract;
    ops.factor = factor;
    ops.project_point = project_point;
    ops.exp = exponential;
    ops.log = logarithm;
    ops.dist = ro_dist_by_log;
    ops.parallel_transport = parallel_transport;
    ro_positive_add_many(&ops, true);
    const ro_manifold_sizes sizes = {n - 1, n, .factors_size = n,
                                     .scratch_size = n + RO_ARENA_ALIGNMENT};
    RO_TRY(ro_manifold_create(m, &ops, &sizes, &s, sizeof s));
    (*m)->stand_ins = &ro_simplex_stand_ins;
    return RO_OK;
}
