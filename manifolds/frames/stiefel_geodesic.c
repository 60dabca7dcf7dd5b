/* Geodesics of the Stiefel manifold, reduced to at most 2p dimensions as stiefel.h says. */
#include "manifolds/frames/stiefel.h"

#include "linalg/exponential.h"

/* The first p rows of a matrix with p columns, and the others. */
static ro_mat top(ro_mat V)
{
    return ro_mat_block(V, 0, 0, V.cols, V.cols);
}

static ro_mat bottom(ro_mat V)
{
    return ro_mat_block(V, V.cols, 0, V.rows - V.cols, V.cols);
}

/* The basis [X Q]. */
typedef struct {
    ro_mat X, Q;
} basis;

/* A basis whose span holds Z. Householder's method keeps Q normal to X at any rank. */
static basis span(ro_mat X, ro_mat Z, ro_arena *a)
{
    const size_t n = X.rows, p = X.cols, k = 2 * p <= n ? p : n - p;
    const ro_mat both = ro_mat_take(a, X.field, n, p + k), Q = ro_mat_block(both, 0, p, n, k);
    RO_ARENA_FRAME(a);
    ro_mat_copy(X, ro_mat_block(both, 0, 0, n, p));
    ro_mat_copy(ro_mat_block(Z, 0, 0, n, k), Q);
    ro_mat_qr(both, (ro_mat){0}, a);
    return (basis){X, Q};
}

/* [X Q]^H Z, in new scratch. */
static ro_mat reduce(basis b, ro_mat Z, ro_arena *a)
{
    const ro_mat V = ro_mat_take(a, Z.field, b.X.cols + b.Q.cols, Z.cols);
    ro_mat_mul(1, ro_adj(b.X), Z, 0, top(V));
    ro_mat_mul(1, ro_adj(b.Q), Z, 0, bottom(V));
    return V;
}

/* out = alpha [X Q] V + beta out */
static void expand(double alpha, basis b, ro_mat V, double beta, ro_mat out)
{
    ro_mat_mul(alpha, b.X, top(V), beta, out);
    ro_mat_mul(alpha, b.Q, bottom(V), 1, out);
}

void ro_stiefel_generator(double alpha, ro_mat V, ro_mat K)
{
    const size_t p = V.cols;
    ro_mat_zero(K);
    ro_mat_scale(2 * alpha, top(V), ro_mat_block(K, 0, 0, p, p));
    ro_mat_scale(2, bottom(V), ro_mat_block(K, p, 0, V.rows - p, p));
    ro_mat_skew(K);
}

/* out = [X Q] exp(K) V exp((1 - 2 alpha) A) + beta out. With V.v NULL, V is [I; 0]. */
static ro_status follow(double alpha, basis b, ro_mat K, ro_mat A, ro_mat V, double beta,
                        ro_mat out, ro_arena *a)
{
    const ro_mat E = ro_mat_like(a, K), F = ro_mat_like(a, A);
    RO_TRY(ro_factored(ro_mat_expm(1, K, E, a) && ro_mat_expm(1 - 2 * alpha, A, F, a)));
    const ro_mat moved = V.v ? ro_mat_product(a, E, V) : ro_mat_block(E, 0, 0, E.rows, A.cols);
    expand(1, b, ro_mat_product(a, moved, F), beta, out);
    return RO_OK;
}

/* Q need not be orthonormal: with the normal part N in its place, K = [2 alpha A, -N^H N; I, 0].
 * That saves a QR factorization and loses eps |N|^2, so a long step does without it. */
ro_status ro_stiefel_exp(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    ro_arena *a = &w->arena;
    const double alpha = ro_stiefel_alpha(x);
    const size_t p = ro_matrix(x).cols;
    basis b = {ro_matrix(x), ro_mat_like(a, ro_matrix(x))};
    const ro_mat A = ro_mat_deflate(b.X, ro_at(x, u), b.Q, a), G = ro_mat_like(a, A);
    ro_mat_skew(A);
    ro_mat_gram(b.Q, G);
    const double size = ro_mat_norm(G);
    ro_mat K = ro_mat_take(a, A.field, 2 * p, 2 * p);
    if (size < 30) {
        const double balance = fmax(sqrt(size / sqrt((double)p)), 1e-3);
        ro_mat_zero(K);
        ro_mat_scale(2 * alpha, A, ro_mat_block(K, 0, 0, p, p));
        ro_mat_scale(-1 / balance, G, ro_mat_block(K, 0, p, p, p));
        ro_mat_shift(ro_mat_block(K, p, 0, p, p), balance);
        ro_mat_scale(1 / balance, b.Q, b.Q);
    } else {
        b = span(b.X, b.Q, a);
        K = ro_mat_view(K.field, K.v, p + b.Q.cols, p + b.Q.cols);
        ro_stiefel_generator(alpha, reduce(b, ro_at(x, u), a), K);
    }
    RO_TRY(follow(alpha, b, K, A, (ro_mat){0}, 0, ro_at(x, y), a));
    return ro_frame_mend(ro_at(x, y), a);
}

/* The basis and the velocity V of the geodesic from x to y, in new scratch. */
static ro_status join(const ro_point *x, const ro_point *y, basis *b, ro_mat *V, ro_arena *a)
{
    *b = span(ro_matrix(x), ro_matrix(y), a);
    const ro_mat target = reduce(*b, ro_matrix(y), a);
    *V = ro_mat_like(a, target);
    RO_TRY(ro_frame_mend(target, a));
    return ro_stiefel_shoot(ro_stiefel_alpha(x), target, *V, a);
}

ro_status ro_stiefel_log(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    basis b;
    ro_mat V;
    RO_TRY(join(x, y, &b, &V, &w->arena));
    expand(1, b, V, 0, ro_at(x, u));
    return RO_OK;
}

/* out = t W', where W = [B; C] is a parallel field in the frame that moves with the geodesic:
 * B' = skew((4 alpha - 1) B A + R^H C) and C' = alpha (C A - R B)  (Nguyen and Sommer, 2024). */
static void differentiate(double t, double alpha, ro_mat V, ro_mat W, ro_mat out)
{
    ro_mat_mul(t * (4 * alpha - 1), top(W), top(V), 0, top(out));
    ro_mat_mul(t, ro_adj(bottom(V)), bottom(W), 1, top(out));
    ro_mat_skew(top(out));
    ro_mat_mul(t * alpha, bottom(W), top(V), 0, bottom(out));
    ro_mat_mul(-t * alpha, bottom(V), top(W), 1, bottom(out));
}

/* Takes W to time 1 by Taylor series, over steps so short that they do not cancel. */
static void integrate(double alpha, ro_mat V, ro_mat W, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const ro_mat terms[2] = {ro_mat_like(a, W), ro_mat_like(a, W)};
    const size_t steps = 1 + (size_t)ro_mat_norm(V);
    const double negligible = DBL_EPSILON / 4 * ro_mat_norm(W);
    for (size_t step = 0; step < steps; step++) {
        ro_mat_copy(W, terms[0]);
        for (size_t k = 1; k < 60 && ro_mat_norm(terms[(k - 1) % 2]) > negligible; k++) {
            differentiate(1 / (double)(steps * k), alpha, V, terms[(k - 1) % 2], terms[k % 2]);
            ro_mat_add(1, W, 1, terms[k % 2], W);
        }
    }
}

/* The part of U outside the basis only turns, by exp((1 - alpha) A). */
ro_status ro_stiefel_parallel_transport(const ro_point *x, const ro_point *y, const double *u,
                                        double *v, ro_workspace *w)
{
    ro_arena *a = &w->arena;
    const double alpha = ro_stiefel_alpha(x);
    basis b;
    ro_mat V;
    RO_TRY(join(x, y, &b, &V, a));
    const ro_mat outside = ro_mat_clone(a, ro_at(x, u)), W = reduce(b, outside, a);
    const ro_mat turn = ro_frame_square(V, a), K = ro_mat_take(a, V.field, V.rows, V.rows);
    expand(-1, b, W, 1, outside);
    RO_TRY(ro_factored(ro_mat_expm(1 - alpha, top(V), turn, a)));
    ro_mat_mul(1, outside, turn, 0, ro_at(y, v));
    integrate(alpha, V, W, a);
    ro_stiefel_generator(alpha, V, K);
    return follow(alpha, b, K, top(V), W, 1, ro_at(y, v), a);
}
