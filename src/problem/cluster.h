/* What the ranks tell each other, all through the one sum. Every rank makes each call here, and a
 * NULL cluster makes it trivial. */
#ifndef RO_PROBLEM_CLUSTER_H
#define RO_PROBLEM_CLUSTER_H

#include "geometry/manifold.h"

#include <riemopt/cluster.h>

/* This rank's run of the terms. */
typedef struct {
    const ro_cluster *cluster;
    size_t first, count;
    size_t total; /* over all ranks */
} ro_shard;

/* The shards follow each other in the order of the ranks. `status` is this rank's so far, and
 * `shape` a number that must be the same on all, such as the size of a sample. */
ro_status ro_shard_find(ro_shard *shard, const ro_cluster *c, size_t count, size_t shape,
                        ro_status status);

/* ro_cluster_agree, for a message that numbers the samples within the shard. */
ro_status ro_shard_agree(const ro_shard *shard, ro_status status);

/* The part of a batch of all ranks' terms that lies here, numbered from 0. Uses b's scratch. */
ro_batch ro_shard_batch(const ro_shard *shard, const ro_batch *b);

/* A failure leaves NaN. */
ro_status ro_cluster_sum(const ro_cluster *c, size_t count, double *values);

/* The sum and ro_cluster_agree in one exchange. `values` has room for one more number. */
ro_status ro_cluster_total(const ro_cluster *c, size_t count, double *values, ro_status status);

/* ro_cluster_agree, which also fails if the ranks' values differ in any bit. */
ro_status ro_cluster_compare(const ro_cluster *c, const char *name, size_t count,
                             const double *values, ro_status status);

/* Every rank gets the values of the one that is the `source`. */
ro_status ro_cluster_spread(const ro_cluster *c, bool source, size_t count, double *values);

/* Is it so on any rank? */
bool ro_cluster_any(const ro_cluster *c, bool so);

#endif
