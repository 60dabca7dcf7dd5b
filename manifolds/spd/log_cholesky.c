/* The log-Cholesky metric (Lin, 2019): the chart is the Cholesky factor L, with the logarithm
 * taken of its diagonal. That triangle is held as the Hermitian matrix of the same norm. */
#include "manifolds/spd/chart.h"

#include "linalg/vector.h"

#include <math.h>

/* Keeps the lower triangle of A, with `below` times the entries under a real diagonal. */
static void keep_lower(ro_mat A, double below)
{
    for (size_t i = 0; i < A.rows; i++) {
        double *row = ro_mat_at(A, i, 0);
        ro_vec_scale(i * A.field, below, row, row);
        ro_vec_zero((A.cols - i) * A.field - 1, row + i * A.field + 1);
    }
}

/* From a triangle to its Hermitian form, and back. */
static void fold(ro_mat A)
{
    keep_lower(A, M_SQRT1_2);
    ro_mat_mirror(A);
}

static void unfold(ro_mat A)
{
    keep_lower(A, M_SQRT2);
}

static void multiply_diagonal(ro_mat A, ro_mat L)
{
    for (size_t i = 0; i < A.rows; i++)
        *ro_mat_at(A, i, i) *= *ro_mat_at(L, i, i);
}

static ro_status place(const ro_point *x, ro_arena *a)
{
    (void)a;
    const ro_mat Z = ro_chart_image(x);
    ro_mat_copy(ro_cone_factor_of(x), Z);
    for (size_t i = 0; i < Z.rows; i++)
        *ro_mat_at(Z, i, i) = log(*ro_mat_at(Z, i, i));
    fold(Z);
    return RO_OK;
}

static unsigned place_packs(const ro_pack_kernels *k, ro_cone cone, size_t packs, double *a,
                            ro_arena *arena)
{
    const size_t n = cone.n;
    unsigned doubtful = 0;
    for (size_t p = 0; p < packs; p++, a += cone.field * n * n * k->lanes) {
        doubtful |= k->factor(n, a, NULL, ro_cone_singular_condition(n), arena) << p * k->lanes;
        k->log_cholesky(n, a);
    }
    return doubtful;
}

static bool leave(ro_mat Z, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const ro_mat L = ro_mat_clone(a, Z);
    unfold(L);
    for (size_t i = 0; i < L.rows; i++)
        *ro_mat_at(L, i, i) = exp(*ro_mat_at(L, i, i));
    ro_mat_gram(ro_adj(L), Z);
    return true;
}

/* dL = L T, where T is the lower triangle of L^-1 U L^-H with half its diagonal. */
static void push(const ro_point *x, ro_mat U, ro_arena *a)
{
    ro_mat_lower_congruence(ro_cone_inverse_factor_of(x), U, U, a);
    ro_mat_scale(0.5, U, U);
    keep_lower(U, 2);
    ro_mat_lower_left(ro_cone_factor_of(x), U, a);
    multiply_diagonal(U, ro_cone_inverse_factor_of(x));
    fold(U);
}

static void to_velocity(const ro_point *x, ro_mat Z)
{
    unfold(Z);
    multiply_diagonal(Z, ro_cone_factor_of(x));
}

/* dL L^H + L dL^H */
static void pull(const ro_point *x, ro_mat Z, ro_arena *a)
{
    to_velocity(x, Z);
    ro_mat_lower_right(Z, ro_adj(ro_cone_factor_of(x)), a);
    ro_mat_sym(Z);
    ro_mat_scale(2, Z, Z);
}

/* G = the lower triangle of 2 G F, with its diagonal times that of L. */
static void project_product(const ro_point *x, ro_mat F, ro_mat G, ro_arena *a)
{
    ro_mat_lower_right(G, F, a);
    ro_mat_scale(2, G, G);
    multiply_diagonal(G, ro_cone_factor_of(x));
    fold(G);
}

static void dual(const ro_point *x, ro_mat G, ro_arena *a)
{
    project_product(x, ro_cone_factor_of(x), G, a);
}

/* L stands twice in `dual`. */
static void bend(const ro_point *x, ro_mat Z, ro_mat G, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const ro_mat still = ro_mat_clone(a, G);
    dual(x, still, a);
    multiply_diagonal(still, Z);
    to_velocity(x, Z);
    project_product(x, Z, G, a);
    for (size_t i = 0; i < G.rows; i++)
        *ro_mat_at(G, i, i) += *ro_mat_at(still, i, i);
}

ro_status ro_log_cholesky_create(ro_manifold **m, ro_cone cone)
{
    static const ro_chart chart = {{"spd-log-cholesky", "hpd-log-cholesky"},
                                   1,
                                   place,
                                   leave,
                                   push,
                                   pull,
                                   dual,
                                   bend,
                                   place_packs};
    return ro_chart_create(m, cone, &chart);
}
