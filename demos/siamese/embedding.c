#include "siamese/embedding.h"

#include "nn/products.h"

#include <math.h>
#include <string.h>

ro_status embedding_create(embedding *e, layer_kind kind, size_t from, size_t to)
{
    static const parameter_role roles[] = {[LAYER_STIEFEL] = PARAMETER_ORTHONORMAL,
                                           [LAYER_QCONV] = PARAMETER_FACTOR,
                                           [LAYER_FREE] = PARAMETER_FREE};
    *e = (embedding){.from = from, .to = to};
    TRY(parameter_add(&e->parameters, &e->basis, roles[kind], DIMENSIONS(from, to), "basis"));
    if (kind == LAYER_STIEFEL)
        TRY(parameter_add(&e->parameters, &e->log_scales, PARAMETER_FREE, DIMENSIONS(to),
                          "scales"));
    TRY(parameter_start_gradient(e->log_scales, 1));
    return parameter_start_gradient(e->basis, 1);
}

void embedding_free(embedding *e)
{
    parameters_free(e->parameters);
    *e = (embedding){0};
}

static float scale_of(const embedding *e, size_t column)
{
    return e->log_scales ? expf(e->log_scales->values[column]) : 1;
}

double embedding_entry(const embedding *e, size_t row, size_t column)
{
    return (double)e->basis->values[row * e->to + column] * scale_of(e, column);
}

void embed(const embedding *e, size_t count, const float *x, float *out, float *norms)
{
    multiply(count, e->to, e->from, as_is(x, e->from), as_is(e->basis->values, e->to), 0, out,
             e->to);
    for (size_t i = 0; i < count; i++, out += e->to) {
        for (size_t j = 0; j < e->to; j++)
            out[j] *= scale_of(e, j);
        const float norm = normalize(e->to, out);
        if (norms)
            norms[i] = norm;
    }
}

/* With y = L^T x: dy = (de - e <e, de>) / |y|;  dt = sum of dy y;  dU = X^T dY diag(exp t) */
void embed_backward(const embedding *e, size_t count, const float *x, const float *out,
                    const float *norms, float *dout)
{
    for (size_t i = 0; i < count; i++, out += e->to) {
        float *g = dout + i * e->to, along = 0;
        for (size_t j = 0; j < e->to; j++)
            along += out[j] * g[j];
        for (size_t j = 0; j < e->to; j++) {
            g[j] -= along * out[j];
            if (e->log_scales)
                e->log_scales->gradient[j] += g[j] * out[j];
            g[j] = norms[i] > 0 ? g[j] * scale_of(e, j) / norms[i] : 0;
        }
    }
    multiply(e->from, e->to, count, transposed(x, e->from), as_is(dout, e->to), 1,
             e->basis->gradient, e->to);
}

/* Returns `count` if the batch has no negative. */
static size_t semi_hard_negative(const labelled *batch, const float *distances, size_t positive)
{
    const size_t count = batch->count;
    size_t beyond = count, farthest = count;
    for (size_t n = 0; n < count; n++) {
        if (batch->labels[n] == batch->labels[positive])
            continue;
        if (farthest == count || distances[n] > distances[farthest])
            farthest = n;
        if (distances[n] > distances[positive] &&
            (beyond == count || distances[n] < distances[beyond]))
            beyond = n;
    }
    return beyond < count ? beyond : farthest;
}

double triplet_loss(const labelled *batch, double margin, float *de)
{
    const size_t count = batch->count, m = batch->length;
    const float *e = batch->vectors;
    double sum = 0, pairs = 0;
    memset(de, 0, count * m * sizeof(float));
    for (size_t a = 0; a < count; a++) {
        float distances[MAX_BATCH];
        for (size_t i = 0; i < count; i++)
            distances[i] = squared_distance(m, e + a * m, e + i * m);
        for (size_t p = 0; p < count; p++) {
            if (p == a || batch->labels[p] != batch->labels[a])
                continue;
            pairs++;
            const size_t n = semi_hard_negative(batch, distances, p);
            if (n == count || distances[p] - distances[n] + margin <= 0)
                continue;
            sum += distances[p] - distances[n] + margin;
            for (size_t j = 0; j < m; j++) {
                de[a * m + j] += 2 * (e[n * m + j] - e[p * m + j]);
                de[p * m + j] += 2 * (e[p * m + j] - e[a * m + j]);
                de[n * m + j] += 2 * (e[a * m + j] - e[n * m + j]);
            }
        }
    }
    pairs = fmax(pairs, 1);
    for (size_t i = 0; i < count * m; i++)
        de[i] /= (float)pairs;
    return sum / pairs;
}
