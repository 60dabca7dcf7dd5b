/* Matrix functions against LAPACK, and their gradients against finite differences. */
#include "support/checks.h"

enum { N = 6, SIZE = N * N };

static ro_status power(size_t n, const double *x, double *out)
{
    return ro_spd_powm(n, x, -0.7, out);
}

static ro_status power_backward(size_t n, const double *x, const double *g, double *out)
{
    return ro_spd_powm_backward(n, x, -0.7, g, out);
}

static ro_status root_backward(size_t n, const double *x, const double *g, double *out)
{
    return ro_spd_powm_backward(n, x, 0.5, g, out);
}

static ro_status rectify(size_t n, const double *x, double *out)
{
    return ro_spd_rectify(n, x, 1, out);
}

static ro_status rectify_backward(size_t n, const double *x, const double *g, double *out)
{
    return ro_spd_rectify_backward(n, x, 1, g, out);
}

static ro_status floored_log(size_t n, const double *x, double *out)
{
    return ro_spd_rectified_logm(n, x, 1, out);
}

static ro_status floored_log_backward(size_t n, const double *x, const double *g, double *out)
{
    return ro_spd_rectified_logm_backward(n, x, 1, g, out);
}

static double scalar_power(double x)
{
    return pow(x, -0.7);
}

static double scalar_rectify(double x)
{
    return fmax(x, 1);
}

static double scalar_floored_log(double x)
{
    return log(fmax(x, 1));
}

static const struct {
    ro_status (*forward)(size_t n, const double *x, double *out);
    ro_status (*backward)(size_t n, const double *x, const double *g, double *out);
    double (*scalar)(double x);
} functions[] = {{ro_spd_logm, ro_spd_logm_backward, log},
                 {ro_spd_expm, ro_spd_expm_backward, exp},
                 {ro_spd_sqrtm, root_backward, sqrt},
                 {power, power_backward, scalar_power},
                 {rectify, rectify_backward, scalar_rectify},
                 {floored_log, floored_log_backward, scalar_floored_log}};

Test(functions, values_and_gradients_with_repeated_eigenvalues)
{
    const double *x = with_spectrum(N, (double[]){0.3, 0.3, 0.8, 2, 2, 2 + 1e-11});
    const double *g = gaussians(SIZE), *direction = with_spectrum(N, gaussians(N)), h = 1e-5;
    for (size_t i = 0; i < LENGTH(functions); i++) {
        double value[SIZE], grad[SIZE], ahead[SIZE], behind[SIZE], slope = 0, difference = 0;
        assert_ok(functions[i].forward(N, x, value));
        cr_assert_leq(relative_error(SIZE, value, lapack_function(N, x, functions[i].scalar)),
                      1e-13);
        cr_assert_eq(relative_error(SIZE, value, transposed(N, N, value)), 0);
        for (size_t e = 0; e < SIZE; e++) {
            ahead[e] = x[e] + h * direction[e];
            behind[e] = x[e] - h * direction[e];
        }
        assert_ok(functions[i].forward(N, ahead, ahead));
        assert_ok(functions[i].forward(N, behind, behind));
        assert_ok(functions[i].backward(N, x, g, grad));
        for (size_t e = 0; e < SIZE; e++) {
            slope += grad[e] * direction[e];
            difference += g[e] * (ahead[e] - behind[e]) / (2 * h);
        }
        cr_assert_float_eq(slope, difference, 1e-7, "function %zu", i);
    }
}

Test(functions, bad_input_is_named)
{
    const double negative[] = {-1e-12, 0, 0, -1e-12}, lopsided[] = {0, 1, 2, 0};
    double out[4];
    assert_refused(ro_spd_logm(2, negative, out), RO_NOT_ON_MANIFOLD, "not positive definite");
    assert_refused(ro_spd_expm(2, lopsided, out), RO_NOT_ON_MANIFOLD, "not symmetric");
    assert_refused(ro_spd_expm(1, &(double){1e3}, out), RO_UNDEFINED, "overflows");
    assert_refused(ro_spd_rectified_logm(2, negative, 0, out), RO_BAD_ARGUMENT, "least");
    assert_refused(ro_spd_shrink(2, 1, out, 1.5), RO_BAD_ARGUMENT, "shrinkage");
}

Test(functions, shrinkage_keeps_the_trace)
{
    double a[] = {1, 1, 1, 3};
    assert_ok(ro_spd_shrink(2, 1, a, 0.25));
    cr_assert_eq(relative_error(4, a, (double[]){1.25, 0.75, 0.75, 2.75}), 0);
}
