/* How well an embedding keeps classes together. */
#ifndef SIAMESE_MEASURES_H
#define SIAMESE_MEASURES_H

#include "siamese/embedding.h"

enum { RECALLS = 4 };

typedef struct {
    double recalls[RECALLS]; /* Recall@1, 2, 4 and 8 */
    double precision;        /* the mean average precision */
    double nmi;              /* of the labels and the best of ten k-means clusterings */
} measures;

/* Without `clustering`, nmi is left alone. */
ro_status measure(const labelled *set, bool clustering, measures *m);

/* 2 I(a; b) / (H(a) + H(b)), for two labellings from 0 to classes - 1. */
ro_status mutual_information(size_t count, size_t classes, const size_t *a, const size_t *b,
                             double *nmi);

#endif
