/* Flat metrics: a chart takes the cone onto the Hermitian matrices, whose Frobenius metric it
 * pulls back. Geodesics are straight in the chart, and the mean is the average there. */
#ifndef RO_SPD_CHART_H
#define RO_SPD_CHART_H

#include "linalg/kernels/kernels.h"
#include "manifolds/spd/metrics.h"

/* The maps work in place, on Hermitian matrices. With psi the inverse of the chart: */
typedef struct {
    const char *names[2]; /* of the real and the complex manifold */
    size_t extras;        /* matrices among the factors after the cone's; the first is the image */
    ro_status (*place)(const ro_point *x, ro_arena *a);     /* fills them */
    bool (*leave)(ro_mat Z, ro_arena *a);                   /* psi */
    void (*push)(const ro_point *x, ro_mat U, ro_arena *a); /* the inverse of d psi */
    void (*pull)(const ro_point *x, ro_mat Z, ro_arena *a); /* d psi */
    void (*dual)(const ro_point *x, ro_mat G, ro_arena *a); /* its adjoint */
    void (*bend)(const ro_point *x, ro_mat Z, ro_mat G,
                 ro_arena *a); /* the derivative of that, along Z, on G */
    /* Replaces Hermitian matrices, in `packs` packs, by their images. Returns the doubtful lanes.
     */
    unsigned (*place_packs)(const ro_pack_kernels *k, ro_cone cone, size_t packs, double *a,
                            ro_arena *arena);
} ro_chart;

typedef struct {
    ro_cone cone;
    const ro_chart *chart;
} ro_charted;

ro_status ro_chart_create(ro_manifold **m, ro_cone cone, const ro_chart *chart);

static inline ro_mat ro_chart_image(const ro_point *x)
{
    return ro_cone_extra(x, 2);
}

static inline const ro_chart *ro_chart_of(const ro_manifold *m)
{
    return ((const ro_charted *)m->data)->chart;
}

extern const ro_cloud_ops ro_chart_mean;
ro_status ro_chart_pairwise_dist(const ro_manifold *m, size_t count_a, const double *a,
                                 size_t count_b, const double *b, double *d, ro_workspace *w);

#endif
