/* The Stiefel logarithm has no closed form. This finds it by shooting: damped Gauss-Newton steps
 * on the velocity, each solved by conjugate gradients without forming the Jacobian.
 *
 * The geodesic ends at E E [I; 0] F F, where E = exp(K/2) and F = exp(B/2), B = (1 - 2 alpha) A.
 * The derivative of exp(K) along D is E S_K(D) E, with S_K = sinh(ad_K / 2) / (ad_K / 2). So the
 * miss is measured halfway, where the Jacobian is  S_K(dK) M + M S_B(dB)  for the midpoint M. */
#include "manifolds/frames/stiefel.h"

#include "linalg/exponential.h"

enum { MOST_STEPS = 100, MOST_HALVINGS = 10, MOST_GRADIENTS = 60 };

typedef struct {
    double alpha;
    ro_mat target;
    ro_mat K, B, midpoint, miss; /* of the latest shot */
    ro_arena *arena;
} shooting;

static ro_mat corner(ro_mat A, size_t rows, size_t cols)
{
    return ro_mat_block(A, 0, 0, rows, cols);
}

/* Shoots with the velocity V. Returns the size of the miss. */
static double shoot(const shooting *s, ro_mat V)
{
    ro_arena *a = s->arena;
    RO_ARENA_FRAME(a);
    const ro_mat E = ro_mat_like(a, s->K), F = ro_mat_like(a, s->B);
    ro_stiefel_generator(s->alpha, V, s->K);
    ro_mat_scale(1 - 2 * s->alpha, corner(V, V.cols, V.cols), s->B);
    if (!ro_mat_expm(0.5, s->K, E, a) || !ro_mat_expm(0.5, s->B, F, a))
        return INFINITY;
    ro_mat_mul(1, corner(E, V.rows, V.cols), F, 0, s->midpoint);
    ro_mat_copy(s->midpoint, s->miss);
    ro_mat_mul(1, ro_mat_product(a, ro_adj(E), s->target), ro_adj(F), -1, s->miss);
    return ro_mat_norm(s->miss);
}

/* D = S_K(skew D), a self-adjoint map, as accurately as a Newton step needs it. For skew matrices
 * ad_K(D) / 2 = skew(K D). */
static void average(ro_mat K, ro_mat D, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    ro_mat_skew(D);
    const ro_mat even = ro_mat_clone(a, D), odd = ro_mat_like(a, D);
    const double negligible = 1e-5 * ro_mat_norm(D);
    for (size_t k = 2; k < 80 && ro_mat_norm(even) > negligible; k += 2) {
        ro_mat_mul(1 / (double)k, K, even, 0, odd);
        ro_mat_skew(odd);
        ro_mat_mul(1 / (double)(k + 1), K, odd, 0, even);
        ro_mat_skew(even);
        ro_mat_add(1, D, 1, even, D);
    }
}

static void apply_jacobian(const shooting *s, ro_mat D, ro_mat out)
{
    ro_arena *a = s->arena;
    RO_ARENA_FRAME(a);
    const ro_mat dK = ro_mat_like(a, s->K), dA = ro_mat_clone(a, corner(D, D.cols, D.cols));
    ro_stiefel_generator(s->alpha, D, dK);
    average(s->K, dK, a);
    average(s->B, dA, a);
    ro_mat_mul(1, dK, s->midpoint, 0, out);
    ro_mat_mul(1 - 2 * s->alpha, s->midpoint, dA, 1, out);
}

static void apply_adjoint(const shooting *s, ro_mat R, ro_mat out)
{
    ro_arena *a = s->arena;
    RO_ARENA_FRAME(a);
    const size_t p = R.cols;
    const ro_mat dK = ro_mat_product(a, R, ro_adj(s->midpoint));
    const ro_mat dA = ro_mat_product(a, ro_adj(s->midpoint), R);
    average(s->K, dK, a);
    average(s->B, dA, a);
    ro_mat_scale(2, corner(dK, R.rows, p), out);
    ro_mat_add(2 * s->alpha, corner(dK, p, p), 1 - 2 * s->alpha, dA, corner(out, p, p));
}

/* step = the least-squares cure of the miss, until the gradient has fallen by `reduction`. */
static void aim(const shooting *s, double reduction, ro_mat step)
{
    ro_arena *a = s->arena;
    RO_ARENA_FRAME(a);
    const ro_mat rest = ro_mat_clone(a, s->miss), gradient = ro_mat_like(a, step);
    const ro_mat direction = ro_mat_like(a, step), image = ro_mat_like(a, step);
    ro_mat_zero(step);
    apply_adjoint(s, rest, direction);
    double square = ro_mat_dot(direction, direction);
    const double enough = reduction * reduction * square;
    for (int i = 0; i < MOST_GRADIENTS && square > enough; i++) {
        apply_jacobian(s, direction, image);
        const double length = square / ro_mat_dot(image, image), before = square;
        ro_mat_add(1, step, length, direction, step);
        ro_mat_add(1, rest, -length, image, rest);
        apply_adjoint(s, rest, gradient);
        square = ro_mat_dot(gradient, gradient);
        ro_mat_add(1, gradient, square / before, direction, direction);
    }
}

/* Moves V along `step` if some part of it, at most `longest`, makes *miss smaller. */
static bool improve(const shooting *s, ro_mat step, double longest, ro_mat V, double *miss)
{
    RO_ARENA_FRAME(s->arena);
    const ro_mat trial = ro_mat_like(s->arena, V);
    const double t = fmin(1, longest / ro_mat_norm(step));
    for (int i = 0; i < MOST_HALVINGS; i++) {
        ro_mat_add(1, V, ldexp(t, -i), step, trial);
        const double size = shoot(s, trial);
        if (size < *miss) {
            ro_mat_copy(trial, V);
            *miss = size;
            return true;
        }
    }
    return false;
}

ro_status ro_stiefel_shoot(double alpha, ro_mat target, ro_mat V, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const shooting s = {alpha,
                        target,
                        ro_mat_take(a, V.field, V.rows, V.rows),
                        ro_frame_square(V, a),
                        ro_mat_like(a, V),
                        ro_mat_like(a, V),
                        a};
    const ro_mat step = ro_mat_like(a, V);
    const double size = sqrt((double)V.cols), rounding = DBL_EPSILON * (double)V.rows;
    ro_mat_copy(target, V);
    ro_mat_skew(corner(V, V.cols, V.cols));
    double miss = shoot(&s, V);
    for (int i = 0; i < MOST_STEPS && miss > 2 * rounding; i++) {
        aim(&s, fmax(fmin(0.03, miss), fmax(1e-4, rounding / miss)), step);
        if (!improve(&s, step, size / 2, V, &miss))
            break;
    }
    if (miss <= 100 * rounding)
        return RO_OK;
    return ro_fail(RO_UNDEFINED,
                   "no geodesic was found, the best missing by %.2g: the points are too far apart",
                   miss);
}
