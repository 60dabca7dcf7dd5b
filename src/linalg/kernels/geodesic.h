/* Closed forms for the operations of small manifolds. Each is written once, on lanes, and compiled
 * for one point and for a pack with a point in each vector lane. */
#ifndef RO_KERNELS_GEODESIC_H
#define RO_KERNELS_GEODESIC_H

#include "linalg/kernels/kernels.h"

#include <riemopt/vtable.h>

typedef enum {
    RO_SO2,
    RO_SO3,
    RO_SPHERE,
    RO_PROJECTIVE, /* the sphere with x and -x as one point */
    RO_BALL,
    RO_HYPERBOLOID,
    RO_STIEFEL, /* these three have forms in lanes only */
    RO_GRASSMANN,
    RO_ROTATIONS,
    RO_GEOMETRIES
} ro_geometry;

typedef struct {
    ro_geometry geometry;
    size_t n;            /* the entries of a unit vector, or the dimension of a hyperbolic space */
    double slack;        /* by which a point may miss its constraints */
    double c, k, radius; /* of a hyperbolic space: the curvature is -c = -k^2 = -1 / radius^2 */
    size_t p;            /* the columns of a frame, which has n entries */
} ro_space;

/* The operands of ro_many, as arrays of lanes. A point has at most one factor. `work` has room for
 * RO_WORK_VECTORS times n entries, where the space is hyperbolic, and else for n. */
typedef struct {
    const void *x, *x_factor, *y, *y_factor, *in[3];
    void *out, *work;
} ro_lane_operands;

enum { RO_WORK_VECTORS = 3 };

/* False if a point fails a test, or needs the care of the general code. RO_OP_FACTOR writes to
 * `out`, and RO_OP_LOG leaves the distance in the first entry of `work`. */
typedef bool ro_closed_form(const ro_space *s, const ro_lane_operands *o);

/* How the distance follows from the chord between the images of two points in a vector space. */
typedef enum {
    RO_CHORD_ITSELF,
    RO_CHORD_OF_SPHERE,
    RO_CHORD_OF_PROJECTIVE,
    RO_CHORD_OF_BALL
} ro_chord;

/* One image against many: `squares` are their squared lengths, and `weights` are the ball's
 * 1 / (1 - |p|^2). */
typedef struct {
    ro_chord chord;
    double unit;         /* of the distances */
    double least_square; /* of a chord that the rounding of the images leaves accurate */
    double square, weight;
    const double *squares, *weights;
} ro_chord_row;

/* The image from which chords start, with its gap in the ball, and the median's radius or NaN. */
typedef struct {
    ro_chord chord;
    size_t n;
    const double *image;
    double gap, radius;
} ro_chord_sum;

/* Where they end: at the vectors times their ratios. */
typedef struct {
    size_t count;
    ro_strided vectors;
    const double *ratios, *gaps, *weights;
} ro_chord_terms;

/* The sums over the terms, for chords c and distances d, where the logarithm is f c plus a multiple
 * of f |c|^2 image. For the mean: w d^2 / 2; 0; w f |c|^2; and the vector w f c. For the median:
 * w d; w within the radius; and the last two over d, outside it. */
enum { RO_CHORD_COST, RO_CHORD_HELD, RO_CHORD_INWARD, RO_CHORD_PULL };

struct ro_geodesic_kernels {
    size_t lanes;
    ro_closed_form *forms[RO_GEOMETRIES][RO_MOST_OPERATIONS]; /* NULL where there is none */

    /* Between items of `size` entries, `stride` apart, and so many full packs of them. */
    void (*gather)(size_t packs, size_t size, const double *items, size_t stride, double *to);
    void (*scatter)(size_t packs, size_t size, const double *from, double *items, size_t stride);

    /* For each item: out = x.y, and out = x + t y. With t = 0, y is not read. */
    void (*dots)(size_t count, size_t size, ro_strided x, ro_strided y, ro_strided out);
    void (*sums)(size_t count, size_t size, ro_strided x, double t, ro_strided y, ro_strided out);

    /* Turns inner products into distances, or into -1 where too many digits would cancel. Returns
     * whether none does. */
    bool (*chords)(const ro_chord_row *row, size_t count, double *d);

    /* Adds to those sums. False if a point is on the cut locus, or too far out. */
    bool (*pull)(const ro_chord_sum *s, const ro_chord_terms *terms, double *sums);
};

/* Two of those, from rows.c. */
void RO_KERNEL(ro_strided_dots)(size_t count, size_t size, ro_strided x, ro_strided y,
                                ro_strided out);
void RO_KERNEL(ro_strided_sums)(size_t count, size_t size, ro_strided x, double t, ro_strided y,
                                ro_strided out);

#endif
