/* The log-Euclidean metric (Arsigny, Fillard, Pennec and Ayache, 2007): the chart is the matrix
 * logarithm. With X = V^H diag(exp l) V, the derivatives of the exponential act in that basis
 * through its divided differences at the l_i (Daleckii and Krein).
 *
 * After the image, the factors are V, the first divided differences, and the falling l. */
#include "manifolds/spd/chart.h"

#include "linalg/decompose.h"
#include "linalg/vector.h"

#include <math.h>

static ro_mat basis(const ro_point *x)
{
    return ro_cone_extra(x, 3);
}

static double *slope_at(const ro_point *x, size_t i, size_t j)
{
    return ro_mat_at(ro_cone_extra(x, 4), i, j);
}

static double *logs(const ro_point *x)
{
    return ro_cone_extra(x, 5).v;
}

static ro_status place(const ro_point *x, ro_arena *a)
{
    const size_t n = basis(x).rows;
    const ro_scalar_function f = ro_scalar_exponential();
    double *roots = ro_arena_take(a, n), *l = logs(x);
    RO_TRY(ro_cone_spectrum(x, basis(x), roots, a));
    for (size_t i = 0; i < n; i++) {
        l[i] = 2 * log(roots[i]);
        for (size_t j = 0; j <= i; j++)
            *slope_at(x, i, j) = ro_scalar_slope(&f, l[i], l[j]);
    }
    ro_mat_compose(basis(x), l, ro_chart_image(x), a);
    return RO_OK;
}

static unsigned place_packs(const ro_pack_kernels *k, ro_cone cone, size_t packs, double *a,
                            ro_arena *arena)
{
    RO_ARENA_FRAME(arena);
    const size_t n = cone.n, size = cone.field * n * n * k->lanes;
    ro_pencils e = {n, packs, a, .condition = RO_TRUSTED_CONDITION};
    e.logs = ro_arena_take(arena, packs * n * k->lanes);
    e.vectors = ro_arena_take(arena, packs * size);
    const unsigned doubtful = k->generalized_eigen(&e, arena);
    double unused_squares[RO_MOST_LANES] = {0};
    ro_vec_zero(packs * size, a);
    for (size_t p = 0; p < packs; p++) {
        k->add_composed(n, NULL, e.logs + p * n * k->lanes, e.vectors + p * size, unused_squares,
                        a + p * size, arena);
        k->mirror(n, a + p * size);
    }
    return doubtful;
}

static bool leave(ro_mat Z, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const ro_mat V = ro_mat_clone(a, Z);
    double *values = ro_arena_take(a, Z.rows);
    if (!ro_mat_eigh(V, values, a))
        return false;
    const ro_scalar_function f = ro_scalar_exponential();
    ro_mat_function(&f, V, values, Z, a);
    return true;
}

/* For i >= j. */
static double slope(const void *x, size_t i, size_t j)
{
    return *slope_at(x, i, j);
}

static double inverse_slope(const void *x, size_t i, size_t j)
{
    return 1 / slope(x, i, j);
}

static void push(const ro_point *x, ro_mat U, ro_arena *a)
{
    ro_mat_weigh(basis(x), inverse_slope, x, U, U, a);
}

static void pull(const ro_point *x, ro_mat Z, ro_arena *a)
{
    ro_mat_weigh(basis(x), slope, x, Z, Z, a);
}

/* The second divided difference, by a series about the middle value where the three are close. */
static double curvature(const ro_point *x, size_t i, size_t j, size_t k)
{
    const size_t first = i < j ? (i < k ? i : k) : (j < k ? j : k);
    const size_t last = i > j ? (i > k ? i : k) : (j > k ? j : k);
    const size_t middle = i + j + k - first - last;
    const double p = logs(x)[first] - logs(x)[middle], q = logs(x)[last] - logs(x)[middle];
    if (p - q > 1e-3)
        return (slope(x, middle, first) - slope(x, last, middle)) / (p - q);
    return slope(x, middle, middle) *
           (0.5 + (p + q) * (1.0 / 6 + (p * p + q * q) / 120) + (p * p + p * q + q * q) / 24);
}

/* In the basis, G becomes T + T^H, where T_ij = sum over k of Z_ik G_kj exp[l_i, l_k, l_j]. */
static void bend(const ro_point *x, ro_mat Z, ro_mat G, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const size_t n = G.rows;
    const ro_mat turned = ro_mat_like(a, G), weighed = ro_mat_like(a, G);
    ro_mat_congruence(basis(x), Z, Z, a);
    ro_mat_congruence(basis(x), G, turned, a);
    for (size_t i = 0; i < n; i++) {
        for (size_t k = 0; k < n; k++)
            for (size_t j = 0; j <= k; j++) {
                const double weight = curvature(x, i, j, k);
                for (size_t part = 0; part < G.field; part++)
                    ro_mat_at(weighed, k, j)[part] = weight * ro_mat_at(turned, k, j)[part];
            }
        ro_mat_mirror(weighed);
        ro_mat_mul(2, ro_mat_block(Z, i, 0, 1, n), weighed, 0, ro_mat_block(G, i, 0, 1, n));
    }
    ro_mat_sym(G);
    ro_mat_congruence(ro_adj(basis(x)), G, G, a);
}

ro_status ro_log_euclidean_create(ro_manifold **m, ro_cone cone)
{
    static const ro_chart chart = {{"spd-log-euclidean", "hpd-log-euclidean"},
                                   4,
                                   place,
                                   leave,
                                   push,
                                   pull,
                                   pull,
                                   bend,
                                   place_packs};
    return ro_chart_create(m, cone, &chart);
}
