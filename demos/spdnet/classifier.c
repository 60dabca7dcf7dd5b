#include "spdnet/classifier.h"

#include "cli/parallel.h"
#include "nn/products.h"

#include <math.h>
#include <stdlib.h>

/* Threads share the features in slices of one size, so the sums do not depend on their number. */
enum { SLICE = 2048 };

static size_t slices(const classifier *c)
{
    return (c->features + SLICE - 1) / SLICE;
}

ro_status classifier_create(classifier *c, size_t features, size_t classes, bool batch_norm)
{
    *c = (classifier){.features = features, .classes = classes};
    parameter **all = &c->parameters;
    const dimensions each = DIMENSIONS(classes);
    TRY(parameter_add(all, &c->weight, PARAMETER_FREE, DIMENSIONS(classes, features),
                      "classifier.weight"));
    TRY(parameter_add(all, &c->bias, PARAMETER_FREE, each, "classifier.bias"));
    if (!batch_norm)
        return RO_OK;
    TRY(parameter_add(all, &c->scale, PARAMETER_FREE, each, "classifier.scale"));
    TRY(parameter_add(all, &c->mean, PARAMETER_FIXED, each, "classifier.mean"));
    TRY(parameter_add(all, &c->variance, PARAMETER_FIXED, each, "classifier.variance"));
    TRY(parameter_add(all, &c->epsilon, PARAMETER_FIXED, DIMENSIONS(1), "classifier.epsilon"));
    *c->epsilon->values = 1;
    for (size_t k = 0; k < classes; k++)
        c->scale->values[k] = c->variance->values[k] = 1;
    return RO_OK;
}

ro_status classifier_reserve(classifier *c, size_t slots, bool training)
{
    for (parameter *p = c->parameters; training && p; p = p->next)
        TRY(parameter_start_gradient(p, 1));
    const size_t size = slots * c->classes;
    free(c->scores);
    c->scores = NULL;
    TRY(allocate_floats(&c->scores, 5 + slices(c), size));
    c->normalized = c->scores + size;
    c->probabilities = c->normalized + size;
    c->log_sums = c->probabilities + size;
    c->deviations = c->log_sums + size;
    c->partial = c->deviations + size;
    return RO_OK;
}

void classifier_free(classifier *c)
{
    parameters_free(c->parameters);
    free(c->scores);
    *c = (classifier){0};
}

typedef struct {
    const classifier *c;
    const float *z;
    float *dz;
} batch;

static size_t slice_width(const classifier *c, size_t slice)
{
    return slice + 1 < slices(c) ? SLICE : c->features - slice * SLICE;
}

static ro_status score_slice(size_t slice, void *context)
{
    const batch *b = context;
    const classifier *c = b->c;
    const size_t first = slice * SLICE;
    multiply(c->count, c->classes, slice_width(c, slice), as_is(b->z + first, c->features),
             transposed(c->weight->values + first, c->features), 0,
             c->partial + slice * c->count * c->classes, c->classes);
    return RO_OK;
}

typedef struct {
    double mean, variance;
} moments;

static moments batch_moments(const classifier *c, size_t k)
{
    moments m = {0, 0};
    for (size_t i = 0; i < c->count; i++)
        m.mean += c->scores[i * c->classes + k] / (double)c->count;
    for (size_t i = 0; i < c->count; i++)
        m.variance += pow(c->scores[i * c->classes + k] - m.mean, 2) / (double)c->count;
    return m;
}

static void standardize(classifier *c, size_t k, bool training)
{
    moments m = {0, 1};
    if (c->scale)
        m = training ? batch_moments(c, k) : (moments){c->mean->values[k], c->variance->values[k]};
    c->deviations[k] = (float)sqrt(m.variance + (c->scale ? *c->epsilon->values : 0));
    for (size_t i = k; i < c->count * c->classes; i += c->classes)
        c->normalized[i] = (float)(c->scores[i] - m.mean) / c->deviations[k];
}

static float logit(const classifier *c, size_t sample, size_t k)
{
    const float scale = c->scale ? c->scale->values[k] : 1;
    return scale * c->normalized[sample * c->classes + k] + c->bias->values[k];
}

size_t classifier_choice(const classifier *c, size_t sample)
{
    size_t best = 0;
    for (size_t k = 1; k < c->classes; k++)
        if (logit(c, sample, k) > logit(c, sample, best))
            best = k;
    return best;
}

static ro_status softmax(classifier *c, size_t sample)
{
    const float top = logit(c, sample, classifier_choice(c, sample));
    float *p = c->probabilities + sample * c->classes, sum = 0;
    for (size_t k = 0; k < c->classes; k++)
        sum += p[k] = expf(logit(c, sample, k) - top);
    for (size_t k = 0; k < c->classes; k++)
        p[k] /= sum;
    c->log_sums[sample] = top + logf(sum);
    return isfinite(c->log_sums[sample])
               ? RO_OK
               : FAIL(RO_UNDEFINED, "the network's scores overflow float32");
}

ro_status classifier_forward(classifier *c, size_t count, const float *z, bool training)
{
    c->count = count;
    TRY(parallel_for(slices(c), score_slice, &(batch){c, z, NULL}));
    const size_t size = count * c->classes;
    for (size_t i = 0; i < size; i++) {
        double sum = 0;
        for (size_t slice = 0; slice < slices(c); slice++)
            sum += c->partial[slice * size + i];
        c->scores[i] = (float)sum;
    }
    for (size_t k = 0; k < c->classes; k++)
        standardize(c, k, training);
    for (size_t i = 0; i < count; i++)
        TRY(softmax(c, i));
    return RO_OK;
}

double classifier_loss(const classifier *c, size_t sample, size_t label)
{
    return c->log_sums[sample] - logit(c, sample, label);
}

/* With g the gradient of a class's logits and x its normalized scores, that of its scores is
 * scale (g - mean(g) - x mean(g x)) / deviation. */
static void standardize_backward(classifier *c, size_t k)
{
    float *g = c->probabilities, sum = 0, along = 0;
    const size_t end = c->count * c->classes;
    for (size_t i = k; i < end; i += c->classes) {
        sum += g[i];
        along += g[i] * c->normalized[i];
    }
    c->bias->gradient[k] += sum;
    if (!c->scale)
        return;
    c->scale->gradient[k] += along;
    for (size_t i = k; i < end; i += c->classes)
        g[i] = (g[i] - (sum + along * c->normalized[i]) / (float)c->count) * c->scale->values[k] /
               c->deviations[k];
}

/* dW = G^T Z;  dZ = G W */
static ro_status score_slice_backward(size_t slice, void *context)
{
    const batch *b = context;
    const classifier *c = b->c;
    const size_t first = slice * SLICE, width = slice_width(c, slice), n = c->features;
    multiply(c->classes, width, c->count, transposed(c->probabilities, c->classes),
             as_is(b->z + first, n), 1, c->weight->gradient + first, n);
    if (b->dz)
        multiply(c->count, width, c->classes, as_is(c->probabilities, c->classes),
                 as_is(c->weight->values + first, n), 0, b->dz + first, n);
    return RO_OK;
}

ro_status classifier_backward(classifier *c, const float *z, const size_t *labels, float *dz)
{
    for (size_t i = 0; i < c->count; i++)
        for (size_t k = 0; k < c->classes; k++) {
            float *g = &c->probabilities[i * c->classes + k];
            *g = (*g - (float)(k == labels[i])) / (float)c->count;
        }
    for (size_t k = 0; k < c->classes; k++)
        standardize_backward(c, k);
    return parallel_for(slices(c), score_slice_backward, &(batch){c, z, dz});
}

/* The weights start at 0, where they learn at the rate over epsilon. The usual 1e-5 lets the first
 * batch throw them so far that, as the scores' scale does not count, later ones hardly turn them.
 */
void classifier_adapt(const classifier *c, size_t count, const float *z)
{
    const double share = 0.02;
    double variance = 0;
    for (size_t i = 1; i < count; i++)
        variance += squared_distance(c->features, z + i * c->features, z + (i - 1) * c->features) /
                    (double)(2 * (count - 1));
    if (c->epsilon && isnormal((float)(share * variance)))
        *c->epsilon->values = (float)(share * variance);
}

void classifier_calibrate(classifier *c, size_t seen)
{
    const double share = (double)c->count / (double)(seen + c->count);
    for (size_t k = 0; c->scale && k < c->classes; k++) {
        const moments added = batch_moments(c, k);
        const moments old = seen ? (moments){c->mean->values[k], c->variance->values[k]} : added;
        const double gap = added.mean - old.mean;
        c->mean->values[k] = (float)(old.mean + share * gap);
        c->variance->values[k] =
            (float)((1 - share) * (old.variance + share * gap * gap) + share * added.variance);
    }
}
