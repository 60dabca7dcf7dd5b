/* A weighted point set, here or spread over a cluster: the data of the mean and of the median. The
 * manifold's fused entries do the sums over this rank's points. */
#ifndef RO_STATISTICS_MEAN_POINTS_H
#define RO_STATISTICS_MEAN_POINTS_H

#include "problem/problem.h"

typedef struct {
    const ro_manifold *manifold;
    const ro_cloud_ops *ops;
    ro_shard shard;
    const double *points;
    bool random_start;
    double radius; /* of the median: a point this near to x is at x. NaN for the mean */

    double *weights; /* with mean 1 on this rank */
    double share;    /* the factor that gives them mean 1 over all ranks */
    void *fused;     /* the state of `ops`; NULL if this rank has no weight */
} ro_weighted_points;

/* A copy of `outline`, with the rest filled in. Destroy it after a failure too. */
ro_status ro_weighted_points_create(ro_weighted_points **s, const ro_weighted_points *outline,
                                    const double *weights, size_t threads);
void ro_weighted_points_destroy(void *points);

/* ---- The callbacks of the mean and the median (sums.c), which return a status. */

int ro_mean_cost(const ro_batch *b, double *cost, double *grad, void *points);
int ro_mean_hessian(const ro_batch *b, const double *u, double *out, void *points);

/* ---- The start (start.c and search.c) */

ro_status ro_mean_start(void *points, double *x, ro_workspace *w);

/* On a compact manifold there may be many local minima. x = a start near the best that a search
 * from a few of the points finds. Those are in an order of their own, and have weight. */
ro_status ro_mean_search(const ro_weighted_points *all, size_t count, const double *points,
                         const double *weights, double *x, ro_workspace *w);

/* Makes p, whose data is a point set, the problem of its median. */
ro_status ro_median_pose(ro_problem *p);

#endif
