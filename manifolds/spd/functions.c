/* Functions of a symmetric matrix X = V^T diag(x) V, and their gradients:
 *
 *     f(X) = V^T diag(f(x)) V,    dX = V^T (F o V sym(G) V^T) V,
 *
 * where F_ij is the slope of f between x_i and x_j (Daleckii and Krein). */
#include "manifolds/spd/cone.h"

#include "linalg/decompose.h"
#include "linalg/vector.h"

#include <math.h>
#include <riemopt/spd.h>

typedef struct {
    double (*value)(double x, double power);
    double (*slope)(double low, double high, double power); /* free of cancellation */
    double power;
    double least;  /* f(max(x, least)) is taken; -infinity for none */
    bool definite; /* the matrix must be */
} function;

/* f(z) / z, for an f that is z near 0. */
static double relative_to(double (*f)(double), double z)
{
    return z == 0 ? 1 : f(z) / z;
}

static double log_value(double x, double power)
{
    (void)power;
    return log(x);
}

static double log_slope(double low, double high, double power)
{
    (void)power;
    return relative_to(log1p, (high - low) / low) / low;
}

static double exp_value(double x, double power)
{
    (void)power;
    return exp(x);
}

static double exp_slope(double low, double high, double power)
{
    (void)power;
    return exp(high) * relative_to(expm1, low - high);
}

/* The chain rule for slopes, on exp(power log x). */
static double pow_slope(double low, double high, double power)
{
    const double log_ratio = log1p((high - low) / low);
    return pow(power > 0 ? high : low, power) * relative_to(expm1, -fabs(power) * log_ratio) *
           power * log_slope(low, high, 0);
}

static double same_value(double x, double power)
{
    (void)power;
    return x;
}

static double same_slope(double low, double high, double power)
{
    (void)low, (void)high, (void)power;
    return 1;
}

static double slope(const function *f, double a, double b)
{
    const double low = a < b ? a : b, high = a < b ? b : a;
    if (low >= f->least)
        return f->slope(low, high, f->power);
    if (high <= f->least)
        return 0;
    return f->slope(f->least, high, f->power) * (high - f->least) / (high - low);
}

/* An eigensolver errs by eps times the largest value, so an ill-conditioned definite matrix goes
 * through the singular values of its Cholesky factor. */
static ro_status decompose(ro_mat X, bool definite, ro_mat V, double *values, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const size_t n = X.rows;
    ro_mat_copy(X, V);
    ro_mat_sym(V);
    if (ro_mat_eigh(V, values, a) && (!definite || values[0] > 1e-4 * fabs(values[n - 1])))
        return RO_OK;
    if (!definite)
        return ro_fail(RO_UNDEFINED, "the eigenvalues overflow");
    const ro_mat L = ro_mat_like(a, X), U = ro_mat_like(a, X);
    RO_TRY(ro_cone_factorize(X, L, U));
    if (!ro_mat_svd(ro_mat_clone(a, ro_adj(L)), U, values, V, a))
        return ro_fail(RO_UNDEFINED, "the eigenvalues did not converge");
    for (size_t i = 0; i < n; i++)
        values[i] *= values[i];
    return RO_OK;
}

/* G is absent for the forward function. */
static ro_status compute(const function *f, ro_mat X, ro_mat G, double *out, ro_arena *a)
{
    const size_t n = X.rows;
    const ro_mat V = ro_mat_like(a, X), R = ro_mat_like(a, X);
    double *values = ro_arena_take(a, n);
    RO_TRY(ro_blame("x", decompose(X, f->definite, V, values, a)));
    if (G.v) {
        ro_mat_copy(G, R);
        ro_mat_sym(R);
        ro_mat_congruence(V, R, R, a);
        for (size_t i = 0; i < n; i++)
            for (size_t j = 0; j <= i; j++)
                *ro_mat_at(R, i, j) *= slope(f, values[i], values[j]);
        ro_mat_mirror(R);
        ro_mat_congruence(ro_adj(V), R, R, a);
    } else {
        for (size_t i = 0; i < n; i++)
            values[i] = f->value(fmax(values[i], f->least), f->power);
        ro_mat_compose(V, values, R, a);
    }
    if (!ro_vec_finite(n * n, R.v))
        return ro_fail(RO_UNDEFINED, "the result overflows");
    ro_vec_copy(n * n, R.v, out);
    return RO_OK;
}

/* Symmetry is judged against the norm here: an indefinite matrix may have a zero diagonal. */
static ro_status check_symmetric(ro_mat X, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    RO_TRY(ro_check_finite(X.rows * X.cols, X.v));
    const ro_mat lifted = ro_mat_clone(a, X);
    const double norm = ro_mat_norm(X);
    for (size_t i = 0; i < X.rows; i++)
        *ro_mat_at(lifted, i, i) = norm;
    return ro_cone_check_symmetry(lifted);
}

static ro_status apply(function f, size_t n, const double *x, const double *g, double *out)
{
    RO_NEED(x);
    RO_NEED(out);
    RO_TRY(ro_check_shape(n, n));
    if (!isfinite(f.power) || !(f.least < INFINITY))
        return ro_fail(RO_BAD_ARGUMENT, "%s is not finite", isfinite(f.power) ? "least" : "power");
    if (f.value == log_value && !f.definite && !(f.least > 0))
        return ro_fail(RO_BAD_ARGUMENT, "least is %g, and must be above 0", f.least);
    ro_arena a;
    if (!ro_arena_init(&a, ro_cone_sizes((ro_cone){n, RO_REAL}, 6).scratch_size))
        return ro_no_memory();
    ro_status status = ro_blame("x", check_symmetric(ro_mat_real(x, n, n), &a));
    if (status == RO_OK)
        status = compute(&f, ro_mat_real(x, n, n), ro_mat_real(g, n, n), out, &a);
    ro_arena_free(&a);
    return status;
}

static ro_status backward(function f, size_t n, const double *x, const double *g, double *out)
{
    RO_NEED(g);
    RO_TRY(ro_check_shape(n, n));
    RO_TRY(ro_blame("g", ro_check_finite(n * n, g)));
    return apply(f, n, x, g, out);
}

static const function logarithm = {log_value, log_slope, 0, -INFINITY, true};
static const function exponential = {exp_value, exp_slope, 0, -INFINITY, false};

static function raised_to(double power)
{
    return (function){pow, pow_slope, power, -INFINITY, true};
}

static function rectifier(double least)
{
    return (function){same_value, same_slope, 0, least, false};
}

static function rectified_logarithm(double least)
{
    return (function){log_value, log_slope, 0, least, false};
}

ro_status ro_spd_logm(size_t n, const double *x, double *out)
{
    return apply(logarithm, n, x, NULL, out);
}

ro_status ro_spd_logm_backward(size_t n, const double *x, const double *g, double *out)
{
    return backward(logarithm, n, x, g, out);
}

ro_status ro_spd_sqrtm(size_t n, const double *x, double *out)
{
    return ro_spd_powm(n, x, 0.5, out);
}

ro_status ro_spd_powm(size_t n, const double *x, double power, double *out)
{
    return apply(raised_to(power), n, x, NULL, out);
}

ro_status ro_spd_powm_backward(size_t n, const double *x, double power, const double *g,
                               double *out)
{
    return backward(raised_to(power), n, x, g, out);
}

ro_status ro_spd_expm(size_t n, const double *x, double *out)
{
    return apply(exponential, n, x, NULL, out);
}

ro_status ro_spd_expm_backward(size_t n, const double *x, const double *g, double *out)
{
    return backward(exponential, n, x, g, out);
}

ro_status ro_spd_rectify(size_t n, const double *x, double least, double *out)
{
    return apply(rectifier(least), n, x, NULL, out);
}

ro_status ro_spd_rectify_backward(size_t n, const double *x, double least, const double *g,
                                  double *out)
{
    return backward(rectifier(least), n, x, g, out);
}

ro_status ro_spd_rectified_logm(size_t n, const double *x, double least, double *out)
{
    return apply(rectified_logarithm(least), n, x, NULL, out);
}

ro_status ro_spd_rectified_logm_backward(size_t n, const double *x, double least, const double *g,
                                         double *out)
{
    return backward(rectified_logarithm(least), n, x, g, out);
}
