#include "linalg/matrix_function.h"

#include "linalg/decompose.h"

#include <math.h>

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

double ro_scalar_slope(const ro_scalar_function *f, double a, double b)
{
    const double low = a < b ? a : b, high = a < b ? b : a;
    if (low >= f->least)
        return f->slope(low, high, f->power);
    if (high <= f->least)
        return 0;
    return f->slope(f->least, high, f->power) * (high - f->least) / (high - low);
}

ro_scalar_function ro_scalar_logarithm(void)
{
    return (ro_scalar_function){log_value, log_slope, 0, -INFINITY, true};
}

ro_scalar_function ro_scalar_exponential(void)
{
    return (ro_scalar_function){exp_value, exp_slope, 0, -INFINITY, false};
}

ro_scalar_function ro_scalar_power(double power)
{
    return (ro_scalar_function){pow, pow_slope, power, -INFINITY, true};
}

ro_scalar_function ro_scalar_rectifier(double least)
{
    return (ro_scalar_function){same_value, same_slope, 0, least, false};
}

/* The singular values of the Cholesky factor have the root of the condition number. */
bool ro_mat_spectrum(ro_mat X, bool definite, ro_mat V, double *values, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const size_t n = X.rows;
    ro_mat_sym_of(X, V);
    const bool found = ro_mat_eigh(V, values, a);
    if (!definite || (found && values[0] * RO_EIGENSOLVER_CONDITION > fabs(values[n - 1])))
        return found;
    ro_mat_sym_of(X, V);
    if (!ro_mat_cholesky(V) ||
        !ro_mat_svd(ro_mat_clone(a, ro_adj(V)), ro_mat_like(a, X), values, V, a))
        return false;
    for (size_t i = 0; i < n; i++)
        values[i] *= values[i];
    return true;
}

void ro_mat_function(const ro_scalar_function *f, ro_mat V, const double *values, ro_mat out,
                     ro_arena *a)
{
    RO_ARENA_FRAME(a);
    double *images = ro_arena_take(a, V.rows);
    for (size_t i = 0; i < V.rows; i++)
        images[i] = f->value(fmax(values[i], f->least), f->power);
    ro_mat_compose(V, images, out, a);
}

void ro_mat_weigh(ro_mat V, ro_weight_fn *weight, const void *context, ro_mat A, ro_mat out,
                  ro_arena *a)
{
    ro_mat_congruence(V, A, out, a);
    for (size_t i = 0; i < out.rows; i++)
        for (size_t j = 0; j <= i; j++) {
            const double k = weight(context, i, j);
            for (size_t part = 0; part < out.field; part++)
                ro_mat_at(out, i, j)[part] *= k;
        }
    ro_mat_mirror(out);
    ro_mat_congruence(ro_adj(V), out, out, a);
}

typedef struct {
    const ro_scalar_function *f;
    const double *values;
} slopes;

static double slope_at(const void *context, size_t i, size_t j)
{
    const slopes *s = context;
    return ro_scalar_slope(s->f, s->values[i], s->values[j]);
}

void ro_mat_function_derivative(const ro_scalar_function *f, ro_mat V, const double *values,
                                ro_mat G, ro_mat out, ro_arena *a)
{
    ro_mat_sym_of(G, out);
    ro_mat_weigh(V, slope_at, &(slopes){f, values}, out, out, a);
}
