/* Layers that make a vector of a symmetric matrix, and that normalize it. */
#include "nn/layers/layer.h"

#include <float.h>
#include <math.h>

static ro_status triangle_setup(layer *l, parameter **all, const char *prefix)
{
    (void)all, (void)prefix;
    l->out = (extent){FORM_VECTOR, 1, l->in.rows * (l->in.rows + 1) / 2};
    return RO_OK;
}

/* to = from, with all but the first entry scaled. */
VECTORIZED static void copy_row(size_t count, const float *from, float scale, float *to)
{
#pragma omp simd
    for (size_t j = 0; j < count; j++)
        to[j] = scale * from[j];
    to[0] = from[0];
}

static ro_status triangle_forward(const layer *l, const pass *p)
{
    const size_t n = l->in.rows;
    for (size_t i = 0, done = 0; i < n; done += n - i++)
        copy_row(n - i, p->in + i * (n + 1), (float)M_SQRT2, p->out + done);
    return RO_OK;
}

/* An entry off the diagonal stands for two, each of which gets half of its gradient. */
static ro_status triangle_backward(const layer *l, const pass *p)
{
    const size_t n = l->in.rows;
    for (size_t i = 0, done = 0; i < n; done += n - i++)
        copy_row(n - i, p->dout + done, (float)M_SQRT1_2, p->din + i * (n + 1));
    return RO_OK;
}

const layer_type triangle_layer = {.name = "triangle",
                                   .usage = "triangle",
                                   .help =
                                       "the upper triangle by rows, times sqrt(2) off the diagonal",
                                   .takes = FORM_MATRIX,
                                   .setup = triangle_setup,
                                   .forward = triangle_forward,
                                   .backward = triangle_backward};

static ro_status flatten_setup(layer *l, parameter **all, const char *prefix)
{
    (void)all, (void)prefix;
    l->out = (extent){FORM_VECTOR, 1, extent_floats(l->in)};
    return RO_OK;
}

static ro_status flatten_forward(const layer *l, const pass *p)
{
    const size_t n = l->in.rows;
    for (size_t i = 0; i < n; i++)
        for (size_t j = i; j < n; j++)
            p->out[i * n + j] = p->out[j * n + i] = p->in[i * n + j];
    return RO_OK;
}

static ro_status flatten_backward(const layer *l, const pass *p)
{
    const size_t n = l->in.rows;
    for (size_t i = 0; i < n; i++)
        for (size_t j = i; j < n; j++)
            p->din[i * n + j] = (p->dout[i * n + j] + p->dout[j * n + i]) / 2;
    return RO_OK;
}

const layer_type flatten_layer = {.name = "flatten",
                                  .usage = "flatten",
                                  .help = "the whole matrix by rows",
                                  .takes = FORM_MATRIX,
                                  .setup = flatten_setup,
                                  .forward = flatten_forward,
                                  .backward = flatten_backward};

/* FLT_MIN makes 0 / 0 come out as 0. */
static float smoothing(const layer *l)
{
    return (float)(l->value * l->value) + FLT_MIN;
}

/* u = v / (v^2 + e^2)^(1/4) */
VECTORIZED static ro_status power_forward(const layer *l, const pass *p)
{
    const float e2 = smoothing(l), *v = p->in;
    float *u = p->out;
#pragma omp simd
    for (size_t i = 0; i < l->in.columns; i++)
        u[i] = v[i] / sqrtf(sqrtf(v[i] * v[i] + e2));
    return RO_OK;
}

/* dv = du (v^2 / 2 + e^2) / (v^2 + e^2)^(5/4) */
VECTORIZED static ro_status power_backward(const layer *l, const pass *p)
{
    const float e2 = smoothing(l), *v = p->in, *du = p->dout;
    float *dv = p->din;
#pragma omp simd
    for (size_t i = 0; i < l->in.columns; i++) {
        const float q = v[i] * v[i] + e2;
        dv[i] = du[i] * (0.5F + 0.5F * e2 / q) / sqrtf(sqrtf(q));
    }
    return RO_OK;
}

const layer_type power_layer = {
    .name = "power",
    .usage = "power[:E]",
    .help = "the signed square root, smoothed within E of 0, where its slope is infinite "
            "(default 1e-3)",
    .takes = FORM_VECTOR,
    .kind = VALUE_REAL,
    .most = 1e15,
    .initial = 1e-3,
    .forward = power_forward,
    .backward = power_backward};

VECTORIZED static double dot(size_t count, const float *a, const float *b)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += (double)a[i] * b[i];
    return sum;
}

static ro_status l2_setup(layer *l, parameter **all, const char *prefix)
{
    (void)all, (void)prefix;
    l->memo_floats = 1;
    return RO_OK;
}

/* z = u / |u|, or 0. The memo holds 1 / |u|. */
VECTORIZED static ro_status l2_forward(const layer *l, const pass *p)
{
    const double norm = sqrt(dot(l->in.columns, p->in, p->in));
    const float inverse = *p->memo = norm > FLT_MIN ? (float)(1 / norm) : 0;
#pragma omp simd
    for (size_t i = 0; i < l->in.columns; i++)
        p->out[i] = p->in[i] * inverse;
    return RO_OK;
}

/* du = (dz - z <z, dz>) / |u| */
VECTORIZED static ro_status l2_backward(const layer *l, const pass *p)
{
    const float along = (float)dot(l->in.columns, p->out, p->dout), inverse = *p->memo;
#pragma omp simd
    for (size_t i = 0; i < l->in.columns; i++)
        p->din[i] = (p->dout[i] - along * p->out[i]) * inverse;
    return RO_OK;
}

const layer_type l2_layer = {.name = "l2",
                             .usage = "l2",
                             .help = "division by the Euclidean norm",
                             .takes = FORM_VECTOR,
                             .setup = l2_setup,
                             .forward = l2_forward,
                             .backward = l2_backward};
