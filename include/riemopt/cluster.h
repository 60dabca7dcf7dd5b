/* Problems whose terms are spread over several processes, called ranks. Each rank holds a shard of
 * the terms, which may be empty, and all run the same solver in step. <riemopt/mpi.h> makes a
 * cluster from an MPI communicator.
 *
 * Every rank makes the same calls on such a problem and its solvers, with the same manifold,
 * options and start. They then get the same answer and the same status. A failure on one rank is
 * returned by all, with its message. A NULL cluster is this process alone. */
#ifndef RIEMOPT_CLUSTER_H
#define RIEMOPT_CLUSTER_H

#include <riemopt/solver.h>

RO_BEGIN_API

typedef struct {
    size_t rank, ranks;
    /* Replaces `values` by their sums over the ranks, with the same bits on each. Returns 0. */
    int (*sum)(size_t count, double *values, void *data);
    void *data;
} ro_cluster;

/* RO_OK if every rank passes RO_OK. Otherwise all get the status and the message of one that
 * failed. For the caller's own work on a shard, such as reading it. RO_BAD_ARGUMENT for a cluster
 * with no `sum`, or a rank out of range; RO_IO_ERROR if `sum` does not return 0. */
ro_status ro_cluster_agree(const ro_cluster *c, ro_status status);

/* ro_problem_create, with the terms of this rank, which its callbacks number from 0. The cost is
 * the mean over the terms of all ranks. The cluster outlives the problem. The statuses are
 * those of ro_problem_create and ro_cluster_agree. */
ro_status ro_sharded_problem_create(ro_problem **p, const ro_cluster *c, const ro_manifold *m,
                                    size_t terms, ro_cost_fn fn, void *data, unsigned flags);

RO_END_API

#endif
