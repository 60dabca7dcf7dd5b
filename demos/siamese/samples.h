/* The vectors that riemopt-siamese learns from, and their splits by class. */
#ifndef SIAMESE_SAMPLES_H
#define SIAMESE_SAMPLES_H

#include "nn/data/inputs.h"
#include "siamese/embedding.h"

/* Start from {0}, and end with samples_free whatever happens. */
typedef struct {
    dataset data;
    extractor source;
    labelled all; /* in the order of `data` */
} samples;

ro_status samples_load(samples *s, const inputs *in);
void samples_free(samples *s);

/* Start from {0}, and end with split_free whatever happens. */
typedef struct {
    labelled training, test; /* less `centre` */
    float *centre;           /* the training mean */
} split;

/* The classes below `middle` are for training, and the others below `end` for testing. */
ro_status split_create(split *p, const labelled *all, size_t middle, size_t end);
void split_free(split *p);

/* Whether some class has two samples, without which nothing is learnt or found. */
static inline bool has_pairs(const labelled *set)
{
    return set->count > set->classes;
}

/* The classes left out of training or, with none, those in it. */
static inline const labelled *measured(const split *p)
{
    return p->test.count ? &p->test : &p->training;
}

#endif
