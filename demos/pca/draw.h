/* Principal axes as images. */
#ifndef PCA_DRAW_H
#define PCA_DRAW_H

#include "cli/report.h"

enum { MOST_DRAWN = 64 };

/* Draws the first columns of the (height * width) x rank basis, each at its own contrast, with
 * zero as middle grey. */
ro_status draw_basis(const char *picture, const char *source, size_t height, size_t width,
                     size_t rank, const double *basis);

#endif
