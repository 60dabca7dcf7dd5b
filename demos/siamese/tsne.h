/* t-SNE (van der Maaten and Hinton, 2008) with exact gradients, at O(count^2) a step. */
#ifndef SIAMESE_TSNE_H
#define SIAMESE_TSNE_H

#include "siamese/embedding.h"

/* `places` gets every sample's x, and then every y. */
ro_status tsne(const labelled *set, float *places);

/* Draws at most 1500 samples of each of two embeddings of one set. Label k is called names[k]. */
ro_status plot_tsne(const char *picture, const labelled sets[2], const char *const titles[2],
                    char *const *names);

#endif
