/* The retractions of the Stiefel manifold, and their inverses (Kaneko, Fiori and Tanaka, 2013). */
#include "manifolds/frames/frame.h"

#include "linalg/polar.h"
#include "linalg/solve.h"

ro_status ro_frame_retract_qr(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    ro_flat_step(x, u, y, w);
    return ro_frame_mend(ro_at(x, y), &w->arena);
}

/* The frame nearest to X + U. */
static ro_status retract_polar(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    const ro_mat sum = ro_mat_like(&w->arena, ro_matrix(x));
    ro_flat_step(x, u, sum.v, w);
    return ro_factored(ro_mat_polar(sum, ro_at(x, y), &w->arena));
}

static ro_status check_reached(bool reached)
{
    return reached ? RO_OK : ro_fail(RO_UNDEFINED, "the retraction does not reach so far");
}

/* X + U = Y R, and U is tangent when sym(X^H Y R) = I. */
static ro_status invert_factorization(const ro_point *x, const ro_point *y, double *u,
                                      bool (*solve)(ro_mat, ro_mat, ro_arena *), ro_arena *a)
{
    const ro_mat X = ro_matrix(x), Y = ro_matrix(y), R = ro_frame_square(X, a);
    RO_TRY(check_reached(solve(ro_mat_product(a, ro_adj(X), Y), R, a)));
    ro_mat_copy(X, ro_at(x, u));
    ro_mat_mul(1, Y, R, -1, ro_at(x, u));
    return RO_OK;
}

static ro_status invert_qr(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    return invert_factorization(x, y, u, ro_mat_solve_sym_upper, &w->arena);
}

static ro_status invert_polar(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    return invert_factorization(x, y, u, ro_mat_solve_sym_hermitian, &w->arena);
}

/* The Cayley transform of Wen and Yin (2013), in p x p terms. With U = X A + N, it is
 * (2 X + N) K^-1 - X, where K = I - A/2 + N^H N/4. */
static ro_status retract_cayley(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    ro_arena *a = &w->arena;
    const ro_mat X = ro_matrix(x), Y = ro_at(x, y), N = ro_mat_like(a, X);
    const ro_mat K = ro_mat_deflate(X, ro_at(x, u), N, a);
    ro_mat_skew(K);
    ro_mat_mul(0.25, ro_adj(N), N, -0.5, K);
    ro_mat_shift(K, 1);
    RO_TRY(ro_factored(ro_mat_invert(K, a)));
    ro_mat_add(2, X, 1, N, N);
    ro_mat_copy(X, Y);
    ro_mat_mul(1, N, K, -1, Y);
    return ro_frame_mend(Y, a);
}

/* K = 2 (I + X^H Y)^-1 gives both A and N. */
static ro_status invert_cayley(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    ro_arena *a = &w->arena;
    const ro_mat X = ro_matrix(x), U = ro_at(x, u), N = ro_mat_like(a, X);
    const ro_mat half = ro_mat_deflate(X, ro_matrix(y), N, a);
    ro_mat_shift(half, 1);
    RO_TRY(check_reached(ro_mat_invert(half, a) && ro_mat_norm(half) < 0.01 / DBL_EPSILON));
    ro_mat_mul(2, N, half, 0, U);
    ro_mat_skew(half);
    ro_mat_mul(-4, X, half, 1, U);
    return RO_OK;
}

const ro_retraction ro_frame_retractions[] = {{ro_frame_retract_qr, invert_qr},
                                              {retract_polar, invert_polar},
                                              {retract_cayley, invert_cayley}};
