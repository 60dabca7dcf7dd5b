/* SE(n) as the product of the rotations and R^n, which it owns. As a group, (R, t) is the matrix [R
 * t; 0 1]. */
#include "geometry/group_law.h"
#include "manifolds/shape.h"

static const ro_manifold *rotations(const ro_manifold *m)
{
    return ro_factor_at(m, 0).manifold;
}

static ro_mat rotation_of(const ro_manifold *m, const double *x)
{
    return ro_shaped(rotations(m), x);
}

static ro_mat translation_of(const ro_manifold *m, const double *x)
{
    const size_t n = rotation_of(m, x).rows;
    return ro_mat_real(x + n * n, n, 1);
}

static void identity(const ro_manifold *m, double *x)
{
    ro_product_law.identity(m, x);
}

static ro_status compose(const ro_manifold *m, const double *x, const double *y, double *z,
                         ro_workspace *w)
{
    ro_mat_copy(translation_of(m, x), translation_of(m, z));
    ro_mat_mul(1, rotation_of(m, x), translation_of(m, y), 1, translation_of(m, z));
    return rotations(m)->law->compose(rotations(m), x, y, z, w);
}

static void invert(const ro_manifold *m, const double *x, double *y)
{
    rotations(m)->law->invert(rotations(m), x, y);
    ro_mat_mul(-1, rotation_of(m, y), translation_of(m, x), 0, translation_of(m, y));
}

/* out = f(S) v, where S^2 = A^T A holds the angles of the skew A, and f is even with f(0) = 1. Up
 * to order 3 there is one angle s, and f(S) = I + (f(s) - 1) S^2 / s^2. */
static ro_status apply_even(double (*f)(double), ro_mat A, ro_mat v, ro_mat out, ro_arena *a)
{
    const ro_mat G = ro_mat_like(a, A);
    ro_mat_gram(A, G);
    if (A.rows <= 3) {
        const double square = ro_mat_trace(G) / 2;
        ro_mat_copy(v, out);
        ro_mat_mul(square > 0 ? (f(sqrt(square)) - 1) / square : 0, G, v, 1, out);
        return RO_OK;
    }
    double *values = ro_arena_take(a, A.rows);
    RO_TRY(ro_factored(ro_mat_eigh(G, values, a)));
    const ro_mat parts = ro_mat_product(a, G, v);
    for (size_t i = 0; i < A.rows; i++)
        parts.v[i] *= f(sqrt(fmax(values[i], 0)));
    ro_mat_mul(1, ro_adj(G), parts, 0, out);
    return RO_OK;
}

static double half_sinc_squared(double s)
{
    return ro_sinc(s / 2) * ro_sinc(s / 2);
}

static double half_cotangent(double s)
{
    return cos(s / 2) / ro_sinc(s / 2);
}

/* t = (e^A - I) / A v = sinc S v + A sinc^2(S / 2) v / 2 */
static ro_status exponential(const ro_manifold *m, const double *u, double *x, ro_workspace *w)
{
    ro_arena *a = &w->arena;
    const ro_mat A = ro_mat_clone(a, rotation_of(m, u)), v = translation_of(m, u),
                 odd = ro_mat_like(a, v);
    ro_mat_skew(A);
    RO_TRY(ro_group_exp_by_geodesic(rotations(m), u, x, w));
    RO_TRY(apply_even(ro_sinc, A, v, translation_of(m, x), a));
    RO_TRY(apply_even(half_sinc_squared, A, v, odd, a));
    ro_mat_mul(0.5, A, odd, 1, translation_of(m, x));
    return RO_OK;
}

/* v = (S / 2) cot(S / 2) t - A t / 2 */
static ro_status logarithm(const ro_manifold *m, const double *x, double *u, ro_workspace *w)
{
    const ro_mat A = rotation_of(m, u), t = translation_of(m, x);
    RO_TRY(ro_group_log_by_geodesic(rotations(m), x, u, w));
    RO_TRY(apply_even(half_cotangent, A, t, translation_of(m, u), &w->arena));
    ro_mat_mul(-0.5, A, t, 1, translation_of(m, u));
    return RO_OK;
}

static const ro_group_law law = {identity, compose, invert, exponential, logarithm};

static void destroy(void *data)
{
    ro_manifold **factors = data;
    ro_manifold_destroy(factors[0]);
    ro_manifold_destroy(factors[1]);
}

static size_t layouts(const ro_manifold *m, ro_layout *out)
{
    const size_t n = ro_point_size(ro_factor_at(m, 1).manifold);
    out[0] = (ro_layout){.axes = 1, .shape = {n * n + n}};
    out[1] = (ro_layout){"R", 0, 2, .shape = {n, n}};
    out[2] = (ro_layout){"t", n * n, 1, .shape = {n}};
    return 3;
}

/* The product's table and tree, under the name of the rigid motions. */
static ro_status adopt(ro_manifold **m, ro_manifold *product, ro_manifold *factors[2])
{
    ro_manifold_ops ops = product->ops;
    ops.name = "rigid-motions";
    ops.destroy = destroy;
    ops.layouts = layouts;
    RO_TRY(ro_manifold_create(m, &ops, &product->sizes, factors, sizeof(ro_manifold *[2])));
    (*m)->tree = product->tree;
    (*m)->law = &law;
    product->tree = NULL;
    return RO_OK;
}

ro_status ro_rigid_motions_create(ro_manifold **m, size_t n, const char *options)
{
    RO_TRY(ro_rotations_create(m, n, options));
    ro_manifold *factors[2] = {*m}, *product = NULL;
    *m = NULL;
    ro_status status = ro_euclidean_create(&factors[1], n, NULL);
    if (status == RO_OK)
        status = ro_product_create(&product, 2, factors, NULL);
    if (status == RO_OK)
        status = adopt(m, product, factors);
    ro_manifold_destroy(product);
    if (status != RO_OK)
        destroy(factors);
    return status;
}
