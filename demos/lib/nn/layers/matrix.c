/* Layers from one symmetric matrix K to another, Y. */
#include "cli/memory.h"
#include "nn/layers/layer.h"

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

const layer_type whiten_layer = {
    .name = "whiten",
    .usage = "whiten",
    .help = "G^(-1/2) K G^(-1/2), where G is the mean training matrix; only as the first layer",
    .takes = FORM_MATRIX,
    .from_data = true,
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
