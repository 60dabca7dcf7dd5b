/* Layers from one symmetric matrix K to another, Y. */
#include "cli/memory.h"
#include "spdnet/layer.h"

#include <stdlib.h>

static ro_status setup_congruence(layer *l, parameter **all, const char *prefix,
                                  parameter_role role)
{
    l->memo_floats = l->in.rows * l->out.rows;
    return parameter_add(all, &l->weight, role, DIMENSIONS(l->in.rows, l->out.rows), "%s.weight",
                         prefix);
}

static ro_status transform_setup(layer *l, parameter **all, const char *prefix)
{
    if (l->value == 0)
        l->value = (double)l->in.rows;
    l->out.rows = l->out.columns = (size_t)l->value;
    if (l->out.rows > l->in.rows)
        return FAIL(RO_BAD_OPTION, "it cannot enlarge a %zu x %zu matrix", l->in.rows, l->in.rows);
    return setup_congruence(l, all, prefix, PARAMETER_ORTHONORMAL);
}

static void round_to_floats(size_t count, const double *from, float *to)
{
    for (size_t i = 0; i < count; i++)
        to[i] = (float)from[i];
}

static ro_status transform_initialize(const layer *l, gsl_rng *random)
{
    ro_manifold *stiefel = NULL;
    double *w = NULL;
    ro_status status = resize_numbers(&w, l->weight->count);
    if (status == RO_OK)
        status = ro_stiefel_create(&stiefel, l->in.rows, l->out.rows, NULL);
    if (status == RO_OK)
        status = ro_random_point(stiefel, gsl_rng_get(random), w);
    if (status == RO_OK)
        round_to_floats(l->weight->count, w, l->weight->values);
    ro_manifold_destroy(stiefel);
    free(w);
    return status;
}

/* T = K W, kept in the memo;  Y = W^T T */
static ro_status transform_forward(const layer *l, const pass *p)
{
    const size_t n = l->in.rows, m = l->out.rows;
    symmetric_times(n, m, 1, p->in, l->weight->values, p->memo);
    multiply_symmetric(m, n, transposed(l->weight->values, m), as_is(p->memo, m), p->out);
    return RO_OK;
}

/* dW = 2 T dY;  dK = W dY W^T */
static ro_status transform_backward(const layer *l, const pass *p)
{
    const size_t n = l->in.rows, m = l->out.rows;
    if (p->dweight)
        times_symmetric(n, m, 2, p->memo, p->dout, 1, p->dweight);
    if (p->din) {
        times_symmetric(n, m, 1, l->weight->values, p->dout, 0, p->scratch);
        multiply_symmetric(n, m, as_is(p->scratch, m), transposed(l->weight->values, m), p->din);
    }
    return RO_OK;
}

const layer_type transform_layer = {
    .name = "transform",
    .usage = "transform[:N]",
    .help = "W^T K W, of size N x N, with W on the Stiefel manifold (default: the size of K)",
    .takes = FORM_MATRIX,
    .kind = VALUE_WHOLE,
    .most = MAX_WIDTH,
    .setup = transform_setup,
    .initialize = transform_initialize,
    .forward = transform_forward,
    .backward = transform_backward};

static ro_status whiten_setup(layer *l, parameter **all, const char *prefix)
{
    return setup_congruence(l, all, prefix, PARAMETER_FIXED);
}

/* W = G^(-1/2), where the eigenvalues of G are raised to a share of their mean. Along a direction
 * that no sample uses, as with average-referenced EEG, W then does not lift the rounding of
 * float32 over the floor of a later logarithm. */
ro_status whiten_by(const layer *l, double *mean)
{
    const size_t n = l->in.rows;
    double trace = 0;
    for (size_t i = 0; i < n; i++)
        trace += mean[i * (n + 1)];
    if (!(trace > 0))
        return FAIL(RO_BAD_ARGUMENT, "the mean of the matrices is zero");
    TRY(ro_spd_rectify(n, mean, 1e-3 * trace / (double)n, mean));
    TRY(ro_spd_powm(n, mean, -0.5, mean));
    round_to_floats(n * n, mean, l->weight->values);
    return RO_OK;
}

const layer_type whiten_layer = {
    .name = "whiten",
    .usage = "whiten",
    .help = "G^(-1/2) K G^(-1/2), where G is the mean training matrix; only as the first layer",
    .takes = FORM_MATRIX,
    .setup = whiten_setup,
    .forward = transform_forward,
    .backward = transform_backward};

/* out = value where the sign is positive, or NaN, and else 0. */
VECTORIZED static void keep_positive(size_t n, const float *sign, const float *value, float *out)
{
    for (size_t i = 0; i < n; i++)
#pragma omp simd
        for (size_t j = i * (n + 1); j < (i + 1) * n; j++) {
            const float kept = value[j];
            out[j] = sign[j] <= 0 ? 0 : kept;
        }
}

static ro_status relu_forward(const layer *l, const pass *p)
{
    keep_positive(l->in.rows, p->in, p->in, p->out);
    return RO_OK;
}

static ro_status relu_backward(const layer *l, const pass *p)
{
    keep_positive(l->in.rows, p->in, p->dout, p->din);
    return RO_OK;
}

const layer_type relu_layer = {.name = "relu",
                               .usage = "relu",
                               .help = "max(K, 0) entry by entry, which may not be definite",
                               .takes = FORM_MATRIX,
                               .forward = relu_forward,
                               .backward = relu_backward};

static void widen(size_t n, const float *upper, double *whole)
{
    for (size_t i = 0; i < n; i++)
        for (size_t j = i; j < n; j++)
            whole[i * n + j] = whole[j * n + i] = upper[i * n + j];
}

/* The library's function of the eigenvalues, in double; or its gradient, if `dout` is given. */
static ro_status spectral(const layer *l, const float *in, const float *dout, float *result)
{
    const size_t n = l->in.rows;
    const bool logm = l->type == &logm_layer;
    double *x = NULL;
    TRY(resize_numbers(&x, 2 * n * n));
    double *g = x + n * n;
    widen(n, in, x);
    ro_status status;
    if (dout) {
        widen(n, dout, g);
        status =
            (logm ? ro_spd_rectified_logm_backward : ro_spd_rectify_backward)(n, x, l->value, g, g);
    } else {
        status = (logm ? ro_spd_rectified_logm : ro_spd_rectify)(n, x, l->value, g);
    }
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

#define SPECTRAL_LAYER(NAME, HELP)                                                                 \
    {                                                                                              \
        .name = #NAME, .usage = #NAME "[:LEAST]", .help = (HELP), .takes = FORM_MATRIX,            \
        .kind = VALUE_REAL, .least = 1e-30, .most = 1e30, .initial = 1e-4,                         \
        .forward = spectral_forward, .backward = spectral_backward                                 \
    }

const layer_type rectify_layer =
    SPECTRAL_LAYER(rectify, "raises the eigenvalues under LEAST to it (default 1e-4)");
const layer_type logm_layer = SPECTRAL_LAYER(logm, "the same, and then the matrix logarithm");
