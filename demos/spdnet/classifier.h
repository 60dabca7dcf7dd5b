/* The layers that see a whole batch: linear scores, batch normalization, and softmax. */
#ifndef SPDNET_CLASSIFIER_H
#define SPDNET_CLASSIFIER_H

#include "nn/parameters.h"

/* Start from {0}, and end with classifier_free whatever happens. */
typedef struct {
    size_t features, classes;
    parameter *parameters;
    parameter *weight, *bias;                     /* the bias comes last, after any normalization */
    parameter *scale, *mean, *variance, *epsilon; /* NULL without batch normalization */

    size_t count;         /* of the last batch; the arrays below are count x classes */
    float *scores;        /* Z W^T */
    float *normalized;    /* by the mean and variance */
    float *probabilities; /* and after classifier_backward, the gradient of the scores */
    float *partial, *log_sums, *deviations;
} classifier;

ro_status classifier_create(classifier *c, size_t features, size_t classes, bool batch_norm);
ro_status classifier_reserve(classifier *c, size_t slots, bool training);
void classifier_free(classifier *c);

/* z is count x features. In training the batch is normalized by its own mean and variance, and
 * otherwise by the stored ones. */
ro_status classifier_forward(classifier *c, size_t count, const float *z, bool training);

/* For one sample of the last batch: -log(the probability of `label`), and the likeliest class. */
double classifier_loss(const classifier *c, size_t sample, size_t label);
size_t classifier_choice(const classifier *c, size_t sample);

/* The gradient of the mean loss of the last training batch. dz may be NULL. */
ro_status classifier_backward(classifier *c, const float *z, const size_t *labels, float *dz);

/* Before training, sets batch normalization's epsilon to a share of the total variance of z. */
void classifier_adapt(const classifier *c, size_t count, const float *z);

/* Makes the stored mean and variance those of the `seen` samples that gave them together with the
 * last batch. */
void classifier_calibrate(classifier *c, size_t seen);

#endif
