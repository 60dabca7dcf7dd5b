/* Manifolds on which the distance is a function of the chord between two points' images in a vector
 * space. There all pairs of distances come from one Gram product, and the sum of many logarithms
 * from one pass over the images. */
#ifndef RO_GEOMETRY_CHORDS_H
#define RO_GEOMETRY_CHORDS_H

#include "geometry/point_set.h"

/* A point's image is a vector times a ratio. On a sphere the ratio makes its length 1. In the ball
 * the point's factor is the gap 1 - |image|^2. */
struct ro_embedding {
    ro_chord chord;
    size_t n;    /* entries of an image */
    double unit; /* of the distances */
    bool exact;  /* the images hold the points' own digits, and are not rounded */
    /* Writes the image. NULL: the vector is the last n entries of the point. */
    void (*convert)(const ro_point *x, double *vector);
    double (*ratio)(const ro_point *x); /* for the ball */
    /* u = the tangent vector at x that is as long as v, and leaves the image of x along it. v may
     * be destroyed. NULL: the mean is left to the logarithms. */
    void (*lift)(const ro_point *x, const double *image, double *v, double *u, ro_workspace *w);
    /* x = the point with this image, which is inside the ball. NULL elsewhere. */
    void (*place)(const ro_manifold *m, const double *image, double *x);
};

/* Gives the manifold the fused entries that follow from the embedding, which is copied. It
 * destroys the manifold if it fails. */
ro_status ro_adopt_embedding(ro_manifold **m, const ro_embedding *e);

/* *vector = that of x, which may be written to `room`. Returns its ratio. */
double ro_image_of(const ro_point *x, double *room, const double **vector);

extern const ro_cloud_ops ro_cloud_by_chords;

#endif
