/* The vectors that riemopt-siamese learns from, split by class. */
#ifndef SIAMESE_SAMPLES_H
#define SIAMESE_SAMPLES_H

#include "nn/data/inputs.h"
#include "siamese/embedding.h"

/* Start from {0}, and end with samples_free whatever happens. */
typedef struct {
    dataset data;
    extractor source;
    labelled all; /* in the order of `data`, less `centre` */
    labelled training, test;
    float *centre; /* the training mean */
} samples;

/* The first `classes` classes are for training; 0 means half of them. */
ro_status samples_load(samples *s, const inputs *in, size_t classes);
void samples_free(samples *s);

#endif
