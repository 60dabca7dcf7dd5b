/* The public functions of a symmetric matrix, and their gradients. */
#include "manifolds/spd/cone.h"

#include "linalg/matrix_function.h"
#include "linalg/vector.h"

#include <math.h>
#include <riemopt/spd.h>

static ro_status decompose(ro_mat X, bool definite, ro_mat V, double *values, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const bool found = ro_mat_spectrum(X, definite, V, values, a);
    if (definite && !(found && values[0] <= values[X.rows - 1])) /* they fall if far apart */
        RO_TRY(ro_cone_factorize(X, ro_mat_like(a, X), ro_mat_like(a, X)));
    return found ? RO_OK : ro_fail(RO_UNDEFINED, "the eigenvalues overflow");
}

/* G is absent for the forward function. */
static ro_status compute(const ro_scalar_function *f, ro_mat X, ro_mat G, double *out, ro_arena *a)
{
    const size_t n = X.rows;
    const ro_mat V = ro_mat_like(a, X), R = ro_mat_like(a, X);
    double *values = ro_arena_take(a, n);
    RO_TRY(ro_blame("x", decompose(X, f->definite, V, values, a)));
    if (G.v)
        ro_mat_function_derivative(f, V, values, G, R, a);
    else
        ro_mat_function(f, V, values, R, a);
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

static ro_status apply(ro_scalar_function f, size_t n, const double *x, const double *g,
                       double *out)
{
    RO_NEED(x);
    RO_NEED(out);
    RO_TRY(ro_check_shape(n, n));
    if (!isfinite(f.power) || !(f.least < INFINITY))
        return ro_fail(RO_BAD_ARGUMENT, "%s is not finite", isfinite(f.power) ? "least" : "power");
    if (f.value == ro_scalar_logarithm().value && !f.definite && !(f.least > 0))
        return ro_fail(RO_BAD_ARGUMENT, "least is %g, and must be above 0", f.least);
    ro_arena a;
    if (!ro_arena_init(&a, ro_cone_sizes((ro_cone){.n = n, RO_REAL}, 6).scratch_size))
        return ro_no_memory();
    ro_status status = ro_blame("x", check_symmetric(ro_mat_real(x, n, n), &a));
    if (status == RO_OK)
        status = compute(&f, ro_mat_real(x, n, n), ro_mat_real(g, n, n), out, &a);
    ro_arena_free(&a);
    return status;
}

static ro_status backward(ro_scalar_function f, size_t n, const double *x, const double *g,
                          double *out)
{
    RO_NEED(g);
    RO_TRY(ro_check_shape(n, n));
    RO_TRY(ro_blame("g", ro_check_finite(n * n, g)));
    return apply(f, n, x, g, out);
}

static ro_scalar_function rectified_logarithm(double least)
{
    ro_scalar_function f = ro_scalar_logarithm();
    f.least = least;
    f.definite = false;
    return f;
}

ro_status ro_spd_logm(size_t n, const double *x, double *out)
{
    return apply(ro_scalar_logarithm(), n, x, NULL, out);
}

ro_status ro_spd_logm_backward(size_t n, const double *x, const double *g, double *out)
{
    return backward(ro_scalar_logarithm(), n, x, g, out);
}

ro_status ro_spd_sqrtm(size_t n, const double *x, double *out)
{
    return ro_spd_powm(n, x, 0.5, out);
}

ro_status ro_spd_powm(size_t n, const double *x, double power, double *out)
{
    return apply(ro_scalar_power(power), n, x, NULL, out);
}

ro_status ro_spd_powm_backward(size_t n, const double *x, double power, const double *g,
                               double *out)
{
    return backward(ro_scalar_power(power), n, x, g, out);
}

ro_status ro_spd_expm(size_t n, const double *x, double *out)
{
    return apply(ro_scalar_exponential(), n, x, NULL, out);
}

ro_status ro_spd_expm_backward(size_t n, const double *x, const double *g, double *out)
{
    return backward(ro_scalar_exponential(), n, x, g, out);
}

ro_status ro_spd_rectify(size_t n, const double *x, double least, double *out)
{
    return apply(ro_scalar_rectifier(least), n, x, NULL, out);
}

ro_status ro_spd_rectify_backward(size_t n, const double *x, double least, const double *g,
                                  double *out)
{
    return backward(ro_scalar_rectifier(least), n, x, g, out);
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
