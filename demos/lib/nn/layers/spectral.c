/* Layers that apply a function to the eigenvalues of K. They call the library, in double. */
#include "cli/memory.h"
#include "nn/layers/layer.h"

#include <float.h>
#include <stdlib.h>

static void widen(size_t n, const float *upper, double *whole)
{
    for (size_t i = 0; i < n; i++)
        for (size_t j = i; j < n; j++)
            whole[i * n + j] = whole[j * n + i] = upper[i * n + j];
}

/* X + share tr(X) I. The map is its own adjoint, so it serves the gradient too. */
static void add_ridge(size_t n, double share, double least, double *x)
{
    double trace = 0;
    for (size_t i = 0; i < n; i++)
        trace += x[i * (n + 1)];
    for (size_t i = 0; i < n; i++)
        x[i * (n + 1)] += share * trace + least;
}

/* Sets g to the function of x; or, going backward, turns its gradient g into that of x. */
static ro_status apply(const layer *l, bool backward, double *x, double *g)
{
    const size_t n = l->in.rows;
    if (l->type == &rectify_layer)
        return backward ? ro_spd_rectify_backward(n, x, l->value, g, g)
                        : ro_spd_rectify(n, x, l->value, g);
    if (l->type == &logm_layer)
        return backward ? ro_spd_rectified_logm_backward(n, x, l->value, g, g)
                        : ro_spd_rectified_logm(n, x, l->value, g);
    add_ridge(n, l->value, FLT_MIN, x); /* FLT_MIN gives the zero matrix a root */
    if (!backward)
        return ro_spd_sqrtm(n, x, g);
    TRY(ro_spd_powm_backward(n, x, 0.5, g, g));
    add_ridge(n, l->value, 0, g);
    return RO_OK;
}

static ro_status spectral(const layer *l, const float *in, const float *dout, float *result)
{
    const size_t n = l->in.rows;
    double *x = NULL;
    TRY(resize_numbers(&x, 2 * n * n));
    double *g = x + n * n;
    widen(n, in, x);
    if (dout)
        widen(n, dout, g);
    const ro_status status = apply(l, dout != NULL, x, g);
    if (status == RO_OK)
        round_to_floats(n * n, g, result);
    free(x);
    return blame(l->type->name, status);
}

static ro_status spectral_forward(const layer *l, const pass *p)
{
    return spectral(l, p->in, NULL, p->out);
}

static ro_status spectral_backward(const layer *l, const pass *p)
{
    return spectral(l, p->in, p->dout, p->din);
}

#define SPECTRAL_LAYER(NAME, VALUE, INITIAL, HELP)                                                 \
    {                                                                                              \
        .name = #NAME, .usage = #NAME "[:" VALUE "]", .help = (HELP), .takes = FORM_MATRIX,        \
        .kind = VALUE_REAL, .least = 1e-30, .most = 1e30, .initial = (INITIAL),                    \
        .forward = spectral_forward, .backward = spectral_backward                                 \
    }

const layer_type rectify_layer = SPECTRAL_LAYER(
    rectify, "LEAST", 1e-4, "raises the eigenvalues under LEAST to it (default 1e-4)");
const layer_type logm_layer =
    SPECTRAL_LAYER(logm, "LEAST", 1e-4, "the same, and then the matrix logarithm");

/* The default ridge is well over what rounding to float32 takes from an eigenvalue. */
const layer_type sqrt_layer =
    SPECTRAL_LAYER(sqrt, "E", 1e-5, "the matrix square root of K + E tr(K) I (default 1e-5)");
