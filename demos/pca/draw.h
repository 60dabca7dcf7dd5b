/* Pictures of the principal axes and of the scores. */
#ifndef PCA_DRAW_H
#define PCA_DRAW_H

#include "io/labels.h"

enum { MOST_DRAWN = 64 };

/* Draws the first columns of the (height * width) x rank basis, each at its own contrast, with
 * zero as middle grey. */
ro_status draw_basis(const char *picture, const char *source, size_t height, size_t width,
                     size_t rank, const double *basis);

/* Draws the first two scores, coloured by the labels if there are any, beside the percentage of the
 * variance along each axis. */
ro_status draw_scores(const char *picture, const char *source, const array *scores,
                      const label_set *labels, const double *percentages);

#endif
