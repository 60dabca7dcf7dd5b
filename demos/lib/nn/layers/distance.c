/* Kernels of the distances d_ij between the C feature maps, the rows of M:
 *
 *     rbf: K = exp(-d^2 / (2 sigma^2))        laplacian: K = exp(-d / sigma)
 *
 * sigma is the layer's value, or else the mean of d_ij over i != j, and then has a gradient too.
 * The memo holds d, M less its mean row, and sigma. */
#include "config.h"

#include "nn/layers/layer.h"

#include <math.h>
#include <string.h>

/* The vector expf came to libmvec together with exp. */
#if HAVE_VECTOR_exp && !defined(__clang__)
__attribute__((simd("notinbranch"))) float expf(float x);
#endif

/* A distance under this share of sigma is float32's rounding of 0, where d has no slope. */
static const float negligible = 1e-3F;

/* Lower exponents would give subnormal products, which are slow. */
static const float least_exponent = -40;

ro_status setup_kernel(layer *l, parameter **all, const char *prefix)
{
    (void)all, (void)prefix;
    l->out = (extent){FORM_MATRIX, l->in.rows, l->in.rows};
    l->memo_floats = extent_floats(l->out) + extent_floats(l->in) + 1;
    return RO_OK;
}

/* The distances stay the same, and lose less to rounding. */
VECTORIZED static void subtract_mean_row(size_t c, size_t n, const float *m, float *mean,
                                         float *centred)
{
    memset(mean, 0, n * sizeof(float));
    for (size_t i = 0; i < c; i++)
#pragma omp simd
        for (size_t j = 0; j < n; j++)
            mean[j] += m[i * n + j];
    for (size_t i = 0; i < c; i++)
#pragma omp simd
        for (size_t j = 0; j < n; j++)
            centred[i * n + j] = m[i * n + j] - mean[j] / (float)c;
}

/* Turns the Gram matrix S into d_ij = sqrt(S_ii + S_jj - 2 S_ij), and returns their mean. */
VECTORIZED static float gram_to_distances(size_t c, float *s, float *diagonal)
{
    for (size_t i = 0; i < c; i++)
        diagonal[i] = s[i * (c + 1)];
    double total = 0;
    for (size_t i = 0; i < c; i++) {
        float *row = s + i * c, sum = 0;
        const float own = diagonal[i];
#pragma omp simd reduction(+ : sum)
        for (size_t j = i; j < c; j++) {
            const float square = own + diagonal[j] - 2 * row[j];
            row[j] = sqrtf((square + fabsf(square)) / 2);
            sum += row[j];
        }
        total += sum;
    }
    return c > 1 ? (float)(2 * total / (double)(c * (c - 1))) : 0;
}

VECTORIZED static ro_status distance_forward(const layer *l, const pass *p)
{
    const size_t c = l->in.rows, n = p->locations;
    float *d = p->memo, *centred = d + c * c, *sigma = centred + c * n;
    subtract_mean_row(c, n, p->in, p->scratch, centred);
    gram(c, n, 1, centred, d);
    const float mean = gram_to_distances(c, d, p->scratch);
    *sigma = l->value > 0 ? (float)l->value : mean;
    const float inverse = *sigma > 0 ? 1 / *sigma : 0;
    const float square = l->type == &rbf_layer ? -0.5F : 0, linear = l->type == &rbf_layer ? 0 : -1;
    for (size_t i = 0; i < c; i++) {
        float *k = p->out + i * c;
        const float *row = d + i * c;
#pragma omp simd
        for (size_t j = i; j < c; j++) {
            const float r = row[j] * inverse, exponent = (square * r + linear) * r;
            k[j] = exponent < least_exponent ? least_exponent : exponent;
        }
#pragma omp simd
        for (size_t j = i; j < c; j++)
            k[j] = expf(k[j]);
    }
    return RO_OK;
}

/* With r = d / sigma, the exponent's slope in r is -(rbf r + (1 - rbf)). This turns dK into
 * Q = -dL/dr = dK K (rbf r + 1 - rbf), and returns the mean of Q r over i != j, which is
 * sigma dL/dsigma a pair. */
VECTORIZED static float slopes(size_t c, float rbf, float inverse, const pass *p)
{
    double total = 0;
    for (size_t i = 0; i < c; i++) {
        float *q = p->dout + i * c, sum = 0;
        const float *k = p->out + i * c, *d = p->memo + i * c;
#pragma omp simd reduction(+ : sum)
        for (size_t j = i + 1; j < c; j++) {
            const float r = d[j] * inverse;
            q[j] *= k[j] * (rbf * r + 1 - rbf);
            sum += q[j] * r;
        }
        total += sum;
    }
    return (float)(2 * total / (double)(c * (c - 1)));
}

/* dL/dd_ij = (pull - Q_ij) / sigma, and d_ij has the slope (m_i - m_j) / d_ij in m_i. So
 * dM = 2 L M / sigma^2, where L_ij = (Q_ij - pull) / r_ij and the rows of L sum to 0. */
VECTORIZED static ro_status distance_backward(const layer *l, const pass *p)
{
    const size_t c = l->in.rows, n = p->locations;
    const float *centred = p->memo + c * c, sigma = centred[c * n];
    if (c == 1 || !(sigma > 0)) {
        memset(p->din, 0, c * n * sizeof(float));
        return RO_OK;
    }
    const float inverse = 1 / sigma,
                mean = slopes(c, l->type == &rbf_layer ? 1.0F : 0.0F, inverse, p);
    const float pull = l->value > 0 ? 0 : mean, least = l->value > 0 ? 1e-15F : negligible;
    float *sums = memset(p->scratch, 0, c * sizeof(float));
    for (size_t i = 0; i < c; i++) {
        float *row = p->dout + i * c, sum = 0;
        const float *d = p->memo + i * c;
#pragma omp simd reduction(+ : sum)
        for (size_t j = i + 1; j < c; j++) {
            const float r = d[j] * inverse, apart = r > least ? 1.0F : 0.0F;
            row[j] = apart * (row[j] - pull) / (r + (1 - apart));
            sum += row[j];
            sums[j] += row[j];
        }
        row[i] = -(sum + sums[i]);
    }
    symmetric_times(c, n, 2 * inverse * inverse, p->dout, centred, p->din);
    return RO_OK;
}

const layer_type rbf_layer = {
    .name = "rbf",
    .usage = "rbf[:SIGMA]",
    .help =
        "the kernel exp(-d^2 / (2 SIGMA^2)) of the distances between maps (default: their mean)",
    .takes = FORM_MAPS,
    .kind = VALUE_REAL,
    .most = 1e15,
    .setup = setup_kernel,
    .forward = distance_forward,
    .backward = distance_backward};

const layer_type laplacian_layer = {.name = "laplacian",
                                    .usage = "laplacian[:SIGMA]",
                                    .help = "the kernel exp(-d / SIGMA), likewise",
                                    .takes = FORM_MAPS,
                                    .kind = VALUE_REAL,
                                    .most = 1e15,
                                    .setup = setup_kernel,
                                    .forward = distance_forward,
                                    .backward = distance_backward};
