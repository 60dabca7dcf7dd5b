/* Weighted points of a manifold, here or spread over a cluster: the data of the mean and of the
 * median. The manifold's cloud does the sums over this rank's points. */
#ifndef RO_STATISTICS_MEAN_SAMPLE_H
#define RO_STATISTICS_MEAN_SAMPLE_H

#include "problem/problem.h"

typedef struct {
    const ro_manifold *manifold;
    const ro_cloud_ops *ops;
    ro_shard shard;
    const double *points;
    bool random_start;
    double radius; /* for the median: a point this near to x is at x */

    double *weights; /* with mean 1 on this rank */
    double share;    /* the factor that gives them mean 1 over all ranks */
    void *cloud;     /* NULL if this rank has no weight */
} ro_sample;

/* A copy of `outline`, with the rest filled in. Destroy it after a failure too. */
ro_status ro_sample_create(ro_sample **s, const ro_sample *outline, const double *weights,
                           size_t threads);

/* For ro_problem_traits. */
void ro_sample_destroy(void *sample);
ro_status ro_sample_start(void *sample, double *x, ro_workspace *w);

/* Sets `count` sums over the batch from the cloud. */
typedef ro_status (*ro_cloud_fn)(const ro_sample *s, const ro_batch *b, const double *u,
                                 double *sums);

/* Those sums over all ranks, in b's scratch; NULL after a failure. */
double *ro_sample_sums(const ro_sample *s, const ro_batch *b, ro_cloud_fn fn, const double *u,
                       size_t count);

/* How far x moves when each of its entries changes in the last place. */
double ro_resolution(const ro_point *x, ro_workspace *w);

/* Makes p, whose data is a sample, the problem of its median. */
ro_status ro_median_pose(ro_problem *p);

#endif
