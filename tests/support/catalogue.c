#include "support/catalogue.h"

#include "linalg/vector.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef ro_status weighted_fn(ro_manifold **, size_t, size_t, const double *, const char *);

/* B_ij = 3 / 2^|i - j| */
static ro_status weighted(weighted_fn *create, ro_manifold **m, size_t n, size_t p,
                          const char *options)
{
    enum { MOST = 200 };
    static double b[MOST * MOST];
    for (size_t i = 0; n <= MOST && i < n; i++)
        for (size_t j = 0; j < n; j++)
            b[i * n + j] = ldexp(3, -abs((int)i - (int)j));
    return create(m, n, p, b, options);
}

static ro_status generalized_stiefel(ro_manifold **m, size_t n, size_t p, const char *options)
{
    return weighted(ro_generalized_stiefel_create, m, n, p, options);
}

static ro_status generalized_grassmann(ro_manifold **m, size_t n, size_t p, const char *options)
{
    return weighted(ro_generalized_grassmann_create, m, n, p, options);
}

static ro_status fixed_rank(ro_manifold **m, size_t n, size_t p, const char *options)
{
    return ro_fixed_rank_create(m, n, n + 2, p, options);
}

static ro_status quaternions(ro_manifold **m, size_t n, const char *options)
{
    (void)n;
    return ro_quaternions_create(m, options);
}

const catalogue_entry catalogue[] = {
    {.of_order = ro_euclidean_create},
    {.of_order = ro_complex_euclidean_create},
    {.of_order = ro_symmetric_create},
    {.of_order = ro_skew_create},
    {.of_order = ro_sphere_create},
    {.of_order = ro_complex_sphere_create},
    {.of_shape = ro_oblique_create},
    {.of_order = ro_circle_create},
    {.of_shape = ro_stiefel_create},
    {.of_shape = ro_stiefel_create, .options = "retraction=polar"},
    {.of_shape = ro_stiefel_create, .options = "metric=canonical retraction=cayley"},
    {.of_shape = ro_complex_stiefel_create},
    {.of_shape = ro_complex_stiefel_create, .options = "retraction=cayley"},
    {.of_shape = ro_complex_stiefel_create, .options = "metric=canonical retraction=polar"},
    {.of_shape = ro_grassmann_create},
    {.of_shape = ro_complex_grassmann_create},
    {.of_shape = generalized_stiefel},
    {.of_shape = generalized_grassmann},
    {.of_order = ro_rotations_create},
    {.of_order = ro_unitary_create, .options = "retraction=polar"},
    {.of_order = quaternions, .sizeless = true},
    {.of_order = ro_rigid_motions_create},
    {.of_order = ro_spd_create},
    {.of_order = ro_hpd_create},
    {.of_order = ro_spd_create, .options = "metric=log-euclidean"},
    {.of_order = ro_hpd_create, .options = "metric=log-euclidean"},
    {.of_order = ro_spd_create, .options = "metric=log-cholesky"},
    {.of_order = ro_hpd_create, .options = "metric=log-cholesky"},
    {.of_order = ro_spd_create, .options = "metric=bures-wasserstein"},
    {.of_order = ro_hpd_create, .options = "metric=bures-wasserstein"},
    {.of_shape = fixed_rank},
    {.of_shape = ro_psd_create},
    {.of_shape = ro_elliptope_create},
    {.of_shape = ro_spectrahedron_create},
    {.of_order = ro_hyperboloid_create},
    {.of_order = ro_poincare_create},
    {.of_order = ro_hyperboloid_create, .options = "curvature=-0.3"},
    {.of_order = ro_poincare_create, .options = "curvature=-2.5"},
    {.of_order = ro_positive_create},
    {.of_order = ro_simplex_create},
    {.of_order = ro_doubly_stochastic_create},
};

const size_t catalogue_size = sizeof catalogue / sizeof *catalogue;

ro_status catalogue_create(ro_manifold **m, const catalogue_entry *e, size_t n, size_t p,
                           const char *options)
{
    return e->of_order ? e->of_order(m, n, options) : e->of_shape(m, n, p, options);
}

void for_each_manifold(size_t n, size_t p, void (*test)(const ro_manifold *m, const char *label))
{
    for (const catalogue_entry *e = catalogue; e < catalogue + catalogue_size; e++) {
        ro_manifold *m;
        assert_ok(catalogue_create(&m, e, n, p, e->options));
        char label[128];
        snprintf(label, sizeof label, "%s (%zu, %zu) %s", ro_manifold_name(m), n, p,
                 e->options ? e->options : "");
        test(m, label);
        ro_manifold_destroy(m);
    }
}

double *point_on(const ro_manifold *m, uint64_t seed)
{
    double *x = doubles(ro_point_size(m));
    assert_ok(ro_random_point(m, seed, x));
    return x;
}

double *tangent_at(const ro_manifold *m, uint64_t seed, const double *x, double length)
{
    double *u = doubles(ro_tangent_size(m));
    assert_ok(ro_random_tangent(m, seed, x, u));
    ro_vec_scale(ro_tangent_size(m), length, u, u);
    return u;
}

void expect_near(size_t count, const double *got, const double *want, double tolerance,
                 const char *label)
{
    const double error = relative_error(count, got, want);
    cr_expect(error <= tolerance, "%s: the error is %g, over %g", label, error, tolerance);
}
