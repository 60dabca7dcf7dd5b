/* Kernels of the inner products S = M M^T between the C feature maps, the rows of M. */
#include "nn/layers/layer.h"

#include <string.h>

/* K = S / N;  dM = 2 dK M / N */
static ro_status bilinear_forward(const layer *l, const pass *p)
{
    gram(l->in.rows, p->locations, 1 / (float)p->locations, p->in, p->out);
    return RO_OK;
}

static ro_status bilinear_backward(const layer *l, const pass *p)
{
    symmetric_times(l->in.rows, p->locations, 2 / (float)p->locations, p->dout, p->in, p->din);
    return RO_OK;
}

const layer_type bilinear_layer = {.name = "bilinear",
                                   .usage = "bilinear",
                                   .help = "the mean products of the maps: bilinear pooling",
                                   .takes = FORM_MAPS,
                                   .setup = setup_kernel,
                                   .forward = bilinear_forward,
                                   .backward = bilinear_backward};

static float covariance_scale(const pass *p)
{
    return p->locations > 1 ? 1 / (float)(p->locations - 1) : 0;
}

/* The same with N - 1, and with each map less its mean, which the memo keeps. */
static ro_status covariance_forward(const layer *l, const pass *p)
{
    const size_t n = p->locations;
    TRY(average_layer.forward(l, &(pass){.locations = n, .in = p->in, .out = p->scratch}));
    for (size_t c = 0; c < l->in.rows; c++)
        for (size_t j = c * n; j < (c + 1) * n; j++)
            p->memo[j] = p->in[j] - p->scratch[c];
    gram(l->in.rows, n, covariance_scale(p), p->memo, p->out);
    return RO_OK;
}

static ro_status covariance_backward(const layer *l, const pass *p)
{
    symmetric_times(l->in.rows, p->locations, 2 * covariance_scale(p), p->dout, p->memo, p->din);
    return RO_OK;
}

const layer_type covariance_layer = {.name = "covariance",
                                     .usage = "covariance",
                                     .help = "the covariance of the maps",
                                     .takes = FORM_MAPS,
                                     .setup = setup_kernel,
                                     .forward = covariance_forward,
                                     .backward = covariance_backward};

static float whole_power(float x, size_t degree)
{
    float product = 1;
    while (degree-- > 0)
        product *= x;
    return product;
}

/* K = (R + 1)^degree entry by entry, where R = S / s and s is the mean of S's diagonal. The memo
 * holds R and 1 / s. */
static ro_status polynomial_forward(const layer *l, const pass *p)
{
    const size_t c = l->in.rows;
    float *r = p->memo, trace = 0;
    gram(c, p->locations, 1, p->in, r);
    for (size_t i = 0; i < c; i++)
        trace += r[i * (c + 1)];
    const float inverse = r[c * c] = trace > 0 ? (float)c / trace : 0;
    for (size_t i = 0; i < c; i++)
        for (size_t j = i * (c + 1); j < (i + 1) * c; j++) {
            r[j] *= inverse;
            p->out[j] = whole_power(r[j] + 1, (size_t)l->value);
        }
    return RO_OK;
}

/* dR = degree (R + 1)^(degree - 1) dK;  dS = (dR - <dR, R> I / C) / s;  dM = 2 dS M */
static ro_status polynomial_backward(const layer *l, const pass *p)
{
    const size_t c = l->in.rows;
    const float *r = p->memo;
    float *g = p->dout;
    double inner = 0;
    for (size_t i = 0; i < c; i++)
        for (size_t j = i * (c + 1); j < (i + 1) * c; j++) {
            g[j] *= (float)l->value * whole_power(r[j] + 1, (size_t)l->value - 1);
            inner += (j == i * (c + 1) ? 1.0 : 2.0) * g[j] * r[j];
        }
    for (size_t i = 0; i < c; i++)
        g[i * (c + 1)] -= (float)(inner / (double)c);
    symmetric_times(c, p->locations, 2 * r[c * c], g, p->in, p->din);
    return RO_OK;
}

const layer_type polynomial_layer = {
    .name = "polynomial",
    .usage = "polynomial[:P]",
    .help = "the kernel (1 + <a, b> / s)^P, where s is the maps' mean squared norm (default 2)",
    .takes = FORM_MAPS,
    .kind = VALUE_WHOLE,
    .least = 1,
    .most = 4,
    .initial = 2,
    .setup = setup_kernel,
    .forward = polynomial_forward,
    .backward = polynomial_backward};
