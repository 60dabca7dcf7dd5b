/* All pairs of distances from one Gram product, on a manifold where the distance is a function of
 * the chord between two points' images in a vector space. */
#ifndef RO_MANIFOLDS_CHORDS_H
#define RO_MANIFOLDS_CHORDS_H

#include "geometry/manifold.h"
#include "linalg/kernels/geodesic.h"

typedef struct {
    ro_chord chord;
    size_t n;    /* entries of an image */
    double unit; /* of the distances */
    bool exact;  /* the images hold the points' own digits, and are not rounded */
    /* Writes the image, which on a sphere may have any length. Returns the point's weight in the
     * ball (see ro_chord_row), and else 1. NULL: the image is the point's array. */
    double (*embed)(const ro_point *x, double *image);
} ro_embedding;

/* As the vtable's `pairwise_dist`. Pairs whose chord would lose digits go to `dist`. */
ro_status ro_pairwise_by_chords(const ro_embedding *e, const ro_manifold *m, size_t count_a,
                                const double *a, size_t count_b, const double *b, double *d,
                                ro_workspace *w);

#endif
