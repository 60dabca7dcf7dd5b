/* Layers on feature maps X, which are C x N. */
#include "nn/layers/layer.h"

#include <gsl/gsl_randist.h>
#include <math.h>

static ro_status conv_setup(layer *l, parameter **all, const char *prefix)
{
    enum { PAPER_CHANNELS = 512 };
    if (l->value == 0)
        l->value = fmin((double)l->in.rows, PAPER_CHANNELS);
    const size_t channels = l->out.rows = (size_t)l->value;
    TRY(parameter_add(all, &l->weight, PARAMETER_FREE, DIMENSIONS(channels, l->in.rows),
                      "%s.weight", prefix));
    return parameter_add(all, &l->bias, PARAMETER_FREE, DIMENSIONS(channels), "%s.bias", prefix);
}

/* A layer that keeps the number of channels starts as the identity, and loses nothing of a
 * pretrained backbone's maps. Any other starts as He et al. advise. */
static ro_status conv_initialize(const layer *l, gsl_rng *random)
{
    const size_t inputs = l->in.rows;
    for (size_t i = 0; i < l->weight->count; i++)
        l->weight->values[i] = inputs == l->out.rows
                                   ? (float)(i % (inputs + 1) == 0)
                                   : (float)gsl_ran_gaussian(random, sqrt(2 / (double)inputs));
    return RO_OK;
}

/* Y = max(A X + b, 0) */
VECTORIZED static ro_status conv_forward(const layer *l, const pass *p)
{
    const size_t n = p->locations, inputs = l->in.rows;
    multiply(l->out.rows, n, inputs, as_is(l->weight->values, inputs), as_is(p->in, n), 0, p->out,
             n);
    for (size_t c = 0; c < l->out.rows; c++) {
        float *map = p->out + c * n;
        const float bias = l->bias->values[c];
#pragma omp simd
        for (size_t j = 0; j < n; j++) {
            const float sum = map[j] + bias;
            map[j] = sum < 0 ? 0 : sum;
        }
    }
    return RO_OK;
}

/* G = dY where Y > 0;  dA = G X^T,  db = G 1,  dX = A^T G */
VECTORIZED static ro_status conv_backward(const layer *l, const pass *p)
{
    const size_t n = p->locations, inputs = l->in.rows, channels = l->out.rows;
    float *g = p->dout;
    for (size_t c = 0; c < channels; c++) {
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (size_t j = c * n; j < (c + 1) * n; j++) {
            const float passed = g[j];
            g[j] = p->out[j] > 0 ? passed : 0;
            sum += g[j];
        }
        p->dbias[c] += sum;
    }
    multiply(channels, inputs, n, as_is(g, n), transposed(p->in, n), 1, p->dweight, inputs);
    if (p->din)
        multiply(inputs, n, channels, transposed(l->weight->values, inputs), as_is(g, n), 0, p->din,
                 n);
    return RO_OK;
}

const layer_type conv_layer = {
    .name = "conv",
    .usage = "conv[:C]",
    .help = "1 x 1 convolution to C maps, with ReLU (default: as many as come in, up to 512)",
    .takes = FORM_MAPS,
    .kind = VALUE_WHOLE,
    .most = MAX_WIDTH,
    .setup = conv_setup,
    .initialize = conv_initialize,
    .forward = conv_forward,
    .backward = conv_backward};

static ro_status pca_setup(layer *l, parameter **all, const char *prefix)
{
    l->value = fmin(l->value, (double)l->in.rows);
    l->out.rows = (size_t)l->value;
    return parameter_add(all, &l->weight, PARAMETER_FIXED, DIMENSIONS(l->in.rows, l->out.rows),
                         "%s.weight", prefix);
}

/* Y = U^T X;  dX = U dY */
static ro_status pca_forward(const layer *l, const pass *p)
{
    multiply(l->out.rows, p->locations, l->in.rows, transposed(l->weight->values, l->out.rows),
             as_is(p->in, p->locations), 0, p->out, p->locations);
    return RO_OK;
}

static ro_status pca_backward(const layer *l, const pass *p)
{
    multiply(l->in.rows, p->locations, l->out.rows, as_is(l->weight->values, l->out.rows),
             as_is(p->dout, p->locations), 0, p->din, p->locations);
    return RO_OK;
}

const layer_type pca_layer = {
    .name = "pca",
    .usage = "pca[:C]",
    .help =
        "the first C principal axes of the training maps (default 256); only as the first layer",
    .takes = FORM_MAPS,
    .from_data = true,
    .kind = VALUE_WHOLE,
    .least = 1,
    .most = MAX_WIDTH,
    .initial = 256,
    .setup = pca_setup,
    .forward = pca_forward,
    .backward = pca_backward};

static ro_status average_setup(layer *l, parameter **all, const char *prefix)
{
    (void)all, (void)prefix;
    l->out = (extent){FORM_VECTOR, 1, l->in.rows};
    return RO_OK;
}

static ro_status average_forward(const layer *l, const pass *p)
{
    for (size_t c = 0; c < l->in.rows; c++) {
        float sum = 0;
        for (size_t j = 0; j < p->locations; j++)
            sum += p->in[c * p->locations + j];
        p->out[c] = sum / (float)p->locations;
    }
    return RO_OK;
}

static ro_status average_backward(const layer *l, const pass *p)
{
    for (size_t c = 0; c < l->in.rows; c++)
        for (size_t j = 0; j < p->locations; j++)
            p->din[c * p->locations + j] = p->dout[c] / (float)p->locations;
    return RO_OK;
}

const layer_type average_layer = {.name = "average",
                                  .usage = "average",
                                  .help = "the mean of each map: average or sum pooling",
                                  .takes = FORM_MAPS,
                                  .setup = average_setup,
                                  .forward = average_forward,
                                  .backward = average_backward};
